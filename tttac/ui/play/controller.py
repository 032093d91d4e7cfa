"""The course of one game: moves, the agents' answers, and what is worked out about it."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

from textual.app import ComposeResult
from textual.message import Message
from textual.reactive import var
from textual.timer import Timer

from tttac.evaluation.review.judging import Review
from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.guard import sentence
from tttac.ui.panel import Panel
from tttac.ui.play import predictions as thinking
from tttac.ui.play.game_store import as_game
from tttac.ui.play.live_game import Grounds, LiveGame
from tttac.ui.play.predictions import Appraisal, Exact, Searching
from tttac.ui.play.scene import Scene
from tttac.ui.play.view import PlayView
from tttac.ui.state import Shared

WATCHING_PACE = 0.8  # seconds between the moves of a game that plays by itself
_PATIENCE = 0.008  # an answer this quick is drawn together with the move that asked for it


class Table(Panel):
    @dataclass
    class Changed(Message):
        """A move has been made or stepped over."""

        game: LiveGame

    scene: var[Scene] = var(Scene, init=False)  # type: ignore[arg-type]

    def __init__(self, shared: Shared, game: LiveGame) -> None:
        super().__init__()
        self._view = PlayView(shared)
        self.set_reactive(Table.scene, Scene(game))
        self._timer: Timer | None = None
        self._hurry = Event()
        self._early: deque[int] = deque()  # moves made before the agent had answered

    @property
    def game(self) -> LiveGame:
        return self.scene.game

    def compose(self) -> ComposeResult:
        yield self._view

    def watch_scene(self, scene: Scene) -> None:
        self._view.scene = scene

    def say(self, banner: str) -> None:
        self.scene = replace(self.scene, banner=banner)

    def begin(self, game: LiveGame, banner: str = "", reviewed: bool = False) -> None:
        cursor = None if keys.plays_by_digits(game.board) else keys.centre(game.board)
        self.scene = Scene(game, self.scene.overlay, cursor, self.scene.sampling, banner)
        self._early.clear()
        self.cancel_job("review")
        self.cancel_job("defeat")
        self.run_by_itself(game.plays_by_itself)
        if self.app.screen.is_mounted or game.adviser.player.is_tabular:
            self._arrive()
        else:  # loading torch would hold up the first frame
            self.call_after_refresh(self._arrive)
        if reviewed or game.finished:
            self.review()

    # Moves

    def play(self, cell: int) -> None:
        """A person's move. On an agent's turn it prods the agent."""
        record = self.game.record
        if self.scene.thinking:
            if not (self.game.adviser.base or self.game.watched):
                self._early.append(cell)
        elif self.game.agent_to_move:
            self._ask_agent()
        elif not record.over and record.position[cell]:
            self._early.clear()
            self.say("That cell is taken.")
        elif not record.over:
            self.cancel_job("defeat")
            self.say("")
            self._make(cell)

    def move_now(self) -> None:
        self._hurry.set()

    def go_to(self, ply: int, spotlight: bool = False) -> None:
        self._early.clear()
        self.cancel_job("defeat")
        self.game.record.go_to(ply)
        banner = self.scene.banner * (self.game.scripted and not self.game.at_end)
        self.scene = replace(self.scene, spotlight=spotlight, banner=banner)
        self.post_message(self.Changed(self.game))
        self._arrive()

    def _make(self, cell: int, grounds: Grounds | None = None) -> None:
        self.game.play(cell, grounds)
        self.cancel_job("review")
        self.scene = replace(self.scene, review=None, spotlight=False)
        self.post_message(self.Changed(self.game))
        if self.game.record.over:
            self._early.clear()
            self.review()
        self._arrive()

    def _arrive(self) -> None:
        """The position has changed: forget the last one, and let whoever is next move."""
        for group in ("move", "appraisal", "exact", "search"):
            self.cancel_job(group)
        self.scene = replace(
            self.scene, appraisal=None, exact=None, searching=None, failure="", thinking=False
        )
        game, position = self.game, self.game.record.position
        if game.agent_to_move and game.at_end and not game.watched:
            self._ask_agent()
        elif self._early:
            self.play(self._early.popleft())
        if game.record.position is position:  # or else a quick move has seen to it
            self._study()

    def _ask_agent(self) -> None:
        agent, position, self._hurry = self.game.adviser, self.game.record.position, Event()
        self.cancel_job("exact")  # either would take the processor from the agent
        self.cancel_job("search")
        self.scene = replace(self.scene, thinking=True, searching=None, failure="")
        work = partial(
            thinking.choose_move, agent, position, self.scene.sampling, self._hurry.is_set
        )
        self.in_background(
            "move",
            work,
            lambda choice: self._make(*choice),
            self._searched,
            self.fail,
            patience=_PATIENCE,
        )

    def fail(self, error: UserError) -> None:
        self._early.clear()
        self.run_by_itself(False)
        self.scene = replace(self.scene, failure=sentence(error), thinking=False, banner="")

    @property
    def running(self) -> bool:
        return self._timer is not None

    def run_by_itself(self, running: bool) -> None:
        """Replay the moves that there are; two agents then play on."""
        if self._timer:
            self._timer.stop()
        self._timer = self.set_interval(WATCHING_PACE, self._next_move) if running else None

    def _next_move(self) -> None:
        if not self.game.at_end:
            self.go_to(self.game.record.ply + 1)
        elif not self.game.agent_to_move:
            self.run_by_itself(False)
        elif not self.scene.thinking:
            self._ask_agent()

    # What is shown beside them

    def show_overlay(self, overlay: str) -> None:
        self.scene = replace(self.scene, overlay=overlay, spotlight=False)
        self._study()

    def _study(self) -> None:
        """Work out whatever the overlay still lacks."""
        scene, agent, position = self.scene, self.game.adviser, self.game.record.position
        if not scene.hints:
            return
        self._recall_last_move()
        if self.game.record.over:
            return
        each_move = scene.overlay in ("value", "advantage")
        if scene.appraisal is None or (each_move and scene.appraisal.move_values is None):
            self.in_background(
                "appraisal",
                lambda _: thinking.appraise(agent, position, each_move),
                self._appraised,
                failed=self._appraisal_failed,
                patience=_PATIENCE,
            )
        else:
            self._look_deeper()

    def _appraised(self, appraisal: Appraisal) -> None:
        self.scene = replace(self.scene, appraisal=appraisal)
        self.call_after_refresh(self._look_deeper)  # it would slow the frame

    def _appraisal_failed(self, error: UserError) -> None:
        self.scene = replace(self.scene, failure=sentence(error))
        self.call_after_refresh(self._look_deeper)

    def _look_deeper(self) -> None:
        """The search first, and then the exact values, so that they do not compete."""
        scene, agent, position = self.scene, self.game.adviser, self.game.record.position
        if scene.thinking or not scene.hints or self.game.record.over:
            return
        wanted = scene.overlay == "search" and agent.player.has_critic and not scene.failure
        if wanted and not (scene.searching and scene.searching.done == 1):
            self.cancel_job("exact")
            work = partial(thinking.think_ahead, agent, position)
            self.in_background(
                "search", work, self._search_ended, self._searched, self._appraisal_failed
            )
        else:
            self.cancel_job("search")
            if scene.exact is None and not self.is_busy("exact"):
                self.in_background(
                    "exact", partial(thinking.exact_values, agent, position), self._solved
                )

    def _searched(self, searching: Searching) -> None:
        self.scene = replace(
            self.scene, searching=searching._replace(done=min(searching.done, 0.99))
        )

    def _search_ended(self, searching: Searching) -> None:
        self.scene = replace(self.scene, searching=searching)
        self._look_deeper()

    def _solved(self, exact: Exact) -> None:
        self.scene = replace(self.scene, exact=exact)

    def _recall_last_move(self) -> None:
        """A move from an earlier launch, or from a line that beats it, has no grounds yet."""
        if (move := self.game.last_agent_move()) and move.grounds is None:
            agent = self.game.seats[move.side]

            def recalled(grounds: Grounds) -> None:
                move.grounds = grounds
                self.mutate_reactive(Table.scene)

            self.in_background(
                "recall", lambda _: thinking.grounds_for(agent, move.position), recalled, failed=str
            )

    def review(self) -> None:
        if self.game.moves:
            work = partial(thinking.look_back, self.game.adviser, as_game(self.game).record)
            self.in_background("review", work, self._reviewed, self._reviewed)

    def _reviewed(self, review: Review) -> None:
        self.scene = replace(self.scene, review=review)
