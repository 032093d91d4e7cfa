"""A run as a picture, both while it learns and when it has ended."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from tttac.agent.player import Player
from tttac.evaluation.exact.policy_values import own_policy_value
from tttac.evaluation.strength_summary import strength_in_words
from tttac.experiments.quantities import quantity_named
from tttac.game.formats.notation import parse_position, switch_view
from tttac.game.record import mover
from tttac.game.rules import rules_of
from tttac.notebook import markup
from tttac.notebook.board import BoardPicture
from tttac.notebook.chart import Line, chart
from tttac.notebook.gauge import gauge, perfect_play
from tttac.notebook.markup import Html, bar, card, column, heading, note, row, tag
from tttac.storage.history import History
from tttac.support.errors import UserError
from tttac.training.session import Session
from tttac.training.train import UNSAVED, Trained

# On 3×3 every first move draws, so the empty board would show little. Here most moves are wrong.
_X_TO_MOVE = "XO./.../..."
_O_TO_MOVE = "X../.../..."  # for an agent that only plays as O


def learning_card(title: str, session: Session, spent: float) -> Html:
    """This only looks at the run, and so never changes what is learned."""
    counters = session.run.counters
    strength = strength_in_words(session.history.latest)
    status = f"{spent:.0%} · {counters.games:,} games, {counters.updates:,} updates"
    board = Html()
    with suppress(UserError):  # If a user's Model fails, it is for the run to say so.
        board = _board(session.moment.player, session.settings.seat, lambda: session.opponent)
    panels = row(board, _charts(session.history))
    return card(heading(f"{title}: {strength}"), bar(spent), note(status), panels)


def trained_card(trained: Trained) -> Html:
    agent = trained.agent
    run = agent.checkpoint
    assert run is not None
    strength, *details = trained.summary().splitlines()
    title = "Trained" if agent.name == UNSAVED else f"Trained {agent.name}"
    board = Html()
    with suppress(UserError):
        board = _board(agent.player, run.settings.seat, lambda: agent.training_opponent)
    panels = row(board, _charts(run.history))
    return card(
        heading(f"{title}: {strength}"), note(*(tag("div", line) for line in details)), panels
    )


def _board(player: Player, seat: str, opponent: Callable[[], Player | None]) -> Html:
    board = player.board
    if board.classic:
        position = parse_position(_O_TO_MOVE if seat == "o" else _X_TO_MOVE, board)
        caption = f"Policy π, with {mover(position)} to move"
    else:
        position = rules_of(board).empty[:, 0]
        caption = "Policy π for the first move, %"
    policy, value = player.predict(position[:, None])
    exact_value = None
    with suppress(UserError):  # An opponent that is a user's file is not run for a picture.
        exact_value = own_policy_value(player, position, opponent())
    return column(
        tag("b", caption),
        BoardPicture(board, switch_view(position), policy[:, 0]).svg(),
        gauge(float(value[0]), exact_value, perfect_play(board, position), player.gamma),
    )


def _charts(history: History) -> Html:
    return column(_strength_chart(history), _loss_chart(history))


def _strength_chart(history: History) -> Html:
    quantity = quantity_named("strength", [history])
    line = Line("", markup.GOOD, history.column("games"), quantity.series(history))
    return chart(quantity.axis.capitalize(), [line], "games", high=100)


def _loss_chart(history: History) -> Html:
    games = history.column("games")
    lines = [
        Line("actor", markup.X, games, history.column("actor_loss")),
        Line("critic", markup.O, games, history.column("critic_loss")),
    ]
    lines = [line for line in lines if np.isfinite(line.y).any()]
    if not lines:  # A user's loss is one number.
        lines = [Line("", markup.X, games, history.column("loss"))]
    return chart("Loss", lines, "games")
