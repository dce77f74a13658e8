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

Left alone: `__hash__`, memo keys, the names of temporary files, and entropy used only because the
caller passed no seed. A security token must stay unpredictable: keep it out of compared output, or
suppress the finding. `--strict` adds a value that a private function or attribute hands to code
that cannot be followed. In a package it also adds what private classes and modules return or store,
what a private function stores, an `id()` or `hash()` that is not made into text, and `secrets` and
`urandom` outside a class that holds a seed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from rngcheck.analysis.events import ReadingUse
from rngcheck.analysis.exposure import is_internal
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.scratch import names_scratch
from rngcheck.analysis.syntax import last_name
from rngcheck.analysis.values import Reading
from rngcheck.findings import Finding, Kind
from rngcheck.project.symbols import Variable
from rngcheck.rules.readings import REACHES, telling_uses, trace_of
from rngcheck.rules.wording import finding, short

_REMEDIES = {
    "identity": "Use a counter, or a digest from `hashlib` or `zlib.crc32`.",
    "entropy": "Unless it is a security token, draw it from the seeded generator or use a counter.",
    "secret": "A token must stay unpredictable. Keep it out of compared output, or suppress this.",
}


def check(seen: Observations) -> Iterator[Finding]:
    for use in telling_uses(seen, partial(_counts, seen)):
        reading = use.reading
        message = (
            f"`{short(reading.api)}` differs in every process, and the value {REACHES[use.reach]}"
        )
        kind: Kind = "secret" if reading.role == "secret" else "entropy"
        yield finding(reading.site, "RNG008", kind, message, _REMEDIES[reading.role], trace_of(use))


def _counts(seen: Observations, use: ReadingUse) -> bool:
    reading, holder = use.reading, use.holder
    scopes = (reading.site.scope.name, use.site.scope.name)
    if reading.role not in _REMEDIES or "__hash__" in scopes:
        return False
    if use.reach == "seed" or reading.is_buried:
        return use.reach == "seed"
    is_identity = reading.role == "identity"
    places = [site for site in (reading.site, use.site) if site.scope.module is seen.module]
    is_scratch = any(map(names_scratch, places))
    if is_scratch or (use.reach != "output" and "__repr__" in scopes):
        return seen.options.strict and (reading.mixed or not is_identity)
    if seen.is_in_package and _is_a_key(seen, reading) and not seen.options.strict:
        return False
    if use.reach == "output":
        return reading.mixed or not (is_identity and seen.is_in_package) or seen.options.strict
    if use.reach not in ("returned", "stored"):
        return seen.options.strict and (reading.mixed or not is_identity)
    is_public = isinstance(holder, Variable) and not holder.name.startswith("_")
    if seen.is_followed(holder, reading.site) and not is_public:
        return False
    if seen.is_in_package and _stays_inside(seen, use):
        return seen.options.strict and (reading.mixed or not is_identity)
    if not is_identity:
        is_hidden = use.reach == "stored" and last_name(use.site.node).startswith("_")
        return (
            (holder is None and not is_hidden)
            or is_public
            or seen.is_for_importers(holder)
            or seen.options.strict
        )
    # An address or a hash is mostly a key. Text that shows one is meant to be seen.
    is_shown = reading.mixed and use.is_plain and "hash" not in scopes[0]
    is_handed_out = use.reach == "returned" and (holder is None or not seen.is_in_package)
    return is_shown and (is_public or is_handed_out)


def _stays_inside(seen: Observations, use: ReadingUse) -> bool:
    """What a private function stores as soon as it has read it is mostly an internal key."""
    scope = use.site.scope
    is_kept = use.reach == "stored" and scope.is_private and scope is use.reading.site.scope
    return is_kept or is_internal(seen.resolver, scope)


def _is_a_key(seen: Observations, reading: Reading) -> bool:
    """A library's secure bytes are keys and tokens, unless their class is one that takes a seed."""
    owner = reading.site.scope.owner
    is_secure = reading.role == "secret" or reading.api.endswith("random")
    return is_secure and not (owner and seen.roles.seed_attributes(owner))
