"""Playing the games that every method learns from."""

from functools import partial

import numpy as np
import torch

from tttac.agent.inputs import Inputs
from tttac.agent.network import Outputs
from tttac.agent.player import Player
from tttac.game.arrays import Array, cast, draw, library, take
from tttac.learning.batch import Batch
from tttac.learning.model import ActorCritic
from tttac.learning.settings import Settings
from tttac.learning.worlds import RulesWorld, TableWorld, World

_FEW_GAMES = 64  # below this, a pass over every position costs more than it saves


def generator_for(array: Array) -> torch.Generator:
    """Random numbers are made where they will be used."""
    return torch.Generator(array.device)


class SelfPlay:
    """Many games at once, against the network itself or a fixed opponent."""

    def __init__(self, settings: Settings, model: ActorCritic, opponent: Player | None) -> None:
        self._settings, self._model, self._device = settings, model, model.flat.device
        kind = TableWorld if settings.board.classic else RulesWorld
        self.world: World = kind(model.network, opponent, self._device)
        self._everything = self.world.everything if settings.batch >= _FEW_GAMES else None
        self._xp = library(self.world.empty)
        self._generator = generator_for(self.world.empty)
        self._tensor = partial(torch.as_tensor, device=self._device)
        self.states: Array | None = None  # the games in flight
        self.visited: list[Array] = []  # the states of the last batch, move by move
        self.reached: Array = None  # the states after its last move
        self.tally: Array = None  # its finished games, wins and losses
        self._shown: list[Inputs] = []

    def _noise(self, *shape: int) -> Array:
        generator = self._generator
        return self.world.place(
            torch.rand(shape, generator=generator, dtype=torch.float32, device=generator.device)
        )

    def _may_be_any(self, games: Array) -> bool:
        """On a GPU, asking would cost more than the work that the answer could save."""
        return self._xp is not np or bool(games.any())

    def _reply(self, states: Array) -> tuple[Array, Array, Array]:
        cumulative = self.world.replies(states).cumsum(0)
        return self.world.play(states, draw(cumulative, self._noise(states.shape[-1])))

    def _new_games(self) -> Array:
        """Starting positions with the learner to move."""
        settings, world, where = self._settings, self.world, self._xp.where
        exploring = self._noise(settings.batch) < settings.explore
        states = where(exploring, world.random_states(settings.batch, self._noise), world.empty)
        if not settings.self_play:
            as_x = self._noise(settings.batch) < {"x": 1, "both": 0.5, "o": 0}[settings.seat]
            for _ in range(2):  # a reply that ends the game leaves an empty board to open
                if self._may_be_any(waiting := world.x_to_move(states) != as_x):
                    states = where(waiting, self._reply(states)[0], states)
        return states

    def _move(self, states: Array, cells: Array) -> tuple[Array, Array, Array]:
        """s′, r and whether the game ended. A fixed opponent's reply is part of the move."""
        after, won, over = self.world.play(states, cells)
        reward = cast(won, "float32")
        if self._settings.self_play:
            return after, reward, over
        after, lost, ended = self._reply(after)
        return after, reward - cast(lost & ~over, "float32"), over | ended

    def _look(self, inputs: Inputs, epsilon: float) -> tuple[Outputs, Array]:
        """The network's outputs, and the running sums of its policy for drawing moves."""
        self._shown.append(inputs)
        outputs = self._model.forward(inputs, epsilon)
        return outputs, self.world.place(outputs.policy.detach().cumsum(0))

    def play(self, seed: int, epsilon: float) -> Batch:
        """Sample the moves of one update. `seed` decides all of its randomness."""
        settings, world, xp = self._settings, self.world, self._xp
        whole = settings.whole_games
        self._generator.manual_seed(seed)
        self._shown, self.visited, looks, moves = [], [], [], []
        fresh = self._new_games()
        states = fresh if whole or self.states is None else self.states
        running = xp.ones(settings.batch, dtype=xp.bool, device=fresh.device)
        if self._everything:
            seen, everywhere = self._look(self._everything, epsilon)
        for _ in range(settings.moves_per_update):
            if self._everything:
                cumulative = take(everywhere, world.rows(states), 1)
            else:
                outputs, cumulative = self._look(world.inputs(states), epsilon)
                looks.append(outputs)
            cells = draw(cumulative, self._noise(settings.batch))
            after, reward, over = self._move(states, cells)
            self.visited.append(states)
            moves.append((cells, reward, over, running))
            states = xp.where(over, fresh, after)
            if whole and not self._may_be_any(running := running & ~over):
                break
        cell, reward, over, counted = map(xp.stack, zip(*moves, strict=True))

        if self._everything:
            rows = world.rows(xp.stack([*self.visited, states]))
        else:
            with torch.no_grad():
                last = self._model.forward(world.inputs(states), epsilon)
            seen = _joined([*looks, last])
            rows = torch.arange(len(seen.value), device=self._device).view(-1, settings.batch)
        ended = over & counted
        self.tally = xp.stack([ended, ended & (reward > 0), ended & (reward < 0)]).sum((1, 2))
        rows, onward = self._tensor(rows), cast(~over, "float32")
        batch = Batch(
            seen,
            row=rows[:-1],
            next_row=rows[1:],
            cell=self._tensor(cell),
            reward=self._tensor(reward),
            onward=self._tensor(-onward if settings.self_play else onward),
            weight=self._tensor(self._weights(cast(counted, "float32"))),
            turn=self._turns() if settings.factor != "off" else None,
        )
        self.reached = states
        if settings.abandon and not whole:
            dull = world.open_share(states) < settings.abandon
            states = xp.where(dull, fresh, states)
            self.tally[0] += dull.sum()  # as draws
        self.states = None if whole else states
        return batch

    def _weights(self, weight: Array) -> Array:
        if self._settings.equal_weights:
            rows = self.world.rows(np.stack(self.visited))
            visits = np.bincount(rows.ravel(), weight.ravel()).astype(np.float32)
            weight = weight / visits.clip(1).take(rows)
        return weight / weight.sum()

    def _turns(self) -> torch.Tensor:
        stones = np.stack([np.count_nonzero(self.world.positions(s), 0) for s in self.visited])
        return self._tensor(stones if self._settings.self_play else stones // 2)

    def look_again(self, epsilon: float) -> Outputs:
        """The present network's outputs for the positions that the last batch moved in."""
        return _joined([self._model.forward(inputs, epsilon) for inputs in self._shown])


def _joined(looks: list[Outputs]) -> Outputs:
    fields = zip(*looks, strict=True)
    return Outputs._make(None if field[0] is None else torch.cat(field, -1) for field in fields)
