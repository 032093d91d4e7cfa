"""`tttac analyze`"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AgentName, AsJson, BoardText, complain
from tttac.cli.stdin import read_lines
from tttac.game.board import Board
from tttac.support.errors import UserError

if TYPE_CHECKING:
    from tttac.evaluation.agents import Agent, Analysis
    from tttac.game.formats.stream import PositionText


def _piped(analyst: "Agent") -> Iterator[list["PositionText"]]:
    """The positions that standard input has ready; then it waits for more."""
    from tttac.game.formats.stream import PositionSplitter

    gatherer = PositionSplitter(analyst.board, any_size=not analyst.board_was_chosen)
    for lines in read_lines():
        yield [entry for line in lines for entry in gatherer.add(line)]
    yield gatherer.finish()


def _board(analysis: "Analysis") -> Board:
    """Its size; k does not matter for showing it."""
    rows = analysis.position.split("/")
    return Board(len(rows), len(rows[0]))


def _readable(analysis: "Analysis", view: str) -> str:
    marks, columns = analysis.position.replace("/", ""), _board(analysis).columns
    cells = [
        f"{p:5.0%}" if m == "." else f"{m:>4} " for m, p in zip(marks, analysis.policy, strict=True)
    ]
    grid = ["".join(cells[at : at + columns]) for at in range(0, len(cells), columns)]
    return "\n".join([f"{analysis.position}  {_mover(analysis)} to move; {view}", *grid])


def _mover(analysis: "Analysis") -> str:
    return "X" if analysis.position.count("X") == analysis.position.count("O") else "O"


def _at_a_glance(analyst: "Agent", as_json: bool, analysis: "Analysis") -> str:
    if as_json:
        return json.dumps(analysis._asdict())
    value = f"value for {_mover(analysis)} {analysis.value:+.2f}"
    move = _board(analysis).cell_name(analysis.move)
    return _readable(
        analysis, f"likeliest {move}; {value if analyst.player.has_critic else 'no critic'}"
    )


def _after_search(analyst: "Agent", as_json: bool, bare: "Analysis") -> str:
    from tttac.game.formats.movelist import format_moves

    thought, board = analyst.search(bare.position), _board(bare)
    found = bare._replace(policy=thought.shares.tolist(), move=thought.move, value=thought.value)
    proved = thought.outcome is not None
    if as_json:
        return json.dumps(found._asdict() | {"line": thought.line, "proved": proved})
    view = (
        f"search chooses {board.cell_name(found.move)} (actor {board.cell_name(bare.move)}); "
        f"value for {_mover(bare)} {found.value:+.2f}{', proved' * proved} "
        f"(critic {bare.value:+.2f})"
    )
    return f"{_readable(found, view)}\nline: {format_moves(thought.line, board)}"


def analyze(
    agent: AgentName,
    positions: Annotated[
        list[str],
        typer.Argument(help="As in XO./.X./... or h8i9g7; a lone - reads standard input."),
    ],
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Show the actor's probabilities and the critic's value, or a search's."""
    from tttac.evaluation.agents import load
    from tttac.game.formats.stream import PositionText

    analyst, failed = load(agent, board), False
    if "-" in positions and len(positions) > 1:
        raise UserError("give either positions or -, not both")
    bare = load(analyst.base or analyst, board)
    given = [[PositionText(0, text) for text in positions]]
    for arrived in _piped(analyst) if positions == ["-"] else given:
        answers = bare.try_analyze([text for _, text in arrived])
        good = [answer for answer in answers if not isinstance(answer, UserError)]
        for (line, _), answer in zip(arrived, answers, strict=True):
            if isinstance(answer, UserError):
                complain(f"line {line}: {answer}" if line else answer)
                failed = True
        if analyst.base:  # a search is slow, so each is shown as it ends
            for answer in good:
                print(_after_search(analyst, as_json, answer), flush=True)
        elif good:
            print("\n".join(_at_a_glance(analyst, as_json, answer) for answer in good), flush=True)
    if failed:
        raise typer.Exit(1)
