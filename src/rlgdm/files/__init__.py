"""Reading and writing files, for all families. Knows none of them."""
