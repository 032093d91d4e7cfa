"""Where training games are played: through a table on 3×3, and by the rules elsewhere."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
import torch

from tttac.agent.inputs import Inputs
from tttac.agent.network import Network
from tttac.agent.player import Player
from tttac.game.arrays import Array, Host, cast, library, take_along, to_host
from tttac.game.lines import Lines
from tttac.game.rules import Rules, rules_of, x_to_move
from tttac.game.tree import OVER, index_among, whole_game

Noise = Callable[..., Array]
"""Uniform numbers in [0, 1), in an array of the given shape."""

SHORT_OPENING = 8
LONG_OPENING_SHARE = 0.1


class World(Protocol):
    """A state stands for a position; a batch of them has games on its last axis."""

    empty: Array
    everything: Inputs | None
    """The inputs of all distinct positions, where one forward pass can cover them."""

    def place(self, array: Array) -> Array:
        """An array or tensor, moved to where this world's arrays live."""

    def random_states(self, count: int, noise: Noise) -> Array: ...

    def play(self, states: Array, cells: Array) -> tuple[Array, Array, Array]: ...

    def x_to_move(self, states: Array) -> Array: ...

    def open_share(self, states: Array) -> Array:
        """The share of all lines that one side could still fill."""

    def replies(self, states: Array) -> Array:
        """The opponent's move probabilities."""

    def inputs(self, states: Array) -> Inputs: ...

    def rows(self, states: Array) -> Array:
        """Where each state is in `everything`."""

    def positions(self, states: Array) -> Host: ...

    def states(self, positions: Host) -> Array: ...

    def real_cells(self, states: Array) -> Host:
        """The cell of the position that each of a state's cells stands for: (cells, games)."""


def _on(device: torch.device, inputs: Inputs) -> Inputs:
    return Inputs._make(x if x is None else torch.as_tensor(x, device=device) for x in inputs)


class TableWorld:
    """States are numbers in the game's tree, and a move is one look-up on the host.

    With a symmetric network, each state's cells are listed in the order of its standard image,
    so that one forward pass over the 627 distinct positions serves all 4,520.
    """

    def __init__(self, network: Network, opponent: Player | None, device: torch.device) -> None:
        self._tree = tree = whole_game(network.board)
        seen, self._rows = tree.positions, np.arange(tree.size)
        self._real = np.broadcast_to(np.arange(len(seen))[:, None], seen.shape)
        self._starts = self._rows
        if network.symmetric:
            seen, self._rows, slots = tree.up_to_symmetry
            self._starts = index_among(tree.positions, seen)
            # Cells with the same slot are equivalent, so pairing them in sorted order is safe.
            standard_slots = slots[:, self._starts[self._rows]]
            self._real = np.empty_like(slots)
            np.put_along_axis(self._real, standard_slots.argsort(0), slots.argsort(0), 0)
        child = take_along(tree.child, self._real).T.ravel()
        self._over, self._child = child == OVER, child.clip(0)
        self._wins = take_along(tree.wins, self._real).T.ravel()
        if opponent:
            self._replies = take_along(opponent.choices(tree.positions), self._real)
        self.empty = np.zeros(1, np.int64)
        self._inputs = _on(device, network.encoder(rules_of(network.board))(seen))
        self.everything: Inputs | None = self._inputs

    def place(self, array: Array) -> Array:
        return to_host(array)

    def random_states(self, count: int, noise: Noise) -> Array:
        return self._starts.take((noise(count) * len(self._starts)).astype(int), mode="clip")

    def play(self, states: Array, cells: Array) -> tuple[Array, Array, Array]:
        move = states * self._tree.board.cells + cells
        return self._child.take(move), self._wins.take(move), self._over.take(move)

    def x_to_move(self, states: Array) -> Array:
        return self._tree.x_to_move[states]

    def open_share(self, states: Array) -> Array:
        raise NotImplementedError("3×3 games are played out")

    def replies(self, states: Array) -> Array:
        return self._replies.take(states, 1)

    def inputs(self, states: Array) -> Inputs:
        rows = torch.as_tensor(self.rows(states))
        features, *rest, incidence = self._inputs
        features = features.view(len(features), -1, self._inputs.mask.shape[1])[..., rows].flatten(
            1
        )
        return Inputs._make(
            [features, *(x if x is None else x[..., rows] for x in rest), incidence]
        )

    def rows(self, states: Array) -> Array:
        return self._rows.take(states)

    def positions(self, states: Array) -> Host:
        return np.asarray(self._tree.positions.take(states, 1))

    def states(self, positions: Host) -> Array:
        return index_among(self._tree.positions, positions)

    def real_cells(self, states: Array) -> Host:
        return np.asarray(self._real[:, states])


def to_place(device: torch.device) -> Callable[[Array], Array]:
    """On the CPU, NumPy is quicker than torch at the many small operations of a move."""
    return to_host if device.type == "cpu" else partial(torch.as_tensor, device=device)


class RulesWorld:
    """States are the positions themselves: NumPy arrays on the CPU, tensors on a GPU."""

    def __init__(self, network: Network, opponent: Player | None, device: torch.device) -> None:
        self._opponent, self._device = opponent, device
        self._place = to_place(device)
        self._rules = Rules(network.board, self.place)
        self._encode = network.encoder(self._rules)
        self.empty = self._rules.empty
        board = network.board
        down, across = (np.linspace(-1.3, 1.3, side) for side in (board.rows, board.columns))
        self._remoteness = self.place(np.hypot(down[:, None], across).reshape(-1, 1))
        self.everything: Inputs | None = None
        on_gpu = device.type != "cpu"
        self._thinker = opponent.thinker_on(self._rules) if opponent and on_gpu else None

    def place(self, array: Array) -> Array:
        return self._place(array)

    def random_states(self, count: int, noise: Noise) -> Array:
        """A few random moves, and now and then enough to crowd the board."""
        xp, cells = library(self.empty), self._rules.board.cells
        longest = xp.where(noise(count) < LONG_OPENING_SHARE, 0.7 * cells, SHORT_OPENING)
        moves = cast(noise(count) * longest, "int64")
        # The ply on which each cell would be taken; in some games, central cells come first.
        turn = (noise(cells, count) + self._remoteness * noise(count)).argsort(0).argsort(0)
        positions = cast((turn < moves) * (1 - 2 * ((moves - turn) % 2)), "int8")
        finished = self._rules.result(positions)[0] | self._rules.result(-positions)[0]
        return xp.where(finished, self.empty, positions)

    def play(self, states: Array, cells: Array) -> tuple[Array, Array, Array]:
        after, won, over = self._rules.play(states, cells)
        return library(after).where(over, self.empty, after), won, over

    def x_to_move(self, states: Array) -> Array:
        return x_to_move(states)

    def open_share(self, states: Array) -> Array:
        return cast(Lines(self._rules).open_lines(states).any(0), "float32").mean(0)

    def replies(self, states: Array) -> Array:
        assert self._opponent is not None
        if self._thinker:
            return self._opponent.choices_by(self._thinker(states).policy)
        return self.place(self._opponent.choices(to_host(states)))

    def inputs(self, states: Array) -> Inputs:
        return _on(self._device, self._encode(states))

    def rows(self, states: Array) -> Array:
        raise NotImplementedError("too many positions to list")

    def positions(self, states: Array) -> Host:
        return to_host(states)

    def states(self, positions: Host) -> Array:
        return self.place(positions)

    def real_cells(self, states: Array) -> Host:
        return np.broadcast_to(to_host(self._rules.cell_index), states.shape)
