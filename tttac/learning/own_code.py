"""Guards around a user's loss and model, which name whatever goes wrong in their terms."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from tttac.agent.networks import Heads
from tttac.agent.networks.layers import Wrapper
from tttac.errors import UserCodeError
from tttac.game.board import Board
from tttac.learning.batch import Batch
from tttac.learning.code import Code
from tttac.learning.settings import Settings
from tttac.usercode import UserCode


def _described(x: object) -> str:
    if isinstance(x, Tensor):
        return f"a tensor of shape {tuple(x.shape)}"
    return "None" if x is None else f"a {type(x).__name__}"


def _fault(code: Code, function: Any, problem: str) -> UserCodeError:
    line = getattr(getattr(function, "__code__", None), "co_firstlineno", None)
    return UserCodeError(f"{code.name}{f', line {line}' if line else ''}: {problem}")


def _check_arguments(code: Code, function: Any, form: str, count: int) -> None:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        written = function.__init__ if inspect.isclass(function) else function
        raise _fault(code, written, f"the arguments must be those of {form}") from None


def guarded_loss(code: Code) -> Callable[[Batch, Settings], Tensor]:
    _check_arguments(code, code.loss, "def loss(batch, settings):", 2)

    def loss(batch: Batch, settings: Settings) -> Tensor:
        assert code.loss is not None
        with UserCode("loss"):  # the run still needs the rewards, whatever the loss does to them
            total = code.loss(replace(batch, reward=batch.reward.clone()), settings)
        if not isinstance(total, Tensor):
            problem = f"loss must return a tensor with one number, not {_described(total)}"
        elif total.numel() != 1:
            problem = f"loss must return a scalar, not {_described(total)}: take its .mean()"
        elif not total.requires_grad:
            problem = (
                "the loss has no gradient: build it from batch.log_prob and batch.value, "
                "without .item() or a .detach() on all of it"
            )
        elif not total.isfinite():
            problem = f"the loss is {'NaN' if total.isnan() else 'infinite'}"
        else:
            return total
        raise _fault(code, code.loss, problem)

    return loss


class OwnModel(Wrapper):
    def __init__(self, code: Code, board: Board, heads: Heads) -> None:
        assert code.model is not None
        _check_arguments(code, code.model, "def __init__(self, board):", 1)
        with UserCode("Model(board)"):
            model = code.model(board)
        if not isinstance(model, nn.Module):
            raise _fault(code, None, f"Model must be a torch.nn.Module, not {_described(model)}")
        super().__init__(model)
        self._code, self._board, self._heads = code, board, heads
        with torch.no_grad():  # finds a wrong shape at once, and gives lazy layers their weights
            self.eval()(torch.zeros(2, board.rows, board.columns))
        if not any(weight.requires_grad for weight in model.parameters()):
            raise _fault(code, None, "Model has no weights to learn")
        self.train()

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        with UserCode("Model.forward"):
            outputs = self.wrapped(boards.clone(memory_format=torch.contiguous_format))
        if problem := self._problem(outputs, len(boards)):
            raise _fault(self._code, self.wrapped.forward, problem)
        return outputs[0].float(), outputs[1].float()

    def _problem(self, outputs: Any, games: int) -> str | None:
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            return f"forward must return (logits, values), not {_described(outputs)}"
        per_cell = (games, self._board.cells), "(games, cells)"
        wanted = {
            "logits": per_cell,
            "values": per_cell if self._heads.q else ((games,), "(games,)"),
        }
        for x, (name, (shape, words)) in zip(outputs, wanted.items(), strict=True):
            if not isinstance(x, Tensor) or x.shape != shape:
                hint = ": add .squeeze(-1)" if getattr(x, "shape", ()) == (*shape, 1) else ""
                return f"{name} must have the shape {words} = {shape}, not {_described(x)}{hint}"
            # A model may mask taken cells itself, with a logit of −∞.
            if not (x < torch.inf if name == "logits" else x.isfinite()).all():
                return f"forward gave {name} that are NaN or infinite"
        if torch.is_grad_enabled() and not any(x.requires_grad for x in outputs):
            return "forward's outputs have no gradient: leave out .detach() and torch.no_grad()"
        return None
