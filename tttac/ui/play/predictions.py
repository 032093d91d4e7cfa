"""Everything that Play asks of an agent. All of it may be slow, so it runs off the UI thread."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.agent.search.puct import SearchResult
from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.exact.losing_lines import find_defeat
from tttac.evaluation.exact.policy_values import own_policy_value
from tttac.evaluation.moves import move_values
from tttac.evaluation.review.judging import Review, review
from tttac.game.arrays import NDArray
from tttac.game.record import Record
from tttac.game.rules import x_to_move
from tttac.game.solvers.proof import Solution
from tttac.support.errors import UserError
from tttac.ui.jobs import Job
from tttac.ui.play.live_game import Grounds
from tttac.ui.preload import preload_torch
from tttac.ui.truth import solve

OVERLAY_BUDGET = Budget(400)
"""What the search overlay spends for an agent that has no budget of its own."""


class Appraisal(NamedTuple):
    """What the actor and the critic make of a position, without any search."""

    policy: NDArray
    value: float | None
    by_reflex: bool
    move_values: NDArray | None = None


class Exact(NamedTuple):
    own_policy: float | None
    solution: Solution


class Searching(NamedTuple):
    thought: SearchResult
    done: float  # the share of its budget


def bare(agent: Agent) -> Player:
    return (agent.base or agent).player


def _prepare(agent: Agent) -> None:
    if agent.checkpoint and not bare(agent).is_tabular:
        preload_torch()


def _training_opponent(agent: Agent) -> Player | None:
    with suppress(UserError):  # it may have been deleted since
        return agent.training_opponent
    return None


def appraise(agent: Agent, position: NDArray, each_move: bool = False) -> Appraisal:
    _prepare(agent)
    player, batch = bare(agent), position[:, None]
    policy, value = player.predict(batch)
    found = Appraisal(policy[:, 0], None, bool(player.by_reflex(batch)[0]))
    if not player.has_critic:
        return found
    values = move_values(player, position, _training_opponent(agent)) if each_move else None
    return found._replace(value=float(value[0]), move_values=values)


def exact_values(agent: Agent, position: NDArray, job: Job) -> Exact:
    own = None
    with suppress(UserError):  # no training opponent, or a user's code that fails further on
        own = own_policy_value(bare(agent), position, agent.training_opponent)
    return Exact(own, solve(agent.board, position, job))


def grounds_for(agent: Agent, position: NDArray) -> Grounds:
    found = appraise(agent, position)
    return Grounds(found.policy, found.by_reflex and not agent.base)


def _search(
    player: SearchPlayer, position: NDArray, job: Job, hurry: Callable[[], bool]
) -> SearchResult:
    return player.search(
        position, lambda: job() or hurry(), lambda *so_far: job.report(Searching(*so_far))
    )


def choose_move(
    agent: Agent, position: NDArray, sample: bool, hurry: Callable[[], bool], job: Job
) -> tuple[int, Grounds]:
    generator, player, grounds = np.random.default_rng(), agent.player, grounds_for(agent, position)
    if isinstance(player, SearchPlayer):
        thought = _search(player, position, job, hurry)
        return player.choose(thought, generator), grounds._replace(thought=thought)
    chances = np.asarray(grounds.policy if sample else player.choices_by(grounds.policy), float)
    return int(generator.choice(len(chances), p=chances / chances.sum())), grounds


def think_ahead(agent: Agent, position: NDArray, job: Job) -> Searching:
    """For the overlay, in a tree of its own: a hint must not strengthen the opponent."""
    budget = agent.player.budget if isinstance(agent.player, SearchPlayer) else OVERLAY_BUDGET
    return Searching(_search(SearchPlayer.over(bare(agent), budget), position, job, bool), 1.0)


def look_back(agent: Agent, record: Record, job: Job) -> Review:
    """`hard` judges every game alike; the critic's own curve is the agent's, to hold against it."""
    positions, moves = record.positions, record.moves
    judge, unknown = load_stored("hard", record.board), np.full(len(moves), np.nan)

    def report(so_far: Review) -> None:
        job.report(so_far._replace(critic=unknown))
        _prepare(judge)  # only now, because the first report needs no network

    found = review(judge.player, positions, moves, job, report)
    critic = unknown
    if bare(agent).has_critic:
        before = np.stack(positions[:-1], 1)
        with suppress(UserError):
            critic = np.where(x_to_move(before), 1, -1) * bare(agent).predict(before).value
    return found._replace(critic=critic)


def line_that_beats(agent: Agent, sides: str) -> tuple[str, list[int]] | None:
    """The first of the sides from which the agent, without its search, can be beaten; and how."""
    for side in sides:
        if cells := find_defeat(bare(agent), "o" if side == "X" else "x"):
            return side, cells
    return None
