"""`tttac eval`: an agent's exact strength, or a match."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tttac.cli.common import (
    AgentName,
    AsJson,
    BoardText,
    Opening,
    Seed,
    complete_agent,
    print_json,
    print_table,
)
from tttac.support.errors import UserError, printable
from tttac.support.progress_bar import progress_bar
from tttac.support.tables import percent

if TYPE_CHECKING:
    from tttac.evaluation.agents import Agent
    from tttac.evaluation.exact.played_strength import StrengthInSeat


def evaluate(
    agent: AgentName,
    against: Annotated[
        str | None,
        typer.Option(help="Play a match with this agent.", autocompletion=complete_agent),
    ] = None,
    board: BoardText = None,
    games: Annotated[int | None, typer.Option(help="Games in the match. By default, 200.")] = None,
    opening: Opening = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Judge an agent exactly, or by a match.

    A board of over 16 cells cannot be judged exactly, so there the agent plays a match against
    `lines`.
    """
    from tttac.evaluation.agents import load

    judged = load(agent, board)
    given = {"games": games, "opening": opening, "seed": seed}
    options = {name: value for name, value in given.items() if value is not None}
    if against is not None or not judged.board.solvable:
        rival = load("lines" if against is None else against, board)
        if rival.has_own_board and not judged.has_own_board:
            judged = judged.on(rival.board)
        _print_match(judged, rival, options, as_json)
    elif options:
        raise UserError(f"--{min(options)} is for a match: add --against AGENT")
    elif as_json:
        with _showing_progress("Judging"):
            figures = judged.evaluate()
            about = {
                "agent": judged.name,
                "board": str(judged.board),
                "exact": not _answers_vary(judged),
            }
        print_json(about | figures)
    else:
        _print_strength(judged)


@contextmanager
def _showing_progress(label: str) -> Iterator[None]:
    from tttac.support.progress import tracking_progress

    with progress_bar(label) as show, tracking_progress(lambda share: show(share, "")):
        yield


def _print_match(agent: "Agent", rival: "Agent", options: dict[str, int], as_json: bool) -> None:
    with _showing_progress("Playing"):
        match = agent.match(rival, **options)
    if as_json:
        names = {"agent": agent.name, "against": rival.name, "board": str(agent.board)}
        print_json(names | asdict(match) | {"games": match.games, "exact": match.exact})
        return
    print(f"{printable(agent.name)} against {printable(rival.name)} on {agent.board}")
    counts = f"{match.wins:,} won, {match.draws:,} drawn, {match.losses:,} lost"
    if match.exact:
        print(f"Score {percent(match.score)} (exact, over every game that they could play)")
        print(f"Expected in {match.games:,} games: {counts}")
    else:
        print(f"Score {match.score:.1%} ± {match.margin:.1%} (an estimate, with its 95% interval)")
        print(f"In {match.games:,} games: {counts}")


def _answers_vary(agent: "Agent") -> bool:
    from tttac.evaluation.repeatability import is_repeatable, is_repeatable_everywhere
    from tttac.game.tree import game_tree

    if agent.board.listable:
        return not is_repeatable_everywhere(agent.player, game_tree(agent.board).positions)
    return not is_repeatable(agent.player)


def _print_strength(agent: "Agent") -> None:
    from tttac.evaluation.exact.greedy_strength import CompleteStrength, judge
    from tttac.evaluation.exact.outcome_probabilities import SEATS
    from tttac.evaluation.exact.played_strength import SAMPLED_GAMES, as_played, estimated_in_seat

    with _showing_progress("Judging"):
        judged = judge(agent.player)
        seats, optimal = as_played(judged)
        varies = _answers_vary(agent)
        if varies and agent.player.may_vary:
            seats = [estimated_in_seat(agent.player, seat) for seat in SEATS]
    manner = "drawing each move from its policy" if agent.player.samples else "its likeliest move"
    print(f"{printable(agent.name)} on {agent.board}, as it plays: {manner}")
    labels = ["unbeatable", "wins against random", "draws", "losses", "return"]
    as_x, as_o = seats
    rows = zip(labels, _column_of(as_x), _column_of(as_o), strict=True)
    print_table([("", "as X", "as O"), *rows])
    if isinstance(judged, CompleteStrength):
        count = f"{judged.optimal:,} of {judged.tree.size:,} positions"
        if judged.optimal == optimal:
            print(f"Optimal in {count}")
        else:
            print(f"Its likeliest move (the first on a tie) is optimal in {count},")
            print(f"and every move that it might play in {optimal:,}")
        error = agent.critic_error(judged)
        if error is not None:
            print(f"Its critic is {error:.3f} from V^π on average (γ = {agent.player.gamma:g})")
    any_sampled = as_x.sampled or as_o.sampled
    if varies:
        print("Its answers vary when it is asked again, so no figure is exact")
        if any_sampled:
            print(f"Those marked ~ come from {SAMPLED_GAMES:,} games (shares ± 1%, at 95%)")
        print("Those without a mark are for one set of its answers")
    elif any_sampled:
        print(
            f"All figures are exact, except those marked ~, which come from {SAMPLED_GAMES:,} games"
        )
    else:
        print("All figures are exact")


def _column_of(seat: "StrengthInSeat") -> list[str]:
    mark = "~" if seat.sampled else ""
    return [
        "yes" if seat.unbeatable else "no",
        seat.format(seat.outcomes.win),
        seat.format(seat.outcomes.draw),
        seat.format_loss(),
        f"{mark}{seat.outcomes.expected_return:+.4f}",
    ]
