"""How a game looks: the board with its heatmap, and the panels beside it."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tttac.game.formats.notation import switch_view
from tttac.game.solvers.proof import Proof
from tttac.ui.play import captions
from tttac.ui.play.key_hints import KeyHints
from tttac.ui.play.last_move_panel import LastMovePanel
from tttac.ui.play.move_list import MoveList, MoveListModel
from tttac.ui.play.review.panel import ReviewPanel
from tttac.ui.play.search_panel import SearchPanel
from tttac.ui.play.state import PlayState
from tttac.ui.state import Shared
from tttac.ui.widgets.board import BoardView, Mark, Picture
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.marks import policy_marks, proof_marks, search_marks, value_marks
from tttac.ui.widgets.text import PlainLabel, line, set_border_text, short_name, side_style


def _marks(state: PlayState) -> dict[int, Mark]:
    position = state.shown.record.position
    prediction = state.prediction
    if not state.shows_heatmap:
        return {}
    if state.overlay == "perfect" and state.exact:
        return proof_marks(position, state.exact.solution.moves)
    if prediction is None:
        return {}
    if state.overlay == "policy":
        return policy_marks(position, prediction.policy)
    if state.overlay == "search" and state.search:
        return search_marks(position, state.search.result.shares, prediction.policy)
    if prediction.move_values is None or prediction.value is None:
        return {}
    if state.overlay == "value":
        return value_marks(prediction.move_values)
    if state.overlay == "advantage":
        return value_marks(prediction.move_values - prediction.value)
    return {}


def _for_other_side(reading: Reading) -> Reading:
    critic = reading.critic
    own_policy = reading.own_policy
    perfect = reading.perfect
    return reading._replace(
        critic=None if critic is None else -critic,
        own_policy=None if own_policy is None else -own_policy,
        perfect=None if perfect is None else Proof(-perfect.outcome, perfect.plies),
    )


def _least_height(panel: Widget) -> int:
    """A panel has either a fixed height, or a minimum and a share of the rows that are left."""
    height = panel.styles.min_height or panel.styles.height
    return int(height.value) if height else 0


class PlayView(Horizontal):
    """The board has the whole height of the screen. Everything else is in a column beside it."""

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self._shared = shared
        self._state: PlayState | None = None
        self._is_stale = False

    def compose(self) -> ComposeResult:
        yield BoardView(id="game")
        with Vertical(id="aside"):
            with Vertical(id="status", classes="panel"):
                yield PlainLabel(id="players")
                yield PlainLabel(id="turn")
                yield KeyHints(id="advice")
            yield PlainLabel(id="caption")
            yield Gauge(id="gauge", classes="panel")
            yield PlainLabel(id="failure", classes="panel")
            yield SearchPanel(id="search", classes="panel")
            yield LastMovePanel(id="choice", classes="panel")
            yield ReviewPanel(id="review", classes="panel")
            yield MoveList(classes="panel")

    def show(self, state: PlayState) -> None:
        """One key may change the state several times, so it is drawn only when the view is idle."""
        self._state = state
        self._is_stale = True
        self.check_idle()

    def on_resize(self) -> None:
        self._is_stale = True

    def on_idle(self) -> None:
        if self._is_stale and self._state and self.app.is_running:
            self._is_stale = False
            self._draw(self._state)

    def _draw(self, state: PlayState) -> None:
        numpad = self._shared.preferences.numpad
        self._show_board(state, numpad)
        self._show_status(state)
        self._show_gauge(state)
        self._show_moves(state, numpad)
        failure = self.query_one("#failure", PlainLabel)
        failure.display = bool(state.error)
        failure.show(state.error)
        set_border_text(failure, "The agent failed")
        search = self.query_one(SearchPanel)
        search.show_state(state, numpad)
        review = self.query_one(ReviewPanel)
        review.show(state, numpad)
        self.query_one(LastMovePanel).show(state, numpad)
        self.set_class(not (state.hints or review.display or failure.display), "board-only")
        self._hide_panels_that_do_not_fit(state)

    def _hide_panels_that_do_not_fit(self, state: PlayState) -> None:
        """Hide the least important panels until the others have the rows that they need."""
        panels = self.query_one("#aside").children
        least_important_first = ["MoveList", "#choice", "#gauge"]
        if state.exploration:
            least_important_first = ["#choice", "#gauge", "#search", "MoveList", "#review"]
        for selector in least_important_first:
            needed = sum(_least_height(panel) for panel in panels if panel.display)
            if needed > self.size.height > 0:
                self.query_one(selector).display = False

    def _show_board(self, state: PlayState, numpad: bool) -> None:
        record = state.shown.record
        marks = _marks(state)
        cursor = None if record.over else state.cursor
        picture = Picture(
            record.board,
            switch_view(record.position),
            marks,
            cursor,
            last=record.moves[record.ply - 1] if record.ply else None,
            winning=record.winning_cells,
            numpad=numpad,
            line=state.mistake.line if state.mistake else (),
            starred=state.starred_cell,
            crossed=state.crossed_cells,
        )
        self.query_one("#game", BoardView).show(picture)

        caption = self.query_one("#caption", PlainLabel)
        caption.display = state.shows_heatmap and not state.exploration
        text = captions.overlay_caption(state)
        # Most cells of a large board have no number, so the one at the cursor is given here.
        if cursor in marks and not record.board.classic and (state.details or record.ply):
            text += f" ({record.board.cell_name(cursor)}: {marks[cursor].texts[0]})"
        caption.show(text)

    def _show_status(self, state: PlayState) -> None:
        preferences = self._shared.preferences
        players = [captions.player(state, side, preferences) for side in "XO"]
        self.query_one("#players", PlainLabel).show(*players)
        self.query_one("#turn", PlainLabel).show(captions.turn(state))
        is_newcomer = not preferences.welcomed
        self.query_one("#advice", PlainLabel).show(*captions.advice(state, is_newcomer))

        game = state.game
        score = ""
        if game.user_side:
            won, drew, lost = preferences.score_against(game.shown_agent.name, game.board)
            if won or drew or lost:
                score = f"won {won} · drew {drew} · lost {lost}"
        set_border_text(self.query_one("#status"), captions.rating_status(state), score)

    def _show_gauge(self, state: PlayState) -> None:
        agent = state.shown.shown_agent
        exact = state.exact if state.details else None
        reading = Reading(
            critic=state.prediction.value if state.prediction else None,
            own_policy=exact.own_policy if exact else None,
            perfect=exact.solution.best if exact else None,
            gamma=agent.player.gamma,
            note="…" if agent.player.has_critic else "",
        )
        rows = [
            agent.player.has_critic,
            reading.own_policy is not None,
            reading.perfect is not None,
        ]
        gauge = self.query_one("#gauge", Gauge)
        # A review has a gauge of its own, so there this one is a detail.
        is_wanted = state.details and not state.puzzle if state.exploration else True
        gauge.display = is_wanted and state.hints and any(rows) and not state.shown.record.over

        mover = state.shown.record.mover
        side = state.point_of_view if state.exploration else mover
        gauge.show(reading if side == mover else _for_other_side(reading))
        title = line("Value for ", (side, side_style(side)), ", to move" if side == mover else "")
        if state.details:
            name = short_name((agent.base or agent).name, 8)
            set_border_text(gauge, title, f"{name}, discount γ {agent.player.gamma:.3g}")
            gauge.styles.height = 4 + sum(rows)  # the border, the scale and its marks, the legend
        else:
            set_border_text(gauge, title, "−1 a loss, +1 a win")
            gauge.styles.height = 3

    def _show_moves(self, state: PlayState, numpad: bool) -> None:
        shown = state.shown
        is_variation = shown is not state.game
        model = MoveListModel(
            shown.board,
            list(shown.moves),
            shown.record.ply,
            state.judgements if state.exploration else (),
            numpad,
            show_reasons=state.hints or state.exploration is not None,
            variation_start=state.game.record.ply if is_variation else None,
        )
        move_list = self.query_one(MoveList)
        move_list.display = bool(shown.moves) and not state.puzzle  # It would tell the answer.
        move_list.show(model)
        set_border_text(move_list, "Moves, with the variation" if is_variation else "Moves")
