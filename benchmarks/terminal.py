"""The real app on a pseudo-terminal."""

import os
import tempfile
import time

import pexpect
import psutil

from benchmarks.tools import TTTAC

RIGHT, LEFT, UP, DOWN = "\x1b[C", "\x1b[D", "\x1b[A", "\x1b[B"


class Terminal:
    def __init__(self, *arguments, size=(24, 80), fresh=False):
        """With `fresh`, it has a data folder of its own, and so no game to go on with."""
        home = {"TTTAC_HOME": tempfile.mkdtemp(dir=os.environ["TTTAC_HOME"])} if fresh else {}
        began = time.perf_counter()
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | home
        self.app = pexpect.spawn(
            TTTAC,
            list(arguments),
            encoding="utf-8",
            dimensions=size,
            env=environment,
            maxread=1 << 16,
        )
        self.app.delaybeforesend = self.app.delayafterread = None
        self.app.expect_exact("Your move")
        self.launch = time.perf_counter() - began
        self.process = psutil.Process(self.app.pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.quit = self.answer("q", pexpect.EOF)
        self.app.close()

    def watch(self, seconds):
        """Keep reading, as a terminal would."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.app.expect([r"(?s).+", pexpect.TIMEOUT], timeout=0.05)

    def answer(self, keys, text):
        """Seconds from a key press to a frame that holds `text`."""
        began = time.perf_counter()
        self.app.send(keys)
        self.app.expect_exact(text)
        return time.perf_counter() - began

    def latencies(self, cycle, presses=30):
        times = []
        for keys, text in cycle * (presses // len(cycle)):
            self.watch(0.13)
            times.append(self.answer(keys, text))
        return times

    def cpu_share(self, seconds=4):
        self.watch(2)
        before = sum(self.process.cpu_times()[:2])
        self.watch(seconds)
        return (sum(self.process.cpu_times()[:2]) - before) / seconds

    def updates_per_second(self, seconds=10):
        readings = []
        for wait in (2, seconds):
            self.watch(wait)
            self.app.expect(r"update ([\d,]+)\x1b")
            readings.append((int(self.app.match[1].replace(",", "")), time.perf_counter()))
        return (readings[1][0] - readings[0][0]) / (readings[1][1] - readings[0][1])
