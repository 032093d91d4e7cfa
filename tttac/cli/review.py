"""The command `tttac review`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AsJson, BoardText, complete_agent, print_json
from tttac.cli.stdin import read_input
from tttac.support.errors import UserError

if TYPE_CHECKING:
    from tttac.evaluation.review.verdicts import Review
    from tttac.game.record import Game

_JSON_FIELDS = "cell", "value", "best", "proved", "mistake", "blunder", "best_value", "line"


def _rows(result: "Review") -> list[str]:
    """Return a line of text for each move."""
    from tttac.evaluation.review.text import explain, symbol, worth

    rows = []
    for ply, verdict in enumerate(result.verdicts):
        move = f"{result.mover(ply)} {result.board.cell_name(verdict.cell):3}"
        is_evaluated = verdict.proved or verdict.line
        value = worth(verdict.value, verdict.got) if is_evaluated else ""
        mark = symbol(verdict)
        row = f"{ply + 1:3} {move} {mark:2} {value:>6}  {explain(verdict, result.board)}"
        rows.append(row.rstrip())
    return rows


def _heading(game: "Game") -> str:
    from tttac.evaluation.review.text import count_moves

    record = game.record
    players = f"{game.x} (X) against {game.o} (O), " if game.x and game.o else ""
    if record.winner:
        ending = f"{record.winner} won"
    elif record.over:
        ending = "drawn"
    else:
        ending = "unfinished"
    return f"{players}{count_moves(len(record.moves))} on {record.board}, {ending}"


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
        typer.Option(help="The reviewer; hard+1000 searches more.", autocompletion=complete_agent),
    ] = "hard",
    board: BoardText = None,
    number: Annotated[
        int | None,
        typer.Option("--game", metavar="N", help="Which game of a collection, counted from 1."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find a game's turning point, the better moves, and each side's accuracy."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from tttac.evaluation.review import judging
    from tttac.evaluation.review.games import game_and_reviewer
    from tttac.evaluation.review.text import accuracy_line, is_all_proved, summary

    source = _piped() if game == ["-"] else " ".join(game)
    played, reviewer = game_and_reviewer(source, agent, board, number)
    record = played.record
    console = Console(stderr=True)
    with Live(console=console, transient=True, auto_refresh=False) as live:

        def show(so_far: "Review") -> None:
            rows_that_fit = max(console.height - 4, 1)
            lines = _rows(so_far)[-rows_that_fit:]
            lines.append(f"{so_far.progress:.0%}  {summary(so_far)}")
            live.update(Text("\n".join(lines), no_wrap=True), refresh=True)

        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        progress = show if is_terminal else None
        result = judging.review(reviewer.player, record.positions, record.moves, progress=progress)

    if as_json:
        moves = [{name: getattr(each, name) for name in _JSON_FIELDS} for each in result.verdicts]
        print_json(
            {"moves": moves, "turning_point": result.turning_point, "accuracy": result.accuracy}
        )
        return
    print(_heading(played), *_rows(result), "", summary(result), accuracy_line(result), sep="\n")
    if not is_all_proved(result):
        print("Values are for the side that moved. ~ marks an estimate, and the rest is proved.")
