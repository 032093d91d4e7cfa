"""What a network is shown of a position."""

from typing import NamedTuple

from tttac.game.arrays import Array, cast, library, small_sum
from tttac.game.rules import Rules
from tttac.game.symmetry import Symmetries

ILLEGAL = -1e30
"""Stands in for a logit of −∞: its probability is exactly 0, but 0 · log 0 stays a number."""


class Inputs(NamedTuple):
    features: Array  # dense: (features, games); per-cell: (features, cells, games)
    mask: Array  # (cells, games): 0 on free cells, else ILLEGAL
    slots: Array | None  # (cells, games): which output each cell reads, under symmetry


class Encoder:
    """Encodes positions as `raw`, `one-hot` or `lines` for a dense network, or as `per-cell`."""

    def __init__(self, rules: Rules, kind: str, symmetry: bool) -> None:
        self._rules, self._kind = rules, kind
        self._symmetries = Symmetries(rules) if symmetry else None

    def __call__(self, positions: Array) -> Inputs:
        mask, slots = cast(positions != 0, "float32") * ILLEGAL, None
        if self._symmetries:
            positions, slots = self._symmetries.standardise(positions)
        features = self._per_cell(positions) if self._kind == "per-cell" else self._dense(positions)
        return Inputs(features, mask, slots)

    def _dense(self, positions: Array) -> Array:
        if self._kind == "raw":
            return cast(positions, "float32")
        planes = [positions > 0, positions < 0]
        if self._kind == "lines":
            planes += list(small_sum(self._rules.line_counts(positions), 1))
        planes = [cast(plane, "float32") for plane in planes]
        # Centred on each plane's mean over the cells, which the last rows hand back.
        means = [plane.mean(0)[None] for plane in planes]
        centred = [plane - mean for plane, mean in zip(planes, means, strict=True)]
        return library(positions).concatenate([*centred, *(mean - 0.3 for mean in means)])

    def _per_cell(self, positions: Array) -> Array:
        """For each kind of open line: how many pass, in how many directions, and how thickly."""
        xp = library(positions)
        counts = self._rules.line_counts(positions)
        directions = small_sum(counts > 0, 1)
        planes = [
            small_sum(counts, 1),
            directions + directions,
            4 * small_sum(counts > 1, 1),
            4 * (directions > 0).view(xp.int8),
            4 * (positions == 0).view(xp.int8)[None],
        ]
        if os.environ.get("CROSS"):
            planes.append(cross(self._rules, positions, counts))
        features = cast(xp.concatenate(planes), "float32")
        features = features.reshape(len(features), -1)
        features *= 0.25
        return features


def feature_count(kind: str, cells: int, k: int) -> int:
    kinds_of_line = 2 * k - 1
    return {
        "raw": cells,
        "one-hot": 2 * (cells + 1),
        "lines": (2 + kinds_of_line) * (cells + 1),
        "per-cell": 4 * kinds_of_line + 1 + (2*len(JS(k)[0])*len(JS(k)[1]) if os.environ.get("CROSS") else 0),
    }[kind]

import os, numpy as np
def JS(k):
    m=os.environ.get("CROSS")
    return [j for j in (k-4,k-3,k-2) if j>=0], [j for j in ((k-3,k-2) if m=="1" else (k-4,k-3,k-2)) if j>=0]
def cross(R, positions, counts):
    k=R.board.k; C,B=positions.shape; L=R.lines.shape[1]
    if not hasattr(R,"_ld"):
        d=np.zeros(L+1,int)
        for i in range(4): d[R._through[:,i].ravel()]=i
        R._ld=d[:L]*C+R.lines
    op=R.open_lines(positions); out=[]
    for side in (0,k-1):
        js,jp=([j and j+side for j in x] for x in JS(k))
        c=np.minimum(counts[jp],2); pot=small_sum(c,1)[:,None]-c
        ls=small_sum(pot.reshape(len(jp),4*C,B).take(R._ld,1),1)
        val=op[js].view(np.int8)[:,None]*ls
        val=np.concatenate([val,np.zeros_like(val[:,:,:1])],2)
        best=val.take(R._through,2).max(2)
        best=(best-pot)*(counts[js]>0).view(np.int8)[:,None]
        out.append(small_sum(best,2).reshape(-1,C,B))
    return np.concatenate(out)
