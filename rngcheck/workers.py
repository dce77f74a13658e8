"""Check files that the cache cannot answer, in this process or in a pool."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rngcheck.deep_stack import on_deep_stack
from rngcheck.findings import FileResult
from rngcheck.options import AnalysisOptions
from rngcheck.project.files import Files
from rngcheck.project.ledger import Ledger

if TYPE_CHECKING:
    from rngcheck.inspection import Inspector

# A process is worth starting for this much source.
_BYTES_PER_PROCESS = 150_000
_BATCHES_PER_PROCESS = 32
_T = TypeVar("_T")


class Setup(NamedTuple):
    options: AnalysisOptions
    known: Ledger
    texts: Mapping[str, str]
    will_save: bool = False


class Worker:
    """One process's view of a project. Each call also returns what it has newly learned."""

    def __init__(self, setup: Setup, owns_process: bool = True) -> None:
        self._options = setup.options
        self._owns_process = owns_process
        self._files = Files(setup.known, setup.texts, setup.will_save)
        self._inspector: Inspector | None = None

    def outline(self, paths: Sequence[str]) -> tuple[list[None], Ledger]:
        return self._each(self._files.prepare, paths)

    def check(self, paths: Sequence[str]) -> tuple[list[FileResult], Ledger]:
        if self._inspector is None:
            from rngcheck.inspection import Inspector

            skipping = not os.environ.get("RNGCHECK_NO_SKIPPING")
            self._inspector = Inspector(self._files, self._options, skipping)
        return self._each(self._inspector.check, paths)

    def _each(self, job: Callable[[str], _T], paths: Sequence[str]) -> tuple[list[_T], Ledger]:
        results = on_deep_stack(lambda: [job(path) for path in paths], self._owns_process)
        learned, self._files.learned = self._files.learned, Ledger()
        return results, learned


def check_all(paths: Sequence[str], setup: Setup, jobs: int | None) -> Iterator[list[FileResult]]:
    """Yield results batch by batch, adding to the ledger what is learned on the way."""
    ledger = setup.known
    ledger.give_bits(paths)
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    processes = min(
        jobs or _usable_cores(), len(paths), len(paths) if jobs else size // _BYTES_PER_PROCESS
    )
    if processes > 1:
        from rngcheck.pool import in_pool

        # Outlines first, so that no two processes outline the same import.
        missing = [path for path in paths if path not in ledger.outlines]
        load = partial(import_module, "rngcheck.inspection")  # once, for all forked processes
        for _, learned in in_pool(
            Worker.outline, setup, _batches(missing, processes), processes, load
        ):
            ledger.absorb(learned)
        batches = in_pool(Worker.check, setup, _batches(paths, processes), processes)
    else:
        batches = map(Worker(setup).check, _batches(paths, 1))
    for results, learned in batches:  # rngcheck: ignore[RNG006] results go by their paths
        ledger.absorb(learned)
        yield results


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(paths: Sequence[str], processes: int) -> list[Sequence[str]]:
    size = -(-len(paths) // (processes * _BATCHES_PER_PROCESS)) or 1
    return [paths[start : start + size] for start in range(0, len(paths), size)]
