"""What the live picture of `tttac.train` costs in a real kernel.

Each run is timed inside the kernel. The picture's share is the time spent on drawing and sending
its frames, the last one too, divided by the time of the whole call.
"""

import json

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

CELL = """
import json, statistics, time
import tttac
from tttac.notebook import progress

drawing_seconds = 0.0

def timed(method):
    def timed_method(*arguments):
        global drawing_seconds
        began = time.perf_counter()
        method(*arguments)
        drawing_seconds += time.perf_counter() - began
    return timed_method

for name in ("__init__", "watch", "finish"):
    setattr(progress._InNotebook, name, timed(getattr(progress._InNotebook, name)))

tttac.train(games=1000, progress=False)  # This imports torch.
for settings in (
    {"until": "perfect"},
    {},
    {"method": "textbook", "seconds": 2},
    {"board": "15x15", "seconds": 3},
):
    shares = []
    for _ in range(3):
        drawing_seconds = 0.0
        began = time.perf_counter()
        tttac.train(**settings)
        seconds = time.perf_counter() - began
        shares.append(drawing_seconds / seconds)
    row = {"run": str(settings), "seconds": seconds, "median share": statistics.median(shares)}
    print(json.dumps(row | {"largest share": max(shares)}))
"""


def measure(options):
    notebook = NotebookClient(new_notebook(cells=[new_code_cell(CELL)]), timeout=600).execute()
    printed = "".join(out.text for out in notebook.cells[0].outputs if out.get("name") == "stdout")
    yield from map(json.loads, printed.splitlines())
