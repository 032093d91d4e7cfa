"""The things about a run that can be charted and compared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tttac.evaluation.strength_summary import strength_percent
from tttac.game.arrays import NDArray
from tttac.storage.history import History
from tttac.support.errors import UserError, quoted


class Quantity(NamedTuple):
    column: str
    heading: str  # short enough for a table at 80 columns
    axis: str
    digits: int
    is_noisy: bool = False  # If so, its curve is smoothed, and a seed's figure is its mean.
    unit: str = ""
    if_unmeasured: float = np.nan
    from_zero: bool = True  # whether its axis begins there

    def series(self, history: History) -> NDArray:
        """A value for each row; NaN where it was not measured."""
        if self.column == "strength":
            return np.array([strength_percent(row) for row in history.rows])
        return history.column(self.column)

    def format(self, value: float) -> str:
        return f"{value:.{self.digits}f}{self.unit}"


OPTIMAL = Quantity("strength", "optimal", "optimal positions, %", 1, unit="%", from_zero=False)
VS_LINES = Quantity("strength", "vs lines", "score against lines, %", 1, unit="%", from_zero=False)
_OTHERS = {
    quantity.column: quantity
    for quantity in (
        Quantity("gradient_variance", "gradient variance", "gradient variance", 3, is_noisy=True),
        # Only a run with workers measures staleness. In any other run it is 0.
        Quantity(
            "staleness", "staleness", "staleness, in updates", 1, is_noisy=True, if_unmeasured=0
        ),
        Quantity("critic_error", "critic error", "critic error, mean |V − V^π|", 3),
        Quantity(
            "return_vs_random_as_x", "X vs random", "return as X against random", 3, from_zero=False
        ),
        Quantity("entropy", "entropy", "entropy of the policy", 2, is_noisy=True),
        Quantity("actor_loss", "actor loss", "actor loss", 3, is_noisy=True, from_zero=False),
        Quantity("critic_loss", "critic loss", "critic loss", 3, is_noisy=True),
    )
}
NAMES = ("strength", *_OTHERS)
MOST_SHOWN = 4  # at once, in a figure or a table


def quantity_named(name: object, histories: Sequence[History] = ()) -> Quantity:
    """Strength is exact where these runs could be judged exactly, and otherwise a match score."""
    key = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if key in ("strength", "optimal"):
        return OPTIMAL if all("optimal" in history.latest for history in histories) else VS_LINES
    if key not in _OTHERS:
        raise UserError(f"quantity {quoted(name)}: must be one of {', '.join(NAMES)}")
    return _OTHERS[key]


def read_quantities(given: object) -> tuple[str, ...]:
    """The usual names of one quantity, or of a list of them."""
    listed = given if isinstance(given, list | tuple) else [given]
    names = tuple(dict.fromkeys(quantity_named(name).column for name in listed))
    if len(names) > MOST_SHOWN:
        raise UserError(f"show at most {MOST_SHOWN} quantities at once")
    return names
