"""One entry of a tournament, and what is found out about it before it meets the others."""

from functools import partial

import numpy as np

from tttac.agent.player import Player, Prediction
from tttac.agent.table import TablePlayer
from tttac.evaluation.agents import Agent, load
from tttac.evaluation.exact.losing_lines import can_lose
from tttac.evaluation.exact.outcome_probabilities import SEATS
from tttac.evaluation.exact.played_strength import played_by_table
from tttac.evaluation.repeatability import average_choices, is_repeatable
from tttac.evaluation.tournament.entries import Entry
from tttac.evaluation.tournament.entry_process import EntryError, EntryFile, GuardedPlayer
from tttac.evaluation.tournament.ratings import pack_choices, unpack_choices
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board
from tttac.game.rules import rules_of
from tttac.game.tree import game_tree
from tttac.support.errors import UserError

NO_MEMORY = "this machine has too little free memory to grade it"


class Contestant:
    def __init__(self, entry: Entry, file: EntryFile | None) -> None:
        self.entry = entry
        self.name = entry.name
        self.file = file
        self.error = entry.problem
        self.has_loaded = False
        self.declared_board: Board | None = None
        self.board: Board | None = None
        """The board on which it was last examined. What follows is for that board."""
        self.strength: dict[str, float] = {}
        self.varies = False
        self.table: NDArray | None = None
        """Its packed move probabilities in every position, on a board of up to 12 cells."""
        self._player: Player | None = None

    @property
    def is_code(self) -> bool:
        agent = self.entry.agent
        return self.file is not None or (isinstance(agent, Agent) and agent.from_code)

    def examine(self, board: Board | None) -> None:
        """Find its strength, or its error.

        Without a board, a small board of its own is tried. That is usually the tournament's, so
        most entries are loaded only once, and need not stay in memory.
        """
        if self.entry.problem:
            return
        self.error = None
        try:
            self._examine(board)
        except (UserError, EntryError) as error:
            self.error = str(error)
        except MemoryError:
            self.error = NO_MEMORY
        finally:
            self.close()

    def _examine(self, board: Board | None) -> None:
        agent = None
        if self.file:
            self.declared_board = self.file.declared_board()
        else:
            agent = load(self.entry.agent)
            self.declared_board = agent.declared_board
        self.has_loaded = True
        if board is None:
            board = self.declared_board or CLASSIC
            if not board.listable or not (self.is_code or self.declared_board):
                return

        self.board = board
        self.strength = {}
        self.varies = False
        self.table = None
        self._player = None
        player = self._player_on(board, agent)
        if board.listable:
            self._examine_every_position(player)
        else:
            self._examine_large_board(player)
        if self.varies or not board.listable:
            self._player = player

    def _player_on(self, board: Board, agent: Agent | None) -> Player:
        if self.file:
            return GuardedPlayer(board, partial(self.file.choices, board), samples=True)
        placed = (agent or load(self.entry.agent)).on(board)
        if placed.from_code:
            return GuardedPlayer(board, placed.player.choices, samples=True)
        return placed.player

    def _examine_every_position(self, player: Player) -> None:
        tree = game_tree(player.board)
        choices = player.choices_by(player.predict_all(tree).policy)
        if player.may_vary:
            self.varies = not np.array_equal(choices, player.choices(tree.positions))
            if self.varies:
                choices = average_choices(player, tree.positions)
        else:
            self.varies = not is_repeatable(player)
        seats, optimal = played_by_table(player.board, choices)
        for seat, played in zip(SEATS, seats, strict=True):
            self.strength[f"unbeatable_as_{seat}"] = played.unbeatable
        self.strength |= {"optimal": optimal or 0, "positions": tree.size}
        self.table = pack_choices(tree, choices)

    def _examine_large_board(self, player: Player) -> None:
        player.choices(rules_of(player.board).empty)  # An error must show even without a match.
        self.varies = player.may_vary and not is_repeatable(player)
        if player.board.solvable:
            for seat in SEATS:
                self.strength[f"unbeatable_as_{seat}"] = not can_lose(player, seat, player.choices)

    def can_play(self, board: Board) -> bool:
        try:
            self._player_on(board, None).choices(rules_of(board).empty)
        except (UserError, EntryError):
            return False
        finally:
            self.close()
        return True

    def player(self) -> Player:
        """The player for its matches. This is its table, if its answers never vary."""
        if self._player:
            return self._player
        assert self.board is not None and self.table is not None
        tree = game_tree(self.board)
        prediction = Prediction(unpack_choices(tree, self.table), np.zeros(tree.size))
        return TablePlayer(self.board, prediction, critic=False, samples=True)

    def close(self) -> None:
        if self.file:
            self.file.close()
