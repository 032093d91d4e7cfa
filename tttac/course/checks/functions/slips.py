"""The usual mistakes in each pure function.

Each entry is a sentence that gives the fix, and a function that makes the mistake. A student gets
the sentence if their function agrees with that one in every case. The arguments have the letters
of the formulas: r is rewards, v is values, w is next_values, d is dones, and g is gamma.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from tttac.learning.policy import best_value, epsilon_greedy
from tttac.learning.returns import discounted_returns, gae, n_step_returns, q_target, td_error

Slip = tuple[str, Callable[..., Tensor]]

_INVERTED = "Multiply by (1 - dones), and not by dones. dones is 1 where the game has ended."
_NO_GAMMA = "Multiply what comes after a step by gamma. Nothing is discounted yet."
_LAST_REWARD = "Keep the reward of the step that ends a game. Only what comes after it is dropped."
_WRONG_ROW = "Use dones[t] in step t, and not another row. It says that step t ended the game."
_FORWARDS = "Go backwards in time, from the last row to the first. Your sum collects earlier steps."
_REVERSED = "Put the rows back in the order of time. Your first row belongs to the last step."
_NORMALISED = "Do not normalise the result here. Return the plain values of the formula."
_VALUE_AFTER_END = "Multiply V(s′) by (1 - dones). A game that has ended has no next state."
_SWAPPED = "Swap values and next_values. The formula is r + γ·V(s′) − V(s)."
_ZERO_MASK = "Fill the taken cells with -torch.inf, and not with 0. A legal Q can be negative."


def _later(rows: Tensor) -> Tensor:
    """Row t + 1 in place of row t."""
    return torch.cat([rows[1:], torch.zeros_like(rows[:1])])


def _earlier(rows: Tensor) -> Tensor:
    return _later(rows.flip(0)).flip(0)


def _last(rows: Tensor) -> Tensor:
    """The last row, with zeros before it."""
    return torch.cat([torch.zeros_like(rows[1:]), rows[-1:]])


def _forwards(terms: Tensor, dones: Tensor, discount: float) -> Tensor:
    return discounted_returns(terms.flip(0), dones.flip(0), discount).flip(0)


def _normalised(x: Tensor) -> Tensor:
    return (x - x.mean()) / (x.std() + 1e-8) if x.numel() > 1 else x * torch.nan


def _row_numbers(rows: Tensor) -> Tensor:
    return torch.arange(len(rows)).unsqueeze(1)


def _n_steps_with(
    bootstrap: Callable[..., Tensor], drop_at_end: bool = True
) -> Callable[..., Tensor]:
    """`bootstrap(w, g, n, t, k)` is the term that follows the k rewards from step t."""

    def returns(r: Tensor, w: Tensor, d: Tensor, g: float, n: int) -> Tensor:
        result = n_step_returns(r, 0 * w, d, g, n)
        for t in range(len(r)):
            k = min(n, len(r) - t)
            goes_on = (1 - d[t : t + k]).prod(0) if drop_at_end else 1
            result[t] += goes_on * bootstrap(w, g, n, t, k)
        return result

    return returns


def _greedy(q: Tensor, legal: Tensor) -> Tensor:
    return epsilon_greedy(q, legal, 0.0)


def _first_best(q: Tensor) -> Tensor:
    return torch.eye(q.shape[-1])[q.argmax(-1)]


def _uniform(legal: Tensor) -> Tensor:
    return legal / legal.sum(-1, keepdim=True)


def _epsilon_for_the_others(q: Tensor, legal: Tensor, epsilon: float) -> Tensor:
    greedy = _greedy(q, legal)
    others = legal & (greedy == 0)
    mixed = (1 - epsilon) * greedy + epsilon * _uniform(others)
    return torch.where(others.any(-1, keepdim=True), mixed, greedy)


# fmt: off
SLIPS: dict[str, list[Slip]] = {
    "action_distribution": [
        ("Mask the taken cells before the softmax. Your policy does not use `legal`.",
         lambda x, legal: x.softmax(-1)),
        ("Fill the taken cells with -torch.inf, and not with 0. A logit of 0 still gets some "
         "probability, because exp(0) is 1.",
         lambda x, legal: (x * legal).softmax(-1)),
        ("Mask the cells of ~legal, and not those of legal. legal is True for a free cell.",
         lambda x, legal: x.masked_fill(legal, -torch.inf).softmax(-1)),
        ("Mask the cells of ~legal, and not those of legal. legal is True for a free cell.",
         lambda x, legal: x.masked_fill(legal, -1e9).softmax(-1)),
        ("Pass probabilities as probs=, and logits as logits=. The softmax is taken twice.",
         lambda x, legal: x.masked_fill(~legal, -torch.inf).softmax(-1).softmax(-1)),
        ("Mask the logits themselves, and not their softmax. The softmax is taken twice.",
         lambda x, legal: x.softmax(-1).masked_fill(~legal, -torch.inf).softmax(-1)),
    ],
    "discounted_returns": [
        ("Multiply G[t+1] by (1 - dones[t]). The rewards of the next game leak into this one.",
         lambda r, d, g: discounted_returns(r, 0 * d, g)),
        (_INVERTED, lambda r, d, g: discounted_returns(r, 1 - d, g)),
        (_WRONG_ROW, lambda r, d, g: discounted_returns(r, _later(d), g)),
        (_WRONG_ROW, lambda r, d, g: discounted_returns(r, _earlier(d), g)),
        (_WRONG_ROW, lambda r, d, g: discounted_returns(r, d.roll(1, 0), g)),
        (_NO_GAMMA, lambda r, d, g: discounted_returns(r, d, 1)),
        (_FORWARDS, _forwards),
        (_REVERSED, lambda r, d, g: discounted_returns(r, d, g).flip(0)),
        (_LAST_REWARD, lambda r, d, g: discounted_returns(r * (1 - d), d, g)),
        (_NORMALISED, lambda r, d, g: _normalised(discounted_returns(r, d, g))),
        ("Loop over the first axis. The rows are the steps, and the columns are the games.",
         lambda r, d, g: discounted_returns(r.T, d.T, g).T),
        ("Discount only G[t+1]. The reward r[t] of the step itself counts in full.",
         lambda r, d, g: g * discounted_returns(r, d, g)),
        ("Count the powers of γ from step t, and not from the first row.",
         lambda r, d, g: g ** _row_numbers(r) * discounted_returns(r, d, g)),
        ("Add γ·G[t+1], and not γ·r[t+1]. Your sum stops after two rewards.",
         lambda r, d, g: r + g * _later(r) * (1 - d)),
    ],
    "td_error": [
        (_VALUE_AFTER_END, lambda r, v, w, d, g: r + g * w - v),
        (_INVERTED, lambda r, v, w, d, g: r + g * w * d - v),
        (_NO_GAMMA, lambda r, v, w, d, g: td_error(r, v, w, d, 1)),
        (_SWAPPED, lambda r, v, w, d, g: td_error(r, w, v, d, g)),
        (_LAST_REWARD, lambda r, v, w, d, g: (r + g * w) * (1 - d) - v),
        ("Change the sign. δ is the target minus V(s), so it is positive after a good surprise.",
         lambda r, v, w, d, g: -td_error(r, v, w, d, g)),
        ("Subtract `values`. You return the target, r + γ·V(s′), and not the error.",
         lambda r, v, w, d, g: td_error(r, 0 * v, w, d, g)),
        ("Subtract `values`, and do not add it.",
         lambda r, v, w, d, g: td_error(r, -v, w, d, g)),
        ("Add γ·V(s′), and do not subtract it. Both values are for the same player.",
         lambda r, v, w, d, g: td_error(r, v, -w, d, g)),
        ("Multiply only V(s′) by (1 - dones). The last step of a game has the error r − V(s).",
         lambda r, v, w, d, g: (r + g * w - v) * (1 - d)),
        ("Multiply only V(s′) by (1 - dones). The last step of a game has the error r − V(s).",
         lambda r, v, w, d, g: r + (g * w - v) * (1 - d)),
        ("Multiply only V(s′) by gamma. Check your brackets: V(s) is not discounted.",
         lambda r, v, w, d, g: r + g * (w * (1 - d) - v)),
        ("Return δ itself, and not its square. The actor needs its sign.",
         lambda r, v, w, d, g: td_error(r, v, w, d, g) ** 2),
        ("Return δ itself, and not its absolute value. The actor needs its sign.",
         lambda r, v, w, d, g: td_error(r, v, w, d, g).abs()),
    ],
    "n_step_returns": [
        ("Stop the sum where dones is 1. The next game's rewards and values leak into this one.",
         lambda r, w, d, g, n: n_step_returns(r, w, 0 * d, g, n)),
        (_INVERTED, lambda r, w, d, g, n: n_step_returns(r, w, 1 - d, g, n)),
        (_NO_GAMMA, lambda r, w, d, g, n: n_step_returns(r, w, d, 1, n)),
        (_LAST_REWARD, lambda r, w, d, g, n: n_step_returns(r * (1 - d), w, d, g, n)),
        ("Take one reward fewer. You take n + 1 rewards, and the last one must be r[t+n−1].",
         lambda r, w, d, g, n: n_step_returns(r, w, d, g, n + 1)),
        ("Take one reward more. You take n − 1 rewards, and the last one must be r[t+n−1].",
         lambda r, w, d, g, n: n_step_returns(r, w, d, g, max(n - 1, 1))),
        ("Take n rewards before the value. You always take one.",
         lambda r, w, d, g, n: n_step_returns(r, w, d, g, 1)),
        ("Stop after n rewards. Your sum always runs to the last row.",
         lambda r, w, d, g, n: n_step_returns(r, w, d, g, len(r))),
        ("Add the discounted value of the state after the last reward. You never bootstrap.",
         lambda r, w, d, g, n: n_step_returns(r, 0 * w, d, g, n)),
        (_VALUE_AFTER_END,
         _n_steps_with(lambda w, g, n, t, k: g**k * w[t + k - 1], drop_at_end=False)),
        ("Where the rows run out after k rewards, multiply the value by γᵏ, and not by γⁿ.",
         _n_steps_with(lambda w, g, n, t, k: g**n * w[t + k - 1])),
        ("Where the rows run out, bootstrap from the last row of next_values. That game goes on.",
         _n_steps_with(lambda w, g, n, t, k: g**k * w[t + k - 1] * (k == n))),
        ("Where the rows run out, bootstrap from the last row of next_values. That game goes on.",
         _n_steps_with(lambda w, g, n, t, k: g**k * w[t + k - 1] * (t + n < len(w)))),
        ("Multiply the value by γᵏ after k rewards. Your power is too small by one.",
         _n_steps_with(lambda w, g, n, t, k: g ** (k - 1) * w[t + k - 1])),
        ("Multiply the value by γᵏ after k rewards. You do not discount it.",
         _n_steps_with(lambda w, g, n, t, k: w[t + k - 1])),
        ("Bootstrap from next_values[t+n−1], the row of the last reward, and not from row t.",
         _n_steps_with(lambda w, g, n, t, k: g**k * w[t])),
        ("Bootstrap from next_values[t+n−1], and not from row t + n. Each row is already V(s′).",
         _n_steps_with(lambda w, g, n, t, k: g**k * w[min(t + k, len(w) - 1)])),
    ],
    "gae": [
        ("Multiply both V(s′) and A[t+1] by (1 - dones[t]). The next game leaks into this one.",
         lambda r, v, w, d, g, lam: gae(r, v, w, 0 * d, g, lam)),
        ("Multiply A[t+1] by (1 - dones[t]) too. The next game's errors leak into this one.",
         lambda r, v, w, d, g, lam: discounted_returns(td_error(r, v, w, d, g), 0 * d, g * lam)),
        (_VALUE_AFTER_END,
         lambda r, v, w, d, g, lam: discounted_returns(r + g * w - v, d, g * lam)),
        (_INVERTED, lambda r, v, w, d, g, lam: gae(r, v, w, 1 - d, g, lam)),
        (_WRONG_ROW, lambda r, v, w, d, g, lam: gae(r, v, w, _later(d), g, lam)),
        (_WRONG_ROW, lambda r, v, w, d, g, lam: gae(r, v, w, _later(d) + _last(d), g, lam)),
        (_SWAPPED, lambda r, v, w, d, g, lam: gae(r, w, v, d, g, lam)),
        (_REVERSED, lambda r, v, w, d, g, lam: gae(r, v, w, d, g, lam).flip(0)),
        (_FORWARDS, lambda r, v, w, d, g, lam: _forwards(td_error(r, v, w, d, g), d, g * lam)),
        (_NORMALISED, lambda r, v, w, d, g, lam: _normalised(gae(r, v, w, d, g, lam))),
        ("Discount A[t+1] by gamma * lam. You leave out lam.",
         lambda r, v, w, d, g, lam: gae(r, v, w, d, g, 1)),
        ("Discount A[t+1] by gamma * lam. You leave out gamma.",
         lambda r, v, w, d, g, lam: discounted_returns(td_error(r, v, w, d, g), d, lam)),
        ("Use gamma alone inside δ. Only the sum of the errors is discounted by gamma * lam.",
         lambda r, v, w, d, g, lam: gae(r, v, w, d, g * lam, 1)),
        ("Add gamma * lam * A[t+1] to each δ. You return the TD errors themselves.",
         lambda r, v, w, d, g, lam: td_error(r, v, w, d, g)),
        ("Do not add `values` at the end. That gives the λ-return, and not the advantage.",
         lambda r, v, w, d, g, lam: v + gae(r, v, w, d, g, lam)),
        ("Subtract `values` inside δ. The formula is r + γ·V(s′) − V(s).",
         lambda r, v, w, d, g, lam: gae(r, 0 * v, w, d, g, lam)),
        ("Take V(s′) from next_values[t]. In the last row there is no values[t+1].",
         lambda r, v, w, d, g, lam: gae(r, v, _later(v), d, g, lam)),
    ],
    "state_value": [
        ("Multiply each Q by its probability before the sum.", lambda p, q: q.sum(-1)),
        ("Weight each Q by its probability. You take the plain mean.", lambda p, q: q.mean(-1)),
        ("Take the sum, and not the mean. The probabilities already add up to 1.",
         lambda p, q: (p * q).mean(-1)),
        ("Weight each Q by its probability. The maximum belongs to Q-learning.",
         lambda p, q: q.amax(-1)),
        ("Use probs as they are. They are probabilities already, and need no softmax.",
         lambda p, q: (p.softmax(-1) * q).sum(-1)),
    ],
    "epsilon_greedy": [
        ("Find the best move among the legal ones only. A taken cell can have the largest Q.",
         lambda q, legal, e: (1 - e) * _greedy(q, legal | True) + e * _uniform(legal)),
        (_ZERO_MASK,
         lambda q, legal, e: (1 - e) * _first_best(q * legal) + e * _uniform(legal)),
        ("Spread ε over the legal moves only. A taken cell must get the probability 0.",
         lambda q, legal, e: (1 - e) * _greedy(q, legal) + e / q.shape[-1]),
        ("Divide ε by the number of legal moves, and not by the number of cells.",
         lambda q, legal, e: (1 - e) * _greedy(q, legal) + e * legal / q.shape[-1]),
        ("Divide ε by the number of legal moves. Your probabilities add up to more than 1.",
         lambda q, legal, e: (1 - e) * _greedy(q, legal) + e * legal),
        ("Swap ε and 1 − ε. ε is the share of random moves.",
         lambda q, legal, e: epsilon_greedy(q, legal, 1 - e)),
        ("Spread ε over all the legal moves, the best one too.", _epsilon_for_the_others),
        ("Add 1 − ε to the best move's share of ε, and do not replace that share.",
         lambda q, legal, e: torch.where(_greedy(q, legal) > 0, 1 - e, e * _uniform(legal))),
        ("Spread ε over the legal moves. Your policy is only greedy.",
         lambda q, legal, e: _greedy(q, legal)),
        ("Prefer the largest Q, and not the smallest.",
         lambda q, legal, e: epsilon_greedy(-q, legal, e)),
    ],
    "q_target": [
        ("Take the maximum over the legal moves only. A taken cell can have the largest Q.",
         lambda r, q, legal, d, g: q_target(r, q, legal | True, d, g)),
        (_ZERO_MASK, lambda r, q, legal, d, g: q_target(r, q * legal, legal | True, d, g)),
        ("Use torch.where(dones == 1, 0.0, best) in place of best * (1 - dones). With no legal "
         "move the maximum is −∞, and −∞ · 0 is NaN.",
         lambda r, q, legal, d, g: r + g * q.masked_fill(~legal, -torch.inf).amax(-1) * (1 - d)),
        ("Use the reward alone where dones is 1. A game can end while some cells are still free.",
         lambda r, q, legal, d, g: r + g * best_value(q, legal)),
        ("Use the reward alone where dones is 1. A game that has ended has no next move.",
         lambda r, q, legal, d, g: r + g * q.masked_fill(~legal, -torch.inf).amax(-1)),
        ("Use the reward alone where dones is 1. A game that has ended has no next move.",
         lambda r, q, legal, d, g: r + g * q.masked_fill(~legal, -1e9).amax(-1)),
        (_INVERTED, lambda r, q, legal, d, g: q_target(r, q, legal, 1 - d, g)),
        (_NO_GAMMA, lambda r, q, legal, d, g: q_target(r, q, legal, d, 1)),
        (_LAST_REWARD, lambda r, q, legal, d, g: q_target(r * (1 - d), q, legal, d, g)),
        ("Add the maximum, and do not subtract it. It is already for the same player.",
         lambda r, q, legal, d, g: q_target(r, q, legal, d, -g)),
        ("Take the maximum of the legal Q, and not their mean.",
         lambda r, q, legal, d, g: r + g * (1 - d) * (q * legal).sum(-1) / legal.sum(-1).clamp(1)),
        ("Use the largest Q itself, and not its index. That is .max(-1).values, and not .argmax.",
         lambda r, q, legal, d, g: r + g * (1 - d) * q.masked_fill(~legal, -1e9).argmax(-1)),
    ],
}
# fmt: on

# A piece of torch's message for a usual error, and the sentence that gives the fix.
FIXES_FOR_ERRORS = {
    "Boolean value of Tensor with more than one": (
        "Multiply by (1 - dones), or use torch.where, in place of `if`. A row holds many games."
    ),
    "cannot be converted to Scalar": "Leave out .item() and float(). A row holds many games.",
    "only one element tensors can be converted": (
        "Join tensors with torch.stack, and not with torch.tensor or float()."
    ),
    "operator.invert": "Write (1 - dones), and not ~dones. dones holds floats.",
    "Subtraction, the `-` operator": "Write ~legal, and not 1 - legal. legal holds booleans.",
    "where expected condition to be a boolean": "Write dones == 1 as the condition. It is a float.",
    "only supports boolean masks": "Write dones == 1 as the mask. dones holds floats.",
    "tensors used as indices must be": "Write dones == 1 as the index. dones holds floats.",
    "torch.return_types.max": "Add .values after .max(-1), which returns values and indices.",
    "can be converted to an index": "If this line has .max(-1), add .values after it.",
    "IndependentConstraint(Real()": "Mask with masked_fill. Your logits are NaN, as 0 · ∞ is.",
    "Simplex()": "Write Categorical(logits=...). Its first argument is probs, and not logits.",
    "out of bounds": "Keep every index inside the tensor. The last row is len(rewards) - 1.",
    "must match the size of tensor": (
        "Check the shapes in this line. Look for an extra unsqueeze, or a missing keepdim=True."
    ),
    "Can't call numpy()": "Use torch, and not NumPy. The learner passes tensors with gradients.",
}
