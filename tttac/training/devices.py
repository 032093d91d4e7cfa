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
_gpu_trial_error: str | None = None
"""Why the GPU failed in the latest trial of `auto`, if it did."""


def _first_line(error: Exception) -> str:
    """The other lines of a CUDA error are general advice on debugging."""
    first_line = str(error).strip().partition("\n")[0]
    return printable(first_line or type(error).__name__)


def gpu_fault() -> str | None:
    """Why a GPU that torch lists cannot be used, such as a build with no kernels for it."""
    import torch

    try:
        if torch.cuda.is_available():
            torch.ones(2, device="cuda").sum().item()
    except Exception as error:  # CUDA's errors have no common class.
        return f"torch cannot use this GPU: {_first_line(error)}"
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
    """A message if `auto` has just chosen the CPU because the GPU does not work."""
    if checked_device(requested) != "auto" or _stays_on_the_cpu(settings) or not _has_cuda():
        return None
    reason = gpu_fault() or _gpu_trial_error
    return f"training on the CPU, because {reason}" if reason else None


def _moves_per_second(start: Checkpoint, device: str, opponent: Player | None) -> float:
    from tttac.training.run import Run

    with closing(Run(replace(start, state={}), device, opponent)) as run:
        run.step()  # The first update includes set-up, so it is not timed.
        before = run.counters
        while run.counters.seconds - before.seconds < _TRIAL_SECONDS:
            run.step()
    updates = run.counters.updates - before.updates
    seconds = run.counters.seconds - before.seconds
    return updates * start.settings.batch * start.settings.moves_per_update / seconds


def _faster_device(start_on: Callable[[str], Checkpoint], opponent: Player | None) -> str:
    """Time a few updates on each device. Their results are discarded."""
    global _gpu_trial_error
    _gpu_trial_error = None
    try:
        cpu_speed = _moves_per_second(start_on("cpu"), "cpu", opponent)
    except UserError:
        cpu_speed = 0.0
    try:
        gpu_speed = _moves_per_second(start_on("cuda"), "cuda", opponent)
    except Exception as error:  # CUDA's errors have no common class.
        if cpu_speed:  # Otherwise the run itself is at fault, and will report its own error.
            _gpu_trial_error = f"a trial on the GPU failed: {_first_line(error)}"
        return "cpu"
    return "cuda" if gpu_speed > cpu_speed else "cpu"


def choose_device(requested: str, start_on: Callable[[str], Checkpoint]) -> str:
    """The requested device, or for `auto` the one that plays more moves in a second."""
    device = checked_device(requested)
    settings = start_on("cpu").settings
    if settings.declared.asynchronous and device == "cuda":
        raise UserError(
            f"{settings.method} shares its weights between CPU processes: use device cpu, or a2c"
        )
    if device != "auto":
        return device
    if _stays_on_the_cpu(settings):
        return "cpu"
    _, opponent = with_opponent(start_on("cpu"))  # A wrong name is refused before torch loads.
    if not _has_cuda() or gpu_fault():
        return "cpu"
    return _faster_device(start_on, opponent)


def new_run(given: Mapping[str, object], requested: str) -> tuple[Checkpoint, str]:
    """The start of a new run and its device. Some defaults depend on the device."""
    given = with_code_loaded(given)

    @cache
    def start_on(device: str) -> Checkpoint:
        return Checkpoint.new(choose_settings(given, device))

    device = choose_device(requested, start_on)
    return start_on(device), device
