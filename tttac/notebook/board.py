"""A board as SVG: tiles on 3×3, and stones on wood beyond that, as in the app."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from tttac.evaluation.display import LEAST_LABELLED_PROBABILITY, MOST_LABELS, policy_heat
from tttac.game.arrays import NDArray
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.notebook import markup
from tttac.notebook.markup import Html, disc, label, ring, stroke, svg, tag, themed
from tttac.support import colours
from tttac.support.colours import Colours, blend, legible_on

_TILE = 72  # pixels, with the gap
_SMALLEST_CELL = 20  # pixels, on wood
_LARGEST_CELL = 48
_MARGIN = 18  # pixels for the coordinates
_TILE_HEAT = 0.55  # The share of the colour scale that is used. More would outshine the X and O.
_WOOD_HEAT = 0.75
_FAINTEST_HEAT = 0.1  # A fainter colour is not drawn, so that it does not hide the grid.


@dataclass(frozen=True)
class BoardPicture:
    board: Board
    stones: NDArray  # +1 for X, −1 for O
    policy: NDArray | None = None
    moves: Sequence[int] = ()  # These stones show their numbers.
    mistakes: Collection[int] = ()  # These cells are marked.

    def svg(self) -> Html:
        return self._tiles() if self.board.classic else self._wood()

    def _heat(self) -> NDArray:
        """A level from 0 to 1 for each cell."""
        if self.policy is None:
            return np.zeros(self.board.cells)
        return policy_heat(self.policy)

    def _tooltip(self, cell: int) -> Html:
        text = self.board.cell_name(cell)
        if self.policy is not None and not self.stones[cell]:
            text += f": {self.policy[cell]:.1%}"
        return tag("title", text)

    def _tiles(self) -> Html:
        heat = self._heat()
        tiles = [self._tile(cell, float(heat[cell])) for cell in range(self.board.cells)]
        return svg(3 * _TILE - 4, 3 * _TILE - 4, "A 3×3 board", *tiles)

    def _tile(self, cell: int, level: float) -> Html:
        def background(theme: Colours) -> str:
            if cell in self.mistakes:
                return theme.signed(-0.35)
            return theme.ramp(_TILE_HEAT * level)

        row, column = divmod(cell, 3)
        size = _TILE - 4
        fill = f"fill:{themed(background)}"
        ink = themed(lambda theme: legible_on(background(theme)))
        parts = [self._tooltip(cell), tag("rect", width=size, height=size, rx=6, style=fill)]
        if self.stones[cell] > 0:
            parts.append(stroke("M20 20L48 48M48 20L20 48", markup.X, 6))
        elif self.stones[cell] < 0:
            parts.append(ring(34, 34, 15, markup.O, 6))
        elif self.policy is not None:
            parts.append(label(34, 35, f"{self.policy[cell]:.0%}", ink, 17))
        if self.moves or not self.stones[cell]:
            parts.append(label(9, 10, self.board.cell_name(cell), ink, 10))
        return tag("g", *parts, transform=f"translate({column * _TILE} {row * _TILE})")

    def _wood(self) -> Html:
        board = self.board
        size = min(max(340 // max(board.rows, board.columns), _SMALLEST_CELL), _LARGEST_CELL)
        width = size * board.columns
        height = size * board.rows
        xs = [_MARGIN + size * column + size // 2 for column in range(board.columns)]
        ys = [_MARGIN + size * row + size // 2 for row in range(board.rows)]
        centres = [(x, y) for y in ys for x in xs]

        wood = {"x": _MARGIN, "y": _MARGIN, "width": width, "height": height, "rx": 4}
        parts = [tag("rect", **wood, fill=colours.WOOD)]
        parts += [label(x, 8, COLUMN_LETTERS[column], size=10) for column, x in enumerate(xs)]
        parts += [label(8, y, str(row + 1), size=10) for row, y in enumerate(ys)]
        grid = [f"M{x} {ys[0]}V{ys[-1]}" for x in xs] + [f"M{xs[0]} {y}H{xs[-1]}" for y in ys]
        parts.append(stroke("".join(grid), colours.GRID_LINE))

        heat = self._heat()
        labelled = np.argsort(-heat, kind="stable")[:MOST_LABELS].tolist()
        for cell, (x, y) in enumerate(centres):
            if self.stones[cell]:
                parts.append(self._stone(cell, x, y, size))
            elif _WOOD_HEAT * heat[cell] >= _FAINTEST_HEAT:
                parts.append(self._heated(cell, x, y, size, heat[cell], cell in labelled))
        return svg(_MARGIN + width, _MARGIN + height, f"A {board} board", *parts)

    def _stone(self, cell: int, x: int, y: int, size: int) -> Html:
        colour = colours.BLACK_STONE if self.stones[cell] > 0 else colours.WHITE_STONE
        parts = [self._tooltip(cell), disc(x, y, 0.45 * size, colour)]
        if cell in self.mistakes:
            parts.append(ring(x, y, 0.45 * size, colours.LAST_MOVE, 3))
        if cell in self.moves:
            move_number = str(self.moves.index(cell) + 1)
            parts.append(label(x, y, move_number, legible_on(colour), 0.44 * size))
        return tag("g", *parts)

    def _heated(self, cell: int, x: int, y: int, size: int, level: float, is_best: bool) -> Html:
        assert self.policy is not None
        colour = blend(colours.WOOD, colours.GOOD_ON_WOOD, _WOOD_HEAT * level)
        square = {"x": x - size / 2, "y": y - size / 2, "width": size, "height": size, "rx": 3}
        is_labelled = is_best and self.policy[cell] >= LEAST_LABELLED_PROBABILITY
        opacity = "1" if is_labelled else "0.85"  # The grid shows through, but not behind a number.
        parts = [self._tooltip(cell), tag("rect", **square, fill=colour, opacity=opacity)]
        if is_labelled:
            text = f"{self.policy[cell]:.0%}"
            if size < _LARGEST_CELL:  # There is no room for the sign.
                text = text.removesuffix("%")
            parts.append(label(x, y, text, legible_on(colour), min(0.5 * size, 15)))
        return tag("g", *parts)
