"""The roster family's compiled loops."""
