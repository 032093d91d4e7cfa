"""The critic's value on a scale from −1 to +1, beside the exact values that are known."""

from functools import lru_cache

import numpy as np

from tttac.evaluation.display import proof_in_words, signed
from tttac.evaluation.exact.policy_values import MOST_FREE_CELLS
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.solvers.proof import Proof, Prover
from tttac.notebook import markup
from tttac.notebook.markup import Html, disc, label, stroke, svg, tag

_WIDTH = 212
_SCALE_LEFT = 26
_SCALE_HEIGHT = 14
_LEGEND_TOP = 50
_LINE_HEIGHT = 19


def perfect_play(board: Board, position: NDArray) -> Proof | None:
    """Return the result of perfect play, where it can be proved at once."""
    if np.count_nonzero(position == 0) > MOST_FREE_CELLS:
        return None
    return _solved(board, tuple(position.tolist()))


@lru_cache(maxsize=64)
def _solved(board: Board, position: tuple[int, ...]) -> Proof | None:
    return Prover(board).solve(np.array(position)).best


def gauge(
    critic: float, own_policy: float | None = None, perfect: Proof | None = None, gamma: float = 1
) -> Html:
    """`own_policy` is the exact value of the agent's policy, which the critic estimates."""
    y = _SCALE_HEIGHT
    zero = _x_of(0)
    colour = markup.GOOD if critic > -0.05 else markup.BAD
    parts = [
        label(0, y, "−1", anchor="start"),
        label(_WIDTH, y, "+1", anchor="end"),
        stroke(f"M{_x_of(-1)} {y}H{_x_of(1)}", markup.CELL, 6),
        stroke(f"M{zero} {y - 7}v14", markup.RULE),
        stroke(f"M{zero} {y}H{_x_of(critic)}", colour, 6),
        disc(_x_of(critic), y, 7, colour),
    ]
    legend = [(disc(6, 0, 5, colour), "critic", signed(critic))]
    if own_policy is not None:
        parts.append(_triangle(_x_of(own_policy), y + 14))
        legend.append((_triangle(6, 0), "its policy, exactly", signed(own_policy)))
    if perfect:
        parts.append(_diamond(_x_of(perfect.value(gamma)), y + 23))
        legend.append((_diamond(6, 0), "perfect play", proof_in_words(perfect)))

    top = _LEGEND_TOP + 6 if len(legend) > 1 else _LEGEND_TOP - 12
    for index, (symbol, name, value) in enumerate(legend):
        name_text = label(18, 0, name, size=12, anchor="start")
        value_text = label(_WIDTH, 0, value, markup.TEXT, 13, anchor="end")
        place = f"translate(0 {top + _LINE_HEIGHT * index})"
        parts.append(tag("g", symbol, name_text, value_text, transform=place))
    height = top + _LINE_HEIGHT * len(legend) - 10
    return svg(_WIDTH, height, f"A gauge with the critic at {signed(critic)}", *parts)


def _x_of(value: float) -> float:
    """A young critic's value may lie beyond the scale."""
    share = (min(max(value, -1), 1) + 1) / 2
    return round(_SCALE_LEFT + share * (_WIDTH - 2 * _SCALE_LEFT), 1)


def _triangle(x: float, y: float) -> Html:
    return tag("path", d=f"M{x} {y - 5}l5 9h-10z", style=f"fill:{markup.ACCENT}")


def _diamond(x: float, y: float) -> Html:
    return tag("path", d=f"M{x} {y - 5}l5 5l-5 5l-5 -5z", style=f"fill:{markup.X}")
