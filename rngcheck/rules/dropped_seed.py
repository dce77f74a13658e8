"""A seed that does not reach the code that draws.

Reported:

- a library call that draws and is given no seed, unless the global state that it falls back on
  has been seeded, as for RNG002;
- a call that leaves out a project function's optional seed or generator while the caller holds
  one, if that function then draws from something else;
- a seed parameter that is never used, if the function draws or its script passes it one;
- `seed or ...` and `if seed:`, which treat the seed 0 as no seed.

```python
import networkx as nx
from random import Random

def wealth(n, seed=None):
    rng = Random(seed or None)  # RNG007
    return [rng.random() for _ in range(n)]

def town(n, seed):
    roads = nx.erdos_renyi_graph(n, 0.2)  # RNG007
    return roads, wealth(n), Random(seed)  # RNG007
```

Pass the seed or the generator all the way down:

```python
import networkx as nx
from random import Random

def wealth(n, rng):
    return [rng.random() for _ in range(n)]

def town(n, seed):
    rng = Random(seed)
    return nx.erdos_renyi_graph(n, 0.2, seed=rng), wealth(n, rng)
```

Left alone: a call whose other arguments switch its draws off.

Left to `--strict`: a draw from a global state that another method of the class seeds; a torch draw
outside a script with no seed at hand, because a torch program seeds once for all its modules; an
estimator that is not seen to be fitted, or whose owner clones and seeds it; a Gymnasium space that
is only made; a bare `reset()`; a retry after `TypeError`; and any other unused seed parameter. In a
package, also:

- a draw from a global state that a class of the module, or a helper that it imports, seeds;
- a draw with no seed at hand, if any module of the package but its tests seeds that global state,
  if it is in a demo or a benchmark, or if its object is a parameter or may be a framework's;
- a torch draw in a function that takes no seed, if some module of the package seeds torch;
- a sample of an observation space, and `rvs()` on an unknown object in code that holds a seed;
- a seed that is omitted at the top of a module, or is not seen to reach a draw;
- an object that draws nothing while it is made, and is then given a seed, listed with others, or
  kept without a method being called on it;
- `seed or 42` and `seed or self.seed`, which still repeat, and `if seed:` in a function that is
  not seen to draw.
"""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis import events
from rngcheck.analysis.fallbacks import fallbacks, unseeded_draws
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.syntax import called_name
from rngcheck.analysis.vocabulary import is_seed_or_generator, mentions_randomness
from rngcheck.catalog.schema import Api
from rngcheck.findings import Finding, Step
from rngcheck.project.modules import Scope
from rngcheck.rules import fixes
from rngcheck.rules.seed_evidence import AnyDraw, Doubts
from rngcheck.rules.wording import finding, step

_OTHER_RULES = ("random", "numpy")


def check(seen: Observations) -> Iterator[Finding]:
    doubts = None if seen.options.strict else Doubts(seen)
    yield from _library_draws(seen, doubts)
    yield from _omissions(seen, doubts)
    yield from _unused(seen)
    for scope, falsy in seen.of(events.FalsySeed):
        if doubts and doubts.about_zero(scope, falsy):
            continue
        written = f"if {falsy.expression}" if falsy.is_test else f"{falsy.expression} or ..."
        message = f"`{written}` treats the seed 0 as no seed"
        remedy = f"Test `{falsy.expression} is None`."
        yield finding(falsy.site, "RNG007", "falsy-seed", message, remedy)


def _library_draws(seen: Observations, doubts: Doubts | None) -> Iterator[Finding]:
    draws: list[tuple[Scope, AnyDraw]] = [
        *((s, d) for s, d in seen.of(events.GlobalDraw) if d.api.state not in _OTHER_RULES),
        *((s, d) for s, d in seen.of(events.LibraryDraw) if not d.excused),
    ]
    for scope, draw in draws:
        api = draw.api
        if api.if_held and not _was_given_a_seed(seen, scope, api):
            continue
        if seen.is_seeded(api.state, scope, draw) or not seen.may_draw(api):
            continue
        if doubts and doubts.about_draw(scope, draw):
            continue
        held = next((seed for seed in draw.held if seed.family in api.accepts), None)
        if api.argument:
            advice = f"pass `{api.argument}={held.expression if held else '...'}`"
        else:
            advice = "seed its generator first"
        message = f"`{api.name.removesuffix('.*')}` draws and is given no seed; {advice}"
        fix = fixes.pass_seed(draw.site, api.argument, held, not seen.seeds_somewhere(api.state))
        remedy = f"{advice[0].upper()}{advice[1:]}."
        yield finding(draw.site, "RNG007", "library-draw", message, remedy, fix=fix)


def _was_given_a_seed(seen: Observations, scope: Scope, api: Api) -> bool:
    """Say whether a parameter holds a seed that reaches no generator."""
    seeds = filter(is_seed_or_generator, scope.block.parameters)
    if api.name.endswith(".__init__"):
        makes = events.NewGenerator | events.Seeding
        return any(seeds) and not any(isinstance(e, makes) for e in seen.events_in(scope))
    return any(name not in scope.block.names for name in seeds)


def _omissions(seen: Observations, doubts: Doubts | None) -> Iterator[Finding]:
    callers = {call.callee: call for _, call in seen.of(events.Call) if call.held}
    # A private helper that was never offered its caller's seed drops it just the same.
    helpers = [callee for callee in callers if callee.is_private and callee.module is seen.module]
    in_helpers = [(helper, event) for helper in helpers for event in seen.events_in(helper)]
    for scope, omission in (*seen.of(events.OmittedSeed), *in_helpers):
        if not isinstance(omission, events.OmittedSeed):
            continue
        caller = callers.get(scope) if scope.is_private and not omission.held else None
        held = omission.held or (caller.held if caller else ())
        if not held:
            continue
        owner = omission.callee.owner
        if owner and not seen.may_draw(seen.roles.with_role(owner, "library-draw")):
            continue
        if doubts and doubts.about_omission(omission):
            continue
        states = fallbacks(seen, omission)
        states = [
            pair for pair in states if not (doubts and doubts.about_fallback(scope, omission, pair))
        ]
        causes = [site for state, site in states if not seen.is_seeded(state, scope, omission)]
        if not causes:
            continue
        callee, name = omission.callee, omission.parameter
        called = called_name(omission.site.node) or callee.name
        same = [s for s in omission.held if s.expression.rpartition(".")[2].strip("_") == name]
        seed = (same or held)[0]
        message = (
            f"`{called}` is called without its `{name}`, though `{seed.expression}` is at hand"
        )
        trace: tuple[Step, ...] = (
            step(omission.site, f"`{name}` is left out"),
            step(causes[0], "so this is unseeded"),
        )
        if caller is not None:
            trace = (step(caller.site, f"`{seed.expression}` is held here"), *trace)
        fix = fixes.pass_seed(omission.site, name, same[0] if same else None)
        remedy = f"Pass `{name}` on from `{seed.expression}`."
        yield finding(omission.site, "RNG007", "omitted-seed", message, remedy, trace, fix)


def _unused(seen: Observations) -> Iterator[Finding]:
    for scope, unused in seen.of(events.UnusedSeed):
        if any(map(mentions_randomness, scope.block.decorators)):
            continue  # the decorator may be what uses it
        cause = next((site for _, site in unseeded_draws(seen, scope)), None)
        uses = events.NewGenerator | events.Draw
        matters = any(isinstance(event, uses) for event in seen.events_in(scope))
        matters = matters or (not seen.is_in_package and _is_handed(seen, scope, unused.name))
        if cause or matters or (seen.options.strict and scope.block.names + scope.block.own):
            message = f"the parameter `{unused.name}` is never used"
            trace = (step(cause, "this draws without it"),) if cause else ()
            remedy = "Make the generator from it, or pass it to what draws."
            yield finding(unused.site, "RNG007", "unused-seed", message, remedy, trace)


def _is_handed(seen: Observations, function: Scope, parameter: str) -> bool:
    """A method may take a seed only to fit an interface. A function that is handed one does not."""
    callers = [scope for scope in seen.module.scopes if function.name in scope.block.names]
    calls = [e for scope in callers for e in seen.events_in(scope) if isinstance(e, events.Call)]
    return any(call.callee is function and parameter in call.passed for call in calls)
