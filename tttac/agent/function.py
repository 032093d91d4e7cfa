"""A player made from a user's own functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tttac.agent.player import Player, Prediction
from tttac.game.arrays import NDArray
from tttac.game.formats.notation import format_positions
from tttac.support.errors import UserCodeError, quoted
from tttac.support.progress import report
from tttac.usercode import UserCode

Function = Callable[[str], Any]
"""Takes a position such as `XO./.X./...`, and returns numbers: a list, an array or a tensor."""


@dataclass(frozen=True, eq=False)
class FunctionPlayer(Player):
    policy: Function
    """Returns a probability for every cell. Taken cells are masked, and the rest is normalised."""
    value: Function | None = None
    """Returns the expected return for the side to move."""
    declares_board: bool = False
    owner: object = None
    """The module of the functions' file, if they come from a file."""

    @property
    def may_vary(self) -> bool:
        return True

    @property
    def has_critic(self) -> bool:
        return self.value is not None

    def _predict(self, positions: NDArray) -> Prediction:
        texts = format_positions(positions, self.board)
        cells = self.board.cells
        weights = self._call("policy", self.policy, texts, cells, f"{cells} probabilities")
        is_negative = (weights < 0).any(0)
        _refuse("policy", texts, is_negative, "is negative: return probabilities, not logits")
        weights *= positions == 0
        _refuse("policy", texts, ~weights.any(0), "gives no probability to any free cell")
        weights /= weights.max(0)  # Without this, the sum of very large weights would overflow.
        # A stored table holds float32. With the same type here, both have the same ties.
        policy = (weights / weights.sum(0)).astype(np.float32)

        value = np.zeros(len(texts))
        if self.value is not None:
            value = self._call("value", self.value, texts, 1, "one number")[0].clip(-1, 1)
        return Prediction(policy, value)

    def _call(
        self, name: str, function: Function, texts: list[str], size: int, expected: str
    ) -> NDArray:
        """Call a function on each position, and return its numbers: (size, positions)."""
        answers = np.empty((len(texts), size))
        with UserCode(owner=self.owner or function) as call:
            for index, text in enumerate(texts):
                report()
                call.what = f"{name}({text!r})"
                returned = function(text)
                numbers = _as_array(returned)
                if numbers.size != size:
                    got = f"{numbers.size} numbers" if numbers.size > 1 else quoted(returned)
                    raise UserCodeError(f"{call.what} must return {expected}, not {got}")
                answers[index] = numbers.ravel()
        _refuse(name, texts, ~np.isfinite(answers).all(1), "holds NaN or infinity")
        return answers.T.copy()


def _as_array(returned: Any) -> NDArray:
    """Return the numbers as an array, which is empty if they are not numbers."""
    if returned is None or isinstance(returned, str):
        return np.empty(0)
    if _is_tensor(returned):
        returned = returned.tolist()  # Unlike `numpy()`, this accepts a tensor with a gradient.
    elif isinstance(returned, (list, tuple)) and returned and _is_tensor(returned[0]):
        returned = [_as_array(item) for item in returned]
    try:
        return np.asarray(returned, float)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def _is_tensor(thing: object) -> bool:
    return hasattr(thing, "detach")  # `isinstance` would have to import torch.


def _refuse(name: str, texts: list[str], is_wrong: NDArray | np.bool_, problem: str) -> None:
    """Raise an error for the first position whose answer is wrong, if there is one."""
    if is_wrong.any():
        raise UserCodeError(f"{name}({texts[is_wrong.argmax()]!r}) {problem}")
