"""`tttac analyze`"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.arrivals import arrivals
from tttac.cli.common import AgentName, AsJson, BoardText, complain
from tttac.errors import UserError
from tttac.game.board import Board

if TYPE_CHECKING:
    from tttac.api.agents import Agent, Analysis
    from tttac.game.stream import Entry


def _piped(analyst: "Agent") -> Iterator[list["Entry"]]:
    """The positions that standard input has ready; then it waits for more."""
    from tttac.game.stream import Gatherer

    gatherer = Gatherer(analyst.board, any_size=not analyst.board_was_chosen)
    for lines in arrivals():
        yield [entry for line in lines for entry in gatherer.add(line)]
    yield gatherer.finish()


def _readable(analysis: "Analysis", has_critic: bool) -> str:
    rows = analysis.position.split("/")
    marks, board = "".join(rows), Board(len(rows), len(rows[0]))
    cells = [
        f"{p:5.0%}" if m == "." else f"{m:>4} " for m, p in zip(marks, analysis.policy, strict=True)
    ]
    side = "X" if marks.count("X") == marks.count("O") else "O"
    value = f"value for {side} {analysis.value:+.2f}" if has_critic else "no critic"
    heading = f"{side} to move; likeliest {board.cell_name(analysis.move)}; {value}"
    grid = ["".join(cells[at : at + board.columns]) for at in range(0, len(cells), board.columns)]
    return "\n".join([f"{analysis.position}  {heading}", *grid])


def analyze(
    agent: AgentName,
    positions: Annotated[
        list[str],
        typer.Argument(help="As in XO./.X./... or h8i9g7; a lone - reads standard input."),
    ],
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Show the actor's probabilities and the critic's value."""
    from tttac.api.agents import load
    from tttac.game.stream import Entry

    analyst, failed = load(agent, board), False
    if "-" in positions and len(positions) > 1:
        raise UserError("give either positions or -, not both")
    for arrived in (
        _piped(analyst) if positions == ["-"] else [[Entry(0, text) for text in positions]]
    ):
        lines = []
        answers = analyst.try_analyze([text for _, text in arrived])
        for (line, _), answer in zip(arrived, answers, strict=True):
            if isinstance(answer, UserError):
                complain(f"line {line}: {answer}" if line else answer)
                failed = True
            elif as_json:
                lines.append(json.dumps(answer._asdict()))
            else:
                lines.append(_readable(answer, analyst.player.has_critic))
        if lines:
            print("\n".join(lines), flush=True)
    if failed:
        raise typer.Exit(1)
