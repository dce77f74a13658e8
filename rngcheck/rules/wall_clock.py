"""A reading of the wall clock that can reach the output, or a timestamp hidden in an archive.

Reported: `time.time`, `datetime.now` and their kin; calls that default to now, such as
`time.strftime("%F")`; gzip headers and zip or tar members with no fixed time. A stopwatch
(`perf_counter`, `monotonic`) counts only when it reaches output or a seed, or bounds the work.

```python
import gzip
import time

def save(path, rows):
    with gzip.open(path, "wt") as out:  # RNG005
        out.write(f"{time.time()} {rows}")  # RNG005
```

Take the time as an input, and fix the archive's own:

```python
import gzip

def save(path, rows, now):
    with gzip.GzipFile(path, "wb", mtime=0) as out:
        out.write(f"{now} {rows}".encode())
```

Left alone: a reading that reaches only logging or standard error; a fallback behind
`SOURCE_DATE_EPOCH`; the branch taken when a `reproducible` or `deterministic` switch is off.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.events import ReadingUse, Stamp
from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding
from rngcheck.rules.readings import REACHES, telling_uses, trace_of
from rngcheck.rules.wording import finding, short


def check(seen: Observations) -> Iterator[Finding]:
    def counts(use: ReadingUse) -> bool:
        if use.reading.role == "stopwatch":
            return use.reach in ("seed", "output", "bound")
        return use.reading.role == "clock" and not seen.is_followed(use.holder, use.reading.site)

    for use in telling_uses(seen, counts):
        reads = "measures real time" if use.reading.role == "stopwatch" else "reads the wall clock"
        message = f"`{short(use.reading.api)}` {reads}, and the value {REACHES[use.reach]}"
        remedy = {
            "seed": "Take the seed as an input, and record it.",
            "bound": "Bound the work by a count of steps, or take the time as an input.",
        }.get(use.reach, "Use the simulation's own clock, or take the time as an input.")
        yield finding(use.reading.site, "RNG005", "clock", message, remedy, trace_of(use))
    for _, stamp in seen.of(Stamp):
        message = f"`{stamp.api.name}` writes a real timestamp into the archive"
        if stamp.api.argument and not stamp.api.accepts:
            remedy = f"Fix the time through `{stamp.api.argument}=`."
        else:
            remedy = "Give each header a fixed time, through the call that takes one."
        yield finding(stamp.site, "RNG005", "stamp", message, remedy)
