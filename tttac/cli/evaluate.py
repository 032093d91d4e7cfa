"""`tttac eval`"""

from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import (
    AgentName,
    AsJson,
    BoardText,
    complete_agent,
    print_json,
    print_table,
)
from tttac.errors import UserError

if TYPE_CHECKING:
    from tttac.api.agents import Agent


def evaluate(
    agent: AgentName,
    against: Annotated[
        str | None,
        typer.Option(help="Play a match with this agent.", autocompletion=complete_agent),
    ] = None,
    board: BoardText = None,
    games: Annotated[int | None, typer.Option(help="Games in the match: 200.")] = None,
    opening: Annotated[
        int | None, typer.Option(help="Random moves that open each game: 0 on 3x3, else 2.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the match's random moves: 0.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge an agent exactly, or by a match.

    Boards of over 16 cells cannot be judged exactly; there it plays `lines`.
    """
    from tttac.api.agents import load
    from tttac.profiles.names import BUILT_IN

    judged = load(agent, board)
    given = {"games": games, "opening": opening, "seed": seed}
    options = {name: value for name, value in given.items() if value is not None}
    if against is None and judged.board.solvable:
        if options:
            raise UserError(f"--{min(options)} is for a match: add --against AGENT")
        _print_exact(judged, as_json)
        return
    rival = load(against or "lines", board)
    if judged.name in BUILT_IN:
        judged = judged.on(rival.board)
    match = judged.match(rival, **options)
    if as_json:
        names = {"agent": judged.name, "against": rival.name, "board": str(judged.board)}
        totals = {"games": match.games, "score": match.score, "margin": match.margin}
        print_json(names | match._asdict() | totals)
        return
    print(f"{judged.name} against {rival.name} on {judged.board}, {match.games} games")
    print(f"{match.wins} won, {match.draws} drawn, {match.losses} lost")
    print(f"Score {match.score:.1%} ± {match.margin:.1%} (an estimate, with its 95% interval)")


def _print_exact(agent: "Agent", as_json: bool) -> None:
    figures = agent.evaluate()
    if as_json:
        print_json({"agent": agent.name, "board": str(agent.board)} | figures)
        return
    print(f"{agent.name} on {agent.board}, playing its likeliest move; all figures are exact")
    if "optimal" in figures:
        print(f"Optimal in {figures['optimal']:,} of {figures['positions']:,} positions")
    rows = [
        ("", "as X", "as O"),
        ("unbeatable", *("yes" if figures[f"unbeatable_as_{seat}"] else "no" for seat in "xo")),
    ]
    for label, figure, style in (
        ("wins against random", "win", ".2%"),
        ("draws", "draw", ".2%"),
        ("losses", "loss", ".2%"),
        ("return", "return", "+.4f"),
        ("return when it samples", "sampled_return", "+.4f"),
    ):
        if f"{figure}_vs_random_as_x" in figures:
            rows.append(
                (label, *(format(figures[f"{figure}_vs_random_as_{s}"], style) for s in "xo"))
            )
    print_table(rows)
