"""`tttac`, without a command: the app."""

import gc
import os
import sys

from tttac.cli.common import complain
from tttac.support.errors import UserError


def open_app(
    board: str | None = None,
    agent: str | None = None,
    device: str = "auto",
    code: str | None = None,
    course: str | None = None,
) -> None:
    # Imports make no garbage, so collecting during them would only delay the first frame.
    gc.disable()
    from tttac.ui.app import make_app

    gc.freeze()
    gc.enable()
    app = make_app(board, agent, device, code, course)
    if not (os.isatty(0) and os.isatty(1)):
        raise UserError("the app needs a terminal; tttac --help lists the commands that do not")
    # Switch threads often, or keys are answered slowly while another thread computes.
    sys.setswitchinterval(0.0002)
    app.run_in_terminal()
    if app.shared.unsaved:
        complain(app.shared.unsaved)
    # Everything is saved. A normal exit would wait for a thread that is importing torch.
    os._exit(app.exit_status)
