"""Compiled search over arrays. Nothing here reads a clock or allocates."""
