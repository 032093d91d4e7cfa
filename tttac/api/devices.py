"""Choosing where a run trains."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache

from tttac.agent.player import Player
from tttac.api.agents import opponent_of
from tttac.errors import UserError
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.defaults import choose_settings
from tttac.learning.settings import DEVICE

_TRIAL_SECONDS = 0.1


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


def checked_device(requested: str) -> str:
    device: str = DEVICE.read("device", requested)
    if device == "cuda" and not _has_cuda():
        raise UserError("device cuda: this machine has no CUDA GPU that torch can use")
    return device


def _moves_per_second(start: Checkpoint, device: str, opponent: Player | None) -> float:
    from tttac.learning.run import Run

    settings = start.settings
    try:
        with closing(Run(replace(start, state={}), device, opponent)) as run:
            run.step()  # the first one pays for set-up
            before = run.counters
            while run.counters.seconds - before.seconds < _TRIAL_SECONDS:
                run.step()
    except UserError:
        return 0.0
    updates, seconds = run.counters.updates - before.updates, run.counters.seconds - before.seconds
    return updates * settings.batch * settings.moves_per_update / seconds


def choose_device(requested: str, start_on: Callable[[str], Checkpoint]) -> str:
    """For `auto`, whichever plays faster in a few throwaway updates. 3×3 is too small for a GPU."""
    device, settings = checked_device(requested), start_on("cpu").settings
    if settings.method == "a3c" and device == "cuda":
        raise UserError("a3c shares its weights between CPU processes: use device cpu, or a2c")
    if device != "auto":
        return device
    if settings.board.classic or settings.method == "a3c":
        return "cpu"
    opponent = opponent_of(settings)  # a wrong name is refused before torch loads
    if not _has_cuda():
        return "cpu"
    return max(("cpu", "cuda"), key=lambda on: _moves_per_second(start_on(on), on, opponent))


def new_run(given: Mapping[str, object], requested: str) -> tuple[Checkpoint, str]:
    """Where a new run trains, and its start with the defaults that suit that device."""

    @cache
    def start_on(device: str) -> Checkpoint:
        return Checkpoint.new(choose_settings(given, device))

    device = choose_device(requested, start_on)
    return start_on(device), device
