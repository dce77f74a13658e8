"""The soak: plain runs compared with the first, then runs that luck cannot get through."""

from __future__ import annotations

from rngcheck.verify.frames import Position
from rngcheck.verify.records import Records
from rngcheck.verify.runner import Run, Runner, Variation
from rngcheck.verify.shim.protocol import FORWARD, REVERSED


class Soak:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.runs: list[Run] = []
        self.differing: set[Position] = set()
        self._stresses = [REVERSED, FORWARD]

    def run(self) -> None:
        while len(self.runs) < self.runner.bench.settings.runs and not self.halted:
            self._add(self.runner.run("plain", Variation()))
        still_agree = self.is_watched and self.stress() and not self.differing
        if still_agree and self.records().keys_with("varies"):
            self.stress()

    def stress(self) -> bool:
        """Add the next stress run. Return whether there was one, and it was healthy."""
        if not self._stresses or self.halted:
            return False
        classes = tuple(self.records().details("", "address-hashed"))
        variation = Variation("stress", self._stresses.pop(0), classes=classes)
        self._add(self.runner.run("stress", variation))
        return not self.halted

    @property
    def halted(self) -> Run | None:
        return next((run for run in self.runs if run.fault), None)

    @property
    def is_watched(self) -> bool:
        """Whether the shim checked in."""
        return all(run.records.has("", "started") for run in self.runs)

    def records(self) -> Records:
        return Records.merged(run.records for run in self.runs)

    def unsteady(self, *more: Run) -> tuple[str, ...]:
        """Return the sites that saw the same items in another order, or another fallback seed."""
        runs = [run.records for run in (*self.runs, *more)]
        merged = Records.merged(runs)
        found = [
            key
            for key in merged.keys_with("fell-back")
            if len({frozenset(run.details(key, "fell-back")) for run in runs}) > 1
        ]
        return (*found, *(key for key in merged.keys_with("walked") if _was_reordered(key, runs)))

    def _add(self, run: Run) -> None:
        self.runs.append(run)
        if not run.fault:
            differences = self.runs[0].output.differences(run.output)
            self.differing.update(difference.position for difference in differences)


def _was_reordered(key: str, runs: list[Records]) -> bool:
    first_seen: dict[object, set[int]] = {}
    for run in runs:
        orders: dict[object, set[int]] = {}
        for contents, order, _ in run.details(key, "walked"):
            orders.setdefault(contents, set()).add(order)
        if any(first_seen.setdefault(name, seen).isdisjoint(seen) for name, seen in orders.items()):
            return True
    return False
