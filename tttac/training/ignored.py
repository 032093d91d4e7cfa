"""Finding the settings and the parts of a user's code that would have no effect on a run."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from tttac.learning.code import Code
from tttac.learning.settings import Settings, flag
from tttac.support.errors import UserError
from tttac.usercode import UserCode

# The settings that act only through the loss. Each has an effect if the loss reads one of these.
_READ_THROUGH = {
    "steps": {"steps", "target", "advantage"},
    "lam": {"lam", "target", "advantage"},
    "entropy": {"entropy"},
    "cooling": {"entropy"},
    "clip": {"clip"},
    "returns": {"returns"},
    "baseline": {"baseline"},
    "factor": {"factor"},
}
# A user's loop makes its own loss and its own optimiser, so only the loop can apply these.
_LEFT_TO_A_LOOP = (
    "gamma",
    "factor",
    "optimiser",
    "rate",
    "critic_rate",
    "rate_decay",
    "momentum",
    "memory",
)
_BATCH_FIELDS_THAT_COUNT = {"target", "advantage"}


def ignored_choices(settings: Settings) -> list[str]:
    """A sentence about each. This may call the user's loss once."""
    code = settings.code
    if code is None or not code.loaded:
        return []
    notes = []
    for name in code.unused_networks:
        notes.append(
            f"{code.name}: the class {name} is not trained, because it is not called Model"
        )
    if code.has_loop:
        return notes + _unread_by_loop(settings, code)
    if code.has_loss:
        return notes + _unread_settings(settings, code)
    for part in code.parts:
        need = _what_calls(part, settings)
        if need and not code.mentions(part):
            notes.append(f"{code.name}: this run never calls {part}, which needs {need}")
    return notes


def _unread_by_loop(settings: Settings, code: Code) -> list[str]:
    from tttac.learning.mistakes import names_used_by

    read = names_used_by(code.definitions["train"])
    notes = []
    for name in _LEFT_TO_A_LOOP:
        if name in settings.chosen and name not in read:
            notes.append(
                f"{flag(name)} has no effect: train in {code.name} never reads settings.{name}"
            )
    if code.has_loss and "loss" not in read:
        notes.append(f"{code.name}: this run never calls loss, because train is the whole method")
    return notes


def _what_calls(part: str, settings: Settings) -> str | None:
    """What a run needs before it uses a function, or None if it does use it."""
    assert settings.code is not None
    uses_targets = settings.heads.actor and not settings.declared.whole_games
    uses_gae = uses_targets and settings.lam is not None
    uses_n_steps = uses_targets and not uses_gae and settings.steps > 1
    uses_own_gae = uses_gae and "gae" in settings.code.parts
    needs = {
        "state_value": (settings.heads.actor and settings.heads.q, "the method q-critic"),
        "epsilon_greedy": (not settings.heads.actor, "the method q-learning"),
        "q_target": (not settings.heads.actor, "the method q-learning"),
        "gae": (uses_gae, "lambda to be set"),
        "n_step_returns": (uses_n_steps, "steps above 1"),
        "td_error": (uses_targets and not uses_n_steps and not uses_own_gae, "one step, or GAE"),
        "discounted_returns": (
            settings.declared.whole_games or (uses_gae and not uses_own_gae),
            "the method reinforce, or GAE",
        ),
    }
    is_used, need = needs.get(part, (True, ""))
    return None if is_used else need


def _unread_settings(settings: Settings, code: Code) -> list[str]:
    chosen = [name for name in _READ_THROUGH if name in settings.chosen]
    if not settings.heads.actor:  # There, `cooling` lowers ε.
        chosen = [name for name in chosen if name != "cooling"]
    read = _names_that_the_loss_reads(settings, code) if chosen else None
    notes = []
    for name in chosen:
        if read is not None and not read & _READ_THROUGH[name]:
            source = (
                "batch.target"
                if name in ("steps", "lam")
                else f"settings.{min(_READ_THROUGH[name])}"
            )
            notes.append(
                f"{flag(name)} has no effect: the loss in {code.name} never reads {source}"
            )
    return notes


def _names_that_the_loss_reads(settings: Settings, code: Code) -> set[str] | None:
    """The loss is called in one update of a small run. None if that fails, as training will."""
    from tttac.learning.batch import Batch
    from tttac.learning.learner import Learner, make_optimiser

    users_loss = code.definitions["loss"]
    read: set[str] = set()

    class RecordedSettings(Settings):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    class RecordedBatch(Batch):
        def __getattribute__(self, name: str) -> Any:
            if name in _BATCH_FIELDS_THAT_COUNT:
                read.add(name)
            return super().__getattribute__(name)

    def loss(batch: Batch, settings: Settings) -> Any:
        recorded_batch = RecordedBatch(**_fields_of(batch))
        with UserCode("loss", users_loss):
            return users_loss(recorded_batch, RecordedSettings(**_fields_of(settings)))

    recording_code = replace(code, definitions={**code.definitions, "loss": loss})
    small = replace(settings, batch=min(settings.batch, 8), code=recording_code)
    with suppress(UserError, RuntimeError):
        Learner(small, {}, None, "cpu", make_optimiser).update(small, updates=0)
        return read
    return None


def _fields_of(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
