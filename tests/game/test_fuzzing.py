"""Whatever a reader is given, it returns a result or raises a one-line UserError."""

import random

import pytest

from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import parse_position
from tttac.game.formats.reading import open_collection
from tttac.game.formats.stream import PositionSplitter
from tttac.support.errors import UserError

RECORDS = [
    b"(;FF[4]GM[4]CA[UTF-8]SZ[9]RU[0]PB[a\\]b]AB[aa:ab]AW[cc][dd];B[ee](;W[ff]C[x])(;W[gg]))",
    b"(;GM[1]RU[freestyle]CA[Shift_JIS]PB[\x95\\];QPR[hh,hg,jf];QSLW[ig];b[gg])\n(;B[aa])",
    b"Piskvorky 15x15, 11:11, 1\r\n8,8,0\r\n9,10,35\r\nann.exe\r\nbo.exe\r\n-1\r\n0,Freestyle",
    b"# a game\n1. a1 b2 2. c3",
    b"0,0, 1,-1, -1,0\n1,1, 0,1",
    b"[4, 0, 8]",
]
POSITIONS = [
    b"XO./.X./...",
    b" X | O |\n---+---+---\n   | X |\n---+---+---\n   |   |",
    b"  a b c\n1 X O .\n2 . X .\n3 . . .",
    b"[[1,-1,0],[0,1,0],[0,0,0]]",
    b"[['X','O',' '],[' ','X',' '],[' ',' ',' ']]",
    b"_X_|_O_|___\n___|_X_|___\n   |   |",
    b"X,O,,,X,,,,",
    b"5 1 9",
]


def mutate(data, samples, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        other = rng.choice(samples)
        offset = rng.randrange(len(other))
        piece = other[offset : offset + rng.randint(1, 6)]
        inserted = rng.choice([b"", rng.randbytes(1), piece, piece * 30])
        data = data[:start] + inserted + data[start + rng.randint(0, 3) :]
    return data


def read_record(data, board=None):
    collection = open_collection(data, board)
    for number in range(1, min(len(collection), 3) + 1):
        record = collection.game(number).record
        assert len(set(record.moves)) == len(record.moves)


def read_position(data):
    assert parse_position(data.decode(errors="replace"), CLASSIC).shape == (9,)


def read_stream(data):
    gatherer = PositionSplitter(CLASSIC, any_size=True)
    lines = data.decode(errors="replace").split("\n")
    entries = [entry for line in lines for entry in gatherer.add(line)] + gatherer.finish()
    first_lines = [entry.line for entry in entries]
    assert first_lines == sorted(set(first_lines))


def is_accepted(read, data):
    try:
        read(data)
    except UserError as error:
        assert str(error).isprintable(), data
        return False
    return True


@pytest.mark.parametrize(
    ("read", "samples"),
    [(read_record, RECORDS), (read_position, POSITIONS), (read_stream, POSITIONS)],
    ids=["records", "positions", "streams"],
)
def test_mutated_input_never_crashes_a_reader(read, samples):
    rng = random.Random(0)
    inputs = [mutate(rng.choice(samples), samples, rng) for _ in range(2000)]
    assert sum(is_accepted(read, data) for data in inputs) > 50


@pytest.mark.parametrize("filler", [b"\t", b" ,", b"1", b"[", b"\\", b"( "])
@pytest.mark.parametrize("start", [b"Piskvorky 15x15\n8,8,0", b"(;B[aa]C[", b"0,0, 1,1", b"h8 1."])
def test_a_long_run_of_one_character_is_refused(start, filler):
    """A pattern that backtracks over the run would not finish."""
    data = start + filler * 200_000 + b"?"
    assert not is_accepted(lambda data: read_record(data, Board(15, 15, 5)), data)
