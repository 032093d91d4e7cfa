"""`tttac compare`"""

import shutil
import sys
import textwrap
from contextlib import closing, suppress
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
from tttac.cli.progress import progress_bar
from tttac.learning.settings import SEEDS
from tttac.support.errors import UserError
from tttac.support.signals import caught_signals

if TYPE_CHECKING:
    from tttac.experiments.comparison import Comparison

_ARMS_HELP = 'Each a method with any settings, as in a2c "a2c steps=mc" "a2c code=mine.py"'


def compare(
    arms: Annotated[list[str] | None, typer.Argument(help=_ARMS_HELP)] = None,
    experiment: Annotated[
        str | None, typer.Option(help="A ready-made comparison; `list` names them.")
    ] = None,
    seeds: Annotated[str | None, option("seeds", SEEDS, "By default, 5.")] = None,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    games: Annotated[str | None, typer.Option(help="A budget of games for each run.")] = None,
    seconds: Annotated[
        str | None, typer.Option(help="A budget of learning time: 0.5 on 3x3, else 10.")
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
    """Race methods or settings over several seeds, on equal budgets."""
    from tttac.experiments import figures
    from tttac.experiments.catalogue import EXPERIMENTS
    from tttac.experiments.compare import ComparisonPlan
    from tttac.storage.files import check_writable, write_atomically
    from tttac.support.paths import typed_path

    if experiment and experiment.strip().lower() == "list":
        titles = {key: value.title for key, value in EXPERIMENTS.items()}
        return print_json(titles) if as_json else print_table(titles.items(), 2)
    table = None if csv is None else typed_path(csv)
    with overwrite_suggested():
        figure = None if plot is None else figures.figure_path(plot, overwrite)
        if table:
            check_writable(table, overwrite)
    if table and table == figure:
        raise UserError("--csv and --plot name the same file")
    race = ComparisonPlan.plan(
        arms or [], board, seeds, seed, games, seconds, experiment, show or ()
    )
    for note in race.ignored_choices():
        complain(note)
    standings, failure = race.before_start(), None
    with caught_signals() as caught:
        try:
            with progress_bar("compare") as progress, closing(race.run()) as updates:
                for newer in updates:
                    already, standings = len(standings.trials), newer
                    done = len(standings.trials)
                    if table and done > already:
                        _add_to_csv(table, standings, already)
                    progress(done / standings.planned, f"{done} runs done")
                    if caught:
                        break
        except UserError as error:
            failure = error
        try:
            if table and standings.trials:
                write_atomically(table, standings.to_csv().encode())  # in order, now
            if figure and standings.trials:
                figures.plot(standings, figure, overwrite=True)
        except UserError as error:
            failure = failure or error
    with suppress(*[OSError] if caught else []):  # the terminal may have been closed
        if as_json and (standings.trials or not failure):
            print_json(standings.summary())
        elif standings.trials:
            _print_report(standings, race.experiment.claim if race.experiment else "")
        if caught:
            complain(f"stopped after {len(standings.trials)} of {standings.planned} runs")
    if failure:
        raise failure
    if caught:
        raise typer.Exit(128 + caught[0])
    return None


def _add_to_csv(path: Path, standings: "Comparison", already: int) -> None:
    """Each trial reaches the disk as it ends, so that not even `kill -9` loses it."""
    from tttac.experiments.comparison import trials_as_csv
    from tttac.storage.files import explained

    text = trials_as_csv(standings.trials[already:], heading=not already)
    with explained("write", path), path.open("ab" if already else "wb") as file:
        file.write(text.encode())


def _print_report(standings: "Comparison", claim: str) -> None:
    from tttac.experiments.standings import standings_table

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 200
    if claim:
        print(standings.title, textwrap.fill(f"The claim: {claim}", width), "", sep="\n")
    print(f"Medians of {standings.extent}; in brackets, the lowest and the highest seed")
    if standings.shared:
        print(textwrap.fill(f"Every arm: {standings.shared}", width))
    if len(standings.arms) > 1:
        print(textwrap.fill(standings.differences_in_words, width))
    print(*standings_table(standings, width), sep="\n")
    if len(standings.arms) > 1:
        print("", *(textwrap.fill(finding, width) for finding in standings.findings), sep="\n")
