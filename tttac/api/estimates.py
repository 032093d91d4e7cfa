"""An agent's estimators in one position, as plain data."""

from typing import Any

from tttac.analysis.estimators import Estimators

LAMBDAS = tuple(tenths / 10 for tenths in range(11))


def estimates(found: Estimators, gamma: float) -> dict[str, Any]:
    def rows(label: dict[str, float], **estimator: Any) -> list[dict[str, float]]:
        moments = found.moments(gamma, **estimator)._asdict()
        return [
            label | {"cell": cell} | {name: float(x[cell]) for name, x in moments.items()}
            for cell in found.cells
        ]

    steps = range(1, len(found.cells) + 1)
    return {
        "gamma": gamma,
        "policy": found.policy.tolist(),
        "returns": [row for n in steps for row in rows({"steps": n}, steps=n)],
        "lambda_returns": [row for x in LAMBDAS for row in rows({"lambda": x}, lam=x)],
        "gradients": [{"weight": w} | x._asdict() for w, x in found.gradients(gamma).items()],
    }
