"""The plain way to play a batch of games, against the network itself or a fixed opponent.

Positions are int8 (cells, games), as the rules take them: +1 for the stones of the side to move.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from tttac.agent.player import Player
from tttac.game.rules import Rules
from tttac.learning.batch import Batch
from tttac.learning.settings import Settings

ILLEGAL = -1e30
"""Stands in for a logit of −∞: its probability is exactly 0, but 0 · log 0 stays a number."""


class Look(NamedTuple):
    """What the network says of each game. Games come last, as in positions."""

    logits: Tensor  # (cells, games)
    value: Tensor
    third: Tensor | None = None  # Q or D, from a network with a third output


class Moves(NamedTuple):
    """What happened in each game."""

    position: Tensor
    action: Tensor
    next_position: Tensor
    reward: Tensor
    done: Tensor
    real: Tensor  # False once a whole game has ended, while others go on


Fields = TypeVar("Fields", Look, Moves)


class SelfPlay:
    def __init__(
        self, settings: Settings, model: nn.Module, opponent: Player | None, device: str
    ) -> None:
        self.settings, self.model, self.opponent, self.device = settings, model, opponent, device
        self.rules = Rules(settings.board, partial(torch.as_tensor, device=device))
        self.generator = torch.Generator(device)
        self.empty = self.rules.empty
        self.openings: Callable[[], Tensor] = partial(self.empty.repeat, 1, settings.batch)
        self.go_on_with: Callable[[Tensor], Tensor] | None = None  # by default, every game
        self.in_flight: Tensor | None = None  # the games that the next batch goes on with
        self.moves: Moves | None = None  # those of the last batch
        self.left: Tensor | int = 0  # how many games it did not go on with
        self._whole_games, self._length = settings.whole_games, settings.moves_per_update

    def play(self) -> Batch:
        fresh = self.new_games()
        positions = fresh if self.in_flight is None or self._whole_games else self.in_flight
        real = torch.ones(self.settings.batch, dtype=torch.bool, device=self.device)
        looks, steps = [], []
        for _ in range(self._length):
            looks.append(self.look(positions))
            action = self.choose(looks[-1])
            after, reward, done = self.step(positions, action)
            steps.append(Moves(positions, action, after, reward, done, real))
            positions = torch.where(done, fresh, after)
            if self._whole_games and not (real := real & ~done).any():
                break
        with torch.no_grad():  # V(s′) is a target, so no gradient flows through it
            looks.append(self.look(positions))
        if self.go_on_with:
            kept = self.go_on_with(positions)
            positions, self.left = torch.where(kept, positions, fresh), (~kept).sum()
        self.in_flight = None if self._whole_games else positions
        return self._batch(looks, steps)

    def look(self, positions: Tensor) -> Look:
        board = self.settings.board
        boards = positions.T.reshape(-1, board.rows, board.columns).float()
        logits, value, *third = self.model(boards)
        legal_logits = logits.T.masked_fill(positions != 0, ILLEGAL)
        return Look(legal_logits, value, third[0].t() if third else None)

    def choose(self, look: Look) -> Tensor:
        return self.sample(look.logits.detach().softmax(0))

    def sample(self, probabilities: Tensor) -> Tensor:
        """As `Categorical.sample`, but from the run's own generator and with one number a game."""
        cumulative = probabilities.cumsum(0)
        noise = torch.rand(cumulative.shape[1], generator=self.generator, device=self.device)
        return (cumulative < (1 - noise) * cumulative[-1]).sum(0)

    def with_gradients(self, look: Look, action: Tensor) -> dict[str, Any]:
        """The fields of a batch through which a loss reaches the weights."""
        policy: Any = Categorical(logits=look.logits.T, validate_args=False)
        fields = {"log_prob": policy.log_prob(action), "entropy": policy.entropy()}
        if look.third is not None and look.third.ndim == 2:
            return fields | {"value": look.value, "q": look.third.gather(0, action[None])[0]}
        return fields | {"value": look.value, "decisive": look.third}

    def step(self, positions: Tensor, action: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """s′, r and whether the game ended. A fixed opponent's reply is part of the step."""
        after, won, done = self.move(positions, action)
        if self.opponent is None:
            return after, won.float(), done
        after, lost, ended = self.move(after, self.reply(after))
        return after, won.float() - (lost & ~done).float(), done | ended

    def move(self, positions: Tensor, action: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A finished game leaves an empty board, so nobody is ever asked about a full one."""
        after, won, done = self.rules.play(positions, action)
        return torch.where(done, self.empty, after), won, done

    def reply(self, positions: Tensor) -> Tensor:
        assert self.opponent is not None
        choices = self.opponent.choices(positions.cpu().numpy())
        return self.sample(torch.tensor(choices, dtype=torch.float32, device=self.device))

    def stones(self, positions: Tensor) -> Tensor:
        return positions.count_nonzero(0)

    def new_games(self) -> Tensor:
        """Starting positions with the learner to move."""
        positions = self.openings()
        if self.opponent is not None:
            noise = torch.rand(self.settings.batch, generator=self.generator, device=self.device)
            as_x = noise < {"x": 1, "both": 0.5, "o": 0}[self.settings.seat]
            # A reply that ends the game leaves an empty board, which may need another.
            while (waiting := (self.stones(positions) % 2 == 0) != as_x).any():
                replied = self.move(positions, self.reply(positions))[0]
                positions = torch.where(waiting, replied, positions)
        return positions

    def _batch(self, looks: list[Look], steps: list[Moves]) -> Batch:
        """Lay the real moves end to end. A game's next move is one step, or `games` entries, on."""
        games, self_play = self.settings.batch, self.opponent is None
        look, moves = _joined(looks[:-1]), _joined(steps)
        with torch.no_grad():
            next_look = _joined(looks[1:])
        next_move = torch.arange(games, games + len(moves.real), device=self.device)
        goes_on = next_move < len(moves.real)
        next_move *= goes_on
        if self._whole_games:
            real = moves.real.nonzero()[:, 0]
            next_move, goes_on = (moves.real.cumsum(0) - 1)[next_move[real]], goes_on[real]
            look, next_look, moves = _only(real, look), _only(real, next_look), _only(real, moves)
        self.moves, done = moves, moves.done.float()
        sign = done - 1 if self_play else 1 - done  # in self-play, s′ is the other side's turn
        fields, stones = self.with_gradients(look, moves.action), self.stones(moves.position)
        batch = Batch(
            **fields,
            reward=moves.reward,
            done=done,
            next_value=sign * next_look.value,
            returns=moves.reward,
            turn=stones if self_play else stones // 2,
            old_log_prob=fields["log_prob"].detach(),
            old_value=look.value.detach(),
            next_move=next_move,
            next_sign=sign * goes_on,
            longest=len(steps),
        )
        gamma = self.settings.gamma
        batch.returns = batch.sum_ahead(batch.reward + gamma * batch.next_value * ~goes_on, gamma)
        if batch.decisive is not None and next_look.third is not None:
            batch.next_decisive = (1 - done) * next_look.third
        return batch

    def look_again(self, batch: Batch) -> Batch:
        """The same moves, as the network sees them now."""
        assert self.moves is not None
        look = self.look(self.moves.position)
        return replace(batch, **self.with_gradients(look, self.moves.action))

    def as_positions(self, held: Tensor) -> Tensor:
        """Games as the rules spell them. A speed-up may hold them in a form of its own."""
        return held

    def from_positions(self, positions: Tensor) -> Tensor:
        return positions.to(self.device)


def _joined(steps: list[Fields]) -> Fields:
    """Each field of several steps, end to end."""
    if len(steps) == 1:
        return steps[0]
    fields = zip(*steps, strict=True)
    return type(steps[0])._make([None if x[0] is None else torch.cat(x, -1) for x in fields])


def _only(index: Tensor, fields: Fields) -> Fields:
    return type(fields)._make([None if x is None else x.index_select(-1, index) for x in fields])
