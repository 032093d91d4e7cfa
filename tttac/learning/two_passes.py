"""Games for a model that may hold dropout or batch normalisation.

It plays in evaluation mode, as it will once trained. It then sees all the moves again in training
mode, so that a batch's statistics span whole games and not just one ply.
"""

import torch

from tttac.learning.batch import Batch
from tttac.learning.selfplay import SelfPlay


class TwoPasses(SelfPlay):
    def play(self) -> Batch:
        self.model.eval()
        with torch.no_grad():
            batch = super().play()
        self.model.train()
        return self.look_again(batch)
