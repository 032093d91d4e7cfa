"""The settings of a run, each declared once. The flags and the app's form are made from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tttac.agent.networks import LISTED, Heads
from tttac.game.board import CLASSIC, Board
from tttac.learning.code import Code
from tttac.learning.method import WITH_ADVANTAGE, Method
from tttac.learning.methods import METHODS
from tttac.learning.spec import Condition, Spec, flag
from tttac.support.errors import UserError, quoted

__all__ = ["METHODS", "SPECS", "Settings", "Spec", "flag"]

GOALS = ("unbeatable", "perfect")  # The second implies the first.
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

METHOD_SPECS = {name: spec for x in METHODS.values() for name, spec in x.settings.items()}
"""The settings that the built-in methods declare."""

# The values of those settings under a method that does not declare them.
_METHOD_DEFAULTS = {name: x.default for name, x in METHOD_SPECS.items()} | {
    "epochs": 1,
    "epsilon": 0.0,
}

_ON_3X3 = Condition(lambda s: s.tabulated, "the 3x3 board")
_BUILT_IN = Condition(lambda s: not s.own_model, "a built-in network, not a Model of your own")
_NOT_PER_CELL = Condition(lambda s: not s.per_cell, "a dense network (per-cell is symmetric)")
_PER_CELL = Condition(lambda s: s.per_cell, "per-cell or shortlist inputs")
_OPPONENT = Condition(lambda s: not s.self_play, "an opponent other than self")
_N_STEP = Condition(lambda s: s.lam is None, "lambda to be off")
_BOOTSTRAP = Condition(lambda s: not s.needs_whole_games, "a return that bootstraps mid-game")
_ADAM = Condition(lambda s: s.optimiser == "adam", "the optimiser adam")
_CAN_BE_ABANDONED = Condition(
    lambda s: not (s.tabulated or s.whole_games),
    "a board beyond 3x3, and a return that bootstraps mid-game",
)


def _setting(default: Any, kind: type, help: str, explanation: str, **rest: Any) -> Any:
    spec = Spec(kind, help, default=default, explanation=explanation, **rest)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """The defaults here are for `a2c` on 3×3. `training/defaults.py` has the others."""

    # fmt: off
    method: str = _setting(
        "a2c", str, "The learning method",
        "The methods differ in the weight that they give to each move's ∇log π.",
        choices=tuple(METHODS), fixed=True, usual_names=("algorithm", "algo"))
    board: Board = _setting(  # noqa: RUF009
        CLASSIC, Board, "Rows x columns : k in a row", "The board that the agent learns on.",
        fixed=True)
    aids: bool = _setting(
        True, bool, "Whether the aids are on by default",
        "Off leaves every aid out and lowers the learning rate. Any aid can then be turned on.",
        fixed=True)
    seed: int = _setting(
        0, int, "The seed for the first weights and every sampled move",
        "The same seed and settings give the same weights.", span=(0, 2**63 - 1), fixed=True)
    gamma: float = _setting(
        0.9, float, "The discount factor γ",
        "A reward is multiplied by γ for each move that comes before it.",
        span=(0, 1), usual_names=("discount", "discount_factor"))
    steps: int = _setting(
        1, int, "The n of the n-step return; mc is Monte Carlo",
        "The return uses this many real rewards, and then the critic's value.",
        span=(1, MONTE_CARLO), aliases={"mc": MONTE_CARLO}, condition=_N_STEP,
        usual_names=("n_step", "nstep"))
    lam: float | None = _setting(
        None, float, "Use GAE with this λ, in place of n steps",
        "GAE mixes all n-step returns. With 0 it is the TD error, and with 1 it is Monte Carlo.",
        span=(0, 1), aliases={"off": None}, usual_names=("gae_lambda", "lambda_", "lmbda"))
    entropy: float = _setting(
        0.18, float, "The entropy coefficient at the start",
        "Entropy measures how random the policy is. A bonus for it keeps the agent exploring.",
        span=(0, 10), usual_names=("ent_coef", "entropy_coef", "entropy_bonus", "entropy_coeff"))
    opponent: str = _setting(
        "self", str, "Who it trains against: self, or any agent",
        "A fixed opponent is part of the environment, so the agent learns to exploit it.",
        fixed=True)
    seat: str = _setting(
        "both", str, "Its side against that opponent", "X moves first.",
        choices=("x", "o", "both"), condition=_OPPONENT, fixed=True)
    optimiser: str = _setting(
        "adam", str, "The optimiser",
        "SGD steps along the gradient, as in the textbook. Adam scales each weight's step.",
        choices=("adam", "sgd"), fixed=True, usual_names=("optimizer", "optim"))
    rate: float = _setting(
        0.036, float, "The learning rate at the start",
        "With Adam, one update changes each weight by about this much.",
        span=(1e-7, 10), usual_names=("learning_rate", "lr", "alpha", "step_size", "actor_lr"))
    critic_rate: float | None = _setting(
        None, float, "A learning rate for the weights that only the critic uses",
        "A critic that learns faster gives the actor more accurate advantages.",
        span=(1e-7, 10), aliases={"same": None},
        usual_names=("critic_lr", "critic_learning_rate", "vf_lr"))
    momentum: float = _setting(
        0.7, float, "Adam's β₁", "The decay rate of Adam's running mean of the gradient.",
        span=(0, 0.999), condition=_ADAM, usual_names=("beta1", "betas"))
    memory: float = _setting(
        0.97, float, "Adam's β₂", "The decay rate of Adam's running mean of the squared gradient.",
        span=(0, 0.9999), condition=_ADAM, usual_names=("beta2",))
    schedule: int = _setting(
        600, int, "The number of updates in the schedule",
        "The learning rate and the entropy coefficient decay over this many updates.",
        span=(1, 10**9), usual_names=("num_updates", "num_iterations", "updates"))
    rate_decay: float = _setting(
        0.04, float, "The share of the learning rate left when the schedule ends",
        "A low learning rate at the end lets the weights converge.",
        span=(0.0001, 1), usual_names=("lr_decay", "anneal_lr"))
    cooling: float = _setting(
        0.1, float, "The share of the entropy coefficient or ε left then",
        "With less exploration at the end, the policy can become nearly deterministic.",
        span=(0.0001, 1), usual_names=("entropy_decay", "epsilon_decay"))
    batch: int = _setting(
        3072, int, "The number of games played in parallel",
        "More games make each gradient less noisy, and each update slower.",
        span=(1, 262_144), fixed=True, usual_names=("num_envs", "n_envs", "batch_size"))
    rollout: int = _setting(
        1, int, "The rollout length: moves in each game per update; at least n",
        "After this many moves the games pause, and the critic estimates the rest of the return.",
        span=(1, 64), aliases={"whole": WHOLE}, condition=_BOOTSTRAP,
        usual_names=("num_steps", "n_steps", "rollout_length", "horizon"))
    trunk: str = _setting(
        "shared", str, "Whether the actor and the critic share layers",
        "Shared layers are faster, but both losses then change the same weights.",
        choices=("shared", "separate"), condition=_BUILT_IN, fixed=True,
        usual_names=("share_features_extractor",))
    width: int = _setting(
        48, int, "The number of units in a hidden layer",
        "A wider network can learn more, and is slower.",
        span=(4, 512), condition=_BUILT_IN, fixed=True,
        usual_names=("hidden_size", "hidden_dim", "hidden", "net_arch"))
    rounds: int = _setting(
        0, int, "Rounds of message passing between cells and lines",
        "In each round, a cell gets information from the cells that share a line with it.",
        span=(0, 4), condition=_PER_CELL, fixed=True)
    inputs: str = _setting(
        "lines", str, "Aid: the network's input features",
        "raw is only the stones; lines and per-cell count the open lines through each cell; "
        f"shortlist shows only the {LISTED} cells on the fullest lines, and no other is played.",
        choices=("raw", "one-hot", "lines", "per-cell", "shortlist"),
        condition=_BUILT_IN, fixed=True)
    symmetry: bool = _setting(
        True, bool, "Aid: turn each position to one orientation",
        "What it learns in a position then holds in every rotation and reflection of it.",
        condition=_NOT_PER_CELL, fixed=True)
    reflex: bool = _setting(
        False, bool, "Aid: always take a win and block a threat",
        "If a line lacks one stone, two weights choose the move in place of the actor.",
        fixed=True)
    explore: float = _setting(
        0.95, float, "Aid: the share of games that start from a random position",
        "The agent then sees positions that its own play would never reach.",
        span=(0, 1), usual_names=("exploring_starts",))
    contempt: float = _setting(
        0.0, float, "Aid: the actor's penalty for a draw",
        "Without it, two careful players draw every game and never learn to attack.",
        span=(0, 0.9), condition=_BUILT_IN, fixed=True)
    abandon: float = _setting(
        0.0, float, "Aid: restart a game below this share of open lines",
        "A game that is almost certainly a draw teaches little.",
        span=(0, 0.9), condition=_CAN_BE_ABANDONED)
    equal_weights: bool = _setting(
        True, bool, "Aid: count each visited position once",
        "Otherwise the opening, which every game passes through, dominates the gradient.",
        condition=_ON_3X3)
    precondition: bool = _setting(
        True, bool, "Aid: whiten each layer's gradient (half of K-FAC)",
        "Rare inputs are then learned as quickly as common ones.", fixed=True)
    threads: int = _setting(
        1, int, "The number of CPU threads",
        "These networks are so small that a second thread adds little.",
        span=(1, 64), usual_names=("num_threads",))
    # fmt: on

    of_methods: Mapping[str, Any] = field(default_factory=_METHOD_DEFAULTS.copy)
    """The settings that methods declare, such as PPO's `clip`. Each is an attribute too."""
    code: Code | None = None
    """The user's own loss, Model or functions."""
    chosen: frozenset[str] = field(default=frozenset(), compare=False)
    """The settings that the user has just given. A profile does not store this."""

    def __getattr__(self, name: str) -> Any:
        # Python calls this only for a name that is not a field. Unpickling begins without fields.
        if name != "of_methods" and name in self.of_methods:
            return self.of_methods[name]
        raise AttributeError(f"there is no setting called {name!r}{usual_name_hint(name)}")

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        shared = {name: x for name, x in values.items() if name in self.__dataclass_fields__}
        of_methods = {name: x for name, x in values.items() if name not in shared}
        return replace(self, **shared, of_methods={**self.of_methods, **of_methods})

    def with_code(self, code: Code) -> "Settings":
        """The settings of a stored run, with the code that the user has named again."""
        main_parts = {"loss", "Model", "train"}
        if not self.code or main_parts & (set(code.parts) ^ set(self.code.parts)):
            had = f"its own {self.code.description}" if self.code else "no code of its own"
            raise UserError(
                f"this run has {had}, and {quoted(code.name)} gives a {code.description}"
            )
        declared = code.method.settings if code.method else {}
        new_settings = {
            name: x.default for name, x in declared.items() if name not in self.of_methods
        }
        return self.changed(new_settings | {"code": code})

    def new_method_settings(self) -> dict[str, Any]:
        """The settings that a user's method declares and no built-in method has."""
        return {name: x for name, x in self.of_methods.items() if name not in METHOD_SPECS}

    @property
    def declared(self) -> Method:
        """What the method's file declares. That file may be the user's copy."""
        copy = self.code.method if self.code else None
        if copy and closest_built_in(copy) == self.method:
            return copy
        return METHODS[self.method]

    @property
    def opponent_named(self) -> bool:
        """Whether the user has just typed `opponent`. Only then may it name code to run."""
        return "opponent" in self.chosen

    @property
    def heads(self) -> Heads:
        return self.declared.heads._replace(decisive=self.contempt > 0)

    @property
    def tabulated(self) -> bool:
        """Whether the game has so few positions that one forward pass can cover them all."""
        return self.board.classic

    @property
    def plays_from_a_table(self) -> bool:
        """Whether it uses `aids/table.py`. With few games, that costs more than it saves."""
        if self.code and "action_distribution" in self.code.parts:  # The table has its own softmax.
            return False
        return self.tabulated and self.aids and self.batch >= 64

    @property
    def keeps_a_table(self) -> bool:
        """Whether its profile holds a table, so that it plays without torch or the user's code."""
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
        """How many CPU cores the run uses."""
        return int(self.workers if self.declared.asynchronous else self.threads)

    @property
    def needs_whole_games(self) -> bool:
        """On 3×3 the games are so short that a return of several steps uses whole games."""
        if self.declared.whole_games:
            return True
        if self.tabulated:
            return self.lam is not None or self.steps > 1
        return self.lam is None and self.steps >= self.board.cells

    @property
    def whole_games(self) -> bool:
        """Whether each rollout plays its games to the end. If not, the next one continues them."""
        return self.needs_whole_games or self.rollout == WHOLE

    @property
    def moves_per_update(self) -> int:
        if self.whole_games:
            return self.board.cells
        return max(self.rollout, self.steps if self.lam is None else 1)

    def why_not(self, name: str) -> str | None:
        """Why a setting has no effect on this run, or None if it has one."""
        spec = SPECS[name]
        if not _takes(self.declared, name):
            methods = ", ".join(spec.methods)
            return f"{flag(name)} does not apply to {self.method}, only to {methods}"
        if spec.condition and not spec.condition.holds(self):
            return f"{flag(name)} needs {spec.condition.needs}"
        return None

    def formatted(self) -> dict[str, str]:
        """Every setting as text."""
        return {name: spec.format(getattr(self, name)) for name, spec in SPECS.items()}

    def in_effect(self) -> dict[str, str]:
        return {name: text for name, text in self.formatted().items() if not self.why_not(name)}

    def aids_in_use(self) -> list[str]:
        turned_on = [name for name, off in AIDS_OFF.items() if getattr(self, name) != off]
        return [name for name in turned_on if not self.why_not(name)]


def closest_built_in(method: Method) -> str:
    """The built-in method that a user's method is a copy of, even after it was renamed.

    A profile stores this name, and needs it to build a network with the same heads.
    """

    def similarity(built_in: Method) -> tuple[bool, ...]:
        return (
            built_in.heads == method.heads,
            built_in.name == method.name,
            built_in.asynchronous == method.asynchronous,
            bool(built_in.settings.keys() & method.settings.keys()),
            built_in.takes == method.takes,
        )

    return max(METHODS.values(), key=similarity).name


def _takes(method: Method, name: str) -> bool:
    is_optional = name in WITH_ADVANTAGE or name in METHOD_SPECS
    return not is_optional or name in method.takes or name in method.settings


def _specs() -> dict[str, Spec]:
    specs = {}
    for each in fields(Settings):
        if each.metadata:
            specs[each.name] = each.metadata["spec"]
        if each.name == "lam":  # The help lists the methods' own settings after this one.
            specs |= METHOD_SPECS
    for name, spec in specs.items():
        methods = tuple(method.name for method in METHODS.values() if _takes(method, name))
        specs[name] = replace(spec, methods=methods)
    return specs


SPECS = _specs()


def our_name_for(usual_name: str) -> str | None:
    """Our name for a setting that other libraries call, for example, `learning_rate`."""
    key = usual_name.strip().lower().lstrip("-").replace("-", "_")
    for name, spec in SPECS.items():
        if key in spec.usual_names:
            return name
    return None


def usual_name_hint(name: str) -> str:
    """The end of a message about an unknown setting."""
    ours = our_name_for(name)
    return f": in tttac it is called {ours}" if ours else ""


# These say where and how long to train. A profile does not hold them.
DEVICE = Spec(str, "Where to train; auto picks the faster", choices=("auto", "cpu", "cuda"))
GAMES = Spec(int, "Stop at this many games in total", span=(1, 10**15))
SECONDS = Spec(float, "Stop after this many seconds of learning", span=(0.001, 10**7))
UNTIL = Spec(str, "Stop when the agent is this good", choices=GOALS)
SEEDS = Spec(int, "Seeds for each arm of a comparison", span=(1, 200))
