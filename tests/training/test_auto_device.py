"""`auto` beside a pretend GPU: a CPU run whose updates report a chosen duration."""

import pytest
import torch

import tttac
from tttac.training import devices, run, workers
from tttac.training.choosing import choose_settings

BOARD = "5x5:4"


@pytest.fixture
def gpu(monkeypatch):
    """Seconds per update on each device; None for a device that is full."""
    seconds = {"cpu": 0.1}

    class Pretend(run.Run):
        def _set_up(self, start, opponent):
            if seconds[named := self.device] is None:
                raise torch.OutOfMemoryError
            self.device = "cpu"
            super()._set_up(start, opponent)
            self.device = named

        def step(self):
            before = self.counters.seconds
            super().step()
            self.counters = self.counters._replace(seconds=before + seconds[self.device])

    monkeypatch.setattr(run, "Run", Pretend)
    monkeypatch.setattr(workers, "Run", Pretend)
    monkeypatch.setattr(devices, "gpu_fault", lambda: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return seconds


@pytest.mark.parametrize(("seconds", "chosen"), [(0.5, "cuda"), (5, "cpu"), (None, "cpu")])
def test_auto_takes_the_device_that_plays_more_moves_with_its_own_batch(gpu, seconds, chosen):
    gpu["cuda"] = seconds
    trained = tttac.train(board=BOARD, games=1)
    assert trained.device == chosen
    assert trained.agent.checkpoint.settings == choose_settings({"board": BOARD}, chosen)


def test_a_resumed_run_is_timed_with_the_batch_that_it_has(gpu):
    gpu["cuda"] = 0.5
    first = tttac.train("kept", board=BOARD, games=1, device="cpu")
    resumed = tttac.train("kept", resume=True, seconds=0.05)
    assert (resumed.device, resumed.updates) == ("cpu", first.updates + 1)


def test_the_trial_leaves_no_trace_on_what_a_seed_learns(gpu):
    gpu["cuda"] = 5
    tried, direct = (tttac.train(board=BOARD, games=200, device=d) for d in ("auto", "cpu"))
    assert tried.agent.analyze("." * 25) == direct.agent.analyze("." * 25)


@pytest.mark.parametrize("settings", [{}, {"board": BOARD, "method": "a3c", "workers": 1}], ids=str)
def test_3x3_and_a3c_stay_on_the_cpu(gpu, settings):
    gpu["cuda"] = 0.05
    assert tttac.train(games=1, **settings).device == "cpu"


def test_a_gpu_without_kernels_is_passed_over_with_the_reason(monkeypatch):
    ones = torch.ones

    def no_kernels(*shape, device=None, **rest):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with …")
        return ones(*shape, device=device, **rest)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    with pytest.warns(UserWarning, match="on the CPU, because .* no kernel image is available$"):
        assert tttac.train(board=BOARD, games=1).device == "cpu"
    with pytest.raises(tttac.UserError, match="no kernel image"):
        tttac.train(board=BOARD, games=1, device="cuda")
