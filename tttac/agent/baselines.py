"""Players without a network, against which agents are measured."""

import math
from dataclasses import dataclass, field

import numpy as np

from tttac.agent.player import Player, Prediction, evenly
from tttac.game.arrays import NDArray, int8_sum
from tttac.game.lines import lines_of
from tttac.game.solvers.tablebase import tablebase
from tttac.support.errors import UserError

_WIN_SCORE = 2e30
_BLOCK_SCORE = 1e30


@dataclass(frozen=True, eq=False)
class Scorer(Player):
    """Gives each cell a score, and picks at random among the free cells with the best score."""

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
        best_score = scores.max(0)
        return Prediction(evenly(scores == best_score), self._value(best_score))


class RandomPlayer(Scorer):
    """Plays any free cell."""


class LinePlayer(Scorer):
    """Takes a win, or else blocks one, or else plays where the open lines hold the most stones."""

    def _scores(self, positions: NDArray) -> NDArray:
        k = self.board.k
        counts = int8_sum(lines_of(self.board).line_counts(positions), 1)  # (kinds, cells, games)
        # An empty line scores 1, a line with j of its own stones 1.2 · 8ʲ, and a line with j of
        # the opponent's stones 8ʲ. Multiplied by five these are integers, so that ties are exact.
        own_weights = [6 * 8**j for j in range(1, k)]
        opponent_weights = [5 * 8**j for j in range(1, k)]
        scores = np.zeros(positions.shape)
        for weight, count in zip([5, *own_weights, *opponent_weights], counts, strict=True):
            scores += float(weight) * count
        scores[counts[-1] > 0] = _BLOCK_SCORE
        scores[counts[k - 1] > 0] = _WIN_SCORE
        return scores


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
        return np.asarray(np.sign(best_score) + 0.0, np.float32)  # Adding 0.0 turns −0.0 into 0.0.
