"""A user's own functions as a player."""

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
"""From a position such as `XO./.X./...` to numbers: a list, an array or a tensor."""


@dataclass(frozen=True, eq=False)
class FunctionPlayer(Player):
    policy: Function
    """Gives a probability for every cell. Taken cells are ignored, and the rest is normalised."""
    value: Function | None = None
    """Gives the expected return for the side to move."""
    declares_board: bool = False
    owner: object = None
    """The module of its file, if it comes from one."""

    @property
    def may_vary(self) -> bool:
        return True

    @property
    def has_critic(self) -> bool:
        return self.value is not None

    def _predict(self, positions: NDArray) -> Prediction:
        texts = format_positions(positions, self.board)
        cells = self.board.cells
        policy = self._answers("policy", self.policy, texts, cells, f"{cells} probabilities")
        _refuse(
            "policy", texts, (policy < 0).any(0), "is negative: return probabilities, not logits"
        )
        policy *= positions == 0
        _refuse("policy", texts, ~policy.any(0), "gives no probability to any free cell")
        policy /= policy.max(0)  # so that the sum cannot overflow
        value = np.zeros(len(texts))
        if self.value is not None:
            value = self._answers("value", self.value, texts, 1, "one number")[0].clip(-1, 1)
        return Prediction(
            (policy / policy.sum(0)).astype(np.float32), value
        )  # ties as in its table

    def _answers(
        self, name: str, function: Function, texts: list[str], size: int, wanted: str
    ) -> NDArray:
        """The function's numbers for each position: (size, positions)."""
        answers = np.empty((len(texts), size))
        with UserCode(owner=self.owner or function) as call:
            for index, text in enumerate(texts):
                report()
                call.what = f"{name}({text!r})"
                given = function(text)
                numbers = _numbers(given)
                if numbers.size != size:
                    got = f"{numbers.size} numbers" if numbers.size > 1 else quoted(given)
                    raise UserCodeError(f"{call.what} must return {wanted}, not {got}")
                answers[index] = numbers.ravel()
        _refuse(name, texts, ~np.isfinite(answers).all(1), "holds NaN or infinity")
        return answers.T.copy()


def _numbers(given: Any) -> NDArray:
    """Empty if they are not numbers. `tolist` reads any tensor, even one with a gradient."""
    if hasattr(given, "detach"):
        given = given.tolist()
    elif isinstance(given, (list, tuple)) and given and hasattr(given[0], "detach"):
        given = [_numbers(item) for item in given]
    try:
        return np.asarray([] if given is None or isinstance(given, str) else given, float)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def _refuse(name: str, texts: list[str], wrong: NDArray | np.bool_, problem: str) -> None:
    if wrong.any():
        raise UserCodeError(f"{name}({texts[wrong.argmax()]!r}) {problem}")
