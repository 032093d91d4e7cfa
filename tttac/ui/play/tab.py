"""The Play tab: what each key does.

Dialogs and the move line are imported when they are first needed, which keeps the launch quick.
"""

from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.game.board import COLUMN_LETTERS
from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.keys import extra, key
from tttac.ui.pane import Pane
from tttac.ui.panel import sentence
from tttac.ui.play.controller import GameController
from tttac.ui.play.game_store import as_game
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.match_setup import MatchSetup
from tttac.ui.play.move_list import MoveList
from tttac.ui.play.review.chart import EvaluationChart
from tttac.ui.play.review.explorer import ReviewFinished
from tttac.ui.play.state import OVERLAYS
from tttac.ui.state import Shared
from tttac.ui.widgets.board import BoardView
from tttac.ui.widgets.text import short_name

if TYPE_CHECKING:
    from textual.widgets import Input

    from tttac.ui.play.typed_moves import MoveField


class PlayTab(Pane):
    BINDINGS = [
        key("n", "new_game", "New", "Start a new game"),
        key("v", "choose_opponent", "Opponent", "Choose the opponent, two players, or two agents"),
        key("u", "undo", "Undo", "Undo your last move; before the first, go back a game"),
        key("h", "cycle_overlay", "Hints", f"Show the next heatmap: {', '.join(OVERLAYS)}"),
        key("z", "toggle_hints", "Hide", "Hide every hint and the gauge, or show them again"),
        key("i", "toggle_details", "Info", "Show the exact values and the agent's last choice"),
        key("y", "show_defeat", "Beat it", "Show me how to beat it"),
        key("g", "choose_game", "Games", "List your games, or open one from a file"),
        extra("slash", "type_move", "Type a move, such as h8; a capital letter also begins one"),
        extra("e", "edit", "Set up or paste a position"),
        extra("s", "export", "Save this game as an SGF file"),
        extra("j", "next_mistake", "Jump to the turning point, and then to each mistake"),
        extra("r", "try_again", "Try your mistakes again, as puzzles"),
        extra("escape", "back", "Return to the game from a variation or a puzzle"),
        extra("equals_sign", "play_suggested", "Play the suggested level"),
        extra("x", "take_side('X')", "Play as X, who moves first"),
        extra("o", "take_side('O')", "Play as O"),
        extra("ctrl+y", "redo", "Redo your move and the answer to it"),
        extra("left_square_bracket", "step(-1)", "Step back one move; in a review, also ←"),
        extra("right_square_bracket", "step(1)", "Step forward one move; in a review, also →"),
        extra("home", "replay", "Replay the game from its start"),
        extra("end", "go_to_end", "Go to the end of the game"),
        extra("m", "toggle_sampling", "Switch the agent between likeliest and sampled moves"),
        extra("enter,space", "confirm", "Play at the cursor; make a search move now; pause"),
        *keys.DIGITS,
        *keys.ARROWS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.controller = GameController(shared, LiveGame(shared.opponent, {}))
        self.match_setup = MatchSetup(shared, self.controller)
        self._move_field: MoveField | None = None

    @property
    def game(self) -> LiveGame:
        return self.controller.game

    def compose(self) -> ComposeResult:
        yield self.controller

    def on_mount(self) -> None:
        self.match_setup.open_first_game()

    def enter(self) -> None:
        super().enter()
        if self.game.board != self.shared.board:
            self.action_new_game()
        self.controller.set_autoplay(self.game.plays_by_itself)

    def leave(self) -> None:
        self.controller.set_autoplay(False)

    def redraw(self) -> None:
        self.controller.update_state()

    def close(self) -> None:
        self.match_setup.close()

    def on_game_controller_changed(self, event: GameController.Changed) -> None:
        self.match_setup.save(event.game)
        self.redraw()

    def on_review_finished(self, event: ReviewFinished) -> None:
        self.match_setup.save_review(event.game, event.review)

    # Games

    def set_up(self, position: NDArray, analyse: bool) -> None:
        """Begin from a position. To analyse it, the user moves for both sides, with hints."""
        self.match_setup.next_agents = {} if analyse else None
        if analyse:
            self._set_hints(True)
        self.match_setup.new_game(position)

    def action_new_game(self) -> None:
        self.match_setup.new_game()

    def action_play_suggested(self) -> None:
        self.match_setup.play_suggested_opponent()

    def action_take_side(self, side: str) -> None:
        self.shared.prefer("side", side)
        self._new_game_between(None)

    def _new_game_between(self, agents: dict[str, Agent] | None) -> None:
        self.match_setup.next_agents = agents
        self.match_setup.new_game()

    def action_choose_opponent(self) -> None:
        from tttac.ui.dialogs.choosers import AgentChooser

        def watch(x: Agent, o: Agent) -> None:
            self.shared.opponent = x
            self._new_game_between({"X": x, "O": o})

        def choose_o(x: Agent) -> None:
            self.ask(AgentChooser("Who plays O?", self.shared, search=True), lambda o: watch(x, o))

        def chosen(choice: Agent | str) -> None:
            if isinstance(choice, Agent):
                self.match_setup.choose_opponent(choice)
            elif choice == "watch":
                self.ask(AgentChooser("Who plays X?", self.shared, search=True), choose_o)
            else:
                self._new_game_between({})

        others = {"two players": "take turns at this keyboard", "watch": "agent against agent"}
        self.ask(AgentChooser("Play against", self.shared, others, search=True, rated=True), chosen)

    def action_edit(self, pasted: str = "") -> None:
        from tttac.ui.dialogs.editor import Editor

        record = self.controller.state.shown.record
        # A finished game has no move to play, so the editor gets the position before the last.
        position = record.positions[record.ply - 1] if record.over else record.position
        editor = Editor(record.board, position, self.shared.preferences.numpad, pasted=pasted)
        self.ask(editor, self.post_message)

    def action_choose_game(self) -> None:
        from tttac.ui.dialogs.games import GameChooser

        self.ask(GameChooser(self.shared.board), self.match_setup.open)

    def on_paste(self, event: events.Paste) -> None:
        from tttac.game.formats.reading import is_game
        from tttac.ui.dialogs.games import open_typed_game
        from tttac.ui.play.typed_moves import is_one_move

        text = event.text
        if is_one_move(text):
            self._play_typed_move(text)
        elif is_game(text) or text.strip().lower().endswith((".sgf", ".psq")):
            open_typed_game(self, text.strip(), self.shared.board, self.match_setup.open)
        else:
            self.action_edit(text)

    def action_export(self) -> None:
        from tttac.ui.dialogs.games import export_game

        game = as_game(self.game)
        export_game(self, game._replace(x=short_name(game.x, 80), o=short_name(game.o, 80)))

    def action_show_defeat(self) -> None:
        self.match_setup.show_defeat()

    # Moves

    def _play(self, cell: int) -> None:
        if self.controller.state.cursor is not None:
            self._move_cursor(cell)
        self.controller.play(cell)

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self._play(event.cell)

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self.game.board, self.shared.preferences.numpad)
        if cell is not None:
            self.controller.play(cell)

    async def on_key(self, event: events.Key) -> None:
        """A capital column letter begins a typed move, in place of that letter's binding."""
        board = self.game.board
        capitals = list(COLUMN_LETTERS[: board.columns].upper())
        if event.character in capitals and not keys.plays_by_digits(board):
            event.stop()
            await self.action_type_move(event.character.lower())

    async def action_type_move(self, text: str = "") -> None:
        from tttac.ui.play.typed_moves import MoveField

        if self._move_field is None:
            self._move_field = MoveField()
            await self.query_one("#status").mount(self._move_field)
        self._move_field.open(text)
        self.controller.say("")

    def on_input_submitted(self, event: "Input.Submitted") -> None:
        assert self._move_field is not None
        self._move_field.action_close()
        if event.value.strip():
            self._play_typed_move(event.value)

    def _play_typed_move(self, text: str) -> None:
        from tttac.ui.play.typed_moves import parse_move

        try:
            cell = parse_move(text, self.game.board, self.shared.preferences.numpad)
        except UserError as error:
            self.controller.say(sentence(error))
            return
        if self.controller.state.shown.record.over:
            self.controller.say("The game is over. Step back\nwith ← to try another move.")
        elif self.controller.state.thinking and self.game.shown_agent.base:
            self.controller.say("It is not your turn yet.\nSpace makes it move now.")
        else:
            self._play(cell)

    def _move_cursor(self, cell: int) -> None:
        self.controller.update_state(cursor=cell)

    def action_aim(self, down: int, right: int) -> None:
        """The arrow keys move the cursor. A review has none at first, and there they step."""
        state = self.controller.state
        has_cursor = state.cursor is not None and not state.shown.record.over
        if state.exploration and not has_cursor and not state.puzzle:
            self.action_step(down + right)
        else:
            self._move_cursor(keys.moved(state.cursor, down, right, self.game.board))

    def action_confirm(self) -> None:
        controller = self.controller
        state = controller.state
        is_watching = self.game.between_agents and not state.exploration
        if state.thinking and self.game.shown_agent.base:
            controller.move_now()
        elif state.is_at_end_of_game and self.game.record.over:
            self.action_new_game()
        elif is_watching or controller.autoplaying:
            controller.set_autoplay(not controller.autoplaying)
        elif state.puzzle and state.puzzle.solved:
            controller.explorer.next_puzzle()
        elif state.exploration and state.cursor is None:
            controller.explorer.show_cursor()
        else:
            cell = keys.centre(self.game.board) if state.cursor is None else state.cursor
            self._move_cursor(cell)
            controller.play(cell)

    # Stepping through a game

    def _go_to(self, ply: int) -> None:
        self.controller.set_autoplay(False)
        self.controller.go_to(ply)

    def _go_along(self, ply: int) -> None:
        """Go to a move of the list, which may be a move of a variation."""
        if self.controller.state.exploration:
            self.controller.set_autoplay(False)
            self.controller.explorer.go_along(ply)
        else:
            self._go_to(ply)

    def on_move_list_clicked(self, event: MoveList.Clicked) -> None:
        self._go_along(event.ply)

    def on_evaluation_chart_clicked(self, event: EvaluationChart.Clicked) -> None:
        self._go_to(event.ply)

    def action_undo(self) -> None:
        """In a review this leaves the review, so that the game can be played on from there."""
        state = self.controller.state
        ply = self.game.nearest_turn(-1)
        if state.puzzle:
            return
        if state.shown is not self.game:
            self.action_step(-1)
        elif ply is not None:
            self.game.undo_used = True
            self.controller.explorer.close()
            self._go_to(ply)
        elif not self.game.begun:
            self.match_setup.return_to_previous_game()

    def action_redo(self) -> None:
        ply = self.game.nearest_turn(+1)
        if self.controller.state.shown is not self.game:
            self.action_step(+1)
        elif ply is not None:
            self._go_to(ply)

    def action_step(self, moves: int) -> None:
        if not self.controller.state.puzzle:  # The next move could give the answer away.
            self._go_along(self.controller.state.shown.record.ply + moves)

    def action_go_to_end(self) -> None:
        self._go_to(len(self.game.moves))

    def action_replay(self) -> None:
        self.controller.go_to(0)
        self.controller.set_autoplay(True)

    # The review

    def _open_review(self) -> bool:
        """Return whether there is a game to review."""
        self.controller.set_autoplay(False)
        self.controller.explorer.open()
        if not self.game.moves:
            self.controller.say("There is no move to review.")
        return bool(self.game.moves)

    def action_next_mistake(self) -> None:
        if self.controller.state.puzzle:
            self.controller.explorer.next_puzzle()
        elif self._open_review():
            self.controller.explorer.jump_to_mistake()

    def action_try_again(self) -> None:
        state = self.controller.state
        if state.exploration or self.game.finished:
            self._open_review()
            self.controller.explorer.next_puzzle()
        else:  # A stray key must not open a review, which would make the game unrated.
            self.controller.say("Mistakes can be tried again\nafter the game.")

    def action_back(self) -> None:
        state = self.controller.state
        if state.exploration is None:
            return
        if state.shown is not self.game or state.puzzle or state.cursor is not None:
            self._go_to(self.game.record.ply)
        elif self.game.finished:
            self.action_go_to_end()
        else:
            self.controller.leave_review()

    # Hints

    def _set_hints(self, visible: bool) -> None:
        if visible != self.controller.state.hints:
            self.shared.prefer("hints", visible)
            self.controller.change_hints(hints=visible)
            if visible and self.game.begun:
                self.match_setup.save(self.game)  # This may be the game's first hint.

    def action_toggle_hints(self) -> None:
        self._set_hints(not self.controller.state.hints)

    def action_cycle_overlay(self) -> None:
        state = self.controller.state
        if state.puzzle:
            self.controller.explorer.show_answer()
        elif state.mistake:  # The heatmap takes the place of the numbered line.
            self._set_hints(True)
            self.controller.change_hints(showing_refutation=False)
        elif state.hints:
            following = (OVERLAYS.index(state.overlay) + 1) % len(OVERLAYS)
            self.controller.change_hints(overlay=OVERLAYS[following])
        else:
            self._set_hints(True)

    def action_toggle_details(self) -> None:
        state = self.controller.state
        if state.hints:
            self.controller.change_hints(details=not state.details)
        else:
            self.controller.say("The details are hints.\nz shows the hints again.")

    def action_toggle_sampling(self) -> None:
        sampling = not self.controller.state.sampling
        if self.shared.opponent.player.samples:
            message = "This agent always samples."
        elif sampling:
            message = "It now plays sampled moves."
        else:
            message = "It now plays its likeliest move."
        self.controller.update_state(sampling=sampling, message=message)
