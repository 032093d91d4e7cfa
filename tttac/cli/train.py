"""`tttac train`: its flags, its help and its report."""

import inspect
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from tttac.cli.common import (
    AsJson,
    Device,
    Overwrite,
    ProfileName,
    complain,
    complete_profile,
    option,
    print_json,
)
from tttac.learning.settings import (
    AIDS_OFF,
    GAMES,
    METHOD_SPECS,
    METHODS,
    SECONDS,
    SPECS,
    UNTIL,
    Spec,
    flag,
    our_name_for,
)
from tttac.support.errors import NameTakenError, UserError, printable
from tttac.support.progress_bar import progress_bar
from tttac.support.signals import ForcedStop, caught_signals

if TYPE_CHECKING:
    from tttac.storage.checkpoint import Checkpoint
    from tttac.training.session import Session
    from tttac.training.train import Trained

_LOG_HELP = "Write metrics to FILE.csv, tensorboard[:FOLDER] or wandb[:PROJECT]. May be repeated."
CODE_PARTS = (
    "what this Python file defines: a loss, a Model, any function of the course (such as gae), "
    "or a whole train(model, env, settings) loop"
)
_CODE_HELP = f"Train with {CODE_PARTS}. The file runs with your rights."
_LIKE_HELP = "Repeat this profile's run, with any settings that were changed on resuming."

# The sections of the help, in order. A setting that is not listed goes in the last one.
_SECTIONS = {
    "Common settings": ("method", "board", "seed", "rate", "gamma", "entropy", "batch", "opponent"),
    "The return and the rollout": ("steps", "lam", "rollout"),
    "Settings of one method": tuple(METHOD_SPECS),
    "The optimiser and the schedule": (
        *("optimiser", "critic_rate", "momentum", "memory"),
        *("schedule", "rate_decay", "cooling"),
    ),
    "The network": ("trunk", "width", "rounds"),
    "Aids": ("aids", *AIDS_OFF),
    "Other settings": (),
}


class TrainCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Someone who types another library's name for a setting is told ours."""
        try:
            return super().parse_args(ctx, args)
        except Exception as error:  # The class of this error differs between versions of Typer.
            unknown_flag = getattr(error, "option_name", "")
            ours = our_name_for(unknown_flag)
            if ours:
                ctx.fail(f"there is no option {unknown_flag}: in tttac it is called --{flag(ours)}")
            raise

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Typer draws sections only with rich, which is slow to import."""
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        sections |= {title: [] for title in _SECTIONS}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record:
                title = getattr(parameter, "rich_help_panel", None) or "Options"
                sections[title].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def train(
    name: ProfileName,
    games: Annotated[str | None, option("games", GAMES)] = None,
    seconds: Annotated[str | None, option("seconds", SECONDS)] = None,
    until: Annotated[str | None, option("until", UNTIL)] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Train this profile further.")] = False,
    overwrite: Overwrite = False,
    code: Annotated[str | None, typer.Option(metavar="FILE", help=_CODE_HELP)] = None,
    like: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=_LIKE_HELP, autocompletion=complete_profile),
    ] = None,
    device: Device = "auto",
    log: Annotated[list[str] | None, typer.Option(help=_LOG_HELP)] = None,
    as_json: AsJson = False,
    **settings: object,
) -> None:
    """Train an agent and save it as profile NAME.

    Without --games or --seconds, it stops at the end of the schedule. Each setting has a default
    tuned for the method and the board; `tttac profiles show NAME` lists the ones a run used.
    """
    from tttac.evaluation.agents import load_stored
    from tttac.evaluation.strength_summary import strength_in_words
    from tttac.training.stopping import StopRule
    from tttac.training.train import train_watched

    stop = StopRule.read(games, seconds, until)
    # The run to repeat is read now, because --overwrite may replace it.
    original = load_stored(like).checkpoint if like else None
    may_run_user_code = code is not None or settings.get("opponent") is not None
    with caught_signals(force=may_run_user_code) as caught, progress_bar(name) as show:

        def watch(session: "Session", spent: float) -> bool:
            strength = strength_in_words(session.history.latest)
            show(spent, f"{session.run.counters.games:,} games, {strength}")
            return not caught

        try:
            result = train_watched(
                name,
                settings | {"code": code},
                stop,
                watch,
                device=device,
                resume=resume,
                overwrite=overwrite,
                logs=log or (),
                like=like,
                warn=complain,
                inform=complain,
            )
        except NameTakenError as error:
            raise UserError(f"{error}: add --resume or --overwrite") from None
        except ForcedStop as stopped:
            complain("; ".join([_where_it_stopped(stopped), *getattr(stopped, "__notes__", [])]))
            raise typer.Exit(128 + caught[0]) from None
    if caught:
        with suppress(OSError):  # The terminal may have been closed.
            if result.updates:
                _report(result, as_json)
            complain(
                "stopped early; --resume continues" if result.updates else "nothing was trained"
            )
        raise typer.Exit(128 + caught[0])
    _report(result, as_json)
    if original and original.counters.updates == result.updates:
        _report_if_repeated(result, original, str(like))
    if stop.until and result.reached not in (stop.until, "perfect"):
        complain(f"did not reach {stop.until}; saved as it is")
    elif not result.train_seconds:
        complain(
            "the run is already that long, so nothing was trained; give more --games or --seconds"
        )


def _where_it_stopped(stopped: ForcedStop) -> str:
    from tttac.usercode import place_of

    place = place_of(stopped)
    if place:
        return f"stopped in {place}, which did not return"
    return "stopped without waiting for the update to finish"


def _report_if_repeated(result: "Trained", original: "Checkpoint", name: str) -> None:
    assert result.agent.checkpoint is not None
    ours = result.agent.checkpoint.weights
    theirs = original.weights
    if ours.keys() == theirs.keys() and all((ours[x] == theirs[x]).all() for x in ours):
        print(f"Its weights are those of {printable(name)}, bit for bit", file=sys.stderr)
    else:
        complain(
            f"its weights differ from those of {printable(name)}: a run repeats exactly only on "
            "the same machine and version, with the same code, and without A3C's workers"
        )


def _report(result: "Trained", as_json: bool) -> None:
    if not as_json:
        print(f"Saved {result.agent.name}: {result.summary()}")
        return
    assert result.agent.checkpoint is not None
    settings = result.agent.checkpoint.settings
    print_json(
        {
            "name": result.agent.name,
            "method": settings.method,
            "board": str(settings.board),
            "seed": settings.seed,
            "device": result.device,
            "games": result.games,
            "updates": result.updates,
            "train_seconds": result.train_seconds,
            "reached": result.reached,
        }
    )


def _notes_on(spec: Spec) -> str:
    """The methods that take a setting, and what other libraries call it."""
    notes = []
    other_methods = [method for method in METHODS if method not in spec.methods]
    if len(other_methods) >= 3:
        notes.append(f"For {', '.join(spec.methods)}.")
    elif other_methods:
        notes.append(f"Not for {', '.join(other_methods)}.")
    if spec.usual_names:
        notes.append(f"Usual name: {spec.usual_names[0]}.")
    return " ".join(notes)


def _flag_for(name: str, section: str) -> inspect.Parameter:
    spec = SPECS[name]
    annotation = Annotated[str | None, option(flag(name), spec, _notes_on(spec), section)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _add_a_flag_for_each_setting() -> None:
    """Typer makes flags from a function's signature, so `**settings` is replaced there."""
    section_of = {name: title for title, names in _SECTIONS.items() for name in names}
    for name in SPECS:
        section_of.setdefault(name, "Other settings")
    parameters = list(inspect.signature(train).parameters.values())[:-1]
    parameters += [_flag_for(name, section) for name, section in section_of.items()]
    train.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    train.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}


_add_a_flag_for_each_setting()
