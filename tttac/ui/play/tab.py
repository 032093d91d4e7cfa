"""The Play tab: what each key does."""

from dataclasses import replace

from textual import events
from textual.app import ComposeResult

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.ui import keys
from tttac.ui.keys import extra, key
from tttac.ui.pane import Pane
from tttac.ui.play.controller import Table
from tttac.ui.play.game_store import as_game
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.match_setup import MatchSetup
from tttac.ui.play.scene import OVERLAYS
from tttac.ui.state import Shared
from tttac.ui.widgets.board import BoardView
from tttac.ui.widgets.text import short_name


class PlayTab(Pane):
    BINDINGS = [
        key("n", "new_game", "New", "Start a new game"),
        key(
            "v", "choose_opponent", "Versus", "Choose the opponent, two players, or a game to watch"
        ),
        key("h", "cycle_overlay", "Hints", f"Cycle the overlay: {', '.join(OVERLAYS)}"),
        key("u", "turn(-1)", "Undo", "Undo your last move; before the first, go back a game"),
        extra("r", "turn(1)", "Redo a move"),
        key("s", "show_defeat", "Beat it", "Show me how to beat it"),
        key("e", "edit", "Edit", "Set up or paste a position"),
        key("g", "choose_game", "Games", "List your games, or open one from a file"),
        extra("w", "export", "Write this game to an SGF file"),
        extra("j", "next_mistake", "Jump to the turning point, and then to each mistake"),
        extra("x", "take_side('X')", "Play as X, who moves first"),
        extra("o", "take_side('O')", "Play as O"),
        extra("left_square_bracket", "step(-1)", "Step back one move"),
        extra("right_square_bracket", "step(1)", "Step forward one move"),
        extra("home", "replay", "Replay the game from its start"),
        extra("end", "step(1000)", "Go to the end of the game"),
        extra("m", "toggle_sampling", "Switch the agent between likeliest and sampled moves"),
        extra("enter,space", "confirm", "Play at the cursor; make a search move now; pause"),
        *keys.DIGITS,
        *keys.ARROWS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.table = Table(shared, LiveGame(shared.opponent, {}))
        self.organiser = MatchSetup(shared, self.table)

    @property
    def game(self) -> LiveGame:
        return self.table.game

    def compose(self) -> ComposeResult:
        yield self.table

    def on_mount(self) -> None:
        self.organiser.open_first_game()

    def enter(self) -> None:
        super().enter()
        if self.game.board != self.shared.board:
            self.action_new_game()
        self.table.run_by_itself(self.game.plays_by_itself)

    def leave(self) -> None:
        self.table.run_by_itself(False)

    def redraw(self) -> None:
        self.table.mutate_reactive(Table.scene)

    def close(self) -> None:
        self.organiser.close()

    def on_table_changed(self, event: Table.Changed) -> None:
        self.organiser.note_change(event.game)
        self.redraw()

    # Games

    def set_up(self, position: NDArray, analyse: bool) -> None:
        self.organiser.lineup = {} if analyse else None
        if analyse and not self.table.scene.hints:
            self.table.show_overlay(OVERLAYS[0])
        self.organiser.new_game(position)

    def action_new_game(self) -> None:
        self.organiser.new_game()

    def action_take_side(self, side: str) -> None:
        self.shared.prefer("side", side)
        self._line_up(None)

    def _line_up(self, seats: dict[str, Agent] | None) -> None:
        self.organiser.lineup = seats
        self.organiser.new_game()

    def action_choose_opponent(self) -> None:
        from tttac.ui.dialogs.choosers import AgentChooser

        def watch(x: Agent, o: Agent) -> None:
            self.shared.opponent = x
            self._line_up({"X": x, "O": o})

        def choose_o(x: Agent) -> None:
            self.ask(AgentChooser("Who plays O?", self.shared, search=True), lambda o: watch(x, o))

        def chosen(choice: Agent | str) -> None:
            if isinstance(choice, Agent):
                self.organiser.choose_opponent(choice)
            elif choice == "watch":
                self.ask(AgentChooser("Who plays X?", self.shared, search=True), choose_o)
            else:
                self._line_up({})

        others = {"two players": "take turns at this keyboard", "watch": "agent against agent"}
        self.ask(AgentChooser("Play against", self.shared, others, search=True), chosen)

    def action_edit(self, pasted: str = "") -> None:
        from tttac.ui.dialogs.editor import Editor

        record, numpad = self.game.record, self.shared.preferences.numpad
        self.ask(Editor(record.board, record.position, numpad, pasted=pasted), self.post_message)

    def action_choose_game(self) -> None:
        from tttac.ui.dialogs.games import GameChooser

        self.ask(GameChooser(self.shared.board), self.organiser.open)

    def on_paste(self, event: events.Paste) -> None:
        from tttac.game.formats.reading import is_game
        from tttac.ui.dialogs.games import open_typed_game

        text, board = event.text, self.shared.board
        if is_game(text) or text.strip().lower().endswith((".sgf", ".psq")):
            open_typed_game(self, text.strip(), board, self.organiser.open)
        else:
            self.action_edit(text)

    def action_export(self) -> None:
        from tttac.ui.dialogs.games import export_game

        game = as_game(self.game)
        export_game(self, game._replace(x=short_name(game.x, 80), o=short_name(game.o, 80)))

    def action_show_defeat(self) -> None:
        self.organiser.show_defeat()

    # Moves

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        if self.table.scene.cursor is not None:
            self._aim(event.cell)
        self.table.play(event.cell)

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self.game.board, self.shared.preferences.numpad)
        if cell is not None:
            self.table.play(cell)

    def _aim(self, cell: int) -> None:
        self.table.scene = replace(self.table.scene, cursor=cell, spotlight=False)

    def action_aim(self, down: int, right: int) -> None:
        self._aim(keys.moved(self.table.scene.cursor, down, right, self.game.board))

    def action_confirm(self) -> None:
        table = self.table
        if table.scene.thinking and self.game.adviser.base:
            table.move_now()
        elif self.game.record.over:
            self.action_new_game()
        elif self.game.watched or table.running:
            table.run_by_itself(not table.running)
        else:
            self._aim(cell := keys.moved(table.scene.cursor, 0, 0, self.game.board))
            table.play(cell)

    def action_turn(self, direction: int) -> None:
        ply = self.game.turn_towards(direction)
        if ply is not None:
            self._go_to(ply)
        elif direction < 0 and not self.game.begun:
            self.organiser.go_back()

    def _go_to(self, ply: int, spotlight: bool = False) -> None:
        self.table.run_by_itself(False)
        self.table.go_to(ply, spotlight)

    def action_step(self, moves: int) -> None:
        self._go_to(self.game.record.ply + moves)

    def action_replay(self) -> None:
        self.table.go_to(0)
        self.table.run_by_itself(True)

    def action_next_mistake(self) -> None:
        if (ply := self.table.scene.next_mistake()) is not None:
            self._go_to(ply, spotlight=True)
        elif self.table.scene.review:
            self.table.say("No mistake has been found.")
        elif not self.table.is_busy("review"):
            self.table.review()

    def action_cycle_overlay(self) -> None:
        following = OVERLAYS.index(self.table.scene.overlay) + 1
        self.table.show_overlay(OVERLAYS[following % len(OVERLAYS)])

    def action_toggle_sampling(self) -> None:
        sampling = not self.table.scene.sampling
        banner = f"It now plays {'sampled moves' if sampling else 'its likeliest move'}."
        if self.shared.opponent.player.samples:
            banner = "This agent always samples."
        self.table.scene = replace(self.table.scene, sampling=sampling, banner=banner)
