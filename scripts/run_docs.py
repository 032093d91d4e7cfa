"""Runs the manual's `sh` and `python` blocks, page by page, each page in an empty data folder."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}

for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        if not (page.parent / target).exists():
            sys.exit(f"{page.name}: the link to {target} is broken")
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
