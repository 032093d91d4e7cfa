"""The plain way to play a batch of games, against the network itself or a fixed opponent.

Positions are int8 (cells, games), as the rules take them: +1 for the stones of the side to move.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from tttac.agent.player import Player
from tttac.game.rules import Rules
from tttac.learning.batch import Batch
from tttac.learning.settings import Settings

ILLEGAL = -1e30
"""Stands in for a logit of −∞: its probability is exactly 0, but 0 · log 0 stays a number."""


class Decision(NamedTuple):
    """A move in each game, and what the network thought of it."""

    action: Tensor
    log_prob: Tensor
    entropy: Tensor
    value: Tensor
    third: Tensor | None = None  # Q(s,a) or D(s), from a network with a third output


class Moves(NamedTuple):
    """What happened in each game."""

    position: Tensor
    action: Tensor
    next_position: Tensor
    reward: Tensor
    done: Tensor
    real: Tensor  # False once a whole game has ended, while others go on


class SelfPlay:
    def __init__(
        self, settings: Settings, model: nn.Module, opponent: Player | None, device: str
    ) -> None:
        self.settings, self.model, self.opponent, self.device = settings, model, opponent, device
        self.rules = Rules(settings.board, partial(torch.as_tensor, device=device))
        self.generator = torch.Generator(device)
        self.empty = self.rules.empty
        self.openings: Callable[[], Tensor] = lambda: self.empty.repeat(1, settings.batch)
        self.go_on_with: Callable[[Tensor], Tensor] | None = None  # by default, every game
        self.in_flight: Tensor | None = None  # the games that the next batch goes on with
        self.moves: Moves | None = None  # those of the last batch
        self.left: Tensor | int = 0  # how many games it did not go on with
        self._whole_games, self._length = settings.whole_games, settings.moves_per_update
        self._third = "q" if settings.heads.q else "decisive"

    def play(self) -> Batch:
        fresh = self.new_games()
        positions = fresh if self.in_flight is None or self._whole_games else self.in_flight
        real = torch.ones(self.settings.batch, dtype=torch.bool, device=self.device)
        decisions, moves = [], []
        for _ in range(self._length):
            decision = self.decide(positions)
            after, reward, done = self.step(positions, decision.action)
            decisions.append(decision)
            moves.append(Moves(positions, decision.action, after, reward, done, real))
            positions = torch.where(done, fresh, after)
            if self._whole_games and not (real := real & ~done).any():
                break
        with torch.no_grad():  # V(s′) is a target, so no gradient flows through it
            decisions.append(self.decide(positions, decision.action))
        if self.go_on_with:
            kept = self.go_on_with(positions)
            positions, self.left = torch.where(kept, positions, fresh), (~kept).sum()
        self.in_flight = None if self._whole_games else positions
        return self._batch(decisions, moves)

    def decide(self, positions: Tensor, action: Tensor | None = None) -> Decision:
        """Ask the network, and sample a move unless one is given."""
        board = self.settings.board
        boards = positions.T.reshape(-1, board.rows, board.columns).float()
        logits, value, *third = self.model(boards)
        logits = logits.masked_fill(positions.T != 0, ILLEGAL)
        policy = Categorical(logits=logits, validate_args=False)
        if action is None:
            action = self.sample(policy.probs.detach())
        third = [x.gather(1, action[:, None])[:, 0] if x.ndim == 2 else x for x in third]
        return Decision(action, policy.log_prob(action), policy.entropy(), value, *third)  # type: ignore[no-untyped-call]

    def sample(self, probabilities: Tensor) -> Tensor:
        """As `Categorical.sample`, but from the run's own generator and with one number a game."""
        cumulative = probabilities.cumsum(1)
        noise = torch.rand(len(cumulative), 1, generator=self.generator, device=self.device)
        return (cumulative < (1 - noise) * cumulative[:, -1:]).sum(1)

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
        return self.sample(torch.tensor(choices.T, dtype=torch.float32, device=self.device))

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

    def _batch(self, decisions: list[Decision], steps: list[Moves]) -> Batch:
        """Lay the real moves end to end. A game's next move is one step, or `games` entries, on."""
        games, self_play = self.settings.batch, self.opponent is None
        decided, following = Decision(*_joined(decisions[:-1])), Decision(*_joined(decisions[1:]))
        moves = Moves(*_joined(steps))
        next_move = torch.arange(games, games + len(moves.real), device=self.device)
        goes_on = next_move < len(moves.real)
        next_move *= goes_on
        if self._whole_games:
            kept = moves.real.nonzero()[:, 0]
            next_move = (moves.real.cumsum(0) - 1)[next_move[kept]]
            goes_on = goes_on[kept]
            decided, following = Decision(*_kept(decided, kept)), Decision(*_kept(following, kept))
            moves = Moves(*_kept(moves, kept))
        self.moves, done = moves, moves.done.float()
        sign = done - 1 if self_play else 1 - done  # in self-play, s′ is the other side's turn
        batch = Batch(
            log_prob=decided.log_prob,
            entropy=decided.entropy,
            value=decided.value,
            reward=moves.reward,
            done=done,
            next_value=sign * following.value.detach(),
            returns=moves.reward,
            turn=self.stones(moves.position) // (1 if self_play else 2),
            old_log_prob=decided.log_prob.detach(),
            old_value=decided.value.detach(),
            next_move=next_move,
            next_sign=sign * goes_on,
            longest=len(steps),
        )
        gamma = self.settings.gamma
        batch.returns = batch.sum_ahead(batch.reward + gamma * batch.next_value * ~goes_on, gamma)
        if following.third is not None:
            setattr(batch, self._third, decided.third)
            batch.next_decisive = (1 - done) * following.third.detach()
        return batch

    def look_again(self, batch: Batch) -> Batch:
        """The same moves, as the network sees them now."""
        assert self.moves is not None
        _, log_prob, entropy, value, third = self.decide(self.moves.position, self.moves.action)
        batch = replace(batch, log_prob=log_prob, entropy=entropy, value=value)
        setattr(batch, self._third, third)
        return batch

    def as_positions(self, held: Tensor) -> Tensor:
        """Games as the rules spell them. A speed-up may hold them in a form of its own."""
        return held

    def from_positions(self, positions: Tensor) -> Tensor:
        return positions.to(self.device)


def _joined(steps: list[Any]) -> list[Any]:
    """Each field of several steps, end to end."""
    if len(steps) == 1:
        return list(steps[0])
    return [None if x[0] is None else torch.cat(x, -1) for x in zip(*steps, strict=True)]


def _kept(fields: Any, index: Tensor) -> list[Any]:
    return [None if x is None else x.index_select(-1, index) for x in fields]
