"""One position in a search, and the statistics of its moves. Values are for the side to move."""

import math
from collections.abc import Sequence

from tttac.agent.search.tactics import OPEN_LINES, STONES, Side, Tactics, cells_in

C_PUCT = 0.85  # the exploration constant
FPU_REDUCTION = 0.04  # First play urgency: an unvisited move is valued this far below its node.

# How many fours one search for a VCF may try. The tree search finds the longer ones.
_MAX_FOURS_FOR_A_WIN = 30
_MAX_FOURS_FOR_A_THREAT = 6


class Node:
    __slots__ = (
        "can_draw",
        "candidates",
        "is_solved",
        "is_threatened",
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

    def __init__(self, tactics: Tactics, mover: Side, opponent: Side, may_have_vcf: bool) -> None:
        self.visits = 0  # N(s)
        self.value_sum = 0.0  # of the critic's value and of every visit
        self.value = 0.0  # their mean, or the outcome once that is proved
        # The set of cells that are worth considering. Any other move loses by force.
        self.candidates = tactics.all_cells ^ mover[STONES] ^ opponent[STONES]
        # Whether the opponent would win by force if it could move now. None until that is checked.
        self.is_threatened: bool | None = None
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
        self.is_solved = False  # whether the outcome is proved, or that of each of `moves` is
        self._apply_rules(tactics, mover, opponent, may_have_vcf)

    def _apply_rules(
        self, tactics: Tactics, mover: Side, opponent: Side, may_have_vcf: bool
    ) -> None:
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
            self.is_threatened = True
            self.candidates = blocks
            self.moves = list(cells_in(blocks))
            self.priors = [1.0]
        elif may_have_vcf and (vcf := tactics.vcf(mover, opponent, _MAX_FOURS_FOR_A_WIN)):
            self._prove(1, plies=len(vcf.line), line=vcf.line)

    def check_for_threat(self, tactics: Tactics, mover: Side, opponent: Side) -> None:
        """If the opponent threatens a VCF, keep only the moves that might stop it.

        Most leaves are never visited again, so this is left until a move must be selected.
        """
        vcf = tactics.vcf(opponent, mover, _MAX_FOURS_FOR_A_THREAT)
        self.is_threatened = vcf is not None
        if vcf:
            self.candidates &= vcf.defences
            if self.moves:
                self._keep_only_candidates()

    def _keep_only_candidates(self) -> None:
        priors = dict(zip(self.moves, self.priors, strict=True))
        # A defence that is not among the actor's likeliest moves gets the smallest prior.
        kept = {cell: priors.get(cell, self.priors[-1]) for cell in cells_in(self.candidates)}
        total = sum(kept.values())
        self.moves = sorted(kept, key=kept.__getitem__, reverse=True)
        self.priors = [kept[cell] / total for cell in self.moves]

    def _prove(self, outcome: int, plies: int, line: Sequence[int] = ()) -> None:
        self.is_solved = True
        self.outcome = outcome
        self.value = outcome
        self.plies = plies
        self.line = line

    def expand(self, moves: Sequence[int], priors: Sequence[float], value: float) -> None:
        """Store the actor's priors and the critic's value."""
        if self.is_threatened:
            self.moves = moves
            self.priors = priors
            self._keep_only_candidates()
        else:
            free_cells = self.candidates.bit_count()
            self.moves = moves[:free_cells]
            self.priors = priors[:free_cells]
        self.value = value
        self.value_sum = value
        self.visits = 1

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
        self.value = self.value_sum / self.visits
        if child.outcome is not None:
            self._store_proof(index, child)
        if self.can_draw and self.value < 0:
            self.value = 0

    def _store_proof(self, index: int, child: "Node") -> None:
        """Record that a move is proved to lose or to draw."""
        self.proofs[index] = child.plies + 1
        if child.outcome == 0:
            self.can_draw = True
        else:
            self._remove_prior(index)
        best_outcome = 0 if self.can_draw else -1
        if len(self.proofs) == self.candidates.bit_count():
            self._prove(best_outcome, plies=max(self.proofs.values()))
        elif len(self.proofs) == len(self.moves):
            self.is_solved = True
            self.value = best_outcome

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
