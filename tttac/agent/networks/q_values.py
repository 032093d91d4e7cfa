"""From a network that values each move to a policy and a value, with Q as a third output."""

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import Wrapper


class ActorAndQ(Wrapper):
    """V(s) = Σ π(a|s) Q(s,a)."""

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, q = self.wrapped(boards)
        policy = logits.masked_fill(boards.flatten(1) != 0, -torch.inf).T.softmax(0).T
        return logits, (policy * q).sum(1), q


class EpsilonGreedy(Wrapper):
    """No actor: V(s) = max Q(s,·), and the policy plays that move, or with chance ε any move."""

    def __init__(self, network: nn.Module, epsilon: float) -> None:
        super().__init__(network)
        self.epsilon = epsilon

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        _, q = self.wrapped(boards)
        free = boards.flatten(1) == 0
        legal_q = q.detach().masked_fill(~free, -torch.inf)
        values = legal_q.amax(1)
        best = legal_q >= values[:, None] - 1e-6  # rounding must not part equivalent moves
        policy = (1 - self.epsilon) * best / best.sum(1, keepdim=True)
        policy += self.epsilon * free / free.sum(1, keepdim=True)
        return (policy + 1e-30).log(), values, q
