"""Algorithms 1 and 2. Alone imports PyTorch, and knows no family."""
