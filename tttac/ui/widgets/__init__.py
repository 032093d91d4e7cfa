"""Widgets draw what they are given. They hold no game or learning logic."""
