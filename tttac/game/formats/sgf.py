"""Games in the Smart Game Format (SGF). X is Black, O is White, and GM[4] means gomoku."""

import re
from dataclasses import replace

import numpy as np
from sgfmill import sgf_grammar

from tttac.game.arrays import NDArray
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.game.formats.notation import format_stones, parse_position, switch_view
from tttac.game.formats.sgf_syntax import Node, main_line, text_of
from tttac.game.record import Game, Record, mover
from tttac.support.errors import UserError, quoted

_COLOURS = {"X": "B", "O": "W"}
_OTHER_GAMES = {"1": "Go", "2": "Othello", "3": "chess", "11": "Hex"}

_FREESTYLE_RULES = {"free", "freestyle", "freestylegomoku", "gomoku"}
_GO_RULES = {"aga", "chinese", "goe", "ing", "japanese", "korean", "nz", "tromptaylor"}
# Gomocup gives each set of rules a number, and 0 is freestyle.
_NUMBERED_RULES = {"1": "exactly five", "2": "continuous", "4": "renju", "8": "caro", "9": "caro"}

_SETUP_STONES = {"AE": 0, "AB": 1, "AW": -1}
# Gomoku Quest lists the first three moves in QPR, and White's next move in QSLW.
_OPENING_MOVES = {"QPR", "QSLW"}
# The values of these properties may look like points, but they place no stone.
_ANNOTATIONS = {"C", "N", "CR", "DD", "L", "M", "MA", "SE", "SL", "SQ", "TB", "TR", "TW", "VW"}
_POINTS = re.compile(rb"[a-t]{2}(?:,[a-t]{2})*")


def write_sgf(game: Game) -> str:
    """Return the SGF text of all of a game's moves, including any that were undone."""
    record = game.record
    board = record.board
    start = switch_view(record.positions[0])
    size = str(board.rows) if board.rows == board.columns else f"{board.columns}:{board.rows}"
    is_gomoku = board.k == 5 and min(board.rows, board.columns) >= 5
    root = {
        "FF": ["4"],
        "GM": ["4"],
        "CA": ["UTF-8"],
        "SZ": [size],
        "RU": ["freestyle" if is_gomoku else f"{board.k} in a row"],
        "PB": [game.x],
        "PW": [game.o],
        "DT": [game.date],
        "RE": [_result(record)],
        "AB": [_point(int(cell), board) for cell in np.flatnonzero(start > 0)],
        "AW": [_point(int(cell), board) for cell in np.flatnonzero(start < 0)],
    }
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence.append(_escaped(root))
    for position, cell in zip(record.positions, record.moves, strict=False):
        colour = _COLOURS[mover(position)]
        tree.sequence.append(_escaped({colour: [_point(cell, board)]}))
    return str(sgf_grammar.serialise_game_tree(tree).decode())


def _point(cell: int, board: Board) -> str:
    row, column = divmod(cell, board.columns)
    return COLUMN_LETTERS[column] + COLUMN_LETTERS[row]


def _result(record: Record) -> str:
    end = Record.of(record.board, record.moves, record.positions[0])
    if end.winner:
        return f"{_COLOURS[end.winner]}+"
    return "0" if end.over else ""


def _escaped(properties: dict[str, list[str]]) -> Node:
    """Return the properties as sgfmill writes them, without those that are empty."""
    return {
        name: [sgf_grammar.escape_text(value.encode(errors="replace")) for value in values]
        for name, values in properties.items()
        if any(values)
    }


def read_sgf(text: str, named_board: Board | None = None) -> Game:
    """Read the main line of one of the games that `split_sgf` returned.

    If the user has named a board, the record is read as gomoku whatever its GM property says.
    """
    nodes = main_line(text)
    root = nodes[0]
    board = _read_board(root, named_board)
    for node in nodes[1:]:
        _check_no_unknown_stones(node)

    stones = np.zeros((board.rows, board.columns), np.int8)
    moves: list[tuple[str, int]] = []
    for node in nodes:
        if any(name in node for name in _SETUP_STONES):
            if moves:
                raise UserError(f"stones are added or removed after move {len(moves)}")
            _place_setup_stones(stones, node, board)
        moves += _read_moves(node, board)

    start = parse_position(format_stones(stones.reshape(-1, 1), board)[0], board)
    stone_count = np.count_nonzero(start)
    for ply, (colour, _) in enumerate(moves):
        colour_to_move = "B" if (stone_count + ply) % 2 == 0 else "W"
        if colour != colour_to_move:
            raise UserError(f"move {ply + 1} is out of turn: Black begins, and sides alternate")
    record = Record.of(board, [cell for _, cell in moves], start)
    return Game(record, text_of(root, "PB"), text_of(root, "PW"), text_of(root, "DT"))


def _read_board(root: Node, named_board: Board | None) -> Board:
    game_type = text_of(root, "GM")
    if not game_type:
        game_type = "1" if "KM" in root else "4"  # Only Go has komi.
    rules = re.sub(r"[\s_-]", "", text_of(root, "RU").lower())
    k_in_a_row = re.fullmatch(r"([0-9])inarow", rules)

    # Some gomoku programs mark their games as Go, so the rules count for more than GM does.
    if k_in_a_row:
        return replace(_read_size(root), k=int(k_in_a_row[1]))
    if rules in _FREESTYLE_RULES:
        return _read_size(root)
    states_no_rules = rules in ("", "0") or (game_type != "4" and rules in _GO_RULES)
    if not states_no_rules:
        raise other_rules_error(_NUMBERED_RULES.get(rules, text_of(root, "RU")))
    if game_type == "4":
        return _read_size(root)

    if named_board is None:
        name = _OTHER_GAMES.get(game_type, f"type {quoted(game_type)}")
        raise UserError(
            f"it is marked as a game of {name}; if it is gomoku, write GM[4] in it, "
            "or name its board, as in --board 15x15"
        )
    if "SZ" in root:
        size = _read_size(root)
        if (size.rows, size.columns) != (named_board.rows, named_board.columns):
            return size
    return named_board


def _read_size(root: Node) -> Board:
    size = text_of(root, "SZ") or "15"
    columns, _, rows = size.partition(":")
    return Board.parse(f"{rows or columns}x{columns}")


def other_rules_error(name: str) -> UserError:
    return UserError(
        f"its rules are {quoted(name)}; tttac plays freestyle, where any long row wins"
    )


def _check_no_unknown_stones(node: Node) -> None:
    """Refuse a program's private property that holds points, because they may be moves."""
    for name, values in node.items():
        is_move = name in ("B", "W") or name in _OPENING_MOVES
        if is_move or name in _SETUP_STONES or name in _ANNOTATIONS:
            continue
        if any(_POINTS.fullmatch(value) for value in values):
            raise UserError(f"the unknown property {name} holds points, which may be moves")


def _read_moves(node: Node, board: Board) -> list[tuple[str, int]]:
    """Return the colour and the cell of each move in a node."""
    moves = []
    for name, values in node.items():
        if name in ("B", "W"):
            moves += [(name, _read_point(point, board)) for point in values]
        elif name == "QSLW":
            moves += [("W", _read_point(point, board)) for point in values]
        elif name == "QPR":
            points = b",".join(values).split(b",")
            for ply, point in enumerate(points):
                colour = "B" if ply % 2 == 0 else "W"
                moves.append((colour, _read_point(point, board)))
    return moves


def _read_point(point: bytes, board: Board) -> int:
    text = point.decode(errors="replace").strip().lower()
    if len(text) == 2:
        column = COLUMN_LETTERS.find(text[0])
        row = COLUMN_LETTERS.find(text[1])
        if board.contains(row, column):
            return board.cell_at(row, column)
    problem = "is a pass" if text in ("", "tt") else f"is not on board {board}"
    raise UserError(f"the move {quoted(f'[{text}]')} {problem}")


def _place_setup_stones(stones: NDArray, node: Node, board: Board) -> None:
    """Apply a node's AE, AB and AW to `stones`, which has the shape (rows, columns)."""
    for name, stone in _SETUP_STONES.items():
        for value in node.get(name, []):
            # A value is one point, or two opposite corners of a rectangle, as in `aa:cc`.
            corners = [_read_point(point, board) for point in value.split(b":", 1)]
            rows = [cell // board.columns for cell in corners]
            columns = [cell % board.columns for cell in corners]
            rectangle = stones[min(rows) : max(rows) + 1, min(columns) : max(columns) + 1]
            if stone != 0 and (rectangle == -stone).any():
                raise UserError(f"both sides have a set-up stone in {quoted(value.decode())}")
            rectangle[:] = stone
