"""How values, proofs and policies are shown, in the app and in notebooks alike."""

from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC
from tttac.game.solvers.proof import Proof

MOST_LABELS = 5
"""Beyond 3×3, only this many of the best cells show a number."""
LEAST_LABELLED_PROBABILITY = 0.025


def signed(value: float, digits: int = 2) -> str:
    """Format a number with a plus sign or a real minus sign."""
    rounded = round(value, digits) + 0.0  # Adding zero turns −0.0 into 0.0.
    return f"{rounded:+.{digits}f}".replace("-", "−")


def proof_in_words(proof: Proof) -> str:
    if proof.outcome == 0:
        return "draw"
    verb = "win" if proof.outcome > 0 else "lose"
    return f"{verb} in {winners_moves(proof)}"


def winners_moves(proof: Proof) -> int:
    return (proof.plies + 1) // 2


def policy_heat(policy: NDArray) -> NDArray:
    """Return each cell's level on the heatmap's colour scale, from 0 to 1."""
    # On a large board no probability may be high, so the colour is relative to the highest.
    highest = 1.0 if len(policy) == CLASSIC.cells else max(float(policy.max()), 0.1)
    return (policy / highest) ** 0.6  # The power makes small probabilities visible.
