"""V^π, the true value of an agent's own policy. This is what its critic estimates."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.tree import Tree, tree_below

MOST_FREE_CELLS = 10
"""Positions with more have too many continuations to follow quickly."""


class Transitions(NamedTuple):
    """How play continues from each position, as it did in the agent's training."""

    moves: NDArray  # (cells, positions): the probability of each move
    gamma: NDArray  # (positions,): the discount on what follows the move


def transitions_of(
    tree: Tree, policy: NDArray, gamma: float, replies: NDArray | None, as_x: bool = True
) -> Transitions:
    """In self-play, γ applies to every ply. Against fixed `replies`, to every second ply."""
    if replies is None:
        moves = policy.astype(float)
        discounts = np.full(tree.size, gamma, float)
    else:
        is_own_turn = tree.x_to_move == as_x
        moves = np.where(is_own_turn, policy, replies).astype(float)
        discounts = np.where(is_own_turn, 1.0, gamma)
    return Transitions(moves / moves.sum(0), discounts)


@lru_cache(maxsize=4)
def _replies(opponent: Player, tree: Tree) -> NDArray:
    """This is cached, because the opponent stays the same through all the updates of a run."""
    return opponent.choices(tree.positions)


def policy_values(tree: Tree, policy: NDArray, gamma: float, opponent: Player | None) -> NDArray:
    """V^π of every position, with the agent as the side to move."""
    replies = None if opponent is None else _replies(opponent, tree)

    def state_values(as_x: bool) -> NDArray:
        _, values = tree.evaluate_policy(*transitions_of(tree, policy, gamma, replies, as_x))
        return values

    if opponent is None:  # In self-play, the agent is both sides.
        return state_values(as_x=True)
    return np.where(tree.x_to_move, state_values(as_x=True), state_values(as_x=False))


def own_policy_value(player: Player, position: NDArray, opponent: Player | None) -> float | None:
    """V^π of one position; None where it cannot be computed exactly."""
    if np.count_nonzero(position == 0) > MOST_FREE_CELLS:
        return None
    tree = tree_below(player.board, position.tobytes())
    policy = player.valued(player.predict_all(tree).policy)
    return float(policy_values(tree, policy, player.gamma, opponent)[0])
