"""The .py entries of a tournament, each in a process of its own."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from tttac.agent.function import FunctionPlayer
from tttac.agent.player import Player, Prediction
from tttac.evaluation.agents import Agent, load
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.support.errors import UserError
from tttac.support.progress import tracking_progress
from tttac.usercode import UserCode
from tttac.usercode.child import restart_clock, seed_generators
from tttac.usercode.limits import MEMORY_LIMIT
from tttac.usercode.process import CAN_FORK, ProcessFactory, UserProcess

POSITIONS_IN_TIME = 100
"""How many positions an entry must answer within the time limit."""
_MOST_OPEN = 100


class EntryFile:
    """Its process starts when it is first needed, and again if it is needed after `close`."""

    def __init__(self, name: str, factory: ProcessFactory, timeout: float) -> None:
        self._name = name
        self._factory = factory
        self._timeout = timeout
        self._process: UserProcess | None = None
        self._board: Board | None = None

    @property
    def is_open(self) -> bool:
        return self._process is not None

    def declared_board(self) -> Board | None:
        self._open()
        return self._board

    def choices(self, board: Board, positions: NDArray) -> NDArray:
        task = f"answer {POSITIONS_IN_TIME} positions"
        process = self._open()
        return process.call(
            _choices, self._name, board, positions, seconds=self._timeout, task=task
        )

    def seed(self, board: Board, seed: int) -> None:
        self._open().call(_seed, self._name, board, seed, seconds=self._timeout)

    def _open(self) -> UserProcess:
        if self._process is None:
            self._process = self._factory.start()
            self._board = self._process.call(
                _declared_board, self._name, seconds=2 * self._timeout, task="finish loading"
            )
        return self._process

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


def factory_for(names: Iterable[str]) -> ProcessFactory:
    """If a file seems to need torch, the forks share one import of it."""
    preload = [__name__]
    folders = set()
    for name in names:
        folders.add(Path(name).parent)
        if "@" in name:  # This is a profile with its own Model.
            preload.append("torch")
    files = (file for folder in folders for file in folder.glob("*.py"))
    if CAN_FORK and any(_imports_torch(file) for file in files):
        preload.append("torch")
    return ProcessFactory(preload)


def _imports_torch(file: Path) -> bool:
    with suppress(OSError):
        return file.is_file() and bool(re.search(rb"(import|from) +torch", file.read_bytes()))
    return False


def close_idle_processes(idle_files: Iterable[EntryFile]) -> None:
    """Close as many as is needed to leave enough memory for the entries that play next."""
    open_files = [file for file in idle_files if file.is_open]
    while len(open_files) > _MOST_OPEN or (open_files and _is_short_of_memory()):
        open_files.pop().close()


def _is_short_of_memory() -> bool:
    return bool(psutil.virtual_memory().available < MEMORY_LIMIT)


@cache
def _loaded(name: str, board: Board | None) -> Agent:
    """This and the functions below run in the entry's process."""
    return load(name) if board is None else _loaded(name, None).on(board)


def _declared_board(name: str) -> Board | None:
    return _loaded(name, None).declared_board


def _seed(name: str, board: Board, seed: int) -> None:
    agent = _loaded(name, board)
    with UserCode(owner=getattr((agent.base or agent).player, "owner", None)):
        seed_generators(seed)


def _choices(name: str, board: Board, positions: NDArray) -> NDArray:
    player = _loaded(name, board).player
    if isinstance(player, FunctionPlayer):
        # It reports before each position, which is quicker than asking it in small batches.
        asked = count(1)

        def count_position() -> bool:
            if next(asked) % POSITIONS_IN_TIME == 0:
                restart_clock()
            return False

        with tracking_progress(cancelled=count_position):
            return player.choices(positions)
    parts = []
    for start in range(0, positions.shape[1], POSITIONS_IN_TIME):
        parts.append(player.choices(positions[:, start : start + POSITIONS_IN_TIME]))
        restart_clock()
    return np.concatenate(parts, 1)


class EntryError(Exception):
    """A player failed in the middle of a match."""

    def __init__(self, player: Player, reason: UserError) -> None:
        super().__init__(str(reason))
        self.player = player


@dataclass(frozen=True, eq=False)
class GuardedPlayer(Player):
    """A user's code as a player whose errors say which of the two players failed."""

    ask: Callable[[NDArray], NDArray]

    @property
    def may_vary(self) -> bool:
        return True

    def predict(self, positions: NDArray) -> Prediction:
        return self._predict(positions)  # The entry's process divides them into batches.

    def _predict(self, positions: NDArray) -> Prediction:
        try:
            return Prediction(self.ask(positions), np.zeros(positions.shape[1]))
        except UserError as error:
            raise EntryError(self, error) from None
