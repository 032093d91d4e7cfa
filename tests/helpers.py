"""What several test files use."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import parse_position
from tttac.game.record import Record
from tttac.storage.checkpoint import Checkpoint
from tttac.training.choosing import choose_settings

ROOT = Path(__file__).parents[1]
TTTAC = [sys.executable, "-m", "tttac"]
needs_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs a POSIX terminal, shell or signal"
)


def position(text, board=CLASSIC):
    return parse_position(text, Board.parse(board))


def new_run(device="cpu", **settings):
    return run_from(Checkpoint.new(choose_settings(settings)), device)


def run_from(start, device="cpu"):
    from tttac.training.opponent import with_opponent
    from tttac.training.run import Run

    start, opponent = with_opponent(start)
    return Run(start, device, opponent)


def stepped(run, updates):
    for _ in range(updates):
        run.step()
    return run


def same_weights(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[n], second[n]) for n in first)


def cli(*arguments, stdin=None, **options):
    return subprocess.run(
        [*TTTAC, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )


def cli_json(*arguments):
    done = cli(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@st.composite
def boards(draw, longest=8):
    rows, columns = draw(st.integers(3, longest)), draw(st.integers(3, longest))
    return Board(rows, columns, draw(st.integers(3, min(max(rows, columns), 6))))


@st.composite
def games(draw, longest=8):
    """A finished random game."""
    record = Record(draw(boards(longest)))
    for cell in draw(st.permutations(range(record.board.cells))):
        if not record.over:
            record.play(cell)
    return record


@st.composite
def unfinished(draw, longest=8):
    """A board and a position on it."""
    record = draw(games(longest))
    return record.board, record.positions[draw(st.integers(0, record.ply - 1))]
