"""Checking the right answer to each exercise: from Python, as a command, and in the Course tab.

A right answer is timed, because a wrong one may end its check early. The table also gives the
strength that the answer reaches in the exercise's training run.
"""

import json
import time
from statistics import median

import tttac
from benchmarks.terminal import LEFT, RIGHT, Terminal, key_row
from benchmarks.tools import TTTAC, data_folder, row, run, seconds
from tttac.course.exercises import EXERCISES
from tttac.course.training import history_of

FOLDER = "course"


def save_to_verdict(app, exercise):
    """The seconds from writing the file to the frame that says that the answer is right."""
    file = data_folder() / FOLDER / exercise.file_name
    times = []
    for _ in range(3):
        app.watch(0.3)
        began = time.perf_counter()
        file.write_text(exercise.reference, "utf-8")
        app.wait_for("Checking")
        app.wait_for("✓ Right")
        times.append(time.perf_counter() - began)
    return median(times)


def in_the_app():
    """Return the time for each exercise, and the rows about the tab itself."""
    with Terminal("course", data_folder() / FOLDER, first_words="0 of 13 done") as app:
        rows = [row("launch to the Course tab", app.launch_seconds)]
        save_to_verdict(app, EXERCISES["network"])  # This waits until torch has loaded.
        times = {name: save_to_verdict(app, exercise) for name, exercise in EXERCISES.items()}
        rows.append(key_row("Course", app.latencies([(LEFT, "12. "), (RIGHT, "13. ")])))
        rows.append(app.idle_row("Course"))
        rows.append(row("memory, with the checking processes", app.megabytes(), "MB"))
    return times, rows


def measure(_options):
    in_app, rows = in_the_app()
    for name, exercise in EXERCISES.items():
        file = data_folder() / FOLDER / exercise.file_name
        assert tttac.check(file).ok
        yield {
            "what": name,
            "Python, s": seconds(lambda file=file: tttac.check(file), 3),
            "command, s": run(TTTAC, "check", file).seconds,
            "save to verdict, s": in_app[name],
            "optimal after its run": int(history_of(exercise, None).latest["optimal"]),
        }
    finished = run(TTTAC, "course", data_folder() / FOLDER, "--json")
    assert all(exercise["ok"] for exercise in json.loads(finished.output)["exercises"])
    yield {"what": "course --json, all thirteen", "command, s": finished.seconds}
    yield from rows
