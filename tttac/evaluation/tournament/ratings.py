"""The exact score of every player against every other, and Elo ratings from such scores."""

from collections.abc import Sequence

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.tree import NO_CHILD, Tree
from tttac.support.progress import report

AVERAGE_RATING = 1500
_NUMBERS_AT_ONCE = 8_000_000  # the probabilities of a block of opponents: 64 MB


def pack_choices(tree: Tree, choices: NDArray) -> NDArray:
    """The probabilities of the legal moves in each position. Uniform ones become booleans."""
    is_uniform = ((choices == 0) | (choices == choices.max(0))).all()
    weights = choices.T[tree.played.T]
    return np.asarray(weights > 0 if is_uniform else weights.astype(np.float32))


def unpack_choices(tree: Tree, packed: NDArray) -> NDArray:
    choices = np.zeros(tree.played.shape, np.float32)
    choices.T[tree.played.T] = packed
    return np.asarray(choices / choices.sum(0))


def cross_table(tree: Tree, tables: Sequence[NDArray], opening: int) -> NDArray:
    """The expected score of each player against each, over both seats.

    `tables` has each player's packed choices. One backward pass over the tree evaluates a player
    as X against a block of opponents at once.
    """
    children = _children_by_ply(tree)
    count = len(tables)
    block_size = max(_NUMBERS_AT_ONCE // len(tables[0]), 1)
    returns = np.empty((count, count))  # to X
    for start in range(0, count, block_size):
        block = tables[start : start + block_size]
        probs_of_o = _probs_by_ply(block, children, opening, seat=1)
        value = np.zeros((tree.size + 2, len(block)))  # to the side to move
        value[tree.size + 1] = -1
        for x in range(count):
            report((start + len(block) * x / count) / count)
            probs_of_x = _probs_by_ply([tables[x]], children, opening, seat=0)
            for depth in reversed(range(len(children))):
                following = value[children[depth]]  # (positions, moves, opponents)
                if depth % 2:
                    expected = np.einsum("pmo,pmo->po", probs_of_o[depth], following)
                else:
                    expected = np.einsum("pm,pmo->po", probs_of_x[depth][..., 0], following)
                value[tree.layers[depth]] = -expected
            returns[x, start : start + block_size] = value[0]
    return np.asarray(0.5 + (returns - returns.T) / 4).round(12)


def _children_by_ply(tree: Tree) -> list[NDArray]:
    """Where each legal move leads: (positions, moves). Two extra indexes are a draw and a loss."""
    child = np.where(tree.child == NO_CHILD, tree.size, tree.child)
    child = np.where(tree.wins, tree.size + 1, child)
    children = []
    for depth, layer in enumerate(tree.layers):
        legal = tree.played[:, layer].T
        children.append(child[:, layer].T[legal].reshape(-1, tree.board.cells - depth))
    return children


def _probs_by_ply(
    tables: Sequence[NDArray], children: list[NDArray], opening: int, seat: int
) -> dict[int, NDArray]:
    """For the plies of one seat, each move's probability: (positions, moves, players)."""
    probs = {}
    end = 0
    for depth, child in enumerate(children):
        start = end
        end += child.size
        if depth % 2 == seat:
            weights = np.stack([table[start:end] for table in tables], 1, dtype=float)
            weights = weights.reshape(*child.shape, len(tables))
            if depth < opening:
                weights[:] = 1
            weights /= np.einsum("pmo->po", weights)[:, None]
            probs[depth] = weights
    return probs


def ratings(scores: NDArray) -> NDArray:
    """Elo ratings by the Bradley–Terry model: 400 points more means ten times the score.

    A twentieth of a drawn match with an average player is added as a prior. It keeps the rating
    of a player who wins every game finite.
    """
    prior = 0.05
    strength = np.zeros(len(scores))
    for _ in range(100):  # Newton's method on the log-likelihood
        expected = 1 / (1 + np.exp(strength - strength[:, None]))
        against_average = 1 / (1 + np.exp(-strength))
        gradient = (scores - expected).sum(1) + prior * (0.5 - against_average)
        variance = expected * (1 - expected)
        curvature = np.diag(variance.sum(1) + prior * against_average * (1 - against_average))
        step = np.linalg.solve(curvature - variance, gradient)
        strength += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(AVERAGE_RATING + (strength - strength.mean()) * 400 / np.log(10))
