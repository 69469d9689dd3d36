"""The graph encoders and Q-heads, and the shipped weights. Knows no family."""
