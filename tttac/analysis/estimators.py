"""The exact bias and variance of return and gradient estimators. Nothing is sampled."""

from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.truth import MOST_FREE_CELLS, course_of
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.tree import tree_below


class Moments(NamedTuple):
    """Of one estimate of the return, for each first move: (cells,)."""

    mean: Host
    variance: Host
    bias: Host


class GradientNoise(NamedTuple):
    variance: float  # the trace of the covariance, with respect to the logits
    bias: float  # the distance of the mean from the true gradient


class Estimators:
    """One agent in one position. After the first move, play follows the agent's own training."""

    def __init__(self, player: Player, position: Host, opponent: Player | None = None) -> None:
        self.cells: list[int] = np.flatnonzero(position == 0).tolist()
        if len(self.cells) > MOST_FREE_CELLS:
            raise UserError(
                f"exact estimators need a position with at most {MOST_FREE_CELLS} free cells, "
                f"and this has {len(self.cells)}"
            )
        self._tree = tree_below(player.board, position.tobytes())
        self._opinion = player.survey(self._tree)
        self._replies = opponent.choices(self._tree.positions) if opponent else None
        self.plies_per_step = 2 if opponent else 1
        self.policy: Host = self._opinion.policy[:, 0] / self._opinion.policy[:, 0].sum(dtype=float)
        self.value = float(self._opinion.value[0])
        self._gamma = -1.0

    def _prepare(self, gamma: float) -> None:
        if gamma != self._gamma:
            tree, self._gamma = self._tree, gamma
            as_x = bool(tree.x_to_move[0])
            self._course = course_of(tree, self._opinion.policy, gamma, self._replies, as_x)
            self._true_q = tree.expect(*self._course)[0][:, 0]

    def moments(self, gamma: float, steps: int | None = None, lam: float = 1.0) -> Moments:
        """The λ-return cut off after `steps`: n-step with λ = 1, and Monte Carlo with neither."""
        self._prepare(gamma)
        tree, (moves, discount) = self._tree, self._course
        # The first two moments of the return from each position; both 0 once the game is over.
        first, second = np.zeros((2, tree.size + 1))
        for depth, layer in reversed(list(enumerate(tree.layers))):
            child, wins = tree.child[:, layer], tree.wins[:, layer]
            mean = wins - discount[layer] * first[child]
            square = wins + discount[layer] ** 2 * second[child]
            played, squared = (moves[:, layer] * mean).sum(0), (moves[:, layer] * square).sum(0)
            step, between_steps = divmod(depth, self.plies_per_step)
            kept = 1.0 if between_steps else 0.0 if step == steps else lam
            critic = (1 - kept) * self._opinion.value[layer].astype(float)
            first[layer] = critic + kept * played
            second[layer] = critic**2 + 2 * critic * kept * played + kept**2 * squared
        mean, square = mean[:, 0], square[:, 0]
        return Moments(mean, (square - mean**2).clip(0), mean - self._true_q)

    def overall(self, moments: Moments) -> tuple[float, float]:
        """Squared bias and variance, averaged over the first moves that the agent would draw."""
        return float(self.policy @ moments.bias**2), float(self.policy @ moments.variance)

    def gradients(self, gamma: float) -> dict[str, GradientNoise]:
        """w · ∇log π(a|s), with a drawn from π, for each choice of the weight w."""
        whole, one_step = self.moments(gamma), self.moments(gamma, steps=1)
        scores = np.eye(len(self.policy)) - self.policy  # row a: ∇log π(a) in the logits
        true = (self.policy * whole.mean) @ scores

        def noise(moments: Moments, baseline: float) -> GradientNoise:
            weight = moments.mean - baseline
            mean = (self.policy * weight) @ scores
            square = (self.policy * (moments.variance + weight**2)) @ (scores**2).sum(1)
            return GradientNoise(max(square - mean @ mean, 0.0), float(np.linalg.norm(mean - true)))

        return {
            "G": noise(whole, 0.0),
            "G − E[G]": noise(whole, float(self.policy @ whole.mean)),
            "G − V(s)": noise(whole, self.value),
            "δ": noise(one_step, self.value),
        }
