from tttac.watching import report, watching

__all__ = ["report", "watching"]
