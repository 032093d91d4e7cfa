"""A network of your own. This one has one hidden layer: try more, or convolutions.

tttac check model.py                say what is wrong with it, if anything
tttac --code model.py               watch it learn; after an edit, press r
tttac train mine --code model.py    train it, and save the agent as "mine"
"""

from torch import Tensor, nn

from tttac.game.board import Board


class Model(nn.Module):
    def __init__(self, board: Board) -> None:  # it has .rows, .columns, .k and .cells
        super().__init__()
        self.trunk = nn.Sequential(nn.Flatten(), nn.Linear(board.cells, 128), nn.ReLU())
        self.actor = nn.Linear(128, board.cells)
        self.critic = nn.Linear(128, 1)

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        """`boards` is (games, rows, columns): +1 for the side to move, -1 the other, 0 free.

        Gives logits, (games, cells), and values, (games,). tttac masks the taken cells and applies
        the softmax.
        """
        hidden = self.trunk(boards)
        return self.actor(hidden), self.critic(hidden).squeeze(-1)
