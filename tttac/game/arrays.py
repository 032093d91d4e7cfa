"""Operations whose names differ in NumPy and torch. With them, one set of rules serves both."""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from torch import Tensor

NDArray: TypeAlias = npt.NDArray[Any]
"""A NumPy array."""

Array = TypeVar("Array", NDArray, "Tensor")
"""A function that uses this type takes and returns either NumPy arrays or torch tensors."""


def array_module(array: Array) -> Any:
    """Return the module that an array belongs to: numpy or torch. Callers name it `xp`."""
    if isinstance(array, np.ndarray):
        return np
    # torch is slow to import. It must already be loaded if a tensor exists.
    return sys.modules["torch"]


def as_int8(mask: Array) -> Array:
    """View True and False as 1 and 0, without making a copy."""
    numbers: Array = mask.view(array_module(mask).int8)
    return numbers


def int8_sum(array: Array, axis: int = 0) -> Array:
    """Sum in int8, which is several times faster than int64. The sum must be below 128."""
    total: Array = as_int8(array).sum(axis, dtype=array_module(array).int8)
    return total


def count_bits(array: Array) -> Array:
    """Count the bits that are set in each int32."""
    if isinstance(array, np.ndarray):
        return np.asarray(np.bitwise_count(array))
    # torch has no such operation. This adds up neighbouring groups of 1, 2, 4 and then 8 bits.
    pairs = array - ((array >> 1) & 0x55555555)
    nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333)
    per_byte = (nibbles + (nibbles >> 4)) & 0x0F0F0F0F
    return (per_byte * 0x01010101) >> 24


def take(array: Array, index: Array, axis: int = 0) -> Array:
    """Select the slices along `axis` that the one-dimensional `index` lists."""
    if isinstance(array, np.ndarray):
        return array.take(index, axis)
    return array.index_select(axis, index)


def take_along(array: Array, index: Array) -> Array:
    """Gather along the first axis, so that result[i, j] = array[index[i, j], j]."""
    if isinstance(array, np.ndarray):
        return np.take_along_axis(array, index, 0)
    return array.gather(0, index)


def sample_from_cdf(cumulative: Array, noise: Array) -> Array:
    """Sample a cell for each game, by inverse transform sampling.

    `cumulative` is the cumulative sum of the probabilities, with the shape (cells, games).
    `noise` holds one uniform random number in [0, 1) for each game. The Gumbel-max trick would
    need one for each cell.
    """
    threshold = (1 - noise) * cumulative[-1]
    is_below: Array = cumulative < threshold
    # The sampled cell's index equals the number of cells that are below the threshold.
    cells = int8_sum(is_below) if len(is_below) < 128 else is_below.sum(0)
    module = array_module(cells)
    indices: Array = module.asarray(cells, dtype=module.int64)
    return indices
