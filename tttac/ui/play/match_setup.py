"""Chooses who plays and which game is shown. A game that is replaced is never thrown away."""

from pathlib import Path

from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.player_rating import opponent_rating, suggested_opponent
from tttac.evaluation.review.verdicts import Review
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.record import Game, Record, mover
from tttac.storage.preferences import Preferences
from tttac.ui.messages import BoardChanged
from tttac.ui.play.controller import GameController
from tttac.ui.play.game_store import GameStore
from tttac.ui.play.live_game import LiveGame, other_side
from tttac.ui.play.predictions import line_that_beats
from tttac.ui.play.rating import record_result
from tttac.ui.state import Shared
from tttac.ui.widgets.text import short_name


class MatchSetup:
    def __init__(self, shared: Shared, controller: GameController) -> None:
        self._shared = shared
        self._controller = controller
        self._store = GameStore(shared)
        self._previous_game: LiveGame | None = None
        self._has_saved = False
        self._board_of_opponent: Board | None = None  # the board that the opponent was picked for
        self.next_agents: dict[str, Agent] | None = None
        """The agent of each side in the next game. None means the user against the opponent."""

    def open_first_game(self) -> None:
        shared = self._shared
        game = self._store.in_progress()
        if game and (shared.opponent.name in game.names.values() or not shared.opponent_was_named):
            warning = self._adopt_players(game)
            self._controller.begin(game, warning or "Your game is as you left it.")
        else:
            self._controller.begin(self._create_game())

    def new_game(self, start: NDArray | None = None) -> None:
        self._switch_to(self._create_game(start))

    def choose_opponent(self, agent: Agent) -> None:
        """If the game lacks one of its agents, this one plays on in its place."""
        game = self._controller.game
        if game.missing and not game.finished:
            game.replace_missing(agent)
            self._controller.begin(game)
            self._controller.post_message(GameController.Changed(game))
            self._set_opponent(agent)
        else:
            self.play_against(agent)

    def play_against(self, agent: Agent) -> None:
        """Start a new game, unless this one waits for that agent after a restart or an error."""
        game = self._controller.game
        self._set_opponent(agent)
        is_waiting = game.has_name_without_agent or self._controller.state.error
        if is_waiting and agent.name in game.names.values() and game.board == agent.board:
            game.assign(agent)
            self._controller.begin(game)
        else:
            self.new_game()

    def _set_opponent(self, agent: Agent) -> None:
        self._shared.opponent = agent
        self._board_of_opponent = agent.board
        self.next_agents = None
        # The next launch could not load a user's code or the trainee by its name.
        if not agent.from_code and (agent.base or agent).name != "trainee":
            self._shared.prefer("opponent", agent.name)
            self._shared.prefer("opponent_chosen", True)

    def play_suggested_opponent(self) -> None:
        """Play the level that the last game's result suggests, or else the one that is nearest."""
        board = self._shared.board
        result = self._controller.game.result
        name = result.next_opponent if result else None
        name = name or suggested_opponent(self._shared.preferences.ratings, board)
        self._set_opponent(load_stored(name, board))
        self.new_game()

    def _match_opponent_to_board(self) -> None:
        """On a new board, a level that the user did not choose gives way to an even match."""
        shared = self._shared
        preferences = shared.preferences
        board = shared.opponent.board
        if board == self._board_of_opponent:
            return
        self._board_of_opponent = board
        was_chosen = preferences.opponent_chosen and shared.opponent.name == preferences.opponent
        if was_chosen or shared.opponent_was_named or opponent_rating(shared.opponent) is None:
            return
        name = suggested_opponent(preferences.ratings, board)
        if board.classic:
            name = Preferences.opponent
        if name != shared.opponent.name:
            shared.opponent = load_stored(name, board)

    def open(self, choice: Path | Game) -> None:
        """Open the file of a kept game, or a game that was read from elsewhere."""

        def read(_: object) -> LiveGame:
            if isinstance(choice, Path):
                return self._store.reopen(choice)
            return self._store.from_record(choice)

        def begin(game: LiveGame) -> None:
            warning = self._adopt_players(game)
            self._switch_to(game, warning, reviewed=not isinstance(choice, Path))

        self._controller.in_background("open", read, begin, awaited=True)

    def return_to_previous_game(self) -> None:
        game = self._previous_game
        if game:
            self._previous_game = None
            warning = self._adopt_players(game)
            self._switch_to(game, warning or "Here is your game again.")

    def show_defeat(self) -> None:
        """Look for a line that beats the opponent, and set it up to be stepped through."""
        controller = self._controller
        opponent = self._shared.opponent
        agent = opponent.base or opponent
        sides = "OX" if self._shared.preferences.side == "O" else "XO"
        whom = "the bare actor" if opponent.base else "it"

        def show(result: tuple[str, list[int]] | None) -> None:
            if result is None and agent.board.solvable:
                controller.say(f"No line beats {whom}: all were checked.")
            elif result is None:
                controller.say("No winning line was found. That is not a proof.")
            else:
                side, cells = result
                game = LiveGame(agent, {other_side(side): agent}, Record.of(agent.board, cells))
                game.record.go_to(0)
                game.is_demonstration = True
                self.next_agents = None
                controller.game.hints_seen = True  # The user may go back to it and use the line.
                self._switch_to(game, f"This line beats {whom} as {side}.\nPress ] to step.")

        controller.say("Looking for a way to beat it…")
        controller.in_background(
            "defeat",
            lambda _: line_that_beats(agent, sides),
            show,
            failed=controller.stop_with_error,
        )

    def save(self, game: LiveGame) -> None:
        """Write the game, and its result if it has just ended."""
        record_result(self._shared, game)
        self._has_saved = True
        self._store.save(game)

    def save_review(self, game: LiveGame, review: Review) -> None:
        self._store.save_review(game, review)

    def close(self) -> None:
        """Of two running apps, the last that quits during a game decides which one is resumed."""
        game = self._controller.game
        if self._has_saved and game.begun and not game.finished:
            self._store.save(game)

    def _create_game(self, start: NDArray | None = None) -> LiveGame:
        self._match_opponent_to_board()
        opponent = self._shared.opponent
        if self.next_agents and self.next_agents["O"].board != opponent.board:
            self.next_agents = None
        if self.next_agents is None:
            user_side = self._shared.preferences.side if start is None else mover(start)
            agents = {other_side(user_side): opponent}
        else:
            agents = dict(self.next_agents)
        record = None if start is None else Record(opponent.board, start)
        return LiveGame(opponent, agents, record)

    def _adopt_players(self, game: LiveGame) -> str:
        """Use a game's board and players from now on. Return a warning if an agent is missing."""
        is_between_people = not game.names
        self.next_agents = game.agents if game.between_agents or is_between_people else None
        self._shared.opponent = game.agents.get("X", game.shown_agent)
        self._shared.board = game.board
        if game.agents:
            self._board_of_opponent = game.board
        self._controller.post_message(BoardChanged())
        if game.missing and not game.finished:
            name = short_name(game.names[game.missing[0]])
            return f"{name} is not loaded.\nv picks who plays."
        return ""

    def _switch_to(self, game: LiveGame, message: str = "", reviewed: bool = False) -> None:
        """The game that is replaced is on disk already, and `u` brings it back."""
        replaced = self._controller.game
        if replaced.begun:
            self._previous_game = replaced
            if not message and not replaced.finished:
                how = "g lists it" if game.begun else "u brings it back"
                message = f"Your game is kept:\n{how}."
        self._controller.begin(game, message, reviewed)
        self._controller.post_message(GameController.Changed(game))
