"""A value that differs in every process and reaches a seed or the output.

Reported: `uuid1`, `uuid4`, `os.urandom`, `secrets`, `os.getpid`, `id()`, and `hash()` of text or
objects. Python salts the hashes of strings anew in each process.

```python
import uuid
from random import Random

def cohort(name):
    rng = Random(hash(name))  # RNG008
    return {"id": uuid.uuid4().hex, "size": rng.randint(1, 9)}  # RNG008
```

Seed with the text itself or a digest of it, and draw identifiers from the generator:

```python
import uuid
from random import Random

def cohort(name):
    rng = Random(name)
    return {"id": uuid.UUID(int=rng.getrandbits(128)).hex, "size": rng.randint(1, 9)}
```

Left alone: `__hash__`, memo keys, and entropy used only because the caller passed no seed. A
security token must stay unpredictable: keep it out of compared output, or suppress the finding.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.events import ReadingUse
from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding, Kind
from rngcheck.project.symbols import Variable
from rngcheck.rules.readings import REACHES, telling_uses, trace_of
from rngcheck.rules.wording import finding, short

_REMEDIES = {
    "identity": "Use a counter, or a digest from `hashlib` or `zlib.crc32`.",
    "entropy": "Unless it is a security token, draw it from the seeded generator or use a counter.",
    "secret": "A token must stay unpredictable. Keep it out of compared output, or suppress this.",
}
_DEBUGGING_AIDS = ("__repr__", "__hash__")


def check(seen: Observations) -> Iterator[Finding]:
    def counts(use: ReadingUse) -> bool:
        reading, holder = use.reading, use.holder
        if reading.role not in _REMEDIES or reading.site.scope.name == "__hash__":
            return False
        if use.reach in ("seed", "output"):
            return True
        if use.reach not in ("returned", "stored") or reading.site.scope.name in _DEBUGGING_AIDS:
            return seen.options.strict and (reading.mixed or reading.role != "identity")
        is_public = isinstance(holder, Variable) and not holder.name.startswith("_")
        if seen.is_followed(holder, reading.site) and not is_public:
            return False
        return reading.role != "identity" or (
            reading.mixed and (is_public or use.reach == "returned")
        )

    for use in telling_uses(seen, counts):
        reading = use.reading
        message = (
            f"`{short(reading.api)}` differs in every process, and the value {REACHES[use.reach]}"
        )
        kind: Kind = "secret" if reading.role == "secret" else "entropy"
        yield finding(reading.site, "RNG008", kind, message, _REMEDIES[reading.role], trace_of(use))
