"""Run a worker's method over batches of files in several processes."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import active_children
from typing import Any, TypeVar

from rngcheck.errors import UsageError
from rngcheck.workers import Worker

_T = TypeVar("_T")
_worker: Worker


def in_pool(
    method: Callable[[Worker, Sequence[str]], _T],
    state: tuple[Any, ...],
    batches: list[Sequence[str]],
    processes: int,
) -> Iterator[_T]:
    if not batches:
        return
    with ProcessPoolExecutor(processes, initializer=_start, initargs=state) as pool:
        try:
            yield from pool.map(_run, [method] * len(batches), batches)
        except BrokenExecutor as error:
            raise UsageError("a worker process was killed; try fewer with --jobs") from error
        except BaseException:
            for child in active_children():
                child.kill()
            raise


def _start(*state: Any) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    _worker = Worker(*state)


def _run(method: Callable[[Worker, Sequence[str]], _T], batch: Sequence[str]) -> _T:
    return method(_worker, batch)
