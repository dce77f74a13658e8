"""The engine for a caller that stays alive and asks about one file at a time, as flake8 does."""

from __future__ import annotations

from rngcheck import cache
from rngcheck.engine import Target
from rngcheck.errors import SourceError
from rngcheck.findings import FileResult
from rngcheck.options import AnalysisOptions
from rngcheck.project.source import read_source
from rngcheck.workers import Setup, Worker


class Session:
    """It reads the cache, and keeps what it learns beyond that to itself."""

    def __init__(self) -> None:
        self._projects: dict[AnalysisOptions, _Project] = {}

    def check(self, target: Target) -> FileResult:
        project = self._projects.get(target.options)
        # A file that comes round again belongs to a new run, and anything may have changed.
        if project is None or target.path in project.checked:
            project = self._projects[target.options] = _Project(target.options)
        return project.check(target.path, target.text)


class _Project:
    def __init__(self, options: AnalysisOptions) -> None:
        self.checked: set[str] = set()
        self._options = options
        self._ledger = cache.load(options)
        self._worker = Worker(Setup(options, self._ledger, {}), owns_process=False)

    def check(self, path: str, text: str | None) -> FileResult:
        self.checked.add(path)
        if text is not None and text != _saved_text(path):
            unsaved = Worker(Setup(self._options, self._ledger, {path: text}), owns_process=False)
            return unsaved.check([path])[0][0]
        if path in self._ledger.findings:
            return cache.recall(self._ledger, path)
        return self._worker.check([path])[0][0]


def _saved_text(path: str) -> str | None:
    try:
        return read_source(path).text
    except SourceError:
        return None
