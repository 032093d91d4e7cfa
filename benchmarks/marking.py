"""`tttac grade` on classes in which every student has answered all thirteen exercises."""

import json

from benchmarks.tools import TTTAC, data_folder, run
from tttac.course.exercises import EXERCISES


def write_class(folder, count):
    """The answers are right, so that no check ends early. No two files are the same."""
    for number in range(count):
        student = folder / f"Student {number}_{1000 + number}_assignsubmission_file"
        student.mkdir(parents=True)
        for exercise in EXERCISES.values():
            answer = f"# Student {number}\n{exercise.reference}"
            (student / exercise.file_name).write_text(answer, "utf-8")


def measure(options):
    for count in options.students:
        folder = data_folder() / f"class of {count}"
        write_class(folder, count)
        finished = run(TTTAC, "grade", folder, "--json")
        scores = [student["score"] for student in json.loads(finished.output)["students"]]
        yield {
            "students": len(scores),
            "wall, s": finished.seconds,
            "CPU, s": finished.cpu_seconds,
            "mean score": sum(scores) / len(scores),
        }
