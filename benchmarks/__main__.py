"""Prints a table for each section, and writes the same figures as JSON."""

import argparse
import json
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from tttac.support.tables import aligned

HERE = Path(__file__).parent
QUICK = ["learning", "interfaces", "play", "methods", "wide", "tenfold", "grading", "own_code"]
SLOW = [
    "levels",
    "boards",
    "reflex",
    "tricks",
    "search",
    "experiments",
    "marking",
    "memory",
    "release",
    "cuda",
]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", default=QUICK, help=" ".join(QUICK + SLOW))
parser.add_argument("--seeds", type=int, default=15)
parser.add_argument("--peers", type=Path, default=HERE / "racers", help="folder of the baselines")
parser.add_argument("--boards", nargs="+", help="for the boards section, in place of its own")
parser.add_argument("--release", type=Path, help="another version's source, for that section")
parser.add_argument("--mcts", type=int, help="games against MCTS-1000, in the boards section")
parser.add_argument("--out", type=Path, default=HERE / "results")
options = parser.parse_args()
options.out.mkdir(exist_ok=True)

for section in options.sections:
    with tempfile.TemporaryDirectory() as home:
        os.environ["TTTAC_HOME"] = home
        rows = []
        for row in import_module(f"benchmarks.{section}").measure(options):
            print(*row.values(), sep="  ", file=sys.stderr, flush=True)  # a section takes minutes
            rows.append(row)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [
        [f"{x:.3g}" if isinstance(x := row.get(c, ""), float) else x for c in columns]
        for row in rows
    ]
    print(f"\n{section}", *aligned([columns, *cells]), sep="\n", flush=True)
    result = {"machine": platform.platform(), "cores": os.cpu_count(), "rows": rows}
    (options.out / f"{section}.json").write_text(json.dumps(result, indent=1))
