"""Running many jobs at once: on this machine's cores, or on any `Executor`."""

import multiprocessing
from collections.abc import Callable, Generator, Hashable, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import TypeVar

import loky

from tttac.support.errors import UserError
from tttac.support.libraries import child_variables
from tttac.support.processes import follow_parent, spawning

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")
_MOST_PROCESSES = 8  # Each one imports torch, which takes much memory.


def _as_they_finish(futures: dict[Future[Result], Key]) -> Generator[dict[Key, Result], None, None]:
    """Yield the new results at least ten times a second, so that the caller can cancel."""
    waiting = set(futures)
    while waiting:
        done, waiting = wait(waiting, 0.1, FIRST_COMPLETED)
        yield {futures[future]: future.result() for future in done if not future.exception()}
        for future in done:
            future.result()  # An error is raised only after the other results were yielded.


def on_executor(
    jobs: Mapping[Key, Callable[[], Result]], executor: Executor
) -> Generator[dict[Key, Result], None, None]:
    """Closing the iterator cancels the jobs that have not begun. The executor stays open."""
    futures = {executor.submit(job): key for key, job in jobs.items()}
    try:
        yield from _as_they_finish(futures)
    finally:
        for future in futures:
            future.cancel()


def on_own_cores(
    jobs: Mapping[Key, Callable[[], Result]], cores_each: int
) -> Generator[dict[Key, Result], None, None]:
    """Closing the iterator kills the processes. Jobs lost with a killed one are run again."""
    remaining = dict(jobs)
    deaths_in_a_row = 0
    while remaining:
        # loky's count respects CPU affinity and a container's quota.
        processes = min(len(remaining), max(loky.cpu_count() // cores_each, 1), _MOST_PROCESSES)
        # A worker exits when this pipe closes. Without it, workers would outlive a killed parent.
        worker_end, parent_end = multiprocessing.Pipe(duplex=False)
        with spawning():
            pool = loky.ProcessPoolExecutor(
                processes,
                initializer=follow_parent,
                initargs=(worker_end,),
                env={"OPENBLAS_NUM_THREADS": "1"} | child_variables(),
            )
        try:
            with spawning():
                futures = {pool.submit(job): key for key, job in remaining.items()}
            for results in _as_they_finish(futures):
                for key in results:
                    del remaining[key]
                    deaths_in_a_row = 0
                yield results
        except BrokenExecutor:
            deaths_in_a_row += 1
            if deaths_in_a_row > 1:
                raise UserError(
                    "a comparison process died twice in a row: it crashed, or ran out of memory"
                ) from None
        finally:
            pool.shutdown(kill_workers=True)
            worker_end.close()
            parent_end.close()
