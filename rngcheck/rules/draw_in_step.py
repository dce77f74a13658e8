"""A draw in `step()`, or in anything that it calls, from a generator other than the shared one.

A step should be decided by the world's state and the world's one generator. A global, private,
module-level, fresh or reseeded generator is state that the world's seed does not cover.

```python
import random

class Walker:
    def step(self, state):
        self.x = self.stride()

    def stride(self):
        return random.uniform(-1, 1)  # RNG001, RNG004
```

Draw from the generator that the world owns:

```python
class Walker:
    def step(self, state):
        self.x = state.rng.uniform(-1, 1)
```

Shared are `state.rng`, Mesa's `self.random`, `self.rng` and `self.model.*`, Gymnasium's
`self.np_random`, an owner's own seeded generator, their aliases, and whatever `shared-generators`
lists. `step-methods` names the methods. `--strict` reports every draw that a step reaches.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis.observations import Observations
from rngcheck.analysis.steps import SHARED, step_draws
from rngcheck.findings import Finding
from rngcheck.rules.wording import finding, shared_generator, step


def check(seen: Observations) -> Iterator[Finding]:
    for draw in step_draws(seen):
        sites = [*(call.site for call in draw.chain), draw.site]
        here = [site for site in sites if site.scope.module is seen.module]
        if not here or (draw.generator == SHARED and not seen.options.strict):
            continue
        names = [draw.step.qualified_name, *(call.callee.name for call in draw.chain)]
        chain = " -> ".join(f"{name}()" for name in names)
        trace = [step(call.site, f"calls `{call.callee.qualified_name}`") for call in draw.chain]
        if draw.made_at is not None:
            trace.insert(0, step(draw.made_at, "the generator is made here"))
        trace += [step(draw.site, "draws")] if trace else []
        message = f"`{chain}` draws from {draw.generator}"
        if draw.generator == SHARED:
            remedy = "Spend randomness while building the population, and keep the step pure."
        else:
            generator = shared_generator(seen, draw.step)
            message, remedy = f"{message}; use {generator}", f"Draw from {generator}."
        yield finding(here[-1], "RNG004", "step-draw", message, remedy, tuple(trace))
