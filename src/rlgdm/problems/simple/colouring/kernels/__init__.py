"""Numba functions for colouring, over named tuples of arrays."""
