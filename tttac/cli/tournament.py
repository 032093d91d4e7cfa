"""`tttac tournament`"""

import shutil
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import (
    AsJson,
    BoardText,
    Opening,
    Overwrite,
    complete_agent,
    overwrite_suggested,
    print_json,
    print_table,
)
from tttac.support.errors import UserError
from tttac.support.paths import typed_path
from tttac.support.progress_bar import progress_bar
from tttac.support.tables import aligned, percent, short_list

if TYPE_CHECKING:
    from tttac.evaluation.tournament.results import Tournament


def tournament(
    entries: Annotated[
        list[str],
        typer.Argument(help="Agents, and folders of profile files.", autocompletion=complete_agent),
    ],
    board: BoardText = None,
    games: Annotated[int, typer.Option(help="Games for each pair, beyond 12 cells.")] = 200,
    opening: Opening = None,
    seed: Annotated[int, typer.Option(help="Decides the random moves of those games.")] = 0,
    timeout: Annotated[
        float, typer.Option(help="Processor seconds for a .py entry to answer 100 positions.")
    ] = 10,
    csv: Annotated[str | None, typer.Option(metavar="FILE", help="Also write a CSV.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Play every entry against every other, and rank them by strength.

    Exact on boards of up to 12 cells. A .py file that you name runs with your rights; one that is
    only found in a folder is never run.
    """
    from tttac.evaluation.tournament.round_robin import tournament
    from tttac.storage.files import check_writable, write_atomically

    target = None if csv is None else typed_path(csv)
    if target:
        with overwrite_suggested():
            check_writable(target, overwrite)
    with progress_bar("Playing") as show:
        result = tournament(
            entries, board, games=games, opening=opening, seed=seed, timeout=timeout, progress=show
        )
    try:
        if target and (result.agents or result.unfinished):
            write_atomically(target, result.to_csv().encode())
    finally:  # If the file cannot be written, the results are still printed.
        if as_json:
            print_json(result.to_json())
        else:
            _print_readable(result, games)
    if not result.agents:
        raise UserError("no entry could be graded")


def _print_readable(result: "Tournament", games: int) -> None:
    if result.agents:
        how = "exact" if result.exact else f"from {games:,} games a pair, with 95% intervals"
        print(f"{len(result.agents)} graded on {result.board}, as they play; scores are {how}\n")
        _print_standings(result)
    if len(result.agents) > 1:
        print("\nEach row's score against each column, in per cent")
        _print_cross_table(result)
    if result.failed:
        print(f"\n{len(result.failed)} not graded")
        print_table(result.failed, 2)
    if result.unsteady:
        names = ", ".join(result.unsteady)
        print(f"\nTheir answers vary, so their scores are estimated from games: {names}")
    if result.ignored:
        print(f"\nNeither profiles nor code: {short_list(result.ignored)}")


def _print_standings(result: "Tournament") -> None:
    rows = []
    for rank, agent in enumerate(result.agents, 1):
        row = {"": str(rank), "name": agent.name, "score": percent(agent.score, 1)}
        if not result.exact:
            row["±"] = f"{agent.margin:.1%}"
        row["rating"] = f"{agent.rating:.0f}"
        if "optimal" in agent.strength:
            row[f"optimal of {agent.strength['positions']:,}"] = f"{agent.strength['optimal']:,}"
        if agent.unbeatable_as:
            row["unbeatable as"] = agent.unbeatable_as
        rows.append(row)
    print_table([list(rows[0]), *(list(row.values()) for row in rows)], 2)


def _print_cross_table(result: "Tournament") -> None:
    """Columns go by rank, and as many are shown as the terminal has room for."""
    count = len(result.agents)
    width = shutil.get_terminal_size((10_000, 0)).columns
    names = [agent.name for agent in result.agents]
    labels = aligned([("", ""), *enumerate(names, 1)], 2)
    cells = []
    for row in range(count):
        cells.append([_cross_table_cell(result, row, column) for column in range(count)])
    widest = max(len(cell) for row in [[str(count)], *cells] for cell in row) + 2
    shown = min(max((width - max(map(len, labels))) // widest, 1), count)
    table = [range(1, count + 1), *cells]
    print_table([(label, *row[:shown]) for label, row in zip(labels, table, strict=True)])
    if shown < count:
        print(f"The first {shown} columns of {count}; --csv FILE has them all")


def _cross_table_cell(result: "Tournament", row: int, column: int) -> str:
    if row == column:
        return "·"
    text = f"{100 * result.scores[row, column]:.0f}"
    margin = round(100 * result.margins[row, column])
    return f"{text}±{margin}" if margin else text
