"""`tttac compare`: training several arms from several seeds, and reporting the results."""

import shutil
import sys
import textwrap
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import (
    AsJson,
    BoardText,
    Overwrite,
    complain,
    option,
    overwrite_suggested,
    print_json,
    print_table,
)
from tttac.cli.plot import PlotFile, Show
from tttac.learning.settings import SEEDS
from tttac.support.errors import UserError
from tttac.support.progress_bar import progress_bar
from tttac.support.signals import caught_signals

if TYPE_CHECKING:
    from tttac.experiments.comparison import Comparison

_ARMS_HELP = 'Each arm is a method with any settings, as in a2c "a2c steps=mc" "a2c code=mine.py"'


def compare(
    arms: Annotated[list[str] | None, typer.Argument(help=_ARMS_HELP)] = None,
    experiment: Annotated[
        str | None, typer.Option(help="A ready-made comparison; `list` names them.")
    ] = None,
    seeds: Annotated[str | None, option("seeds", SEEDS, "By default, 5.")] = None,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    games: Annotated[str | None, typer.Option(help="A budget of games for each run.")] = None,
    seconds: Annotated[
        str | None, typer.Option(help="A budget of seconds. By default, 0.5 on 3x3 and else 10.")
    ] = None,
    board: BoardText = None,
    show: Show = None,
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write every measurement to this file.")
    ] = None,
    plot: PlotFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Compare methods or settings over several seeds, on equal budgets."""
    from tttac.experiments import figures
    from tttac.experiments.catalogue import EXPERIMENTS
    from tttac.experiments.compare import ComparisonPlan
    from tttac.storage.files import check_writable, write_atomically
    from tttac.support.paths import typed_path

    if experiment and experiment.strip().lower() == "list":
        titles = {key: value.title for key, value in EXPERIMENTS.items()}
        if as_json:
            print_json(titles)
        else:
            print_table(titles.items(), 2)
        return
    csv_path = None if csv is None else typed_path(csv)
    with overwrite_suggested():
        figure = None if plot is None else figures.figure_path(plot, overwrite)
        if csv_path:
            check_writable(csv_path, overwrite)
    if csv_path and csv_path == figure:
        raise UserError("--csv and --plot name the same file")
    plan = ComparisonPlan.plan(
        arms or [], board, seeds, seed, games, seconds, experiment, show or ()
    )
    for note in plan.ignored_choices():
        complain(note)
    comparison = plan.before_start()
    failure = None
    with caught_signals() as caught:
        try:
            with progress_bar("compare") as progress, closing(plan.run()) as updates:
                for newer in updates:
                    done_before = len(comparison.trials)
                    comparison = newer
                    done = len(comparison.trials)
                    if csv_path and done > done_before:
                        _add_to_csv(csv_path, comparison, done_before)
                    progress(done / comparison.planned, f"{done} runs done")
                    if caught:
                        break
        except UserError as error:
            failure = error
        try:
            if csv_path and comparison.trials:
                write_atomically(csv_path, comparison.to_csv().encode())  # This sorts the rows.
            if figure and comparison.trials:
                figures.plot(comparison, figure, overwrite=True)
        except UserError as error:
            failure = failure or error
    # A signal may mean that the terminal was closed, and printing then fails.
    with suppress(OSError) if caught else nullcontext():
        if as_json and (comparison.trials or not failure):
            print_json(comparison.summary())
        elif comparison.trials:
            _print_report(comparison, plan.experiment.claim if plan.experiment else "")
        if caught:
            complain(f"stopped after {len(comparison.trials)} of {comparison.planned} runs")
    if failure:
        raise failure
    if caught:
        raise typer.Exit(128 + caught[0])


def _add_to_csv(path: Path, comparison: "Comparison", done_before: int) -> None:
    """Each trial is written when it ends, so that even `kill -9` does not lose it."""
    from tttac.experiments.comparison import trials_as_csv
    from tttac.storage.files import explained

    text = trials_as_csv(comparison.trials[done_before:], heading=not done_before)
    with explained("write", path), path.open("ab" if done_before else "wb") as file:
        file.write(text.encode())


def _print_report(comparison: "Comparison", claim: str) -> None:
    from tttac.experiments.standings import report

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 200
    if claim:
        print(comparison.title)
        print(textwrap.fill(f"The claim: {claim}", width))
        print()
    print(report(comparison, width))
