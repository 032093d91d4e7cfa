import io
import sys

import pytest

import tttac
from tttac.cli.review import review

TWO_GAMES = "(;GM[4]SZ[3];B[bb];W[ba])\n(;GM[4]SZ[3]CA[Shift_JIS]PB[表]PW[ソ];B[aa])"


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_a_long_line_on_standard_input_is_read_whole(monkeypatch, capsys):
    points = ["B[bb]", "W[ba]", "B[aa]", "W[ca]", "B[ab]", "W[cb]", "B[cc]"]
    nodes = "".join(f";{point}C[{'x' * 40_000}]" for point in points)
    pipe(monkeypatch, f"(;GM[4]SZ[3]{nodes})".encode())
    review(["-"])
    assert capsys.readouterr().out.startswith("7 moves on 3x3, X won")


def test_a_game_is_chosen_from_a_piped_collection_in_its_own_encoding(monkeypatch, capsys):
    pipe(monkeypatch, TWO_GAMES.encode("shift_jis"))
    review(["-"], number=2)
    assert capsys.readouterr().out.startswith("表 (X) against ソ (O), 1 move on 3x3")


def test_python_chooses_a_game_by_its_number():
    assert [verdict.cell for verdict in tttac.review(TWO_GAMES, number=1).verdicts] == [4, 1]
    for number, cause in (None, "holds 2 games"), (3, "no game 3"), ("1", "a whole number"):
        with pytest.raises(tttac.UserError, match=cause):
            tttac.review(TWO_GAMES, number=number)
