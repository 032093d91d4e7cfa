from pathlib import Path

import pytest

from tttac.ui.dialogs.file_picker import FilePicker


@pytest.fixture(autouse=True)
def files():
    Path("work").mkdir()
    for name in ("notes.txt", "my_first.py", "Second.PY", "work/[b]deep.py"):
        Path(name).touch()


async def test_a_file_is_picked_filtered_completed_or_typed(launch):
    deep = str(Path("work", "[b]deep.py"))
    ways = [
        (["enter"], "my_first.py"),
        (["down", "enter"], "Second.PY"),
        ([*"seC", "enter"], "Second.PY"),
        ([*"wo", "enter", "enter"], deep),
        ([*"wo", "tab", "tab", "enter"], deep),
        ([*"wo", "enter", "down", "enter", "enter"], "my_first.py"),
        ([*"notes.txt", "enter"], "notes.txt"),
    ]
    async with launch() as app:
        for keys, expected in ways:
            answers = []
            await app.app.push_screen(FilePicker("Open", [".py"]), answers.append)
            await app.sees("my_first.py", "work")
            assert "notes.txt" not in app.text
            await app.burst(*keys)
            assert answers == [expected]


async def test_a_whole_name_never_picks_another_file(launch):
    async with launch() as app:
        await app.app.push_screen(FilePicker("Open", [".py"]))
        await app.burst(*"first.py", "enter")
        await app.sees("no file 'first.py'")


async def test_a_new_file_keeps_its_name_in_another_folder(launch):
    answers = []
    async with launch() as app:
        picker = FilePicker("Save", [".csv"], accept=str, new_name="a.csv")
        await app.app.push_screen(picker, answers.append)
        await app.sees("work")
        await app.burst(*"wo", "down", "enter", "enter")
    assert answers == [str(Path("work", "a.csv"))]
