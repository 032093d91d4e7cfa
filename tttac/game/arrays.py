"""The few operations that NumPy and torch spell differently, so the rules are written once."""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor

Host: TypeAlias = NDArray[Any]
"""A NumPy array."""

Array = TypeVar("Array", Host, "Tensor")
"""NumPy arrays throughout, or torch tensors throughout."""


def library(array: Array) -> Any:
    """The module, numpy or torch, that an array belongs to."""
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def as_int8(mask: Array) -> Array:
    """True and False as 1 and 0, without a copy."""
    numbers: Array = mask.view(library(mask).int8)
    return numbers


def int8_sum(array: Array, axis: int = 0) -> Array:
    """A sum known to fit in int8, which is several times faster than the default int64."""
    total: Array = as_int8(array).sum(axis, dtype=library(array).int8)
    return total


def count_bits(array: Array) -> Array:
    """The ones in each int32."""
    if isinstance(array, np.ndarray):
        return np.asarray(np.bitwise_count(array))
    return sum((array >> bit & 1 for bit in range(1, 32)), array & 1)


def take(array: Array, index: Array, axis: int = 0) -> Array:
    """The slices of `array` along `axis` that a flat `index` names."""
    if isinstance(array, np.ndarray):
        return array.take(index, axis)
    return array.index_select(axis, index)


def take_along(array: Array, index: Array) -> Array:
    """result[i, j] = array[index[i, j], j]"""
    if isinstance(array, np.ndarray):
        return np.take_along_axis(array, index, 0)
    return array.gather(0, index)


def draw(cumulative: Host, noise: Host) -> Host:
    """A cell for each game, from running sums of probabilities and noise in [0, 1).

    The inverse CDF needs one random number a move, where the Gumbel trick needs one a cell.
    """
    below: Host = cumulative < (1 - noise) * cumulative[-1]
    return np.asarray(int8_sum(below) if len(below) < 128 else below.sum(0), np.int64)
