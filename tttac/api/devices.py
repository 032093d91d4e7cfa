"""Choosing where a run trains."""

from dataclasses import replace

from tttac.agent.player import Player
from tttac.errors import UserError
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.settings import DEVICE

_TRIAL_UPDATES = 6


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


def checked_device(requested: str) -> str:
    device: str = DEVICE.read("device", requested)
    if device == "cuda" and not _has_cuda():
        raise UserError("device cuda: this machine has no CUDA GPU that torch can use")
    return device


def _seconds_per_update(start: Checkpoint, device: str, opponent: Player | None) -> float:
    from tttac.learning.run import Run

    try:
        run = Run(replace(start, state={}), device, opponent)
        run.step()  # the first one pays for set-up
        before = run.counters.seconds
        for _ in range(_TRIAL_UPDATES):
            run.step()
    except UserError:
        return float("inf")
    return (run.counters.seconds - before) / _TRIAL_UPDATES


def choose_device(requested: str, start: Checkpoint, opponent: Player | None) -> str:
    """For `auto`, whichever does a few throwaway updates faster. 3×3 is too small for a GPU."""
    device, settings = checked_device(requested), start.settings
    if settings.method == "a3c" and device == "cuda":
        raise UserError("a3c shares its weights between CPU processes: use device cpu, or a2c")
    if device != "auto":
        return device
    if settings.board.classic or settings.method == "a3c" or not _has_cuda():
        return "cpu"
    return min(("cpu", "cuda"), key=lambda trial: _seconds_per_update(start, trial, opponent))
