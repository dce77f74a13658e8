"""A generator made by or for each agent.

Unseeded, it makes every run differ. With a constant seed, every agent draws the same numbers. With
a seed of its own, the run's one seed no longer decides the run.

An agent is a class named or derived from `*Agent`, one with a base in `agent-bases`, or one whose
`step()` works on a world that it is given or holds. The class that owns the world is not one.

```python
from random import Random

class TraderAgent:
    def __init__(self):
        self.rng = Random(42)  # RNG003
```

Let the world own the generator:

```python
class TraderAgent:
    def __init__(self, model):
        self.rng = model.rng
```

Left alone: streams from NumPy's `spawn`, which are independent and follow from one seed.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding
from rngcheck.rules.wording import finding, step


def check(seen: Observations) -> Iterator[Finding]:
    for site, (agent, stream) in seen.per_agent.items():
        provided = [f"`self.{seed.expression}`" for seed in seen.roles.shared_generators(agent)]
        shared = provided[0] if provided else "the world's"
        message = f"each `{agent.name}` gets a generator of its own; use {shared}"
        remedy = f"Share {shared} generator, or give each agent a stream from `spawn`."
        trace = () if stream.site is site else (step(stream.site, "the generator is made here"),)
        yield finding(site, "RNG003", "generator", message, remedy, trace)
