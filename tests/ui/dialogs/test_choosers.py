import re
from pathlib import Path

from tttac.game.board import Board
from tttac.ui.dialogs.choosers import AgentChooser, BoardChooser
from tttac.ui.dialogs.games import GameChooser
from tttac.ui.dialogs.menu import Menu

OTHERS = {"two players": "take turns", "watch": "agent against agent"}


async def answer_to(app, dialog, *keys):
    answers = []
    await app.app.push_screen(dialog, answers.append)
    await app.burst(*keys)
    await app.until(lambda: answers)
    return answers[0]


async def test_the_agent_chooser_takes_its_own_entries_in_any_letter_case(launch, young):
    young.save("My Run")
    Path("mine.py").write_text("def policy(position):\n    return [1] * 9\n")
    expected = {
        "WATCH": "watch",
        "two": "two players",
        " Hard": "hard",
        "ran": "random",
        "my r+9": "My Run+9",
    }
    async with launch() as app:
        for typed, name in expected.items():
            chooser = AgentChooser("Who?", app.app.shared, OTHERS, search=True)
            answer = await answer_to(app, chooser, *typed, "enter")
            assert getattr(answer, "name", answer) == name
        chooser = AgentChooser("Who?", app.app.shared)
        assert (await answer_to(app, chooser, "end", "enter", "enter")).from_code


async def test_a_typed_board_is_not_taken_for_a_longer_one_in_the_list(launch):
    async with launch() as app:
        for typed, board in ("5x5", "5x5"), ("SMALL", "9x9"):
            answer = await answer_to(app, BoardChooser(app.app.shared.board), *typed, "enter")
            assert answer == Board.parse(board)


async def test_a_file_of_games_is_picked(launch):
    Path("one.sgf").write_text("(;SZ[3]PB[Ann]PW[Bob];B[bb])")
    async with launch() as app:
        game = await answer_to(app, GameChooser(app.app.shared.board), "tab", "enter")
    assert game.x == "Ann"


class LongMenu(Menu):
    def on_mount(self):
        rows = [(f"row{number}", "long words " * 9) for number in range(500)]
        self.fill(rows, picked=40, notes=[f"note{number}" for number in range(500)])

    def choose(self, row, typed):
        self.action_finish(row)


async def test_a_long_list_scrolls_to_its_pick_and_keeps_its_notes_in_view(launch):
    answers = []
    async with launch() as app:
        await app.app.push_screen(LongMenu("Long"), answers.append)
        await app.sees("row40 ", "Esc cancels")
        assert re.search(r"row40 .*… note40", app.text)
        await app.burst(*"w499", "enter")
    assert answers == [499]
