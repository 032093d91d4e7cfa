"""What a move does according to the rules, and what it is worth according to a critic.

Gomoku players name threats by their stones. With five in a row:

    four          one more stone makes five, so the opponent must block it
    open four     a four with two cells that make five, so one block is not enough
    open three    one more stone makes an open four
    double four, four-three, double three     two of these at once

With four or six in a row, the same threats have one stone less or one more. With three in a row
the words are those of tic-tac-toe: threat, fork and block.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of, winning_lines

_NUMBERS = ("zero", "one", "two", "three", "four", "five")


def reason(position: NDArray, cell: int, board: Board) -> str:
    """Describe a move in a few words, from the rules alone."""
    wins, blocks = lines_of(board).winning_moves(position[:, None])
    after, won, over = rules_of(board).play(position[:, None], np.array([cell]))
    if over[0]:
        return "wins" if won[0] else "fills the board"
    if wins.any():
        return "misses a win"
    if blocks.sum() > 1 and blocks[cell]:
        return "blocks only one"
    if blocks.any() and not blocks[cell]:
        return "fails to block" if board.k == 3 else f"ignores a {_NUMBERS[board.k - 1]}"
    describe = _tic_tac_toe_effects if board.k == 3 else _gomoku_effects
    effects = describe(position, after[:, 0], cell, board, bool(blocks.any()))
    return " and ".join(effects[:2]) or _quiet_reason(position, cell, board)


def _tic_tac_toe_effects(
    position: NDArray, after: NDArray, cell: int, board: Board, is_block: bool
) -> list[str]:
    _, own_wins = lines_of(board).winning_moves(after[:, None])
    threats = own_wins.sum()
    allows_a_fork = _can_fork(after, board)
    effects = []
    if is_block:
        effects.append("blocks")
    if threats > 1:
        effects.append("forks")
    elif not is_block and not allows_a_fork and _can_fork(-position, board):
        effects.append("stops a fork")
    if threats == 1:
        effects.append("threatens")
    if allows_a_fork:
        effects.append("allows a fork")
    return effects


def _can_fork(position: NDArray, board: Board) -> bool:
    """Whether the side to move can make two threats at once, and leave the opponent none."""
    lines = lines_of(board)
    lines_that_lack_two = lines.line_counts(position[:, None])[board.k - 2].sum((0, 2))
    cells = np.flatnonzero(lines_that_lack_two > 1)
    if not cells.size:
        return False
    after, _, _ = rules_of(board).play(position[:, None], cells)
    opponent_wins, own_wins = lines.winning_moves(after)
    return bool(((own_wins.sum(0) > 1) & ~opponent_wins.any(0)).any())


def _gomoku_effects(
    position: NDArray, after: NDArray, cell: int, board: Board, is_block: bool
) -> list[str]:
    four = _NUMBERS[board.k - 1]
    three = _NUMBERS[board.k - 2]
    made = _threats_through(cell, -after, board)
    prevented = _threats_through(
        cell, np.where(np.arange(board.cells) == cell, 1, -position), board
    )
    opponents_threes = _open_threes(-position, board)
    remaining_threes = _open_threes(after, board)

    effects = []
    if is_block:
        effects.append(f"blocks a {four}")
    elif opponents_threes > remaining_threes:
        effects.append(f"blocks an open {three}")
    elif prevented.fours + prevented.open_threes > 1:
        effects.append(f"stops {_threat_name(prevented, four, three)}")
    if made.fours or made.open_threes:
        effects.append(f"makes {_threat_name(made, four, three)}")
    if not is_block and not made.fours and 0 < opponents_threes == remaining_threes:
        effects.insert(0, f"ignores an open {three}")
    return effects


class _Threats(NamedTuple):
    fours: int  # the number of cells that would win; an open four has two
    has_open_four: bool
    open_threes: int


def _threat_name(threats: _Threats, four: str, three: str) -> str:
    if threats.has_open_four:
        return f"an open {four}"
    if threats.fours > 1:
        return f"a double {four}"
    if threats.fours:
        return f"a {four}-{three}" if threats.open_threes else f"a {four}"
    return f"a double {three}" if threats.open_threes > 1 else f"an open {three}"


def _gaps(position: NDArray, board: Board, missing: int) -> list[tuple[int, set[int], set[int]]]:
    """List the direction, cells and free cells of each line on which +1 lacks so many stones."""
    lines, directions = winning_lines(board)
    stones = position[lines]  # (k, lines)
    is_wanted = (stones.sum(0) == board.k - missing) & (stones >= 0).all(0)
    gaps = []
    for index in np.flatnonzero(is_wanted):
        cells = lines[:, index]
        free_cells = cells[stones[:, index] == 0]
        gaps.append((int(directions[index]), set(cells.tolist()), set(free_cells.tolist())))
    return gaps


def _open_three_rows(position: NDArray, board: Board) -> list[tuple[int, frozenset[int]]]:
    """List the direction and the stones of each open three of the side whose stones are +1.

    The same stones lie on two lines that share a free cell. That cell makes the open four.
    """
    gaps_by_row = defaultdict(list)
    for direction, cells, free_cells in _gaps(position, board, missing=2):
        gaps_by_row[direction, frozenset(cells - free_cells)].append(free_cells)
    return [row for row, gaps in gaps_by_row.items() if len(gaps) > 1]


def _open_threes(position: NDArray, board: Board) -> int:
    return len(_open_three_rows(position, board))


def _threats_through(cell: int, position: NDArray, board: Board) -> _Threats:
    """Count the threats that include the stone on a cell, for the side whose stones are +1."""
    winning_cells_by_row: dict[tuple[int, frozenset[int]], set[int]] = defaultdict(set)
    for direction, cells, free_cells in _gaps(position, board, missing=1):
        if cell in cells:
            winning_cells_by_row[direction, frozenset(cells - free_cells)] |= free_cells
    winning_cells = set().union(*winning_cells_by_row.values())
    has_open_four = any(len(cells) > 1 for cells in winning_cells_by_row.values())
    four_directions = {direction for direction, _ in winning_cells_by_row}
    three_directions = {
        direction for direction, stones in _open_three_rows(position, board) if cell in stones
    }
    return _Threats(len(winning_cells), has_open_four, len(three_directions - four_directions))


def _quiet_reason(position: NDArray, cell: int, board: Board) -> str:
    """Describe a move that makes no threat by the fullest open line through its cell."""
    k = board.k
    counts = lines_of(board).line_counts(position[:, None])[:, :, cell, 0].sum(1)  # by kind
    own_stones = max(np.flatnonzero(counts[1:k]), default=-1) + 1
    opponent_stones = max(np.flatnonzero(counts[k:]), default=-1) + 1
    if opponent_stones > max(own_stones, 1):
        return f"cuts off {opponent_stones} of {k}"
    if own_stones:
        return f"makes {own_stones + 1} of {k}"
    open_lines = int(counts[:k].sum())
    if open_lines == 0:
        return "on no open line"
    return "on 1 open line" if open_lines == 1 else f"on {open_lines} open lines"


def move_values(player: Player, position: NDArray, opponent: Player | None = None) -> NDArray:
    """Return r + γV(s′) for each cell, by the player's critic. A taken cell has NaN.

    `opponent` is the fixed opponent that the player was trained against, if there was one.
    """
    rules = rules_of(player.board)
    cells = np.flatnonzero(position == 0)
    after, won, over = rules.play(position[:, None], cells)
    values = np.full(len(position), np.nan)
    values[cells] = won
    if over.all():
        return values
    cells = cells[~over]
    after = after[:, ~over]
    if opponent is None or not player.board.solvable:
        values[cells] = -player.gamma * player.predict(after).value
        return values

    # This critic has only seen its own turns, so s′ is the board after the opponent's reply.
    reply_probs = opponent.choices(after)
    replies, move_indexes = reply_probs.nonzero()
    next_positions, lost, ended = rules.play(after[:, move_indexes], replies)
    targets = -lost.astype(float)
    if not ended.all():
        targets[~ended] = player.gamma * player.predict(next_positions[:, ~ended]).value
    values[cells] = np.bincount(move_indexes, reply_probs[replies, move_indexes] * targets)
    return values
