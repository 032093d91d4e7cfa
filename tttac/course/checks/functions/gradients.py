"""The two pure functions whose gradients matter."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from tttac.course.checks.verdict import Finding
from tttac.learning.policy import action_distribution


def _gradient(output: Tensor, leaf: Tensor) -> Tensor:
    if not output.requires_grad:
        return torch.zeros_like(leaf)
    [gradient] = torch.autograd.grad(output.sum(), leaf, retain_graph=True, materialize_grads=True)
    return gradient


def check_td_error_gradient(td_error: Callable[..., Tensor]) -> Finding:
    values = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    next_values = torch.tensor([[3.0, 5.0], [6.0, 2.0]], requires_grad=True)
    dones = torch.tensor([[0.0, 1.0], [0.0, 0.0]])
    delta = td_error(torch.ones(2, 2), values.clone(), next_values.clone(), dones, 0.5)
    through_values = _gradient(delta, values).flatten()
    through_next_values = _gradient(delta, next_values).flatten()

    worst = through_values[(through_values + 1).abs().argmax()]
    if not abs(worst + 1) < 1e-5:
        message = (
            "Keep the gradient of `values`: detach only next_values, and use no .item() or "
            f"torch.no_grad() on the rest. The gradient ∂δ/∂V(s) must be -1, and it is {worst:g}. "
            "The critic learns through it."
        )
        return Finding("gradient", False, message)
    if through_next_values.any():
        message = (
            "Write next_values.detach(). With gamma = 0.5, the gradient ∂δ/∂V(s′) must be 0, and "
            f"it is {through_next_values.abs().max():g}. The target would move toward V(s)."
        )
        return Finding("gradient", False, message)
    return Finding("gradient", True, "δ has a gradient through V(s), and none through V(s′).")


def check_masking_gradient(masking: Callable[..., Any]) -> Finding:
    logits = torch.tensor([[1.0, 2.0, 0.5], [0.5, -1.0, 2.0]], requires_grad=True)
    legal = torch.tensor([[True, True, False], [False, True, False]])
    actions = torch.tensor([0, 1])
    actual = masking(logits.clone(), legal.clone())
    expected = action_distribution(logits, legal)

    gradient = _gradient(actual.log_prob(actions), logits)
    entropy = actual.entropy()
    entropy_gradient = _gradient(entropy.mean(), logits)
    if not all(x.isfinite().all() for x in (gradient, entropy, entropy_gradient)):
        message = (
            "Mask with masked_fill, and give the result straight to Categorical(logits=...). With "
            "legal = [False, True, False], your entropy or a gradient is NaN or infinite. A "
            "logarithm of 0, or a product with −∞, causes that."
        )
        return Finding("gradient", False, message)
    if not torch.allclose(gradient, _gradient(expected.log_prob(actions), logits), atol=1e-4):
        found = ", ".join(f"{x:.2g}" for x in gradient[0].tolist())
        message = (
            "Keep the gradient of the logits: use no .detach(), .item(), NumPy or torch.tensor(). "
            "For logits = [1, 2, 0.5] and legal = [True, True, False], the gradient of log_prob(0) "
            f"must be [0.73, -0.73, 0], and it is [{found}]."
        )
        return Finding("gradient", False, message)
    return Finding("gradient", True, "The gradient is kept, and is finite with one legal move.")


GRADIENT_CHECKS = {
    "td_error": check_td_error_gradient,
    "action_distribution": check_masking_gradient,
}
