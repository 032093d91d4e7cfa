"""`tttac grade`"""

import shutil
from typing import Annotated

import typer

from tttac.cli.common import AsJson, Overwrite, overwrite_suggested, print_json
from tttac.support.paths import typed_path
from tttac.support.progress_bar import progress_bar


def grade(
    folder: Annotated[
        str,
        typer.Argument(
            help="A folder with a subfolder or a zip for each student, or a download from Moodle "
            "or Canvas."
        ),
    ],
    exercises: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="The exercises that were set, as in gae,ppo or 1-7. Default: all."
        ),
    ] = None,
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the marks as a CSV to upload.")
    ] = None,
    feedback: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write a text file for each student there.")
    ] = None,
    gradescope: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write results.json. FOLDER holds one student's files."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Mark students' answers to the exercises of the course.

    This runs the students' code with your rights: it can read and change whatever you can. The
    reference answers are in the tttac package, where students can read them.
    """
    from tttac.course.marking.grade import choose_exercises, mark_students
    from tttac.course.marking.layouts import find_hand_ins
    from tttac.course.marking.outputs import Outputs
    from tttac.course.marking.results import Grades

    chosen = choose_exercises(exercises)
    paths = [None if text is None else typed_path(text) for text in (csv, feedback, gradescope)]
    outputs = Outputs(*paths)
    with progress_bar("Marking") as show:
        hand_ins, ignored = find_hand_ins(folder, one_student=gradescope is not None)
        with overwrite_suggested():
            outputs.prepare(typed_path(folder), hand_ins, overwrite)
        grades = Grades(mark_students(hand_ins, chosen, show), ignored)
    try:
        outputs.write(hand_ins, grades)
    finally:  # If a file cannot be written, the marks are still printed.
        if as_json:
            print_json(grades.to_json())
        else:
            print(grades.text(max(shutil.get_terminal_size().columns, 40)))
