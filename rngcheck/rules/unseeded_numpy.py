"""A draw from NumPy's global state before it is seeded, or a NumPy generator with no seed.

Reported: a draw from `numpy.random`, unless `np.random.seed(x)` comes first in that function or at
the top level of that module; `default_rng`, `RandomState`, `SeedSequence` and the bit generators
with no seed, or with one that is known to be None.

```python
import numpy as np

def noise(n):
    return np.random.normal(size=n)  # RNG002

rng = np.random.default_rng()  # RNG002
```

Take a seed, and make the generator from it:

```python
import numpy as np

def noise(n, seed=None):
    return np.random.default_rng(seed).normal(size=n)
```

Left alone: an optional seed, as above; a fresh generator made only because the caller passed none;
annotations and `isinstance`. `seeded-globals = true` accepts global draws in a project that seeds
once at the start.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding
from rngcheck.rules.unseeded import check_state


def check(seen: Observations) -> Iterator[Finding]:
    return check_state(seen, "RNG002", "numpy", seeding_helps=True)
