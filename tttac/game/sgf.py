"""Games in the Smart Game Format. X is Black, and GM[4] is gomoku."""

import re
from dataclasses import replace

import numpy as np
from sgfmill import sgf_grammar

from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.game.notation import parse_position, spell_stones, switch_view
from tttac.game.record import Game, Record, mover

Properties = dict[str, list[bytes]]
_COLOURS = {"X": "B", "O": "W"}
_OUR_RULES = ("", "0", "free", "freestyle", "freestylegomoku", "gomoku")
_OTHER_GAMES = {"1": "Go", "2": "Othello", "3": "chess", "11": "Hex"}
_NUMBERED_RULES = {"1": "exactly five", "2": "continuous", "4": "renju", "8": "caro", "9": "caro"}


def _point(cell: int, board: Board) -> str:
    row, column = divmod(cell, board.columns)
    return COLUMN_LETTERS[column] + COLUMN_LETTERS[row]


def _result(record: Record) -> str:
    end = Record.of(record.board, record.moves, record.positions[0])
    return f"{_COLOURS[end.winner]}+" if end.winner else "0" if end.over else ""


def write_sgf(game: Game) -> str:
    """All of a game's moves, however far it is wound back."""
    record, board = game.record, game.record.board
    start = switch_view(record.positions[0])
    root = {
        "FF": ["4"],
        "GM": ["4"],
        "CA": ["UTF-8"],
        "SZ": [str(board.rows) if board.rows == board.columns else f"{board.columns}:{board.rows}"],
        "RU": [
            "freestyle" if board.k == 5 <= min(board.rows, board.columns) else f"{board.k} in a row"
        ],
        "PB": [game.x],
        "PW": [game.o],
        "DT": [game.date],
        "RE": [_result(record)],
        "AB": [_point(int(cell), board) for cell in np.flatnonzero(start > 0)],
        "AW": [_point(int(cell), board) for cell in np.flatnonzero(start < 0)],
    }
    moves = [
        {_COLOURS[mover(position)]: [_point(cell, board)]}
        for position, cell in zip(record.positions, record.moves, strict=False)
    ]
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {
            name: [sgf_grammar.escape_text(value.encode(errors="replace")) for value in values]
            for name, values in node.items()
            if any(values)
        }
        for node in (root, *moves)
    ]
    return str(sgf_grammar.serialise_game_tree(tree).decode())


def _text(node: Properties, name: str) -> str:
    text = sgf_grammar.simpletext_value(node.get(name, [b""])[0]).decode(errors="replace")
    return "".join(filter(str.isprintable, text)).strip()


def _board(root: Properties) -> Board:
    kind = _text(root, "GM") or ("1" if "KM" in root else "4")  # only Go has komi
    if kind != "4":
        raise UserError(f"it is a game of {_OTHER_GAMES.get(kind, f'type {quoted(kind)}')}")
    columns, _, rows = (_text(root, "SZ") or "15").partition(":")
    board, rules = Board.parse(f"{rows or columns}x{columns}"), _text(root, "RU")
    tidy = re.sub(r"[\s_-]", "", rules.lower())
    if match := re.fullmatch(r"([0-9])inarow", tidy):
        return replace(board, k=int(match[1]))
    if tidy not in _OUR_RULES:
        raise other_rules(_NUMBERED_RULES.get(tidy, rules))
    return board


def other_rules(name: str) -> UserError:
    return UserError(
        f"its rules are {quoted(name)}; tttac plays freestyle, where any long row wins"
    )


def _cell(point: bytes, board: Board) -> int:
    text = point.decode(errors="replace").strip().lower()
    column, row = map(COLUMN_LETTERS.find, text) if len(text) == 2 else (-1, -1)
    if not (0 <= column < board.columns and 0 <= row < board.rows):
        fault = "is a pass" if text in ("", "tt") else f"is not on board {board}"
        raise UserError(f"the move {quoted(f'[{text}]')} {fault}")
    return row * board.columns + column


def _set_up(stones: Host, node: Properties, board: Board) -> None:
    for name, stone in ("AE", 0), ("AB", 1), ("AW", -1):
        for points in node.get(name, []):  # `aa:cc` is a rectangle
            corners = [divmod(_cell(point, board), board.columns) for point in points.split(b":")]
            (top, left), (bottom, right) = corners[0], corners[-1]
            stones[top : bottom + 1, left : right + 1] = stone


def read_sgf(text: str) -> Game:
    """The main line of the one game in a text."""
    try:
        tree, *others = sgf_grammar.parse_sgf_collection(text.encode(errors="replace"))
    except ValueError as error:
        raise UserError(f"damaged SGF: {str(error).rpartition(': ')[2]}") from None
    if others:
        raise UserError(f"it holds {len(others) + 1} games: give one at a time")
    root = tree.sequence[0]
    board = _board(root)
    stones = np.zeros((board.rows, board.columns), np.int8)
    moves: list[tuple[str, int]] = []
    for node in sgf_grammar.main_sequence_iter(tree):
        if moves and node.keys() & {"AB", "AW", "AE"}:
            raise UserError(f"stones are added or removed after move {len(moves)}")
        _set_up(stones, node, board)
        moves += [(name, _cell(point, board)) for name in "BW" for point in node.get(name, [])]
    start = parse_position(spell_stones(stones.reshape(-1, 1), board)[0], board)
    for ply, (colour, _) in enumerate(moves):
        if colour != "BW"[(np.count_nonzero(start) + ply) % 2]:
            raise UserError(f"move {ply + 1} is out of turn: Black begins, and sides alternate")
    record = Record.of(board, [cell for _, cell in moves], start)
    return Game(record, _text(root, "PB"), _text(root, "PW"), _text(root, "DT"))
