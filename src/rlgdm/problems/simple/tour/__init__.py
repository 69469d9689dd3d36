"""The travelling salesman problem: the shortest round trip through every city."""
