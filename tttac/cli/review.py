"""`tttac review`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AsJson, BoardText, complete_agent, print_json
from tttac.cli.stdin import read_input
from tttac.support.errors import UserError

if TYPE_CHECKING:
    from tttac.evaluation.review.judging import Review
    from tttac.game.record import Game

_FIELDS = "cell", "value", "best", "proved", "mistake", "best_value", "line"


def _table(found: "Review", game: "Game") -> list[str]:
    from tttac.evaluation.review.text import explain, worth
    from tttac.game.record import mover

    board, rows = game.record.board, []
    for ply, verdict in enumerate(found.verdicts):
        move = f"{mover(game.record.positions[ply])} {board.cell_name(verdict.cell):3}"
        known = verdict.proved or verdict.line
        value = worth(verdict.value, verdict.got) if known else ""
        mark = ("??" if verdict.blunder else "?") if verdict.mistake else ""
        rows.append(f"{ply + 1:3} {move} {mark:2} {value:>6}  {explain(verdict, board)}".rstrip())
    return rows


def _heading(game: "Game") -> str:
    record = game.record
    players = f"{game.x} (X) against {game.o} (O), " if game.x and game.o else ""
    end = f"{record.winner} won" if record.winner else "drawn" if record.over else "unfinished"
    moves = f"{len(record.moves)} move{'s' * (len(record.moves) != 1)}"
    return f"{players}{moves} on {record.board}, {end}"


def _piped() -> bytes:
    """Return standard input as bytes, because an SGF record declares its own encoding."""
    from tttac.game.formats.reading import MAX_RECORD_LENGTH

    data = read_input(MAX_RECORD_LENGTH + 1)
    if not data.strip():
        raise UserError("there is no game on standard input")
    return data


def review(
    game: Annotated[
        list[str],
        typer.Argument(
            help="An SGF or .psq file, moves such as h8 i9 g7, or - for standard input."
        ),
    ],
    agent: Annotated[
        str,
        typer.Option(help="Who reviews; hard+2000 looks further.", autocompletion=complete_agent),
    ] = "hard",
    board: BoardText = None,
    number: Annotated[
        int | None,
        typer.Option("--game", metavar="N", help="Which game of a collection, counted from 1."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find a game's turning point, the better move and the line that punishes."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from tttac.evaluation.review import judging as reviewing
    from tttac.evaluation.review.games import game_and_reviewer
    from tttac.evaluation.review.text import summary

    source = _piped() if game == ["-"] else " ".join(game)
    played, reviewer = game_and_reviewer(source, agent, board, number)
    record, console = played.record, Console(stderr=True)
    with Live(console=console, transient=True, auto_refresh=False) as live:

        def show(early: "Review") -> None:
            rows = _table(early, played)[-max(console.height - 4, 1) :]
            status = f"{early.progress:.0%}  {summary(early, record)}"
            live.update(Text("\n".join([*rows, status]), no_wrap=True), refresh=True)

        watched = sys.stderr is not None and sys.stderr.isatty()
        found = reviewing.review(
            reviewer.player, record.positions, record.moves, progress=show if watched else None
        )
    if as_json:
        moves = [{name: getattr(each, name) for name in _FIELDS} for each in found.verdicts]
        print_json({"moves": moves, "turning_point": found.turning_point})
        return
    print(_heading(played), *_table(found, played), "", summary(found, record), sep="\n")
    if not all(each.proved and each.could_have is not None for each in found.verdicts):
        print("Values are for the mover. ~ marks the search's estimate; the rest is proved.")
