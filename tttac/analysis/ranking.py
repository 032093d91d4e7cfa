"""Every player against every other, exactly; and ratings from any table of scores."""

from collections.abc import Sequence

import numpy as np

from tttac.game.arrays import Host
from tttac.game.tree import Tree
from tttac.watching import report

AVERAGE_RATING = 1500


def cross_table(tree: Tree, choices: Sequence[Host], opening: int) -> Host:
    """The expected score of each player against each, over both seats.

    `choices` has each player's probabilities in every position of the tree. One pass up the tree
    settles a player as X against all the others at once.
    """
    count, plies = len(choices), []
    for depth, layer in enumerate(tree.layers):
        parents, cells = tree.played[:, layer].T.nonzero()  # the moves of a position are adjacent
        firsts = np.flatnonzero(np.diff(parents, prepend=-1))
        moves = cells, parents + layer.start
        chances = np.stack([each[moves] for each in choices], 1, dtype=float)
        if depth < opening:
            chances[:] = 1
        chances /= np.add.reduceat(chances, firsts)[parents]
        plies.append((layer, firsts, chances, tree.wins[moves][:, None], tree.child[moves]))

    returns = np.empty((count, count))  # to X
    value = np.zeros((tree.size + 1, count))  # to the side to move; the last row is a game's end
    for x in range(count):
        report(x / count)
        for depth, (layer, firsts, chances, wins, child) in reversed(list(enumerate(plies))):
            worth = value[child]
            np.subtract(wins, worth, out=worth)  # in place: these are megabytes each
            worth *= chances if depth % 2 else chances[:, [x]]
            value[layer] = np.add.reduceat(worth, firsts)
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
