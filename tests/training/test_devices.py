from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import tttac
from tests.helpers import new_run, run_from, same_weights, stepped
from tttac.learning.learner import Learner, make_optimiser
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

    monkeypatch.setattr(run.learner.optimiser, "step", exhausted)
    with pytest.raises(UserError, match="out of memory on cpu"):
        run.step()
    assert same_weights(run.checkpoint().weights, before)


class OperationCounter(TorchDispatchMode):
    """Counts the operations on the device, and the uploads, for which the CPU would wait."""

    def __init__(self):
        super().__init__()
        self.operations = 0
        self.uploads = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor) and result.is_meta:
            self.operations += not func.is_view
            inputs = [x for x in tree_leaves(args) if isinstance(x, torch.Tensor)]
            self.uploads += any(x.is_cpu and x.ndim > 0 for x in inputs)
        return result


def count_an_update(monkeypatch, **given):
    """Meta tensors hold no data, so any download or test of a value would raise an error."""
    generator = torch.Generator()

    class OnTheCpu(torch.Generator):
        def __new__(cls, _device="cpu"):
            return generator

    def upload(data, dtype=None, device=None):
        # `torch.as_tensor` makes a meta tensor without any operation that could be counted.
        return as_tensor(data, dtype=dtype).to(device=device)

    as_tensor = torch.as_tensor
    monkeypatch.setattr(torch, "Generator", OnTheCpu)
    monkeypatch.setattr(torch, "as_tensor", upload)
    settings = choose_settings(given | {"optimiser": "sgd"})  # Fused Adam has no meta kernel.
    learner = Learner(settings, {}, None, "meta", make_optimiser)
    learner.update(settings, updates=0)
    with OperationCounter() as counter:
        learner.update(settings, updates=1)
    assert {weight.grad.device.type for weight in learner.model.parameters()} == {"meta"}
    return counter


@pytest.mark.parametrize("settings", ON_THE_DEVICE, ids=str)
def test_an_update_on_a_large_board_never_waits_for_the_device(settings, monkeypatch):
    assert count_an_update(monkeypatch, board="3x5:4", rollout=3, **settings).uploads == 0


def test_the_number_of_operations_in_a_default_gomoku_update(monkeypatch):
    counter = count_an_update(monkeypatch, board="15x15")
    assert counter.uploads == 0
    assert counter.operations < 3200  # On a GPU, each one is a kernel launch.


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
