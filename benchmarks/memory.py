"""Resident memory of the app while it trains flat out."""

from benchmarks.terminal import Terminal


def measure(_options):
    for board, minutes in (("3x3", 10), ("15x15", 2)):
        row = {"MB, on board": board}
        with Terminal("--board", board) as app:
            app.answer("t", "running")
            app.watch(0.5)
            app.answer("+" * 12, "flat out")
            for minute in range(1, minutes + 1):
                app.watch(60)
                row[f"{minute} min"] = app.process.memory_info().rss >> 20
        yield row
