"""All that the Play tab shows at one moment, and the words for it."""

from dataclasses import dataclass

from tttac.evaluation.review.judging import MoveJudgement, Review
from tttac.ui.keys import plays_by_digits
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.predictions import Appraisal, Exact, Searching
from tttac.ui.widgets.text import MUTED, Piece, line, short_name, side_style

CAPTIONS = {
    "policy": "policy: how the actor would move, in %",
    "value": "value after each move: −1 lost, +1 won",
    "advantage": "advantage: value of move − of position",
    "perfect": "perfect play, exact",
    "search": "search: each move's share of it, in %",
    "off": "hints off",
}
OVERLAYS = tuple(CAPTIONS)


@dataclass(frozen=True, eq=False)
class Scene:
    game: LiveGame
    overlay: str = OVERLAYS[0]
    cursor: int | None = None
    sampling: bool = False
    banner: str = ""
    # What is known of the position so far:
    appraisal: Appraisal | None = None
    exact: Exact | None = None
    searching: Searching | None = None
    failure: str = ""
    thinking: bool = False
    review: Review | None = None
    spotlight: bool = False
    """Whether the board shows what punishes the last move."""

    @property
    def hints(self) -> bool:
        return self.overlay != "off"

    @property
    def mistake(self) -> MoveJudgement | None:
        """The review's verdict on the last move, if it was a mistake."""
        ply = self.game.record.ply
        verdict = self.review.verdicts[ply - 1] if self.review and ply else None
        return verdict if verdict and verdict.mistake else None

    def next_mistake(self) -> int | None:
        """The ply after it: the one on the board, or the turning point, or the next in turn."""
        if self.review is None or self.review.turning_point is None:
            return None
        ply = self.game.record.ply
        if not self.spotlight:
            return ply if self.mistake and not self.game.at_end else self.review.turning_point + 1
        plies = [at for at, verdict in enumerate(self.review.verdicts, 1) if verdict.mistake]
        return next((later for later in plies if later > ply), plies[0])


def players(scene: Scene) -> Piece:
    game = scene.game
    person = "you" if len(game.names) == 1 else "player"
    x, o = (
        line((side, side_style(side)), " ", short_name(game.names.get(side, person)))
        for side in "XO"
    )
    return line(x, ("  vs  ", MUTED), o, " (sampling)" * scene.sampling)


def caption(scene: Scene, narrow: bool) -> str:
    game, overlay = scene.game, scene.overlay
    if scene.spotlight and scene.mistake:
        return "★ was better · 1 2 3… is what follows"
    if overlay in ("value", "advantage", "search") and not game.adviser.player.has_critic:
        return f"{overlay}: this agent has no critic"
    if overlay == "policy" and scene.appraisal and scene.appraisal.by_reflex:
        return "the reflex, not the actor, chooses here"
    if overlay in ("value", "advantage") and narrow:
        return f"{CAPTIONS[overlay].split(':')[0]}, in tenths"
    free = int((game.record.position == 0).sum())
    if overlay == "perfect" and scene.exact and len(scene.exact.solution.moves) < free:
        return "perfect play; ? is not proved"
    return CAPTIONS[overlay]


def turn(scene: Scene) -> Piece:
    game, record = scene.game, scene.game.record
    side = record.winner if record.over else record.mover
    if side is None:
        return "A draw.", "bold"
    alone = len(game.seats) == 1
    yours, style = alone and side not in game.seats, side_style(side)
    who = short_name(game.names[side]) if alone and not yours else side
    if record.over:
        return "You win!" if yours else f"{who} wins.", style
    if not scene.thinking:
        return f"Your move, as {side}" if yours else f"{who} to move", style
    if scene.searching is None:
        return f"{who} is thinking…", style
    filled = round(10 * min(scene.searching.done, 1))
    return line((f"{who} is thinking ", style), ("━" * filled, style), ("┄" * (10 - filled), MUTED))


def hint(scene: Scene, welcome: bool, room_needed: str) -> Piece:
    game = scene.game
    if scene.banner:
        return scene.banner, "$accent"
    if scene.thinking and game.adviser.base:
        return "Space makes it move now", "$accent"
    if scene.failure and game.agent_to_move:
        return "Enter tries again · v, Enter reloads it", "$accent"
    if scene.spotlight:
        return "j next mistake · [ ] step", MUTED
    if game.record.over:
        return "n new game · j mistakes · [ ] step", MUTED
    if game.watched:
        return "Space pauses or goes on · [ ] step", MUTED
    if not game.at_end:
        return "] steps on, or play a new move", MUTED
    if room_needed:
        return f"It scrolls; {room_needed} would show it all", MUTED
    if welcome:
        how = "Press 1–9" if plays_by_digits(game.board) else "Arrows, Enter"
        return f"{how} or click. t trains; ? helps", "$accent"
    return "x or o picks a side · t trains · ? helps", MUTED
