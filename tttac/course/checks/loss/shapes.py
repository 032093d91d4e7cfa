"""Whether a loss pairs each move with its own outcome."""

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode

from tttac.course.checks.loss.games import ALL_GAMES, example_batch
from tttac.course.checks.loss.gradients import Probe, centred, differ, size_of
from tttac.course.checks.verdict import Finding


class _BroadcastDetector(TorchFunctionMode):
    """Sees every torch call, and notes whether one pairs every move with every other."""

    def __init__(self, moves: int) -> None:
        super().__init__()
        self.moves = moves
        self.found = False

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result.shape.count(self.moves) > 1:
            self.found = True
        if getattr(func, "__name__", "").endswith("_loss"):  # These broadcast inside the call.
            shapes = {x.shape for x in args if isinstance(x, Tensor)}
            self.found |= {(self.moves,), (self.moves, 1)} <= shapes
        return result


def check_shapes(probe: Probe) -> Finding:
    batch = probe.batch
    with _BroadcastDetector(len(batch.reward)) as detector:
        forwards = probe.gradients(batch)
    if detector.found:
        message = (
            "Remove the unsqueeze, keepdim, view(-1, 1) or [:, None]. A (B,) tensor is broadcast "
            "against a (B, 1) one, which pairs every move with every other in a (B, B) tensor."
        )
        return Finding("broadcast", False, message)

    reversed_batch = example_batch(probe.settings, 1.0, games=ALL_GAMES[::-1])
    backwards = probe.gradients(reversed_batch)
    rounding = 1e-5 * (size_of(forwards.weight) + size_of(forwards.error))
    for term in ("weight", "error"):
        first = batch.layout.unflatten(centred(getattr(forwards, term)))
        second = reversed_batch.layout.unflatten(centred(getattr(backwards, term)))
        if size_of(first) > rounding and differ(first, second.flip(1)):
            message = (
                "Use next_value, returns or sum_ahead to look ahead, and use every move. A batch "
                "mixes many games, so the next entry is not the next move. The gradient changes "
                "when the same games come in another order."
            )
            return Finding("order", False, message)
    return Finding("shapes", True, "Each move is paired with its own outcome, in any order.")
