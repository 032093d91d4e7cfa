"""The checks of a Model: the faults that raise no error, and only keep it from learning."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from tttac.course.checks.verdict import Finding
from tttac.game.board import Board
from tttac.learning.code import Code
from tttac.learning.guards import GuardedModel
from tttac.learning.settings import Settings
from tttac.support.errors import UserCodeError
from tttac.training.choosing import choose_settings
from tttac.training.failures import explained

_GAMES = 37  # like no other size in a model, so that a wrong reshape shows
_DRAWS = 24


def _some_boards(board: Board) -> Tensor:
    """The empty board, and random ones with as many stones for each side."""
    order = torch.rand(_GAMES, board.cells).argsort(1)
    stones = 2 * (torch.arange(_GAMES)[:, None] % (board.cells // 2))
    return ((1 - 2 * (order % 2)) * (order < stones)).float().view(-1, board.rows, board.columns)


def _weights_behind(output: Tensor) -> set[Tensor]:
    waiting, visited = [output.grad_fn], set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in visited:
            visited.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return {node.variable for node in visited if hasattr(node, "variable")}


def _gradient_fault(model: nn.Module, name: str, output: Tensor) -> str | None:
    weights = _weights_behind(output)
    if weights - set(model.parameters()):
        return (
            f"Some weights behind the {name} are never trained, because the Model does not own "
            "them. Make layers in __init__, and keep them in nn.Sequential or nn.ModuleList."
        )
    if not weights:
        return f"No gradient reaches the {name}: look for .detach(), .item() or torch.tensor(…)."
    gradients = torch.autograd.grad(output, list(weights), torch.randn_like(output), True)
    if not all(x.isfinite().all() for x in gradients):
        return f"The gradient of the {name} is NaN or infinite."
    if not any(x.any() for x in gradients):
        return f"The gradient of the {name} is 0 for every weight: look for a ReLU at the end."
    return None


@torch.no_grad()
def _output_fault(model: nn.Module, boards: Tensor) -> str | None:
    """Leaves the model with random weights."""
    model.eval()
    together, again = model(boards)[:2], model(boards)[:2]
    alone = [torch.cat(x) for x in zip(*(model(x[None])[:2] for x in boards[-3:]), strict=True)]
    if not all(torch.equal(a, b) for a, b in zip(together, again, strict=True)):
        return (
            "The same board gets different answers outside training. Use nn.Dropout, or pass "
            "training=self.training."
        )
    if not all(a[-3:].allclose(b, atol=1e-3) for a, b in zip(together, alone, strict=True)):
        return (
            "A board's answer depends on the other boards beside it. Games are dimension 0: look "
            "for a softmax, mean or reshape across it."
        )
    logits = together[0]
    if (logits >= 0).all() and logits.sum(1).allclose(torch.ones(len(boards))):
        return (
            "The logits are already probabilities. tttac applies the softmax, and after a second "
            "one the policy can never become sure: remove yours."
        )
    for _ in range(_DRAWS):
        for weight in model.parameters():
            weight.normal_(std=max(weight[0].numel() if weight.ndim else 1, 1) ** -0.5)
        try:
            if (model(boards)[1] < 0).any():
                return None
        except UserCodeError:  # random weights may be ones that it cannot work with
            return None
    return (
        "The values are never negative, but a lost game is worth −1. End the value head with "
        "nothing or tanh, and not with ReLU or sigmoid."
    )


def check_model(
    code: Code | Settings,
    board: Board | None = None,
    method: str | None = None,
    exercise: str | None = None,
) -> Iterator[Finding]:
    given = {"code": code, "method": method, "board": board}
    settings = code if isinstance(code, Settings) else choose_settings(given)
    assert settings.code is not None
    model = GuardedModel(settings.code, settings.board, settings.heads)
    boards = _some_boards(settings.board)
    outputs = dict(zip(("logits", "values"), model(boards)[:2], strict=True))
    if not settings.heads.actor:
        del outputs["logits"]
    try:
        faults = [_gradient_fault(model, name, output) for name, output in outputs.items()]
    except RuntimeError as error:
        raise explained(error, settings, "cpu") from error
    fault = next(filter(None, faults), None)
    yield Finding("gradients", not fault, fault or "Gradients reach the weights of both heads.")
    weights = sum(weight.numel() for weight in model.parameters())
    fault = _output_fault(model, boards)
    right = f"The Model has {weights:,} weights, and gives sound outputs on {settings.board}."
    yield Finding("outputs", not fault, fault or right)
