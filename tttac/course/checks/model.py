"""The checks of a Model: the faults that raise no error, but keep it from learning."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from tttac.course.checks.verdict import Finding
from tttac.game.board import Board
from tttac.learning.code import Code
from tttac.learning.guards import GuardedModel
from tttac.support.errors import UserCodeError
from tttac.training.choosing import choose_settings
from tttac.training.failures import explained

_GAMES = 37  # No layer is likely to have this size, so a wrong reshape shows.
_RANDOM_NETWORKS = 24


def check_model(
    code: Code, board: Board, method: str | None = None, exercise: str | None = None
) -> Iterator[Finding]:
    """With the exercise `network`, it must also be a shared trunk with two heads."""
    settings = choose_settings({"code": code, "method": method, "board": board})
    model = GuardedModel(code, settings.board, settings.heads)
    boards = _random_boards(settings.board)
    if settings.batch == 1:  # Training will give it one board at a time.
        model(boards[-1:])
    output = model(boards)
    try:
        actor_fault = _gradient_fault(model, "logits", output.logits)
        critic_fault = _gradient_fault(model, "values", output.values)
    except RuntimeError as error:
        raise explained(error, settings, "cpu") from error

    model.eval()
    mixing_fault = _mixing_fault(model, boards)
    logits_fault = _logits_fault(model, boards) if settings.heads.actor else None
    values_fault = _values_fault(model, boards)
    if exercise:
        trunk_fault, actor_head_fault, critic_head_fault = _structure_faults(model, boards)
        trunk_fault = mixing_fault or trunk_fault or _trunk_fault(model, boards)
        actor_fault = actor_fault or logits_fault or actor_head_fault
        critic_fault = critic_fault or values_fault or critic_head_fault
        yield _finding("trunk", trunk_fault, "Both heads read one trunk, which reads the board.")
        yield _finding("actor", actor_fault, "The actor's head gives a logit for each cell.")
        yield _finding("critic", critic_fault, "The critic's head gives a value of either sign.")
        return

    gradient_fault = (actor_fault if settings.heads.actor else None) or critic_fault
    yield _finding("gradients", gradient_fault, "Gradients reach the weights of both heads.")
    weights = sum(weight.numel() for weight in model.parameters())
    sound = f"The Model has {weights:,} weights, and gives sound outputs on {settings.board}."
    yield _finding("outputs", mixing_fault or logits_fault or values_fault, sound)


def _finding(check: str, fault: str | None, otherwise: str) -> Finding:
    return Finding(check, fault is None, fault or otherwise)


def _random_boards(board: Board) -> Tensor:
    """The empty board, and random ones on which both players have the same number of stones."""
    turn_of_cell = torch.rand(_GAMES, board.cells).argsort(1)
    stones = 2 * (torch.arange(_GAMES).unsqueeze(1) % (board.cells // 2))
    owners = 1.0 - 2 * (turn_of_cell % 2)
    return (owners * (turn_of_cell < stones)).view(-1, board.rows, board.columns)


@torch.no_grad()
def _randomise(model: nn.Module, gain: float = 1.0) -> None:
    """What a network can do must not depend on its initial weights, which may even be zeros."""
    for weight in model.parameters():
        inputs = weight[0].numel() if weight.ndim > 1 else 1
        weight.normal_(std=gain * max(inputs, 1) ** -0.5)


def _weights_behind(output: Tensor) -> set[Tensor]:
    waiting = [output.grad_fn]
    visited = set()
    while waiting:
        node = waiting.pop()
        if node is not None and node not in visited:
            visited.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return {node.variable for node in visited if hasattr(node, "variable")}


def _random_sum(output: Tensor) -> Tensor:
    """A number that depends on every entry. In a plain sum, gradients could cancel."""
    return (torch.randn_like(output) * output).sum()


def _gradient_fault(model: nn.Module, name: str, output: Tensor) -> str | None:
    weights = _weights_behind(output)
    if weights - set(model.parameters()):
        return (
            "Make the layers in __init__, and keep them in nn.Sequential or nn.ModuleList. Some "
            f"weights behind the {name} are never trained, because the Model does not own them."
        )
    if not weights:
        return (
            f"No gradient reaches the {name}: compute them with a layer, and without .detach(), "
            ".item() or torch.tensor(…)."
        )
    gradients = torch.autograd.grad(_random_sum(output), list(weights), retain_graph=True)
    if not all(x.isfinite().all() for x in gradients):
        return f"The gradient of the {name} is NaN or infinite: remove any root or logarithm of 0."
    if not any(x.any() for x in gradients):
        return f"The gradient of the {name} is 0 for every weight: end them with a linear layer."
    return None


@torch.no_grad()
def _mixing_fault(model: nn.Module, boards: Tensor) -> str | None:
    together = model(boards)[:2]
    again = model(boards)[:2]
    if not all(torch.equal(a, b) for a, b in zip(together, again, strict=True)):
        return (
            "Make every layer in __init__, and use nn.Dropout for dropout. The same board gets "
            "different answers outside training."
        )
    for game in range(_GAMES - 3, _GAMES):
        alone = model(boards[game : game + 1])[:2]
        if not all(a[game].allclose(b[0], atol=1e-3) for a, b in zip(together, alone, strict=True)):
            return (
                "Remove any softmax, mean or reshape across dimension 0, which is the games. A "
                "board's answer depends on the other boards in the batch."
            )
    return None


@torch.no_grad()
def _outputs_of_random_networks(
    model: nn.Module, boards: Tensor, growth: float
) -> Iterator[tuple[Tensor, Tensor]]:
    """The weights of each network are `growth` times as large as those of the one before."""
    for number in range(_RANDOM_NETWORKS):
        _randomise(model, gain=growth**number)
        yield model(boards)[:2]


def _logits_fault(model: nn.Module, boards: Tensor) -> str | None:
    is_free = boards.flatten(1) == 0
    logits = model(boards).logits
    if (logits >= 0).all() and logits.sum(1).allclose(torch.ones(len(boards))):
        return (
            "Remove the softmax: the logits are already probabilities. tttac applies its own, "
            "and after two of them the policy can never become sure."
        )
    try:
        for logits, _ in _outputs_of_random_networks(model, boards, growth=1.3):
            if logits[is_free].min() < -1:
                return None
    except UserCodeError:  # Random weights may be ones that it cannot work with.
        return None
    return (
        "End the actor's head with a linear layer, and not with ReLU, sigmoid or tanh. The logits "
        "never fall below −1, so it is hard for the policy to rule a move out."
    )


def _values_fault(model: nn.Module, boards: Tensor) -> str | None:
    signs: set[float] = set()
    try:
        for _, values in _outputs_of_random_networks(model, boards, growth=1):
            signs.update(values.sign().flatten().tolist())
            if {-1, 1} <= signs:
                return None
    except UserCodeError:
        return None
    missing = "positive" if -1 in signs else "negative"
    return (
        "End the critic's head with a linear layer or tanh, and not with ReLU or sigmoid. The "
        f"values are never {missing}, but a game is worth from −1 to 1."
    )


def _trained_by(model: nn.Module, output: Tensor) -> Tensor:
    """For every single weight of the model, whether the output depends on it."""
    model.zero_grad()
    if output.requires_grad:
        _random_sum(output).backward(retain_graph=True)
    gradients = [torch.zeros_like(x) if x.grad is None else x.grad for x in model.parameters()]
    return torch.cat([gradient.flatten() for gradient in gradients]) != 0


def _structure_faults(
    model: nn.Module, boards: Tensor
) -> tuple[str | None, str | None, str | None]:
    """The faults of the trunk, of the actor's head and of the critic's head."""
    _randomise(model)
    output = model(boards)
    of_actor = _trained_by(model, output.logits)
    of_critic = _trained_by(model, output.values)
    no_trunk = (
        "Pass the board through one trunk, and give its output to both heads. No weight is "
        "trained by both the logits and the values."
    )
    no_head = "Give the {} a layer of its own, which reads the trunk. It has no weights of its own."
    return (
        None if (of_actor & of_critic).any() else no_trunk,
        None if (of_actor & ~of_critic).any() else no_head.format("actor"),
        None if (of_critic & ~of_actor).any() else no_head.format("critic"),
    )


@torch.no_grad()
def _trunk_fault(model: nn.Module, boards: Tensor) -> str | None:
    is_free = boards.flatten(1) == 0
    logits = model(boards).logits
    swapped = model(-boards).logits  # The two players have exchanged their stones.
    empty = model(0 * boards).logits
    if logits[is_free].equal(swapped[is_free]):
        return "Give the trunk the board as it is. The logits ignore whose stones are whose."
    # A linear function changes by the same amount for +1 as for −1.
    curvature = (logits + swapped - 2 * empty)[is_free].norm()
    if curvature < 1e-4 * (logits - swapped)[is_free].norm():
        return (
            "Put an activation such as nn.ReLU() after each layer of the trunk. Linear layers "
            "alone are one linear function, which cannot see a line of stones."
        )
    return None
