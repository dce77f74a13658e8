"""The one pipeline: files and options in, findings out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rngcheck import cache
from rngcheck.errors import SourceError
from rngcheck.findings import FileResult
from rngcheck.options import AnalysisOptions
from rngcheck.project.ledger import Ledger

if TYPE_CHECKING:
    from rngcheck.workers import Worker


class Target(NamedTuple):
    path: str  # absolute
    options: AnalysisOptions
    text: str | None = None  # checked in place of the file: stdin, or flake8's lines


def analyse(
    targets: Sequence[Target],
    *,
    use_cache: bool = True,
    jobs: int | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> list[FileResult]:
    """Return a result for each target, in order. `on_progress` gets each count of files done."""
    projects: dict[AnalysisOptions, list[Target]] = {}
    for target in targets:
        projects.setdefault(target.options, []).append(target)
    results = {}
    for options, members in projects.items():
        for batch in _analyse_project(options, members, use_cache, jobs):
            results.update({result.path: result for result in batch})
            if on_progress is not None:
                on_progress(len(batch))
    return [results[target.path] for target in targets]


def _analyse_project(
    options: AnalysisOptions, targets: list[Target], use_cache: bool, jobs: int | None
) -> Iterator[list[FileResult]]:
    ledger = cache.load(options) if use_cache else Ledger()
    texts = {target.path: target.text for target in targets if target.text is not None}
    paths = sorted({target.path for target in targets})
    cached = {} if texts else ledger.findings
    yield [FileResult(path, cache.unpack(cached[path])) for path in paths if path in cached]
    missing = [path for path in paths if path not in cached]
    if not missing:
        return
    from rngcheck.workers import check_all

    for batch in check_all(missing, options, ledger, texts, jobs):
        checked = [result for result in batch if result.error is None]
        ledger.findings.update({result.path: cache.pack(result.findings) for result in checked})
        yield batch
    if use_cache and not texts:
        cache.save(options, ledger)


class Session:
    """Checks one file at a time for a caller that stays alive, keeping what it has learned.

    It reads the cache and leaves writing to the command.
    """

    def __init__(self) -> None:
        self._projects: dict[AnalysisOptions, tuple[Ledger, Worker]] = {}

    def check(self, target: Target) -> FileResult:
        from rngcheck.workers import Worker

        path, options, text = target
        if options not in self._projects:
            ledger = cache.load(options)
            self._projects[options] = (ledger, Worker(options, ledger, {}))
        ledger, worker = self._projects[options]
        if text is not None and text != _saved_text(path):
            worker = Worker(options, ledger, {path: text})
        elif path in ledger.findings:
            return FileResult(path, cache.unpack(ledger.findings[path]))
        return worker.check([path])[0][0]


def _saved_text(path: str) -> str | None:
    from rngcheck.project.source import read_source

    try:
        return read_source(path).text
    except SourceError:
        return None
