"""Tree search as in AlphaZero: the actor says where to look, and the critic what is found there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.node import Node
from tttac.agent.search.tactics import Side, tactics_of
from tttac.game.arrays import NDArray
from tttac.game.board import Board

SOFTENING = 0.45  # a policy-gradient actor is too sure of itself: its prior is π to this power
WIDTH = 24  # moves considered in one position
BATCH = 16  # positions for one call of the network
MOST_NODES = 100_000


class SearchResult(NamedTuple):
    """What a search makes of a position, for the side to move."""

    shares: NDArray  # (cells,): each move's share of the search; none for a move proved to lose
    value: float
    line: list[int]  # the play that it expects, beginning with its choice
    outcome: int | None  # +1, 0 or −1, where the value is proved
    positions: int  # looked at so far

    @property
    def move(self) -> int:
        return self.line[0]


class _Descent(NamedTuple):
    path: list[tuple[Node, int]]
    leaf: Node
    stones: tuple[int, int]


class Search:
    """Nodes are found by their stones, so that every order of the same moves meets in one."""

    def __init__(self, board: Board, forward: bool = True) -> None:
        """`forward` says that the game goes on, and that what cannot follow may be dropped."""
        self.board, self._tactics, self._forward = board, tactics_of(board), forward
        self._nodes: dict[tuple[int, int], Node] = {}
        self._waiting: list[_Descent] = []
        self.positions = 0

    def start(self, position: NDArray) -> None:
        """Turn to an unfinished position. What was learned before is kept."""
        self._sides = self._tactics.sides(position)
        if self._forward:
            taken = self._sides[0][0] | self._sides[1][0]
            self._nodes = {k: n for k, n in self._nodes.items() if (k[0] | k[1]) & taken == taken}
        self._root = root = self._node(*self._sides)
        self.positions = 0
        for index, cell in enumerate(root.moves[: len(root.tries)]):
            mover, other = self._tactics.play(*self._sides, cell)
            if child := self._nodes.get((mover[0], other[0])):
                root.learn(index, child)

    def _node(self, mover: Side, other: Side) -> Node:
        if (node := self._nodes.get(stones := (mover[0], other[0]))) is None:
            node = self._nodes[stones] = Node(self._tactics, mover, other)
        return node

    @property
    def settled(self) -> bool:
        """Whether more search could change nothing."""
        return self._root.settled

    @property
    def forced(self) -> bool:
        """Whether one move at most is not proved to lose."""
        root = self._root
        left = root.allowed.bit_count() - len(root.proofs)
        return bool(root.tries) and left <= 1 and not root.can_draw

    def _descend(self) -> _Descent:
        (mover, other), node, path = self._sides, self._root, []
        while node.moves and not node.settled:
            index = node.pick()
            path.append((node, index))
            mover, other = self._tactics.play(mover, other, node.moves[index])
            node = self._node(mover, other)
        return _Descent(path, node, (mover[0], other[0]))

    def _back_up(self, descent: _Descent) -> None:
        child = descent.leaf
        for node, index in reversed(descent.path):
            node.pending[index] -= 1
            node.learn(index, child)
            child = node

    def _gather(self, most: int) -> None:
        """Walk down the tree until a batch of positions waits for the network."""
        if len(self._nodes) > MOST_NODES:
            self._forget()
        batch = min(BATCH, 2 + self._root.visits // 8)  # a young tree has few places worth a look
        for _ in range(min(most, 3 * batch)):
            descent = self._descend()
            self.positions += 1
            if descent.leaf.outcome is None and not descent.leaf.moves:
                self._waiting.append(descent)
            else:
                self._back_up(descent)
            if len(self._waiting) == batch or not descent.path:
                return

    def _forget(self) -> None:
        """Keep the most visited half."""
        ranked = sorted(self._nodes.items(), key=lambda item: -item[1].visits)
        self._nodes = dict(ranked[: MOST_NODES // 2])
        self._nodes[self._sides[0][0], self._sides[1][0]] = self._root

    def thought(self) -> SearchResult:
        root, line = self._root, self._line()
        shares = np.zeros(self.board.cells)
        for cell, weight in root.preferences().items():
            shares[cell] = weight
        if not shares.any():  # a dead draw, where any move will do
            shares += self._tactics.masks([root.allowed])[0]
        line = line or [int(shares.argmax())]
        return SearchResult(
            shares / shares.sum(), float(root.value), line, root.outcome, self.positions
        )

    def _line(self) -> list[int]:
        mover, other = self._sides
        line: list[int] = []
        node: Node | None = self._root
        while node is not None and (weights := node.preferences()):
            if len(node.line) > 1:  # the rules gave all the rest
                return [*line, *node.line]
            if line and node.outcome is None and not node.tries:
                break
            line.append(max(sorted(weights), key=weights.__getitem__))
            if node.plies == 1:
                break
            mover, other = self._tactics.play(mover, other, line[-1])
            node = self._nodes.get((mover[0], other[0]))
        return line


def step(player: Player, searches: Sequence[Search], limit: int) -> None:
    """Grow each search a little, to `limit` positions at most, with one call of the network."""
    for search in searches:
        search._gather(limit - search.positions)
    leaves = {each.leaf: each.stones for search in searches for each in search._waiting}
    if leaves:
        _evaluate(player, leaves)
    for search in searches:
        for descent in search._waiting:
            search._back_up(descent)
        search._waiting.clear()


def _evaluate(player: Player, leaves: dict[Node, tuple[int, int]]) -> None:
    sets = [bits for leaf, stones in leaves.items() for bits in (*stones, leaf.allowed)]
    masks = tactics_of(player.board).masks(sets)
    policy, values = player.predict((masks[0::3] - masks[1::3]).T)
    priors = (policy.T + 1e-9) ** SOFTENING * masks[2::3]
    moves = np.argsort(-priors, 1, kind="stable")[:, :WIDTH]
    priors = np.take_along_axis(priors, moves, 1)
    priors /= priors.sum(1, keepdims=True)
    for leaf, cells, shares, value in zip(
        leaves, moves.tolist(), priors.tolist(), values.tolist(), strict=True
    ):
        leaf.open(cells, shares, value)
