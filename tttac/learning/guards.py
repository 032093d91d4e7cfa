"""Checks around a user's loss, Model and functions. An error names the user's file and line."""

import inspect
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from tttac.agent.networks import Heads
from tttac.agent.networks.layers import NetworkOutput, Wrapper
from tttac.game.board import Board
from tttac.learning.batch import Batch
from tttac.learning.code import FUNCTIONS, PARTS, Code, accepts_arguments_of
from tttac.learning.mistakes import advice_on_lost_gradient, with_fix, with_fix_for_loss
from tttac.learning.settings import Settings
from tttac.support.errors import UserCodeError
from tttac.usercode import UserCode


def describe(thing: object) -> str:
    if isinstance(thing, Tensor):
        return f"a tensor of shape {tuple(thing.shape)}"
    return "None" if thing is None else f"a {type(thing).__name__}"


def error_in(code: Code, function: Any, problem: str) -> UserCodeError:
    """An error that points to the line where `function` begins."""
    if hasattr(function, "__code__"):
        return UserCodeError(f"{code.name}, line {function.__code__.co_firstlineno}: {problem}")
    return UserCodeError(f"{code.name}: {problem}")


def checked_definition(code: Code, part: str) -> Callable[..., Any]:
    """The user's function or class, if it takes the right arguments."""
    definition = code.definitions[part]
    if accepts_arguments_of(part, definition):
        return definition
    if part == "Model":
        problem = "the arguments must be those of def __init__(self, board):"
        raise error_in(code, inspect.getattr_static(definition, "__init__"), problem)
    problem = f"the arguments must be those of def {part}({', '.join(PARTS[part])}):"
    raise error_in(code, definition, problem)


def guarded_loss(code: Code) -> Callable[[Batch, Settings], Tensor]:
    users_loss = checked_definition(code, "loss")

    def loss(batch: Batch, settings: Settings) -> Tensor:
        copy = _with_copied_constants(batch)
        try:
            with UserCode("loss", users_loss):
                result: Tensor = users_loss(copy, settings)
        except UserCodeError as error:
            raise with_fix_for_loss(error, users_loss, settings) from error.__cause__
        problem = _problem_with_loss(result, users_loss, len(batch.reward))
        if problem:
            raise error_in(code, users_loss, problem)
        return result

    return loss


def _with_copied_constants(batch: Batch) -> Batch:
    """A loss may change its batch in place, but the run and PPO's next epoch still need it."""
    copies: dict[str, Any] = {}
    for field in fields(batch):
        tensor = getattr(batch, field.name)
        if isinstance(tensor, Tensor) and not tensor.requires_grad:
            copies[field.name] = tensor.clone()
    return replace(batch, **copies)


def _problem_with_loss(loss: object, function: Callable[..., Any], moves: int) -> str | None:
    if isinstance(loss, tuple):
        return "add the terms up, as in return actor_loss + critic_loss. This returns a tuple"
    if not isinstance(loss, Tensor):
        return f"loss must return a tensor with one number, not {describe(loss)}"
    if loss.numel() != 1:
        return f"loss must return a scalar, not {describe(loss)}: take its .mean()"
    if not loss.requires_grad:
        advice = advice_on_lost_gradient(function)
        advice = advice or "build it from batch.log_prob and batch.value, and do not detach those"
        return f"the loss has no gradient: {advice}"
    if loss.isnan() and moves == 1:
        return "the loss is NaN: do not normalise here, because a batch of one move has no std()"
    if not loss.isfinite():
        return "the loss is NaN" if loss.isnan() else "the loss is infinite"
    return None


def guarded_functions(code: Code | None) -> dict[str, Callable[..., Any]]:
    """The functions of `algorithm.py` that the user's code replaces."""
    if code is None:
        return {}
    return {part: _guarded_function(code, part) for part in code.parts if part in FUNCTIONS}


def _guarded_function(code: Code, part: str) -> Callable[..., Any]:
    users_function = checked_definition(code, part)

    def function(*arguments: Any) -> Any:
        # The function gets copies, so it may change them in place.
        copies = [x.clone() if isinstance(x, Tensor) else x for x in arguments]
        with UserCode(part, users_function):
            result = users_function(*copies)
        if part == "action_distribution":
            problem = _problem_with_distribution(result, legal=arguments[1])
        else:
            shape = arguments[0].shape[:-1] if part == "state_value" else arguments[0].shape
            problem = _problem_with_tensor(result, shape)
        if problem:
            raise error_in(code, users_function, f"{part} {problem}")
        return result.float() if isinstance(result, Tensor) else result

    return function


def _problem_with_tensor(result: object, shape: torch.Size) -> str | None:
    if not isinstance(result, Tensor) or result.shape != shape:
        return f"must return a tensor of shape {tuple(shape)}, not {describe(result)}"
    return None if result.isfinite().all() else "returned NaN or infinity"


def _problem_with_distribution(result: object, legal: Tensor) -> str | None:
    if not isinstance(result, Categorical):
        return f"must return a Categorical, not {describe(result)}"
    problem = _problem_with_tensor(result.probs, legal.shape)
    if problem:
        return f"gave wrong probabilities: it {problem}"
    if (result.probs * ~legal).max() > 1e-6:
        return "gives some probability to a cell that is taken"
    return None


class GuardedModel(Wrapper):
    def __init__(self, code: Code, board: Board, heads: Heads) -> None:
        model_class = checked_definition(code, "Model")
        with UserCode("Model(board)", model_class):
            model = model_class(board)
        if not isinstance(model, nn.Module):
            raise error_in(code, None, f"Model must be a torch.nn.Module, not {describe(model)}")
        super().__init__(model)
        self._code = code
        self._board = board
        self._heads = heads
        # A first forward pass finds a wrong shape at once, and gives lazy layers their weights.
        with torch.no_grad():
            self.eval()(torch.zeros(2, board.rows, board.columns))
        if not any(weight.requires_grad for weight in model.parameters()):
            raise error_in(code, None, "Model has no weights to learn")
        self.train()

    def forward(self, boards: Tensor) -> NetworkOutput:
        try:
            with UserCode("Model.forward", self.wrapped):
                outputs = self.wrapped(boards.clone(memory_format=torch.contiguous_format))
        except UserCodeError as error:
            raise with_fix(error) from error.__cause__
        if len(boards) == 1 and isinstance(outputs, tuple | list):
            outputs = [_with_games_axis(x, self._board.cells) for x in outputs]
        problem = self._problem(outputs, len(boards))
        if problem:
            raise error_in(self._code, self.wrapped.forward, problem)
        logits, values = outputs
        return NetworkOutput(logits.float(), values.float())

    def _problem(self, outputs: Any, games: int) -> str | None:
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            return f"forward must return (logits, values), not {describe(outputs)}"
        logits, values = outputs
        by_cell = (games, self._board.cells)
        problem = _problem_with_shape("logits", logits, by_cell)
        if problem:
            return problem
        problem = _problem_with_shape("values", values, by_cell if self._heads.q else (games,))
        if problem and self._heads.q:
            return f"a Q method needs a critic with board.cells outputs, one Q for each: {problem}"
        if problem:
            return problem
        if not (logits < torch.inf).all():  # A model may mask the taken cells with −∞ itself.
            return "forward gave logits that are NaN or infinite"
        if not values.isfinite().all():
            return "forward gave values that are NaN or infinite"
        if torch.is_grad_enabled() and not (logits.requires_grad or values.requires_grad):
            return "forward's outputs have no gradient: leave out .detach() and torch.no_grad()"
        return None


def _with_games_axis(output: Any, cells: int) -> Any:
    """With a single board, a plain `.squeeze()` also removes the axis of the games."""
    was_squeezed = isinstance(output, Tensor) and output.shape in ((), (cells,))
    return output.unsqueeze(0) if was_squeezed else output


def _problem_with_shape(name: str, output: object, shape: tuple[int, ...]) -> str | None:
    if isinstance(output, Tensor) and output.shape == shape:
        return None
    axes = "(games, cells)" if len(shape) == 2 else "(games,)"
    problem = f"{name} must have the shape {axes} = {shape}, not {describe(output)}"
    if getattr(output, "shape", None) == (*shape, 1):
        return f"{problem}: add .squeeze(-1)"
    return problem
