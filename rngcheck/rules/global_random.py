"""A draw from the `random` module's global generator, or a generator with no seed.

Every import and library shares the global generator. Seeding it makes a run repeat only until some
other code draws from it, so its draws are reported whether it is seeded or not.

Reported: any draw from `random`, under any alias, called or only referred to; the module passed
as a generator; `Random()`, `SystemRandom()` and `.seed()` with no seed.

```python
import random

def spawn_point():
    return random.uniform(0, 100)  # RNG001
```

Make one generator from the run's seed, and pass it to whatever draws:

```python
from random import Random

def spawn_point(rng: Random):
    return rng.uniform(0, 100)
```

Left alone: `random.seed(x)`, `getstate` and `setstate`; a generator seeded right after it is made;
a fresh generator made only because the caller passed none. `seeded-globals = true` accepts global
draws in a project that seeds once at the start.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding
from rngcheck.rules.unseeded import check_state


def check(seen: Observations) -> Iterator[Finding]:
    return check_state(seen, "RNG001", "random", seeding_helps=False)
