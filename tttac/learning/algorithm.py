"""The functions that a run learns with. A user's file may replace any of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from torch import Tensor
from torch.distributions import Categorical

from tttac.learning import policy, returns


@dataclass(frozen=True)
class Algorithm:
    action_distribution: Callable[..., Categorical] = policy.action_distribution
    state_value: Callable[..., Tensor] = policy.state_value
    epsilon_greedy: Callable[..., Tensor] = policy.epsilon_greedy
    discounted_returns: Callable[..., Tensor] = returns.discounted_returns
    td_error: Callable[..., Tensor] = returns.td_error
    n_step_returns: Callable[..., Tensor] = returns.n_step_returns
    gae: Callable[..., Tensor] = returns.gae
    q_target: Callable[..., Tensor] = returns.q_target


BUILT_IN_ALGORITHM = Algorithm()


def algorithm_with(functions: Mapping[str, Callable[..., Any]]) -> Algorithm:
    """The built-in functions, with these in place of the ones of the same name."""
    algorithm = Algorithm(**functions)
    if "gae" in functions or not functions.keys() & {"td_error", "discounted_returns"}:
        return algorithm

    # GAE is made of two other functions, so it must call the user's versions of them.
    def gae(
        rewards: Tensor,
        values: Tensor,
        next_values: Tensor,
        dones: Tensor,
        gamma: float,
        lam: float,
    ) -> Tensor:
        deltas = algorithm.td_error(rewards, values, next_values, dones, gamma)
        return algorithm.discounted_returns(deltas, dones, gamma * lam)

    return replace(algorithm, gae=gae)
