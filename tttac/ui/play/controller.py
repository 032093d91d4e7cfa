"""Runs one game: it makes the moves, asks the agents for theirs, and computes the hints."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from textual.app import ComposeResult
from textual.message import Message
from textual.timer import Timer

from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.panel import Panel, sentence
from tttac.ui.play import predictions
from tttac.ui.play.live_game import Decision, LiveGame
from tttac.ui.play.predictions import ExactValues, PositionPrediction, SearchProgress
from tttac.ui.play.review.explorer import Explorer
from tttac.ui.play.state import PlayState
from tttac.ui.play.view import PlayView
from tttac.ui.state import Shared

AUTOPLAY_SECONDS = 0.8  # between the moves of a game that plays by itself
_SAME_FRAME_SECONDS = 0.008  # A result this quick is drawn together with the move that caused it.


class GameController(Panel):
    @dataclass
    class Changed(Message):
        """The game has changed, and should be saved."""

        game: LiveGame

    def __init__(self, shared: Shared, game: LiveGame) -> None:
        super().__init__()
        self.state = PlayState(game, hints=shared.preferences.hints)
        self.explorer = Explorer(self)
        self._view = PlayView(shared)
        self._autoplay_timer: Timer | None = None
        self._move_now = Event()
        self._premoves: deque[int] = deque()  # the moves made before the agent had answered

    @property
    def game(self) -> LiveGame:
        return self.state.game

    def compose(self) -> ComposeResult:
        yield self._view

    def update_state(self, **changes: Any) -> None:
        """Change some fields of the state, and draw it."""
        self.state = replace(self.state, **changes)
        shows_hints = self.state.hints or self.state.exploration
        if shows_hints and self.game.begun and not self.game.finished:
            self.game.hints_seen = True
        self._view.show(self.state)

    def say(self, message: str) -> None:
        self.update_state(message=message)

    def begin(self, game: LiveGame, message: str = "", reviewed: bool = False) -> None:
        cursor = None if keys.plays_by_digits(game.board) else keys.centre(game.board)
        self._forget_position(
            game=game, cursor=cursor, message=message, exploration=None, showing_refutation=False
        )
        self._premoves.clear()
        for group in ("review", "judge", "defeat"):
            self.cancel_job(group)
        self.set_autoplay(game.plays_by_itself)
        if self.app.screen.is_mounted or game.shown_agent.player.is_tabular:
            self.start_turn()
        else:  # Loading torch now would delay the first frame.
            self.call_after_refresh(self.start_turn)
        if reviewed or (game.finished and not game.is_demonstration):
            self.explorer.open()

    # Moves

    def play(self, cell: int) -> None:
        """Make a person's move. On the turn of an agent that has stopped, ask it again instead."""
        record = self.game.record
        continues_the_game = self.state.is_at_end_of_game and cell != self.state.starred_cell
        if self.state.exploration and not continues_the_game:
            self.set_autoplay(False)
            self.explorer.play(cell)
        elif self.state.thinking:
            if not (self.game.shown_agent.base or self.game.between_agents):
                self._premoves.append(cell)
        elif self.game.agent_to_move:
            self._ask_agent()
        elif record.over:
            return
        elif record.position[cell]:
            self._premoves.clear()
            self.say("That cell is taken.")
        else:
            self.cancel_job("defeat")
            self.say("")
            self._make_move(cell)

    def move_now(self) -> None:
        """End the agent's search."""
        self._move_now.set()

    def go_to(self, ply: int) -> None:
        self._premoves.clear()
        self.cancel_job("defeat")
        if self.state.exploration:
            self.explorer.go_to(ply)
            return
        self.game.record.go_to(ply)
        if self.game.at_end or not self.game.is_demonstration:
            self.say("")
        self._game_changed()

    def leave_review(self) -> None:
        """Go back to playing an unfinished game, at its last move."""
        if self.state.exploration:
            self.explorer.close()
            self.go_to(len(self.game.moves))

    def _make_move(self, cell: int, decision: Decision | None = None) -> None:
        self.explorer.close()
        self.game.play(cell, decision)
        self._game_changed()

    def _game_changed(self) -> None:
        self.post_message(self.Changed(self.game))
        if self.game.record.over:
            self._premoves.clear()
            self.explorer.open()
        self.start_turn()

    def _forget_position(self, **changes: Any) -> None:
        for group in ("move", "prediction", "exact", "search"):
            self.cancel_job(group)
        self.update_state(
            prediction=None, exact=None, search=None, error="", thinking=False, **changes
        )

    def start_turn(self) -> None:
        """The position has changed, so let whoever is next move."""
        self._forget_position()
        game = self.game
        position = game.record.position
        if game.agent_to_move and self.state.is_at_end_of_game and not game.between_agents:
            self._ask_agent()
        elif self._premoves and not self.state.exploration:
            self.play(self._premoves.popleft())
        if game.record.position is position:  # Otherwise, a quick move has started another turn.
            self._compute_hints()

    def _ask_agent(self) -> None:
        self._move_now = Event()
        # These two would take processor time from the agent.
        self.cancel_job("exact")
        self.cancel_job("search")
        self.update_state(thinking=True, search=None, error="")
        work = partial(
            predictions.choose_move,
            self.game.shown_agent,
            self.game.record.position,
            self.state.sampling,
            self._move_now.is_set,
        )
        self.in_background(
            "move",
            work,
            lambda choice: self._make_move(*choice),
            progress=self._show_search_progress,
            failed=self.stop_with_error,
            patience=_SAME_FRAME_SECONDS,
        )

    def stop_with_error(self, error: UserError) -> None:
        self._premoves.clear()
        self.set_autoplay(False)
        self.update_state(error=sentence(error), thinking=False, message="")

    @property
    def autoplaying(self) -> bool:
        return self._autoplay_timer is not None

    def set_autoplay(self, on: bool) -> None:
        """Autoplay replays the recorded moves. Two agents then play on."""
        if self._autoplay_timer:
            self._autoplay_timer.stop()
        self._autoplay_timer = self.set_interval(AUTOPLAY_SECONDS, self._autoplay) if on else None

    def _autoplay(self) -> None:
        if not self.game.at_end:
            self.go_to(self.game.record.ply + 1)
        elif not self.game.agent_to_move:
            self.set_autoplay(False)
        elif not self.state.thinking:
            self._ask_agent()

    # Hints

    def change_hints(self, **changes: Any) -> None:
        """Change which hints are shown, and compute what they need."""
        self.update_state(**changes)
        if not self.state.hints:
            for group in ("prediction", "exact", "search"):
                self.cancel_job(group)
            if not self.game.finished:  # The review of an unfinished game is a hint too.
                self.leave_review()
        self._compute_hints()

    def _compute_hints(self) -> None:
        """Compute whatever the screen still lacks, beginning with the agent's prediction."""
        if not self.state.hints or self.state.puzzle:
            return
        self._compute_last_decision()
        if self.state.shown.record.over:
            return
        prediction = self.state.prediction
        each_move = self.state.overlay in ("value", "advantage")
        if prediction is not None and (prediction.move_values is not None or not each_move):
            self._compute_slow_hints()
            return
        agent = self.state.shown.shown_agent
        position = self.state.shown.record.position
        self.in_background(
            "prediction",
            lambda _: predictions.predict(agent, position, each_move),
            self._show_prediction,
            failed=self._show_hint_error,
            patience=_SAME_FRAME_SECONDS,
        )

    def _show_prediction(self, prediction: PositionPrediction) -> None:
        self.update_state(prediction=prediction)
        self.call_after_refresh(self._compute_slow_hints)  # Starting now would delay this frame.

    def _show_hint_error(self, error: UserError) -> None:
        self.update_state(error=sentence(error))
        self.call_after_refresh(self._compute_slow_hints)

    def _compute_slow_hints(self) -> None:
        """Run the search first and the solver after it, so that they do not compete."""
        state = self.state
        if state.thinking or not state.hints or state.shown.record.over:
            return
        agent = self.state.shown.shown_agent
        position = self.state.shown.record.position
        wants_search = state.overlay == "search" and agent.player.has_critic and not state.error
        has_searched = state.search is not None and state.search.done == 1
        if wants_search and not has_searched:
            self.cancel_job("exact")
            self.in_background(
                "search",
                partial(predictions.search_for_overlay, agent, position),
                self._show_search_result,
                progress=self._show_search_progress,
                failed=self._show_hint_error,
            )
            return

        self.cancel_job("search")
        wants_exact = state.details or state.overlay == "perfect"
        if wants_exact and state.exact is None and not self.is_busy("exact"):
            work = partial(predictions.exact_values, agent, position)
            self.in_background("exact", work, self._show_exact_values)

    def _show_search_progress(self, search: SearchProgress) -> None:
        # Only the final result may say that the search is done.
        self.update_state(search=search._replace(done=min(search.done, 0.99)))

    def _show_search_result(self, search: SearchProgress) -> None:
        self.update_state(search=search)
        self._compute_slow_hints()

    def _show_exact_values(self, exact: ExactValues) -> None:
        self.update_state(exact=exact)

    def _compute_last_decision(self) -> None:
        """A move from an earlier launch, or from a demonstration, has no policy stored with it."""
        move = self.game.last_agent_move()
        if move is None or move.decision is not None:
            return
        agent = self.game.agents[move.side]

        def show(decision: Decision) -> None:
            move.decision = decision
            self.update_state()

        self.in_background(
            "decision",
            lambda _: predictions.decision_without_search(agent, move.position),
            show,
            failed=lambda _: None,  # The panel of the last move is then left out.
        )
