"""Heatmaps: the colour and the text that each free cell shows for a policy, values or proofs."""

from collections.abc import Mapping

import numpy as np

from tttac.evaluation.display import (
    LEAST_LABELLED_PROBABILITY,
    MOST_LABELS,
    policy_heat,
    proof_in_words,
    signed,
    winners_moves,
)
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC
from tttac.game.solvers.proof import Proof
from tttac.ui.widgets.board import Mark

_PROOF_DISCOUNT = 0.93  # gives a quick win a stronger colour than a slow one


def policy_marks(position: NDArray, policy: NDArray) -> dict[int, Mark]:
    is_classic = len(position) == CLASSIC.cells
    heat = policy_heat(policy)
    marks = {}
    for cell in np.flatnonzero(position == 0).tolist():
        probability = float(policy[cell])
        labelled = is_classic or probability >= LEAST_LABELLED_PROBABILITY
        marks[cell] = Mark((f"{probability:.0%}",), float(heat[cell]), labelled=labelled)
    return _label_only_the_best(position, marks)


def search_marks(position: NDArray, shares: NDArray, policy: NDArray) -> dict[int, Mark]:
    """Show each move's share of a search, with the actor's probability below it."""
    marks = policy_marks(position, shares)
    for cell, mark in marks.items():
        if max(shares[cell], policy[cell]) >= 0.005:
            probability = f"{policy[cell]:.0%}"
            marks[cell] = mark._replace(notes=(f"actor {probability}", f"({probability})"))
    return marks


def value_marks(values: NDArray) -> dict[int, Mark]:
    """`values` holds NaN for the cells that are taken."""
    marks = {}
    for cell in np.flatnonzero(~np.isnan(values)).tolist():
        value = float(values[cell])
        long = signed(value)
        texts = (long, long.replace("0.", "."), _shortest_value(value))
        marks[cell] = Mark(texts, value, signed=True)
    return _label_only_the_best(values, marks)


def _shortest_value(value: float) -> str:
    """Return a text such as +.4, −1 or +0."""
    return signed(value, 1).removesuffix(".0").replace("0.", ".")


def proof_marks(position: NDArray, proofs: Mapping[int, Proof]) -> dict[int, Mark]:
    """A move that has not been proved gets no mark."""
    marks = {}
    for cell, proof in proofs.items():
        words = proof_in_words(proof)
        abbreviation = words[0].upper()
        if proof.outcome:
            abbreviation += str(winners_moves(proof))
        marks[cell] = Mark((words, abbreviation), proof.value(_PROOF_DISCOUNT), signed=True)
    return _label_only_the_best(position, marks)


def _label_only_the_best(cells: NDArray, marks: dict[int, Mark]) -> dict[int, Mark]:
    """`cells` is any array with an entry for each cell of the board."""
    if len(cells) > CLASSIC.cells:
        best_first = sorted(marks, key=lambda cell: -marks[cell].level)
        for cell in best_first[MOST_LABELS:]:
            marks[cell] = marks[cell]._replace(labelled=False)
    return marks
