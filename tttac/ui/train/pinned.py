"""The pinned position: the agent's policy there, and its value beside the exact values."""

from dataclasses import dataclass
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.reactive import var

from tttac.agent.player import Player, Prediction
from tttac.evaluation.exact.policy_values import own_policy_value
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import switch_view
from tttac.game.record import Record
from tttac.game.solvers.proof import Solution
from tttac.support.errors import UserError
from tttac.ui.keys import cell_of_digit
from tttac.ui.panel import Follower, Panel
from tttac.ui.train.snapshot import KeptAgent, RunSnapshot
from tttac.ui.truth import solve
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.text import Piece, line, set_border_text, side_style

_HIGHLIGHT = "bold $accent"


def first_position(board: Board) -> Record:
    """A position in which X can make two threats at once, so that few moves are right.

    On the empty board many moves are equally good, and the policy there hardly changes.
    """
    k = board.k
    if board.rows == board.columns == k:
        # X has parts of the top row and the left column, and wins by playing where they meet.
        inner = range(1, k - 1)
        x_cells = [(0, i) for i in inner] + [(i, 0) for i in inner]
        o_cells = [(k - 1, i) for i in inner] + [(i, k - 1) for i in inner]
    else:
        # X is one stone short of a line that is open at both ends. O's stones are below it.
        length = max(board.rows, board.columns)
        across = (min(board.rows, board.columns) - 1) // 2
        first = (length - k + 3) // 2
        x_cells = [(across, first + i) for i in range(k - 2)]
        o_cells = [(across + 1, first + i) for i in range(k - 2)]
        if board.rows > board.columns:
            x_cells = [(row, column) for column, row in x_cells]
            o_cells = [(row, column) for column, row in o_cells]
    record = Record(board)
    for x_cell, o_cell in zip(x_cells, o_cells, strict=True):
        record.play(board.cell_at(*x_cell))
        record.play(board.cell_at(*o_cell))
    return record


class _Query(NamedTuple):
    agent: KeptAgent
    is_current: bool
    position: NDArray
    opponent: Player | None


class _QueryResult(NamedTuple):
    prediction: Prediction
    by_reflex: bool


def _predict(query: _Query) -> _QueryResult:
    player = query.agent.player
    positions = query.position[:, None]
    return _QueryResult(player.predict(positions), bool(player.by_reflex(positions)[0]))


def _exact_value(query: _Query) -> float | None:
    return own_policy_value(query.agent.player, query.position, query.opponent)


class PinnedPosition(Vertical, Panel):
    """Each figure is computed in the background, and is shown when it arrives."""

    snapshot: var[RunSnapshot | None] = var(None, init=False)
    shown_update: var[int | None] = var(None, init=False)  # None means the latest
    numpad = var(False, init=False)
    reading = var(Reading(), init=False)

    @dataclass
    class Changed(Message):
        position: NDArray

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.record = Record(CLASSIC)
        self._predictions = Follower(self, _predict, self._show_prediction)
        self._exact_values = Follower(self, _exact_value, self._show_exact_value)

    def compose(self) -> ComposeResult:
        yield BoardView(classes="panel")
        yield Gauge(classes="panel")

    def pin(self, record: Record) -> None:
        self.record = record
        self._position_changed()

    def play(self, cell: int | None) -> None:
        if cell is not None and self.record.advance(cell):
            self._position_changed()

    def play_digit(self, digit: int) -> None:
        self.play(cell_of_digit(digit, self.record.board, self.numpad))

    def take_back(self) -> None:
        self.pin(self.record.undone())

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self.play(event.cell)

    def _position_changed(self) -> None:
        board = self.record.board
        position = self.record.position
        side = self.record.mover
        set_border_text(self.query_one(Gauge), line("Critic: value for ", (side, side_style(side))))
        self.reading = Reading(note="working…")
        self.in_background("solve", lambda job: solve(board, position, job), self._show_solution)
        self._ask_the_agent()
        self.post_message(self.Changed(position))

    def _ask_the_agent(self) -> None:
        snapshot = self.snapshot
        position = self.record.position
        if snapshot is None or snapshot.settings.board != self.record.board:
            self.query_one(BoardView).show(Picture(self.record.board, switch_view(position)))
            return
        agent = snapshot.agents[snapshot.agent_index(self.shown_update)]
        query = _Query(agent, self.shown_update is None, position, snapshot.opponent)
        self._predictions.ask(query)
        self._exact_values.ask(query)

    watch_snapshot = watch_shown_update = watch_numpad = _ask_the_agent

    def watch_reading(self, reading: Reading) -> None:
        self.query_one(Gauge).show(reading)

    def _show_prediction(self, query: _Query, answer: _QueryResult | UserError) -> None:
        record = self.record
        if query.position is not record.position:
            return
        if isinstance(answer, UserError):
            marks = {}
            self.reading = self.reading._replace(critic=None, note="failed")
        else:
            policy, value = answer.prediction
            marks = policy_marks(record.position, policy[:, 0])
            gamma = query.agent.player.gamma
            self.reading = self.reading._replace(critic=float(value[0]), gamma=gamma)
        view = self.query_one(BoardView)
        last = record.moves[record.ply - 1] if record.ply else None
        stones = switch_view(record.position)
        view.show(Picture(record.board, stones, marks, last=last, numpad=self.numpad))
        by_reflex = isinstance(answer, _QueryResult) and answer.by_reflex
        set_border_text(view, self._title(query, by_reflex), "e edits · ← looks back")

    def _title(self, query: _Query, by_reflex: bool) -> Piece:
        updates = query.agent.updates
        if by_reflex and query.is_current:
            return "Reflex, not actor", _HIGHLIGHT
        if by_reflex:
            return f"Reflex, not actor, at {updates:,}", _HIGHLIGHT
        if not query.is_current:
            return f"At update {updates:,}", _HIGHLIGHT
        side = self.record.mover
        return line("Actor: where ", (side, side_style(side)), " moves")

    def _show_exact_value(self, query: _Query, value: float | UserError | None) -> None:
        if query.position is self.record.position:
            known = None if isinstance(value, UserError) else value
            self.reading = self.reading._replace(own_policy=known)

    def _show_solution(self, solution: Solution) -> None:
        self.reading = self.reading._replace(perfect=solution.best)
