"""Numba functions for tours, over named tuples of arrays."""
