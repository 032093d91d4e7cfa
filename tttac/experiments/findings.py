"""Saying in a sentence what a comparison found, and no more than its seeds support."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from tttac.experiments.quantities import Quantity
from tttac.game.arrays import NDArray


def short_labels(arms: Sequence[str]) -> tuple[dict[str, str], str]:
    """A label for each arm without the words that all arms share, and those words."""
    words_of = {arm: re.findall(r"""\S+?=(?:"[^"]*"|'[^']*')|\S+""", arm) for arm in arms}
    first_arm = words_of[arms[0]]
    shared = [word for word in first_arm if all(word in words for words in words_of.values())]
    if any(len(words) == len(shared) for words in words_of.values()):
        shared.remove(first_arm[0])  # One label would be empty, so all keep the method's name.
    labels = {}
    for arm, words in words_of.items():
        labels[arm] = " ".join(word for word in words if word not in shared)
    if len(set(labels.values())) < len(arms):  # Two arms have the same words in another order.
        return {arm: arm for arm in arms}, ""
    return labels, " ".join(shared)


def likely_range(figures: NDArray) -> tuple[float, float]:
    """The range of the seeds; from nine seeds on, a 95% interval for their median.

    The whole range only widens with more seeds, and would hide a difference that they establish.
    """
    count = len(figures)

    def chance_of_missing(dropped: int) -> float:
        """That the true median is outside the range without `dropped` seeds at each end."""
        ways = sum(math.comb(count, below) for below in range(dropped + 1))
        return float(2 * ways / 2**count)

    dropped = 0
    while chance_of_missing(dropped + 1) <= 0.05:
        dropped += 1
    ordered = np.sort(figures)
    return float(ordered[dropped]), float(ordered[-1 - dropped])


def _separate_groups(ranges: Mapping[str, tuple[float, float]]) -> list[list[str]]:
    """Split the arms, given highest first, into groups that are each wholly above the next."""
    arms = list(ranges)
    lows = [low for low, _ in ranges.values()]
    highs = [high for _, high in ranges.values()]
    groups = [[arms[0]]]
    for index in range(1, len(arms)):
        if min(lows[:index]) > max(highs[index:]):
            groups.append([])
        groups[-1].append(arms[index])
    if len(groups) > 1:
        return groups
    # An arm in the middle may overlap two arms that do not overlap each other.
    for upper in range(len(arms)):
        for lower in reversed(range(len(arms))):
            if lows[upper] > highs[lower]:
                return [[arms[upper]], [arms[lower]]]
    return groups


def finding_of(quantity: Quantity, figures: Mapping[str, NDArray]) -> str:
    """`figures` has, for each arm, a figure for each seed."""
    subject = quantity.heading[0].upper() + quantity.heading[1:]
    if len(figures) < 2:
        return f"{subject}: nothing to compare."
    seeds = min(map(len, figures.values()))
    if seeds < 2:
        return f"{subject}: no clear difference; one seed cannot show one."
    medians = {arm: float(np.median(values)) for arm, values in figures.items()}
    ranked = sorted(figures, key=lambda arm: medians[arm], reverse=True)
    ranges = {arm: likely_range(figures[arm].round(quantity.digits)) for arm in ranked}
    groups = _separate_groups(ranges)
    if len(groups) == 1:
        return f"{subject}: no clear difference; the seeds overlap."
    named = []
    for group in groups:
        named.append(" and ".join(f"{arm} ({quantity.format(medians[arm])})" for arm in group))
    doubt = "; two seeds may differ by chance" if seeds == 2 else ""
    if len(groups) == 2:
        return f"{subject}: higher with {named[0]} than with {named[1]}{doubt}."
    return f"{subject}: highest with {', then '.join(named)}{doubt}."
