"""The one pipeline: files and options in, findings out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rngcheck.findings import FileResult
from rngcheck.options import AnalysisOptions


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
    raise NotImplementedError


class Session:
    """Checks one file at a time for a caller that stays alive, keeping what it has learned."""

    def check(self, target: Target) -> FileResult:
        raise NotImplementedError
