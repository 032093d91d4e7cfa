"""For the Q methods: from a network that values each move to a policy and a value of the state."""

from torch import Tensor, nn

from tttac.agent.networks.layers import NetworkOutput, Wrapper, legal_moves
from tttac.learning.algorithm import Algorithm
from tttac.learning.policy import best_value


class ActorAndQ(Wrapper):
    """An actor with a Q critic, for which V(s) = Σ π(a|s) Q(s,a)."""

    def __init__(self, network: nn.Module, algorithm: Algorithm) -> None:
        super().__init__(network)
        self.algorithm = algorithm

    def forward(self, boards: Tensor) -> NetworkOutput:
        output = self.wrapped(boards)
        q = output.values
        distribution = self.algorithm.action_distribution(output.logits, legal_moves(boards))
        values = self.algorithm.state_value(distribution.probs, q)
        return NetworkOutput(output.logits, values, q)


class EpsilonGreedy(Wrapper):
    """There is no actor. The policy is ε-greedy, and V(s) = max Q(s,·)."""

    def __init__(self, network: nn.Module, algorithm: Algorithm, epsilon: float) -> None:
        super().__init__(network)
        self.algorithm = algorithm
        self.epsilon = epsilon

    def forward(self, boards: Tensor) -> NetworkOutput:
        q = self.wrapped(boards).values
        legal = legal_moves(boards)
        probs = self.algorithm.epsilon_greedy(q.detach(), legal, self.epsilon)
        logits = (probs + 1e-30).log()  # The small number keeps every logit finite.
        return NetworkOutput(logits, best_value(q.detach(), legal), q)
