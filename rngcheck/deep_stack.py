"""Room for recursion: Python's parser, LibCST's and the analysis all recurse on nested code."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_STACK_BYTES = 255 * 1024 * 1024  # the most that Windows grants
_RECURSION_LIMIT = 100_000
_FIRST_FRAME_SLOTS = 2**17
_T = TypeVar("_T")


def on_deep_stack(job: Callable[[], _T], owns_process: bool = True) -> _T:
    """Run a job on a thread with a large stack, without the cycle collector.

    The analysis keeps nearly all that it allocates, so collecting only costs time. In another
    program's process, that program's garbage must still be collected afterwards.
    """
    results: list[_T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(job())
        except BaseException as error:
            errors.append(error)

    # CPython keeps frames in 16 KB chunks, and maps and unmaps one whenever a call crosses an edge.
    # A first frame this large gets a chunk with room for the rest, which saves a tenth of the time.
    run.__code__ = run.__code__.replace(co_stacksize=_FIRST_FRAME_SLOTS)
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    size = threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.disable()
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
    finally:
        threading.stack_size(size)
    thread.join()
    sys.setrecursionlimit(limit)
    if owns_process:
        gc.freeze()
    if collecting:
        gc.enable()
    if errors:
        raise errors[0]
    return results[0]
