"""One run over a set of files: the engine's findings, passed through the policy."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rngcheck import engine
from rngcheck.config import Config, Settings
from rngcheck.errors import SourceError
from rngcheck.findings import FileResult, Finding
from rngcheck.policy.filter import Filtered, apply_policy
from rngcheck.project.source import NOTEBOOK_SUFFIX, Sources

if TYPE_CHECKING:
    from rngcheck.policy.baseline import Baseline, Entry


class Check(NamedTuple):
    checked: list[str]
    errors: dict[str, str]  # why each other file was not checked
    findings: list[Finding]
    baselined: list[Finding]
    stale: dict[str, list[Entry]]  # by the baseline's path


class Checker:
    def __init__(self, config: Config, *, use_cache: bool = True, jobs: int | None = None) -> None:
        self.config = config
        self.sources = Sources()
        self._use_cache = use_cache
        self._jobs = jobs
        self._baselines: dict[str, Baseline] = {}

    def check(
        self,
        paths: Sequence[str],
        in_memory: Collection[str] = (),
        on_progress: Callable[[int], None] | None = None,
    ) -> Check:
        """For the paths `in_memory`, check what `sources` holds rather than the file."""
        check = Check([], {}, [], [], {})
        targets = []
        for path in paths:
            settings = self.config.for_file(path)
            self._baseline(settings)  # a bad one fails before the slow part
            try:
                text = self.sources.source(path).text if path in in_memory else None
                targets.append(engine.Target(path, settings.options, text))
            except SourceError as error:
                check.errors[path] = str(error)
        results = engine.analyse(
            targets, use_cache=self._use_cache, jobs=self._jobs, on_progress=on_progress
        )
        for result in results:
            try:
                self._add(check, result)
            except SourceError as error:
                check.errors[result.path] = str(error)
        for path, baseline in self._baselines.items():
            check.stale.setdefault(path, []).extend(baseline.of_deleted_files())
        return check

    def filter(self, result: FileResult, sources: Sources) -> Filtered:
        if result.error is not None:
            raise SourceError(_in_users_terms(result.path, result.error, sources))
        settings = self.config.for_file(result.path)
        selected = settings.codes_for(result.path)
        return apply_policy(result, selected, self._baseline(settings), sources)

    def _add(self, check: Check, result: FileResult) -> None:
        filtered = self.filter(result, self.sources)
        check.checked.append(result.path)
        check.findings.extend(filtered.reported)
        check.baselined.extend(filtered.baselined)
        if filtered.stale and (baseline := self.config.for_file(result.path).baseline):
            check.stale.setdefault(baseline, []).extend(filtered.stale)

    def _baseline(self, settings: Settings) -> Baseline | None:
        if settings.baseline is None:
            return None
        if settings.baseline not in self._baselines:
            from rngcheck.policy.baseline import Baseline

            self._baselines[settings.baseline] = Baseline.read(settings.baseline)
        return self._baselines[settings.baseline]


def _in_users_terms(path: str, cause: str, sources: Sources) -> str:
    """The engine counts a notebook's lines through all of its cells."""
    named = re.search(r"at line (\d+)", cause)
    if not named or not path.endswith(NOTEBOOK_SUFFIX):
        return cause
    origin = sources.source(path).cell_lines[: int(named[1])][-1]
    return cause.replace(named[0], f"in cell {origin.cell}, line {origin.line}", 1)
