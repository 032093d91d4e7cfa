"""Writing the course as one notebook. Importing this does not import torch."""

import json
import os
from pathlib import Path

from tttac.course.exercises import EXERCISES, Exercise
from tttac.course.folder import CourseFolder
from tttac.notebook.markup import Html, tag
from tttac.notebook.wheel import WHEEL_NAME, wheel
from tttac.storage.files import explained, write_atomically
from tttac.support.errors import UserError, quoted

FILE_NAME = "course.ipynb"
Cell = dict[str, object]

_INTRODUCTION = """\
# Write actor-critic yourself

In thirteen exercises you write actor-critic, from a network to PPO. For each one:

1. Write your code in place of `raise NotImplementedError`, and run the cell. It is saved as a
   file and checked.
2. If you are stuck, open the hints, one at a time.
3. Run the next cell to watch an agent learn with your code.

Run the cell below first, and again after a restart. The last cell zips your answers."""

_SET_UP = """\
import glob
import importlib.util
import sys

# Where tttac is missing, as on Colab, this installs it from its .whl file.
if not importlib.util.find_spec("tttac"):
    if "google.colab" in sys.modules and not glob.glob("tttac-*.whl"):
        from google.colab import files

        print("Choose the file tttac-….whl that came with this notebook.")
        files.upload()
    wheels = sorted(glob.glob("tttac-*.whl"))
    if not wheels:
        raise ImportError("Install tttac, or put its .whl file beside this notebook.")
    %pip install --quiet "{wheels[-1]}"
    importlib.invalidate_caches()

from tttac.notebook.course import Course

course = Course()"""

_HAND_IN = """\
## Hand in

This zips your answers as they were when their cells last ran. Put your name in the quotes."""


def write_notebook(folder: str | os.PathLike[str]) -> tuple[Path, bool]:
    """Write the notebook, and the wheel that installs tttac on Colab. Nothing is overwritten.

    Return the notebook's path, and whether it is new.
    """
    with CourseFolder(folder) as work:
        if work.path.exists() and not work.path.is_dir():
            raise UserError(f"{quoted(work.path)} is a file: name a folder for the course")
        with explained("write to", work.path):
            work.path.mkdir(parents=True, exist_ok=True)
        path = work.path / FILE_NAME
        is_new = not os.path.lexists(path)
        if is_new:
            text = json.dumps(_notebook(work), indent=1, ensure_ascii=False)
            write_atomically(path, f"{text}\n".encode())
    if not os.path.lexists(path.with_name(WHEEL_NAME)):
        write_atomically(path.with_name(WHEEL_NAME), wheel())
    return path, is_new


def _notebook(work: CourseFolder) -> dict[str, object]:
    cells = [_markdown("introduction", _INTRODUCTION), _code("set-up", _SET_UP)]
    for name, exercise in EXERCISES.items():
        cells += [
            _markdown(f"{name}-title", f"## {exercise.number}. {exercise.title}"),
            _code(name, f"%%exercise {exercise.file_name}\n{_answer_so_far(work, exercise)}"),
            _markdown(f"{name}-hints", _hints(exercise)),
            _code(f"{name}-train", f'course.train("{name}")'),
        ]
    cells += [_markdown("hand-in-title", _HAND_IN), _code("hand-in", 'course.hand_in(name="")')]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _answer_so_far(work: CourseFolder, exercise: Exercise) -> str:
    """A student who began in the terminal goes on from their own file."""
    try:
        return work.file_of(exercise).read_text("utf-8-sig").rstrip()
    except (OSError, UnicodeDecodeError):
        return exercise.starter.rstrip()


def _hints(exercise: Exercise) -> Html:
    """Each hint is folded inside the one before it."""
    later_hints = Html()
    for number, hint in reversed(list(enumerate(exercise.hints, start=1))):
        summary = tag("summary", f"Hint {number} of {len(exercise.hints)}")
        later_hints = tag("details", summary, tag("p", hint), later_hints)
    return later_hints


def _markdown(name: str, source: str) -> Cell:
    lines = source.splitlines(keepends=True)
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": lines}


def _code(name: str, source: str) -> Cell:
    return _markdown(name, source) | {"cell_type": "code", "execution_count": None, "outputs": []}
