import json
from pathlib import Path

import pytest
from textual import events

from tests.ui.playing import TWO_PLAYERS, answered, finish, moves
from tttac.game.reading import open_game
from tttac.profiles.games import game_files
from tttac.profiles.preferences import load_preferences

GOMOKU = "(;GM[4]SZ[9]PB[Ann]PW[Bob];B[ee];W[aa];B[ef];W[ac];B[eg];W[ae];B[ed];W[ec];B[eh])"


def kept():
    return sorted(open_game(path).record.moves for path in game_files())


async def test_a_game_is_on_disk_before_any_quit_and_goes_on_with_its_board_and_score(launch):
    async with launch(board="3x4", agent="hard") as app:
        await app.burst("enter", "up", "left", "enter")
        await app.until(lambda: len(moves(app)) >= 2)
        played = await answered(app)
        await app.until(lambda: kept() == [played])
        await app.press("[")
    async with launch() as app:
        await app.sees("as you left it", "board 3x4", "O hard")
        assert moves(app) == played[:-1]
        assert app.pane("play").game.counts
    async with launch(agent="easy") as app:
        assert moves(app) == []
    assert kept() == [played]


@pytest.mark.parametrize("stray", ["n", "x", "o", "n n o", "b down enter", "s"])
async def test_a_stray_key_never_throws_a_game_away(launch, stray):
    async with launch(agent="easy") as app:
        await app.press("5")
        played = await answered(app)
        await app.burst(*stray.split())
        await app.sees(
            "This line beats" if stray == "s" else "Your game is kept" * ("n n" not in stray)
        )
        await app.press("u")
        await app.sees("Here is your game again", "board 3x3", "X you")
        assert moves(app) == played
    assert kept() == [played]


async def test_two_apps_that_take_up_one_game_each_keep_their_own(launch):
    async with launch() as first:
        await first.burst(*TWO_PLAYERS, "1", "2")
        await first.until(lambda: load_preferences().game and kept() == [[0, 1]])
        async with launch() as second:
            await second.press("3")
        await first.press("9")
    assert kept() == [[0, 1, 2], [0, 1, 8]]
    async with launch() as app:
        assert moves(app) == [0, 1, 8]


async def test_a_finished_game_is_listed_replayed_exported_and_never_written_over(
    launch, monkeypatch
):
    monkeypatch.setattr("tttac.ui.tabs.play_table.WATCHING_PACE", 0.001)
    async with launch() as app:
        await app.burst(*TWO_PLAYERS, *"5213469")
    async with launch() as app:
        assert moves(app) == []
        await app.press("g")
        await app.sees("player vs player  X won  7 moves")
        await app.press("enter")
        await app.sees("Turning point: move 2, O 2", "1 blunder")
        await app.press("j")
        await app.sees("★ was better")
        assert moves(app) == [4, 1]
        await app.press("home")
        await app.sees("X wins")
        await app.burst("w", *"~nobody-here/a.sgf", "enter")
        await app.sees("cannot use the path")
        await app.burst("ctrl+u", *"a.sgf", "enter", "w", *"a.sgf", "enter")
        await app.sees("Replace it?")
        await app.burst("n", "left_square_bracket", "8")
    assert open_game(Path("a.sgf")).record.moves == [4, 1, 0, 2, 3, 5, 8]
    assert kept() == [[4, 1, 0, 2, 3, 5, 7], [4, 1, 0, 2, 3, 5, 8]]


async def test_a_record_opens_from_a_paste_or_a_file_and_other_rules_are_refused(launch):
    Path("go.sgf").write_text("(;GM[1]SZ[9];B[ee])")
    Path("short.txt").write_text("a1 b2\r\nc3\r\n")
    async with launch() as app:
        app.app.post_message(events.Paste(GOMOKU.replace(";B", "\n;B")))
        await app.sees("X Ann", "O Bob", "board 9x9:5", "X wins", "urning point: move")
        await app.burst("g", *"go.sgf", "enter")
        await app.sees("a game of Go")
        await app.burst("ctrl+u", *"short.txt", "enter")
        await app.until(lambda: moves(app) == [0, 10, 20])


async def test_play_goes_on_where_nothing_can_be_written_and_says_so_once(launch, home):
    home.mkdir()
    (home / "games").write_text("in the way")
    async with launch() as app:
        await app.burst(*TWO_PLAYERS, *"14253")
        await app.sees("X wins", "Cannot write in")
        assert app.text.count("Cannot write in") == 1


async def test_damaged_games_and_the_preferences_of_the_last_release_do_no_harm(launch, home):
    (home / "games").mkdir(parents=True)
    (home / "games" / "bad.sgf").write_bytes(b"(;B[\xff")
    old = {"opponent": "hard", "side": "X", "welcomed": True, "scores": {"hard on 3x3": [1, 2, 3]}}
    (home / "preferences.json").write_text(json.dumps(old | {"game": "bad.sgf", "board": "0x0"}))
    async with launch() as app:
        await app.sees("O hard", "won 1 · drew 2 · lost 3")
        await finish(app)
        await app.until(lambda: sum(load_preferences().scores["hard on 3x3"]) == 7)
        await app.press("g")
        await app.sees("you vs hard")
    assert (home / "games" / "bad.sgf").exists()
