"""What a move does, by the rules; and what a critic makes of it."""

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of


def _fork_cells(position: NDArray, board: Board) -> set[int]:
    """Where the mover would make two threats at once, while leaving the other side none."""
    rules = rules_of(board)
    cells = np.flatnonzero(
        lines_of(board).line_counts(position[:, None])[board.k - 2].sum((0, 2)) > 1
    )
    if not cells.size:
        return set()
    their_wins, threats = lines_of(board).winning_moves(rules.play(position[:, None], cells)[0])
    return set(cells[(threats.sum(0) > 1) & ~their_wins.any(0)].tolist())


def reason(position: NDArray, cell: int, board: Board) -> str:
    """A few words on a move, from the rules alone."""
    rules = rules_of(board)
    wins, dangers = lines_of(board).winning_moves(position[:, None])
    after, won, over = rules.play(position[:, None], np.array([cell]))
    if over[0]:
        return "wins" if won[0] else "fills the board"
    if wins.any():
        return "misses a win"
    if dangers.any() and not dangers[cell]:
        return "fails to block"
    if dangers.sum() > 1:
        return "blocks only one"
    threats = int(lines_of(board).winning_moves(after)[1].sum())
    forks_next = _fork_cells(after[:, 0], board)
    deeds = {
        "blocks": dangers.any(),
        "forks": threats > 1,
        "stops a fork": threats < 2
        and not dangers.any()
        and not forks_next
        and bool(_fork_cells(-position, board)),
        "threatens": threats == 1,
        "allows a fork": bool(forks_next),
    }
    if done := [deed for deed, holds in deeds.items() if holds]:
        return " and ".join(done[:2])
    counts, k = lines_of(board).line_counts(position[:, None])[:, :, cell, 0].sum(1), board.k
    own, other = (max(np.flatnonzero(x), default=-1) + 1 for x in (counts[1:k], counts[k:]))
    if other > max(own, 1):
        return f"cuts off {other} of {k}"
    if own:
        return f"makes {own + 1} of {k}"
    lines = int(counts[:k].sum())
    return f"on {lines} open line{'s' * (lines > 1)}" if lines else "on no open line"


def move_values(player: Player, position: NDArray, opponent: Player | None = None) -> NDArray:
    """r + γV(s′) for each cell, by the player's critic and for the mover; NaN on taken cells."""
    rules, cells = rules_of(player.board), np.flatnonzero(position == 0)
    after, won, over = rules.play(position[:, None], cells)
    values = np.full(len(position), np.nan)
    values[cells] = won
    if over.all():
        return values
    after = after[:, ~over]
    if opponent is None or not player.board.solvable:
        values[cells[~over]] = -player.gamma * player.predict(after).value
        return values
    # This critic has only seen its own turns, so s′ is the board after the opponent's reply.
    chances = opponent.choices(after)
    replies, parents = chances.nonzero()
    back, lost, ended = rules.play(after[:, parents], replies)
    worth = -lost.astype(float)
    if not ended.all():
        worth[~ended] = player.gamma * player.predict(back[:, ~ended]).value
    values[cells[~over]] = np.bincount(parents, chances[replies, parents] * worth)
    return values
