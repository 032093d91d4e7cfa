"""Exploring the review of a game: its moves, variations of it, and its mistakes as puzzles."""
