"""Who plays, and which game is on the table. No game that leaves it is thrown away."""

from pathlib import Path

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.game.record import Game, Record, mover
from tttac.ui.messages import BoardChanged
from tttac.ui.play.controller import Table
from tttac.ui.play.game_store import GameStore
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.predictions import line_that_beats
from tttac.ui.state import Shared
from tttac.ui.widgets.text import short_name


def _facing(side: str, agent: Agent) -> dict[str, Agent]:
    return {"X" if side == "O" else "O": agent}


class MatchSetup:
    def __init__(self, shared: Shared, table: Table) -> None:
        self._shared, self._table, self._keeper = shared, table, GameStore(shared)
        self._put_aside: LiveGame | None = None
        self._touched = False
        self.lineup: dict[str, Agent] | None = None
        """The seats of the next game; None for you against the opponent."""

    def open_first_game(self) -> None:
        shared, game = self._shared, self._keeper.in_progress()
        if game and (shared.opponent.name in game.names.values() or not shared.opponent_was_named):
            self._table.begin(game, self._adopt(game) or "Your game is as you left it.")
        else:
            self._table.begin(self._fresh())

    def new_game(self, start: NDArray | None = None) -> None:
        self._switch_to(self._fresh(start))

    def choose_opponent(self, agent: Agent) -> None:
        """If the game lacks one of its agents, this one plays on in its place."""
        game = self._table.game
        if game.missing and not game.finished:
            game.replace_missing(agent)
            self._table.begin(game)
            self._table.post_message(Table.Changed(game))
            self._prefer(agent)
        else:
            self.play_against(agent)

    def play_against(self, agent: Agent) -> None:
        """Naming an agent that its game is waiting for, after a restart or an error, goes on."""
        game = self._table.game
        self._prefer(agent)
        waiting = game.absent or self._table.scene.failure
        if waiting and agent.name in game.names.values() and game.board == agent.board:
            game.seat(agent)
            self._table.begin(game)
        else:
            self.new_game()

    def _prefer(self, agent: Agent) -> None:
        """Make it the opponent of the next games."""
        self._shared.opponent = agent
        self.lineup = None
        if not agent.from_code and (agent.base or agent).name != "trainee":
            self._shared.prefer("opponent", agent.name)

    def open(self, choice: Path | Game) -> None:
        """A game kept here, or one from elsewhere."""

        def read(_: object) -> LiveGame:
            if isinstance(choice, Path):
                return self._keeper.reopen(choice)
            return self._keeper.from_elsewhere(choice)

        def begin(game: LiveGame) -> None:
            self._switch_to(game, self._adopt(game), reviewed=not isinstance(choice, Path))

        self._table.in_background("open", read, begin, awaited=True)

    def go_back(self) -> None:
        if earlier := self._put_aside:
            self._put_aside = None
            self._switch_to(earlier, self._adopt(earlier) or "Here is your game again.")

    def show_defeat(self) -> None:
        table, opponent = self._table, self._shared.opponent
        agent, sides = (
            opponent.base or opponent,
            "OX" if self._shared.preferences.side == "O" else "XO",
        )
        whom = "the bare actor" if opponent.base else "it"

        def found(result: tuple[str, list[int]] | None) -> None:
            if result is None:
                proof = f"No line beats {whom}: all were checked."
                table.say(proof if agent.board.solvable else "No winning line found (not a proof).")
                return
            side, cells = result
            game = LiveGame(agent, _facing(side, agent), Record.of(agent.board, cells))
            game.record.go_to(0)
            game.scripted, self.lineup = True, None
            self._switch_to(game, f"This line beats {whom} as {side}. Press ] to step.")

        table.say("Looking for a way to beat it…")
        table.in_background(
            "defeat", lambda _: line_that_beats(agent, sides), found, failed=table.fail
        )

    def note_change(self, game: LiveGame) -> None:
        if (result := game.take_result()) is not None:
            name = game.adviser.name
            self._shared.remember(lambda kept: kept.add_result(name, game.board, result))
        self._touched = True
        self._keeper.keep(game)

    def close(self) -> None:
        """Of two apps, the last to quit with a game of its own says where the next begins."""
        if self._touched and self._table.game.begun and not self._table.game.finished:
            self._keeper.keep(self._table.game)

    def _fresh(self, start: NDArray | None = None) -> LiveGame:
        agent = self._shared.opponent
        if self.lineup and self.lineup["O"].board != agent.board:
            self.lineup = None
        side = self._shared.preferences.side if start is None else mover(start)
        seats = _facing(side, agent) if self.lineup is None else dict(self.lineup)
        return LiveGame(agent, seats, None if start is None else Record(agent.board, start))

    def _adopt(self, game: LiveGame) -> str:
        """Take on a game's board and players, and say if one of them is missing."""
        self.lineup = game.seats if game.watched or not game.names else None
        self._shared.opponent, self._shared.board = game.seats.get("X", game.adviser), game.board
        self._table.post_message(BoardChanged())
        if game.missing and not game.finished:
            name = short_name(game.names[game.missing[0]])
            return f"{name} is not loaded: v picks who plays."
        return ""

    def _switch_to(self, game: LiveGame, banner: str = "", reviewed: bool = False) -> None:
        """The game that it replaces is on disk already, and is one `u` away."""
        leaving = self._table.game
        if leaving.begun:
            self._put_aside = leaving
            if not (banner or leaving.finished):
                where = "g lists it" if game.begun else "u brings it back"
                banner = f"Your game is kept: {where}."
        self._table.begin(game, banner, reviewed)
        self._table.post_message(Table.Changed(game))
