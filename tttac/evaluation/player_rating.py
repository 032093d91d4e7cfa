"""The rating of the person who plays, and the level to suggest to them.

Ratings are plain data that JSON can hold, with one entry for each kind of board:
`{"k5": {"rating": 1040.0, "games": 7}}`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tttac.evaluation.agents import Agent
from tttac.game.board import Board
from tttac.storage.agents_by_name import BUILT_IN_PREFIX, built_in_name, is_built_in
from tttac.storage.levels import (
    SEARCH_BUDGET,
    SEARCHING_LEVEL,
    board_kind,
    level_rating,
    same_level,
)
from tttac.storage.names import LADDER, LEVELS

_STARTING_LEVEL = "level2"  # A new player has this level's rating.
# Elo's K factor is the most that one game can change a rating. It is large at first, so that a
# few games find the right level, and it shrinks with each game.
_FIRST_K = 400
_K_DECAY = 0.85
_FINAL_K = 40
_MAX_RATING = 10_000


class PlayerRating(NamedTuple):
    rating: float
    games: int  # the number of rated games behind it


def player_rating(ratings: Mapping[str, Any], board: Board) -> PlayerRating:
    """Return the rating for this kind of board. A missing or damaged entry is a new player's."""
    match ratings.get(board_kind(board)):
        case {"rating": int() | float() as rating, "games": int(games)}:
            if abs(rating) < _MAX_RATING and games >= 0:
                return PlayerRating(rating, games)
    return PlayerRating(_ladder_ratings(board)[_STARTING_LEVEL], games=0)


def _level_name(agent: Agent) -> str | None:
    """Return the name under which a level is rated, or None for any other agent."""
    name = agent.name.removeprefix(BUILT_IN_PREFIX)
    if name == f"{SEARCHING_LEVEL}+{SEARCH_BUDGET}":
        name = SEARCHING_LEVEL
    return name if is_built_in(agent.player) and name in (*LEVELS, *LADDER) else None


def opponent_rating(opponent: Agent) -> int | None:
    """Return a level's rating on the agent's board. Other agents have none."""
    name = _level_name(opponent)
    return None if name is None else level_rating(name, opponent.board)


def after_game(
    ratings: Mapping[str, Any], opponent: Agent, score: float, had_help: bool
) -> dict[str, Any]:
    """Return the ratings after a game. `score` is 1 if the person won, ½ for a draw, or else 0.

    A game counts only if it was against a level, and played without hints or undo (`had_help`).
    """
    opponents = opponent_rating(opponent)
    if had_help or opponents is None:
        return dict(ratings)
    rating, games = player_rating(ratings, opponent.board)
    expected_score = 1 / (1 + 10 ** ((opponents - rating) / 400))
    k_factor = max(_FIRST_K * _K_DECAY ** min(games, 100), _FINAL_K)
    new_rating = round(rating + k_factor * (score - expected_score), 1)
    entry = PlayerRating(new_rating, games + 1)._asdict()
    return {**ratings, board_kind(opponent.board): entry}


def suggested_opponent(ratings: Mapping[str, Any], board: Board) -> str:
    """Return the name that loads the level whose rating is nearest to the person's."""
    rating = player_rating(ratings, board).rating
    levels = _ladder_ratings(board)
    return built_in_name(min(levels, key=lambda name: abs(levels[name] - rating)))


def neighbouring_level(opponent: Agent, score: float) -> str | None:
    """Return the level above a beaten one, or the level below one that won, if there is any.

    This suggests an opponent after a game that did not change the rating.
    """
    name = _level_name(opponent)
    if name is None or score == 0.5:
        return None
    levels: tuple[str, ...] = LADDER
    if opponent.board.classic and name in LEVELS:
        levels = LEVELS
    else:
        name = same_level(name, opponent.board)
    index = levels.index(name) + (1 if score == 1 else -1)
    return built_in_name(levels[index]) if 0 <= index < len(levels) else None


def _ladder_ratings(board: Board) -> dict[str, int]:
    return {name: level_rating(name, board) or 0 for name in LADDER}
