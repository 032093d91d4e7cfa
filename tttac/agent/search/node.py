"""One position in a search, and the statistics of its moves. Values are for the side to move."""

import math
from collections.abc import Sequence

from tttac.agent.search.tactics import OPEN_LINES, STONES, Side, Tactics, cells_in

C_PUCT = 0.4  # The exploration constant is low, because most of a critic's values are within ±0.2.
FPU_REDUCTION = 0.05  # First play urgency: an unvisited move is valued this far below its node.


class Node:
    __slots__ = (
        "can_draw",
        "candidates",
        "line",
        "moves",
        "outcome",
        "plies",
        "priors",
        "proofs",
        "q_values",
        "value",
        "value_sum",
        "virtual_losses",
        "visit_counts",
        "visits",
    )

    def __init__(self, tactics: Tactics, mover: Side, opponent: Side) -> None:
        self.visits = 0  # N(s)
        self.value_sum = 0.0  # of the critic's value and of every visit
        self.value = 0.0  # their mean, or the outcome once that is proved
        # The set of cells that are worth considering. Any other move loses by force.
        self.candidates = tactics.all_cells ^ mover[STONES] ^ opponent[STONES]
        self.moves: Sequence[int] = ()  # the likeliest first; empty until the node is expanded
        self.priors: Sequence[float] = ()  # P(s,a)

        # Moves are first visited in order, and these lists cover only the visited ones.
        self.q_values: list[float] = []  # Q(s,a)
        self.visit_counts: list[int] = []  # N(s,a)
        self.virtual_losses: list[int] = []  # visits that are still waiting for the network

        self.outcome: int | None = None  # +1, 0 or −1, once it is proved
        self.plies = 0  # the number of moves to the end of the game, in that proof
        self.line: Sequence[int] = ()  # the first moves of that proof
        self.proofs: dict[int, int] = {}  # by a move's index, the plies of its proved loss or draw
        self.can_draw = False  # whether one of those proofs is a draw
        self._apply_rules(tactics, mover, opponent)

    def _apply_rules(self, tactics: Tactics, mover: Side, opponent: Side) -> None:
        """Prove the outcome, or rule out moves, as far as that needs no network."""
        if wins := tactics.winning_moves(mover):
            self._prove(1, plies=1, line=[next(cells_in(wins))])
            return
        blocks = tactics.winning_moves(opponent)
        if blocks.bit_count() > 1:
            self._prove(-1, plies=2, line=list(cells_in(blocks))[:2])
        elif not mover[OPEN_LINES] and not opponent[OPEN_LINES]:
            self._prove(0, plies=self.candidates.bit_count())
        elif blocks:
            self.candidates = blocks
            self.moves = list(cells_in(blocks))
            self.priors = [1.0]
        elif vcf := tactics.vcf(mover, opponent):
            self._prove(1, plies=len(vcf.line), line=vcf.line)
        elif opponents_vcf := tactics.vcf(opponent, mover):
            self.candidates &= opponents_vcf.defences

    def _prove(self, outcome: int, plies: int, line: Sequence[int] = ()) -> None:
        self.outcome = outcome
        self.value = outcome
        self.plies = plies
        self.line = line

    def expand(self, moves: Sequence[int], priors: Sequence[float], value: float) -> None:
        """Store the actor's priors and the critic's value."""
        count = self.candidates.bit_count()
        self.moves = moves[:count]
        self.priors = priors[:count]
        self.value = value
        self.value_sum = value
        self.visits = 1

    @property
    def is_solved(self) -> bool:
        """Whether the outcome is proved, or at least the outcome of each of `moves` is."""
        return self.outcome is not None or 0 < len(self.moves) == len(self.proofs)

    def select(self) -> int:
        """Return the index of the move with the highest PUCT score, and add a virtual loss."""
        priors = self.priors
        exploration = C_PUCT * math.sqrt(self.visits + sum(self.virtual_losses))
        best_index = 0
        best_score = -math.inf
        for index, q in enumerate(self.q_values):
            count = self.visit_counts[index]
            # A waiting visit counts as a loss. That spreads the leaves of a batch over the tree.
            if losses := self.virtual_losses[index]:
                q = (q * count - losses) / (count + losses)
            score = q + exploration * priors[index] / (1 + count + losses)
            if score > best_score and index not in self.proofs:
                best_index = index
                best_score = score

        unvisited = len(self.q_values)  # the likeliest move that has no visit yet
        if unvisited < len(priors):
            score = self.value - FPU_REDUCTION + exploration * priors[unvisited]
            if score > best_score:
                best_index = unvisited
                self.q_values.append(0.0)
                self.visit_counts.append(0)
                self.virtual_losses.append(0)
        self.virtual_losses[best_index] += 1
        return best_index

    def backup(self, index: int, child: "Node") -> None:
        """Count a visit of a move, with the value or the proof of the position after it."""
        if self.outcome is not None or index in self.proofs:
            return
        if child.outcome == -1:
            self._prove(1, plies=child.plies + 1, line=[self.moves[index]])
            return
        # Every visit of a move counts at its latest value, so a refutation corrects them all.
        count = self.visit_counts[index]
        q = -child.value
        self.value_sum += q * (count + 1) - self.q_values[index] * count
        self.q_values[index] = q
        self.visit_counts[index] = count + 1
        self.visits += 1

        if child.outcome is not None:
            self.proofs[index] = child.plies + 1
            if child.outcome == 0:
                self.can_draw = True
            else:
                self._remove_prior(index)
        lower_bound = 0 if self.can_draw else -1
        if len(self.proofs) == self.candidates.bit_count():
            self._prove(lower_bound, plies=max(self.proofs.values()))
        elif self.is_solved:
            self.value = lower_bound
        else:
            self.value = max(self.value_sum / self.visits, lower_bound)

    def _remove_prior(self, losing_index: int) -> None:
        """Give the prior of a move that is proved to lose to the other moves."""
        priors = list(self.priors)
        priors[losing_index] = 0.0
        total = sum(priors) or 1.0
        self.priors = [prior / total for prior in priors]

    def search_policy(self) -> dict[int, float]:
        """Return a weight for each cell that the search would play. They need not add up to 1."""
        if self.line:
            return {self.line[0]: 1.0}
        if self.moves and self.is_solved and not self.can_draw:
            slowest_loss = max(self.proofs, key=lambda index: self.proofs[index])
            return {self.moves[slowest_loss]: 1.0}
        if self.can_draw:
            playable = [index for index, q in enumerate(self.q_values) if q >= 0]
        else:
            playable = [index for index in range(len(self.q_values)) if index not in self.proofs]
        if self.is_solved or not playable:
            return dict(zip(self.moves, self.priors, strict=True))

        # AlphaZero uses the visit counts. But a move may have had many visits before it was
        # refuted. So each move gets the count at which its final PUCT score equals the best one.
        exploration = C_PUCT * math.sqrt(self.visits)
        bonus = {index: exploration * self.priors[index] for index in playable}
        best_score = max(self.q_values[i] + bonus[i] / (1 + self.visit_counts[i]) for i in playable)
        return {self.moves[i]: bonus[i] / (best_score - self.q_values[i] + 1e-12) for i in playable}
