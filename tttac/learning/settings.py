"""The settings of a run, each declared once. The flags and the app's form are made from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from tttac.agent.networks import LISTED, Heads
from tttac.game.board import CLASSIC, Board
from tttac.learning.code import Code
from tttac.learning.method import WITH_ADVANTAGE, Method
from tttac.learning.methods import METHODS
from tttac.learning.spec import Condition, Spec, flag

__all__ = ["METHODS", "SPECS", "Settings", "Spec", "flag"]

GOALS = ("unbeatable", "perfect")  # the second implies the first
MONTE_CARLO = 400
"""As many steps as the longest game has."""
WHOLE = 0
"""The rollout that plays each game to its end."""

AIDS_OFF: dict[str, Any] = {
    "inputs": "raw",
    "symmetry": False,
    "reflex": False,
    "explore": 0.0,
    "abandon": 0.0,
    "contempt": 0.0,
    "equal_weights": False,
    "precondition": False,
}
"""Each aid, and the value that leaves it out."""

_OF_METHODS = {name: spec for method in METHODS.values() for name, spec in method.settings.items()}

_ON_3X3 = Condition(lambda s: s.tabulated, "the 3x3 board")
_BUILT_IN = Condition(lambda s: not s.own_model, "a built-in network, not a Model of your own")
_NOT_PER_CELL = Condition(lambda s: not s.per_cell, "a dense network (per-cell is symmetric)")
_PER_CELL = Condition(lambda s: s.per_cell, "per-cell or shortlist inputs")
_OPPONENT = Condition(lambda s: not s.self_play, "an opponent other than self")
_N_STEP = Condition(lambda s: s.lam is None, "lambda to be off")
_BOOTSTRAP = Condition(lambda s: not s.needs_whole_games, "a return that bootstraps mid-game")
_CAN_BE_LEFT = Condition(
    lambda s: not (s.tabulated or s.whole_games),
    "a board beyond 3x3, and a return that bootstraps mid-game",
)


def _setting(default: Any, kind: type, help: str, explanation: str, **rest: Any) -> Any:
    spec = Spec(kind, help, default=default, explanation=explanation, **rest)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """The values here suit `a2c` on 3×3; `defaults` adapts them."""

    # fmt: off
    method: str = _setting(
        "a2c", str, "The learning method",
        "Methods differ in the weight that they put on each move's ∇log π.",
        choices=tuple(METHODS), fixed=True)
    board: Board = _setting(  # noqa: RUF009
        CLASSIC, Board, "Rows x columns : k in a row", "Where it learns.", fixed=True)
    aids: bool = _setting(
        True, bool, "Whether the aids start on or off",
        "Off leaves every aid out, and takes gentler defaults. Any one can then be turned on.",
        fixed=True)
    seed: int = _setting(
        0, int, "Decides the first weights and every sampled move",
        "The same seed and settings learn the same weights.", span=(0, 2**63 - 1), fixed=True)
    gamma: float = _setting(
        0.9, float, "The discount γ",
        "A reward counts γ times as much for each move that it lies ahead.", span=(0, 1))
    steps: int = _setting(
        1, int, "The n of the n-step return; mc is Monte Carlo",
        "How many real moves are counted before the critic's guess takes over.",
        span=(1, MONTE_CARLO), aliases={"mc": MONTE_CARLO}, condition=_N_STEP)
    lam: float | None = _setting(
        None, float, "Use GAE with this λ, in place of n steps",
        "A blend of every n: 0 trusts the critic at once, and 1 waits for the result.",
        span=(0, 1), aliases={"off": None})
    entropy: float = _setting(
        0.18, float, "The entropy bonus at the start",
        "Entropy is how undecided the policy is. Rewarding it keeps every move being tried.",
        span=(0, 10))
    opponent: str = _setting(
        "self", str, "Who it trains against: self, or any agent",
        "A fixed opponent is part of the world, so the agent learns to exploit it.", fixed=True)
    seat: str = _setting(
        "both", str, "Its side against that opponent", "X moves first.",
        choices=("x", "o", "both"), condition=_OPPONENT, fixed=True)
    rate: float = _setting(
        0.036, float, "Adam's step size at the start",
        "About how far one update moves each weight.", span=(1e-7, 10))
    critic_rate: float | None = _setting(
        None, float, "A step size for the critic's own weights",
        "A quicker critic gives the actor truer advantages.",
        span=(1e-7, 10), aliases={"same": None})
    momentum: float = _setting(
        0.7, float, "Adam's β₁", "How much of the earlier gradients each step carries on.",
        span=(0, 0.999))
    memory: float = _setting(
        0.97, float, "Adam's β₂", "How long Adam remembers the size of each weight's gradient.",
        span=(0, 0.9999))
    schedule: int = _setting(
        600, int, "Updates in the schedule",
        "The step size and the entropy bonus fall over this many updates.", span=(1, 10**9))
    rate_decay: float = _setting(
        0.04, float, "Share of the step size left at the schedule's end",
        "Small steps at the end let the weights settle.", span=(0.0001, 1))
    cooling: float = _setting(
        0.1, float, "Share of the entropy bonus or ε left at its end",
        "Less exploring at the end lets the policy commit.", span=(0.0001, 1))
    batch: int = _setting(
        5120, int, "Games played at once",
        "More games make each gradient less noisy, and each update slower.",
        span=(1, 262_144), fixed=True)
    rollout: int = _setting(
        1, int, "Moves in each game between updates; at least n",
        "Games pause after this many moves, and the critic guesses at the rest.",
        span=(1, 64), aliases={"whole": WHOLE}, condition=_BOOTSTRAP)
    trunk: str = _setting(
        "shared", str, "Whether the actor and the critic share layers",
        "Shared layers are cheaper, but the two losses pull on the same weights.",
        choices=("shared", "separate"), condition=_BUILT_IN, fixed=True)
    width: int = _setting(
        48, int, "Units in a hidden layer", "A wider network can hold more, and is slower.",
        span=(4, 512), condition=_BUILT_IN, fixed=True)
    rounds: int = _setting(
        0, int, "Rounds of messages between cells and lines",
        "Each round lets a cell hear from the cells that share a line with it.",
        span=(0, 4), condition=_PER_CELL, fixed=True)
    inputs: str = _setting(
        "lines", str, "Aid: what the network sees of the board",
        "raw is the bare stones; lines and per-cell count the open lines through each cell; "
        f"shortlist shows only the {LISTED} cells on the fullest lines, and no other is played.",
        choices=("raw", "one-hot", "lines", "per-cell", "shortlist"),
        condition=_BUILT_IN, fixed=True)
    symmetry: bool = _setting(
        True, bool, "Aid: turn each position to one orientation",
        "What it learns in a position then holds in every turned or mirrored copy.",
        condition=_NOT_PER_CELL, fixed=True)
    reflex: bool = _setting(
        False, bool, "Aid: take wins and block threats by reflex",
        "While a line lacks one stone, two weights choose the move, and the actor has no say.",
        fixed=True)
    explore: float = _setting(
        0.95, float, "Aid: share of games begun from a random position",
        "It then meets positions that its own play would never reach.", span=(0, 1))
    contempt: float = _setting(
        0.0, float, "Aid: how much the actor dislikes a draw",
        "Two careful players draw for ever, and never learn to attack.",
        span=(0, 0.9), condition=_BUILT_IN, fixed=True)
    abandon: float = _setting(
        0.0, float, "Aid: leave a game below this share of open lines",
        "A game that is all but drawn teaches little.", span=(0, 0.9), condition=_CAN_BE_LEFT)
    equal_weights: bool = _setting(
        True, bool, "Aid: count each visited position once",
        "Otherwise the opening, which every game passes through, drowns out the rest.",
        condition=_ON_3X3)
    precondition: bool = _setting(
        True, bool, "Aid: whiten each layer's gradient (half of K-FAC)",
        "Rare inputs are then learned as quickly as common ones.", fixed=True)
    threads: int = _setting(
        1, int, "CPU threads", "These networks are too small for a second to add much.",
        span=(1, 64))
    # fmt: on

    of_methods: Mapping[str, Any] = field(default_factory=dict)
    """The settings that methods declare, such as PPO's `clip`. Each is an attribute too."""
    code: Code | None = None
    """The user's own loss or model."""
    opponent_named: bool = field(default=False, compare=False)
    """Whether the user has just typed `opponent`, so that it may be code; never stored."""

    def __post_init__(self) -> None:
        values = {name: self.of_methods.get(name, x.default) for name, x in _OF_METHODS.items()}
        vars(self).update(values, of_methods=values)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        shared = {name: value for name, value in values.items() if name not in _OF_METHODS}
        return replace(self, **shared, of_methods={**self.of_methods, **values})

    @property
    def declared(self) -> Method:
        """What its method's file declares."""
        method: Method = METHODS[self.method]
        return method

    @property
    def heads(self) -> Heads:
        return self.declared.heads._replace(decisive=self.contempt > 0)

    @property
    def tabulated(self) -> bool:
        """Whether the game has so few positions that a network can see them all in a moment."""
        return self.board.classic

    @property
    def plays_from_a_table(self) -> bool:
        """With few games, a pass over every position costs more than it saves."""
        return self.tabulated and self.aids and self.batch >= 64

    @property
    def keeps_a_table(self) -> bool:
        """In its profile, which spares importing torch, or running a user's `Model`."""
        return self.board.listable if self.own_model else self.tabulated

    @property
    def self_play(self) -> bool:
        return self.opponent == "self"

    @property
    def own_model(self) -> bool:
        return self.code is not None and self.code.has_model

    @property
    def per_cell(self) -> bool:
        """Whether every cell goes through the same layers, so that they fit other boards too."""
        return self.inputs in ("per-cell", "shortlist") and not self.own_model

    @property
    def symmetric(self) -> bool:
        return self.per_cell or self.symmetry

    @property
    def cores(self) -> int:
        """How many a run keeps busy."""
        return int(self.workers if self.declared.asynchronous else self.threads)

    @property
    def needs_whole_games(self) -> bool:
        """On 3×3 games are so short that any return of several steps is best made exact."""
        if self.declared.whole_games:
            return True
        if self.tabulated:
            return self.lam is not None or self.steps > 1
        return self.lam is None and self.steps >= self.board.cells

    @property
    def whole_games(self) -> bool:
        """Whether each update plays its games to the end, rather than keep them in flight."""
        return self.needs_whole_games or self.rollout == WHOLE

    @property
    def moves_per_update(self) -> int:
        if self.whole_games:
            return self.board.cells
        return max(self.rollout, self.steps if self.lam is None else 1)

    def why_not(self, name: str) -> str | None:
        """Why a setting has no effect on this run; None if it has one."""
        spec = SPECS[name]
        if self.method not in spec.methods:
            return (
                f"{flag(name)} does not apply to {self.method}, only to {', '.join(spec.methods)}"
            )
        if spec.condition and not spec.condition.holds(self):
            return f"{flag(name)} needs {spec.condition.needs}"
        return None

    def spelled(self) -> dict[str, str]:
        """Every setting as text."""
        return {name: spec.spell(getattr(self, name)) for name, spec in SPECS.items()}

    def in_effect(self) -> dict[str, str]:
        return {name: text for name, text in self.spelled().items() if not self.why_not(name)}

    def aids_in_use(self) -> list[str]:
        return [x for x, off in AIDS_OFF.items() if getattr(self, x) != off and not self.why_not(x)]


def _specs() -> dict[str, Spec]:
    shared = [(x.name, x.metadata["spec"]) for x in fields(Settings) if x.metadata]
    after = [name for name, _ in shared].index("lam") + 1

    def methods_taking(name: str) -> tuple[str, ...]:
        optional = name in WITH_ADVANTAGE or name in _OF_METHODS
        return tuple(
            method.name
            for method in METHODS.values()
            if not optional or name in (*method.takes, *method.settings)
        )

    listed = [*shared[:after], *_OF_METHODS.items(), *shared[after:]]
    return {name: replace(spec, methods=methods_taking(name)) for name, spec in listed}


SPECS = _specs()

# How a run is driven. A profile does not hold these.
DEVICE = Spec(str, "Where to train; auto picks the faster", choices=("auto", "cpu", "cuda"))
GAMES = Spec(int, "Stop at this many games in total", span=(1, 10**15))
SECONDS = Spec(float, "Stop after this many seconds of learning", span=(0.001, 10**7))
UNTIL = Spec(str, "Stop when the agent is this good", choices=GOALS)
SEEDS = Spec(int, "Seeds for each arm of a comparison", span=(1, 200))
