"""The progress bar of a long command."""

from tttac.support.progress_bar import progress_bar

__all__ = ["progress_bar"]
