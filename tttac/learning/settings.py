"""Every training setting, declared once. The flags and the app's form are made from this."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from tttac.errors import UserError, quoted
from tttac.game.board import CLASSIC, Board

METHODS = ("a2c", "textbook", "reinforce", "q-critic", "q-learning", "a3c", "ppo")
BATCHED = tuple(method for method in METHODS if method != "textbook")
WITH_ADVANTAGE = ("a2c", "a3c", "ppo")
WITH_ENTROPY = (*WITH_ADVANTAGE, "reinforce", "q-critic")
GOALS = ("unbeatable", "perfect")  # the second implies the first
MONTE_CARLO = 225
"""As many steps as the longest game has."""

_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class Condition(NamedTuple):
    holds: Callable[["Settings"], bool]
    needs: str


@dataclass(frozen=True)
class Spec:
    """What one setting accepts, and where it applies."""

    kind: type
    help: str
    span: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    methods: tuple[str, ...] = METHODS
    condition: Condition | None = None
    fixed: bool = False  # cannot change once a run has begun
    aliases: dict[str, Any] = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        """The values that are not numbers."""
        return [*self.choices, *self.aliases, *(("on", "off") if self.kind is bool else ())]

    @property
    def accepts(self) -> str:
        if self.span:
            low, high = (f"{bound:,}" for bound in self.span)
            return ", or ".join([f"{low} to {high}", *self.aliases])
        return ", ".join(self.words)

    def read(self, name: str, given: object) -> Any:
        """A value, from text or from Python, checked against this declaration."""
        text = str(given).strip()
        if self.kind is Board:
            return Board.parse(text)
        if self.kind is str and not self.choices:
            if not text or not text.isprintable():
                raise UserError(f"{flag(name)} {quoted(text)}: must be printable text")
            return "self" if text.lower() == "self" else text
        words = _SWITCH if self.kind is bool else self.aliases | {c: c for c in self.choices}
        if text.lower() in words:
            return words[text.lower()]
        if self.span:
            try:
                number = self.kind(text)
            except ValueError:
                number = math.nan
            if self.span[0] <= number <= self.span[1]:
                return number
        noun = {int: "a whole number from", float: "a number from"}.get(self.kind, "one of")
        raise UserError(f"{flag(name)} {quoted(text)}: must be {noun} {self.accepts}")

    def spell(self, value: object) -> str:
        """The text that `read` turns into this value."""
        if isinstance(value, bool):
            return "on" if value else "off"
        return next((word for word, meant in self.aliases.items() if meant == value), str(value))


def flag(name: str) -> str:
    return "lambda" if name == "lam" else name.replace("_", "-")


def _setting(default: Any, kind: type, help: str, **rest: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(kind, help, **rest)})


_ON_3X3 = Condition(lambda s: s.board.classic, "the 3x3 board")
_DENSE = Condition(lambda s: s.inputs != "per-cell", "a dense network (per-cell is symmetric)")
_PER_CELL = Condition(lambda s: s.inputs == "per-cell", "per-cell inputs")
_OPPONENT = Condition(lambda s: s.opponent != "self", "an opponent other than self")
_N_STEP = Condition(lambda s: s.lam is None, "lambda to be off")
_BOOTSTRAP = Condition(lambda s: not s.whole_games, "a return that bootstraps mid-game")
_CAN_BE_LEFT = Condition(
    lambda s: not (s.board.classic or s.whole_games),
    "a board beyond 3x3, and a return that bootstraps mid-game",
)


@dataclass(frozen=True)
class Settings:
    """The settings of one run. The values here suit `a2c` on 3×3; `defaults` adapts them."""

    # fmt: off
    method: str = _setting("a2c", str, "The learning method", choices=METHODS, fixed=True)
    board: Board = _setting(CLASSIC, Board, "Rows x columns : k in a row", fixed=True)  # noqa: RUF009
    seed: int = _setting(0, int, "Decides the first weights and every sampled move",
                         span=(0, 2**63 - 1), fixed=True)
    gamma: float = _setting(0.9, float, "The discount γ", span=(0, 1))
    steps: int = _setting(1, int, "The n of the n-step return; mc is Monte Carlo",
                          span=(1, MONTE_CARLO), aliases={"mc": MONTE_CARLO},
                          methods=WITH_ADVANTAGE, condition=_N_STEP)
    lam: float | None = _setting(None, float, "Use GAE with this λ, in place of n steps",
                                 span=(0, 1), aliases={"off": None}, methods=WITH_ADVANTAGE)
    returns: str = _setting("to-go", str, "The whole return, or the reward-to-go",
                            choices=("whole", "to-go"), methods=("reinforce",))
    baseline: str = _setting("learned", str, "What is subtracted from the return",
                             choices=("none", "mean", "learned"), methods=("reinforce",))
    factor: str = _setting("off", str, "Where the book's I = γᵗ applies",
                           choices=("off", "actor", "both"), methods=("textbook",))
    entropy: float = _setting(0.18, float, "The entropy bonus at the start",
                              span=(0, 10), methods=WITH_ENTROPY)
    epsilon: float = _setting(0.0, float, "The share of random moves at the start",
                              span=(0, 1), methods=("q-learning",))
    clip: float = _setting(0.2, float, "How far the probability ratio may move from 1",
                           span=(0.01, 10), methods=("ppo",))
    epochs: int = _setting(1, int, "Optimiser steps on each batch", span=(1, 32), methods=("ppo",))
    workers: int = _setting(2, int, "Worker processes", span=(1, 16), methods=("a3c",))
    opponent: str = _setting("self", str, "Who it trains against: self, or any agent", fixed=True)
    seat: str = _setting("both", str, "Its side against that opponent",
                         choices=("x", "o", "both"), condition=_OPPONENT, fixed=True)
    rate: float = _setting(0.036, float, "Adam's step size at the start", span=(1e-7, 10))
    critic_rate: float | None = _setting(None, float, "A step size for the critic's own weights",
                                         span=(1e-7, 10), aliases={"same": None},
                                         methods=tuple(m for m in METHODS if m != "q-learning"))
    momentum: float = _setting(0.7, float, "Adam's β₁", span=(0, 0.999))
    memory: float = _setting(0.97, float, "Adam's β₂", span=(0, 0.9999))
    schedule: int = _setting(600, int, "Updates in the schedule", span=(1, 10**9))
    rate_decay: float = _setting(0.04, float, "Share of the step size left at the schedule's end",
                                 span=(0.0001, 1))
    cooling: float = _setting(0.1, float, "Share of the entropy bonus or ε left at its end",
                              span=(0.0001, 1), methods=BATCHED)
    batch: int = _setting(5120, int, "Games played at once",
                          span=(1, 262_144), methods=BATCHED, fixed=True)
    rollout: int = _setting(1, int, "Moves in each game between updates; at least n", span=(1, 64),
                            methods=(*WITH_ADVANTAGE, "q-critic", "q-learning"),
                            condition=_BOOTSTRAP)
    trunk: str = _setting("shared", str, "Whether the actor and the critic share layers",
                          choices=("shared", "separate"), methods=WITH_ENTROPY, fixed=True)
    width: int = _setting(48, int, "Units in a hidden layer",
                          span=(4, 512), methods=BATCHED, fixed=True)
    rounds: int = _setting(0, int, "Rounds of messages between cells and lines",
                           span=(0, 4), methods=BATCHED, condition=_PER_CELL, fixed=True)
    inputs: str = _setting("lines", str, "Aid: what the network sees of the board",
                           choices=("raw", "one-hot", "lines", "per-cell"),
                           methods=BATCHED, fixed=True)
    symmetry: bool = _setting(True, bool, "Aid: turn each position to one orientation",
                              methods=BATCHED, condition=_DENSE, fixed=True)
    explore: float = _setting(0.95, float, "Aid: share of games begun from a random position",
                              span=(0, 1), methods=BATCHED)
    contempt: float = _setting(0.0, float, "Aid: how much the actor dislikes a draw",
                               span=(0, 0.9), methods=WITH_ADVANTAGE, fixed=True)
    abandon: float = _setting(0.0, float, "Aid: leave a game below this share of open lines",
                              span=(0, 0.9), methods=WITH_ADVANTAGE, condition=_CAN_BE_LEFT)
    equal_weights: bool = _setting(True, bool, "Aid: count each visited position once",
                                   methods=BATCHED, condition=_ON_3X3)
    precondition: bool = _setting(True, bool, "Aid: whiten each layer's gradient (half of K-FAC)",
                                  methods=BATCHED, fixed=True)
    threads: int = _setting(1, int, "CPU threads", span=(1, 64))
    # fmt: on

    @property
    def self_play(self) -> bool:
        return self.opponent == "self"

    @property
    def whole_games(self) -> bool:
        """Whether each update plays its games to the end, rather than keep them in flight."""
        if self.method == "reinforce":
            return True
        if self.lam is not None:
            return self.board.classic
        return self.steps > 1 if self.board.classic else self.steps >= self.board.cells

    @property
    def moves_per_update(self) -> int:
        if self.whole_games:
            return self.board.cells
        return max(self.rollout, self.steps if self.lam is None else 1)

    @property
    def message_rounds(self) -> int:
        """A dense network has none, though it may have inherited its board's default `rounds`."""
        return self.rounds if _PER_CELL.holds(self) else 0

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


SPECS: dict[str, Spec] = {setting.name: setting.metadata["spec"] for setting in fields(Settings)}

# How a run is driven. These never change what it learns, so a profile does not hold them.
DEVICE = Spec(str, "Where to train; auto picks the faster", choices=("auto", "cpu", "cuda"))
GAMES = Spec(int, "Stop at this many games in total", span=(1, 10**15))
SECONDS = Spec(float, "Stop after this many seconds of learning", span=(0.001, 10**7))
UNTIL = Spec(str, "Stop when the agent is this good", choices=GOALS)
SEEDS = Spec(int, "Seeds for each arm of a comparison", span=(1, 200))
