"""Algorithm 3: the loop, its controllers and its result. Knows no family."""
