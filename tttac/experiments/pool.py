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
_MOST_PROCESSES = 8  # each holds its own torch


def _as_they_finish(futures: dict[Future[Result], Key]) -> Generator[dict[Key, Result], None, None]:
    """The results since the last time, ten times a second, so that the caller can give up."""
    waiting = set(futures)
    while waiting:
        done, waiting = wait(waiting, 0.1, FIRST_COMPLETED)
        yield {futures[future]: future.result() for future in done if not future.exception()}
        for future in done:
            future.result()  # a failure is raised only once its neighbours are handed over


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
    left, deaths_in_a_row = dict(jobs), 0
    while left:
        # loky's count respects CPU affinity and a container's quota.
        processes = min(len(left), max(loky.cpu_count() // cores_each, 1), _MOST_PROCESSES)
        lifeline, held_end = multiprocessing.Pipe(duplex=False)
        with spawning():
            pool = loky.ProcessPoolExecutor(
                processes,
                initializer=follow_parent,
                initargs=(lifeline,),
                env={"OPENBLAS_NUM_THREADS": "1"} | child_variables(),
            )
        try:
            with spawning():
                futures = {pool.submit(job): key for key, job in left.items()}
            for results in _as_they_finish(futures):
                for key in results:
                    del left[key]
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
            lifeline.close()
            held_end.close()
