"""Comparisons of settings, their findings and their figures."""
