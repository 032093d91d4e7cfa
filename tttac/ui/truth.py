"""The exact values that a gauge shows beside the critic's."""

from collections.abc import Callable
from functools import lru_cache

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.solvers.proof import Prover, Solution

SOLVING_SECONDS = 1.0


@lru_cache(maxsize=256)
def _remembered(board: Board, position: bytes) -> list[Solution]:
    return []


def known_solution(board: Board, position: NDArray) -> Solution | None:
    return next(iter(_remembered(board, position.tobytes())), None)


def solve(board: Board, position: NDArray, cancelled: Callable[[], bool]) -> Solution:
    """For a worker thread: it may take a second."""
    if (solution := known_solution(board, position)) is None:
        solution = Prover(board).solve(position, SOLVING_SECONDS, cancelled)
        if not cancelled():
            _remembered(board, position.tobytes()).append(solution)
    return solution
