import threading

import pytest

import tttac
from tttac.storage import store
from tttac.support.errors import UserError


@pytest.fixture
def gate():
    """Holds a job back, and lets it end with the test."""
    event = threading.Event()
    yield event
    event.set()


async def test_a_burst_of_keys_reaches_tabs_and_dialogs_that_are_not_open_yet(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("as X")
        await app.burst("s", *"quick", "enter", "s", *"quick", "enter", "y", "p", "b")
        await app.sees("type rows x columns")
        await app.burst(*"4x4", "enter")
        assert str(app.app.shared.board) == "4x4"
    assert store.find("quick")
    assert tttac.load("quick").board.cells == 9


async def test_caps_lock_presses_letter_keys_and_still_types_capitals(launch):
    async with launch() as app:
        await app.burst("a", "D")
        assert not app.app.current_theme.dark
        await app.burst("B", "4", "X", "4")
        await app.sees("4X4")


async def test_the_numpad_types_plus_and_minus(launch):
    async with launch() as app:
        await app.burst("b", "1", "add", "2", "subtract", "3")
        await app.sees("1+2-3")


async def test_a_newer_job_cancels_the_older_whose_result_is_never_used(launch, gate):
    told, results = [], []
    async with launch() as app:
        pane = app.pane("play")
        pane.in_background("x", lambda job: gate.wait() and told.append(job()), results.append)
        pane.in_background("x", lambda job: "newer", results.append)
        await app.until(lambda: results)
        gate.set()
        await app.until(lambda: told)
        await app.pilot.pause()
    assert (told, results) == ([True], ["newer"])


async def test_a_job_reports_progress_and_its_error_is_shown(launch, gate):
    def work(job):
        job.report("half")
        gate.wait()
        raise UserError("the rest went wrong")

    reports = []
    async with launch() as app:
        app.pane("play").in_background("x", work, print, reports.append)
        await app.until(lambda: reports == ["half"])
        gate.set()
        await app.sees("The rest went wrong")


async def test_keys_wait_for_awaited_work_but_q_gets_out(launch, gate):
    async with launch() as app:
        app.pane("play").in_background("x", lambda job: gate.wait(), print, awaited=True)
        await app.pilot.press("d")
        assert app.app.current_theme.dark
        await app.press("q")
        await app.until(lambda: app.app.return_code == 0)
