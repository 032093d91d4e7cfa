"""`tttac analyze`"""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AgentName, AsJson, BoardText, complain
from tttac.errors import UserError
from tttac.game.board import Board

if TYPE_CHECKING:
    from tttac.api.agents import Analysis

_CHUNK = 1 << 16


def _arrivals() -> Iterator[list[tuple[str, str]]]:
    """The lines that standard input has ready, each with its place; then it waits for more."""
    number, rest = 0, b""
    while True:
        chunk = sys.stdin.buffer.read1(_CHUNK)  # type: ignore[union-attr]
        *lines, rest = (rest + (chunk or b"\n")).split(b"\n")
        rest = rest[:_CHUNK]  # an endless line is refused when it ends, without being held
        texts = [line.decode("utf-8-sig", "replace").strip() for line in lines]
        yield [(f"line {n}: ", text) for n, text in enumerate(texts, number + 1) if text]
        number += len(lines)
        if not chunk:
            return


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
        typer.Argument(help="As in XO./.X./... ; a lone - reads lines from standard input."),
    ],
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Show the actor's probabilities and the critic's value."""
    from tttac.api.agents import load

    analyst, failed = load(agent, board), False
    if "-" in positions and len(positions) > 1:
        raise UserError("give either positions or -, not both")
    for arrived in _arrivals() if positions == ["-"] else [[("", text) for text in positions]]:
        lines = []
        answers = analyst.try_analyze([text for _, text in arrived])
        for (place, _), answer in zip(arrived, answers, strict=True):
            if isinstance(answer, UserError):
                complain(f"{place}{answer}")
                failed = True
            elif as_json:
                lines.append(json.dumps(answer._asdict()))
            else:
                lines.append(_readable(answer, analyst.player.has_critic))
        if lines:
            print("\n".join(lines), flush=True)
    if failed:
        raise typer.Exit(1)
