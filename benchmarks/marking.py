"""`tttac grade` on classes in which every student has answered all thirteen exercises."""

import json
import os
import subprocess
import time
from pathlib import Path

from benchmarks.tools import TTTAC
from tttac.course.exercises import EXERCISES


def write_class(folder, count):
    """The answers are right, so that no check ends early."""
    for number in range(count):
        student = folder / f"Student {number}_{1000 + number}_assignsubmission_file"
        student.mkdir(parents=True)
        for exercise in EXERCISES.values():
            (student / exercise.file_name).write_text(exercise.reference, "utf-8")


def measure_class(count):
    folder = Path(os.environ["TTTAC_HOME"], f"class of {count}")
    write_class(folder, count)
    processor_before = sum(os.times()[2:4])  # This counts every process that the command starts.
    began = time.perf_counter()
    done = subprocess.run([TTTAC, "grade", folder, "--json"], capture_output=True, check=True)
    seconds = time.perf_counter() - began
    scores = [student["score"] for student in json.loads(done.stdout)["students"]]
    return {
        "students": len(scores),
        "seconds": seconds,
        "processor s": sum(os.times()[2:4]) - processor_before,
        "mean score": sum(scores) / len(scores),
    }


def measure(options):
    for count in (30, 300):
        yield measure_class(count)
