"""A game between people and agents: whose turn it is, and what each move was."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tttac.analysis.moves import reason
from tttac.api.agents import Agent
from tttac.game.arrays import Host
from tttac.game.notation import mover
from tttac.game.record import Record


class Move(NamedTuple):
    side: str
    cell: int
    reason: str


class Sitting:
    """`seats` holds the agent that plays "X" or "O"; a missing side is a person's."""

    def __init__(self, adviser: Agent, seats: dict[str, Agent], start: Host | None = None) -> None:
        self._adviser, self.seats = adviser, seats
        self.record = Record(adviser.board, start)
        self.moves: list[Move] = []
        self.counts = start is None and len(seats) == 1
        """Whether its result is still to go on the score."""
        self._generator = np.random.default_rng()

    @property
    def agent_to_move(self) -> Agent | None:
        return None if self.record.over else self.seats.get(self.record.mover)

    @property
    def adviser(self) -> Agent:
        """Whose opinion of the position is shown."""
        return self.seats.get(self.record.mover, self._adviser)

    @property
    def at_end(self) -> bool:
        return self.record.ply == len(self.moves)

    def play(self, cell: int) -> None:
        record = self.record
        position, side = record.position, record.mover
        record.play(cell)
        self.moves[record.ply - 1 :] = [Move(side, cell, reason(position, cell, record.board))]

    def agent_move(self, sample: bool) -> None:
        agent = self.agent_to_move
        assert agent is not None
        player = replace(agent.player, samples=True) if sample else agent.player
        self.play(int(player.move(self.record.position[:, None], self._generator)[0]))

    def script(self, cells: list[int]) -> None:
        """Lay out a line to step through. It does not count for the score."""
        for cell in cells:
            self.play(cell)
        self.record.go_to(0)
        self.counts = False

    def step_turn(self, direction: int) -> None:
        """Undo or redo, as far as a person's next turn."""
        record = self.record
        plies = range(
            record.ply + direction, -1 if direction < 0 else len(self.moves) + 1, direction
        )
        for ply in plies:
            own_turn = len(self.seats) == 2 or mover(record.positions[ply]) not in self.seats
            if own_turn or ply == len(self.moves):
                record.go_to(ply)
                return

    def last_agent_ply(self) -> int | None:
        plies = reversed(range(self.record.ply))
        return next((ply for ply in plies if self.moves[ply].side in self.seats), None)

    def take_result(self) -> int | None:
        """Once for a finished game: 0 if the person won, 1 for a draw, 2 if they lost."""
        if not (self.counts and self.record.over):
            return None
        self.counts, winner = False, self.record.winner
        return 1 if winner is None else 2 if winner in self.seats else 0
