import json
import os
from pathlib import Path

import pytest
from textual import events

from tests.helpers import same_weights
from tests.ui.play.playing import answered, enter, finish, moves, two_players
from tttac.game.formats.reading import open_game
from tttac.storage import game_agents, store
from tttac.storage.files import SUFFIX
from tttac.storage.games import game_files
from tttac.storage.preferences import load_preferences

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


@pytest.mark.parametrize("stray", ["n", "x", "o", "n n o", "b down enter", "y"])
async def test_a_stray_key_never_throws_a_game_away(launch, stray):
    async with launch(agent="easy") as app:
        await app.press("5")
        played = await answered(app)
        await app.burst(*stray.split())
        await app.sees(
            "This line beats" if stray == "y" else "Your game is kept" * ("n n" not in stray)
        )
        await app.press("u")
        await app.sees("Here is your game again", "board 3x3", "X you")
        assert moves(app) == played
    assert kept() == [played]


async def test_two_apps_that_take_up_one_game_each_keep_their_own(launch):
    async with launch() as first:
        two_players(first)
        await first.burst("1", "2")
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
    monkeypatch.setattr("tttac.ui.play.controller.AUTOPLAY_SECONDS", 0.001)
    async with launch() as app:
        two_players(app)
        await app.burst(*"5213469")
    async with launch() as app:
        assert moves(app) == []
        await app.press("g")
        await app.sees("player vs player  X won  7 moves")
        await app.press("enter")
        await app.sees("Turning point: move 2, O 2", "3 blunders")
        await app.press("j")
        await app.sees("★ 1 would have drawn")
        assert moves(app) == [4, 1]
        await app.press("home")
        await app.sees("X wins")
        await app.press("s")
        await enter(app, "~nobody-here/a.sgf")
        await app.sees("cannot use the path")
        await enter(app, "a.sgf")
        await app.press("s")
        await enter(app, "a.sgf")
        await app.sees("Replace it?")
        await app.burst("n", "u", "8")
    assert open_game(Path("a.sgf")).record.moves == [4, 1, 0, 2, 3, 5, 8]
    assert kept() == [[4, 1, 0, 2, 3, 5, 7], [4, 1, 0, 2, 3, 5, 8]]


async def test_a_record_opens_from_a_paste_or_a_file_and_other_rules_are_refused(launch):
    Path("go.sgf").write_text("(;GM[1]SZ[9];B[ee])")
    Path("short.txt").write_text("a1 b2\r\nc3\r\n")
    async with launch() as app:
        app.app.post_message(events.Paste(GOMOKU.replace(";B", "\n;B")))
        await app.sees("X Ann", "O Bob", "board 9x9:5", "X wins", "urning point: move")
        await app.press("g")
        await enter(app, "go.sgf")
        await app.sees("a game of Go")
        await enter(app, "short.txt")
        await app.until(lambda: moves(app) == [0, 10, 20])


async def test_play_goes_on_where_nothing_can_be_written_and_says_so_once(launch, home):
    home.mkdir()
    (home / "games").write_text("in the way")
    async with launch() as app:
        two_players(app)
        await app.burst(*"14253")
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


def opponent(app):
    return app.pane("play").game.agents["O"]


async def plays_on(app, played):
    """The game is as it was left, and its agent answers the next move."""
    await app.sees("as you left it")
    assert moves(app) == played
    free_cell = min(set(range(9)) - set(played))
    await app.press(str(free_cell + 1))
    assert len(await answered(app)) == len(played) + 2


@pytest.mark.parametrize("saved", [True, False])
async def test_a_game_against_the_trainee_goes_on_against_the_same_weights(launch, saved):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        if saved:
            await app.burst("s", *"bob", "enter")
            await app.sees("Saved as bob")
        await app.press("g", "5")
        played = await answered(app)
        weights = opponent(app).checkpoint.weights
        await app.press("t", "u", "u")  # the autosave is now another agent
    async with launch() as app:
        assert same_weights(opponent(app).checkpoint.weights, weights)
        await plays_on(app, played)
        await app.burst("v", "enter")
        await app.sees("O trainee")
        assert moves(app) == []


@pytest.mark.parametrize("name", ["bob", "bob+20"])
@pytest.mark.parametrize("fate", ["renamed", "deleted"])
async def test_a_game_goes_on_without_its_profile(launch, home, young, name, fate):
    young.save("bob")
    async with launch(agent=name) as app:
        await app.press("5")
        played = await answered(app)
    if fate == "renamed":
        store.rename("bob", "robert")
    else:
        store.delete(store.existing("bob"))
    async with launch() as app:
        assert opponent(app).name == name
        assert same_weights(opponent(app).checkpoint.weights, young.checkpoint.weights)
        await plays_on(app, played)
        await finish(app)
    assert list((home / "games/agents").iterdir()) == []


def leave_game(home, players):
    """As 0.4.0 left it: the record alone, with nothing about its agents."""
    (home / "games").mkdir(parents=True)
    (home / "games/old.sgf").write_text(f"(;GM[4]SZ[3]{players};B[bb];W[aa])")
    (home / "preferences.json").write_text(json.dumps({"game": "old.sgf", "game_counts": True}))


async def test_without_a_copy_the_latest_autosave_plays_for_the_trainee(launch, home, young):
    leave_game(home, "PW[trainee]")
    (home / "autosaves").mkdir()
    store.write(home / f"autosaves/2025-01-01 10.00.00 0000{SUFFIX}", young.checkpoint)
    async with launch() as app:
        await plays_on(app, [4, 0])


async def test_any_agent_may_play_on_for_one_that_is_gone(launch, home):
    leave_game(home, "PW[bob]")
    async with launch() as app:
        await app.sees("bob is not loaded", "v picks who plays")
        await app.burst("v", *"hard", "enter", "9")
        played = await answered(app)
        assert played[:3] == [4, 0, 8] and len(played) == 4
        assert not app.pane("play").game.counts
        assert app.pane("play").game.undo_used  # 0.4.0 did not record it.
    async with launch() as app:
        assert opponent(app).name == "hard"


async def test_a_kept_game_between_two_agents_waits_for_space(launch, home):
    leave_game(home, "PB[hard]PW[random]")
    async with launch() as app:
        await app.press("l", "p")
        assert not app.pane("play").controller.autoplaying
        await app.press("space")
        assert app.pane("play").controller.autoplaying


@pytest.mark.parametrize("players", ["PB[hard]PW[random]", "PW[hard]", "PB[Ann]PW[Bob]"])
async def test_the_names_in_an_opened_record_stay_labels_after_a_restart(launch, players):
    async with launch() as app:
        app.app.post_message(events.Paste(f"(;GM[4]SZ[3]{players};B[bb];W[ba])"))
        await app.until(lambda: moves(app) == [4, 1])
        await app.press("1")
    [path] = game_files()
    before = path.read_bytes()
    async with launch() as app:
        await app.sees("as you left it")
        assert (moves(app), app.pane("play").game.agents) == ([4, 1, 0], {})
        await app.burst("n", "g", "enter")
        assert (moves(app), app.pane("play").game.agents) == ([4, 1, 0], {})
    assert path.read_bytes() == before


def test_only_the_latest_copies_of_agents_are_kept(home, young, monkeypatch):
    monkeypatch.setattr(game_agents, "MOST_COPIES", 2)
    games = [home / f"games/{number}.sgf" for number in range(3)]
    for number, game in enumerate(games):
        game_agents.write_copy(game, "O", young.checkpoint)
        os.utime(game_agents.copy_path(game, "O"), (number, number))
    assert [game_agents.copy_path(game, "O").exists() for game in games] == [False, True, True]
