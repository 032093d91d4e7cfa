"""The sentences beside the board: who plays, whose turn it is, and what the colours mean."""

from tttac.evaluation.display import signed
from tttac.evaluation.player_rating import opponent_rating, player_rating
from tttac.storage.preferences import Preferences
from tttac.support.colours import BLACK_STONE, WHITE_STONE, WOOD
from tttac.ui.keys import centre, plays_by_digits
from tttac.ui.play.key_hints import key_hint, key_hints
from tttac.ui.play.rating import why_unrated
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.text import MUTED, Piece, line, short_name, side_style

_OVERLAY_CAPTIONS = {
    "policy": "policy: how the actor would move",
    "value": "value after each move, from −1 (a loss) to +1 (a win)",
    "advantage": "advantage: a move's value minus the value of the position",
    "perfect": "perfect play, exact",
    "search": "search: each move's share of it",
}
_ACCENT = "$accent"
_PROGRESS_WIDTH = 8
_NAME_WIDTH_IN_REVIEW = 10


def percent(probability: float) -> str:
    """Format the probability of a move that was played, which is never called 0%."""
    return f"{probability:.0%}" if probability >= 0.01 else "<1%"


def player(state: PlayState, side: str, preferences: Preferences) -> Piece:
    """Return a side's stone and name, and then its rating or its accuracy."""
    game = state.game
    person = "you" if len(game.names) == 1 else "player"
    name = game.names.get(side, person)
    if state.review and state.review.progress == 1:
        name = short_name(name, _NAME_WIDTH_IN_REVIEW).ljust(_NAME_WIDTH_IN_REVIEW)
        note = f"{state.review.accuracy[side.lower()]:4.0%} accuracy"
    else:
        name = short_name(name)
        note = "(sampling)" if state.sampling and side in game.agents else ""
        note = note or _rating(state, side, preferences)
    words = line((side, side_style(side)), f" {name} ", (note, MUTED))
    if game.board.classic:
        return words
    colour = BLACK_STONE if side == "X" else WHITE_STONE
    return line((" ● ", f"{colour} on {WOOD}"), " ", words)


def _rating(state: PlayState, side: str, preferences: Preferences) -> str:
    """On 3×3, ratings are shown only to someone who has hidden the hints to earn one."""
    game = state.game
    if game.board.classic and state.hints:
        return ""
    if side in game.agents:
        rating = opponent_rating(game.agents[side])
        return "" if rating is None else f"(rating {rating})"
    own = player_rating(preferences.ratings, game.board)
    return f"(rating {own.rating:.0f})" if side == game.user_side and own.games else ""


def rating_status(state: PlayState) -> str:
    """Say whether the game is rated, or what it has done to the rating."""
    game = state.game
    if result := game.result:
        change = signed(result.rating_after - result.rating_before, digits=0)
        return result.why_unrated or f"Your rating: {result.rating_after} ({change})"
    is_against_level = game.opponent is not None and opponent_rating(game.opponent) is not None
    if not is_against_level or game.finished or (game.board.classic and state.hints):
        return ""
    if reason := why_unrated(game):
        return reason
    return "Press z for a rated game" if state.hints else "Rated game"


def turn(state: PlayState) -> Piece:
    game = state.game
    if state.exploration and not state.is_at_end_of_game:
        return _place_in_review(state)
    if game.record.over:
        return _result(state)
    side = game.record.mover
    style = side_style(side)
    if side == game.user_side:
        return f"Your move, as {side}", style
    who = short_name(game.names[side]) if game.user_side else side
    if not state.thinking:
        return f"{who} to move", style
    if state.search is None:
        return f"{who} is thinking…", style
    filled = round(_PROGRESS_WIDTH * min(state.search.done, 1))
    empty = _PROGRESS_WIDTH - filled
    return line((f"{who} is thinking ", style), ("━" * filled, style), ("┄" * empty, MUTED))


def _place_in_review(state: PlayState) -> Piece:
    if state.puzzle:
        side = state.game.record.mover
        words = ("solved", "bold") if state.puzzle.solved else (f"{side} to move", side_style(side))
        return line(("Puzzle: ", "bold $accent"), words)
    record = state.shown.record
    if record.winner:
        words = f"{record.winner} wins", side_style(record.winner)
    elif record.over:
        words = "a draw", "bold"
    else:
        words = f"{record.mover} to move", side_style(record.mover)
    if state.shown is not state.game:
        return line(("Variation: ", "bold $accent"), words)
    return line(f"After move {record.ply}: " if record.ply else "", words)


def _result(state: PlayState) -> Piece:
    game = state.game
    winner = game.record.winner
    if winner is None:
        return "A draw.", "bold"
    if game.user_side is None:
        return f"{winner} wins.", side_style(winner)
    if winner == game.user_side:
        return "You win!", "bold $success"
    return f"You lost to {short_name(game.names[winner])}.", "bold $error"


def advice(state: PlayState, is_newcomer: bool) -> list[Piece]:
    """Return the latest message, or else two lines on what to press."""
    game = state.game
    if state.message and state.exploration and state.message.count("\n") == 0:
        return [(state.message, _ACCENT), _review_keys(state)[0]]
    if state.message:
        return [(state.message, _ACCENT)]
    if state.thinking and game.shown_agent.base:
        return [("Space makes it move now", _ACCENT)]
    if state.error and game.agent_to_move:
        return [("Enter tries again", _ACCENT), ("v, then Enter, reloads it", _ACCENT)]

    if state.exploration:
        return _review_keys(state)

    style = MUTED
    if game.between_agents:
        lines = ["Space pauses or goes on", "[ and ] step through"]
    elif game.finished and not game.is_demonstration:
        lines = ["Play on from here, or press", "End to return to the review"]
    elif not game.at_end:
        lines = ["] steps forward,", "or play a new move"]
    else:
        lines = _how_to_move(state)
        if is_newcomer:
            style = _ACCENT
    return [(text, style) for text in lines]


def _review_keys(state: PlayState) -> list[Piece]:
    back = "escape", "back to the game"
    if state.puzzle and state.puzzle.solved:
        following = "finish" if state.puzzle.is_last else "next puzzle"
        return [key_hint("enter", following), key_hint(*back)]
    if state.puzzle:
        how = "Press 1–9 or click to move"
        if not plays_by_digits(state.game.board):
            how = "Click, or arrows and Enter"
        return [(how, MUTED), key_hints(("h", "answer"), ("r", "skip"), ("escape", "leave"))]
    if state.is_at_end_of_game and state.game.record.over:
        return _next_game_keys(state)

    if state.shown.record.over:
        return [key_hint("left", "back"), key_hint(*back)]
    if state.cursor is not None:
        return [("Arrows aim, Enter plays", MUTED), key_hint(*back)]
    if state.shown is not state.game:
        return [key_hints(("left", "back"), ("enter", "another move")), key_hint(*back)]
    steps = line(key_hint("left", ""), key_hint("right", "step"))
    if state.is_at_end_of_game:
        return [line(steps, "  ", key_hint("j", "mistakes")), key_hint("escape", "play on")]
    steps = line(steps, "  ", key_hints(("j", "next"), ("r", "try again")))
    if state.starred_cell is not None:
        return [steps, ("Click ★ to play it instead", MUTED)]
    if plays_by_digits(state.game.board):
        return [steps, ("1–9 or a click tries a move", MUTED)]
    return [steps, ("A click or Enter tries a move", MUTED)]


def _next_game_keys(state: PlayState) -> list[Piece]:
    game = state.game
    hints = [("n", "new game")]
    if game.result is None:
        return [key_hints(*hints)]
    next_opponent = game.result.next_opponent
    if next_opponent and game.opponent and next_opponent != game.opponent.name:
        hints.append(("equals_sign", f"play {next_opponent}"))
    lines: list[Piece] = [key_hints(*hints)]
    if state.hints and game.opponent and opponent_rating(game.opponent) is not None:
        lines.append(key_hint("z", "hide hints to get a rating"))
    elif len(hints) == 1 and not game.result.why_unrated:
        lines.append(("This level still suits you.", MUTED))
    return lines


def _how_to_move(state: PlayState) -> list[str]:
    board = state.game.board
    if not plays_by_digits(board):
        example = board.cell_name(centre(board))
        return ["Click, or arrows and Enter,", f"or type {example.upper()} or /{example}"]
    if state.hints:
        return ["Press 1–9 or click to move", "t trains an agent · ? helps"]
    return ["Press 1–9 or click to move", "z shows the hints again"]


def overlay_caption(state: PlayState) -> str:
    overlay = state.overlay
    needs_critic = overlay in ("value", "advantage", "search")
    if needs_critic and not state.shown.shown_agent.player.has_critic:
        return f"{overlay}: this agent has no critic"
    if overlay == "policy" and state.prediction and state.prediction.by_reflex:
        return "the reflex chooses here, not the actor: a line lacks one stone"
    if overlay == "perfect" and state.exact:
        proved = len(state.exact.solution.moves)
        free_cells = int((state.shown.record.position == 0).sum())
        if proved < free_cells:
            return f"perfect play: {proved} of {free_cells} moves could be proved"
    return _OVERLAY_CAPTIONS[overlay]
