"""Saying why an update failed."""

import torch

from tttac.errors import DivergedError, UserCodeError, UserError
from tttac.learning.settings import Settings

# The CPU's allocator, CUDA and cuBLAS each have their own words.
_NO_MEMORY = ("can't allocate memory", "not enough memory", "out of memory", "ALLOC_FAILED")


def explained(error: BaseException, settings: Settings, device: str) -> BaseException:
    """A `UserError` where the user can put it right, and otherwise the error itself."""
    text = " ".join(str(error).split())
    if isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError) and any(words in text for words in _NO_MEMORY)
    ):
        return UserError(f"out of memory on {device}: try a shorter rollout, or another device")
    if isinstance(error, RuntimeError) and settings.code:
        cause = text.partition(". ")[0]  # such as an operation in place; the rest is advice
        if "a second time" in cause:
            cause = "do not call backward(), or keep a tensor with a gradient between updates"
        return UserCodeError(f"{settings.code.name}: its gradient cannot be taken: {cause}")
    return error


def diverged(settings: Settings, update: int, nan: bool) -> DivergedError:
    cause = "try a lower rate"
    if settings.code:
        trouble = "gave a NaN gradient" if nan else "drives the weights or values without bound"
        cause = f"{settings.code.name} {trouble}"
    return DivergedError(
        f"training diverged at update {update}, and went back to its last good weights: {cause}"
    )
