"""Figures that are computed over the whole game tree, and not sampled."""
