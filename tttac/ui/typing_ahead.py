"""Typing ahead: keys that arrive in one burst mean the same as keys that are typed one by one.

Textual sends each key at once to the focused widget, even while the key before it is still opening
a dialog or a tab. Without this module, a fast `s`, `name`, Enter would be taken for six commands.
"""

import asyncio
import time
from collections import deque
from typing import NamedTuple

from textual import events
from textual.app import App
from textual.command import CommandPalette
from textual.dom import DOMNode

from tttac.ui.jobs import AWAITED

_QUEUED_EVENTS = (events.Key, events.Paste, events.MouseDown, events.MouseUp)
_NUMPAD = {"add": ("plus", "+"), "subtract": ("minus", "-"), "decimal": ("full_stop", ".")}
_EXIT_KEYS = ("q", "escape")
_EXIT_SECONDS = 0.6  # An exit key waits only this long for a job, which may never end.
_MOST_ROUNDS = 20  # A tab that is training never runs out of messages.


class _Queued(NamedTuple):
    event: events.Event
    time: float


def _normalised(event: events.Event) -> events.Event:
    """Give a numpad key or a capital the name that bindings use. A capital still types as one."""
    if isinstance(event, events.Key):
        if event.key in _NUMPAD:
            return events.Key(*_NUMPAD[event.key])
        if len(event.key) == 1 and event.key.isupper():
            return events.Key(event.key.lower(), event.character)
    return event


def _is_key(event: events.Event, *keys: str) -> bool:
    return isinstance(event, events.Key) and event.key in keys


class TypingAheadApp(App[None]):
    """Queues the input, and passes each event on when the one before it has had its effect."""

    def __init__(self) -> None:
        super().__init__()
        self._input_queue: deque[_Queued] = deque()
        self._passed_on: events.Event | None = None

    @property
    def caught_up(self) -> bool:
        """Whether all input so far has had its effect."""
        return not self._input_queue and not self._has_awaited_job()

    def _has_awaited_job(self) -> bool:
        return any(
            worker.name == AWAITED or isinstance(worker.node, CommandPalette)
            for worker in self.workers
        )

    def _must_queue(self, event: events.Event) -> bool:
        if not isinstance(event, _QUEUED_EVENTS) or _is_key(event, "ctrl+c"):
            return False
        return not event.is_forwarded and event is not self._passed_on

    async def on_event(self, event: events.Event) -> None:
        if not self._must_queue(event):
            await super().on_event(event)
            return
        self._input_queue.append(_Queued(_normalised(event), time.monotonic()))
        if len(self._input_queue) == 1:
            self.run_worker(self._pass_on_in_order, group="keys")  # type: ignore[arg-type]

    async def _pass_on_in_order(self) -> None:
        while self._input_queue:
            while self._has_awaited_job() and not self._exit_key_is_overdue():
                await asyncio.sleep(0.005)
                if not self._has_awaited_job():
                    await self._wait_for_messages()  # The job's result may start another job.
            self._passed_on = self._input_queue[0].event
            self.post_message(self._passed_on)
            await self._wait_for_messages()
            self._input_queue.popleft()

    def _exit_key_is_overdue(self) -> bool:
        return any(
            _is_key(queued.event, *_EXIT_KEYS) and time.monotonic() - queued.time > _EXIT_SECONDS
            for queued in self._input_queue
        )

    async def _wait_for_messages(self) -> None:
        """Wait until the focus stays where it is and no widget has a message left to handle."""
        for _ in range(_MOST_ROUNDS):
            path = self._focus_path()
            for node in path:
                await _wait_for_node(node)
            if path == self._focus_path() and not self._has_messages():
                return

    def _focus_path(self) -> list[DOMNode]:
        """The nodes that a key passes through, in order."""
        focused = self.focused or self.screen
        return [self, *focused.ancestors_with_self]

    def _has_messages(self) -> bool:
        nodes: list[DOMNode] = [self]
        for screen in self.screen_stack:
            nodes.extend(screen.walk_children(with_self=True))
        return any(node.message_queue_size for node in nodes)


async def _wait_for_node(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has been removed."""
    handled = asyncio.get_running_loop().create_future()
    if not node.call_later(handled.set_result, None):
        return
    if node is node.app:
        await asyncio.wait([handled])
    else:
        await asyncio.wait([handled, node.task], return_when=asyncio.FIRST_COMPLETED)
