"""Keys mean the same in one burst as they do one by one, on any keyboard."""

import asyncio
from collections import deque

from textual import events
from textual._time import get_time
from textual.app import App
from textual.command import CommandPalette
from textual.dom import DOMNode

from tttac.ui.jobs import AWAITED

_IN_ORDER = (events.Key, events.Paste, events.MouseDown, events.MouseUp)
_NUMPAD = {"add": ("plus", "+"), "subtract": ("minus", "-"), "decimal": ("full_stop", ".")}
_WAYS_OUT = {"q", "escape"}
_PATIENCE = 0.6  # seconds for which a way out waits behind awaited work


def _plain(event: events.Key) -> events.Key:
    """The key as bindings know it. A capital still types as one."""
    if event.key in _NUMPAD:
        return events.Key(*_NUMPAD[event.key])
    if len(event.key) == 1 and event.key.isupper():
        return events.Key(event.key.lower(), event.character)
    return event


class TypingAheadApp(App[None]):
    """Textual sends each key at once to whatever has the focus, even while the key before it is
    still opening a dialog or a tab. Here each waits until the one before has had its effect.
    """

    def __init__(self) -> None:
        super().__init__()
        self._typed: deque[events.Event] = deque()
        self._released: events.Event | None = None

    @property
    def caught_up(self) -> bool:
        return not (self._typed or self._awaiting)

    @property
    def _awaiting(self) -> bool:
        return any(
            worker.name == AWAITED or isinstance(worker.node, CommandPalette)
            for worker in self.workers
        )

    async def on_event(self, event: events.Event) -> None:
        fresh = isinstance(event, _IN_ORDER) and not event.is_forwarded
        if not fresh or event is self._released or getattr(event, "key", "") == "ctrl+c":
            await super().on_event(event)
            return
        self._typed.append(_plain(event) if isinstance(event, events.Key) else event)
        if len(self._typed) == 1:
            self.run_worker(self._release_in_turn, group="keys")  # type: ignore[arg-type]

    async def _release_in_turn(self) -> None:
        while self._typed:
            while self._awaiting and not self._wants_out():
                await asyncio.sleep(0.005)
                if not self._awaiting:
                    await self._settle()
            self._released = self._typed[0]
            self.post_message(self._released)
            await self._settle()
            self._typed.popleft()

    def _wants_out(self) -> bool:
        return any(
            getattr(event, "key", "") in _WAYS_OUT and get_time() - event.time > _PATIENCE
            for event in self._typed
        )

    async def _settle(self) -> None:
        """Follow messages up from the focus until they give rise to no more."""
        for _ in range(20):  # a busy tab may never fall quiet
            path = self._focus_path()
            for node in path:
                await _emptied(node)
            everything = [self, *(x for s in self.screen_stack for x in (s, *s.walk_children()))]
            if path == self._focus_path() and not any(x.message_queue_size for x in everything):
                return

    def _focus_path(self) -> list[DOMNode]:
        return [self, *(self.focused or self.screen).ancestors_with_self]


async def _emptied(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or is gone."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        gone = [] if node is node.app else [node.task]
        await asyncio.wait([reached, *gone], return_when=asyncio.FIRST_COMPLETED)
