"""Improving the inputs of a tree that works, by trial in simulation."""
