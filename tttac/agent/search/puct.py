"""Monte Carlo tree search as in AlphaZero: the actor gives the priors, and the critic the values.

One simulation *selects* moves from the root down to a leaf, *expands* the leaf with the network's
prediction, and *backs up* its value along the path. Several leaves share one forward pass.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.node import Node
from tttac.agent.search.tactics import STONES, Side, tactics_of
from tttac.agent.search.value_scale import from_search_scale, to_search_scale
from tttac.game.arrays import NDArray
from tttac.game.board import Board

PRIOR_EXPONENT = 0.4  # A policy-gradient actor is overconfident, so the prior is π to this power.
MAX_MOVES = 24  # that are considered in one position
BATCH_SIZE = 16  # the most leaves of one search in one forward pass
MAX_NODES = 100_000

Key: TypeAlias = tuple[int, int]
"""A position: the bitboards of the stones of the side to move, and of its opponent."""
TranspositionTable: TypeAlias = dict[Key, Node]
"""One node for each position, whatever the order of the moves that lead to it."""


class SearchResult(NamedTuple):
    """What a search has found about a position, for the side to move."""

    shares: NDArray  # (cells,): each move's share of the visits; 0 for a move proved to lose
    value: float
    line: list[int]  # the principal variation: the play that it expects, from its own choice on
    outcome: int | None  # +1, 0 or −1, if the value is proved
    positions: int  # the number of simulations

    @property
    def move(self) -> int:
        return self.line[0]


class _Simulation(NamedTuple):
    path: list[tuple[Node, int]]  # each node above the leaf, and the index of the selected move
    leaf: Node
    leaf_key: Key


class Search:
    """The search of one unfinished position. Searches that share a table share their work."""

    def __init__(self, board: Board, position: NDArray, table: TranspositionTable) -> None:
        self.board = board
        self.table = table
        self.simulations = 0
        self._tactics = tactics_of(board)
        self._sides = self._tactics.sides(position)
        self._root = self._node(*self._sides, may_have_vcf=True)
        if self._root.is_threatened is None and not self._root.is_solved:
            self._root.check_for_threat(self._tactics, *self._sides)
        self._waiting: list[_Simulation] = []  # for the network's prediction of their leaves

        # Other searches may have learned more about the root's children since its last visit.
        for index in range(len(self._root.visit_counts)):
            mover, opponent = self._tactics.play(*self._sides, self._root.moves[index])
            if child := table.get((mover[STONES], opponent[STONES])):
                self._root.backup(index, child)

    def _node(self, mover: Side, opponent: Side, may_have_vcf: bool) -> Node:
        key = (mover[STONES], opponent[STONES])
        node = self.table.get(key)
        if node is None:
            node = Node(self._tactics, mover, opponent, may_have_vcf)
            self.table[key] = node
        return node

    @property
    def is_solved(self) -> bool:
        """Whether more simulations could change nothing."""
        return self._root.is_solved

    @property
    def has_result(self) -> bool:
        """Whether the root has a value yet, from a proof or from the network."""
        return self._root.is_solved or self._root.visits > 0

    @property
    def is_forced(self) -> bool:
        """Whether every move but one is proved to lose."""
        root = self._root
        unproved_moves = root.candidates.bit_count() - len(root.proofs)
        return bool(root.visit_counts) and unproved_moves <= 1 and not root.can_draw

    def _select(self) -> _Simulation:
        mover, opponent = self._sides
        node = self._root
        path = []
        while node.moves and not node.is_solved:
            if node.is_threatened is None:
                node.check_for_threat(self._tactics, mover, opponent)
            index = node.select()
            path.append((node, index))
            mover, opponent = self._tactics.play(mover, opponent, node.moves[index])
            # A side that had no VCF before its opponent's move has none after it.
            node = self._node(mover, opponent, may_have_vcf=bool(node.is_threatened))
        return _Simulation(path, node, (mover[STONES], opponent[STONES]))

    def _select_batch(self, max_simulations: int) -> None:
        """Start simulations until a batch of leaves is waiting for the network."""
        # A small tree has few leaves that are worth a visit.
        batch_size = min(BATCH_SIZE, 2 + self._root.visits // 8)
        for _ in range(min(max_simulations - self.simulations, 3 * batch_size)):
            simulation = self._select()
            self.simulations += 1
            if simulation.leaf.outcome is None and not simulation.leaf.moves:
                self._waiting.append(simulation)
            else:
                _backup(simulation)
            if len(self._waiting) == batch_size or not simulation.path:
                return

    def drop_unreachable_nodes(self) -> None:
        """Remove from the table the positions that cannot follow the root any more."""
        mover, opponent = self._sides
        taken = mover[STONES] | opponent[STONES]
        for own_stones, other_stones in list(self.table):
            if (own_stones | other_stones) & taken != taken:
                del self.table[own_stones, other_stones]

    def result(self) -> SearchResult:
        root = self._root
        weights = np.zeros(self.board.cells)
        for cell, weight in root.search_policy().items():
            weights[cell] = weight
        if not weights.any():  # No line can be completed any more, so every move draws.
            weights += self._tactics.masks([root.candidates])[0]
        line = self._principal_variation() or [int(weights.argmax())]
        shares = weights / weights.sum()
        value = from_search_scale(root.value)
        return SearchResult(shares, value, line, root.outcome, self.simulations)

    def _principal_variation(self) -> list[int]:
        mover, opponent = self._sides
        line: list[int] = []
        node: Node | None = self._root
        while node is not None and (weights := node.search_policy()):
            if len(node.line) > 1:  # The rules have given the rest of the game.
                return [*line, *node.line]
            if line and node.outcome is None and not node.visit_counts:
                break
            cell = max(sorted(weights), key=weights.__getitem__)
            line.append(cell)
            if node.plies == 1:
                break
            mover, opponent = self._tactics.play(mover, opponent, cell)
            node = self.table.get((mover[STONES], opponent[STONES]))
        return line


def step(player: Player, searches: Sequence[Search], max_simulations: int) -> None:
    """Run a batch of simulations in each search, with one forward pass for them all."""
    leaves = {}
    for search in searches:
        if len(search.table) > MAX_NODES:
            _drop_least_visited_nodes(search.table)
        search._select_batch(max_simulations)
        for simulation in search._waiting:
            leaves[simulation.leaf] = simulation.leaf_key
    if leaves:
        _expand(player, leaves)
    for search in searches:
        for simulation in search._waiting:
            _backup(simulation)
        search._waiting.clear()


def _expand(player: Player, leaves: dict[Node, Key]) -> None:
    tactics = tactics_of(player.board)
    own_stones = tactics.masks([own for own, _ in leaves.values()])  # (leaves, cells)
    other_stones = tactics.masks([other for _, other in leaves.values()])
    positions = own_stones - other_stones
    policy, values = player.predict(positions.T)

    policy = (policy.T + 1e-9) * (positions == 0)  # Every free cell gets some prior.
    moves = np.argsort(-policy, 1, kind="stable")[:, :MAX_MOVES]
    priors = np.take_along_axis(policy, moves, 1) ** PRIOR_EXPONENT
    priors /= priors.sum(1, keepdims=True)
    values = to_search_scale(values)
    for leaf, *prediction in zip(
        leaves, moves.tolist(), priors.tolist(), values.tolist(), strict=True
    ):
        leaf.expand(*prediction)


def _backup(simulation: _Simulation) -> None:
    child = simulation.leaf
    for node, index in reversed(simulation.path):
        node.virtual_losses[index] -= 1
        node.backup(index, child)
        child = node


def _drop_least_visited_nodes(table: TranspositionTable) -> None:
    """Halve a table that is full."""
    most_visited_first = sorted(table, key=lambda key: -table[key].visits)
    for key in most_visited_first[MAX_NODES // 2 :]:
        del table[key]
