"""Halt mode: the ways in which a run can be unfit to compare."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from typing import NamedTuple

from rngcheck.verify.process import Ending
from rngcheck.verify.records import Records
from rngcheck.verify.settings import Workflow


class Fault(NamedTuple):
    name: str
    cause: str  # follows "run 2"


class Observed(NamedTuple):
    ending: Ending
    records: Records
    frames: int
    missing: list[str]  # declared outputs that the run did not write
    timeout: float
    most_mb: float


def first_fault(workflow: Workflow, seen: Observed) -> Fault | None:
    return next((f for f in _faults(workflow, seen) if f.name not in workflow.expect), None)


def _faults(workflow: Workflow, seen: Observed) -> Iterator[Fault]:
    code, overrun, _ = seen.ending
    if overrun == "flood":
        yield Fault("flood", f"produced more than {seen.most_mb:g} MB (`max-output-mb`)")
    elif overrun == "hang":
        yield Fault("hang", f"did not finish in {seen.timeout:g} s (--timeout)")
    elif code < 0:
        yield Fault("killed", f"was killed by signal {-code} ({signal.strsignal(-code)})")
    elif code not in workflow.expect_exit:
        expected = " or ".join(map(str, workflow.expect_exit))
        yield Fault("exit-code", f"exited with code {code}, not {expected}")
    if overrun == "stray-process":
        yield Fault("stray-process", "ended while a process that it started was still running")
    if code == 0:
        for detail in seen.records.details("", "crash"):
            yield Fault("crash", f"exited with code 0 after a crash: {detail}")
        for detail in seen.records.details("", "step-error"):
            yield Fault("step-error", f"exited with code 0, but {detail} and was swallowed")
    for pattern in seen.missing:
        yield Fault("missing-output", f"did not write {pattern}")
    if not seen.frames:
        yield Fault("no-frames", "printed and wrote nothing that can be compared")
