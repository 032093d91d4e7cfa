"""A speed-up for 3×3: one forward pass over the distinct positions serves thousands of games.

A game is held as its index in the tree, and a move is one look-up. The gradient is the plain one.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.player import Player
from tttac.game.arrays import Host, draw
from tttac.game.tree import OVER, index_in_game, whole_game
from tttac.learning.batch import Batch
from tttac.learning.selfplay import ILLEGAL, Look, SelfPlay
from tttac.learning.settings import Settings


class _Answers(NamedTuple):
    """The network's, for each distinct position. Cells come first, which makes sums quick."""

    log_policy: Tensor
    cumulative: Host
    entropy: Tensor
    value: Tensor
    third: list[Tensor]


class TablePlay(SelfPlay):
    """The games are played on the CPU, wherever the network is."""

    def __init__(
        self, settings: Settings, model: nn.Module, opponent: Player | None, device: str
    ) -> None:
        super().__init__(settings, model, opponent, "cpu")
        board = settings.board
        self._tree = tree = whole_game(board)
        self._cells = board.cells
        self.empty = torch.zeros(1, dtype=torch.int64)
        self.openings = partial(self.empty.repeat, settings.batch)
        shown, self.rows = tree.positions, np.arange(tree.size)
        slots = cells = np.broadcast_to(np.arange(board.cells)[:, None], shown.shape)
        if settings.symmetric:
            shown, self.rows, slots = tree.up_to_symmetry
            # Cells with the same slot are equivalent, so pairing them in sorted order is safe.
            standard_slots = slots[:, index_in_game(board, shown)[self.rows]]
            cells = np.empty_like(slots)
            np.put_along_axis(cells, standard_slots.argsort(0), slots.argsort(0), 0)
        # These are flat, by position and then cell.
        self._cell_of_slot = cells.T.ravel()
        self._entry = (slots * shown.shape[1] + self.rows).T.ravel()
        self._child, self._wins = tree.child.T.ravel().clip(0), tree.wins.T.ravel()
        self._over = tree.child.T.ravel() == OVER
        self._stones = np.count_nonzero(tree.positions, 0)
        self._replies = opponent.choices(tree.positions).cumsum(0) if opponent else None
        self._mask = torch.tensor(np.where(shown != 0, ILLEGAL, 0), dtype=torch.float32)
        self.boards = torch.tensor(shown.T, dtype=torch.float32, device=device)
        self.boards = self.boards.reshape(-1, board.rows, board.columns)
        with torch.no_grad():  # the boards are encoded now, once
            model.eval()(self.boards)
        model.train()

    def _ask(self) -> None:
        logits, value, *third = (x.cpu() for x in self.model(self.boards))
        legal_logits = self._mask + logits.T
        policy, log_policy = legal_logits.softmax(0), legal_logits.log_softmax(0)
        entropy = -(policy * log_policy).sum(0)
        cumulative = policy.detach().cumsum(0).numpy()
        self._answers = _Answers(log_policy.flatten(), cumulative, entropy, value, third)

    def play(self) -> Batch:
        self._ask()
        return super().play()

    def look_again(self, batch: Batch) -> Batch:
        self._ask()
        return super().look_again(batch)

    def look(self, positions: Tensor) -> Look:
        """In place of their logits, the positions themselves, by which those are looked up."""
        _, _, _, value, third = self._answers
        rows = torch.from_numpy(self.rows.take(positions.numpy()))
        decisive = third[0].gather(0, rows) if third and third[0].ndim == 1 else None
        return Look(positions, value.gather(0, rows), decisive)

    def choose(self, look: Look) -> Tensor:
        index = look.logits.numpy()
        slots = self._draw(self._answers.cumulative.take(self.rows.take(index), 1))
        return torch.from_numpy(self._cell_of_slot.take(index * self._cells + slots))

    def with_gradients(self, look: Look, action: Tensor) -> dict[str, Any]:
        log_policy, _, entropy, _, third = self._answers
        index = look.logits.numpy()
        entry = torch.from_numpy(self._entry.take(index * self._cells + action.numpy()))
        return {
            "log_prob": log_policy.gather(0, entry),
            "entropy": entropy.gather(0, torch.from_numpy(self.rows.take(index))),
            "value": look.value,
            "q": third[0].T.flatten().gather(0, entry) if third and look.third is None else None,
            "decisive": look.third,
        }

    def _draw(self, cumulative: Host) -> Host:
        return draw(cumulative, torch.rand(cumulative.shape[1], generator=self.generator).numpy())

    def move(self, positions: Tensor, action: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        move = positions.numpy() * self._cells + action.numpy()
        after, won, done = (x.take(move) for x in (self._child, self._wins, self._over))
        return torch.from_numpy(after), torch.from_numpy(won), torch.from_numpy(done)

    def reply(self, positions: Tensor) -> Tensor:
        assert self._replies is not None
        return torch.from_numpy(self._draw(self._replies.take(positions.numpy(), 1)))

    def stones(self, positions: Tensor) -> Tensor:
        return torch.from_numpy(self._stones.take(positions.numpy()))

    def as_positions(self, held: Tensor) -> Tensor:
        return torch.from_numpy(self._tree.positions.take(held.numpy(), 1))

    def from_positions(self, positions: Tensor) -> Tensor:
        return torch.from_numpy(index_in_game(self.settings.board, positions.numpy()))


def distinct_positions(games: SelfPlay) -> Host:
    """A number for each move of the last batch; the same where the network sees the same board."""
    assert games.moves is not None
    held, board = games.moves.position.cpu().numpy(), games.settings.board
    index = held if isinstance(games, TablePlay) else index_in_game(board, held)
    which = whole_game(board).up_to_symmetry[1]
    return which.take(index) if games.settings.symmetric else index
