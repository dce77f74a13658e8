"""RNG005 and RNG008 both follow a reading to the first use that makes it matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rngcheck.analysis.events import ReadingUse
from rngcheck.analysis.observations import Observations
from rngcheck.findings import Step
from rngcheck.rules.wording import step

# Most telling first.
REACHES = {
    "seed": "becomes a seed",
    "output": "reaches the output",
    "bound": "decides what runs",
    "returned": "is returned",
    "stored": "is stored",
    "escape": "is used",
}


def telling_uses(seen: Observations, counts: Callable[[ReadingUse], bool]) -> Iterator[ReadingUse]:
    uses = [use for _, use in seen.of(ReadingUse) if use.reading.site.scope.module is seen.module]
    uses.sort(key=lambda use: list(REACHES).index(use.reach))
    return iter({use.reading.site: use for use in reversed(uses) if counts(use)}.values())


def trace_of(use: ReadingUse) -> tuple[Step, ...]:
    if use.site is use.reading.site:
        return ()
    return (step(use.reading.site, "read here"), step(use.site, f"it {REACHES[use.reach]}"))
