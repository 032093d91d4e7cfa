"""One position in a search, and what is known of its moves. Values are for the side to move."""

import math
from collections.abc import Sequence

from tttac.agent.search.tactics import Side, Tactics, cells_in

EXPLORATION = 0.4  # low, because most of a critic's values lie within ±0.2
FPU_REDUCTION = 0.05  # an untried move is taken to be this much worse than its position


class Node:
    __slots__ = (
        "allowed",
        "can_draw",
        "line",
        "moves",
        "outcome",
        "pending",
        "plies",
        "priors",
        "proofs",
        "total",
        "tries",
        "value",
        "values",
        "visits",
    )

    def __init__(self, tactics: Tactics, mover: Side, other: Side) -> None:
        """Settle by the rules what they can settle."""
        self.outcome: int | None = None  # +1, 0 or −1, once it is proved
        self.plies = 0  # to the end of the game, in that proof
        self.line: Sequence[int] = ()  # how the proof begins
        self.allowed = tactics.everywhere ^ mover[0] ^ other[0]  # any other move loses by force
        self.value = self.total = 0.0  # the mean and the sum, over the critic and every try
        self.visits = 0
        self.moves: Sequence[int] = ()  # the likeliest first
        self.priors: Sequence[float] = ()
        # These cover only the moves tried so far.
        self.values: list[float] = []
        self.tries: list[int] = []
        self.pending: list[int] = []  # tries that still wait for the network
        self.proofs: dict[int, int] = {}  # by a move's index, the plies of its loss or draw
        self.can_draw = False

        if wins := tactics.winning_moves(mover):
            self._prove(1, 1, [wins.bit_length() - 1])
        elif (blocks := tactics.winning_moves(other)).bit_count() > 1:
            self._prove(-1, 2, list(cells_in(blocks))[:2])
        elif not mover[2] | other[2]:  # no line can be filled any more
            self._prove(0, self.allowed.bit_count())
        elif blocks:  # a forced move needs no network
            self.allowed, self.moves, self.priors = blocks, [blocks.bit_length() - 1], [1.0]
        elif run := tactics.run(mover, other):
            self._prove(1, len(run.line), run.line)
        elif danger := tactics.run(other, mover):
            self.allowed &= danger.defences

    def _prove(self, outcome: int, plies: int, line: Sequence[int] = ()) -> None:
        self.value = self.outcome = outcome
        self.plies, self.line = plies, line

    def open(self, moves: Sequence[int], priors: Sequence[float], value: float) -> None:
        """Take in the actor's and the critic's opinion."""
        count = self.allowed.bit_count()
        self.moves, self.priors = moves[:count], priors[:count]
        self.value = self.total = value
        self.visits = 1

    @property
    def settled(self) -> bool:
        """Whether it is proved, or at least every move that the actor thought worth a look is."""
        return self.outcome is not None or 0 < len(self.moves) == len(self.proofs)

    def pick(self) -> int:
        """PUCT: the index of the move with the best value plus a bonus for being likely and new."""
        tried, priors, proofs = len(self.tries), self.priors, self.proofs
        bonus = EXPLORATION * math.sqrt(self.visits + sum(self.pending))
        best, top = 0, -math.inf
        for index, (value, tries, pending) in enumerate(
            zip(self.values, self.tries, self.pending, strict=True)
        ):
            if pending:  # counted as losses for now, which spreads a batch over the tree
                value = (value * tries - pending) / (tries + pending)
            score = value + bonus * priors[index] / (1 + tries + pending)
            if score > top and index not in proofs:
                best, top = index, score
        if tried < len(priors) and self.value - FPU_REDUCTION + bonus * priors[tried] > top:
            best = tried
            self.values.append(0.0)
            self.tries.append(0)
            self.pending.append(0)
        self.pending[best] += 1
        return best

    def learn(self, index: int, child: "Node") -> None:
        """Take in what is now known of the position after a move."""
        if self.outcome is not None or index in self.proofs:
            return
        if child.outcome == -1:
            self._prove(1, child.plies + 1, [self.moves[index]])
            return
        # Every try of a move counts at its latest value, so a refutation corrects them all.
        tries, value = self.tries[index], -child.value
        self.total += value * (tries + 1) - self.values[index] * tries
        self.values[index], self.tries[index] = value, tries + 1
        self.visits += 1
        if child.outcome is not None:
            self.proofs[index] = child.plies + 1
            self.can_draw |= child.outcome == 0
            if child.outcome:
                self._share_out_prior(index)
        at_least = 0 if self.can_draw else -1
        self.value = at_least if self.settled else max(self.total / self.visits, at_least)
        if len(self.proofs) == self.allowed.bit_count():
            self._prove(at_least, max(self.proofs.values()))

    def _share_out_prior(self, refuted: int) -> None:
        priors = list(self.priors)
        priors[refuted] = 0.0
        left = sum(priors) or 1.0
        self.priors = [prior / left for prior in priors]

    def preferences(self) -> dict[int, float]:
        """How much the search favours each move."""
        if self.line:
            return {self.line[0]: 1.0}
        if self.moves and self.settled and not self.can_draw:  # hold out for longest
            return {self.moves[max(self.proofs, key=self.proofs.__getitem__)]: 1.0}
        tried = [
            index
            for index, value in enumerate(self.values)
            if (value >= 0 if self.can_draw else index not in self.proofs)
        ]
        if self.settled or not tried:
            return dict(zip(self.moves, self.priors, strict=True))
        # A move may have had many tries before it turned out badly. It keeps only as many as PUCT
        # would have given it, had its value been known from the start.
        bonuses = {i: EXPLORATION * math.sqrt(self.visits) * self.priors[i] for i in tried}
        top = max(self.values[i] + bonuses[i] / (1 + self.tries[i]) for i in tried)
        return {self.moves[i]: bonuses[i] / (top - self.values[i] + 1e-12) for i in tried}
