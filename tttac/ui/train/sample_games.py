"""Games that the current network plays for the user to watch. It does not learn from them."""

from collections import Counter, deque
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC
from tttac.game.formats.notation import switch_view
from tttac.game.record import Record
from tttac.support.errors import UserError
from tttac.ui.keys import moved
from tttac.ui.panel import Follower, Panel
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.text import MUTED, PlainLabel, line, side_style

_SECONDS_PER_MOVE = 0.4
_TICKS_AFTER_A_GAME = 3  # A finished game stays on the board for this many ticks of the timer.
_GAMES_COUNTED = 10


class _MoveRequest(NamedTuple):
    player: Player
    position: NDArray
    generator: np.random.Generator


def _choose_move(request: _MoveRequest) -> int:
    return int(request.player.move(request.position[:, None], request.generator)[0])


def _rival_of(snapshot: RunSnapshot) -> Player | None:
    """The training opponent, or None if the network plays both sides.

    A user's function is not asked for moves here, because that could change its later answers.
    """
    opponent = snapshot.opponent
    return None if opponent is None or opponent.may_vary else opponent


def games_title(snapshot: RunSnapshot | None) -> str:
    if snapshot and _rival_of(snapshot):
        return "It plays its training opponent"
    return "It plays against itself"


class SampleGames(Vertical, Panel):
    """The network makes its likeliest moves, as it does when its strength is measured."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.snapshot: RunSnapshot | None = None
        self.record = Record(CLASSIC)
        self._winners: deque[str | None] = deque(maxlen=_GAMES_COUNTED)
        self._generator = np.random.default_rng(0)
        self._network_side = "X"  # when it has a rival
        self._ticks_since_the_end = 0
        self._moves = Follower(self, _choose_move, self._play)

    def compose(self) -> ComposeResult:
        yield BoardView()
        yield PlainLabel()

    def on_mount(self) -> None:
        self._timer = self.set_interval(_SECONDS_PER_MOVE, self._tick, pause=True)

    def set_playing(self, playing: bool) -> None:
        if playing:
            self._timer.resume()
        else:
            self._timer.pause()

    def reset(self, snapshot: RunSnapshot) -> None:
        """Forget the games of the run before this one."""
        self.snapshot = snapshot
        self._winners.clear()
        self._start_game(snapshot)

    def _start_game(self, snapshot: RunSnapshot) -> None:
        self.record = Record(snapshot.settings.board)
        self._ticks_since_the_end = 0
        seat = snapshot.settings.seat
        if seat == "both":
            self._network_side = "O" if self._network_side == "X" else "X"
        else:
            self._network_side = seat.upper()
        self._redraw(snapshot)

    def _tick(self) -> None:
        snapshot = self.snapshot
        if snapshot is None or snapshot.settings.board != self.record.board:
            return
        if self.record.ply == 0 and _rival_of(snapshot) is None:
            # The first move is random and near the centre. Otherwise every game would be the same.
            down, right = self._generator.integers(-1, 2, size=2).tolist()
            self.record.play(moved(None, down, right, self.record.board))
            self._redraw(snapshot)
        elif not self.record.over:
            player = self._player_to_move(snapshot)
            self._moves.ask(_MoveRequest(player, self.record.position, self._generator))
        elif self._ticks_since_the_end < _TICKS_AFTER_A_GAME:
            self._ticks_since_the_end += 1
        else:
            self._start_game(snapshot)

    def _player_to_move(self, snapshot: RunSnapshot) -> Player:
        rival = _rival_of(snapshot)
        if rival and self.record.mover != self._network_side:
            return rival
        return snapshot.agents[-1].player

    def _play(self, request: _MoveRequest, cell: int | UserError) -> None:
        if isinstance(cell, UserError):  # A user's Model failed. The run reports that itself.
            return
        if self.snapshot and request.position is self.record.position:
            self.record.play(cell)
            if self.record.over:
                self._winners.append(self._winner_in_words(self.snapshot))
            self._redraw(self.snapshot)

    def _winner_in_words(self, snapshot: RunSnapshot) -> str | None:
        winner = self.record.winner
        if winner and _rival_of(snapshot):
            return "won" if winner == self._network_side else "lost"
        return f"{winner} won" if winner else None

    def _redraw(self, snapshot: RunSnapshot) -> None:
        record = self.record
        last = record.moves[-1] if record.moves else None
        stones = switch_view(record.position)
        picture = Picture(record.board, stones, last=last, winning=record.winning_cells)
        self.query_one(BoardView).show(picture)

        if record.over and record.winner:
            now = (f"{record.winner} wins.", side_style(record.winner))
        elif record.over:
            now = ("A draw.", "bold")
        elif _rival_of(snapshot):
            now = (f"It is {self._network_side}.", side_style(self._network_side))
        else:
            now = (f"{record.mover} moves.", MUTED)
        self.query_one(PlainLabel).show(line(now, (self._recent_results(), MUTED)))

    def _recent_results(self) -> str:
        counts = Counter(winner or "drawn" for winner in self._winners)
        if not counts:
            return ""
        results = ", ".join(f"{result} {count}" for result, count in sorted(counts.items()))
        return f" Lately: {results}"
