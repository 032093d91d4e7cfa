"""The pinned position: the agent's policy there, and its value beside the exact ones."""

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
from tttac.ui.follower import Follower
from tttac.ui.keys import cell_of_digit
from tttac.ui.panel import Panel
from tttac.ui.train.snapshot import Frame, Snapshot
from tttac.ui.truth import solve
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.text import entitle, line, side_style

_WORKING, _STRESS = "working…", "bold $accent"


class Subject(NamedTuple):
    frame: Frame
    is_present: bool
    position: NDArray
    opponent: Player | None


class Choice(NamedTuple):
    prediction: Prediction
    by_reflex: bool


def _prediction(subject: Subject) -> Choice:
    player, positions = subject.frame.player, subject.position[:, None]
    return Choice(player.predict(positions), bool(player.by_reflex(positions)[0]))


def _exact_value(subject: Subject) -> float | None:
    return own_policy_value(subject.frame.player, subject.position, subject.opponent)


class PinnedPosition(Vertical, Panel):
    """Each figure is worked out in the background, and shown when it arrives."""

    snapshot: var[Snapshot | None] = var(None, init=False)
    scrubbed: var[int | None] = var(None, init=False)
    numpad = var(False, init=False)
    reading = var(Reading(), init=False)

    @dataclass
    class Changed(Message):
        position: NDArray

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.record = Record(CLASSIC)
        self._opinions = Follower(self, _prediction, self._show_opinion)
        self._exact_values = Follower(self, _exact_value, self._show_exact_value)
        self._awaited: set[str] = set()

    def compose(self) -> ComposeResult:
        yield BoardView(classes="panel")
        yield Gauge(classes="panel")

    def pin(self, board: Board, position: NDArray | None = None) -> None:
        self.record = Record(board, position)
        self._position_changed()

    def play(self, cell: int | None) -> None:
        if cell is not None and self.record.advance(cell):
            self._position_changed()

    def play_digit(self, digit: int) -> None:
        self.play(cell_of_digit(digit, self.record.board, self.numpad))

    def take_back(self) -> None:
        self.record = self.record.undone()
        self._position_changed()

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self.play(event.cell)

    def _position_changed(self) -> None:
        board, position, side = self.record.board, self.record.position, self.record.mover
        entitle(self.query_one(Gauge), line("Value for ", (side, side_style(side)), ", to move"))
        self._awaited = {"own_policy", "perfect"}
        self.reading = Reading(note=_WORKING, unknown=_WORKING)
        self.in_background("solve", lambda job: solve(board, position, job), self._show_solution)
        self._look_again()
        self.post_message(self.Changed(position))

    def _look_again(self) -> None:
        snapshot, board, position = self.snapshot, self.record.board, self.record.position
        if snapshot is None or snapshot.settings.board != board:
            self.query_one(BoardView).show(Picture(board, switch_view(position)))
            return
        frame = snapshot.frames[snapshot.frame_index(self.scrubbed)]
        subject = Subject(frame, self.scrubbed is None, position, snapshot.opponent)
        self._opinions.ask(subject)
        self._exact_values.ask(subject)

    watch_snapshot = watch_scrubbed = watch_numpad = _look_again

    def watch_reading(self, reading: Reading) -> None:
        self.query_one(Gauge).show(reading)

    def _show_opinion(self, subject: Subject, choice: Choice | UserError) -> None:
        (updates, player), is_present, position, _ = subject
        if position is not self.record.position:
            return
        view, marks = self.query_one(BoardView), {}
        title = line("Policy π now, in %" if is_present else (f"At update {updates:,}", _STRESS))
        if isinstance(choice, UserError):
            self.reading = self.reading._replace(critic=None, note="failed")
        else:
            policy, value = choice.prediction
            marks = policy_marks(position, policy[:, 0])
            self.reading = self.reading._replace(critic=float(value[0]), gamma=player.gamma)
            if choice.by_reflex:
                when = "" if is_present else f", at {updates:,}"
                title = line((f"Reflex, not actor{when}", _STRESS))
        last = self.record.moves[self.record.ply - 1] if self.record.ply else None
        view.show(
            Picture(player.board, switch_view(position), marks, last=last, numpad=self.numpad)
        )
        entitle(view, title, "e pin · ←→ scrub")

    def _show_exact_value(self, subject: Subject, value: float | UserError | None) -> None:
        if subject.position is self.record.position:
            known = None if isinstance(value, UserError) else value
            self.reading = self._arrived("own_policy")._replace(own_policy=known)

    def _show_solution(self, solution: Solution) -> None:
        self.reading = self._arrived("perfect")._replace(perfect=solution.best)

    def _arrived(self, figure: str) -> Reading:
        self._awaited.discard(figure)
        return self.reading._replace(unknown=_WORKING if self._awaited else Reading().unknown)
