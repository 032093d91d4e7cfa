"""CUDA graphs. An update is thousands of tiny kernels, which take longer to launch than to run."""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

T = TypeVar("T")


@cache
def _recording_stream() -> Any:
    """One for all recordings: autograd ties a weight to the stream that first used it."""
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


class Replayed(Generic[T]):
    """A function of tensors and numbers, recorded at its first call and replayed at every call.

    Its Python runs only for the recording, so it must never read a value from the device. Each
    call overwrites the tensors that the last one returned.
    """

    def __init__(self, function: Callable[..., T], generator: torch.Generator) -> None:
        self._function, self._generator = function, generator
        self._recording: tuple[torch.cuda.CUDAGraph, list[Tensor], T] | None = None

    def _record(self, inputs: list[Tensor]) -> tuple[torch.cuda.CUDAGraph, list[Tensor], T]:
        graph, stream, chance = torch.cuda.CUDAGraph(), _recording_stream(), self._generator
        before = chance.get_state()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self._function(*inputs)  # the libraries set themselves up, which cannot be recorded
        chance.set_state(before)
        graph.register_generator_state(chance)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            result = self._function(*inputs)
        return graph, inputs, result

    def __call__(self, *arguments: Tensor | float) -> T:
        if self._recording is None:
            device = self._generator.device
            self._recording = self._record(
                [torch.as_tensor(x, device=device).clone() for x in arguments]
            )
        graph, inputs, result = self._recording
        for recorded, given in zip(inputs, arguments, strict=True):
            recorded[...] = given
        graph.replay()
        return result
