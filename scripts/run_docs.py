"""Runs the manual's `sh` and `python` blocks, page by page, each page in an empty data folder.

A `py` block is a quotation, and each of its lines must be in the source.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
SOURCE = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "tttac").rglob("*.py"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            sys.exit(f"{page.name}: the link to {target}#{anchor} is broken")
    for quote in re.findall(r"^```py\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if stale := [line for line in map(str.strip, quote.splitlines()) if line not in SOURCE]:
            sys.exit(f"{page.name}: the source no longer has {stale[0]!r}")
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"TTTAC_HOME": folder, "PATH": path, "WANDB_MODE": "offline"}
        for language, code in blocks:
            subprocess.run(
                [*RUNNERS[language], code],
                cwd=folder,
                env=environment,
                stdout=subprocess.DEVNULL,
                check=True,
            )
    print(f"{page.name}: ran {len(blocks)} blocks")
