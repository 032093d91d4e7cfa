"""One position in a search, and what is known of its moves. Values are for the side to move."""

import math
from collections.abc import Sequence

from tttac.agent.tactics import Side, Tactics, cells_in

EXPLORATION = 0.4
CAUTION = 0.05  # an untried move is taken to be this much worse than its position
LOST = -math.inf
"""The value of a move that is proved to lose, so that it is never picked again."""
KEEP_LOST = 1.0


class Node:
    __slots__ = (
        "allowed",
        "critic",
        "line",
        "moves",
        "outcome",
        "pending",
        "plies",
        "priors",
        "proofs",
        "tries",
        "value",
        "values",
        "visits",
    )

    def __init__(self, tactics: Tactics, mover: Side, other: Side) -> None:
        """Settle by the rules what they can settle."""
        self.outcome: int | None = None  # +1, 0 or −1, once it is proved
        self.plies = 0  # to the end of the game, in that proof
        self.line: Sequence[int] = ()  # the moves of the proof, if the rules gave them
        self.allowed = tactics.everywhere ^ mover[0] ^ other[0]  # any other move loses by force
        self.critic: float | None = None
        self.value, self.visits = 0.0, 1
        self.moves: Sequence[int] = ()  # the likeliest first
        self.priors: Sequence[float] = ()
        # These three cover only the moves tried so far.
        self.values: list[float] = []
        self.tries: list[int] = []
        self.pending: list[int] = []  # descents that still wait for the network
        self.proofs: dict[int, int] = {}  # by the move's index, the plies of its loss or draw

        if not self.allowed:
            self._prove(0, 0)
        elif wins := tactics.finishing_cells(mover):
            self._prove(1, 1, [wins.bit_length() - 1])
        elif (blocks := tactics.finishing_cells(other)).bit_count() > 1:
            self._prove(-1, 2, list(cells_in(blocks))[:2])
        elif not mover[2] | other[2]:
            self._prove(0, self.allowed.bit_count())
        elif blocks:
            self.allowed, self.moves, self.priors = blocks, [blocks.bit_length() - 1], [1.0]
        elif run := tactics.run(mover, other):
            self._prove(1, len(run.line), run.line)
        elif danger := tactics.run(other, mover):
            self.allowed &= danger.defences

    def _prove(self, outcome: int, plies: int, line: Sequence[int] = ()) -> None:
        self.value = self.outcome = outcome
        self.plies, self.line = plies, line

    def pick(self) -> int:
        """PUCT: the index of the move with the best value plus a bonus for being likely and new."""
        tried, priors = len(self.tries), self.priors
        bonus = EXPLORATION * math.sqrt(self.visits + sum(self.pending))
        best, top = 0, LOST
        for index, (value, tries, pending) in enumerate(
            zip(self.values, self.tries, self.pending, strict=True)
        ):
            if pending:  # counted as losses for now, which spreads a batch over the tree
                value = (value * tries - pending) / (tries + pending)
            if (score := value + bonus * priors[index] / (1 + tries + pending)) > top:
                best, top = index, score
        if tried < len(priors) and self.value - CAUTION + bonus * priors[tried] > top:
            best = tried
            self.values.append(0.0)
            self.tries.append(0)
            self.pending.append(0)
        self.pending[best] += 1
        return best

    def learn(self, index: int, child: "Node") -> None:
        """Take in what is now known of the position after a move."""
        if self.outcome is not None or (index in self.proofs and child.outcome is None):
            return
        self.tries[index] += 1
        self.visits += 1
        self.values[index] = -child.value
        if child.outcome == -1:
            self._prove(1, child.plies + 1, [self.moves[index]])
            return
        if child.outcome is not None and index not in self.proofs:
            self.proofs[index] = child.plies + 1
            if child.outcome:
                self._refute(index)
            if len(self.proofs) == self.allowed.bit_count():
                self._prove(0 if max(self.values) == 0 else -1, max(self.proofs.values()))
                return
        elif child.outcome:
            self.values[index] = LOST
        # The mean is taken afresh, so that a refuted move leaves no trace in it.
        total, weight = (0.0, 0.0) if self.critic is None else (self.critic, 1.0)
        for value, tries in zip(self.values, self.tries, strict=True):
            if value != LOST:
                total += value * tries
                weight += tries
            elif KEEP_LOST:
                total -= KEEP_LOST * tries
                weight += KEEP_LOST * tries
        self.value = -1.0 if self.hopeless else total / weight

    def _refute(self, index: int) -> None:
        """Rule a move out, and share its prior among the rest."""
        self.values[index] = LOST
        priors = list(self.priors)
        priors[index] = 0.0
        left = sum(priors) or 1.0
        self.priors = [prior / left for prior in priors]

    @property
    def hopeless(self) -> bool:
        """Whether every move that the actor thought worth a look is proved to lose."""
        return len(self.proofs) == len(self.moves) and max(self.values) == LOST
