"""The answers to `gae` and `ppo`, unchanged, on two of Gymnasium's tasks."""

import importlib
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.helpers import ROOT
from tttac.course.exercises import EXERCISES


@pytest.fixture
def cartpole(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield importlib.import_module("cartpole")
    torch.set_num_threads(threads)


def test_a_students_files_improve_on_cartpole(cartpole):
    for name in ("gae", "ppo"):
        Path(EXERCISES[name].file_name).write_text(EXERCISES[name].reference, "utf-8")
    loss, gae = cartpole.load_loss_and_gae(".")
    training = cartpole.train("CartPole-v1", cartpole.Model(), cartpole.SETTINGS, loss, gae)
    first, *_, last = islice(training, 7)
    assert np.mean(last) > 2 * np.mean(first)


def test_the_gaussian_policy_gets_gradients_on_pendulum(cartpole):
    pendulum = importlib.import_module("pendulum")
    model = pendulum.Model()
    next(cartpole.train("Pendulum-v1", model, pendulum.SETTINGS, *cartpole.load_loss_and_gae()))
    assert all(
        weights.grad.isfinite().all() and weights.grad.any() for weights in model.parameters()
    )
