"""Ready-made comparisons on 3×3. Each changes one thing, with the same aids in every arm."""

from typing import NamedTuple


class Experiment(NamedTuple):
    title: str
    claim: str
    finding: str
    arms: tuple[str, ...]
    games: int = 200_000


_PLAIN = "reinforce baseline=none"
EXPERIMENTS = {
    "baseline": Experiment(
        "Does a baseline help?",
        "The claim: a baseline cuts the gradient's variance, so it learns sooner.",
        "Here: a learned one helps a little. The mean return is near 0, and does not.",
        (_PLAIN, "reinforce baseline=mean", "reinforce baseline=learned"),
    ),
    "td": Experiment(
        "TD against Monte Carlo",
        "The claim: trusting the critic trades a little bias for much less variance.",
        "Here: one step needs the fewest games, but not by much; games are short.",
        ("a2c steps=1", "a2c steps=3", "a2c steps=mc"),
    ),
    "gamma": Experiment(
        "γ as a variance reducer",
        "The claim: discounting damps the noise of far-off rewards, at a cost in bias.",
        "Here: 0.9 and 1 are close. At 0.5 the entropy bonus drowns out the forks.",
        (f"{_PLAIN} gamma=1", f"{_PLAIN} gamma=0.9", f"{_PLAIN} gamma=0.5"),
    ),
    "trunks": Experiment(
        "Shared or separate trunks",
        "The claim: sharing features is faster, and separate networks are steadier.",
        "Here: about the same games. Separate costs more each, and has a truer critic.",
        ("a2c trunk=shared", "a2c trunk=separate"),
    ),
    "q-critic": Experiment(
        "V critic against Q critic",
        "The claim: Q − V needs no sampled s′, so it has less variance and more bias.",
        "Here: nearly a tie. Q has a value to learn for each move, and V only one.",
        ("a2c", "q-critic"),
    ),
    "stale": Experiment(
        "A2C against A3C",
        "The claim: workers that never wait learn faster, despite stale gradients.",
        "Here: the opposite. Each worker added makes them staler, and costs games.",
        ("a2c rate=0.012 momentum=0.5 schedule=1500", "a3c workers=2", "a3c workers=4"),
        games=500_000,
    ),
    "greedy": Experiment(
        "Actor-critic against ε-greedy",
        "The claim: a policy of its own explores better than random moves do.",
        "Here: no. With few moves and exploring starts, Q-learning needs fewer games.",
        ("a2c", "q-learning"),
    ),
    "opponent": Experiment(
        "Random opponent or self-play",
        "The claim: against a random player it learns to exploit, not to play well.",
        "Here: true. It beats random just as often, and never becomes perfect.",
        ("a2c", "a2c opponent=random"),
    ),
    "entropy": Experiment(
        "No entropy bonus",
        "The claim: without the bonus, the policy locks in its early mistakes.",
        "Here: it starts as fast, and then some seeds stick just short of perfect.",
        ("a2c", "a2c entropy=0"),
    ),
}
