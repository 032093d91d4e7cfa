"""Saying in a sentence what a comparison found, and no more than its seeds support."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from tttac.experiments.quantities import Quantity
from tttac.game.arrays import NDArray


def short_labels(arms: Sequence[str]) -> tuple[dict[str, str], str]:
    """What sets each arm apart, and the words that all of them share."""
    words = {arm: re.findall(r"""\S+?=(?:"[^"]*"|'[^']*')|\S+""", arm) for arm in arms}
    first = words[arms[0]]
    shared = [word for word in first if all(word in own for own in words.values())]
    if any(len(own) == len(shared) for own in words.values()):
        shared.remove(first[0])  # an arm that has nothing of its own goes by its method
    labels = {arm: " ".join(x for x in own if x not in shared) for arm, own in words.items()}
    if len(set(labels.values())) < len(arms):  # the same words in another order
        return {arm: arm for arm in arms}, ""
    return labels, " ".join(shared)


def likely_range(figures: NDArray) -> tuple[float, float]:
    """The range of the seeds; from nine seeds on, a 95% interval for their median.

    The whole range only widens with more seeds, and would hide a difference that they establish.
    """
    count, dropped = len(figures), 0
    while 2 * sum(math.comb(count, below) for below in range(dropped + 2)) <= 2**count // 20:
        dropped += 1
    ordered = np.sort(figures)
    return float(ordered[dropped]), float(ordered[-1 - dropped])


def _tiers(ranges: Mapping[str, tuple[float, float]]) -> list[list[str]]:
    """Arms, given highest first, in groups that are each wholly above the next."""
    arms = list(ranges)
    cuts = [
        cut
        for cut in range(1, len(arms))
        if min(ranges[x][0] for x in arms[:cut]) > max(ranges[x][1] for x in arms[cut:])
    ]
    if cuts:
        return [arms[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    # An arm in the middle may overlap two that do not overlap each other.
    pairs = ([[x], [y]] for x in arms for y in reversed(arms) if ranges[x][0] > ranges[y][1])
    return next(pairs, [arms])


def finding_of(quantity: Quantity, figures: Mapping[str, NDArray]) -> str:
    """`figures` has, for each arm, a figure for each seed."""
    subject = quantity.heading[0].upper() + quantity.heading[1:]
    if len(figures) < 2:
        return f"{subject}: nothing to compare."
    seeds = min(map(len, figures.values()))
    if seeds < 2:
        return f"{subject}: no clear difference; one seed cannot show one."
    medians = {arm: float(np.median(values)) for arm, values in figures.items()}
    ranked = sorted(figures, key=medians.__getitem__, reverse=True)
    tiers = _tiers({arm: likely_range(figures[arm].round(quantity.digits)) for arm in ranked})
    if len(tiers) == 1:
        return f"{subject}: no clear difference; the seeds overlap."
    named = [" and ".join(f"{x} ({quantity.format(medians[x])})" for x in tier) for tier in tiers]
    doubt = "; two seeds may differ by chance" if seeds == 2 else ""
    if len(tiers) == 2:
        return f"{subject}: higher with {named[0]} than with {named[1]}{doubt}."
    return f"{subject}: highest with {', then '.join(named)}{doubt}."
