"""The checks of a loss, in the order in which one fault would hide another."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from torch import Tensor
from torch.overrides import TorchFunctionMode

from tttac.course.checks.actor import check_actor, check_entropy
from tttac.course.checks.critic import CRITIC_ERROR, check_critic, check_detached
from tttac.course.checks.reading import read_slopes, weight_is_linear
from tttac.course.checks.trial import EVERY_GAME, ExactBatch
from tttac.course.checks.verdict import Finding
from tttac.learning.code import Code
from tttac.learning.settings import Settings
from tttac.training.choosing import choose_settings

_FEW_GAMES = EVERY_GAME[::103]


class _SquareWatch(TorchFunctionMode):
    """Notes whether any torch call pairs every move with every other."""

    def __init__(self, moves: int) -> None:
        self.moves, self.found = moves, False

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor):
            self.found |= result.shape.count(self.moves) > 1
        if getattr(func, "__name__", "").endswith("_loss"):  # these broadcast out of sight
            shapes = {x.shape for x in args if isinstance(x, Tensor)}
            self.found |= {(self.moves,), (self.moves, 1)} <= shapes
        return result


def _check_few_moves(settings: Settings) -> Finding:
    """On a batch so small that a (B, B) tensor does no harm."""
    forwards, backwards = (
        ExactBatch(settings, critic_error=CRITIC_ERROR, games=games)
        for games in (_FEW_GAMES, _FEW_GAMES[::-1].copy())
    )
    with _SquareWatch(len(forwards.position)) as watch:
        forwards.pulls()
    if watch.found:
        return Finding(
            "broadcast",
            False,
            "A (B,) tensor is broadcast against a (B, 1) one, which silently pairs every move with "
            "every other in a (B, B) tensor. Every field of the batch is flat: drop the "
            "unsqueeze, view(-1, 1) or [:, None].",
        )
    tables = [
        (trial.on_logits(pulls.log_prob.numpy()), trial.on_critic(pulls))
        for trial in (forwards, backwards)
        for pulls in [trial.pulls()]
    ]
    if any(
        np.abs(a - b).max() > 1e-3 * np.abs(a).max() + 1e-7 for a, b in zip(*tables, strict=True)
    ):
        return Finding(
            "order",
            False,
            "The gradient changes when the same games come in another order. A batch mixes many "
            "games, so the next entry is not the next move: use next_value and returns.",
        )
    return Finding("shapes", True, "Each move is paired with its own outcome, in any order.")


def check_loss(
    code: Code | Settings, exercise: str | None = None, method: str | None = None
) -> Iterator[Finding]:
    method = method or {"q_critic": "q-critic", "ppo": "ppo"}.get(exercise or "")
    given = {"code": code, "method": method}
    settings = code if isinstance(code, Settings) else choose_settings(given)
    yield (shapes := _check_few_moves(settings))
    if not shapes.ok:
        return
    trial = ExactBatch(settings, critic_error=CRITIC_ERROR)
    (actor, critic), linear = read_slopes(trial), weight_is_linear(trial)
    if not settings.heads.actor:
        yield check_critic(settings, actor, critic)
        return
    yield (followed := check_actor(settings, actor, linear))
    yield (detached := check_detached(actor, critic))
    if detached.ok:
        yield check_critic(settings, actor, critic)
    if followed.ok or linear:  # or else the advantages would not cancel
        yield check_entropy(settings)
