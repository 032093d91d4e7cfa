"""Checks the manual: its links, its quotations of the source, and its commands.

    python scripts/run_docs.py [--no-run] [PAGE ...]

Each line of a `py` block must be in the source. The `sh` and `python` blocks of a page run in
order, in one empty folder that is also the data folder.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
SOURCE = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "tttac").rglob("*.py"))

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")


def blocks(page: Path) -> list[tuple[str, str]]:
    """The language and the code of each block."""
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for target, anchor in LINK.findall(prose(page)):
        linked = page.parent / target if target else page
        if not linked.exists():
            yield f"the link to {target} is broken"
        elif anchor and anchor not in anchors(linked):
            yield f"{linked.name} has no heading #{anchor}"


def stale_quotations(page: Path) -> Iterator[str]:
    for language, code in blocks(page):
        if language != "py":
            continue
        for line in code.splitlines():
            if line.strip() not in SOURCE:
                yield f"the source no longer has {line.strip()!r}"


def failed_blocks(page: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"TTTAC_HOME": folder, "PATH": path, "WANDB_MODE": "offline"}
        for language, code in blocks(page):
            if language not in RUNNERS:
                continue
            command = [*RUNNERS[language], code]
            result = subprocess.run(
                command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=False
            )
            if result.returncode != 0:
                yield f"this block ended with the status {result.returncode}:\n{code}"
                return  # Later blocks may need the files of this one.


def main() -> int:
    parser = argparse.ArgumentParser(description="Check the manual.")
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES, help="by default, all")
    parser.add_argument("--no-run", action="store_true", help="check only links and quotations")
    arguments = parser.parse_args()

    status = 0
    for page in arguments.pages:
        problems = [*broken_links(page), *stale_quotations(page)]
        if not arguments.no_run:
            problems += failed_blocks(page)
        if problems:
            status = 1
        for line in problems or ["ok"]:
            print(f"{os.path.relpath(page)}: {line}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
