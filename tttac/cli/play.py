"""`tttac`, without a command: the app."""

import sys

import typer

from tttac.errors import UserError


def open_app(board: str | None, agent: str | None, device: str) -> None:
    from tttac.ui.app import make_app

    app = make_app(board, agent, device)
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("the app needs a terminal; tttac --help lists the commands that do not")
    # Hand the interpreter over promptly, so that keys are answered while a worker thread computes.
    sys.setswitchinterval(0.001)
    app.run()
    if app.unsaved:
        raise app.unsaved
    raise typer.Exit(app.return_code or 0)
