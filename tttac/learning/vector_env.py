"""Many games at once, played by the learner against itself or against a fixed opponent."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from tttac.agent.networks.layers import boards_of, positions_of
from tttac.agent.player import Player
from tttac.game.arrays import NDArray, sample_from_cdf
from tttac.game.board import Board
from tttac.game.rules import Rules


class Observation(NamedTuple):
    """The state of each game."""

    boards: Tensor  # (games, rows, columns): +1 for the player to move, −1 for the other, 0 if free
    players: Tensor  # In self-play, +1 if X is to move and −1 if O is. Otherwise it is always +1.
    turns: Tensor  # t: the number of stones in self-play, and otherwise the learner's own stones


class GameRules(Protocol):
    """The rules for a tensor of positions. Its last axis is the games."""

    empty: Tensor

    def play(self, positions: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The next position, whether the move won, and whether the game is over.

        A finished game leaves an empty board, so every position has a legal move.
        """

    def count_stones(self, positions: Tensor) -> Tensor: ...

    def to_boards(self, positions: Tensor) -> Tensor: ...

    def from_boards(self, boards: Tensor) -> Tensor: ...

    def policy_of(self, player: Player) -> Callable[[Tensor], NDArray]:
        """A function from positions to the player's probabilities, of the shape (cells, games)."""


class BoardRules:
    """The rules for positions that are int8 tensors of the shape (cells, games)."""

    def __init__(self, board: Board, device: str) -> None:
        self._board = board
        self._rules = Rules(board, partial(torch.as_tensor, device=device))
        self.empty = self._rules.empty

    def play(self, positions: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        after, won, done = self._rules.play(positions, actions)
        return torch.where(done, self.empty, after), won, done

    def count_stones(self, positions: Tensor) -> Tensor:
        return positions.count_nonzero(0)

    def to_boards(self, positions: Tensor) -> Tensor:
        return boards_of(positions, self._board)

    def from_boards(self, boards: Tensor) -> Tensor:
        return positions_of(boards).to(self.empty.device)

    def policy_of(self, player: Player) -> Callable[[Tensor], NDArray]:
        return lambda positions: player.choices(positions.cpu().numpy())


class VectorEnv:
    """Self-play: the learner moves for both sides. A finished game restarts at once."""

    def __init__(self, rules: GameRules, start_positions: Callable[[], Tensor]) -> None:
        self.rules = rules
        self.start_positions = start_positions
        self.positions = rules.empty  # the games in progress
        self.needs_reset = True

    def prepare(self) -> None:
        """Choose the position from which each game restarts during the next rollout."""
        self._starts = self._draw_starts()
        if self.needs_reset:
            self.positions = self._starts
            self.needs_reset = False

    def _draw_starts(self) -> Tensor:
        return self.start_positions()

    def observe(self) -> Observation:
        return self.observation_of(self.positions)

    def observation_of(self, positions: Tensor) -> Observation:
        stones = self.rules.count_stones(positions)
        players = 1.0 - 2 * (stones & 1)  # X moves when the number of stones is even
        return Observation(self.rules.to_boards(positions), players, turns=stones)

    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The reward for the player who moved, and 1 where the game ended."""
        self.positions, won, done = self.rules.play(self.positions, actions)
        self.restart(done)
        return won.float(), done.float()

    def restart(self, which: Tensor) -> None:
        self.positions = torch.where(which, self._starts, self.positions)


class OpponentEnv(VectorEnv):
    """A fixed opponent is part of the environment, so its reply is part of each step."""

    def __init__(
        self,
        rules: GameRules,
        start_positions: Callable[[], Tensor],
        opponent_policy: Callable[[Tensor], NDArray],
        seat: str,
        generator: torch.Generator,
    ) -> None:
        super().__init__(rules, start_positions)
        self._opponent_policy = opponent_policy
        self._share_as_x = {"x": 1.0, "both": 0.5, "o": 0.0}[seat]
        self._generator = generator

    def _noise(self, games: int) -> Tensor:
        return torch.rand(games, generator=self._generator, device=self._generator.device)

    def _reply(self, positions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cumulative = self._opponent_policy(positions).cumsum(0)
        noise = self._noise(positions.shape[-1]).cpu().numpy()
        actions = torch.as_tensor(sample_from_cdf(cumulative, noise), device=positions.device)
        return self.rules.play(positions, actions)

    def _draw_starts(self) -> Tensor:
        """The opponent moves first wherever it is not the learner's turn."""
        positions = self.start_positions()
        plays_x = self._noise(positions.shape[-1]) < self._share_as_x
        while True:  # A reply that ends the game leaves an empty board, which may need another.
            x_to_move = self.rules.count_stones(positions) % 2 == 0
            opponents_turn = x_to_move != plays_x
            if not opponents_turn.any():
                return positions
            after_reply, _, _ = self._reply(positions)
            positions = torch.where(opponents_turn, after_reply, positions)

    def observation_of(self, positions: Tensor) -> Observation:
        boards, players, stones = super().observation_of(positions)
        return Observation(boards, torch.ones_like(players), turns=stones // 2)

    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        after_move, won, ended_by_move = self.rules.play(self.positions, actions)
        self.positions, opponent_won, ended_by_reply = self._reply(after_move)
        lost = opponent_won & ~ended_by_move
        done = ended_by_move | ended_by_reply
        self.restart(done)
        return won.float() - lost.float(), done.float()
