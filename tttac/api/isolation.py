"""Running hand-ins in another process, so that one that hangs or dies costs only itself.

This is no sandbox: the code has the user's rights there too.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from tttac.agent.player import Opinion, Player
from tttac.api.agents import load
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.learning.processes import Child, ready
from tttac.watching import report

POSITIONS_IN_TIME = 100
"""How many positions an entry must answer within the time limit."""


class Room:
    """One process for all the files, because each may import torch. A failure gets a new one."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._child: Child | None = None

    def own_board(self, name: str) -> Board | None:
        return self._admit(name, None)

    def choices(self, name: str, board: Board, positions: Host) -> Host:
        self._admit(name, board, positions)
        parts = range(0, positions.shape[1], POSITIONS_IN_TIME)
        stuck = f"it did not answer {POSITIONS_IN_TIME} positions"
        return np.concatenate([self._receive(self._timeout, stuck) for _ in parts], 1)

    def _admit(self, name: str, board: Board | None, positions: Host | None = None) -> Board | None:
        if self._child is None:
            self._child = Child("its process", _serve)
            self._receive(np.inf, "")  # starting up is not on the entry's clock
        self._child.send((name, board, positions))
        own_board: Board | None = self._receive(2 * self._timeout, "it did not finish loading")
        return own_board

    def _receive(self, seconds: float, stuck: str) -> Any:
        assert self._child is not None
        deadline = time.monotonic() + seconds
        try:
            while not ready([self._child], 0.05):
                report()
                if time.monotonic() > deadline:
                    raise UserError(f"stuck: {stuck} in {seconds:g} s")
            message = self._child.receive()
        except UserError:
            self.close()
            raise
        if isinstance(message, str):
            raise UserError(message)
        return message

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None


def _serve(pipe: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() must not wait for the teacher
    os.dup2(2, 1)
    loaded = cache(load)
    placed = cache(lambda name, board: loaded(name).on(board))
    pipe.send(None)
    while True:
        name, board, positions = pipe.recv()
        try:
            agent = loaded(name)
            pipe.send(agent.board if agent.has_own_board else None)
            for start in range(0, positions.shape[1] if board else 0, POSITIONS_IN_TIME):
                part = positions[:, start : start + POSITIONS_IN_TIME]
                pipe.send(placed(name, board).player.choices(part))
        except UserError as error:
            pipe.send(str(error))


class EntryError(Exception):
    """A player failed in the middle of a match."""

    def __init__(self, player: Player, reason: UserError) -> None:
        super().__init__(str(reason))
        self.player = player


@dataclass(frozen=True, eq=False)
class Answerable(Player):
    """A user's code as a player that owns up to its failures, whoever it is playing."""

    ask: Callable[[Host], Host]

    def _think(self, positions: Host) -> Opinion:
        try:
            return Opinion(self.ask(positions), np.zeros(positions.shape[1]))
        except UserError as error:
            raise EntryError(self, error) from None
