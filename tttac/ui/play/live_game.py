"""A game in the Play tab: who plays each side, whose turn it is, and how each move was chosen."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tttac.agent.search.puct import SearchResult
from tttac.evaluation.agents import Agent
from tttac.evaluation.moves import reason
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.record import Record, mover
from tttac.game.rules import rules_of


def other_side(side: str) -> str:
    return "O" if side == "X" else "X"


class Decision(NamedTuple):
    """What an agent chose a move from."""

    policy: NDArray
    by_reflex: bool
    search: SearchResult | None = None


class GameResult(NamedTuple):
    """What a game that has just ended did to the user's rating."""

    why_unrated: str  # "" if it was rated
    rating_before: int
    rating_after: int
    next_opponent: str | None


@dataclass
class PlayedMove:
    board: Board
    position: NDArray  # before the move
    cell: int
    decision: Decision | None = None

    @property
    def side(self) -> str:
        return mover(self.position)

    @property
    def by_reflex(self) -> bool:
        """A low level may overlook a win or a block. The reflex has then not chosen its move."""
        if not (self.decision and self.decision.by_reflex):
            return False
        wins, blocks = lines_of(self.board).winning_moves(self.position[:, None])
        return bool(wins[self.cell, 0] or blocks[self.cell, 0])

    @cached_property
    def reason(self) -> str:
        return reason(self.position, self.cell, self.board)


class LiveGame:
    """`agents` holds the agent that plays "X" or "O". A person moves for any other side.

    `opponent` gives the hints on a person's turn. `names` says who a side is where it has no
    agent: a player in a record that was opened, or an agent that could not be loaded again.
    """

    def __init__(
        self,
        opponent: Agent,
        agents: dict[str, Agent],
        record: Record | None = None,
        names: dict[str, str] | None = None,
    ) -> None:
        self._opponent = opponent
        self.agents = agents
        self.names = dict(names or {})
        self.names.update({side: agent.name for side, agent in agents.items()})
        self.record = record or Record(opponent.board)
        played = zip(self.record.positions, self.record.moves, strict=False)
        self.moves = [PlayedMove(self.board, position, cell) for position, cell in played]
        self.counts = record is None and len(agents) == 1
        """Whether its result is still to be added to the score."""
        self.hints_seen = False
        """Whether a hint has been visible at any time since the user's first move."""
        self.undo_used = False
        """Whether a move has been taken back."""
        self.result: GameResult | None = None
        self.path: Path | None = None
        """The file in which it is kept, once it has been written."""
        self.missing: list[str] = []
        """The sides whose agent could not be loaded again."""
        self.reopened = False
        """Whether it was read from a file."""
        self.is_demonstration = False
        """Whether its moves are a line to step through, and nobody has played a move in it."""

    @property
    def board(self) -> Board:
        return self.record.board

    @property
    def agent_to_move(self) -> Agent | None:
        return None if self.record.over else self.agents.get(self.record.mover)

    @property
    def shown_agent(self) -> Agent:
        """The agent whose policy and value are shown for the current position."""
        return self.agents.get(self.record.mover, self._opponent)

    @property
    def user_side(self) -> str | None:
        """The user's side in a game against one agent, and None in any other game."""
        if len(self.agents) != 1:
            return None
        return "X" if "O" in self.agents else "O"

    @property
    def opponent(self) -> Agent | None:
        """The agent that the user plays against, and None in any other game."""
        return self.agents[other_side(self.user_side)] if self.user_side else None

    @property
    def at_end(self) -> bool:
        """Whether the last move is on the board, so that there is nothing to redo."""
        return self.record.ply == len(self.moves)

    @property
    def between_agents(self) -> bool:
        return len(self.agents) == 2

    @property
    def plays_by_itself(self) -> bool:
        """Two agents play on, unless that would change a kept game that was only opened."""
        return self.between_agents and self.at_end and not self.reopened

    @property
    def begun(self) -> bool:
        """Whether there is anything to keep: a set-up position, or more than an agent's opening."""
        if self.is_demonstration:
            return False
        automatic_moves = 1 if "X" in self.agents else 0
        return len(self.moves) > automatic_moves or bool(self.record.positions[0].any())

    @property
    def finished(self) -> bool:
        """Whether its last move ends it, whichever move is on the board now."""
        _, over = rules_of(self.board).result(self.record.positions[-1][:, None])
        return bool(over[0])

    @property
    def has_name_without_agent(self) -> bool:
        return any(side not in self.agents for side in self.names)

    def assign(self, agent: Agent) -> None:
        """Let an agent play every side that has its name."""
        for side, name in self.names.items():
            if name == agent.name:
                self.agents[side] = agent
        self.missing = [side for side in self.missing if side not in self.agents]
        self._opponent = agent

    def replace_missing(self, agent: Agent) -> None:
        """Let an agent play for one that could not be loaded."""
        missing_names = [self.names[side] for side in self.missing]
        if agent.name not in missing_names:
            self.names[self.missing[0]] = agent.name
            self.counts = False
        self.assign(agent)

    def play(self, cell: int, decision: Decision | None = None) -> None:
        position = self.record.position
        self.is_demonstration = False
        self.result = None
        if self.has_name_without_agent:  # A person may be moving for the agent.
            self.counts = False
        if not self.at_end:
            self.undo_used = True
        self.record.play(cell)
        self.moves[self.record.ply - 1 :] = [PlayedMove(self.board, position, cell, decision)]

    def branch(self) -> "LiveGame":
        """Return a copy that ends at the position on the board, to play other moves in."""
        ply = self.record.ply
        record = Record.of(self.board, self.record.moves[:ply], self.record.positions[0])
        variation = LiveGame(self._opponent, self.agents, record, self.names)
        variation.moves = self.moves[:ply]
        return variation

    def nearest_turn(self, direction: int) -> int | None:
        """Return the ply of a person's previous turn (−1) or next turn (+1), if there is one."""
        ply = self.record.ply + direction
        while 0 <= ply <= len(self.moves):
            is_persons_turn = mover(self.record.positions[ply]) not in self.agents
            if is_persons_turn or self.between_agents or ply == len(self.moves):
                return ply
            ply += direction
        return None

    def last_agent_move(self) -> PlayedMove | None:
        for move in reversed(self.moves[: self.record.ply]):
            if move.side in self.agents:
                return move
        return None

    @property
    def outcome(self) -> str | None:
        """How the position on the board ends the game for the user, if it does."""
        side = self.user_side
        if side is None or not self.record.over:
            return None
        return {side: "won", None: "drew", other_side(side): "lost"}[self.record.winner]
