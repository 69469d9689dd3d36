"""The compiled inner loops of the network family."""
