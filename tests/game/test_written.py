import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.helpers import games, position, unfinished
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.movelist import format_moves
from tttac.game.formats.notation import (
    format_position,
    parse_position,
    shape_of,
    split_positions,
    switch_view,
)
from tttac.game.formats.stream import PositionSplitter
from tttac.support.errors import UserError

MEANT = "XO./.X./..."
NUMBERS = np.array([[1, -1, 0], [0, 1, 0], [0, 0, 0]])
LETTERS = [["X", "O", " "], [" ", "X", " "], [" ", " ", " "]]
ON_ONE_LINE = [
    "x,o,b,b,x,b,b,b,b",
    "X,O,,,X,,,,",
    "X;O;.;.;X;.;.;.;.;",
    "X\tO\t\t\tX\t\t\t\t",
    "XO.,.X.,...",
    "XO. .X. ...",
    "X O . | . X . | . . .",
    "X|O| | |X| | | | ",
    "X0./.X./...",
    "XO_|_X_|___",
    "|X|O|.| |.|X|.| |.|.|.|",
    "XO0/0X0/000",
    "XO3/4X6/789",
    "XO  X    ",
    "XO / X /   ",
    "'XO./.X./...'",
    "XO./.X./…",
    "✕○·/·✕·/···",
    "120010000",
    "1 -1 0 0 1 0 0 0 0",
    "1.0,-1.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0",
    str(LETTERS),
    '["XO.", ".X.", "..."]',
    '[["X","O",null],[null,"X",null],[null,null,null]]',
    "(('X','O',''),('','X',''),('','',''))",
    "a1b1b2",
    "A1, B1, B2",
    "1. a1 b1 2. b2",
    "1 2 5",
    "125",
    "[0, 1, 4]",
]
ON_SEVERAL_LINES = [
    "XO.\n.X.\n...",
    "XO-\r\n-X-\r\n---\r\n",
    "XO \n X \n   ",
    "XO.\r.X.\r...",
    "```\nXO.\n.X.\n...\n```",
    "X,O,.,\n.,X,.,\n.,.,.,",
    "X|O|_|\n_|X|_|\n_|_|_|",
    "X,O,\n,X,\n,,",
    " X | O |\n---+---+---\n   | X |\n---+---+---\n   |   |",
    "X | O |  \n---------\n  | X |  \n---------\n  |   |  ",
    "X|O|-\n-----\n-|X|-\n-----\n-|-|-",
    " X | O | 3\n---|---|---\n 4 | X | 6\n---|---|---\n 7 | 8 | 9",
    "+---+---+---+\n| X | O |   |\n+---+---+---+\n|   | X |   |\n+---+---+---+\n|   |   |   |\n+---+---+---+",  # noqa: E501
    "┌─┬─┬─┐\n│X│O│ │\n├─┼─┼─┤\n│ │X│ │\n├─┼─┼─┤\n│ │ │ │\n└─┴─┴─┘",
    "| X | O |   |\n|---|---|---|\n|   | X |   |\n|   |   |   |",
    "  a b c\n1 X O .\n2 . X .\n3 . . .",
    "  0 1 2\n0 X O .\n1 . X .\n2 . . .",
    "3 X O .\n2 . X .\n1 . . .",
    "[X][O][ ]\n[ ][X][ ]\n[ ][ ][ ]",
    "1 2 0\n0 1 0\n0 0 0",
    str(NUMBERS),
    repr(NUMBERS.astype(np.float32)),
    str(np.array(LETTERS)),
]


@pytest.mark.parametrize(
    "written",
    [
        *ON_ONE_LINE,
        *ON_SEVERAL_LINES,
        "_X_|_O_|___\n___|_X_|___\n   |   |",
        LETTERS,
        NUMBERS,
        -NUMBERS,
        NUMBERS.ravel(),
        ["a1", "b1", "b2"],
    ],
    ids=lambda written: ascii(written)[:24],
)
def test_every_way_of_writing_means_the_same(written):
    assert format_position(parse_position(written, CLASSIC), CLASSIC) == MEANT
    assert shape_of(written) in (None, (3, 3))
    assert split_positions(written, CLASSIC) is None


@pytest.mark.parametrize("text", [*ON_ONE_LINE, *ON_SEVERAL_LINES], ids=lambda x: ascii(x)[:24])
@pytest.mark.parametrize("any_size", [False, True])
def test_piped_boards_are_complete_without_waiting_for_more(text, any_size):
    gatherer = PositionSplitter(CLASSIC, any_size)
    for _ in range(2):
        (entry,) = [entry for line in text.splitlines() for entry in gatherer.add(line)]
        assert np.array_equal(position(entry.text), position(MEANT))
    assert gatherer.finish() == []


def test_rows_of_another_size_end_at_a_blank_line_and_a_stray_row_is_reported():
    gatherer = PositionSplitter(CLASSIC, any_size=True)
    lines = ["X...", "....", "....", "....", "", "XO.", MEANT]
    entries = [entry for line in lines for entry in gatherer.add(line)]
    assert [(line, shape_of(text)) for line, text in entries] == [
        (1, (4, 4)),
        (6, None),
        (7, (3, 3)),
    ]


@given(unfinished(20), st.sampled_from([" | ", "|", ",", "\t"]), st.booleans())
def test_any_board_with_blank_cells_between_separators(case, separator, framed):
    board, meant = case
    assume(separator != "\t" or meant.any())  # Otherwise the text is nothing but white space.
    rows = [
        separator.join(row).replace(".", " ") for row in format_position(meant, board).split("/")
    ]
    if "|" in separator:
        edge = "|" * framed
        ruler = "+" * framed + "+".join(["---"] * board.columns) + "+" * framed
        rows = [line for row in rows for line in (f"{edge}{row}{edge}", ruler)]
    assert np.array_equal(parse_position("\n".join(rows), board), meant)


@given(unfinished(20))
def test_an_array_may_be_from_the_view_of_x_or_of_the_mover(case):
    board, meant = case
    for array in meant, switch_view(meant).reshape(board.rows, -1).astype(float):
        assert np.array_equal(parse_position(array, board), meant)


@given(games(20))
def test_moves_make_the_position_that_they_reach(record):
    text = format_moves(record.moves[:-1], record.board)
    for written in text, text.replace(" ", ""), record.moves[:-1]:
        assert np.array_equal(parse_position(written, record.board), record.positions[-2])


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("XO0/.X./...", "0 could be O or a free cell"),
        ("X O\n X\n", "mark each free cell"),
        ([[1, 2, -1], [0, 0, 0], [0, 0, 0]], "as numbers"),
        ([[0.5, 0, 0], [0, 0, 0], [0, 0, 0]], "'0.5' is not a cell"),
        ("h8 i9", "h8 is not on board 3x3"),
        ("b2 a1 b2", "move 3, 5: that cell is taken"),
        ("1 4 2 5 3 6", "move 6, 6: the game is over: X has 3 in a row"),
        (7, "not int"),
        ({"a": 1}, "not dict"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(written, cause):
    with pytest.raises(UserError, match=cause):
        parse_position(written, CLASSIC)


@pytest.mark.parametrize(
    "batch",
    [
        [MEANT] * 3,
        ["XO..X...."] * 9,
        [LETTERS] * 3,
        np.stack([NUMBERS] * 3),
        np.stack([NUMBERS.ravel()] * 3),
        ["a1b1b2", MEANT],
        [MEANT],
        [],
    ],
    ids=lambda batch: ascii(batch)[:24],
)
def test_a_collection_of_positions_is_told_from_the_rows_of_one(batch):
    texts = split_positions(batch, CLASSIC)
    assert [format_position(position(text), CLASSIC) for text in texts] == [MEANT] * len(batch)


@given(st.text("XOxo012b5a.,;/-+_|[]()' \t\n", max_size=30))
def test_any_scribble_is_a_position_or_a_user_error(text):
    board, gatherer = Board(3, 3, 3), PositionSplitter(CLASSIC, True)
    entries = [entry for line in text.split("\n") for entry in gatherer.add(line)]
    for written in text, *(entry.text for entry in entries + gatherer.finish()):
        try:
            assert parse_position(written, board).shape == (9,)
        except UserError as error:
            assert str(error).isprintable()


@given(
    unfinished(5),
    st.sampled_from(".-_"),
    st.sampled_from(["", " ", "|", " | "]),
    st.sampled_from(["{}", "|{}|", " {}", "{}|", "| {} |"]),
    st.sampled_from(["/", " / ", "\n", "/\n", "|", " ", ""]),
)
def test_spaces_and_pipes_do_not_matter_where_free_cells_are_marked(case, free, gap, frame, end):
    board, meant = case
    rows = format_position(meant, board).replace(".", free).split("/")
    text = end.join(frame.format(gap.join(row)) for row in rows)
    assert np.array_equal(parse_position(text, board), meant)
