"""What the board widget draws, without an app around it."""

import re

import numpy as np
import pytest
from rich.color import Color, ColorSystem
from rich.style import Style
from textual.color import Color as TextualColor

from tttac.game.board import Board
from tttac.game.solvers.proof import Proof
from tttac.support import colours
from tttac.ui import palette
from tttac.ui.play.captions import percent
from tttac.ui.widgets.board import BoardView, Picture, fit
from tttac.ui.widgets.board.shapes import letter
from tttac.ui.widgets.drawing import Sheet
from tttac.ui.widgets.marks import policy_marks, proof_marks, search_marks, value_marks

SIZES = [(46, 22), (76, 34), (116, 46)]  # of the board in Play at 80×24, 120×36 and 160×48
GOMOKU = Board.parse("15x15")


def drawn(picture, size):
    sheet = Sheet(*size)
    BoardView().draw(sheet, picture, palette.DARK)
    return sheet.strips(Style())


def text_of(picture, size):
    return "\n".join(strip.text for strip in drawn(picture, size))


def numbers_in(picture, size):
    return re.findall(r"[+−WL]?[\d.]+%?", text_of(picture, size))


def empty(board):
    return np.zeros(board.cells, np.int8)


@pytest.mark.parametrize("size", SIZES)
def test_every_board_fits_with_the_largest_square_cells(size):
    width, height = size
    for rows in range(3, 21):
        for columns in range(4, 21):
            grid = fit(Board(rows, columns, 3), width, height)
            assert (grid.rows, grid.columns, grid.width) == (rows, columns, 2 * grid.height)
            assert grid.x(columns) <= width and grid.y(rows) <= height
            larger = grid.height + 1
            assert 3 + 2 * larger * columns > width or 1 + larger * rows > height or larger > 13


@pytest.mark.parametrize("size", [(18, 3), (30, 9), *SIZES])
@pytest.mark.parametrize("name", ["3x3", "15x15"])
def test_the_cursor_shows_and_never_covers_a_digit_or_a_sign(name, size):
    board = Board.parse(name)
    only_one = np.eye(board.cells)[4]
    for marks in (
        policy_marks(empty(board), 0.19 * only_one),
        policy_marks(empty(board), only_one),
        search_marks(empty(board), 0.04 * only_one, 0.19 * only_one),
        value_marks(np.where(only_one, -0.45, np.nan)),
        proof_marks(empty(board), {4: Proof(1, 3)}),
    ):
        plain = Picture(board, empty(board), marks)
        aimed = Picture(board, empty(board), marks, cursor=4)
        assert numbers_in(aimed, size) == numbers_in(plain, size)
        assert drawn(aimed, size) != drawn(plain, size)


@pytest.mark.parametrize("size", SIZES)
def test_only_the_best_cells_have_numbers_which_are_whole_and_cover_no_stone(size):
    generator = np.random.default_rng(0)
    for _ in range(20):
        crowd = generator.permutation([*range(96, 101), *range(111, 116), *range(126, 131)])
        stones = empty(GOMOKU)
        stones[crowd[:6]] = [1, -1] * 3
        policy = np.full(GOMOKU.cells, 0.001)
        policy[crowd[6:]] = [0.21, 0.15, 0.12, 0.1, 0.08, 0.04, 0.04, 0.03, 0.03]
        picture = Picture(GOMOKU, stones, policy_marks(stones, policy), cursor=crowd[-1])
        text = text_of(picture, size)
        shown = re.findall(r"\d*%", text)
        assert shown and set(shown) <= {"21%", "15%", "12%", "10%", "8%"}
        if size == SIZES[0]:
            assert text.count("●") == 6
        else:
            assert len(shown) == 5


@pytest.mark.parametrize("size", SIZES)
def test_values_keep_their_sign_and_a_long_proof_is_not_cut_to_another_number(size):
    values = np.full(GOMOKU.cells, -0.7)
    values[[32, 112]] = [0.42, -1.0]
    text = text_of(Picture(GOMOKU, empty(GOMOKU), value_marks(values)), size)
    assert re.search(r"\+0?\.4", text) and 1 <= text.count("−") <= 4
    proofs = proof_marks(empty(GOMOKU), {4: Proof(1, 23)})
    text = text_of(Picture(GOMOKU, empty(GOMOKU), proofs), size)
    assert "W12" in text and "?" not in text


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["3x3", "6x7:4", "20x20"])
def test_the_last_move_and_the_winning_line_are_marked(name, size):
    board = Board.parse(name)
    stones = empty(board)
    stones[:3] = 1
    plain = drawn(Picture(board, stones), size)
    last = drawn(Picture(board, stones, last=2), size)
    won = drawn(Picture(board, stones, last=2, winning={0, 1, 2}), size)
    assert plain != last != won != plain


def test_stones_are_the_darkest_and_lightest_things_on_the_wood_and_differ_on_16_colours():
    backgrounds = [colours.WOOD, colours.GRID_LINE, colours.GOOD_ON_WOOD, colours.BAD_ON_WOOD]
    stones = [colours.BLACK_STONE, colours.WHITE_STONE]
    darkest, lightest = (TextualColor.parse(stone).monochrome.r for stone in stones)
    for colour in backgrounds:
        assert darkest + 60 < TextualColor.parse(colour).monochrome.r < lightest - 60
    reduced = [Color.parse(x).downgrade(ColorSystem.STANDARD).number for x in stones + backgrounds]
    assert reduced[:2] == [0, 15] and not {0, 7, 15} & set(reduced[2:])
    assert reduced[2] != reduced[3]  # The grid shows on the wood.


def test_a_move_that_was_played_is_never_said_to_have_had_no_chance():
    assert [percent(p) for p in (0.0, 0.004, 0.01, 0.43)] == ["<1%", "<1%", "1%", "43%"]


def test_the_strokes_of_the_smallest_x_are_connected():
    blocks = letter("X", width=6, height=3)
    top_row = [(block.char, block.inverted) for block in blocks if block.y == 0]
    assert top_row == [("▖", True), ("▖", False), ("▗", False), ("▗", True)]  # ▜▖▗▛
