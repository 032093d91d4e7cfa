"""What a game does to the user's rating, and whom they should play next."""

from tttac.evaluation.player_rating import (
    after_game,
    neighbouring_level,
    opponent_rating,
    player_rating,
    suggested_opponent,
)
from tttac.storage.preferences import Preferences
from tttac.ui.play.live_game import GameResult, LiveGame
from tttac.ui.state import Shared

_SCORES = {"won": 1.0, "drew": 0.5, "lost": 0.0}


def why_unrated(game: LiveGame) -> str:
    """Return why a game against one agent cannot change the rating, or "" if it can."""
    if game.opponent is None or opponent_rating(game.opponent) is None:
        return "This opponent has no rating"
    if not game.counts:
        return "Unrated: not a new game"
    if game.hints_seen:
        return "Unrated: hints were shown"
    if game.undo_used:
        return "Unrated: undo was used"
    return ""


def record_result(shared: Shared, game: LiveGame) -> None:
    """If the game has just ended and counts, add it to the score and to the rating."""
    outcome = game.outcome
    opponent = game.opponent
    if outcome is None or opponent is None or not game.counts:
        return
    reason = why_unrated(game)
    game.counts = False

    def add(preferences: Preferences) -> None:
        preferences.add_to_score(opponent.name, game.board, outcome)
        preferences.ratings = after_game(
            preferences.ratings, opponent, _SCORES[outcome], had_help=bool(reason)
        )

    before = player_rating(shared.preferences.ratings, game.board).rating
    shared.remember(add)
    after = player_rating(shared.preferences.ratings, game.board).rating
    if reason:
        next_opponent = neighbouring_level(opponent, _SCORES[outcome])
    else:
        next_opponent = suggested_opponent(shared.preferences.ratings, game.board)
    game.result = GameResult(reason, round(before), round(after), next_opponent)
