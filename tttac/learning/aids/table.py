"""A speed-up for 3×3: one forward pass over all the distinct positions serves thousands of games.

A position is held as its index in the game tree, so a move is one look-up in a table. The gradient
is the same as with the plain `RolloutCollector`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.network_player import expand_symmetries, predict_boards
from tttac.agent.networks.layers import NetworkOutput, boards_of
from tttac.agent.player import Player
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray, sample_from_cdf
from tttac.game.board import Board
from tttac.game.tree import NO_CHILD, game_tree, index_in_game
from tttac.learning.policy import ILLEGAL_LOGIT
from tttac.learning.rollout import ActionEvaluation, Rollout, Transition, every_game_has_ended
from tttac.learning.settings import Settings
from tttac.learning.vector_env import Observation, VectorEnv


def _look_up(table: NDArray, index: NDArray) -> Tensor:
    """`table[index]` as a tensor. For so few numbers, NumPy is faster than torch."""
    return torch.from_numpy(table.take(index, 0))


def _gather(values: Tensor, index: NDArray) -> Tensor:
    """`values[index]`, with a faster backward pass."""
    return values.gather(0, torch.from_numpy(index.ravel())).view(index.shape)


def tree_index(boards: Tensor, board: Board) -> NDArray:
    """The index of each board in the game tree."""
    return index_in_game(board, boards.flatten(1).cpu().numpy().T)


class TableRules:
    """The rules for positions that are indices in the game tree. Index 0 is the empty board."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._tree = tree = game_tree(board)
        self.empty = torch.zeros(1, dtype=torch.int64)
        self._boards = boards_of(torch.tensor(tree.positions), board).contiguous().numpy()
        self._stones = np.count_nonzero(tree.positions, 0)
        # The index into these three is position × cells + action.
        children = tree.child.T.ravel()
        self._children = children.clip(min=0)
        self._wins = tree.wins.T.ravel()
        self._ends = children == NO_CHILD

    def play(self, positions: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        move = positions.numpy() * self._board.cells + actions.numpy()
        return (
            _look_up(self._children, move),
            _look_up(self._wins, move),
            _look_up(self._ends, move),
        )

    def count_stones(self, positions: Tensor) -> Tensor:
        return _look_up(self._stones, positions.numpy())

    def to_boards(self, positions: Tensor) -> Tensor:
        return _look_up(self._boards, positions.numpy())

    def from_boards(self, boards: Tensor) -> Tensor:
        return torch.from_numpy(tree_index(boards, self._board))

    def policy_of(self, player: Player) -> Callable[[Tensor], NDArray]:
        probabilities = player.choices(self._tree.positions)
        return lambda positions: probabilities.take(positions.numpy(), 1)


class _ForwardPass(NamedTuple):
    """The network's results for the distinct positions. Sums are faster with the cells first."""

    output: NetworkOutput
    log_policy: Tensor  # (cells, distinct positions)
    cumulative_policy: NDArray  # (cells, distinct positions)
    entropies: Tensor


class TableCollector:
    """Its positions have a row in the forward pass. With symmetry, up to eight share one row."""

    def __init__(
        self,
        model: nn.Module,
        env: VectorEnv,
        settings: Settings,
        generator: torch.Generator,
        device: str,
    ) -> None:
        self._model = model
        self._env = env
        self._generator = generator
        self._board = board = settings.board
        self._symmetric = settings.symmetric
        # Copying every move's logits is slow, and no built-in loss reads them.
        self._copies_logits = settings.code is not None and settings.code.has_loss

        tree = game_tree(board)
        distinct = tree.positions
        self._row = np.arange(tree.size)
        cell_in_row = np.broadcast_to(np.arange(board.cells)[:, None], distinct.shape)
        cell_in_position = cell_in_row
        if settings.symmetric:
            distinct, self._row, cell_in_row = tree.up_to_symmetry
            # This inverts `cell_in_row`. Cells that map to the same cell are equivalent moves.
            own_map = cell_in_row[:, index_in_game(board, distinct)[self._row]]
            cell_in_position = np.empty_like(cell_in_row)
            np.put_along_axis(cell_in_position, own_map.argsort(0), cell_in_row.argsort(0), 0)
        # Both have the shape (positions, cells). An entry is an index into the flat `log_policy`.
        self._entry = (cell_in_row * distinct.shape[1] + self._row).T.copy()
        self._cell_in_position = cell_in_position.T.copy()

        self._mask = torch.tensor(np.where(distinct != 0, ILLEGAL_LOGIT, 0), dtype=torch.float32)
        self._boards = boards_of(torch.tensor(distinct), board).to(device)
        self.table()  # This fills the encoders' caches, so that the first update does not have to.

    def _forward_pass(self) -> _ForwardPass:
        output = NetworkOutput._make(
            None if x is None else x.cpu() for x in self._model(self._boards)
        )
        masked_logits = self._mask + output.logits.T
        policy = masked_logits.softmax(0)
        log_policy = masked_logits.log_softmax(0)
        entropies = -(policy * log_policy).sum(0)
        return _ForwardPass(output, log_policy, policy.detach().cumsum(0).numpy(), entropies)

    def collect_rollout(self, steps: int, whole_games: bool) -> Rollout:
        forward_pass = self._forward_pass()
        positions, actions, rewards, dones = self._play(forward_pass, steps, whole_games)
        # The look-ups are made for all the steps at once.
        log_probs, entropies, outputs = self._evaluate(forward_pass, positions[:-1], actions)
        with torch.no_grad():
            next_outputs = self._outputs(forward_pass, positions[1:])
        boards, players, turns = self._env.observation_of(torch.from_numpy(positions))
        return Rollout(
            observations=Observation(boards[:-1], players[:-1], turns[:-1]),
            outputs=outputs,
            transitions=Transition(actions, log_probs, entropies, rewards, dones),
            next_observations=Observation(boards[1:], players[1:], turns[1:]),
            next_outputs=next_outputs,
        )

    def _play(
        self, forward_pass: _ForwardPass, steps: int, whole_games: bool
    ) -> tuple[NDArray, Tensor, Tensor, Tensor]:
        """The positions, actions, rewards and dones. There is one more step of positions."""
        positions = [self._env.positions.numpy()]
        actions = []
        rewards = []
        dones = []
        for _ in range(steps):
            actions.append(self._sample(forward_pass, positions[-1]))
            reward, done = self._env.step(actions[-1])
            rewards.append(reward)
            dones.append(done)
            positions.append(self._env.positions.numpy())
            if whole_games and every_game_has_ended(dones):
                break
        return np.array(positions), torch.stack(actions), torch.stack(rewards), torch.stack(dones)

    def evaluate_actions(self, boards: Tensor, actions: Tensor) -> ActionEvaluation:
        return self._evaluate(self._forward_pass(), tree_index(boards, self._board), actions)

    def _sample(self, forward_pass: _ForwardPass, positions: NDArray) -> Tensor:
        cumulative = forward_pass.cumulative_policy.take(self._row.take(positions), 1)
        noise = torch.rand(len(positions), generator=self._generator).numpy()
        move = positions * self._board.cells + sample_from_cdf(cumulative, noise)
        return _look_up(self._cell_in_position.ravel(), move)

    def _evaluate(
        self, forward_pass: _ForwardPass, positions: NDArray, actions: Tensor
    ) -> ActionEvaluation:
        entries = self._entry.ravel().take(positions * self._board.cells + actions.numpy())
        log_probs = _gather(forward_pass.log_policy.flatten(), entries)
        entropies = _gather(forward_pass.entropies, self._row.take(positions))
        return ActionEvaluation(log_probs, entropies, self._outputs(forward_pass, positions))

    def _outputs(self, forward_pass: _ForwardPass, positions: NDArray) -> NetworkOutput:
        """What the network would have returned for these positions."""
        logits, values, q, decisive_value = forward_pass.output
        rows = self._row.take(positions)
        no_logits = torch.empty(*positions.shape, 0)
        return NetworkOutput(
            self._by_cell(logits, positions) if self._copies_logits else no_logits,
            _gather(values, rows),
            None if q is None else self._by_cell(q, positions),
            None if decisive_value is None else _gather(decisive_value, rows),
        )

    def _by_cell(self, by_row: Tensor, positions: NDArray) -> Tensor:
        return _gather(by_row.T.flatten(), self._entry.take(positions, 0))

    def table(self) -> TablePlayer:
        """The network's policy and value in every position."""
        try:
            prediction = predict_boards(self._model.eval(), self._boards)
        finally:
            self._model.train()
        if self._symmetric:
            prediction = expand_symmetries(prediction, game_tree(self._board))
        return TablePlayer(self._board, prediction)
