"""Choosing where a run trains."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache

from tttac.agent.player import Player
from tttac.learning.settings import DEVICE, Settings
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError, printable
from tttac.training.choosing import choose_settings, with_code_loaded
from tttac.training.opponent import with_opponent

_TRIAL_SECONDS = 0.1


def gpu_fault() -> str | None:
    """Why a GPU that torch lists cannot be used, such as a build with no kernels for it."""
    import torch

    try:
        if torch.cuda.is_available():
            torch.ones(2, device="cuda").sum().item()
    except (RuntimeError, AssertionError) as error:
        return f"torch cannot use this GPU: {printable(str(error).strip().partition(chr(10))[0])}"
    return None


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


def checked_device(requested: str) -> str:
    device: str = DEVICE.read("device", requested)
    if device == "cuda" and not _has_cuda():
        raise UserError("device cuda: this machine has no CUDA GPU that torch can use")
    if device == "cuda" and (fault := gpu_fault()):
        raise UserError(f"device cuda: {fault}")
    return device


def _stays_on_the_cpu(settings: Settings) -> bool:
    """3×3 is too small for a GPU, and A3C shares its weights between CPU processes."""
    return settings.tabulated or settings.declared.asynchronous


def why_the_cpu(requested: str, settings: Settings) -> str | None:
    """What to tell someone whose `auto` passed over a GPU that does not work."""
    considered = checked_device(requested) == "auto" and not _stays_on_the_cpu(settings)
    return (
        f"training on the CPU, because {fault}" if considered and (fault := gpu_fault()) else None
    )


def _moves_per_second(start: Checkpoint, device: str, opponent: Player | None) -> float:
    from tttac.training.run import Run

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
    """For `auto`, whichever plays faster in a few throwaway updates."""
    device, settings = checked_device(requested), start_on("cpu").settings
    if settings.declared.asynchronous and device == "cuda":
        raise UserError(
            f"{settings.method} shares its weights between CPU processes: use device cpu, or a2c"
        )
    if device != "auto":
        return device
    if _stays_on_the_cpu(settings):
        return "cpu"
    opponent = with_opponent(start_on("cpu"))[1]  # a wrong name is refused before torch loads
    if not _has_cuda() or gpu_fault():
        return "cpu"
    return max(("cpu", "cuda"), key=lambda on: _moves_per_second(start_on(on), on, opponent))


def new_run(given: Mapping[str, object], requested: str) -> tuple[Checkpoint, str]:
    """Where a new run trains, and its start with the defaults that suit that device."""
    given = with_code_loaded(given)

    @cache
    def start_on(device: str) -> Checkpoint:
        return Checkpoint.new(choose_settings(given, device))

    device = choose_device(requested, start_on)
    return start_on(device), device
