"""Defaults for each board, and how a user's choices are laid over them."""

from collections.abc import Mapping
from typing import Any

from tttac.errors import UserError, quoted
from tttac.game.board import CLASSIC, Board
from tttac.game.rules import winning_lines
from tttac.learning.code import Code, code_of
from tttac.learning.memory import check_memory, gpu_batch
from tttac.learning.settings import AIDS_OFF, METHODS, SPECS, WHOLE, Settings, flag

# fmt: off
_BEYOND_3X3: dict[str, Any] = {
    "inputs": "per-cell", "width": 24, "equal_weights": False, "explore": 0.9,
    "batch": 32, "rollout": 8, "schedule": 12_000, "gamma": 0.97, "entropy": 0.07, "cooling": 0.3,
    "rate": 0.016, "rate_decay": 0.1, "momentum": 0.9, "memory": 0.99,
}
# Unbeatable means right in every rare position, so see many short stretches of play.
_SOLVABLE = {"batch": 384, "rollout": 2, "schedule": 1300, "explore": 1.0, "cooling": 0.2}
_SHORTLIST = {
    "inputs": "shortlist", "width": 48, "rounds": 3, "batch": 64, "schedule": 4000,
    "entropy": 0.05, "cooling": 0.4,
    "rate": 0.013, "rate_decay": 0.08, "momentum": 0.8, "memory": 0.995,
}
_AGAINST_DRAWS = {"contempt": 0.5, "abandon": 0.4, "gamma": 0.985}
# The long steps above rely on whitening. These suit plain Adam.
_GENTLE = {"rate": 0.003, "rate_decay": 0.2, "momentum": 0.9, "memory": 0.99}
_PLAIN_3X3 = {"rate": 0.008, "batch": 512, "schedule": 2000, "entropy": 0.15, "cooling": 0.3}
# Nothing is known of a user's layers, and what it plays should be its own work.
_OWN_MODEL = {"precondition": False, "contempt": 0.0, "inputs": "raw", "rounds": 0}
# A model that is slow to learn every position should learn the ones that games pass through first.
_OWN_MODEL_3X3 = {"rate": 0.012, "batch": 2048, "explore": 0.5, "equal_weights": False}
# fmt: on


def is_cramped(board: Board) -> bool:
    """Whether it has so few lines for each cell that good play mostly draws it."""
    return len(winning_lines(board)[1]) < (board.k - 3) * board.cells


def _suits_a_shortlist(settings: Settings) -> bool:
    """Q methods need every move, and a few whole games an update feed only a shallow network."""
    return settings.per_cell and not (settings.heads.q or settings.whole_games)


def _for_board(bare: Settings, shortlist: bool) -> dict[str, Any]:
    if bare.board.solvable:  # the aim is to be unbeatable, and a shortlist would hold every cell
        return _BEYOND_3X3 | _SOLVABLE
    against_draws = is_cramped(bare.board) and "contempt" in bare.declared.takes
    return (
        _BEYOND_3X3 | (_SHORTLIST if shortlist else {}) | (_AGAINST_DRAWS if against_draws else {})
    )


def _defaults(bare: Settings, shortlist: bool = False) -> dict[str, Any]:
    """For a run of which only the method, the board, `aids` and any code are known."""
    method, code, own_model = bare.declared, bare.code, _OWN_MODEL
    if bare.tabulated:
        values, plain = dict(method.defaults), _GENTLE | _PLAIN_3X3
        own_model = _OWN_MODEL | (_OWN_MODEL_3X3 if bare.aids else {})
    elif method.defaults_beyond_3x3 is None:
        raise UserError(f"{method.name} is a 3x3 agent: choose a2c for {bare.board}")
    else:
        values, plain = _for_board(bare, shortlist) | dict(method.defaults_beyond_3x3), _GENTLE
        values["schedule"] //= values.get("epochs", 1)
    if "batch" not in method.takes:  # one game at a time, exactly as its file says
        return values | AIDS_OFF
    if not bare.aids:
        values |= plain | AIDS_OFF | {"width": 128, "rounds": 0}
    if bare.own_model:
        values |= plain | own_model | {"symmetry": bare.aids and bare.keeps_a_table}
    if code and code.has_loss:  # it may read `returns`, or broadcast every move against every other
        values |= {"rollout": WHOLE, "contempt": 0.0, "batch": min(values.get("batch", 512), 1024)}
    return values


def with_code_loaded(given: Mapping[str, object]) -> dict[str, object]:
    """Runs the file that `code` names, or takes `loss` and `model`; either becomes a `Code`."""
    rest = dict(given)
    code = code_of(*(rest.pop(name, None) for name in ("code", "loss", "model")))
    return rest | {"code": code}


def _read(given: Mapping[str, object]) -> tuple[dict[str, Any], Code | None]:
    names = {flag(name): name for name in SPECS} | {name: name for name in SPECS}
    values = {}
    for key, value in given.items():
        if key not in (*names, "code", "loss", "model"):
            raise UserError(f"there is no setting called {quoted(key)}")
        if key in names and value is not None:
            values[names[key]] = SPECS[names[key]].read(names[key], value)
    return values, code_of(*map(given.get, ("code", "loss", "model")))


def _laid_over(base: Settings, values: dict[str, Any]) -> Settings:
    implied: dict[str, Any] = {"lam": None} if "steps" in values else {}
    named = base.opponent_named or "opponent" in values
    return base.changed(implied | values | {"opponent_named": named})


def _checked(settings: Settings, chosen: dict[str, Any]) -> Settings:
    """Refuse choices that have no effect, or that cannot run together."""
    for name in chosen:
        if reason := settings.why_not(name):
            raise UserError(reason)
    if "rollout" in chosen and WHOLE < settings.rollout < settings.moves_per_update:
        raise UserError(f"rollout must be at least steps, which is {settings.steps}")
    if settings.aids and "batch" not in settings.declared.takes:
        raise UserError(f"{settings.method} takes no aids")
    if settings.inputs == "shortlist" and settings.heads.q:
        raise UserError(f"{settings.method} values every move, so its inputs cannot be a shortlist")
    check_memory(settings)
    return settings


def choose_settings(given: Mapping[str, object], device: str = "cpu") -> Settings:
    """The settings of a new run. A value of None, like a missing one, means the default."""
    values, code = _read(given)
    return _checked(_over_the_defaults(values, code, device), values)


def _over_the_defaults(values: dict[str, Any], code: Code | None, device: str) -> Settings:
    usual = code.method if code and code.method in METHODS else Settings.method
    method, board = METHODS[values.get("method", usual)], values.get("board", CLASSIC)
    bare = Settings(method.name, board, values.get("aids", True), code=code)
    chosen = _laid_over(bare.changed(_defaults(bare)), values)
    shortlist = chosen.inputs == "shortlist" if "inputs" in values else _suits_a_shortlist(chosen)
    base = bare.changed(_defaults(bare, shortlist))
    chosen = _laid_over(base, values)
    adapted: dict[str, Any] = {"reflex": base.aids and chosen.per_cell and chosen.heads.actor}
    if not base.tabulated:
        if chosen.whole_games:
            # Every ply of a game is held in memory, and each update takes as long as a game.
            adapted["batch"] = max(8, 2048 // board.cells)
            adapted["schedule"] = base.schedule * 16 // board.cells
        if device == "cuda" and not method.asynchronous:
            adapted["batch"] = gpu_batch(chosen.changed(adapted))
    return _laid_over(base.changed(adapted), values)


def departures(settings: Settings, device: str = "cpu") -> dict[str, str]:
    """The choices that `choose_settings` would need, besides the board and any code."""
    basis = {name: getattr(settings, name) for name in ("method", "board", "aids", "code")}
    wanted = settings.in_effect()
    found = {"method": settings.method} if settings.method != Settings.method else {}
    if "batch" in settings.declared.takes and not settings.aids:
        found["aids"] = "off"
    # The defaults of the rest follow these, so they are settled first.
    for names in ("steps", "lam", "rollout"), ("inputs",), wanted:
        usual = _over_the_defaults(*_read(found | basis), device).spelled()
        found |= {x: wanted[x] for x in names if x in wanted and wanted[x] != usual[x]}
    found = {name: text for name, text in wanted.items() if name in found}
    if ".py" in settings.opponent.lower() and not settings.opponent_named:
        # A file that only a profile mentions must not slip into a form, and so be run.
        return {name: text for name, text in found.items() if name not in ("opponent", "seat")}
    return found


def change_settings(settings: Settings, given: Mapping[str, object]) -> Settings:
    """The settings of a resumed run: each change is applied or refused."""
    values, code = _read(given)
    for name, value in values.items():
        if SPECS[name].fixed and value != getattr(settings, name):
            current = settings.spelled()[name]
            raise UserError(f"{flag(name)} cannot change on resuming: this run's is {current}")
    if code and not (settings.code and code.parts == settings.code.parts):
        had = f"its own {settings.code.parts}" if settings.code else "no code of its own"
        raise UserError(f"this run has {had}, and {quoted(code.name)} gives a {code.parts}")
    return _checked(_laid_over(settings, values | {"code": code or settings.code}), values)
