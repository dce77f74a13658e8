"""What the rules share in building a finding."""

from __future__ import annotations

from rngcheck.analysis.events import HeldSeed
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.syntax import Site
from rngcheck.findings import Finding, Fix, Kind, Step
from rngcheck.project.modules import Scope


def finding(
    site: Site,
    code: str,
    kind: Kind,
    message: str,
    remedy: str,
    trace: tuple[Step, ...] = (),
    fix: Fix | None = None,
) -> Finding:
    scope = site.scope
    return Finding(
        scope.module.path, site.span, code, kind, message, remedy, scope.qualified_name, trace, fix
    )


def step(site: Site, label: str) -> Step:
    return Step(site.scope.module.path, site.span, label)


def short(api: str) -> str:
    """Return a library's name for something as people write it."""
    return api.removeprefix("builtins.").replace("datetime.date", "date", 1)


def shared_generator(
    seen: Observations, scope: Scope, held: tuple[HeldSeed, ...] = (), family: str = ""
) -> str:
    """Name the generator that code in this scope should use."""
    generators = [seed for seed in held if seed.family != "int"]
    if scope.owner and not generators:
        provided = seen.roles.shared_generators(scope.owner)
        generators = [seed._replace(expression=f"self.{seed.expression}") for seed in provided]
    if scope.owner and seen.roles.is_agent(scope.owner):
        own = {f"self.{name}" for name in scope.owner.writers}
        generators = [seed for seed in generators if seed.expression not in own]
    generators.sort(key=lambda seed: not seed.family.startswith(family))
    names = [seed.expression for seed in generators] or seen.options.shared_generators
    return f"`{names[0]}`" if names else "one seeded generator that the world owns"
