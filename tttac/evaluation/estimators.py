"""The exact bias and variance of return and gradient estimators. Nothing is sampled."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.evaluation.display import signed
from tttac.evaluation.exact.policy_values import MOST_FREE_CELLS, Transitions, transitions_of
from tttac.game.arrays import NDArray
from tttac.game.formats.notation import format_position
from tttac.game.tree import tree_below
from tttac.support.errors import UserError

SWEEP = tuple(tenths / 10 for tenths in range(11))  # the values of λ and of γ in a report


class Moments(NamedTuple):
    """The statistics of one estimator of the return. Each has a value for every first move."""

    mean: NDArray
    variance: NDArray
    bias: NDArray


class Overall(NamedTuple):
    """Averaged over the first moves that the agent would draw."""

    bias_squared: float  # against the true return at the same γ
    variance: float
    undiscounted_bias_squared: float  # against the true return at γ = 1: the game's result


class GradientNoise(NamedTuple):
    variance: float  # the trace of the covariance, with respect to the logits
    bias: float  # the distance of the mean from the true gradient


class Estimators:
    """One agent in one position. After the first move, play follows the agent's own training."""

    def __init__(self, player: Player, position: NDArray, opponent: Player | None = None) -> None:
        self.cells: list[int] = np.flatnonzero(position == 0).tolist()
        if len(self.cells) > MOST_FREE_CELLS:
            raise UserError(
                f"exact estimators need a position with at most {MOST_FREE_CELLS} free cells, "
                f"and this has {len(self.cells)}"
            )
        self._tree = tree_below(player.board, position.tobytes())
        self._prediction = player.predict_all(self._tree)
        self._replies = opponent.choices(self._tree.positions) if opponent else None
        self.plies_per_step = 2 if opponent else 1
        root_policy = self._prediction.policy[:, 0]
        self.policy: NDArray = root_policy / root_policy.sum(dtype=float)
        self.value = float(self._prediction.value[0])
        # Row a is the score function ∇log π(a), with respect to the logits.
        self._scores = np.eye(len(self.policy)) - self.policy
        self._position = format_position(position, player.board)
        # Each object has its own caches, so that they are freed with it.
        self._truth = lru_cache(maxsize=24)(self._truth_at)
        self.moments = lru_cache(maxsize=None)(self._moments)

    def _truth_at(self, gamma: float) -> tuple[Transitions, NDArray]:
        """How play continues, and Q^π of each first move."""
        as_x = bool(self._tree.x_to_move[0])
        policy = self._prediction.policy
        transitions = transitions_of(self._tree, policy, gamma, self._replies, as_x)
        q, _ = self._tree.evaluate_policy(*transitions)
        return transitions, q[:, 0]

    def _moments(self, gamma: float, steps: int | None = None, lam: float = 1.0) -> Moments:
        """The λ-return, cut off after `steps`. With λ = 1 it is n-step or Monte Carlo."""
        tree = self._tree
        transitions, true_q = self._truth(gamma)
        # E[G] and E[G²] from each position. The extra last entry is for a finished game.
        mean = np.zeros(tree.size + 1)
        square = np.zeros(tree.size + 1)
        for depth, layer in reversed(list(enumerate(tree.layers))):
            child = tree.child[:, layer]
            reward = tree.wins[:, layer]
            discount = transitions.gamma[layer]
            # The next position's return belongs to the other side, so it is subtracted.
            move_mean = reward - discount * mean[child]
            move_square = reward + discount**2 * square[child]
            played_mean = (transitions.moves[:, layer] * move_mean).sum(0)
            played_square = (transitions.moves[:, layer] * move_square).sum(0)

            # Here, G = (1 − weight) · V(s) + weight · (the return of playing on).
            step, is_opponents_ply = divmod(depth, self.plies_per_step)
            if is_opponents_ply:
                weight = 1.0
            elif step == steps:
                weight = 0.0
            else:
                weight = lam
            critic = (1 - weight) * self._prediction.value[layer].astype(float)
            mean[layer] = critic + weight * played_mean
            square[layer] = (
                critic**2 + 2 * critic * weight * played_mean + weight**2 * played_square
            )

        # The last layer of the loop was the root, so these are for the first moves.
        first_move_mean = move_mean[:, 0]
        variance = (move_square[:, 0] - first_move_mean**2).clip(min=0)
        return Moments(first_move_mean, variance, bias=first_move_mean - true_q)

    def overall(self, gamma: float, steps: int | None = None, lam: float = 1.0) -> Overall:
        mean, variance, bias = self.moments(gamma, steps, lam)
        _, undiscounted_q = self._truth(1.0)
        return Overall(
            bias_squared=float(self.policy @ bias**2),
            variance=float(self.policy @ variance),
            undiscounted_bias_squared=float(self.policy @ (mean - undiscounted_q) ** 2),
        )

    def gradients(self, gamma: float) -> dict[str, GradientNoise]:
        """w · ∇log π(a|s), with a drawn from π, for each choice of the weight w."""
        monte_carlo = self.moments(gamma)
        one_step = self.moments(gamma, steps=1)
        scores = self._scores
        true_gradient = (self.policy * monte_carlo.mean) @ scores

        def noise(moments: Moments, baseline: float) -> GradientNoise:
            weight = moments.mean - baseline
            mean = (self.policy * weight) @ scores
            square = (self.policy * (moments.variance + weight**2)) @ (scores**2).sum(1)
            variance = max(square - mean @ mean, 0.0)
            bias = float(np.linalg.norm(mean - true_gradient))
            return GradientNoise(variance, bias)

        return {
            "G": noise(monte_carlo, 0.0),
            "G − E[G]": noise(monte_carlo, float(self.policy @ monte_carlo.mean)),
            "G − V(s)": noise(monte_carlo, self.value),
            "δ": noise(one_step, self.value),
        }

    def best_baseline(self, gamma: float) -> float:
        """The one that leaves the least variance: the mean of G, weighted by |∇log π|²."""
        weights = self.policy * (self._scores**2).sum(1)
        return float(weights @ self.moments(gamma).mean / max(weights.sum(), 1e-300))

    def _rows_by_cell(self, label: dict[str, float], moments: Moments) -> list[dict[str, float]]:
        rows = []
        for cell in self.cells:
            figures = {name: float(values[cell]) for name, values in moments._asdict().items()}
            rows.append(label | {"cell": cell} | figures)
        return rows

    def report(self, gamma: float, steps: int | None = None) -> dict[str, Any]:
        """What `estimators --json` prints. The sweep over γ is for the `steps`-step return."""
        most_steps = len(self.cells)
        steps = steps or most_steps
        returns = []
        lambda_returns = []
        overall: dict[str, list[dict[str, float]]] = {"steps": [], "lambda": [], "gamma": []}
        for n in range(1, most_steps + 1):
            returns += self._rows_by_cell({"steps": n}, self.moments(gamma, n, 1.0))
            overall["steps"].append({"steps": n} | self.overall(gamma, n)._asdict())
        for lam in SWEEP:
            lambda_returns += self._rows_by_cell({"lambda": lam}, self.moments(gamma, None, lam))
            overall["lambda"].append({"lambda": lam} | self.overall(gamma, lam=lam)._asdict())
        for other_gamma in SWEEP:
            figures = self.overall(other_gamma, steps)._asdict()
            overall["gamma"].append({"gamma": other_gamma, "steps": steps} | figures)
        noises = self.gradients(gamma)
        return {
            "position": self._position,
            "gamma": gamma,
            "policy": self.policy.tolist(),
            "value": self.value,
            "true_value": float(self.policy @ self.moments(gamma).mean),
            "returns": returns,
            "lambda_returns": lambda_returns,
            "overall": overall,
            "gradients": [{"weight": name} | noise._asdict() for name, noise in noises.items()],
            "best_baseline": self.best_baseline(gamma),
        }


def why_a_baseline_hurts(report: dict[str, Any]) -> str | None:
    """An explanation, if subtracting V(s) makes this gradient visibly noisier.

    The variance is a parabola in the baseline, so a baseline hurts exactly when it is further
    from the best baseline than 0 is.
    """
    plain, with_mean, with_critic, _ = (row["variance"] for row in report["gradients"])
    visibly_more = 1.02 * plain + 5e-4
    if with_critic <= visibly_more:
        return None
    value = signed(report["value"])
    mean = signed(report["true_value"])
    best = signed(report["best_baseline"])
    if with_mean > visibly_more:
        return f"Baselines add variance: rare moves make the noise, and return {best}, not {mean}."
    return f"V(s) adds variance: the critic says {value}, but the mean of G is {mean}."
