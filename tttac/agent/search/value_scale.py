"""The scale on which a search averages values.

Most of a critic's values are within ±0.2, and a proved result is ±1. In a plain mean, a few
decided lines would outweigh the small differences between all the other lines. So the search
averages a root of each value, which moves 0.1 to 0.25, and leaves −1, 0 and +1 where they are.
"""

import math

import numpy as np

from tttac.game.arrays import NDArray

_EXPONENT = 0.6


def to_search_scale(values: NDArray) -> NDArray:
    return np.asarray(np.copysign(np.abs(values) ** _EXPONENT, values))


def from_search_scale(value: float) -> float:
    return math.copysign(abs(value) ** (1 / _EXPONENT), value)
