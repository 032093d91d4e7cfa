"""Every player against every other, exactly; and ratings from any table of scores."""

from collections.abc import Sequence

import numpy as np

from tttac.game.arrays import Host
from tttac.game.tree import OVER, Tree
from tttac.watching import report

AVERAGE_RATING = 1500


def cross_table(tree: Tree, choices: Sequence[Host], opening: int) -> Host:
    """The expected score of each player against each, over both seats.

    `choices` has each player's probabilities in every position of the tree. One pass up the tree
    settles a player as X against all the others at once.
    """
    count, plies, drawn, lost = len(choices), [], tree.size, tree.size + 1
    for depth, layer in enumerate(tree.layers):
        parents, cells = tree.played[:, layer].T.nonzero()
        shape = -1, tree.board.cells - depth  # every position of a ply has as many moves
        moves = cells.reshape(shape), parents.reshape(shape) + layer.start
        chances = np.stack([each[moves] for each in choices], 2, dtype=float)
        if depth < opening:
            chances[:] = 1
        chances /= chances.sum(1, keepdims=True)
        child = np.where(tree.child[moves] == OVER, drawn, tree.child[moves])
        plies.append((layer, chances, np.where(tree.wins[moves], lost, child)))

    returns = np.empty((count, count))  # to X
    value = np.zeros((tree.size + 2, count))  # to the side to move
    value[lost] = -1
    for x in range(count):
        report(x / count)
        for depth, (layer, chances, child) in reversed(list(enumerate(plies))):
            if depth % 2:
                value[layer] = -np.einsum("pmo,pmo->po", chances, value[child])
            else:
                value[layer] = -np.einsum("pm,pmo->po", chances[..., x], value[child])
        returns[x] = value[0]
    return np.asarray(0.5 + (returns - returns.T) / 4).round(12)


def ratings(scores: Host) -> Host:
    """Elo ratings by the Bradley–Terry model: 400 points more means ten times the score.

    A twentieth of a drawn match with an average player keeps a clean sweep's rating finite.
    """
    prior, strength = 0.05, np.zeros(len(scores))
    for _ in range(100):  # Newton's method on the log-likelihood
        expected = 1 / (1 + np.exp(strength - strength[:, None]))
        against_average = 1 / (1 + np.exp(-strength))
        slope = (scores - expected).sum(1) + prior * (0.5 - against_average)
        spread = expected * (1 - expected)
        curvature = np.diag(spread.sum(1) + prior * against_average * (1 - against_average))
        step = np.linalg.solve(curvature - spread, slope)
        strength += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(AVERAGE_RATING + (strength - strength.mean()) * 400 / np.log(10))
