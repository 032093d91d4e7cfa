import re
from unittest.mock import Mock

import pytest
from textual import events

from tests.ui.play.playing import answered, finish, moves, paste, two_players
from tttac.storage.preferences import load_preferences
from tttac.ui.play import predictions
from tttac.ui.widgets.board import fit


async def test_a_first_launch_shows_a_heatmap_a_gauge_and_what_to_press(launch):
    async with launch() as app:
        await app.sees("%  ", "Press 1–9", "Value for X", "medium")
        assert len(re.findall(r"\d%", app.text)) == 9
        assert len(re.findall(r"[+−]\d\.\d\d", app.text)) == 1
        assert not re.search("γ|reflex|Moves|Last|won", app.text)
        await app.press("5")
        assert len(await answered(app)) == 2
        await app.sees("on 4 open lines")
        await app.press("i")
        await app.sees("Last: O chose", "critic", "exact", "perfect", "γ")


async def test_keys_arrows_mouse_and_numpad_all_play(launch):
    async with launch() as app:
        await app.burst("v", *"two", "enter", "1", "right", "enter")
        view = app.pane("game")
        grid = fit(view.model.board, *view.size)
        await app.pilot.click(view, offset=(grid.left + grid.width + 3, grid.top + 1))
        await app.press("k", "1", "1")
        assert moves(app) == [0, 5, 1, 6]
        await app.sees("That cell is taken")


async def test_a_win_lights_up_and_is_reviewed(launch):
    async with launch((120, 36)) as app:
        two_players(app)
        await app.burst(*"5213469")
        await app.sees("X wins", "3 blunders", "?? blunder")
        assert app.pane("game").model.winning == {0, 4, 8}


async def test_undo_and_redo_go_by_whole_turns(launch):
    async with launch() as app:
        await app.press("5")
        played = await answered(app)
        await app.press("u")
        assert moves(app) == []
        await app.press("ctrl+y")
        assert moves(app) == played


async def test_move_values_follow_the_position_and_not_the_cursor(launch, monkeypatch):
    spy = Mock(wraps=predictions.move_values)
    monkeypatch.setattr(predictions, "move_values", spy)
    async with launch(board="6x7:4", agent="hard") as app:
        two_players(app)
        await app.burst("h", "left", "up", "right")
        await app.until(lambda: any(x.signed for x in app.pane("game").model.marks.values()))
        before = app.pane("game").model.marks
        assert spy.call_count == 1
        await app.press("enter")
        await app.until(lambda: len(app.pane("game").model.marks) == len(before) - 1)
        assert spy.call_count == 2


async def test_the_overlays(launch):
    async with launch(agent="hard") as app:
        two_players(app)
        await app.burst(*"1425", "h")
        await app.sees("value after each move", "+1.00")
        await app.press("h")
        await app.sees("advantage", "−1.")
        await app.press("h")
        await app.sees("perfect play", "win in 1", "lose in 1")
        await app.press("h")
        await app.sees("Search", "value a win", "line  3", "actor 100%")
        await app.press("z")
        await app.until(lambda: "Search" not in app.text)
        assert not re.search(r"\d%|[+−]\d\.\d\d|threatens|Value", app.text)


async def test_the_score_level_side_and_theme_survive_a_restart(launch):
    async with launch() as app:
        await app.press("v", "down", "enter", "o", "d")
        await finish(app)
        await app.press("u", "ctrl+y")
    assert sum(load_preferences().scores["hard on 3x3"]) == 1
    async with launch() as app:
        await app.sees("X hard", "O you", "won 0")
        assert not app.app.current_theme.dark
        assert len(await answered(app)) == 1


async def test_show_me_how_to_beat_it(launch):
    async with launch() as app:
        await app.press("y")
        await app.sees("This line beats it as X")
        await app.burst("right_square_bracket", "end")
        await app.sees("You win")
        assert not app.app.shared.preferences.scores
        await app.press("v", "down", "enter", "y")
        await app.sees("No line beats it")


async def test_the_editor_refuses_the_impossible_and_takes_a_paste(launch):
    async with launch() as app:
        await app.press("e", "1", "2", "enter")
        await app.sees("X has moved twice in a row")
        app.app.post_message(events.Paste("x x .\r\no o .\r\n. . .\r\n"))
        await app.sees("XX./OO./...")
        await app.press("p", "3")
        await app.sees("You win")


@pytest.mark.parametrize(
    "text",
    [" X | O |\r\n---+---+---\r\n   | X |\r\n---+---+---\r\n   |   |\r\n", "x,o,b,b,x,b,b,b,b"],
)
async def test_a_position_pasted_on_the_board_opens_in_the_editor(launch, text):
    async with launch() as app:
        app.app.post_message(events.Paste(text))
        await app.sees("XO./.X./...")
        await app.press("tab")
        app.app.post_message(events.Paste("X..\n.O.\n..."))
        await app.sees("X../.O./...")


async def test_a_board_too_large_for_the_screen_scrolls_and_20x20_fits_80x24(launch):
    async with launch((80, 20), board="20x20", agent="lines") as app:
        await app.sees("↓")
        two_players(app)
        await app.burst(*["down"] * 9)
        await app.sees("20 ", "↑")
        view = app.pane("game")
        grid = fit(view.model.board, *view.size)
        await app.pilot.click(view, offset=(grid.left, grid.top))
        await app.sees("X a4")
        await app.pilot.resize_terminal(80, 24)
        await app.until(lambda: not re.search("[↑↓←→]", app.text))


async def test_two_agents_play_while_you_watch(launch, monkeypatch):
    monkeypatch.setattr("tttac.ui.play.controller.AUTOPLAY_SECONDS", 0.001)
    async with launch(agent="hard") as app:
        await app.burst("v", *"watch", "enter", "enter", "enter")
        await app.sees("A draw")


async def test_gomoku_fits_the_small_screen(launch):
    async with launch() as app:
        await app.burst("b", *"21x21", "enter")
        await app.sees("sides run from 3 to 20")
        await app.burst("ctrl+u", *"15x15", "enter", "enter")
        await app.sees("a b c d e f g h i j k l m n o", "15 ", "X h8", "H8 or /h8")
        await app.press("i")
        await app.until(lambda: app.pane("play").controller.state.exact)
        await app.sees("critic")
        assert not re.search("not solved|perfect|its policy", app.text)


async def test_the_command_palette_runs_a_command(launch):
    async with launch() as app:
        await app.burst("ctrl+p", *"Play as O", "enter")
        await app.sees("Your move, as O")


async def test_a_loss_is_told_as_yours_and_a_finished_game_opens_in_the_editor(launch):
    async with launch(agent="hard") as app:
        app.app.post_message(events.Paste("OO./OX./.XX"))
        await app.burst("p", "6")
        await app.sees("You lost to hard")
        await app.press("e")
        await app.sees("OO./OXX/.XX")
        assert "game is over" not in app.text


async def test_a_move_can_be_typed_begun_with_a_capital_or_pasted(launch):
    async with launch(board="15x15", agent="lines") as app:
        two_players(app)
        await app.burst("slash", *" h8 ", "enter", *"N15", "enter", *"B2", "escape", *"A1", "enter")
        app.app.post_message(events.Paste("O1\r\n"))
        await app.until(lambda: moves(app) == [112, 223, 0, 14])
        await paste(app, "h8", "is taken")
        await paste(app, "p3", "There is no p3")
        await app.burst("slash", *"[/x]", "enter")
        await app.sees("a letter")
        await app.press("u")
        assert moves(app) == [112, 223, 0]


async def test_hidden_hints_let_the_board_grow_and_stay_hidden_after_a_restart(launch):
    async with launch((120, 36), board="6x10:4", agent="lines") as app:
        view = app.pane("game")
        await app.until(lambda: view.model.marks)
        before = fit(view.model.board, *view.size)
        await app.press("z")
        await app.until(lambda: fit(view.model.board, *view.size).height > before.height)
    async with launch() as app:
        await app.sees("Your move")
        assert not app.pane("game").model.marks
        await app.press("h")
        await app.sees("policy: how")
