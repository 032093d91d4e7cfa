"""V^π: what a critic is really trying to estimate."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.tree import Tree, tree_below

MOST_FREE_CELLS = 10
"""Positions with more have too many continuations to follow in a moment."""


class Course(NamedTuple):
    """How games unfold from a position, in the form of return that an agent was trained on."""

    moves: NDArray  # (cells, positions): the probability of each move
    gamma: NDArray  # (positions,): the discount on what follows it


def course_of(
    tree: Tree, policy: NDArray, gamma: float, replies: NDArray | None, as_x: bool = True
) -> Course:
    """In self-play γ counts plies. Against fixed `replies` it counts the agent's own moves."""
    own = tree.x_to_move == as_x
    moves = (policy if replies is None else np.where(own, policy, replies)).astype(float)
    return Course(moves / moves.sum(0), np.where(own & (replies is not None), 1.0, gamma))


@lru_cache(maxsize=4)
def _replies(opponent: Player, tree: Tree) -> NDArray:
    """Kept because the agent changes with every update, and its opponent does not."""
    return opponent.choices(tree.positions)


def policy_values(tree: Tree, policy: NDArray, gamma: float, opponent: Player | None) -> NDArray:
    """V^π of every position, with the agent as the side to move."""
    if opponent is None:
        return tree.evaluate_policy(*course_of(tree, policy, gamma, None))[1]
    replies = _replies(opponent, tree)
    as_x, as_o = (
        tree.evaluate_policy(*course_of(tree, policy, gamma, replies, x))[1] for x in (True, False)
    )
    return np.where(tree.x_to_move, as_x, as_o)


def own_policy_value(player: Player, position: NDArray, opponent: Player | None) -> float | None:
    """V^π of one position; None where it cannot be computed exactly."""
    if np.count_nonzero(position == 0) > MOST_FREE_CELLS:
        return None
    tree = tree_below(player.board, position.tobytes())
    policy = player.valued(player.predict_all(tree).policy)
    return float(policy_values(tree, policy, player.gamma, opponent)[0])
