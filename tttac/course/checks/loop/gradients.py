"""Whether a loop's gradients are those of one-step actor-critic.

The logits of s must have a gradient along −δ·(onehot(a) − π), and V(s) one along −δ. The scale is
free but steady, apart from the textbook's factor I = γᵗ. An entropy bonus may be added.
"""

import itertools
from collections.abc import Callable

import torch
from torch import Tensor

from tttac.course.checks.loop.recording import CELLS, RecordedMove

GAMMA = 0.8  # This is far from the numbers that a student may type in place of settings.gamma.
_TOLERANCE = 0.005

Formula = Callable[[RecordedMove], float]


def td_error(move: RecordedMove, gamma: float = GAMMA) -> float:
    next_value = 0.0 if move.done else move.next_value
    return move.reward + gamma * next_value - move.value


_TYPED_GAMMA = "Use settings.gamma for γ, and not a number of your own."
_OWN_VALUE = "Compute V(s′) with model(next_state). Your δ has V(s) in its place."
_WRONG_DELTAS: list[tuple[str, Formula]] = [
    (
        "Use 0 for V(s′) when done is True. A game that has ended has no next state.",
        lambda move: move.reward + GAMMA * move.next_value - move.value,
    ),
    (
        "Use V(s′) when done is False, and 0 when it is True. Yours is the other way round.",
        lambda move: move.reward + GAMMA * move.next_value * move.done - move.value,
    ),
    (_OWN_VALUE, lambda move: move.reward + GAMMA * move.value * (not move.done) - move.value),
    (_OWN_VALUE, lambda move: move.reward + GAMMA * move.value - move.value),
    (
        "Swap V(s) and V(s′). The formula is r + γ·V(s′) − V(s).",
        lambda move: move.reward + GAMMA * move.value - move.next_value * (not move.done),
    ),
    ("Multiply V(s′) by settings.gamma.", lambda move: td_error(move, 1.0)),
    (_TYPED_GAMMA, lambda move: td_error(move, 0.99)),
    (_TYPED_GAMMA, lambda move: td_error(move, 0.95)),
    (_TYPED_GAMMA, lambda move: td_error(move, 0.9)),
    ("Add γ·V(s′) to the reward in δ.", lambda move: td_error(move, 0.0)),
    ("Add γ·V(s′) in δ, and do not subtract it.", lambda move: td_error(move, -GAMMA)),
    ("Subtract V(s) in δ.", lambda move: td_error(move) + move.value),
    ("Add the reward to δ.", lambda move: td_error(move) - move.reward),
    ("Use δ, and not the reward alone.", lambda move: move.reward),
]


def fault_in_actor(moves: list[RecordedMove]) -> str | None:
    if not any(move.rows("actor") for move in moves):
        return (
            "Add -log_prob * delta.detach() to the loss, and keep the gradient of log_prob. The "
            "logits get no gradient."
        )
    scales = _fit_actor(moves, td_error)
    if scales is None:
        return _wrong_delta(moves, _fit_actor) or (
            "Write the actor's term as -distribution.log_prob(action) * delta.detach(), with "
            "δ = r + γ·V(s′) − V(s). The gradient of the logits is not along −δ·∇log π(a|s)."
        )
    scale, bonus = scales
    if scale < 0:
        return (
            "Put a minus sign before log π(a|s) · δ, and check that δ is the target minus V(s). "
            "Your step makes a move with a positive δ less likely."
        )
    if bonus < -_TOLERANCE * scale:
        return "Subtract the entropy bonus from the loss. Yours makes the policy less random."
    return None


def fault_in_critic(moves: list[RecordedMove]) -> str | None:
    if any(move.next_row in move.rows("critic") for move in moves):
        return (
            "Detach V(s′), or compute it under torch.no_grad(). It gets a gradient, so the target "
            "moves toward V(s)."
        )
    if not any(move.rows("critic") for move in moves):
        return "Add delta ** 2 to the loss, and keep the gradient of V(s). The critic gets none."
    scales = _fit_critic(moves, td_error)
    if scales is None:  # The Huber loss limits the error in its gradient to 1.
        scales = _fit_critic(moves, lambda move: max(-1.0, min(td_error(move), 1.0)))
    if scales is None:
        return _wrong_delta(moves, _fit_critic) or (
            "Write the critic's term as delta ** 2, with δ = r + γ·V(s′) − V(s). The gradient of "
            "V(s) is not along −δ."
        )
    scale, from_the_actor = scales
    if abs(from_the_actor) > _TOLERANCE * abs(scale):
        return (
            "Write delta.detach() in the actor's term. δ is only a weight there, but yours passes "
            "a gradient to V(s)."
        )
    if scale < 0:
        return (
            "Add delta ** 2 to the loss, and do not subtract it. V(s) moves away from its target."
        )
    return None


def _wrong_delta(
    moves: list[RecordedMove], fit: Callable[[list[RecordedMove], Formula], object]
) -> str | None:
    for fix, formula in _WRONG_DELTAS:
        if fit(moves, formula):
            move = next((x for x in moves if abs(formula(x) - td_error(x)) > 0.05), moves[0])
            return (
                f"{fix}\nWith r = {move.reward:g}, γ = {GAMMA}, V(s) = {move.value:.2f}, "
                f"V(s′) = {move.next_value:.2f} and done = {move.done}, δ must be "
                f"{td_error(move):.2f}, and yours is {formula(move):.2f}."
            )
    return None


def _fit_actor(moves: list[RecordedMove], delta: Formula) -> tuple[float, float] | None:
    """The scales of the policy gradient and of the entropy bonus."""
    probs = torch.stack([move.probs for move in moves])
    played = torch.eye(CELLS)[[move.action for move in moves]]
    deltas = torch.tensor([[delta(move)] for move in moves])
    p_log_p = torch.xlogy(probs, probs)
    entropy_gradient = probs * p_log_p.sum(1, keepdim=True) - p_log_p
    return _fit(moves, "actor", -deltas * (played - probs), -entropy_gradient)


def _fit_critic(moves: list[RecordedMove], delta: Formula) -> tuple[float, float] | None:
    """The scales of the critic's term, and of the actor's term if δ is not detached in it."""
    deltas = torch.tensor([[delta(move)] for move in moves])
    log_probs = torch.stack([move.probs[[move.action]].log() for move in moves])
    return _fit(moves, "critic", -deltas, log_probs)


def _fit(
    moves: list[RecordedMove], head: str, first: Tensor, second: Tensor
) -> tuple[float, float] | None:
    """The a and b for which the gradients are a·first + b·second, if there are any."""
    gradients = torch.stack([move.gradient(head) for move in moves]).reshape(-1, 1).double()
    if not gradients.isfinite().all():
        return None
    gamma_to_the_t = torch.tensor([[GAMMA**move.turn] for move in moves])
    for one, other in itertools.product((torch.ones(1), gamma_to_the_t), repeat=2):
        terms = torch.stack([(one * first).flatten(), (other * second).flatten()], dim=1).double()
        scales = torch.linalg.lstsq(terms, gradients).solution
        if (terms @ scales - gradients).norm() < _TOLERANCE * gradients.norm():
            # A gradient that the second term explains alone is not the one that was asked for.
            if head == "actor" and scales[0].abs() < _TOLERANCE * scales[1].abs():
                return None
            return scales[0].item(), scales[1].item()
    return None
