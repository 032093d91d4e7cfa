"""`tttac`, without a command: the app."""

import os
import sys
from contextlib import suppress

from tttac.cli.common import complain
from tttac.errors import UserError


def open_app(board: str | None, agent: str | None, device: str) -> None:
    from tttac.ui.app import make_app

    app = make_app(board, agent, device)
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("the app needs a terminal; tttac --help lists the commands that do not")
    # Hand the interpreter over promptly, so that keys are answered while a worker thread computes.
    sys.setswitchinterval(0.0002)
    app.run()
    with suppress(OSError):  # the terminal may have been closed
        if app.shared.unsaved:
            complain(app.shared.unsaved)
        sys.stdout.flush()
    # All is saved. A thread may still be importing torch or searching, and is not waited for.
    os._exit(1 if app.shared.unsaved else app.return_code or 0)
