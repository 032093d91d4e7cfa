"""The dense network: two hidden layers, an actor head and a critic head."""

from collections import OrderedDict

from torch import Tensor, nn

from tttac.agent.networks import Heads
from tttac.agent.networks.layers import HEAD_GAIN, Linear, NetworkOutput


def trunk(inputs: int, width: int) -> nn.Sequential:
    layers = OrderedDict(
        first=Linear(inputs, width),
        first_activation=nn.LeakyReLU(inplace=True),
        second=Linear(width, width),
        second_activation=nn.LeakyReLU(inplace=True),
    )
    return nn.Sequential(layers)


class DenseNetwork(nn.Module):
    """`encoder` turns each board into `inputs` numbers. The simplest one is `nn.Flatten()`."""

    def __init__(
        self, encoder: nn.Module, inputs: int, cells: int, width: int, heads: Heads, separate: bool
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.trunk = trunk(inputs, width)
        self.actor = Linear(width, cells, HEAD_GAIN) if heads.actor else None
        self.critic_trunk = trunk(inputs, width) if separate else None
        self.critic = Linear(width, cells if heads.q else 1, HEAD_GAIN)
        self.critic_decisive = Linear(width, 1, HEAD_GAIN) if heads.decisive else None

    def forward(self, boards: Tensor) -> NetworkOutput:
        features = self.encoder(boards)
        hidden = self.trunk(features)
        critic_hidden = self.critic_trunk(features) if self.critic_trunk else hidden
        values = self.critic(critic_hidden).squeeze(1)
        logits = self.actor(hidden) if self.actor else values
        if self.critic_decisive:
            decisive_value = self.critic_decisive(critic_hidden).squeeze(1)
            return NetworkOutput(logits, values, decisive_value=decisive_value)
        return NetworkOutput(logits, values)
