"""Judging and explaining agents. Nothing here trains one or picks its moves."""
