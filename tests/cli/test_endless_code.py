"""A signal stops a user's code that never returns, and the run is kept."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tttac

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The command line, with a short grace period and no save before the signal.
PROGRAM = """
import signal, tttac.training.session, tttac.support.signals
from tttac.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
tttac.support.signals.GRACE_SECONDS = 0.5
tttac.training.session.SAVE_EVERY = 1000
main()
"""
LOOP = """
import sys, time
calls = 0

def loop_from_call(first):
    global calls
    calls += 1
    if calls >= first:
        print("looping", file=sys.stderr, flush=True)
        while True:
            try:
                time.sleep(1000)
            except {caught}:
                pass
"""
LOSS = """
def loss(batch, settings):
    loop_from_call(4)
    return -(batch.log_prob * batch.returns).mean()
"""
MODEL = """
from torch import nn

class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.layer = nn.Linear(9, 10)

    def forward(self, boards):
        if self.training or calls >= 40:
            loop_from_call(40)
        outputs = self.layer(boards.flatten(1))
        return outputs[:, :9], outputs[:, 9]
"""
OPPONENT = """
def policy(position):
    loop_from_call(2000)
    return [1] * 20
"""


def stop_when_it_loops(code, number, options, caught="Exception"):
    Path("mine.py").write_text(LOOP.format(caught=caught) + code)
    command = [sys.executable, "-c", PROGRAM, "train", "mine", *options.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline() == "looping\n"
            process.send_signal(number)
            return process.wait(60), process.stderr.read()
        finally:
            process.kill()


def test_a_loss_that_loops_is_stopped_and_replaces_nothing(young):
    profile = young.save("mine")
    before = profile.read_bytes()
    status, said = stop_when_it_loops(LOSS, signal.SIGINT, "--code mine.py --overwrite")
    assert status == 128 + signal.SIGINT
    assert said == (
        "tttac: stopped in mine.py, line 12, which did not return; the run is kept as it was at "
        "update 3; 'mine' is unchanged, and the new run is the profile 'mine-new'\n"
    )
    assert profile.read_bytes() == before
    assert tttac.load("mine-new").checkpoint.counters.updates == 3


@pytest.mark.parametrize(
    ("code", "options"),
    [(MODEL, "--code mine.py"), (OPPONENT, "--opponent mine.py --board 4x5:4 --batch 8")],
    ids=["model", "opponent"],
)
def test_other_code_that_loops_is_stopped_and_the_run_is_kept(code, options):
    status, said = stop_when_it_loops(code, signal.SIGTERM, options)
    updates = tttac.load("mine").checkpoint.counters.updates
    assert status == 128 + signal.SIGTERM
    assert f"kept as it was at update {updates}\n" in said
    assert updates > 0


def test_a_loop_that_catches_every_exception_still_ends():
    status, _ = stop_when_it_loops(LOSS, signal.SIGTERM, "--code mine.py", caught="BaseException")
    assert status == -signal.SIGTERM
