"""Tuned defaults for each method and board, and how a user's choices are laid over them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tttac.errors import UserError, quoted
from tttac.game.board import CLASSIC, Board
from tttac.learning.settings import SPECS, WITH_ADVANTAGE, Settings, flag

_MOST_ACTIVATIONS = 250_000_000  # about 6 GB, with their gradients
_GPU_BATCHES = 16  # a GPU plays this many of the CPU's batches at once,
_GPU_ACTIVATIONS = 48_000_000  # or as many as fit in 2 GB when the run is resumed on a CPU

# fmt: off
_ON_3X3: dict[str, dict[str, Any]] = {
    "a2c": {},
    "textbook": {
        "inputs": "raw", "width": 256, "symmetry": False, "explore": 0.0, "equal_weights": False,
        "precondition": False, "batch": 1, "opponent": "random", "seat": "x", "entropy": 0.0,
        "gamma": 0.95, "rate": 0.001, "rate_decay": 0.1, "memory": 0.999, "schedule": 30_000,
        "momentum": 0.0,  # so that an update is its own move, and no echo of earlier ones
    },
    "reinforce": {"trunk": "separate", "schedule": 300},
    "q-critic": {},
    "q-learning": {"entropy": 0.0, "epsilon": 0.8},
    "a3c": {"rate": 0.012, "momentum": 0.5, "schedule": 1500},
    "ppo": {"epochs": 3, "rate": 0.02, "schedule": 300},
}
_CLIMB = {
    "a2c": 36, "textbook": 4000, "reinforce": 20, "q-critic": 50, "q-learning": 32, "a3c": 125,
    "ppo": 20,
}
_ON_LARGER: dict[str, Any] = {
    "inputs": "per-cell", "width": 24, "equal_weights": False, "explore": 0.9, "rollout": 8,
    "gamma": 0.97, "entropy": 0.07, "cooling": 0.3, "rate": 0.016, "rate_decay": 0.1,
    "momentum": 0.9, "memory": 0.99,
}
_METHOD_ON_LARGER: dict[str, dict[str, Any]] = {
    "a2c": {"lam": 0.8},
    "q-learning": {"entropy": 0.0, "epsilon": 0.3, "rate": 0.005},
    "a3c": {"lam": 0.8, "rate": 0.008, "momentum": 0.7},
    "ppo": {"lam": 0.8, "epochs": 2, "rate": 0.012},
}
# fmt: on


def _with_messages(board: Board) -> dict[str, Any]:
    """For middling boards, where messages are worth the half of the updates that they cost."""
    if board.k == 4 and board.cells >= 35:
        return {"rounds": 2, "gamma": 0.9, "entropy": 0.04}
    if board.k == 5 and board.cells >= 49:
        against_draws = {"contempt": 0.6 if board.cells <= 64 else 0.4, "abandon": 0.4}
        return {"rounds": 2, "gamma": 0.985, "entropy": 0.045} | against_draws
    return {}


def _on_larger(method: str, board: Board) -> dict[str, Any]:
    """A schedule lasts 9 s on a solvable board, a minute at most to 9×9, 4 minutes on 15×15."""
    tuned = _ON_LARGER | _METHOD_ON_LARGER.get(method, {})
    if board.solvable:
        # Unbeatable means right in every rare position, so see many and short stretches of play.
        tuned |= {"rollout": 2, "explore": 1.0, "cooling": 0.2}
        batch, updates = 384, 1300
    elif board.cells <= 81:
        batch, updates = 64, 350_000 // (board.cells + 26)
        if method in WITH_ADVANTAGE and (with_messages := _with_messages(board)):
            tuned, updates = tuned | with_messages, 165_000 // (board.cells + 11)
    else:
        batch, updates = 32, 12_000
    return tuned | {"batch": batch, "schedule": updates // tuned.get("epochs", 1)}


def updates_to_climb(settings: Settings) -> int:
    """About how many updates a method takes to play 3×3 well."""
    return _CLIMB[settings.method]


def _read(given: Mapping[str, object]) -> dict[str, Any]:
    names = {flag(name): name for name in SPECS} | {name: name for name in SPECS}
    values = {}
    for key, value in given.items():
        if key not in names:
            raise UserError(f"there is no setting called {quoted(key)}")
        if value is not None:
            values[names[key]] = SPECS[names[key]].read(names[key], value)
    return values


def _lay_over(base: Settings, values: dict[str, Any]) -> Settings:
    if "steps" in values:
        base = replace(base, lam=None)
    settings = replace(base, **values)
    for name in values:
        if reason := settings.why_not(name):
            raise UserError(reason)
    if "rollout" in values and settings.rollout < settings.moves_per_update:
        raise UserError(f"rollout must be at least steps, which is {settings.steps}")
    return checked(settings)


def _activations(settings: Settings) -> int:
    """About how many hidden values one update holds."""
    positions = settings.batch * settings.moves_per_update
    if settings.board.classic:
        return 8 * positions
    depth = 1 + settings.message_rounds
    return positions * settings.board.cells * max(settings.width, 32) * depth


def checked(settings: Settings) -> Settings:
    """Refuse settings that cannot run together."""
    if settings.method == "textbook" and not settings.board.classic:
        raise UserError(f"textbook is the lecture's 3x3 agent: choose a2c for {settings.board}")
    if _activations(settings) > _MOST_ACTIVATIONS:
        raise UserError("one update would need over 6 GB of memory: lower batch, rollout or width")
    return settings


def choose_settings(given: Mapping[str, object], device: str = "cpu") -> Settings:
    """The settings of a new run. A value of None, like a missing one, means the default."""
    values = _read(given)
    method, board = values.get("method", "a2c"), values.get("board", CLASSIC)
    tuned = _ON_3X3[method] | ({} if board.classic else _on_larger(method, board))
    base = Settings(method, board, **tuned)
    if board.classic:
        return _lay_over(base, values)
    if replace(base, **values).whole_games:
        # Every ply of a game is held in memory, and each update takes as long as a game.
        batch, schedule = max(8, 2048 // board.cells), base.schedule * 16 // board.cells
        base = replace(base, batch=batch, schedule=schedule)
    if device == "cuda" and method != "a3c":
        fitting = _GPU_ACTIVATIONS // _activations(replace(base, **values))
        base = replace(base, batch=base.batch * min(max(fitting, 1), _GPU_BATCHES))
    return _lay_over(base, values)


def departures(settings: Settings, device: str = "cpu") -> dict[str, str]:
    """The choices that `choose_settings` would need, besides the board, to give these settings."""
    usual = choose_settings({"method": settings.method, "board": settings.board}, device).spelled()
    usual["method"] = Settings.method
    return {name: text for name, text in settings.in_effect().items() if text != usual[name]}


def change_settings(settings: Settings, given: Mapping[str, object]) -> Settings:
    """The settings of a resumed run: each change is applied or refused."""
    values = _read(given)
    for name, value in values.items():
        if SPECS[name].fixed and value != getattr(settings, name):
            current = settings.spelled()[name]
            raise UserError(f"{flag(name)} cannot change on resuming: this run's is {current}")
    return _lay_over(settings, values)
