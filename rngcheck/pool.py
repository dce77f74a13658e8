"""Run a worker's method over batches of files in several processes."""

from __future__ import annotations

import re
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from multiprocessing import Array, active_children
from typing import Any, TypeVar

from rngcheck.errors import UsageError
from rngcheck.workers import Setup, Worker

_T = TypeVar("_T")
_FREE, _TAKEN = b".", b"x"
_lane: _Lane


def in_pool(
    method: Callable[[Worker, Sequence[str]], _T],
    setup: Setup,
    batches: list[Sequence[str]],
    processes: int,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[_T]:
    """Yield the batches' results as they come. `meanwhile` runs here once all are under way."""
    if not batches:
        return
    shared = (setup, batches, Array("c", _FREE * len(batches)))
    with ProcessPoolExecutor(processes, initializer=_start, initargs=shared) as pool:
        try:
            tasks = [pool.submit(_run, method) for _ in batches]
            meanwhile()
            for task in as_completed(tasks):  # rngcheck: ignore[RNG006] results go by their paths
                yield task.result()
        except BrokenExecutor as error:
            raise UsageError("a worker process was killed; try fewer with --jobs") from error
        except BaseException:
            for child in active_children():
                child.kill()
            # The pool would wait for the rest of a half-sent result while this end is open.
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
            raise


class _Lane:
    """One process's way through the batches. Neighbouring files need the same summaries."""

    def __init__(self, setup: Setup, batches: list[Sequence[str]], claims: Any) -> None:
        self.worker = Worker(setup)
        self._batches = batches
        self._claims = claims
        self._next = 0

    def claim(self) -> Sequence[str]:
        """Take the next batch, or else begin anew halfway through the longest free stretch."""
        with self._claims.get_lock():
            claims = self._claims.raw
            if claims[self._next : self._next + 1] != _FREE:
                stretches = re.finditer(re.escape(_FREE) + b"+", claims)
                self._next = sum(max(stretches, key=lambda run: len(run[0])).span()) // 2
            self._claims[self._next] = _TAKEN
        self._next += 1
        return self._batches[self._next - 1]


def _start(*shared: Any) -> None:
    global _lane
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    _lane = _Lane(*shared)


def _run(method: Callable[[Worker, Sequence[str]], _T]) -> _T:
    return method(_lane.worker, _lane.claim())
