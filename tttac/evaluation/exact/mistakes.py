"""The positions in which an agent's likeliest move is a mistake."""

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

    Returns the positions, a mask of their correct moves, and whether each position has a win.
    """
    rules = rules_of(board)
    generator = np.random.default_rng(seed)
    player = RandomPlayer(board)
    positions = rules.empty.repeat(100, 1)
    found: list[tuple[NDArray, NDArray, NDArray]] = []
    while sum(len(can_win) for _, _, can_win in found) < count:
        wins, blocks = lines_of(board).winning_moves(positions)
        can_win = np.asarray(wins.any(0))
        forced = can_win | (blocks.sum(0) == 1)
        correct: NDArray = wins | (blocks & ~can_win)
        found.append((positions[:, forced], correct[:, forced], can_win[forced]))
        positions, _, over = rules.play(positions, player.move(positions, generator))
        positions = np.where(over, rules.empty, positions)
    positions, correct, can_win = (np.concatenate(part, -1) for part in zip(*found, strict=True))
    return positions, correct, can_win


def find_mistakes(player: Player, sample: int = 300) -> list[Mistake]:
    """All of them on a listable board. Elsewhere, the missed wins and blocks in a sample."""
    if player.board.listable:
        return _all_mistakes(player)
    return _missed_wins_and_blocks(player, sample)


def _all_mistakes(player: Player) -> list[Mistake]:
    """Positions that are rotations or reflections of each other count once."""
    judged = CompleteStrength(player)
    q = optimal_q(player.board)
    wrong = np.flatnonzero(judged.wrong)
    symmetry_classes = judged.tree.up_to_symmetry[1][wrong]
    _, first_of_each_class = np.unique(symmetry_classes, return_index=True)
    indexes = np.sort(wrong[first_of_each_class])

    positions = judged.tree.positions.T[indexes]
    cells = judged.moves[indexes].tolist()
    better_cells = q[:, indexes].argmax(0).tolist()
    outcomes = np.sign(q[:, indexes]).astype(int).T.tolist()  # (mistakes, cells)
    mistakes = []
    for position, cell, better, outcome in zip(
        positions, cells, better_cells, outcomes, strict=True
    ):
        cost = f"{OUTCOMES[outcome[better]]} → {OUTCOMES[outcome[cell]]}"
        mistakes.append(Mistake(position, cell, better, cost))
    return mistakes


def _missed_wins_and_blocks(player: Player, sample: int) -> list[Mistake]:
    positions, correct, can_win = forced_positions(player.board, sample)
    cells = player.predict(positions).policy.argmax(0).tolist()
    mistakes = []
    for index, cell in enumerate(cells):
        if not correct[cell, index]:
            better = int(correct[:, index].argmax())
            cost = "misses a win" if can_win[index] else "fails to block"
            mistakes.append(Mistake(positions[:, index], cell, better, cost))
    return mistakes
