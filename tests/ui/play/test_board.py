"""What the board widget draws, without an app around it."""

import numpy as np
import pytest
from rich.style import Style

from tttac.game.board import Board
from tttac.game.solvers.proof import Proof
from tttac.ui.palette import DARK
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.drawing import Sheet
from tttac.ui.widgets.marks import policy_marks, proof_marks, search_marks, value_marks

SIZES = [(width, height) for width in range(33, 130, 8) for height in (16, 31, 46)]


def drawn(picture, size):
    sheet = Sheet(*size)
    BoardView().draw(sheet, picture, DARK)
    return sheet.strips(Style())


def text_of(picture, size):
    return "".join(strip.text for strip in drawn(picture, size))


@pytest.mark.parametrize("name", ["3x3", "15x15"])
def test_the_cursor_shows_and_never_covers_a_digit_or_a_sign(name):
    board = Board.parse(name)
    empty = np.zeros(board.cells, np.int8)
    every_cell = np.ones(board.cells)
    overlays = [
        policy_marks(empty, 0.19 * every_cell),
        policy_marks(empty, every_cell),
        search_marks(empty, 0.04 * every_cell, 0.19 * every_cell),
        value_marks(-0.45 * every_cell),
        proof_marks(empty, {4: Proof(1, 3)}),
    ]
    without_cursor = str.maketrans("", "", "[]> ")
    for overlay in overlays:
        plain = Picture(board, empty, {4: overlay[4]})
        aimed = Picture(board, empty, {4: overlay[4]}, cursor=4)
        for size in SIZES:
            shown = text_of(aimed, size)
            expected = text_of(plain, size)
            assert shown.translate(without_cursor) == expected.translate(without_cursor)
            if shown == expected:
                assert any(part.style.underline for strip in drawn(aimed, size) for part in strip)


def test_a_proof_that_is_too_long_for_its_cell_is_not_cut_to_another_number():
    board = Board.parse("15x15")
    empty = np.zeros(board.cells, np.int8)
    picture = Picture(board, empty, proof_marks(empty, {4: Proof(1, 23)}))
    assert "W+" in text_of(picture, (33, 16))
    assert "W12" in text_of(picture, (48, 16))
