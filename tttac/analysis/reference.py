"""Players without a network, to measure agents against."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tttac.agent.player import Opinion, Player, evenly
from tttac.errors import UserError
from tttac.game.arrays import Host, small_sum
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.notation import spell_positions
from tttac.game.proof import Prover
from tttac.game.solver import solved
from tttac.game.tree import index_among, whole_game


@dataclass(frozen=True, eq=False)
class Scorer(Player):
    """Picks at random among the free cells with the best score."""

    samples: bool = field(default=True, kw_only=True)

    def _scores(self, positions: Host) -> Host:
        return np.zeros(positions.shape, np.float32)

    def _value(self, best_score: Host) -> Host:
        return np.zeros(best_score.shape, np.float32)

    def _think(self, positions: Host) -> Opinion:
        scores = np.where(positions == 0, self._scores(positions), -math.inf)
        best = scores.max(0)
        return Opinion(evenly(scores == best), self._value(best))


class RandomPlayer(Scorer):
    """Any free cell."""


class LinePlayer(Scorer):
    """Wins, else blocks, else plays where the open lines are fullest."""

    def _scores(self, positions: Host) -> Host:
        k = self.board.k
        counts = small_sum(lines_of(self.board).line_counts(positions), 1).astype(float)
        # 1, 1.2 · 8ʲ and 8ʲ; all times five, so that ties are exact.
        worth = [5, *(6 * 8**j for j in range(1, k)), *(5 * 8**j for j in range(1, k))]
        scores = sum(each * count for each, count in zip(worth, counts, strict=True))
        return np.where(counts[k - 1] > 0, 2e30, np.where(counts[-1] > 0, 1e30, scores))


@cache
def _search(board: Board) -> Prover:
    return Prover(board)


@dataclass(frozen=True, eq=False)
class MinimaxPlayer(Scorer):
    """Perfect play: the fastest win, or else a draw, or else the slowest loss."""

    def __post_init__(self) -> None:
        if not self.board.solvable:
            raise UserError(f"minimax solves boards of up to 16 cells, and {self.board} is larger")

    @property
    def has_critic(self) -> bool:
        return True

    def _scores(self, positions: Host) -> Host:
        if self.board.listable:
            return solved(self.board)[:, index_among(whole_game(self.board).positions, positions)]
        scores = np.zeros(positions.shape)
        for index, position in enumerate(positions.T):
            for cell, proof in _search(self.board).solve(position).moves.items():
                scores[cell, index] = proof.value(0.5)
        return scores

    def _value(self, best_score: Host) -> Host:
        return np.asarray(np.sign(best_score) + 0.0, np.float32)


@dataclass(frozen=True, eq=False)
class FunctionPlayer(Player):
    """A user's function from the text of a position to a probability for every cell."""

    function: Callable[[str], Sequence[float] | Host]

    def _probabilities(self, text: str, position: Host) -> Host:
        given = np.asarray(self.function(text), float).ravel()
        if len(given) != len(position) or not (np.isfinite(given) & (given >= 0)).all():
            raise UserError(f"policy({text!r}) must return {len(position)} probabilities")
        legal: Host = given * (position == 0)
        if not legal.any():
            raise UserError(f"policy({text!r}) gives no probability to any free cell")
        return np.asarray(legal / legal.sum())

    def _think(self, positions: Host) -> Opinion:
        rows = list(map(self._probabilities, spell_positions(positions, self.board), positions.T))
        return Opinion(np.stack(rows, 1), np.zeros(len(rows)))
