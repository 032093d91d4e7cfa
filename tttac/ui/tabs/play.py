"""The Play tab: the keys, and the course of a game."""

from collections.abc import Callable
from contextlib import suppress

from textual.app import ComposeResult
from textual.timer import Timer

from tttac.analysis.defeat import find_defeat
from tttac.analysis.review import Review, review
from tttac.analysis.truth import own_policy_value
from tttac.api.agents import Agent
from tttac.api.sitting import Sitting
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.notation import mover
from tttac.profiles.preferences import Preferences
from tttac.ui import keys
from tttac.ui.guard import shown_errors
from tttac.ui.keys import extra, key
from tttac.ui.state import Shared
from tttac.ui.tabs.base import Pane
from tttac.ui.tabs.play_view import OVERLAYS, Exact, PlayView, Scene
from tttac.ui.truth import solve
from tttac.ui.widgets.board import BoardView

WATCHING_PACE = 0.8  # seconds between two agents' moves


class PlayTab(Pane):
    BINDINGS = [
        key("n", "new_game", "New", "Start a new game"),
        key(
            "v", "choose_opponent", "Versus", "Choose the opponent, two players, or a game to watch"
        ),
        key(
            "h",
            "cycle_overlay",
            "Hints",
            "Cycle the overlay: policy, value, advantage, perfect, off",
        ),
        key("u", "turn(-1)", "Undo", "Undo your last move"),
        extra("r", "turn(1)", "Redo a move"),
        key("s", "show_defeat", "Beat it", "Show me how to beat it"),
        key("e", "edit", "Edit", "Set up or paste a position"),
        extra("x", "take_side('X')", "Play as X, who moves first"),
        extra("o", "take_side('O')", "Play as O"),
        extra("left_square_bracket", "step(-1)", "Step back one move"),
        extra("right_square_bracket", "step(1)", "Step forward one move"),
        extra("m", "toggle_sampling", "Switch the agent between likeliest and sampled moves"),
        extra("enter,space", "confirm", "Play at the cursor; pause a game you are watching"),
        *keys.DIGITS,
        *keys.ARROWS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.mode = "agent"  # or "humans", or "watch"
        self.overlay, self.sampling, self.banner = OVERLAYS[0], False, ""
        self.cursor: int | None = None
        self._second: Agent | None = None  # O, in a game to watch
        self._exact: Exact | None = None
        self._review: Review | None = None
        self._timer: Timer | None = None
        self.sitting = Sitting(shared.opponent, {})

    def compose(self) -> ComposeResult:
        yield PlayView()

    def on_mount(self) -> None:
        self.start()

    def enter(self) -> None:
        super().enter()
        if self.sitting.record.board != self.shared.board:
            self.start()
        self._watch(self.mode == "watch")

    def leave(self) -> None:
        self._watch(False)

    def start(self, position: Host | None = None, side: str | None = None) -> None:
        """A new game, with the person on `side`."""
        agent, side = self.shared.opponent, side or self.shared.preferences.side
        if self.mode == "watch" and not (self._second and self._second.board == agent.board):
            self.mode = "agent"
        seats = {"O" if side == "X" else "X": agent} if self.mode == "agent" else {}
        if self.mode == "watch" and self._second:
            seats = {"X": agent, "O": self._second}
        self.sitting, self.banner = Sitting(agent, seats, position), ""
        self.cursor = None if agent.board.classic else keys.centre(agent.board)
        self._watch(self.mode == "watch")
        self._moved()

    def play_against(self, agent: Agent) -> None:
        self.shared.opponent, self.mode = agent, "agent"
        self.start()
        if agent.name != "trainee":
            self.shared.prefer("opponent", agent.name)

    def set_up(self, position: Host, analyse: bool) -> None:
        self.mode = "humans" if analyse else "agent"
        if analyse and self.overlay == "off":
            self.overlay = OVERLAYS[0]
        self.start(position, mover(position))

    def _watch(self, running: bool) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_interval(WATCHING_PACE, self._watched_move) if running else None

    def _watched_move(self) -> None:
        if self.sitting.agent_to_move and self.sitting.at_end:
            self.sitting.agent_move(self.sampling)
            self._moved()
        else:
            self._watch(False)

    def _moved(self) -> None:
        """The game has changed at its end: let the agent answer, and settle a finished game."""
        sitting, self._review = self.sitting, None
        self.cancel_job("review")
        self.cancel_job("defeat")
        if self.mode == "agent" and sitting.agent_to_move:
            sitting.agent_move(self.sampling)
        if (result := sitting.take_result()) is not None:
            with shown_errors(self):
                self.shared.remember(lambda preferences: self._score(preferences, result))
        if sitting.record.over:
            self._begin_review()
        self._look()

    def _score(self, preferences: Preferences, result: int) -> None:
        preferences.scores.setdefault(self._score_key, [0, 0, 0])[result] += 1
        preferences.welcomed = True

    @property
    def _score_key(self) -> str:
        return f"{self.shared.opponent.name} on {self.shared.opponent.board}"

    def _begin_review(self) -> None:
        record, player = self.sitting.record, self.sitting.adviser.player
        positions, moves = list(record.positions), list(record.moves)

        def reviewed(found: Review) -> None:
            self._review = found
            self.redraw()

        self.in_background(
            "review", lambda stop: review(player, positions, moves, cancelled=stop), reviewed
        )

    def _look(self) -> None:
        """Draw at once, and again when the exact values are in."""
        record, agent, self._exact = self.sitting.record, self.sitting.adviser, None
        position = record.position

        def exact(cancelled: Callable[[], bool]) -> Exact:
            own = None
            with suppress(UserError):  # its training opponent may have been deleted since
                own = own_policy_value(agent.player, position, agent.training_opponent)
            return Exact(own, solve(agent.board, position, cancelled))

        def arrived(found: Exact) -> None:
            self._exact = found
            self.redraw()

        def begin() -> None:
            if position is self.sitting.record.position:
                self.in_background("exact", exact, arrived)

        self.cancel_job("exact")
        self.redraw()
        if not record.over and self.overlay != "off":
            self.call_after_refresh(begin)  # the search would slow the frame

    def redraw(self) -> None:
        preferences = self.shared.preferences
        scene = Scene(
            self.sitting,
            self.overlay,
            self.cursor,
            preferences.numpad,
            self._exact,
            self._review,
            self.banner,
            welcome=not preferences.welcomed,
            sampling=self.sampling,
            score=preferences.scores.get(self._score_key, [0, 0, 0]),
        )
        self.query_one(PlayView).show(scene)

    def _play(self, cell: int) -> None:
        sitting, self.banner = self.sitting, ""
        if sitting.record.over or (sitting.record.position[cell] and not sitting.agent_to_move):
            self.banner = "" if sitting.record.over else "That cell is taken."
            self.redraw()
            return
        if sitting.agent_to_move:
            sitting.agent_move(self.sampling)
        else:
            sitting.play(cell)
        self._moved()

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self.cursor = None if self.cursor is None else event.cell
        self._play(event.cell)

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self.shared.board, self.shared.preferences.numpad)
        if cell is not None:
            self._play(cell)

    def action_aim(self, down: int, right: int) -> None:
        self.cursor = keys.moved(self.cursor, down, right, self.shared.board)
        self.redraw()

    def action_confirm(self) -> None:
        if self.sitting.record.over:
            self.start()
        elif self.mode == "watch":
            self.sitting.record.go_to(len(self.sitting.moves))
            self._watch(self._timer is None)
        else:
            self.cursor = keys.moved(self.cursor, 0, 0, self.shared.board)
            self._play(self.cursor)

    def action_new_game(self) -> None:
        self.start()

    def action_take_side(self, side: str) -> None:
        self.mode = "agent"
        self.start(side=side)
        self.shared.prefer("side", side)

    def action_turn(self, direction: int) -> None:
        self.sitting.step_turn(direction)
        self._look()

    def action_step(self, direction: int) -> None:
        self.sitting.record.go_to(self.sitting.record.ply + direction)
        self._look()

    def action_cycle_overlay(self) -> None:
        self.overlay = OVERLAYS[(OVERLAYS.index(self.overlay) + 1) % len(OVERLAYS)]
        self.redraw() if self._exact else self._look()

    def action_toggle_sampling(self) -> None:
        self.sampling = not self.sampling
        self.banner = f"It now plays {'sampled moves' if self.sampling else 'its likeliest move'}."
        if self.shared.opponent.player.samples:
            self.banner = "This agent always samples."
        self.redraw()

    def action_choose_opponent(self) -> None:
        from tttac.ui.screens.choosers import AgentChooser

        def watch(x: Agent, o: Agent) -> None:
            self.shared.opponent, self._second, self.mode = x, o, "watch"
            self.start()

        def choose_o(x: Agent) -> None:
            self.ask(AgentChooser("Who plays O?", self.shared), lambda o: watch(x, o))

        def chosen(choice: Agent | str) -> None:
            if isinstance(choice, Agent):
                self.play_against(choice)
            elif choice == "watch":
                self.ask(AgentChooser("Who plays X?", self.shared), choose_o)
            else:
                self.mode = "humans"
                self.start()

        others = {
            "humans": ("two players", "take turns at this keyboard"),
            "watch": ("watch", "agent against agent"),
        }
        self.ask(AgentChooser("Play against", self.shared, others), chosen)

    def action_edit(self) -> None:
        from tttac.ui.screens.editor import Editor

        record = self.sitting.record
        self.ask(
            Editor(record.board, record.position, self.shared.preferences.numpad), self.post_message
        )

    def action_show_defeat(self) -> None:
        agent = self.shared.opponent
        sides = sorted("XO", key=lambda side: side != self.shared.preferences.side)

        def search(cancelled: Callable[[], bool]) -> tuple[str, list[int]] | None:
            for side in sides:
                if not cancelled() and (
                    cells := find_defeat(agent.player, "o" if side == "X" else "x")
                ):
                    return side, cells
            return None

        def found(result: tuple[str, list[int]] | None) -> None:
            if result is None:
                proof = "No line beats it: all were checked." if agent.board.solvable else None
                self.banner = proof or "No winning line found (not a proof)."
                self.redraw()
                return
            side, cells = result
            self.mode, self._review = "agent", None
            self._watch(False)
            self.cancel_job("review")
            self.sitting = Sitting(agent, {"O" if side == "X" else "X": agent})
            self.sitting.script(cells)
            self.banner = f"This line beats it as {side}. Press ] to step."
            self._begin_review()
            self._look()

        self.banner = "Looking for a way to beat it…"
        self.redraw()
        self.in_background("defeat", search, found)
