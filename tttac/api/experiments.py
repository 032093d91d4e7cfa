"""Ready-made comparisons on 3×3. Each changes one thing, with the same aids in every arm."""

from typing import NamedTuple


class Experiment(NamedTuple):
    title: str
    claim: str
    finding: str
    arms: tuple[str, ...]
    games: int = 200_000


EXPERIMENTS = {
    "baseline": Experiment(
        "Does a baseline help?",
        "A baseline cuts the gradient's variance and adds no bias.",
        "",
        ("reinforce baseline=none", "reinforce baseline=mean", "reinforce baseline=learned"),
    ),
}
