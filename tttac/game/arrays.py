"""The few operations that NumPy and torch spell differently, so the rest is written once."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""A NumPy array, or a torch tensor on any device."""

Host: TypeAlias = NDArray[Any]
"""A NumPy array."""


def library(array: Array) -> Any:
    """The module, numpy or torch, that an array belongs to."""
    return np if isinstance(array, np.ndarray | np.generic) else sys.modules["torch"]


def to_host(array: Array) -> Host:
    return np.asarray(array if library(array) is np else array.detach().cpu())


def cast(array: Array, dtype: str) -> Array:
    xp = library(array)
    return array.astype(dtype, copy=False) if xp is np else array.to(getattr(xp, dtype))


def small(mask: Array) -> Array:
    """True and False as int8, without a copy."""
    return mask.view(library(mask).int8)


def small_sum(array: Array, axis: int = 0) -> Array:
    """A sum known to fit in int8, which is several times faster than the default int64."""
    return small(array).sum(axis, dtype=library(array).int8)


def take(array: Array, index: Array, axis: int = 0) -> Array:
    """The slices of `array` along `axis` that a flat `index` names."""
    return array.take(index, axis) if library(array) is np else array.index_select(axis, index)


def take_along(array: Array, index: Array) -> Array:
    """result[i, j] = array[index[i, j], j]"""
    return np.take_along_axis(array, index, 0) if library(array) is np else array.gather(0, index)


def leaky_relu(x: Array, slope: float) -> Array:
    xp = library(x)
    return np.maximum(x, slope * x) if xp is np else xp.nn.functional.leaky_relu_(x, slope)


def log_softmax(logits: Array) -> Array:
    """Over the cells."""
    if library(logits) is not np:
        return logits.log_softmax(0)
    shifted = logits - logits.max(0)
    return shifted - np.log(np.exp(shifted).sum(0))


def draw(cumulative: Array, noise: Array) -> Array:
    """A cell for each game, from running sums of probabilities and noise in [0, 1).

    The inverse CDF needs one random number a move, where the Gumbel trick needs one a cell.
    """
    below = cumulative < (1 - noise) * cumulative[-1]
    return cast(small_sum(below) if len(below) < 128 else below.sum(0), "int64")
