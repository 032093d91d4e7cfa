import asyncio
import sys
import threading
import traceback
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import pytest
from textual import events
from textual._wait import wait_for_idle

import tttac
from tttac.ui.app import make_app


class Driver:
    """A Pilot that can read the screen, and wait for something on it."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def pane(self, name):
        return self.app.screen_stack[0].query_one(f"#{name}")

    async def until(self, condition):
        async with asyncio.timeout(40):
            while not condition():
                await self.pilot.pause(0.02)

    async def sees(self, *texts):
        try:
            await self.until(lambda: all(text in self.text for text in texts))
        except TimeoutError:
            pytest.fail(f"{texts} not on the screen:\n{self.text}")

    async def press(self, *keys):
        await self.pilot.press(*keys)
        async with asyncio.timeout(40):
            while self.app.is_running and not self.app.caught_up:
                await asyncio.sleep(0.003)

    async def burst(self, *keys):
        """All at once, as from a fast typist or a slow connection."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.pilot.pause()
        await self.press()

    async def type(self, text):
        await self.press(*text, "enter")


def stack_of(thread):
    frame = sys._current_frames().get(thread.ident)
    return traceback.extract_stack(frame) if frame else traceback.StackSummary()


def runs_tttac(thread):
    """Libraries keep idle threads of their own, as asyncio and multiprocessing do."""
    package = Path(tttac.__file__).parent
    return any(Path(call.filename).is_relative_to(package) for call in stack_of(thread))


@pytest.fixture(autouse=True)
def no_thread_is_left(home):
    """One that loops would make training in every later test hundreds of times slower."""
    before = threading.enumerate()
    yield
    for thread in filter(runs_tttac, set(threading.enumerate()) - set(before)):
        thread.join(40)
        stack = "".join(stack_of(thread).format())
        assert not thread.is_alive(), f"a thread has outlived its app:\n{stack}"


@pytest.fixture
def launch(monkeypatch):
    # Pilot waits up to a second for an idle process, which a training thread never allows.
    for module in ("textual.app", "textual.pilot"):
        monkeypatch.setattr(f"{module}.wait_for_idle", partial(wait_for_idle, max_sleep=0))

    @asynccontextmanager
    async def launched(size=(80, 24), **options):
        app = make_app(**options)
        async with app.run_test(size=size, notifications=True) as pilot:
            await pilot.pause()
            yield Driver(pilot)
        # Quitting waits only briefly for a slow disk, but a test reads what was written.
        app.shared._writer.shutdown(wait=True)

    return launched
