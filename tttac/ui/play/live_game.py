"""A game between people and agents: whose turn it is, and what each move was."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tttac.agent.search.puct import SearchResult
from tttac.evaluation.agents import Agent
from tttac.evaluation.moves import reason
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.record import Record, mover
from tttac.game.rules import rules_of


class Grounds(NamedTuple):
    """What an agent chose a move from."""

    policy: NDArray
    by_reflex: bool
    thought: SearchResult | None = None


@dataclass
class Move:
    board: Board
    position: NDArray  # before it
    cell: int
    grounds: Grounds | None = None

    @property
    def side(self) -> str:
        return mover(self.position)

    @cached_property
    def reason(self) -> str:
        return reason(self.position, self.cell, self.board)


class LiveGame:
    """`seats` holds the agent that plays "X" or "O"; a person moves for any other side.

    `names` says who a side is where no agent is seated: a player in a record that was opened,
    or an agent that could not be loaded again.
    """

    def __init__(
        self,
        adviser: Agent,
        seats: dict[str, Agent],
        record: Record | None = None,
        names: dict[str, str] | None = None,
    ) -> None:
        self._adviser, self.seats = adviser, seats
        self.names = (names or {}) | {side: agent.name for side, agent in seats.items()}
        self.record = record or Record(adviser.board)
        played = zip(self.record.positions, self.record.moves, strict=False)
        self.moves = [Move(self.board, position, cell) for position, cell in played]
        self.counts = record is None and len(seats) == 1
        """Whether its result is still to go on the score."""
        self.missing: list[str] = []
        """The sides whose agent could not be loaded again."""
        self.reopened = False
        """Whether it was read from a file."""
        self.scripted = False
        """Whether its moves were laid out to be stepped through, and nobody has played one."""

    @property
    def board(self) -> Board:
        return self.record.board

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

    @property
    def watched(self) -> bool:
        return len(self.seats) == 2

    @property
    def plays_by_itself(self) -> bool:
        """Two agents play on, unless that would change a kept game that was only opened."""
        return self.watched and self.at_end and not self.reopened

    @property
    def begun(self) -> bool:
        """Whether there is anything to keep: more than an agent's first move."""
        played = len(self.moves) > ("X" in self.seats) or bool(self.record.positions[0].any())
        return played and not self.scripted

    @property
    def finished(self) -> bool:
        """Whether its last move ends it, however far it is wound back."""
        return bool(rules_of(self.board).result(self.record.positions[-1][:, None])[1][0])

    @property
    def absent(self) -> list[str]:
        return [name for side, name in self.names.items() if side not in self.seats]

    def seat(self, agent: Agent) -> None:
        """Put an agent wherever its name is."""
        self.seats |= {side: agent for side, name in self.names.items() if name == agent.name}
        self.missing = [side for side in self.missing if side not in self.seats]
        self._adviser = agent

    def replace_missing(self, agent: Agent) -> None:
        """Let an agent play for one that could not be loaded, unless it is that agent itself."""
        if agent.name not in [self.names[side] for side in self.missing]:
            self.names[self.missing[0]] = agent.name
            self.counts = False
        self.seat(agent)

    def play(self, cell: int, grounds: Grounds | None = None) -> None:
        position, self.scripted = self.record.position, False
        self.counts &= not self.absent
        self.record.play(cell)
        self.moves[self.record.ply - 1 :] = [Move(self.board, position, cell, grounds)]

    def turn_towards(self, direction: int) -> int | None:
        """The ply of a person's last or next turn, for undo and redo."""
        record = self.record
        for ply in range(
            record.ply + direction, len(self.moves) + 1 if direction > 0 else -1, direction
        ):
            own_turn = self.watched or mover(record.positions[ply]) not in self.seats
            if own_turn or ply == len(self.moves):
                return ply
        return None

    def last_agent_move(self) -> Move | None:
        earlier = reversed(self.moves[: self.record.ply])
        return next((move for move in earlier if move.side in self.seats), None)

    def take_result(self) -> int | None:
        """Once for a finished game: 0 if the person won, 1 for a draw, 2 if they lost."""
        if not (self.counts and self.record.over):
            return None
        self.counts, winner = False, self.record.winner
        return 1 if winner is None else 2 if winner in self.seats else 0
