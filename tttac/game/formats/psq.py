"""Piskvork's .psq records.

A record has a header with the size of the board, one line `x,y,milliseconds` for each move, and
then, if the program wrote them, the players' names, a result code and the rules.
"""

import re

from tttac.game.board import Board
from tttac.game.formats.sgf import other_rules_error
from tttac.game.record import Game, Record
from tttac.support.errors import UserError, printable, quoted

# These patterns are applied to single lines from `_clean`. Such a line has no run of spaces, so
# that no pattern can backtrack far.
_SEPARATOR = r"(?: ?[,;] ?| )"
_HEADER = re.compile(r"\W{0,8}piskvorky ([0-9]{1,4}) ?x ?([0-9]{1,4})(.*)", re.IGNORECASE)
_HEADER_FIELDS = re.compile(rf"(?:{_SEPARATOR}[0-9]+:[0-9]+(?:{_SEPARATOR}([0-9]+))?)?")
_MOVE = re.compile(rf"([0-9]{{1,4}}){_SEPARATOR}([0-9]{{1,4}})(?:{_SEPARATOR}(-?[0-9]+))?")
_RESULT_CODE = re.compile(r"-?[0-9]{1,4}")
_RULES = re.compile(rf"-?[0-9]+{_SEPARATOR}(freestyle|renju|standard|caro)\w*", re.IGNORECASE)
_DAMAGED_MOVE = re.compile(r"^\W?[0-9]+ ?[,;]|^[0-9]+\W+[0-9]+(?:\W|$)|[,;] ?[0-9]+ ?[,;]")


def _clean(line: str) -> str:
    """Remove extra spaces, and the quotes and empty columns that a spreadsheet adds."""
    words = line.replace('"', "").split()
    return " ".join(words).rstrip(",; ")


def is_psq(text: str) -> bool:
    return any(_HEADER.match(_clean(line)) for line in text.splitlines())


def split_psq(text: str) -> list[str]:
    """Return the text of each game. A game begins at a header."""
    games: list[list[str]] = []
    for line in text.splitlines(keepends=True):
        if _HEADER.match(_clean(line)):
            games.append([line])
        elif games:
            games[-1].append(line)
        elif _MOVE.fullmatch(_clean(line)):
            raise UserError(f"the move {quoted(_clean(line))} comes before the header")
    return ["".join(lines) for lines in games]


def read_psq(text: str) -> Game:
    """Read one of the games that `split_psq` returned."""
    lines = [_clean(line) for line in text.splitlines()]
    lines = [line for line in lines if line]
    board, second_player_began = _read_header(lines[0])

    moves: list[re.Match[str]] = []
    for line in lines[1:]:
        move = _MOVE.fullmatch(line)
        if move is None:
            break
        moves.append(move)
    trailer = lines[1 + len(moves) :]
    _check_not_cut_off(text, moves, trailer, board)

    cells = []
    for number, move in enumerate(moves, 1):
        column = int(move[1])
        row = int(move[2])
        if not board.contains(row - 1, column - 1):
            raise UserError(f"move {number}, {column},{row}, is not on board {board}")
        cells.append(board.cell_at(row - 1, column - 1))

    names = _read_names(trailer, len(moves))
    record = Record.of(board, cells)
    if len(names) < 2:
        return Game(record)
    if second_player_began:
        return Game(record, x=names[1], o=names[0])
    return Game(record, x=names[0], o=names[1])


def _read_header(line: str) -> tuple[Board, bool]:
    """Return the board, and whether the player who is named second made the first move."""
    header = _HEADER.match(line)
    assert header is not None
    fields = _HEADER_FIELDS.fullmatch(header[3])
    if fields is None:
        raise UserError(f"the header {quoted(line)} is not like 'Piskvorky 15x15, 11:11, 0'")
    board = Board.parse(f"{header[2]}x{header[1]}:5")
    return board, fields[1] == "1"


def _check_not_cut_off(
    text: str, moves: list[re.Match[str]], trailer: list[str], board: Board
) -> None:
    """Refuse a record that ends within a move: `8,13,40` cut to `8,1` would be another move."""
    line_is_ended = text.endswith(("\n", "\r"))
    if len(trailer) == 1 and _RESULT_CODE.fullmatch(trailer[0]):
        could_be_a_column = 1 <= int(trailer[0]) <= board.columns
        has_separator = text.rstrip().endswith((",", ";"))
        if could_be_a_column and (has_separator or not line_is_ended):
            raise UserError(f"it is cut off within move {len(moves) + 1}")
    if moves and not trailer and moves[-1][3] is None:
        others_have_times = moves[0][3] is not None
        if others_have_times or (len(moves) == 1 and not line_is_ended):
            raise UserError(f"it is cut off within move {len(moves)}")


def _read_names(trailer: list[str], move_count: int) -> list[str]:
    """Return the names in the lines after the moves. None of these lines may hold a move."""
    names = []
    for line in trailer:
        rules = _RULES.fullmatch(line)
        if rules:
            if rules[1].lower() != "freestyle":
                raise other_rules_error(rules[1])
        elif _DAMAGED_MOVE.search(line):
            raise UserError(f"move {move_count + 1}, {quoted(trailer[0])}, is not x,y,milliseconds")
        elif not _RESULT_CODE.fullmatch(line):
            names.append(printable(line))
    return names
