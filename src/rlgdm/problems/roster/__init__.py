"""Rostering: who works which shift on each day."""
