"""The positions that an agent gets wrong."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.greedy_strength import CompleteStrength
from tttac.evaluation.review.judging import OUTCOMES
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of
from tttac.game.solvers.minimax import optimal_q


class Mistake(NamedTuple):
    position: NDArray
    cell: int
    better: int
    cost: str


@lru_cache(maxsize=2)
def forced_positions(board: Board, count: int, seed: int = 0) -> tuple[NDArray, NDArray, NDArray]:
    """Positions of random games with a win to take or one threat to block.

    Also the cells that do it, and whether each is a win.
    """
    rules, generator, player = rules_of(board), np.random.default_rng(seed), RandomPlayer(board)
    positions = rules.empty.repeat(100, 1)
    found: list[tuple[NDArray, NDArray, NDArray]] = []
    while sum(len(can_win) for _, _, can_win in found) < count:
        wins, dangers = lines_of(board).winning_moves(positions)
        can_win = np.asarray(wins.any(0))
        forced = can_win | (dangers.sum(0) == 1)
        right: NDArray = wins | (dangers & ~can_win)
        found.append((positions[:, forced], right[:, forced], can_win[forced]))
        positions, _, over = rules.play(positions, player.move(positions, generator))
        positions = np.where(over, rules.empty, positions)
    positions, right, can_win = (np.concatenate(part, -1) for part in zip(*found, strict=True))
    return positions, right, can_win


def find_mistakes(player: Player, sample: int = 300) -> list[Mistake]:
    """All of them on a listable board; elsewhere, missed wins and blocks in a sample."""
    if not player.board.listable:
        positions, right, can_win = forced_positions(player.board, sample)
        moves = player.predict(positions).policy.argmax(0)
        return [
            Mistake(positions[:, i], int(moves[i]), int(right[:, i].argmax()), cost)
            for i in np.flatnonzero(~right[moves, np.arange(len(moves))])
            for cost in ["misses a win" if can_win[i] else "fails to block"]
        ]
    judged, q = CompleteStrength(player), optimal_q(player.board)
    wrong = np.flatnonzero(judged.wrong)
    wrong = np.sort(wrong[np.unique(judged.tree.up_to_symmetry[1][wrong], return_index=True)[1]])
    cells, better = judged.moves[wrong], q[:, wrong].argmax(0)
    could, got = (np.sign(q[chosen, wrong]).astype(int).tolist() for chosen in (better, cells))
    costs = [f"{OUTCOMES[a]} → {OUTCOMES[b]}" for a, b in zip(could, got, strict=True)]
    return list(
        map(Mistake, judged.tree.positions.T[wrong], cells.tolist(), better.tolist(), costs)
    )
