"""Prints a table for each section, and writes the same figures as JSON."""

import argparse
import compileall
import json
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tttac.support.tables import aligned

HERE = Path(__file__).parent
QUICK = ["learning", "interfaces", "review", "course", "own_code", "notebook", "sizes"]
QUICK += ["methods", "environments"]
SLOW = ["marking", "boards", "reflex", "experiments", "memory", "levels", "tricks", "search"]
SLOW += ["release", "cuda"]


def read_options():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", default=QUICK, help=" ".join(QUICK + SLOW))
    parser.add_argument("--seeds", type=int, default=11)
    parser.add_argument("--slow-seeds", type=int, default=1, help="for runs of 30 s or more")
    parser.add_argument("--boards", nargs="+", help="in place of a section's own boards")
    parser.add_argument("--students", type=int, nargs="+", default=[30, 300], help="for marking")
    parser.add_argument("--release", type=Path, help="another version's source, for release")
    parser.add_argument("--mcts", type=int, help="games against MCTS-1000, for boards")
    parser.add_argument("--peers", type=Path, default=HERE / "racers", help="the baselines' folder")
    parser.add_argument("--out", type=Path, default=HERE / "results")
    options = parser.parse_args()
    for section in options.sections:
        if section not in QUICK + SLOW:
            parser.error(f"there is no section {section}: choose from {', '.join(QUICK + SLOW)}")
    return options


def measure(section, options):
    rows = []
    with tempfile.TemporaryDirectory() as home:
        os.environ["TTTAC_HOME"] = home
        for row in import_module(f"benchmarks.{section}").measure(options):
            print(*map(cell, row.values()), sep="  ", file=sys.stderr)  # A section takes minutes.
            rows.append(row)
    return rows


def cell(value):
    return f"{value:.3g}" if isinstance(value, float) else value


def table(rows):
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[cell(row.get(column, "")) for column in columns] for row in rows]
    return "\n".join(aligned([columns, *cells]))


def main():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = read_options()
    options.out.mkdir(exist_ok=True)
    # An installed package has its bytecode. Without it, every command would start more slowly.
    for source in filter(None, [HERE.parent, options.release]):
        compileall.compile_dir(source / "tttac", quiet=1)
    for section in options.sections:
        rows = measure(section, options)
        print(f"\n{section}\n{table(rows)}", flush=True)
        result = {"machine": platform.platform(), "cores": os.cpu_count(), "rows": rows}
        (options.out / f"{section}.json").write_text(json.dumps(result, indent=1))


main()
