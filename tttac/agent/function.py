"""A user's own functions as a player."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tttac.agent.player import Opinion, Player
from tttac.errors import UserCodeError, quoted
from tttac.game.arrays import Host
from tttac.game.notation import spell_positions
from tttac.usercode import UserCode

Function = Callable[[str], Any]
"""From a position such as `XO./.X./...` to numbers: a list, an array or a tensor."""


@dataclass(frozen=True, eq=False)
class FunctionPlayer(Player):
    policy: Function
    """Gives a probability for every cell. Taken cells are ignored, and the rest is normalised."""
    value: Function | None = None
    """Gives the expected return for the side to move."""

    @property
    def has_critic(self) -> bool:
        return self.value is not None

    def _think(self, positions: Host) -> Opinion:
        texts = spell_positions(positions, self.board)
        cells = self.board.cells
        policy = _answers("policy", self.policy, texts, cells, f"{cells} probabilities")
        _refuse(
            "policy", texts, (policy < 0).any(0), "is negative: return probabilities, not logits"
        )
        policy *= positions == 0
        _refuse("policy", texts, ~policy.any(0), "gives no probability to any free cell")
        policy /= policy.max(0)  # so that the sum cannot overflow
        value = np.zeros(len(texts))
        if self.value is not None:
            value = _answers("value", self.value, texts, 1, "one number")[0].clip(-1, 1)
        return Opinion(policy / policy.sum(0), value)


def _answers(name: str, function: Function, texts: list[str], size: int, wanted: str) -> Host:
    """The function's numbers for each position: (size, positions)."""
    answers = np.empty((size, len(texts)))
    for index, text in enumerate(texts):
        with UserCode(f"{name}({text!r})"):
            given = function(text)
            numbers = _numbers(given)
        if numbers is None or numbers.size != size:
            got = f"{numbers.size} numbers" if numbers is not None and numbers.size > 1 else None
            raise UserCodeError(
                f"{name}({text!r}) must return {wanted}, not {got or quoted(given)}"
            )
        answers[:, index] = numbers.ravel()
    _refuse(name, texts, ~np.isfinite(answers).all(0), "holds NaN or infinity")
    return answers


def _numbers(given: Any) -> Host | None:
    """None if they are not numbers. `tolist` reads a tensor on any device, even with a gradient."""
    if isinstance(given, list | tuple) and any(hasattr(item, "detach") for item in given[:1]):
        given = [item.tolist() if hasattr(item, "detach") else item for item in given]
    try:
        numbers = np.asarray(given.tolist() if hasattr(given, "detach") else given, float)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if given is None or isinstance(given, str) else numbers


def _refuse(name: str, texts: list[str], wrong: Host | np.bool_, problem: str) -> None:
    if wrong.any():
        raise UserCodeError(f"{name}({texts[wrong.argmax()]!r}) {problem}")
