"""A search's result, beside the outputs of the actor and the critic that guide it."""

from typing import NamedTuple

import numpy as np

from tttac.agent.search.puct import SearchResult
from tttac.evaluation.display import signed
from tttac.game.board import Board
from tttac.ui.palette import Palette, ink
from tttac.ui.play.predictions import PositionPrediction
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.drawing import Drawing, Sheet
from tttac.ui.widgets.text import set_border_text

_PROVED_OUTCOMES = {1: "a win", 0: "a draw", -1: "lost"}
_NAME_WIDTH = 5  # of the column of moves
_LINE_LEFT = len("line  ")


class SearchPanelModel(NamedTuple):
    board: Board
    side: str
    search: SearchResult
    prediction: PositionPrediction
    numpad: bool


class SearchPanel(Drawing[SearchPanelModel]):
    def show_state(self, state: PlayState, numpad: bool) -> None:
        game = state.shown
        is_wanted = state.shows_heatmap and state.overlay == "search"
        self.display = is_wanted and game.shown_agent.player.has_critic and not state.error
        if not (self.display and state.prediction and state.search):
            self.show(None)
            set_border_text(self, "Search", "…")
            return

        result, done = state.search
        self.show(SearchPanelModel(game.board, game.record.mover, result, state.prediction, numpad))
        progress = "1 position" if result.positions == 1 else f"{result.positions:,} positions"
        if done < 1:
            progress += f" · {done:.0%}"
        set_border_text(self, "Search", progress)

    def draw(self, sheet: Sheet, model: SearchPanelModel, palette: Palette) -> None:
        search = model.search
        width = (sheet.width - _NAME_WIDTH) // 2
        actor_left = _NAME_WIDTH + 1 + width
        row_count = sheet.height - 4  # The heading, the value and the main line take four rows.
        cells = _likeliest_cells(model, row_count)
        for y, cell in enumerate(cells, 1):
            name = model.board.cell_name(cell, model.numpad)
            sheet.put(0, y, name, ink(bold=cell == search.move))
        for x, heading, shares, colour in (
            (_NAME_WIDTH, "search", search.shares, palette.accent),
            (actor_left, "actor", model.prediction.policy, palette.good),
        ):
            sheet.put(x, 0, heading, ink(colour, bold=True))
            for y, cell in enumerate(cells, 1):
                sheet.put(x, y, f"{shares[cell]:4.0%}", ink(bold=cell == search.move))
                sheet.bar(x + 5, y, width - 6, shares[cell], colour, palette.rule)

        y = row_count + 1
        value = signed(search.value) if search.outcome is None else _PROVED_OUTCOMES[search.outcome]
        x = sheet.put(0, y, "value ", ink(palette.muted))
        sheet.put(x, y, value, ink(palette.accent, bold=True))
        if model.prediction.value is not None:
            x = min(actor_left, sheet.width - len("critic +0.00"))
            x = sheet.put(x, y, "critic ", ink(palette.muted))
            sheet.put(x, y, signed(model.prediction.value), ink(palette.good, bold=True))
        _draw_main_line(sheet, model, palette, y + 1)


def _draw_main_line(sheet: Sheet, model: SearchPanelModel, palette: Palette, y: int) -> None:
    """Write the moves that the search expects, each in the colour of its side."""
    sheet.put(0, y, "line", ink(palette.muted))
    x = _LINE_LEFT
    sides = "XO" if model.side == "X" else "OX"
    for ply, cell in enumerate(model.search.line):
        name = model.board.cell_name(cell, model.numpad)
        if x + len(name) > sheet.width:
            x = _LINE_LEFT
            y += 1
        x = sheet.put(x, y, f"{name} ", ink(palette.stone(sides[ply % 2]), bold=True))


def _likeliest_cells(model: SearchPanelModel, count: int) -> list[int]:
    """Return the moves that either the search or the actor prefers, to show where they differ."""
    shares = model.search.shares
    higher = np.maximum(shares, model.prediction.policy)
    best = np.argsort(-higher)[: max(count, 0)].tolist()
    cells = [cell for cell in best if higher[cell] > 0]
    return sorted(cells, key=lambda cell: -shares[cell])
