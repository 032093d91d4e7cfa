"""Heatmaps: the colour and the text that each free cell shows for a policy, values or proofs."""

from collections.abc import Mapping

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC
from tttac.game.solvers.proof import Proof
from tttac.ui.widgets.board import Mark
from tttac.ui.widgets.drawing import signed

MOST_LABELS = 5
"""Beyond 3×3, only this many of the best cells show a number."""
_LEAST_LABELLED_PROBABILITY = 0.025
_PROOF_DISCOUNT = 0.93  # gives a quick win a stronger colour than a slow one


def policy_marks(position: NDArray, policy: NDArray) -> dict[int, Mark]:
    is_classic = len(position) == CLASSIC.cells
    # On a large board no probability may be high, so the colour is relative to the highest.
    highest = 1.0 if is_classic else max(float(policy.max()), 0.1)
    marks = {}
    for cell in np.flatnonzero(position == 0).tolist():
        probability = float(policy[cell])
        level = (probability / highest) ** 0.6  # The power makes small probabilities visible.
        labelled = is_classic or probability >= _LEAST_LABELLED_PROBABILITY
        marks[cell] = Mark((f"{probability:.0%}",), level, labelled=labelled)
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
            abbreviation += str(_winners_moves(proof))
        marks[cell] = Mark((words, abbreviation), proof.value(_PROOF_DISCOUNT), signed=True)
    return _label_only_the_best(position, marks)


def proof_in_words(proof: Proof) -> str:
    if proof.outcome == 0:
        return "draw"
    verb = "win" if proof.outcome > 0 else "lose"
    return f"{verb} in {_winners_moves(proof)}"


def _winners_moves(proof: Proof) -> int:
    return (proof.plies + 1) // 2


def _label_only_the_best(cells: NDArray, marks: dict[int, Mark]) -> dict[int, Mark]:
    """`cells` is any array with an entry for each cell of the board."""
    if len(cells) > CLASSIC.cells:
        best_first = sorted(marks, key=lambda cell: -marks[cell].level)
        for cell in best_first[MOST_LABELS:]:
            marks[cell] = marks[cell]._replace(labelled=False)
    return marks
