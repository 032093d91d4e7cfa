"""`tttac analyze`: an agent's policy and value in positions that are typed or piped."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import AgentName, AsJson, BoardText, complain
from tttac.cli.stdin import read_lines
from tttac.game.board import Board
from tttac.support.errors import UserError

if TYPE_CHECKING:
    from tttac.evaluation.agents import Agent, Analysis
    from tttac.game.formats.stream import PositionText


def _positions_from_stdin(loaded: "Agent") -> Iterator[list["PositionText"]]:
    """Yield all the positions that have arrived, and only then wait for more."""
    from tttac.game.formats.stream import PositionSplitter

    splitter = PositionSplitter(loaded.board, any_size=not loaded.board_was_chosen)
    for lines in read_lines():
        yield [entry for line in lines for entry in splitter.add(line)]
    yield splitter.finish()


def _board(analysis: "Analysis") -> Board:
    """A board of the position's size, to name its cells. Its k does not matter."""
    rows = analysis.position.split("/")
    return Board(len(rows), len(rows[0]))


def _readable(analysis: "Analysis", comment: str) -> str:
    return f"{analysis.position}  {analysis.mover} to move; {comment}\n{analysis.policy_grid()}"


def _format_prediction(agent: "Agent", analysis: "Analysis", as_json: bool) -> str:
    if as_json:
        return json.dumps(analysis._asdict())
    move = _board(analysis).cell_name(analysis.move)
    value = "no critic"
    if agent.player.has_critic:
        value = f"value for {analysis.mover} {analysis.value:+.2f}"
    return _readable(analysis, f"likeliest {move}; {value}")


def _search_and_format(agent: "Agent", prior: "Analysis", as_json: bool) -> str:
    """`prior` is the network's own analysis, without search."""
    from tttac.game.formats.movelist import format_moves

    result = agent.search(prior.position)
    found = prior._replace(policy=result.shares.tolist(), move=result.move, value=result.value)
    proved = result.outcome is not None
    if as_json:
        return json.dumps(found._asdict() | {"line": result.line, "proved": proved})
    board = _board(prior)
    value = f"value for {prior.mover} {found.value:+.2f}"
    if proved:
        value += ", proved"
    comment = (
        f"search chooses {board.cell_name(found.move)} (actor {board.cell_name(prior.move)}); "
        f"{value} (critic {prior.value:+.2f})"
    )
    return f"{_readable(found, comment)}\nline: {format_moves(result.line, board)}"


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

    loaded = load(agent, board)
    if "-" in positions and len(positions) > 1:
        raise UserError("give either positions or -, not both")
    without_search = load(loaded.base or loaded, board)
    batches: Iterable[list[PositionText]]
    if positions == ["-"]:
        batches = _positions_from_stdin(loaded)
    else:
        batches = [[PositionText(0, text) for text in positions]]
    failed = False
    for arrived in batches:
        answers = without_search.try_analyze([text for _, text in arrived])
        good = [answer for answer in answers if not isinstance(answer, UserError)]
        for (line, _), answer in zip(arrived, answers, strict=True):
            if isinstance(answer, UserError):
                complain(f"line {line}: {answer}" if line else answer)
                failed = True
        if loaded.base:  # A search is slow, so each result is printed as soon as it is known.
            for answer in good:
                print(_search_and_format(loaded, answer, as_json), flush=True)
        elif good:
            texts = [_format_prediction(loaded, answer, as_json) for answer in good]
            print("\n".join(texts), flush=True)
    if failed:
        raise typer.Exit(1)
