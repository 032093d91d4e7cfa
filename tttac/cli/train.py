"""`tttac train`"""

import inspect
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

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
from tttac.cli.progress import progress_bar
from tttac.learning.settings import GAMES, METHODS, SECONDS, SPECS, UNTIL, Spec, flag
from tttac.support.errors import NameTakenError, UserError, printable
from tttac.support.signals import ForcedStop, caught_signals

if TYPE_CHECKING:
    from tttac.storage.checkpoint import Checkpoint
    from tttac.training.session import Session
    from tttac.training.train import Trained

_LOG_HELP = "Write metrics to FILE.csv, tensorboard[:FOLDER] or wandb[:PROJECT]. May be repeated."
_CODE_HELP = "Train with the loss or Model in this Python file. It runs with your rights."
_LIKE_HELP = "Repeat this profile's run, with the changes made to it on the way."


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
    original = load_stored(like).checkpoint if like else None  # before --overwrite can replace it
    may_run_user_code = code is not None or settings.get("opponent") is not None
    with caught_signals(force=may_run_user_code) as caught, progress_bar(name) as show:

        def watch(session: "Session", spent: float) -> bool:
            run = session.run
            show(
                spent, f"{run.counters.games:,} games, {strength_in_words(session.history.latest)}"
            )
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
                tell=complain,
                inform=complain,
            )
        except NameTakenError as error:
            raise UserError(f"{error}: add --resume or --overwrite") from None
        except ForcedStop as stopped:
            complain("; ".join([_describe(stopped), *getattr(stopped, "__notes__", [])]))
            raise typer.Exit(128 + caught[0]) from None
    if caught:
        with suppress(OSError):  # the terminal may have been closed
            if result.updates:
                _report(result, as_json)
            complain("stopped early; --resume goes on" if result.updates else "nothing was trained")
        raise typer.Exit(128 + caught[0])
    _report(result, as_json)
    if original and original.counters.updates == result.updates:
        _compare(result, original, str(like))
    if stop.until and result.reached not in (stop.until, "perfect"):
        complain(f"did not reach {stop.until}; saved as it is")
    elif not result.train_seconds:
        complain(
            "already at that stop, so nothing was trained; give a larger --games, or --seconds"
        )


def _describe(stopped: ForcedStop) -> str:
    from tttac.usercode import place_of

    place = place_of(stopped)
    if place:
        return f"stopped in {place}, which did not return"
    return "stopped without waiting for the update to finish"


def _compare(result: "Trained", original: "Checkpoint", name: str) -> None:
    assert result.agent.checkpoint is not None
    ours, theirs = result.agent.checkpoint.weights, original.weights
    if ours.keys() == theirs.keys() and all((ours[x] == theirs[x]).all() for x in ours):
        print(f"Its weights are those of {printable(name)}, bit for bit", file=sys.stderr)
    else:
        complain(
            f"its weights differ from those of {printable(name)}: a run repeats exactly only on "
            "the same machine and version, with the same code, and without racing workers"
        )


def _report(result: "Trained", as_json: bool) -> None:
    from tttac.evaluation.strength_summary import strength_in_words

    saved = result.agent.checkpoint
    assert saved is not None
    settings, counters = saved.settings, saved.counters
    if as_json:
        about = {"method": settings.method, "board": str(settings.board), "seed": settings.seed}
        figures = ("device", "games", "updates", "train_seconds", "reached")
        print_json({"name": result.agent.name} | about | {x: getattr(result, x) for x in figures})
        return
    print(f"Saved {result.agent.name}: {strength_in_words(saved.history.latest)}")
    own = f" with the {settings.code.description} of {settings.code.name}" if settings.code else ""
    print(f"{settings.method}{own} on {settings.board}, seed {settings.seed}, on {result.device}")
    print(f"{result.games:,} games, {result.updates:,} updates, {result.train_seconds:.2f} s")
    if not settings.self_play:
        tally = f"{counters.wins:,} won, {counters.draws:,} drawn, {counters.losses:,} lost"
        print(f"Training games against {settings.opponent}: {tally}")
    if "staleness" in result.history:
        stale = [row["staleness"] for row in saved.history.rows if "staleness" in row]
        print(f"Gradients were {sum(stale) / len(stale):.1f} updates stale (A2C's are always 0)")


def _flag_for(name: str, spec: Spec) -> inspect.Parameter:
    others = [method for method in METHODS if method not in spec.methods]
    note = f"Not for {', '.join(others)}." if len(others) < 3 else f"For {', '.join(spec.methods)}."
    annotation = Annotated[str | None, option(flag(name), spec, note if others else "")]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


# Typer reads a command's signature, so the declared settings are spliced into it.
*_named, _ = inspect.signature(train).parameters.values()
_parameters = [*_named, *(_flag_for(name, spec) for name, spec in SPECS.items())]
train.__signature__ = inspect.Signature(_parameters)  # type: ignore[attr-defined]
train.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
