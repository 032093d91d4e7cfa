"""How a game looks: the board with its overlay, and the panels beside it."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.reactive import var

from tttac.game.formats.notation import switch_view
from tttac.ui.play import scene as words
from tttac.ui.play.move_list import MoveList, Moves
from tttac.ui.play.panels import LastMovePanel, ReviewPanel, SearchPanel
from tttac.ui.play.scene import Scene
from tttac.ui.state import Shared
from tttac.ui.widgets.board import BoardView, Mark, Picture
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.marks import line_marks, policy_marks, proof_marks, search_marks, value_marks
from tttac.ui.widgets.text import Label, entitle, line, short_name, side_style


def _marks(scene: Scene) -> dict[int, Mark]:
    position, found = scene.game.record.position, scene.appraisal
    if scene.spotlight and (mistake := scene.mistake):
        return line_marks(position, mistake.line, mistake.best)
    if scene.overlay == "perfect" and scene.exact:
        return proof_marks(position, scene.exact.solution.moves)
    if found is None:
        return {}
    if scene.overlay == "policy":
        return policy_marks(position, found.policy)
    if scene.overlay == "search" and scene.searching:
        return search_marks(position, scene.searching.thought.shares, found.policy)
    if scene.overlay in ("value", "advantage") and found.move_values is not None:
        return value_marks(found.move_values - (found.value or 0) * (scene.overlay == "advantage"))
    return {}


class PlayView(Horizontal):
    scene: var[Scene | None] = var(None, always_update=True)

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self._shared, self._stale = shared, False

    def compose(self) -> ComposeResult:
        with Vertical(id="table", classes="panel"):
            yield Label(id="turn")
            yield BoardView(id="game")
            yield Label(id="hint")
        with Vertical(id="aside"):
            yield Gauge(classes="panel")
            yield Label(id="failure", classes="panel")
            yield SearchPanel(id="search", classes="panel")
            yield LastMovePanel(id="choice", classes="panel")
            yield ReviewPanel(id="review", classes="panel")
            yield MoveList(classes="panel")

    def watch_scene(self) -> None:
        """One key may change the scene several times; only the last is drawn."""
        self._stale = True
        self.check_idle()

    def on_board_view_refitted(self) -> None:
        self.watch_scene()

    def on_idle(self) -> None:
        if self._stale and self.scene and self.app.is_running:
            self._stale = False
            self._show(self.scene)

    def _show(self, scene: Scene) -> None:
        numpad = self._shared.preferences.numpad
        self.set_class(scene.game.board.columns > 10, "crowded")
        self._show_board(scene, numpad)
        self._show_gauge(scene)
        failure = self.query_one("#failure", Label)
        failure.display = bool(scene.failure)
        failure.show(scene.failure)
        entitle(failure, "The agent failed")
        search, review = self.query_one(SearchPanel), self.query_one(ReviewPanel)
        search.show(scene, numpad)
        review.show(scene, numpad)
        self.query_one(LastMovePanel).show(scene, numpad)
        # A short screen has room for one large panel below the gauge.
        large = scene.failure or search.display or review.has_class("explained")
        self.set_class(bool(large) and not scene.game.record.over, "full")
        self.set_class(bool(scene.failure or search.display), "no-review")
        self._show_moves(scene, numpad)

    def _show_board(self, scene: Scene, numpad: bool) -> None:
        record, view = scene.game.record, self.query_one("#game", BoardView)
        view.show(
            Picture(
                record.board,
                switch_view(record.position),
                _marks(scene),
                None if record.over or scene.spotlight else scene.cursor,
                record.moves[record.ply - 1] if record.ply else None,
                record.winning_cells,
                numpad,
            )
        )
        entitle(self.query_one("#table"), words.players(scene), words.caption(scene, view.narrow))
        self.query_one("#turn", Label).show(words.turn(scene))
        room = "{}×{}".format(*np.add(self.app.size, view.shortage)) if any(view.shortage) else ""
        welcome = not self._shared.preferences.welcomed
        self.query_one("#hint", Label).show(words.hint(scene, welcome, room))

    def _show_gauge(self, scene: Scene) -> None:
        gauge, agent, exact = self.query_one(Gauge), scene.game.adviser, scene.exact
        gauge.display = not scene.game.record.over  # which leaves its room to the review
        reading = Reading(note="hints off", unknown="")
        if scene.hints:
            reading = Reading(
                scene.appraisal.value if scene.appraisal else None,
                exact.own_policy if exact else None,
                exact.solution.best if exact else None,
                agent.player.gamma,
                note="…" if agent.player.has_critic else "no critic",
                unknown="not solved" if exact else "…",
            )
        gauge.show(reading)
        side = scene.game.record.mover
        title = line("Value for ", (side, side_style(side)), ", to move")
        name = short_name((agent.base or agent).name, 8)
        entitle(gauge, title, f"{name}, discount γ {agent.player.gamma:.3g}")

    def _show_moves(self, scene: Scene, numpad: bool) -> None:
        game, moves = scene.game, self.query_one(MoveList)
        verdicts = scene.review.verdicts if scene.review else ()
        moves.show(
            Moves(game.board, list(game.moves), game.record.ply, verdicts, numpad, scene.hints)
        )
        score = ""
        if len(game.seats) == 1:
            tally = self._shared.preferences.score_against(game.adviser.name, game.board)
            score = "won {} · drew {} · lost {}".format(*tally)
        entitle(moves, "Moves", score)
