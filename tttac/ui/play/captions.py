"""The sentences beside the board: who plays, whose turn it is, and what the colours mean."""

from tttac.ui.keys import centre, plays_by_digits
from tttac.ui.palette import BLACK_STONE, WHITE_STONE, WOOD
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


def percent(probability: float) -> str:
    """Format the probability of a move that was played, which is never called 0%."""
    return f"{probability:.0%}" if probability >= 0.01 else "<1%"


def player(state: PlayState, side: str) -> Piece:
    """Return a side's name, after its stone on a board that has stones."""
    game = state.game
    person = "you" if len(game.names) == 1 else "player"
    name = line((side, side_style(side)), " ", short_name(game.names.get(side, person)))
    if state.sampling and side in game.agents:
        name = line(name, (" (sampling)", MUTED))
    if game.board.classic:
        return name
    colour = BLACK_STONE if side == "X" else WHITE_STONE
    return line((" ● ", f"{colour} on {WOOD}"), " ", name)


def turn(state: PlayState) -> Piece:
    game = state.game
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
    if state.message:
        return [(state.message, _ACCENT)]
    if state.thinking and game.shown_agent.base:
        return [("Space makes it move now", _ACCENT)]
    if state.error and game.agent_to_move:
        return [("Enter tries again", _ACCENT), ("v, then Enter, reloads it", _ACCENT)]

    style = MUTED
    if state.showing_refutation:
        lines = ["j goes to the next mistake", "[ and ] step through"]
    elif game.record.over:
        lines = ["n new game · j mistakes", "[ and ] step through"]
    elif game.between_agents:
        lines = ["Space pauses or goes on", "[ and ] step through"]
    elif not game.at_end:
        lines = ["] steps forward,", "or play a new move"]
    else:
        lines = _how_to_move(state)
        if is_newcomer:
            style = _ACCENT
    return [(text, style) for text in lines]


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
    if state.showing_refutation and state.mistake:
        return "★ was better; 1 2 3… is what follows the move"
    needs_critic = overlay in ("value", "advantage", "search")
    if needs_critic and not state.game.shown_agent.player.has_critic:
        return f"{overlay}: this agent has no critic"
    if overlay == "policy" and state.prediction and state.prediction.by_reflex:
        return "the reflex chooses here, not the actor: a line lacks one stone"
    if overlay == "perfect" and state.exact:
        proved = len(state.exact.solution.moves)
        free_cells = int((state.game.record.position == 0).sum())
        if proved < free_cells:
            return f"perfect play: {proved} of {free_cells} moves could be proved"
    return _OVERLAY_CAPTIONS[overlay]
