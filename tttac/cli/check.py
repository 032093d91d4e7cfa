"""`tttac check`"""

import shutil
from typing import Annotated

import typer

from tttac.cli.common import AsJson, BoardText, option, print_json
from tttac.course.exercises import EXERCISES
from tttac.learning.settings import SPECS
from tttac.learning.spec import Spec

EXERCISE = Spec(str, "The exercise that the file must answer", choices=tuple(EXERCISES))


def check(
    file: Annotated[
        str, typer.Argument(help="A .py file with an exercise, a loss or a Model. It is run.")
    ],
    exercise: Annotated[
        str | None, option("exercise", EXERCISE, "A file named like 10_gae.py needs no flag.")
    ] = None,
    method: Annotated[
        str | None, option("method", SPECS["method"], "Give the one that a loss will train under.")
    ] = None,
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Say what is wrong with an exercise, or with your own loss or Model."""
    from tttac.course.check import check

    verdict = check(file, exercise=exercise, method=method, board=board)
    if as_json:
        print_json(verdict.as_dict())
    else:
        columns = shutil.get_terminal_size().columns
        print(verdict.text(width=min(max(columns, 40), 100)))
    if not verdict.ok:
        raise typer.Exit(1)
