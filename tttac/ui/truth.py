"""Solved positions, cached, for the exact value that a gauge shows beside the critic's."""

from collections.abc import Callable
from threading import Lock

from textual.cache import LRUCache

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.solvers.proof import Prover, Solution

SOLVING_SECONDS = 1.0

_solutions: LRUCache[tuple[Board, bytes], Solution] = LRUCache(256)
_lock = Lock()  # Play and Train solve on different threads, and the cache is not thread-safe.


def solve(board: Board, position: NDArray, cancelled: Callable[[], bool]) -> Solution:
    """Prove as much as possible about a position. It may take a second, so use a worker thread."""
    key = (board, position.tobytes())
    with _lock:
        solution = _solutions.get(key)
    if solution is not None:
        return solution

    solution = Prover(board).solve(position, SOLVING_SECONDS, cancelled)
    if not cancelled():  # A cancelled search has proved less than it could.
        with _lock:
            _solutions[key] = solution
    return solution
