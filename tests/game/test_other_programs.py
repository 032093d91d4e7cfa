"""Records as other programs write them. A reader gives every stone, or names the cause."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import games
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import parse_position
from tttac.game.formats.reading import open_collection, open_game, read_game
from tttac.game.formats.sgf import write_sgf
from tttac.game.record import Game, Record
from tttac.storage.games import GameFile
from tttac.support.errors import UserError

GOMOKU = Board(15, 15, 5)
HEADER = "Piskvorky 15x15, 11:11, 0\n"
H8_I9 = [112, 128]
gomoku_moves = st.lists(st.integers(0, 224), min_size=2, max_size=8, unique=True)


def psq(cells):
    return HEADER + "".join(f"{cell % 15 + 1},{cell // 15 + 1},250\n" for cell in cells)


@pytest.mark.parametrize(
    ("text", "board", "moves"),
    [
        ("(;GM[4]SZ[15];QPR[hh,hg,jf];QSLW[ig];B[gg];W[ii])", None, [112, 97, 84, 98, 96, 128]),
        ("(;gm[4]sz[3];b[bb];w[ba];b[aa])", CLASSIC, [4, 1, 0]),
        ("(;Gm[4]Sz[3];B[bb])", CLASSIC, [4]),
        ("(;GaMe[4]SiZe[3];Black[bb];White[ba])", CLASSIC, [4, 1]),
        ("(;GM[1]SZ[15]RU[FREESTYLE];B[hh];W[ii])", None, H8_I9),
        ("(;GM[1]SZ[15]RU[Japanese]KM[0];B[hh];W[ii])", GOMOKU, H8_I9),
        ("(;GM[40];B[hh];W[ii])", GOMOKU, H8_I9),
        ("(;GM[1]SZ[4];B[ba])", Board(4, 4, 3), [1]),
        ("(;GM[4]BC[cn];B[hh]C[ok]TR[aa];W[ii]XT[12])", None, H8_I9),
        ("4,6, 1,5, 0,3", GOMOKU, [206, 188, 157]),
        ("4,6, 1,5", GOMOKU, [206, 188]),
        ("4,6, 1,5", CLASSIC, [3, 5, 0, 4]),
        ("0,0, -1,1", Board(20, 20, 5), [210, 229]),
        (HEADER + "8,8\n9,9", None, H8_I9),
        (HEADER + "8,8,0\n9,9,0\n0", None, H8_I9),
        (HEADER + '"8";"8";"0";;\n;;\n9\t9\t0\na\nb\n15\n0,Freestyle', None, H8_I9),
        ("h8 i9 # well played (;", GOMOKU, H8_I9),
    ],
)
def test_every_move_is_read(text, board, moves):
    assert open_game(text, board).record.moves == moves
    assert open_game(text.encode(), board).record.moves == moves


@pytest.mark.parametrize(
    ("source", "board", "cause"),
    [
        ("Piskvorky 15x15\n8,8,0" + "\t" * 24 + "x", None, "move 1, .* is not x,y,milliseconds"),
        (HEADER + "8,8,0\no,9,0\nann\nbo\n", None, "move 2, 'o,9,0'"),
        (HEADER + "8,8,0,9,9,0\n", None, "move 1"),
        (HEADER + "8,,5\n", None, "move 1"),
        (HEADER.strip() + " 8,8,0\n9,9,0\n", None, "header"),
        ("8,8,0\n" + HEADER, None, "before the header"),
        ("(;GM[1]SZ[15];B[hh])", None, "game of Go.*--board"),
        ("(;GM[1]SZ[19];B[hh])", GOMOKU, "played on 19x19"),
        ("(;GM[1]SZ[15]RU[RENJU];B[hh])", GOMOKU, "RENJU"),
        ("(;GM[4];B[hh]);W[ii])", None, "outside the parentheses"),
        (";GM[4];B[hh];W[ii](;B[aa])", None, "outside the parentheses"),
        ("(;GM[4];XOPEN[hh,ii];B[aa])", None, "unknown property XOPEN"),
        ("(;GM[4];B[hh]C[good;W[ii])", None, "C runs into the next"),
        ("(;GM[4]AB[aa]AW[aa])", None, "both sides"),
        ("(;GM[4]AB[aa:bb:aa])", None, "not on board"),
        ("(;GM[4]PB[表];B[hh])".encode("shift_jis"), None, "declare its encoding"),
        (b"(;CA[UTF-8]PB[\xe9];B[hh])", None, "not UTF-8"),
        (b"(;CA[Klingon];B[hh])", None, "encoding 'Klingon'"),
        (b"(;CA[punycode];B[hh])", None, "encoding 'punycode'"),
        ("(;GM[4];B[hh])".encode("utf-16"), None, "UTF-16"),
        (HEADER.encode("utf-16-be"), None, "UTF-16"),
        ("4,6, 1,5, 0,3", None, "opening move 4,6.*--board"),
    ],
    ids=lambda value: ascii(value)[-24:],
)
def test_the_cause_is_named(source, board, cause):
    with pytest.raises(UserError, match=cause):
        open_game(source, board)


def test_a_rectangle_of_stones_may_begin_at_any_corner():
    record = read_game("(;GM[4]SZ[3]AB[ba:aa]AW[ac:bc])").record
    assert record.position.tolist() == [1, 1, 0, 0, 0, 0, -1, -1, 0]


NAMES = [
    ("CA[GB2312]", "gb2312", "王小明"),
    ("CA[GBK]", "gbk", "乗"),  # The second byte of these three is a backslash or a bracket.
    ("CA[Shift_JIS]", "shift_jis", "ゾ表"),
    ("ca[Big5]", "big5", "許功"),
    ("", "latin-1", "René"),
    ("CA[UTF-8]", "utf-8", "Žofie"),
]


@pytest.mark.parametrize(("declaration", "encoding", "name"), [*NAMES, ("", "utf-8-sig", "Žofie")])
def test_names_are_in_the_declared_encoding(tmp_path, declaration, encoding, name):
    text = f"(;GM[4]PB[{name}]{declaration}PW[{name}](;B[hh]C[{name}];W[ii])(;B[aa]))"
    (tmp_path / "game.sgf").write_bytes(text.encode(encoding))
    for source in "game.sgf", text:
        game = open_game(source)
        assert (game.x, game.o, game.record.moves) == (name, name, H8_I9)


def test_each_game_of_a_collection_has_its_own_encoding():
    parts = [f"(;GM[4]{ca}PB[{name}];B[hh])".encode(encoding) for ca, encoding, name in NAMES]
    collection = open_collection(b"\n".join(parts))
    for number, (_, _, name) in enumerate(NAMES, 1):
        assert collection.game(number).x == name


def test_a_game_that_0_4_0_kept_has_its_names(tmp_path):
    path = tmp_path / "kept.sgf"
    text = "(;FF[4]CA[UTF-8]GM[4]PB[Žofie 表]PW[a\\]SZ[9]RU[3 in a row]SZ[3];B[bb];\nW[ba])\n"
    path.write_bytes(text.encode())
    for game in GameFile.open(path)[1], open_game(path):
        assert (game.x, game.o, game.record.moves) == ("Žofie 表", "a]SZ[9", [4, 1])


def test_the_header_of_a_piskvork_record_says_who_began():
    game = read_game("Piskvorky 15x15, 11:11, 1\n8,8,0\nann\nbo\n0\n")
    assert (game.x, game.o) == ("bo", "ann")


def test_a_bad_game_does_not_spoil_the_rest_of_a_collection():
    collection = open_collection("(;RU[4];B[aa])\n\n(;B[hh];W[ii])\n\n(;B[aa];W[b")
    assert collection.game(2).record.moves == H8_I9
    for number, cause in (1, "game 1: .*renju"), (3, "game 3: damaged"), (0, "1 to 3"), (4, "no g"):
        with pytest.raises(UserError, match=cause):
            collection.game(number)


@given(st.lists(gomoku_moves, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_collection_gives_back_each_game(move_lists, newline):
    def sgf(cells):
        return write_sgf(Game(Record.of(GOMOKU, cells)))

    def opening(cells):
        return ", ".join(f"{cell % 15 - 7},{cell // 15 - 7}" for cell in cells) + "\n"

    for write in sgf, psq, opening:
        text = "# round 1\n" + "\n".join(write(cells) for cells in move_lists)
        collection = open_collection(text.replace("\n", newline).encode(), GOMOKU)
        numbers = range(1, len(collection) + 1)
        assert [collection.game(number).record.moves for number in numbers] == move_lists


@given(gomoku_moves)
def test_a_piskvork_record_cut_anywhere_gives_no_wrong_move(cells):
    text = psq(cells)
    for end in range(len(HEADER), len(text)):
        last_line = text[:end].rpartition("\n")[2]
        if last_line and (last_line.count(",") < 2 or last_line.endswith(",")):
            with pytest.raises(UserError, match="cut off"):
                read_game(text[:end])
        else:
            move_count = text[len(HEADER) : end].count(",") // 2
            assert read_game(text[:end]).record.moves == cells[:move_count]


@given(games(6), st.data())
def test_sgf_that_lost_any_punctuation_is_whole_or_refused(record, data):
    text = write_sgf(Game(record)).replace("CA[UTF-8]", "")
    places = [index for index, character in enumerate(text) if character in "()[];"]
    index = data.draw(st.sampled_from(places))
    try:
        game = read_game(text[:index] + text[index + 1 :])
    except UserError:
        return
    assert game.record.moves == record.moves


def test_a_position_in_pairs_of_numbers_is_not_an_opening():
    text = "1,2, 0,0, 0,0, 0,0, 0,0, 0,0"
    assert parse_position(text, Board(3, 4, 3)).tolist() == [1, -1] + [0] * 10
