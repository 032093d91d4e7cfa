"""Players without a network, to measure agents against."""

import math
from dataclasses import dataclass, field

import numpy as np

from tttac.agent.player import Player, Prediction, evenly
from tttac.game.arrays import NDArray, int8_sum
from tttac.game.lines import lines_of
from tttac.game.solvers.tablebase import tablebase
from tttac.support.errors import UserError


@dataclass(frozen=True, eq=False)
class Scorer(Player):
    """Picks at random among the free cells with the best score."""

    samples: bool = field(default=True, kw_only=True)

    @property
    def is_tabular(self) -> bool:
        return True

    def _scores(self, positions: NDArray) -> NDArray:
        return np.zeros(positions.shape, np.float32)

    def _value(self, best_score: NDArray) -> NDArray:
        return np.zeros(best_score.shape, np.float32)

    def _predict(self, positions: NDArray) -> Prediction:
        scores = np.where(positions == 0, self._scores(positions), -math.inf)
        best = scores.max(0)
        return Prediction(evenly(scores == best), self._value(best))


class RandomPlayer(Scorer):
    """Any free cell."""


class LinePlayer(Scorer):
    """Wins, else blocks, else plays where the open lines are fullest."""

    def _scores(self, positions: NDArray) -> NDArray:
        k = self.board.k
        counts = int8_sum(lines_of(self.board).line_counts(positions), 1).astype(float)
        # 1, 1.2 · 8ʲ and 8ʲ; all times five, so that ties are exact.
        worth = [5, *(6 * 8**j for j in range(1, k)), *(5 * 8**j for j in range(1, k))]
        scores = sum(each * count for each, count in zip(worth, counts, strict=True))
        return np.where(counts[k - 1] > 0, 2e30, np.where(counts[-1] > 0, 1e30, scores))


@dataclass(frozen=True, eq=False)
class MinimaxPlayer(Scorer):
    """Perfect play: the fastest win, or else a draw, or else the slowest loss."""

    def __post_init__(self) -> None:
        if not self.board.solvable:
            raise UserError(f"minimax solves boards of up to 16 cells, and {self.board} is larger")

    @property
    def has_critic(self) -> bool:
        return True

    def _scores(self, positions: NDArray) -> NDArray:
        return tablebase(self.board).move_scores(positions)

    def _value(self, best_score: NDArray) -> NDArray:
        return np.asarray(np.sign(best_score) + 0.0, np.float32)
