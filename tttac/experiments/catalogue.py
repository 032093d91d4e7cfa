"""Ready-made comparisons on 3×3.

Each changes one thing, in a setting where that thing matters. With the usual thousands of games in
a batch, noise averages away and every arm is perfect at once.
"""

from typing import NamedTuple

from tttac.support.errors import UserError, quoted

USUAL_SEEDS = 5


class Experiment(NamedTuple):
    title: str
    claim: str
    why: str  # the reason for its setting, and what to look for
    varied: tuple[str, ...]  # for each arm, its method and its own settings
    shared: str  # the settings of every arm
    games: int
    about: tuple[str, ...]  # the quantity that the claim is about comes first
    seeds: int = USUAL_SEEDS

    @property
    def arms(self) -> tuple[str, ...]:
        return tuple(f"{arm} {self.shared}" for arm in self.varied)


_VARIANCE = ("gradient_variance", "strength")
EXPERIMENTS = {
    "baseline": Experiment(
        "Does a baseline help?",
        "A baseline cuts the gradient's variance, so the agent learns better.",
        "Against a random player most returns are +1, so without a baseline a poor move is "
        "reinforced too. In self-play the mean is near 0, and subtracting it gains nothing.",
        ("reinforce baseline=none", "reinforce baseline=mean", "reinforce baseline=learned"),
        "opponent=random gamma=1 batch=256 entropy=0.03 schedule=200",
        50_000,
        _VARIANCE,
    ),
    "td": Experiment(
        "TD against Monte Carlo",
        "Bootstrapping sooner trades some bias for much less variance.",
        "With γ = 1, all the noise stays in the return. Expect a tie in strength: in a game of "
        "nine moves at most, what TD saves in variance it loses in bias.",
        ("a2c steps=1 rollout=whole", "a2c steps=3", "a2c steps=mc"),
        "gamma=1 batch=128 rate=0.02 schedule=100",
        10_000,
        _VARIANCE,
    ),
    "gamma": Experiment(
        "γ as a variance reducer",
        "Discounting reduces the noise of distant rewards, at a cost in bias.",
        "With no baseline, γ alone sets the noise. At 0.2 a win by a fork is worth less than the "
        "entropy bonus, so the agent stops looking for one.",
        ("reinforce gamma=1", "reinforce gamma=0.7", "reinforce gamma=0.2"),
        "baseline=none batch=64 rate=0.02 schedule=80",
        5_000,
        _VARIANCE,
    ),
    "trunks": Experiment(
        "Shared or separate trunks",
        "A critic is more accurate with its own layers than with the actor's.",
        "Separate layers cost more time for each game. Expect a tie in strength: on 3×3 either "
        "critic is good enough.",
        ("a2c trunk=shared", "a2c trunk=separate"),
        "batch=256 rate=0.02 schedule=200",
        15_000,
        ("critic_error", "strength"),
    ),
    "q-critic": Experiment(
        "V critic against Q critic",
        "Q − V needs no sampled s′, so it has less variance than δ, and more bias.",
        "The random opponent makes s′ a matter of luck. In self-play a move decides s′, and there "
        "is no such noise to remove.",
        ("a2c", "q-critic"),
        "opponent=random batch=128 rate=0.02 schedule=200",
        8_000,
        _VARIANCE,
    ),
    "stale": Experiment(
        "A2C against A3C",
        "Workers that never wait send stale gradients, and those cost games.",
        "Every arm has the high learning rate that suits A2C. A3C's own default is lower, for "
        "this reason.",
        ("a2c", "a3c workers=2", "a3c workers=4"),
        "batch=1024 rate=0.03 momentum=0.7 schedule=600",
        25_000,
        ("staleness", "strength"),
        seeds=3,  # each run starts its own workers
    ),
    "greedy": Experiment(
        "Actor-critic against ε-greedy",
        "An actor explores better than ε-greedy does, at the usual small ε.",
        "Every game starts from the empty board, so each agent must explore for itself. Q-learning "
        "is off-policy, and can afford a far larger ε.",
        ("a2c", "q-learning epsilon=0.1", "q-learning epsilon=0.8"),
        "explore=0 batch=512 rate=0.02 schedule=300",
        15_000,
        ("entropy", "strength"),
    ),
    "opponent": Experiment(
        "Random opponent or self-play",
        "Against a random player it learns to exploit, not to play well.",
        "Both should beat a random player about as often. Only one is ever punished for a trap "
        "that a good player would avoid.",
        ("a2c opponent=self", "a2c opponent=random"),
        "batch=1024 schedule=200",
        60_000,
        ("strength", "return_vs_random_as_x"),
    ),
    "entropy": Experiment(
        "No entropy bonus",
        "Without the bonus, the policy locks in its early mistakes.",
        "Every game starts from the empty board. Exploring starts would do the bonus's job, and "
        "hide its loss.",
        ("a2c entropy=0.18", "a2c entropy=0"),
        "explore=0 batch=512 rate=0.02 schedule=300",
        15_000,
        ("entropy", "strength"),
    ),
}


def experiment_named(name: object) -> Experiment:
    key = str(name).strip().lower()
    if key not in EXPERIMENTS:
        raise UserError(f"experiment {quoted(name)}: must be one of {', '.join(EXPERIMENTS)}")
    return EXPERIMENTS[key]
