"""The fork server imports this module, which checks each reference answer once.

The checks import modules and compute tables when they first need them. After this warm-up, every
forked process starts with that work done.
"""

import os
import tempfile
from pathlib import Path

from tttac.course.check import check
from tttac.course.exercises import EXERCISES

# With a GPU, `backward` starts threads, and torch then refuses to run it in a forked process.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

with tempfile.TemporaryDirectory() as folder:
    for exercise in EXERCISES.values():
        file = Path(folder, exercise.file_name)
        file.write_text(exercise.reference, "utf-8")
        check(file)
