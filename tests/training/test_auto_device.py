"""`auto` beside a pretend GPU: a run on the CPU whose updates report a chosen duration."""

import pytest
import torch

import tttac
from tttac.training import devices, run
from tttac.training.choosing import choose_settings

BOARD = "5x5:4"


@pytest.fixture
def gpu(monkeypatch):
    """Seconds per update on each device, or the error that an update raises there."""
    seconds = {"cpu": 0.1}

    class PretendRun(run.Run):
        def __init__(self, start, device, opponent):
            if error := seconds.get(f"{device} set-up"):
                raise error
            super().__init__(start, "cpu", opponent)
            self.device = device

        def _update(self):
            device = self.device
            if isinstance(seconds[device], Exception):
                raise seconds[device]
            finished_at = self.counters.seconds + seconds[device]
            self.device = "cpu"
            super()._update()
            self.device = device
            counters = self.counters._replace(seconds=finished_at)
            self._current = self._current._replace(counters=counters)

    monkeypatch.setattr(run, "Run", PretendRun)
    monkeypatch.setattr(devices, "gpu_fault", lambda: None)
    monkeypatch.setattr(devices, "_gpu_trial_error", None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return seconds


@pytest.mark.parametrize(("seconds", "chosen"), [(0.5, "cuda"), (5, "cpu")])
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


@pytest.mark.parametrize(
    ("where", "error", "reason"),
    [
        ("cuda", torch.OutOfMemoryError(), "out of memory on cuda"),
        ("cuda", RuntimeError("CUDA error: an illegal access\nAdvice"), "an illegal access$"),
        ("cuda set-up", RuntimeError("CUBLAS_STATUS_NOT_INITIALIZED"), "CUBLAS_STATUS"),
        ("cuda set-up", torch.cuda.DeferredCudaCallError("failed lazily"), "failed lazily"),
        ("cuda set-up", AssertionError(), "AssertionError"),
    ],
)
def test_any_error_in_the_gpus_trial_leads_to_the_cpu_with_the_reason(gpu, where, error, reason):
    gpu[where] = error
    message = f"on the CPU, because a trial on the GPU failed: .*{reason}"
    with pytest.warns(UserWarning, match=message):
        trained = tttac.train(board=BOARD, games=1)
    assert trained.device == "cpu"
    assert trained.agent.checkpoint.settings == choose_settings({"board": BOARD}, "cpu")


def test_a_resumed_run_is_told_of_a_failed_trial_and_the_next_run_is_not(gpu, recwarn):
    tttac.train("kept", board=BOARD, games=1, device="cpu")
    gpu["cuda"] = RuntimeError("CUDA error: device busy")
    assert tttac.train("kept", resume=True, seconds=0.05).device == "cpu"
    assert "device busy" in str(recwarn.pop(UserWarning).message)
    gpu["cuda"] = 5
    assert tttac.train(board=BOARD, games=1).device == "cpu"
    assert not recwarn
