"""Explaining why an update failed."""

import torch

from tttac.learning.settings import Settings
from tttac.support.errors import DivergedError, UserCodeError, UserError

# The CPU's allocator, CUDA and cuBLAS each have their own message.
_NO_MEMORY = ("can't allocate memory", "not enough memory", "out of memory", "ALLOC_FAILED")


def explained(error: BaseException, settings: Settings, device: str) -> BaseException:
    """A `UserError` where the user can correct it, and otherwise the error itself."""
    text = " ".join(str(error).split())
    says_no_memory = isinstance(error, RuntimeError) and any(x in text for x in _NO_MEMORY)
    if says_no_memory or isinstance(error, torch.OutOfMemoryError | MemoryError):
        return UserError(f"out of memory on {device}: try a shorter rollout, or another device")
    if isinstance(error, RuntimeError) and settings.code and "CUDA" not in text:
        cause = text.partition(". ")[0]  # The rest of torch's message is general advice.
        if "a second time" in cause:
            cause = "do not call backward(), or keep a tensor with a gradient between updates"
        return UserCodeError(f"{settings.code.name}: its gradient cannot be taken: {cause}")
    return error


def diverged(settings: Settings, update: int, nan: bool) -> DivergedError:
    cause = "try a lower learning rate"
    if settings.code:
        trouble = "gave a NaN gradient" if nan else "drives the weights or values without bound"
        cause = f"{settings.code.name} {trouble}"
    return DivergedError(
        f"training diverged at update {update}, and went back to its last good weights: {cause}"
    )
