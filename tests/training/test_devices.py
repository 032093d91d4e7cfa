from dataclasses import replace

import numpy as np
import pytest
import torch

import tttac
from tests.helpers import new_run, run_from, same_weights, stepped
from tttac.learning.update import update
from tttac.storage import store
from tttac.storage.format import read
from tttac.support.errors import UserError
from tttac.training.choosing import choose_settings

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
ON_THE_DEVICE = [
    {},
    {"method": "ppo", "epochs": 3},
    {"method": "q-critic"},
    {"method": "q-learning"},
    {"rounds": 2, "contempt": 0.5, "abandon": 0.4},
    {"inputs": "shortlist", "rounds": 2, "contempt": 0.5},
    {"inputs": "lines", "trunk": "separate", "steps": 3},
]
WITH_THE_HOST = [{"method": "reinforce"}, {"opponent": "hard", "seat": "o"}]


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("CUDA error: out of memory"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"),
    ],
    ids=repr,
)
def test_running_out_of_memory_keeps_the_run(error, monkeypatch):
    run = stepped(new_run(), 2)
    before = run.weights()

    def exhausted(*_):
        raise error

    monkeypatch.setattr(run.optimiser, "step", exhausted)
    with pytest.raises(UserError, match="out of memory on cpu"):
        run.step()
    assert same_weights(run.checkpoint().weights, before)


@pytest.mark.parametrize("settings", ON_THE_DEVICE, ids=str)
def test_an_update_on_a_large_board_never_leaves_the_device(settings, monkeypatch):
    """Meta tensors hold no data, so any copy to the host or test of a value would raise."""
    generator = torch.Generator()

    class OnTheCpu(torch.Generator):
        def __new__(cls, _device):
            return generator

    monkeypatch.setattr(torch, "Generator", OnTheCpu)
    run = new_run("meta", board="3x5:4", **settings)
    monkeypatch.setattr(run.optimiser, "step", lambda: None)  # fused Adam has no meta kernel
    for _ in range(2):
        update(run.games, run._loss, run.optimiser, run.settings)
        assert {weight.grad.device.type for weight in run.model.parameters()} == {"meta"}


def test_a_gpu_gets_a_larger_batch_unless_one_is_given():
    gomoku = {"board": "15x15"}
    on_cpu, on_gpu = choose_settings(gomoku), choose_settings(gomoku, "cuda")
    assert on_gpu.batch > on_cpu.batch
    assert replace(on_gpu, batch=on_cpu.batch) == on_cpu
    assert choose_settings(gomoku | {"batch": on_cpu.batch}, "cuda") == on_cpu
    assert choose_settings(gomoku | {"width": 512}, "cuda").batch < on_gpu.batch


@needs_cuda
@pytest.mark.parametrize("settings", ON_THE_DEVICE + WITH_THE_HOST, ids=str)
def test_every_design_trains_on_cuda_and_can_be_inspected(settings):
    run = stepped(new_run("cuda", board="5x6:4", **settings), 7)
    move = run.example(None)
    assert move.position[move.cell] == 0
    assert 0 < run.diagnostics(run.player())["kl"] < 10
    assert not same_weights(run.weights(), new_run(board="5x6:4", **settings).weights())


@needs_cuda
def test_resuming_on_cuda_plays_the_same_games():
    saved = read(store.save("half", stepped(new_run("cuda", board="5x6:4"), 4).checkpoint()))
    resumed = stepped(run_from(saved, "cuda"), 4)
    at_once = stepped(new_run("cuda", board="5x6:4"), 8)
    assert np.array_equal(*(run.checkpoint().state["games"] for run in (resumed, at_once)))


@needs_cuda
@pytest.mark.parametrize(
    "settings", [{}, {"board": "7x7:4"}, {"board": "3x4", "opponent": "minimax"}], ids=str
)
def test_a_profile_moves_between_cuda_and_the_cpu(settings):
    for games, device in ((100, "cuda"), (9000, "cpu"), (18_000, "cuda")):
        trained = tttac.train("both", games=games, device=device, resume=games > 100, **settings)
        assert (trained.device, trained.games >= games) == (device, True)


@needs_cuda
def test_a_full_gpu_is_a_clear_error_and_auto_falls_back():
    trained = tttac.train("kept", board="15x15", games=1, device="cuda")
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(200e6 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(UserError, match="out of memory on cuda"):
            tttac.train("kept", resume=True, seconds=1, device="cuda")
        resumed = tttac.train("kept", resume=True, seconds=0.001)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert (resumed.device, resumed.updates) == ("cpu", trained.updates + 1)
