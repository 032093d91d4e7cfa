"""Writing a file, asking before anything is replaced."""

from collections.abc import Callable
from pathlib import Path

from tttac.support.errors import NameTakenError, UserError
from tttac.ui.dialogs.base import Confirm
from tttac.ui.guard import sentence, show_error
from tttac.ui.panel import Panel


def write_with_care(
    panel: Panel, name: str, write: Callable[[bool], Path], then: Callable[[Path], object]
) -> None:
    """Call `write(overwrite)` off the UI thread, and ask before it replaces anything."""

    def attempt(overwrite: bool) -> None:
        panel.in_background(
            f"write {name}", lambda _: write(overwrite), then, failed=refused, awaited=True
        )

    def refused(error: UserError) -> None:
        if isinstance(error, NameTakenError):
            panel.ask(Confirm(f"{sentence(error)}. Replace it?", "Replace"), attempt)
        else:
            show_error(panel, error)

    attempt(overwrite=False)
