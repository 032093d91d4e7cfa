"""The built-in networks. Each is called like a user's own `Model`:

    output = network(boards)

`boards` has the shape (games, rows, columns). It holds +1 for the stones of the player to move, −1
for the other player's, and 0 for a free cell. The result is a `layers.NetworkOutput`.
"""

from typing import NamedTuple

LISTED = 24
"""The number of cells on a shortlist. Stored networks were trained with this many."""


class Heads(NamedTuple):
    """Which output layers a network has."""

    actor: bool = True
    q: bool = False  # The critic gives Q(s,·) and not V(s).
    decisive: bool = False  # D(s): the discounted probability that either player wins
