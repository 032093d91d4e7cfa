"""The `tttac` command."""

import errno
import gc
import io
import os
import sys
from typing import Annotated

import typer

from tttac import __version__
from tttac.cli import (
    analyze,
    check,
    compare,
    course,
    engine,
    estimators,
    evaluate,
    grade,
    new,
    play,
    plot,
    profiles,
    review,
    tournament,
    train,
)
from tttac.cli.common import (
    AGENT_HELP,
    TAKES_POSITIONS,
    BoardText,
    Device,
    complain,
    complete_agent,
)
from tttac.support.errors import UserError

_STREAM_FAILURES = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("train", cls=train.TrainCommand)(train.train)
app.command("course")(course.course)
app.command("grade")(grade.grade)
app.command("new")(new.new)
app.command("check")(check.check)
app.command("eval")(evaluate.evaluate)
app.command("analyze", context_settings=TAKES_POSITIONS)(analyze.analyze)
app.command("estimators", context_settings=TAKES_POSITIONS)(estimators.estimators)
app.command("compare")(compare.compare)
app.command("plot")(plot.plot)
app.command("review", context_settings=TAKES_POSITIONS)(review.review)
app.command("engine")(engine.engine)
app.command("tournament")(tournament.tournament)
app.add_typer(profiles.app, name="profiles")


@app.callback(invoke_without_command=True)
def tttac(
    context: typer.Context,
    board: BoardText = None,
    agent: Annotated[
        str | None, typer.Option(help=AGENT_HELP, autocompletion=complete_agent)
    ] = None,
    device: Device = "auto",
    code: Annotated[
        str | None,
        typer.Option(metavar="FILE", help=f"Open the Train tab with {train.CODE_PARTS}."),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Play tic-tac-toe against an actor-critic agent, and watch it learn.

    Without a command, opens the app.
    """
    if version:
        print(f"tttac {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        play.open_app(board, agent, device, code)
    elif (board, agent, device, code) != (None, None, "auto", None):
        raise UserError(f"put options after the command: tttac {context.invoked_subcommand} …")


def main() -> None:
    # The matrices are small. More threads start more slowly, and compete with training for cores.
    for library in ("OPENBLAS", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Imports create many objects that are never freed. Collecting less often speeds up the start.
    gc.set_threshold(50_000, 20, 100)
    _prepare_streams()
    try:
        try:
            app(prog_name="tttac")
        finally:
            gc.freeze()  # Without this, Python scans all of torch's objects at exit.
            sys.stdout.flush()
    except UserError as error:
        complain(error)
        sys.exit(1)
    except MemoryError:
        complain(UserError("this machine has too little free memory for that"))
        sys.exit(1)
    except OSError as error:
        # Failures of named files are explained where they happen; a stream has no name.
        if error.filename or not (error.errno in _STREAM_FAILURES or _is_closed_pipe(error)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Otherwise Python flushes again at exit.
        if not _is_closed_pipe(error):  # A reader such as `head` may stop early.
            complain(f"cannot use standard input or output: {error.strerror}")
        sys.exit(1)


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.winerror is None  # The C library reports a closed pipe in this way.
    return error.errno == errno.EPIPE


def _prepare_streams() -> None:
    """Python sets a closed stream to None. Replace it with one that raises OSError when used."""
    for name, mode, access in (
        ("stdin", "r", os.O_WRONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    for stream in (sys.stdout, sys.stderr):
        # Windows would write to a file or a pipe in a code page, which has no γ, δ or minus sign.
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
