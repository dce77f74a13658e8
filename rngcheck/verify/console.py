"""Progress and the summary, on stderr, so that stdout holds only the findings."""

from __future__ import annotations

import shlex
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from rngcheck.report.terminal import Piece, note, visible
from rngcheck.verify.runner import Run
from rngcheck.verify.settings import Settings, Workflow


class Progress:
    """A line that is rewritten at a terminal. In a log, one line for each phase."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._console = Console(stderr=True)
        self._status = self._console.status("")
        self._phase: object = None

    def announce(self, workflow: Workflow) -> None:
        self.stop()
        runs = self._settings.runs
        note(
            f"running `{shlex.join(workflow.command)}` {runs} to {runs + 2} times, and up to "
            f"{self._settings.max_runs} more if its output varies; files are put back after each"
        )

    def show(self, run: Run) -> None:
        doing = {
            "plain": f"plain run {run.number} of {self._settings.runs}",
            "stress": f"run {run.number}, with orders and the date changed",
            "search": f"the output varies; run {run.number} searches for the cause",
        }[run.purpose]
        if self._console.is_interactive:
            self._status.update(Text(f"{run.workflow}: {doing}"))
            self._status.start()
        elif self._phase != (run.workflow, run.purpose) and run.purpose == "search":
            note(f"{run.workflow}: the output varies; searching for the cause")
        self._phase = (run.workflow, run.purpose)

    def stop(self) -> None:
        self._status.stop()


def print_lines(lines: Iterable[Piece]) -> None:
    console = Console(stderr=True)
    for line, style in lines:
        console.print(Text(visible(line), style), soft_wrap=True)
