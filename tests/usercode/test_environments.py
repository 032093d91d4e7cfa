"""Files that run in one process do not change each other, or us."""

import os
import pickle
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
import torch

import tttac
from tttac.support.errors import UserCodeError
from tttac.usercode import UserCode, environment, run_file

USES_HELPER = "def policy(p):\n import helper\n return helper.W"


def write(name, source):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(source)
    return name


def call(function):
    with UserCode("it", function):
        return function(None)


@pytest.fixture
def students():
    write("ann/helper.py", "W = [1, 2, 1, 2, 1, 2, 1, 2, 1]")
    write("bob/helper.py", "W = [2, 1, 2, 1, 3, 1, 2, 1, 2]")
    return [write(f"{name}/agent.py", USES_HELPER) for name in ("ann", "bob")]


def test_each_agent_has_its_own_helper(students):
    ann, bob = map(tttac.load, students)
    assert [agent.analyze("." * 9).move for agent in (ann, bob, ann)] == [1, 4, 1]
    with pytest.raises(UserCodeError, match="No module named 'helper'"):
        run_file(write("carl/agent.py", "import helper"))


def test_a_helper_that_we_imported_ourselves_is_hidden_and_comes_back(students, monkeypatch):
    monkeypatch.syspath_prepend("ann")
    import helper

    try:
        assert call(run_file(students[1]).policy)[4] == 3
        assert sys.modules["helper"] is helper
    finally:
        del sys.modules["helper"]


def test_a_function_keeps_its_folder_when_it_is_sent_to_another_process(students):
    sent = [cloudpickle.dumps(run_file(file).policy) for file in students]
    assert [call(pickle.loads(function))[4] for function in sent] == [1, 3]


def test_settings_stay_with_the_file_that_changed_them():
    source = """
import os, random, sys, numpy, torch
os.chdir("ann")
os.environ["ANN"] = "1"
sys.path.append("lib")
numpy.seterr(all="raise")
torch.set_default_dtype(torch.float64)
torch.set_grad_enabled(False)
random.seed(0)
def settings(_):
    return (os.path.basename(os.getcwd()), os.environ["ANN"], "lib" in sys.path,
        numpy.geterr()["under"], torch.ones(1).dtype, torch.is_grad_enabled(), random.random())
"""

    def ours():
        torch_settings = torch.get_default_dtype(), torch.is_grad_enabled()
        return Path.cwd(), dict(os.environ), list(sys.path), np.geterr(), torch_settings

    before = ours(), random.getstate()
    module = run_file(write("ann/agent.py", source))
    first_draw = random.Random(0).random()
    assert call(module.settings) == ("ann", "1", True, "raise", torch.float64, False, first_draw)
    assert (ours(), random.getstate()) == before


def test_a_stuck_file_does_not_block_another_thread(students, monkeypatch):
    monkeypatch.setattr(environment, "_LONGEST_WAIT", 0.01)
    ann, bob = (run_file(file).policy for file in students)
    entered, may_go_on, answers = threading.Event(), threading.Event(), []

    def stuck():
        with UserCode("policy", ann):
            ann(None)
            entered.set()
            may_go_on.wait()
            answers.append(ann(None)[4])

    thread = threading.Thread(target=stuck)
    thread.start()
    entered.wait()
    answers.append(call(bob)[4])
    may_go_on.set()
    thread.join()
    assert (answers, "helper" in sys.modules) == ([3, 1], False)


def test_a_file_unpickles_its_own_class():
    source = """
import pickle
class Weights:
    cells = [1, 1, 1, 1, 9, 1, 1, 1, 1]
def policy(position):
    saved = pickle.load(open("saved.pkl", "rb"))
    return pickle.loads(pickle.dumps(saved)).cells
if __name__ == "__main__":
    pickle.dump(Weights(), open("saved.pkl", "wb"))
"""
    subprocess.run([sys.executable, write("agent.py", source)], check=True)
    assert tttac.load("agent.py").analyze("." * 9).move == 4


def test_a_raised_keyboard_interrupt_is_an_error_and_a_real_one_is_not():
    with pytest.raises(UserCodeError, match=r"a.py, line 1: KeyboardInterrupt"):
        run_file(write("a.py", "raise KeyboardInterrupt"))
    real = "import signal\ntry:\n signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt:\n "
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for handling in ("raise", "raise KeyboardInterrupt"):
            with pytest.raises(KeyboardInterrupt):
                run_file(write("b.py", real + handling))
    finally:
        signal.signal(signal.SIGINT, previous)


def test_an_arm_that_patches_a_library_does_not_change_the_next_arm():
    source = """
def loss(batch, settings):
    import math
    assert vars(math).setdefault("patched_by", __file__) == __file__
    return -batch.log_prob.mean()
"""
    arms = [f"a2c code={write(name, source)}" for name in ("ann.py", "bob.py")]
    assert len(tttac.compare(arms, seeds=1, games=100).trials) == 2


def test_each_loss_has_its_own_helper_in_check_and_in_compare():
    source = """
def loss(batch, settings):
    import helper
    assert helper.NAME in __file__
    return -batch.log_prob.mean()
"""
    files = []
    for name in ("ann_only", "bob_only"):
        write(f"{name}/helper.py", f"NAME = {name!r}")
        files.append(write(f"{name}/loss.py", source))
    for file in files:
        assert "Error" not in str(tttac.check(file).findings)
    comparison = tttac.compare([f"a2c code={file}" for file in files], seeds=2, games=100)
    assert len(comparison.trials) == 4
