"""The exact bias and variance of return and gradient estimators. Nothing is sampled."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.evaluation.exact.policy_values import MOST_FREE_CELLS, Course, course_of
from tttac.game.arrays import NDArray
from tttac.game.formats.notation import format_position
from tttac.game.tree import tree_below
from tttac.support.errors import UserError

SWEEP = tuple(tenths / 10 for tenths in range(11))  # of λ and of γ


class Moments(NamedTuple):
    """Of one estimate of the return, for each first move: (cells,)."""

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
        self.policy: NDArray = self._prediction.policy[:, 0] / self._prediction.policy[:, 0].sum(
            dtype=float
        )
        self.value = float(self._prediction.value[0])
        self._scores = np.eye(len(self.policy)) - self.policy  # row a: ∇log π(a) in the logits
        self._position = format_position(position, player.board)
        self._truth = lru_cache(maxsize=24)(self._truth_at)
        self.moments = lru_cache(maxsize=None)(self._moments)

    def _truth_at(self, gamma: float) -> tuple[Course, NDArray]:
        """How games unfold, and Q^π of each first move."""
        as_x = bool(self._tree.x_to_move[0])
        course = course_of(self._tree, self._prediction.policy, gamma, self._replies, as_x)
        return course, self._tree.evaluate_policy(*course)[0][:, 0]

    def _moments(self, gamma: float, steps: int | None = None, lam: float = 1.0) -> Moments:
        """The λ-return cut off after `steps`: n-step with λ = 1, and Monte Carlo with neither."""
        tree, ((moves, discount), true_q) = self._tree, self._truth(gamma)
        # The first two moments of the return from each position; both 0 once the game is over.
        first, second = np.zeros((2, tree.size + 1))
        for depth, layer in reversed(list(enumerate(tree.layers))):
            child, wins = tree.child[:, layer], tree.wins[:, layer]
            mean = wins - discount[layer] * first[child]
            square = wins + discount[layer] ** 2 * second[child]
            played, squared = (moves[:, layer] * mean).sum(0), (moves[:, layer] * square).sum(0)
            step, between_steps = divmod(depth, self.plies_per_step)
            kept = 1.0 if between_steps else 0.0 if step == steps else lam
            critic = (1 - kept) * self._prediction.value[layer].astype(float)
            first[layer] = critic + kept * played
            second[layer] = critic**2 + 2 * critic * kept * played + kept**2 * squared
        mean, square = mean[:, 0], square[:, 0]
        return Moments(mean, (square - mean**2).clip(0), mean - true_q)

    def overall(self, gamma: float, steps: int | None = None, lam: float = 1.0) -> Overall:
        mean, variance, bias = self.moments(gamma, steps, lam)
        by_move = bias**2, variance, (mean - self._truth(1.0)[1]) ** 2
        return Overall(*(float(self.policy @ figures) for figures in by_move))

    def gradients(self, gamma: float) -> dict[str, GradientNoise]:
        """w · ∇log π(a|s), with a drawn from π, for each choice of the weight w."""
        whole, one_step = self.moments(gamma), self.moments(gamma, steps=1)
        scores = self._scores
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

    def best_baseline(self, gamma: float) -> float:
        """The one that leaves the least variance: the mean of G, weighted by |∇log π|²."""
        weights = self.policy * (self._scores**2).sum(1)
        return float(weights @ self.moments(gamma).mean / max(weights.sum(), 1e-300))

    def report(self, gamma: float, steps: int | None = None) -> dict[str, Any]:
        """What `estimators --json` prints. γ is swept for the `steps`-step return."""
        every_n = range(1, len(self.cells) + 1)
        steps = steps or every_n[-1]

        def by_cell(moments: Moments) -> list[dict[str, float]]:
            return [
                {"cell": cell} | {name: float(x[cell]) for name, x in moments._asdict().items()}
                for cell in self.cells
            ]

        return {
            "position": self._position,
            "gamma": gamma,
            "policy": self.policy.tolist(),
            "value": self.value,
            "true_value": float(self.policy @ self.moments(gamma).mean),
            "returns": [
                {"steps": n} | row for n in every_n for row in by_cell(self.moments(gamma, n, 1.0))
            ],
            "lambda_returns": [
                {"lambda": x} | row for x in SWEEP for row in by_cell(self.moments(gamma, None, x))
            ],
            "overall": {
                "steps": [{"steps": n} | self.overall(gamma, n)._asdict() for n in every_n],
                "lambda": [{"lambda": x} | self.overall(gamma, lam=x)._asdict() for x in SWEEP],
                "gamma": [
                    {"gamma": x, "steps": steps} | self.overall(x, steps)._asdict() for x in SWEEP
                ],
            },
            "gradients": [{"weight": w} | x._asdict() for w, x in self.gradients(gamma).items()],
            "best_baseline": self.best_baseline(gamma),
        }


def why_a_baseline_hurts(report: dict[str, Any]) -> str | None:
    """An explanation, if subtracting V(s) makes this gradient visibly noisier.

    The variance is a parabola in the baseline, so one hurts just when 0 is nearer to the best.
    """
    plain, with_mean, with_critic, _ = (row["variance"] for row in report["gradients"])
    if with_critic <= 1.02 * plain + 5e-4:
        return None
    value, mean, best = (
        f"{round(report[name], 2) + 0.0:+.2f}".replace("-", "−")
        for name in ("value", "true_value", "best_baseline")
    )
    if with_mean > 1.02 * plain + 5e-4:
        return f"Baselines add variance: rare moves make the noise, and return {best}, not {mean}."
    return f"V(s) adds variance: the critic says {value}, but the mean of G is {mean}."
