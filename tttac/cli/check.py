"""`tttac check`"""

import shutil
from typing import Annotated

import typer

from tttac.cli.common import AsJson, BoardText, option, print_json
from tttac.learning.settings import SPECS


def check(
    file: Annotated[
        str, typer.Argument(help="A .py file with a loss, a Model or both. It is run.")
    ],
    method: Annotated[
        str | None, option("method", SPECS["method"], "Needed only for a loss that reads batch.q.")
    ] = None,
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Say what is wrong with your own loss or Model."""
    from tttac.course.check import check

    verdict = check(file, method=method, board=board)
    if as_json:
        print_json(verdict.as_dict())
    else:
        print(verdict.text(min(max(shutil.get_terminal_size().columns, 40), 100)))
    if not verdict.ok:
        raise typer.Exit(1)
