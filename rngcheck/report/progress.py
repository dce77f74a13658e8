"""A progress bar on stderr, for runs at a terminal that turn out to be long."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.7


class ProgressBar:
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._start = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, files: int) -> None:
        self._done += files
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif self._is_worth_showing():
            self._show()

    def _is_worth_showing(self) -> bool:
        slow = time.monotonic() - self._start > _QUIET_SECONDS
        return slow and self._done < self._total and sys.stderr.isatty()

    def _show(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = (BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn())
        self._bar = Progress("Checking", *columns, console=Console(stderr=True), transient=True)
        self._bar.add_task("", total=self._total, completed=self._done)
        self._bar.start()
