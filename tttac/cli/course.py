"""`tttac course`"""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AsJson, print_json
from tttac.cli.play import open_app
from tttac.support.errors import printable
from tttac.support.paths import shell_argument

if TYPE_CHECKING:
    from tttac.course.checks.verdict import Verdict


def course(
    folder: Annotated[
        str, typer.Argument(help="The folder for your exercises. The ones in it are run.")
    ],
    notebook: Annotated[
        bool,
        typer.Option("--notebook", help="Write the course as a notebook, for Jupyter or Colab."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write actor-critic yourself, in thirteen exercises."""
    from tttac.course.exercises import EXERCISES
    from tttac.course.folder import CourseFolder

    if notebook:
        _write_notebook(folder, as_json)
        return

    with CourseFolder(folder) as work:
        work.write_missing()
        if not as_json and os.isatty(0) and os.isatty(1):
            open_app(course=str(work.path))
            return
        files = {name: work.file_of(exercise) for name, exercise in EXERCISES.items()}
        verdicts = {name: work.check(exercise) for name, exercise in EXERCISES.items()}
    if as_json:
        rows = [{"name": name, "file": str(files[name]), "ok": verdicts[name].ok} for name in files]
        print_json({"exercises": rows})
        return

    for name, exercise in EXERCISES.items():
        print(f"{_state(verdicts[name]):11}{exercise.file_name:20}{exercise.title}")
    unfinished = [name for name, verdict in verdicts.items() if not verdict.ok]
    print(f"\n{len(verdicts) - len(unfinished)} of {len(verdicts)} exercises are done.")
    if unfinished:
        name = unfinished[0]
        file = printable(shell_argument(str(Path(folder.strip()) / files[name].name)))
        print(f"Edit {file}, and then run: tttac check {file}")
        if not verdicts[name].untouched:
            columns = shutil.get_terminal_size().columns
            print(f"\n{verdicts[name].text(width=min(max(columns, 40), 100))}")


def _write_notebook(folder: str, as_json: bool) -> None:
    from tttac.notebook.course_file import write_notebook
    from tttac.notebook.wheel import WHEEL_NAME

    path, is_new = write_notebook(folder)
    if as_json:
        print_json({"notebook": str(path), "new": is_new, "wheel": str(path.with_name(WHEEL_NAME))})
        return
    shown = printable(str(Path(folder.strip()) / path.name))
    print(f"Wrote {shown}." if is_new else f"{shown} is already there, and is left as it is.")
    print("Open it in Jupyter, or upload it to Colab.")
    print(f"On Colab, its first cell asks for the file {WHEEL_NAME}, which is beside it.")


def _state(verdict: "Verdict") -> str:
    if verdict.ok:
        return "done"
    return "not begun" if verdict.untouched else "WRONG"
