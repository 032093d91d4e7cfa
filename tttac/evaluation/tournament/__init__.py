"""Tournaments, in which every entry plays every other."""
