"""Everything that Play asks of an agent. All of it may be slow, so it runs off the UI thread."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.agent.search.puct import SearchResult
from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.exact.losing_lines import find_defeat
from tttac.evaluation.exact.policy_values import own_policy_value
from tttac.evaluation.moves import move_values
from tttac.evaluation.review.judging import judge_move, review
from tttac.evaluation.review.stored import load_review
from tttac.evaluation.review.verdicts import MoveJudgement, Review
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.record import Record
from tttac.game.rules import x_to_move
from tttac.game.solvers.proof import Solution
from tttac.support.errors import UserError
from tttac.ui.jobs import Job
from tttac.ui.play.live_game import Decision, other_side
from tttac.ui.preload import preload_torch
from tttac.ui.truth import solve

OVERLAY_BUDGET = Budget(400)
"""The budget of the search overlay, for an agent that has none of its own."""


class PositionPrediction(NamedTuple):
    """The actor's and the critic's outputs for one position, without any search."""

    policy: NDArray
    value: float | None
    by_reflex: bool
    move_values: NDArray | None = None


class ExactValues(NamedTuple):
    own_policy: float | None
    solution: Solution


class SearchProgress(NamedTuple):
    result: SearchResult
    done: float  # the share of its budget that it has used


def without_search(agent: Agent) -> Player:
    return (agent.base or agent).player


def _load_torch_if_needed(agent: Agent) -> None:
    if agent.checkpoint and not without_search(agent).is_tabular:
        preload_torch()


def _training_opponent(agent: Agent) -> Player | None:
    with suppress(UserError):  # It may have been deleted since.
        return agent.training_opponent
    return None


def predict(agent: Agent, position: NDArray, each_move: bool = False) -> PositionPrediction:
    """With `each_move`, also ask the critic for the value after every legal move."""
    _load_torch_if_needed(agent)
    player = without_search(agent)
    batch = position[:, None]
    policy, value = player.predict(batch)
    by_reflex = bool(player.by_reflex(batch)[0])
    if not player.has_critic:
        return PositionPrediction(policy[:, 0], None, by_reflex)
    values = move_values(player, position, _training_opponent(agent)) if each_move else None
    return PositionPrediction(policy[:, 0], float(value[0]), by_reflex, values)


def exact_values(agent: Agent, position: NDArray, job: Job) -> ExactValues:
    own_policy = None
    # The training opponent may be gone, and a user's code may fail in a later position.
    with suppress(UserError):
        own_policy = own_policy_value(without_search(agent), position, agent.training_opponent)
    return ExactValues(own_policy, solve(agent.board, position, job))


def decision_without_search(agent: Agent, position: NDArray) -> Decision:
    prediction = predict(agent, position)
    searches = agent.base is not None
    return Decision(prediction.policy, prediction.by_reflex and not searches)


def _search(
    player: SearchPlayer, position: NDArray, job: Job, should_stop: Callable[[], bool]
) -> SearchResult:
    def report(result: SearchResult, done: float) -> None:
        job.report(SearchProgress(result, done))

    return player.search(position, should_stop, report)


def choose_move(
    agent: Agent, position: NDArray, sample: bool, move_now: Callable[[], bool], job: Job
) -> tuple[int, Decision]:
    generator = np.random.default_rng()
    player = agent.player
    decision = decision_without_search(agent, position)
    if isinstance(player, SearchPlayer):
        result = _search(player, position, job, should_stop=lambda: job() or move_now())
        return player.choose(result, generator), decision._replace(search=result)

    weights = decision.policy if sample else player.choices_by(decision.policy)
    weights = np.asarray(weights, float)
    cell = generator.choice(len(weights), p=weights / weights.sum())
    return int(cell), decision


def search_for_overlay(agent: Agent, position: NDArray, job: Job) -> SearchProgress:
    """Search in a separate tree, so that a hint does not make the opponent stronger."""
    budget = agent.player.budget if isinstance(agent.player, SearchPlayer) else OVERLAY_BUDGET
    player = SearchPlayer.over(without_search(agent), budget)
    return SearchProgress(_search(player, position, job, should_stop=job), done=1.0)


def reviewer(board: Board) -> Agent:
    """`hard` judges every game, whoever played it."""
    return load_stored("hard", board)


def judge_variation(board: Board, position: NDArray, cell: int, job: Job) -> MoveJudgement:
    judge = reviewer(board)
    _load_torch_if_needed(judge)
    return judge_move(judge.player, position, cell, job)


def review_game(agent: Agent, record: Record, game_file: Path | None, job: Job) -> Review:
    """Return the stored review, or else search. `agent`'s critic is added for comparison."""
    judge = reviewer(record.board)
    if game_file and (stored := load_review(game_file, record, judge)):
        return stored
    critic_values = np.full(len(record.moves), np.nan)

    def report(so_far: Review) -> None:
        job.report(so_far._replace(critic=critic_values))
        _load_torch_if_needed(judge)  # The first report needs no network, so it is sent before.

    result = review(judge.player, record.positions, record.moves, job, report)
    player = without_search(agent)
    if player.has_critic:
        positions = np.stack(record.positions[:-1], axis=1)
        signs_for_x = np.where(x_to_move(positions), 1, -1)
        with suppress(UserError):
            critic_values = signs_for_x * player.predict(positions).value
    return result._replace(critic=critic_values)


def line_that_beats(agent: Agent, sides: str) -> tuple[str, list[int]] | None:
    """Return the first of `sides` that can beat the agent without its search, and the moves."""
    for side in sides:
        cells = find_defeat(without_search(agent), other_side(side).lower())
        if cells:
            return side, cells
    return None
