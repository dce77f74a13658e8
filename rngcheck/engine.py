"""The one pipeline: files and options in, findings out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rngcheck import cache
from rngcheck.findings import FileResult
from rngcheck.options import AnalysisOptions
from rngcheck.project.ledger import Ledger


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
    yield [cache.recall(ledger, path) for path in paths if path in cached]
    missing = [path for path in paths if path not in cached]
    if not missing:
        return
    from rngcheck.workers import Setup, check_all

    will_save = use_cache and not texts
    yield from check_all(missing, Setup(options, ledger, texts, will_save), jobs)
    if will_save:
        cache.save(options, ledger)
