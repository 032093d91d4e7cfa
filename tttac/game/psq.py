"""Piskvork's records: a header with the size, a line `x,y,milliseconds` a move, then the names."""

import re

from tttac.errors import UserError, printable, quoted
from tttac.game.board import Board
from tttac.game.record import Game, Record
from tttac.game.sgf import other_rules

HEADER = re.compile(
    r"^\W{0,8}piskvorky\s+([0-9]{1,4})\s*x\s*([0-9]{1,4})", re.IGNORECASE | re.MULTILINE
)
_MOVE = re.compile(r"([0-9]{1,4})\s*[,;\t]\s*([0-9]{1,4})(?:\s*[,;\t]\s*-?[0-9]*)*")
_OTHER_RULES = re.compile(r"-?[0-9]+\s*,\s*(renju|standard|caro)\w*", re.IGNORECASE)


def read_psq(text: str) -> Game:
    header = HEADER.search(text)
    assert header is not None
    board = Board.parse(f"{header[2]}x{header[1]}:5")
    lines = [line.strip() for line in text[header.end() :].splitlines()[1:] if line.strip()]
    cells: list[int] = []
    while len(cells) < len(lines) and (move := _MOVE.fullmatch(lines[len(cells)])):
        column, row = int(move[1]), int(move[2])
        if not (1 <= column <= board.columns and 1 <= row <= board.rows):
            raise UserError(f"move {len(cells) + 1}, {column},{row}, is not on board {board}")
        cells.append((row - 1) * board.columns + column - 1)
    rest = lines[len(cells) :]
    for line in rest:
        if rules := _OTHER_RULES.fullmatch(line):
            raise other_rules(rules[1])
        if _MOVE.fullmatch(line):
            raise UserError(f"move {len(cells) + 1}, {quoted(rest[0])}, is not x,y,milliseconds")
    names = [printable(line) for line in rest if not re.match(r"-?[0-9]+\s*(,|$)", line)]
    return Game(Record.of(board, cells), *(names[:2] if len(names) > 1 else ()))
