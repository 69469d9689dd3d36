"""Compiled search over schedules."""
