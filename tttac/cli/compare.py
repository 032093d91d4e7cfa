"""`tttac compare`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from tttac.cli.common import AsJson, BoardText, Overwrite, option, print_json, print_table
from tttac.cli.progress import caught_signals, progress_bar
from tttac.errors import UserError, quoted
from tttac.learning.settings import SEEDS

_ARMS_HELP = 'Each a method with any settings, as in a2c "a2c steps=mc" ppo,epochs=4'


def compare(
    arms: Annotated[list[str] | None, typer.Argument(help=_ARMS_HELP)] = None,
    experiment: Annotated[
        str | None, typer.Option(help="A ready-made comparison; `list` names them.")
    ] = None,
    seeds: Annotated[str, option("seeds", SEEDS, "By default, 5.")] = "5",
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    games: Annotated[str | None, typer.Option(help="A budget of games for each run.")] = None,
    seconds: Annotated[
        str | None, typer.Option(help="A budget of learning time: 0.5 on 3x3, else 10.")
    ] = None,
    board: BoardText = None,
    csv: Annotated[Path | None, typer.Option(help="Write every measurement to this file.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Race methods or settings over several seeds, on equal budgets."""
    from tttac.api.compare import Race
    from tttac.api.experiments import EXPERIMENTS
    from tttac.profiles.files import check_writable, write_atomically

    chosen = None
    if experiment is not None:
        name = experiment.strip().lower()
        if name == "list":
            titles = {key: value.title for key, value in EXPERIMENTS.items()}
            return print_json(titles) if as_json else print_table(titles.items(), 2)
        if arms or board:
            raise UserError("an experiment brings its own arms and board")
        if not (chosen := EXPERIMENTS.get(name)):
            raise UserError(f"experiment {quoted(name)}: must be one of {', '.join(EXPERIMENTS)}")
        arms, games = list(chosen.arms), games or (None if seconds else str(chosen.games))
    race = Race.plan(arms or [], board or "3x3", seeds, seed, games, seconds)
    if csv:
        check_writable(csv, overwrite)
    with (
        caught_signals() as caught,
        progress_bar("compare") as show,
        closing(race.run()) as updates,
    ):
        for standings in updates:
            show(len(standings.trials) / standings.planned, f"{len(standings.trials)} runs done")
            if caught:
                break
    if csv:
        write_atomically(csv, standings.to_csv().encode())
    if as_json:
        print_json(standings.summary())
    else:
        if chosen:
            print(f"{chosen.title}\n{chosen.claim}\n{chosen.finding}\n")
        print(f"Medians of {len(race.seeds)} seeds, {standings.budget:,} {standings.unit} each")
        print_table(standings.table(wide=True))
    if caught:
        raise typer.Exit(128 + caught[0])
    return None
