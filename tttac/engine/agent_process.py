"""The agent behind the engine, which runs in a process of its own.

Loading torch can take longer than a manager waits, and meanwhile it blocks the other threads of
its process. So the process that answers the manager never loads it.
"""

import os
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np

from tttac.agent.baselines import LinePlayer
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.support.errors import UserError
from tttac.support.processes import Child, ready

# c-gomoku-cli allows 3 s from launching an engine to its answer.
_SECONDS_FROM_LAUNCH = 2.2
_SECONDS_FOR_A_LATE_START = 0.3
_SHARE_OF_A_TURN_TO_WAIT = 0.5
_LONGEST_TIMEOUT = 24 * 3600


class EngineAgent:
    """An agent in this process."""

    def __init__(self, name: str, seed: int | None = None) -> None:
        from tttac.evaluation.agents import load

        self._agent = load(name)
        self._generator = np.random.default_rng(seed)
        self.name = self._agent.name

    def start(self, board: Board) -> None:
        self._agent = self._agent.on(board)
        # The first forward pass loads torch, which no move has time for.
        self._choose(np.zeros(board.cells, np.int8), Budget(positions=50))

    def move(self, stones: NDArray, seconds: float) -> int:
        return self._choose(stones, Budget(seconds=max(seconds, 1e-6)))

    def _choose(self, stones: NDArray, limit: Budget) -> int:
        player = self._agent.player
        if not isinstance(player, SearchPlayer):
            return int(player.move(stones[:, None], self._generator)[0])
        requested = player.budget
        positions = min(requested.positions, limit.positions)
        seconds = min(requested.seconds, limit.seconds)
        budget = Budget(positions, seconds)
        return player.choose(player.search(stones, budget=budget), self._generator)


class _Answer(NamedTuple):
    value: object = None
    error: UserError | None = None


def _serve(pipe: Connection, name: str, seed: int | None) -> None:
    """Answers first with the agent's name, and then once for each call of its methods."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # The manager's commands are not for the agent.
    agent = EngineAgent(name, seed)
    pipe.send(agent.name)
    while True:
        method, arguments = pipe.recv()
        try:
            answer = _Answer(value=getattr(agent, method)(*arguments))
        except UserError as error:
            answer = _Answer(error=error)
        pipe.send(answer)


class AgentProcess:
    """An `EngineAgent` in another process, which never keeps the manager waiting too long."""

    def __init__(self, name: str, seed: int | None, send_message: Callable[[str], object]) -> None:
        # So far this process has done nothing but import, so its CPU time is about its age.
        self._start_deadline = time.monotonic() - time.process_time() + _SECONDS_FROM_LAUNCH
        self.name = name
        self._send_message = send_message
        self._child = Child("the agent's process", _serve, name, seed)
        self._generator = np.random.default_rng(seed)
        self._is_loaded = False
        self._load_error: UserError | None = None
        self._unanswered_starts = 0
        self._start_error: UserError | None = None

    def wait_until_loaded(self, deadline: float | None = None) -> bool:
        """Raises the error of an agent that cannot be loaded."""
        deadline = self._start_deadline if deadline is None else deadline
        if not self._is_loaded and not self._load_error and self._has_answered(deadline):
            try:
                self.name = self._child.receive()
                self._is_loaded = True
            except UserError as error:
                self._load_error = error
        if self._load_error:
            raise self._load_error
        return self._is_loaded

    def start(self, board: Board) -> None:
        self._fallback_player = LinePlayer(board)
        self._fallback_player.predict(
            np.zeros((board.cells, 1), np.int8)
        )  # Its first answer is slow.
        self.wait_until_loaded(deadline=0)
        self._child.send(("start", (board,)))
        self._unanswered_starts += 1
        deadline = max(self._start_deadline, time.monotonic() + _SECONDS_FOR_A_LATE_START)
        self._wait_until_started(deadline)

    def move(self, stones: NDArray, seconds: float) -> int:
        began = time.monotonic()
        if not self._wait_until_started(began + _SHARE_OF_A_TURN_TO_WAIT * seconds):
            self._send_message("the agent is still loading, so the player 'lines' makes this move")
            return int(self._fallback_player.move(stones[:, None], self._generator)[0])
        seconds_left = seconds - (time.monotonic() - began)
        self._child.send(("move", (stones, seconds_left)))
        answer = self._child.receive()
        if answer.error:
            raise answer.error
        return int(answer.value)

    def close(self) -> None:
        self._child.close()

    def _wait_until_started(self, deadline: float) -> bool:
        """Raises the error of an agent that cannot play on the latest board."""
        if not self.wait_until_loaded(deadline):
            return False
        while self._unanswered_starts:
            if not self._has_answered(deadline):
                return False
            self._start_error = self._child.receive().error
            self._unanswered_starts -= 1
        if self._start_error:
            raise self._start_error
        return True

    def _has_answered(self, deadline: float) -> bool:
        # Waiting takes no timeout of more than a few weeks, so a long wait has none.
        seconds = max(deadline - time.monotonic(), 0)
        return bool(ready([self._child], seconds if seconds < _LONGEST_TIMEOUT else None))
