"""What one `--verify` found."""

from __future__ import annotations

from typing import NamedTuple

from rngcheck.findings import Finding
from rngcheck.verify.attribution import Attribution
from rngcheck.verify.runner import Bench, Run
from rngcheck.verify.soak import Soak
from rngcheck.verify.verdicts import Verdict


class Lane(NamedTuple):
    """One workflow's command, or its shadow."""

    soak: Soak
    attribution: Attribution | None
    baseline: Run  # its own first run; for a shadow, that of the command which it shadows

    @property
    def compared(self) -> list[Run]:
        return [run for run in self.soak.runs if not run.fault and run is not self.baseline]

    @property
    def diverged(self) -> list[Run]:
        return [run for run in self.compared if run.output.digest != self.baseline.output.digest]


class Result(NamedTuple):
    bench: Bench
    lanes: list[Lane]
    verdicts: dict[Finding, Verdict]

    @property
    def exit_code(self) -> int:
        if any(lane.soak.halted for lane in self.lanes):
            return 2
        return int(any(lane.diverged for lane in self.lanes))

    @property
    def verdict(self) -> str:
        return "FAIL" if self.exit_code else "PASS"

    @property
    def runs(self) -> list[Run]:
        return [run for lane in self.lanes for run in lane.soak.runner.runs]
