"""`tttac`, without a command: the app."""

import gc
import os
import sys

from tttac.cli.common import complain
from tttac.support.errors import UserError


def open_app(board: str | None, agent: str | None, device: str, code: str | None = None) -> None:
    gc.disable()  # imports make only lasting objects, and a sweep would delay the first frame
    from tttac.ui.app import make_app
    from tttac.ui.terminal import own_terminal

    gc.freeze()
    gc.enable()
    app = make_app(board, agent, device, code)
    if not (os.isatty(0) and os.isatty(1)):
        raise UserError("the app needs a terminal; tttac --help lists the commands that do not")
    # Hand the interpreter over promptly, so that keys are answered while a worker thread computes.
    sys.setswitchinterval(0.0002)
    with own_terminal():
        app.run()
    if app.shared.unsaved:
        complain(app.shared.unsaved)
    # All is saved. A thread may still be importing torch or searching, and is not waited for.
    os._exit(app.status)
