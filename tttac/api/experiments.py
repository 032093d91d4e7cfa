"""Ready-made comparisons on 3×3. Each changes one thing, with the same aids in every arm."""

from typing import NamedTuple

from tttac.errors import UserError, quoted


class Experiment(NamedTuple):
    title: str
    claim: str
    arms: tuple[str, ...]
    games: int = 200_000
    about: tuple[str, ...] = ("strength",)  # the quantity that the claim is about comes first
    why: str = ""


_PLAIN = "reinforce baseline=none"
EXPERIMENTS = {
    "baseline": Experiment(
        "Does a baseline help?",
        "The claim: a baseline cuts the gradient's variance, so it learns sooner.",
        (_PLAIN, "reinforce baseline=mean", "reinforce baseline=learned"),
    ),
    "td": Experiment(
        "TD against Monte Carlo",
        "The claim: trusting the critic trades a little bias for much less variance.",
        ("a2c steps=1", "a2c steps=3", "a2c steps=mc"),
    ),
    "gamma": Experiment(
        "γ as a variance reducer",
        "The claim: discounting damps the noise of far-off rewards, at a cost in bias.",
        (f"{_PLAIN} gamma=1", f"{_PLAIN} gamma=0.9", f"{_PLAIN} gamma=0.5"),
    ),
    "trunks": Experiment(
        "Shared or separate trunks",
        "The claim: sharing features is faster, and separate networks are steadier.",
        ("a2c trunk=shared", "a2c trunk=separate"),
    ),
    "q-critic": Experiment(
        "V critic against Q critic",
        "The claim: Q − V needs no sampled s′, so it has less variance and more bias.",
        ("a2c", "q-critic"),
    ),
    "stale": Experiment(
        "A2C against A3C",
        "The claim: workers that never wait learn faster, despite stale gradients.",
        ("a2c rate=0.012 momentum=0.5 schedule=1500", "a3c workers=2", "a3c workers=4"),
        games=500_000,
    ),
    "greedy": Experiment(
        "Actor-critic against ε-greedy",
        "The claim: a policy of its own explores better than random moves do.",
        ("a2c", "q-learning"),
    ),
    "opponent": Experiment(
        "Random opponent or self-play",
        "The claim: against a random player it learns to exploit, not to play well.",
        ("a2c", "a2c opponent=random"),
    ),
    "entropy": Experiment(
        "No entropy bonus",
        "The claim: without the bonus, the policy locks in its early mistakes.",
        ("a2c", "a2c entropy=0"),
    ),
}


def experiment_named(name: object) -> Experiment:
    if experiment := EXPERIMENTS.get(str(name).strip().lower()):
        return experiment
    raise UserError(f"experiment {quoted(name)}: must be one of {', '.join(EXPERIMENTS)}")
