"""Rewrites a pack in the shape that other hosts use as one in our own, which is then built like any other."""
