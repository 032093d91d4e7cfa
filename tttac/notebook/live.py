"""An output that is redrawn while a long call runs."""

import time
from collections.abc import Callable
from typing import Any

from tttac.support.notebook import notebook_shell

_SECONDS_BETWEEN_FRAMES = 0.25
_SHARE_FOR_DRAWING = 0.04  # of the time since the output was made


class LiveOutput:
    """It appears with its first frame."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._handle: Any = DisplayHandle()  # type: ignore[no-untyped-call]
        self._is_shown = False
        self._began = time.perf_counter()
        self._next_frame = self._began
        self._drawing_seconds = 0.0

    def offer(self, draw: Callable[[], str]) -> None:
        """Draw a frame if one is due. The slower the frames are to draw, the fewer there are."""
        now = time.perf_counter()
        if now < self._next_frame:
            return
        self.show(draw())
        self._drawing_seconds += time.perf_counter() - now
        affordable = self._began + self._drawing_seconds / _SHARE_FOR_DRAWING
        self._next_frame = max(now + _SECONDS_BETWEEN_FRAMES, affordable)

    def show(self, html: str, text: str = "") -> None:
        """`text` is for a console that cannot show HTML."""
        send = self._handle.update if self._is_shown else self._handle.display
        send({"text/html": str(html), "text/plain": text}, raw=True)
        self._is_shown = True

    def clear(self) -> None:
        if self._is_shown:
            self.show("")

    def clear_if_cell_returns(self, result: object) -> None:
        """A notebook shows a cell's last value, and the same picture must not appear twice."""
        events = notebook_shell().events

        def after_cell(outcome: object) -> None:
            events.unregister("post_run_cell", after_cell)
            if getattr(outcome, "result", None) is result:
                self.clear()

        events.register("post_run_cell", after_cell)
