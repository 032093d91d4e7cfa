"""The networks. Each has the interface of a user's own `Model`:

    logits, values = network(boards)

`boards` is (games, rows, columns): +1 for the mover's stones, −1 for the other side's. `logits` is
(games, cells) and `values` is (games,). A third output, if there is one, is Q or D.
"""

from typing import NamedTuple

LISTED = 24
"""Cells on a shortlist. Stored networks were trained with this many."""


class Heads(NamedTuple):
    """What a network has to say, besides or instead of a policy and a value."""

    actor: bool = True
    q: bool = False  # the critic values each move, and not the position
    decisive: bool = False  # D, the discounted chance that either side wins
