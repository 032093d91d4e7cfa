"""What a network is shown of a position: the stones, and counts of the lines still open."""

from typing import NamedTuple

from tttac.game.arrays import Array, cast, library, small, small_sum, take
from tttac.game.lines import Lines
from tttac.game.rules import Rules
from tttac.game.symmetry import Symmetries

ILLEGAL = -1e30
"""Stands in for a logit of −∞: its probability is exactly 0, but 0 · log 0 stays a number."""


URGENT = 2
"""The first per-cell features: whether the cell would win for the mover, and for either side.

Not "for the other side": a win would then have to outweigh a block, which drawn games seldom teach.
"""


class Inputs(NamedTuple):
    features: Array  # dense: (features, games); per-cell: (features, cells × games)
    mask: Array  # (cells, games): 0 on free cells, else ILLEGAL
    slots: Array | None = None  # (cells, games): which output each cell reads, under symmetry
    peaks: Array | None = None  # per-cell: (features, games), each feature's maximum over the cells
    lines: Array | None = None  # for messages: (2k − 1, lines, games), 1 at each open line's kind
    incidence: Array | None = None  # for messages: (lines, cells)


class Encoder:
    """Encodes positions as `raw`, `one-hot` or `lines` for a dense network, or as `per-cell`.

    `messages` is `per-cell` for a network that learns how lines cross, and so is not told.
    """

    def __init__(self, rules: Rules, kind: str, symmetry: bool) -> None:
        self._rules, self._lines, self._kind = rules, Lines(rules), kind
        self._incidence = rules.incidence if kind == "messages" else None
        self._symmetries = Symmetries(rules) if symmetry else None

    def __call__(self, positions: Array) -> Inputs:
        mask, slots = cast(positions != 0, "float32") * ILLEGAL, None
        if self._kind in ("per-cell", "messages"):
            lines = self._lines.open_lines(positions)
            quarters = self._per_cell(positions, lines)
            features = cast(quarters, "float32").reshape(len(quarters), -1)
            features *= 0.25
            peaks = 0.25 * cast(library(mask).amax(quarters, 1), "float32")
            kinds = cast(lines, "float32") if self._kind == "messages" else None
            return Inputs(features, mask, None, peaks, kinds, self._incidence)
        if self._symmetries:
            positions, slots = self._symmetries.standardise(positions)
        return Inputs(self._dense(positions), mask, slots)

    def _dense(self, positions: Array) -> Array:
        if self._kind == "raw":
            return cast(positions, "float32")
        xp = library(positions)
        planes = small(xp.stack([positions > 0, positions < 0]))
        if self._kind == "lines":
            planes = xp.concatenate([planes, small_sum(self._lines.line_counts(positions), 1)])
        # Centred inputs learn faster. Each plane's mean is taken out, and given once instead.
        planes = cast(planes, "float32")
        means = planes.mean(1)
        centred = (planes - means[:, None]).reshape(-1, positions.shape[1])
        return xp.concatenate([centred, means - 0.3])

    def _per_cell(self, positions: Array, lines: Array) -> Array:
        """In quarters, as int8: (features, cells, games). All are 0 on a taken cell."""
        xp, k = library(positions), self._rules.board.k
        counts = self._lines.line_counts(positions, lines)
        directions = small_sum(counts > 0, 1)
        present = 4 * small(directions > 0)
        planes = [
            4 * xp.stack([present[k - 1], present[k - 1] | present[-1]]),  # the URGENT ones
            small_sum(counts, 1),
            2 * directions,
            4 * small_sum(counts > 1, 1),  # directions with room to spare, such as an open three
            present[: k - 1],
            present[k:-1],
            4 * small(positions == 0)[None],
        ]
        if self._kind == "per-cell":
            planes += [self._crossings(lines, counts, first) for first in (0, k - 1)]
        return xp.concatenate(planes)

    def _crossings(self, lines: Array, counts: Array, offset: int) -> Array:
        """For one side: how many of its lines cross its lines through this cell, elsewhere.

        A plane for each kind of line through the cell and each kind that crosses it.
        """
        xp, rules = library(lines), self._rules
        cells, games = counts.shape[2:]
        through, across = ([j and j + offset for j in js] for js in _crossing_kinds(rules.board.k))
        along = xp.stack([counts[kind] for kind in across])
        along = small(along > 0) + small(along > 1)
        sideways = small_sum(along, 1)[:, None] - along  # (across, 4, cells, games)
        on_lines = (rules.directions * cells + rules.lines).reshape(-1)
        per_line = take(sideways.reshape(len(across), -1, games), on_lines, 1)
        per_line = small_sum(per_line.reshape(len(across), *rules.lines.shape, games), 1)
        planes = []
        for kind in through:
            best = xp.amax(self._lines.at_cells(per_line * small(lines[kind])), 1)
            planes.append(small_sum((best - sideways) * small(counts[kind] > 0), 1))
        return xp.concatenate(planes)


def _crossing_kinds(k: int) -> tuple[range, range]:
    """The lines that matter lack two to four stones, and are crossed by ones that lack 2 or 3."""
    return range(max(k - 4, 0), k - 1), range(k - 3, k - 1)


def feature_count(kind: str, cells: int, k: int) -> int:
    kinds_of_line, (through, across) = 2 * k - 1, _crossing_kinds(k)
    return {
        "raw": cells,
        "one-hot": 2 * (cells + 1),
        "lines": (2 + kinds_of_line) * (cells + 1),
        "per-cell": 4 * kinds_of_line + 1 + 2 * len(through) * len(across),
        "messages": 4 * kinds_of_line + 1,
    }[kind]
