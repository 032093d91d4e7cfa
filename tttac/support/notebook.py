"""What the lower layers need to know of notebooks. The drawing is in `tttac.notebook`."""

import multiprocessing
import sys
from importlib import import_module
from typing import Any


def notebook_shell() -> Any:
    """Return IPython's shell if this is a notebook's kernel, and otherwise None."""
    ipython = sys.modules.get("IPython")
    if ipython is None or multiprocessing.parent_process() is not None:
        return None
    shell = ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def as_html(result: object) -> str:
    """The `_repr_html_` of every result. The drawing is imported only when a notebook asks."""
    html: str = import_module("tttac.notebook.results").html_of(result)
    return html
