"""Turning numbers into what a free cell shows."""

from collections.abc import Mapping, Sequence

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.solvers.proof import Proof
from tttac.ui.widgets.board import Mark
from tttac.ui.widgets.drawing import signed


def policy_marks(position: NDArray, policy: NDArray) -> dict[int, Mark]:
    # On a large board no probability is high, so its heat is relative to the likeliest move.
    top = 1.0 if len(policy) <= 16 else max(float(policy.max()), 0.1)
    marks = {}
    for cell in np.flatnonzero(position == 0).tolist():
        share = float(policy[cell])
        short = f"{min(100 * share, 99):.0f}" if share >= 0.005 else "·"
        calm = short == "·" and len(policy) > 25  # a sea of 0% would hide the stones
        marks[cell] = Mark((short,) if calm else (f"{share:.0%}", short), (share / top) ** 0.6)
    return marks


def search_marks(position: NDArray, shares: NDArray, policy: NDArray) -> dict[int, Mark]:
    """The search's shares, with the actor's below them where there is room."""
    return {
        cell: mark._replace(notes=(f"actor {policy[cell]:.0%}", f"({policy[cell]:.0%})"))
        if max(shares[cell], policy[cell]) >= 0.005
        else mark
        for cell, mark in policy_marks(position, shares).items()
    }


def line_marks(position: NDArray, line: Sequence[int], better: int) -> dict[int, Mark]:
    """The moves that follow a mistake, numbered, and a star where it should have gone."""
    marks = {
        cell: Mark((str(ply),), -0.8 if ply % 2 else -0.3, True) for ply, cell in enumerate(line, 1)
    }
    number = marks[better].texts[0] if better in marks else ""
    marks[better] = Mark((f"★{number}", "★"), 1.0, True)
    return {cell: mark for cell, mark in marks.items() if not position[cell]}


def value_marks(values: NDArray) -> dict[int, Mark]:
    marks = {}
    for cell in np.flatnonzero(~np.isnan(values)).tolist():
        value = float(values[cell])
        full, tenths = signed(value), signed(min(max(10 * value, -9), 9), 0)
        marks[cell] = Mark((full, full.replace("0.", "."), tenths.replace("+0", "·")), value, True)
    return marks


def proof_in_words(proof: Proof) -> str:
    """A win or a loss counts the winner's moves."""
    moves = (proof.plies + 1) // 2
    return {1: f"win in {moves}", 0: "draw", -1: f"lose in {moves}"}[proof.outcome]


def proof_marks(position: NDArray, proofs: Mapping[int, Proof]) -> dict[int, Mark]:
    marks = dict.fromkeys(np.flatnonzero(position == 0).tolist(), Mark(("?",), 0.0, True))
    for cell, proof in proofs.items():
        words = proof_in_words(proof)
        short = words[0].upper() + (words.split()[-1] if proof.outcome else "")
        marks[cell] = Mark((words, short), proof.value(0.93), True)
    return marks
