"""From what a user asks for to the checked settings of a run."""

from collections.abc import Iterable, Mapping

from tttac.game.board import CLASSIC
from tttac.learning.code import CODE_ARGUMENTS, Code, code_of
from tttac.learning.settings import (
    METHODS,
    SPECS,
    WHOLE,
    Settings,
    closest_built_in,
    flag,
    usual_name_hint,
)
from tttac.learning.spec import Spec
from tttac.support.errors import UserError, quoted
from tttac.training.defaults import Table, default_settings, with_choices
from tttac.training.memory import check_memory, gpu_batch

# If the user names no method, the first of these parts that their code defines decides it.
_METHOD_FOR_PART = {
    "train": "textbook",
    "epsilon_greedy": "q-learning",
    "q_target": "q-learning",
    "state_value": "q-critic",
}


def with_code_loaded(given: Mapping[str, object]) -> dict[str, object]:
    """The same arguments, with any file or functions replaced by a `Code`. This runs the file."""
    settings = {name: value for name, value in given.items() if name not in CODE_ARGUMENTS}
    return settings | {"code": code_of(given)}


def choose_settings(
    given: Mapping[str, object], device: str = "cpu", compared_with: Iterable[Settings] = ()
) -> Settings:
    """The settings of a new run. A value of None, like a missing one, means the default.

    The run also takes the defaults that the code of the runs in `compared_with` needs, if those
    have the same method. In a comparison, only the code then differs.
    """
    code = code_of(given)
    chosen = _read(given, code)
    settings = _with_defaults(chosen, code, device, compared_with)
    _check(settings, chosen)
    return settings


def _read(given: Mapping[str, object], code: Code | None) -> Table:
    specs = _specs_with(code)
    names = {flag(name): name for name in specs} | {name: name for name in specs}
    values = {}
    for key, value in given.items():
        if key not in names and key not in CODE_ARGUMENTS:
            raise UserError(f"there is no setting called {quoted(key)}{usual_name_hint(key)}")
        if key in names and value is not None:
            name = names[key]
            values[name] = specs[name].read(name, value)
    return values


def _specs_with(code: Code | None) -> dict[str, Spec]:
    """A user's method may declare settings of its own."""
    if code and code.method:
        return dict(code.method.settings) | SPECS
    return SPECS


def _method_name(named: str | None, code: Code | None) -> str:
    # An arm of a comparison is written as "a2c code=FILE", so there the file may overrule "a2c".
    if code and named in (None, "a2c"):
        if code.method:
            return closest_built_in(code.method)
        for part, method in _METHOD_FOR_PART.items():
            if part in code.parts:
                return method
    if code and named is None:
        if code.parts == ("discounted_returns",):
            return "reinforce"
        if code.mentions("old_log_prob"):  # With one epoch, PPO's ratio would always be 1.
            return "ppo"
    return named or "a2c"


def _own_parts(settings: Settings) -> set[str]:
    """The parts of the user's code that need other defaults."""
    code = settings.code
    if code is None:
        return set()
    bootstraps = code.method is not None and not code.method.whole_games
    if bootstraps and code.mentions("returns"):  # This edited copy needs the real returns.
        return set(code.parts) & {"loss", "Model"}
    # A method's file declares the defaults for its loss. One that bootstraps also runs under
    # another method's defaults, as a2c's loss does under a3c.
    if bootstraps or settings.declared is code.method:
        return set(code.parts) - {"loss"}
    if code.has_loss:  # The loss may call the file's functions itself.
        return set(code.parts) & {"loss", "Model"}
    return set(code.parts)


def _with_defaults(
    chosen: Table, code: Code | None, device: str, compared_with: Iterable[Settings] = ()
) -> Settings:
    method = _method_name(chosen.get("method"), code)
    outline = Settings(method, chosen.get("board", CLASSIC), chosen.get("aids", True), code=code)
    own_parts = _own_parts(outline)
    for other in compared_with:
        if other.method == method:
            own_parts |= _own_parts(other)
    defaults = _checked_defaults(default_settings(outline, chosen, own_parts), code)
    settings = with_choices(outline.changed(defaults), chosen | {"method": method})
    on_gpu = device == "cuda" and not (settings.tabulated or settings.declared.asynchronous)
    if on_gpu and "batch" not in chosen:
        return settings.changed({"batch": gpu_batch(settings)})
    return settings


def _checked_defaults(defaults: Table, code: Code | None) -> Table:
    """The defaults in a user's method file are input too."""
    if code is None or code.method is None:
        return defaults
    method = code.method
    declared = {*method.settings, *method.defaults, *(method.defaults_beyond_3x3 or {})}
    from_file = {name: value for name, value in defaults.items() if name in declared}
    try:
        return defaults | _read(from_file, code)
    except UserError as error:
        raise UserError(f"{code.name}, in METHOD: {error}") from None


def _check(settings: Settings, chosen: Table) -> None:
    """Refuse choices that have no effect, or that cannot run together."""
    for name in chosen:
        reason = settings.why_not(name) if name in SPECS else None
        if reason:
            raise UserError(reason)
    if "rollout" in chosen and WHOLE < settings.rollout < settings.moves_per_update:
        raise UserError(f"rollout must be at least steps, which is {settings.steps}")
    if settings.aids and "batch" not in settings.declared.takes:
        raise UserError(f"{settings.method} takes no aids")
    if settings.inputs == "shortlist" and settings.heads.q:
        raise UserError(f"{settings.method} values every move, so its inputs cannot be a shortlist")
    if settings.code and settings.code.has_loop:
        if settings.declared is not METHODS["textbook"]:
            raise UserError(f"train() is a whole method, so it cannot run under {settings.method}")
        if settings.self_play:
            raise UserError("train() plays tttac/Game-v0, so its opponent cannot be self")
    check_memory(settings)


def change_settings(settings: Settings, given: Mapping[str, object]) -> Settings:
    """The settings of a resumed run. Each change is applied or refused."""
    code = code_of(given)
    chosen = _read(given, code)
    if code:
        settings = settings.with_code(code)
    for name, value in chosen.items():
        is_fixed = name not in SPECS or SPECS[name].fixed
        if is_fixed and value != getattr(settings, name):
            current = _specs_with(code)[name].format(getattr(settings, name))
            raise UserError(f"{flag(name)} cannot change on resuming: this run's is {current}")
    settings = with_choices(settings, chosen)
    _check(settings, chosen)
    return settings


def non_default_settings(settings: Settings, device: str = "cpu") -> dict[str, str]:
    """What `choose_settings` needs, besides the board and any code, to give these settings."""
    in_effect = settings.in_effect()
    found = {}
    if settings.method != _method_name(None, settings.code):
        found["method"] = settings.method
    if "batch" in settings.declared.takes and not settings.aids:
        found["aids"] = "off"
    # The other defaults depend on the return, the network and the optimiser, so those come first.
    for names in (("steps", "lam", "rollout"), ("inputs", "optimiser"), in_effect):
        chosen = _read(found, None) | {"board": settings.board}
        defaults = _with_defaults(chosen, settings.code, device).formatted()
        for name in names:
            if name in in_effect and in_effect[name] != defaults[name]:
                found[name] = in_effect[name]
    if ".py" in settings.opponent.lower() and not settings.opponent_named:
        # A file that only a profile mentions must not get into a form, where it would be run.
        found.pop("opponent", None)
        found.pop("seat", None)
    return {name: text for name, text in in_effect.items() if name in found}


def differences(arms: Iterable[Settings]) -> dict[str, list[str]]:
    """Each setting in which some runs differ, with its value in each. "-" means not in effect."""
    in_effect = [settings.in_effect() | settings.new_method_settings() for settings in arms]
    names = dict.fromkeys([*SPECS, *(name for settings in in_effect for name in settings)])
    values = {name: [settings.get(name, "-") for settings in in_effect] for name in names}
    return {name: texts for name, texts in values.items() if len(set(texts)) > 1}
