"""The real app on a pseudo-terminal."""

import os
import re
import tempfile
import time

import numpy as np
import pexpect
import psutil

from benchmarks.tools import TTTAC, data_folder, row

RIGHT = "\x1b[C"
LEFT = "\x1b[D"
UP = "\x1b[A"
DOWN = "\x1b[B"
ENTER = "\r"
SMALL = (24, 80)
LARGE = (48, 160)


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def _in_any_style(text):
    """A pattern for the text, whose colour may change between any two characters."""
    return r"(?:\x1b\[[\d;]*m)*".join(map(re.escape, text))


def key_row(what, times):
    return row(f"key to frame, 95th percentile: {what}", 1000 * np.percentile(times, 95), "ms")


class Terminal:
    def __init__(self, *arguments, size=SMALL, first_words="Your move", **variables):
        """Unless TTTAC_HOME is given, the app has a new data folder, and so no game to resume."""
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        environment["TTTAC_HOME"] = tempfile.mkdtemp(dir=data_folder())
        began = time.perf_counter()
        self.app = pexpect.spawn(
            TTTAC,
            list(map(str, arguments)),
            encoding="utf-8",
            dimensions=size,
            env=environment | variables,
            maxread=1 << 16,
            timeout=60,
        )
        self.app.delaybeforesend = None
        self.app.delayafterread = None
        self.wait_for(first_words)
        self.launch_seconds = time.perf_counter() - began
        self.process = psutil.Process(self.app.pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.app.isalive():
            self.app.terminate()
        self.app.close()

    def watch(self, seconds):
        """Keep reading, as a terminal would."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.app.expect([r"(?s).+", pexpect.TIMEOUT], timeout=0.05)

    def wait_for(self, *texts):
        self.app.expect([_in_any_style(text) for text in texts])

    def answer(self, keys, *texts):
        """The seconds from a key press to a frame that holds one of the texts."""
        began = time.perf_counter()
        self.app.send(keys)
        self.wait_for(*texts)
        return time.perf_counter() - began

    def seconds_to_end(self, way):
        """`way` is a key or a signal."""
        began = time.perf_counter()
        if isinstance(way, str):
            self.app.send(way)
        else:
            self.app.kill(way)
        self.app.expect(pexpect.EOF)
        return time.perf_counter() - began

    def latencies(self, cycle, presses=24):
        """`cycle` holds pairs of a key and a text that the key brings to the screen."""
        times = []
        for keys, text in cycle * (presses // len(cycle)):
            self.watch(0.13)
            times.append(self.answer(keys, text))
        return times

    def _processes(self):
        return [self.process, *self.process.children(recursive=True)]

    def _cpu_seconds(self):
        times = [process.cpu_times() for process in self._processes()]
        return sum(each.user + each.system for each in times)

    def idle_row(self, what, seconds=5):
        self.watch(2)
        before = self._cpu_seconds()
        self.watch(seconds)
        share = (self._cpu_seconds() - before) / seconds
        return row(f"idle: {what}", 100 * share, "% of a core")

    def megabytes(self):
        """The resident memory of the app and of the processes that it has started."""
        return sum(process.memory_info().rss for process in self._processes()) >> 20

    def updates(self):
        """The number of updates that the Train tab shows next."""
        self.app.expect(r"update ([\d,]+)\x1b")
        return int(self.app.match[1].replace(",", ""))
