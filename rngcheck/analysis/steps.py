"""The draws that each step method can reach, and whose generator each one uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rngcheck.analysis import events
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.syntax import Site
from rngcheck.analysis.values import Stream
from rngcheck.project.modules import Scope

_LONGEST_CHAIN = 8
SHARED = "the shared generator"


class StepDraw(NamedTuple):
    step: Scope
    cls: Scope | None
    chain: tuple[events.Call, ...]
    site: Site
    generator: str  # in words
    made_at: Site | None


def step_draws(seen: Observations) -> Iterator[StepDraw]:
    for scope in seen.module.scopes:
        if scope.owner is None and seen.roles.is_step(scope):
            yield from _reached_from(seen, scope, None)
        elif scope.is_class:
            members = seen.resolver.members(scope)
            for name in seen.options.step_methods:
                step = members.get(name, (None,))[0]
                if isinstance(step, Scope) and step.is_function:
                    yield from _reached_from(seen, step, scope)


def _reached_from(seen: Observations, step: Scope, cls: Scope | None) -> Iterator[StepDraw]:
    # `self.hook()` means the stepped class's own hook, for as long as the calls stay on `self`.
    queue: list[tuple[Scope, tuple[events.Call, ...], bool]] = [(step, (), True)]
    visited = {step}
    for scope, chain, on_self in queue:
        for event in seen.events_in(scope):
            if isinstance(event, events.Call) and len(chain) < _LONGEST_CHAIN:
                stays = on_self and event.on_self
                is_hook = stays and event.callee.name != scope.name
                callee = _overridden(seen, cls, event.callee) if is_hook else event.callee
                is_other_step = seen.roles.is_step(callee) and callee.owner not in _lineage(
                    seen, cls
                )
                if callee not in visited and not is_other_step:
                    visited.add(callee)
                    queue.append((callee, (*chain, event._replace(callee=callee)), stays))
    for scope, chain, _ in queue:
        reseeded: set[Stream] = set()
        for event in seen.events_in(scope):
            if isinstance(event, events.Seeding) and event.seeding in ("seeded", "none"):
                reseeded.update(event.streams)
            elif isinstance(event, events.GlobalDraw | events.LibraryDraw):
                if not _is_accepted(seen, event):
                    generator = "the global generator" if event.api.state else "a fresh generator"
                    yield StepDraw(step, cls, chain, event.site, generator, None)
            elif isinstance(event, events.Draw):
                kinds = [(_kind(seen, s, visited, reseeded), s.site) for s in event.streams]
                own = [kind for kind in kinds if kind[0] != SHARED]
                if own and not _is_named_shared(seen, event.receiver):
                    yield StepDraw(step, cls, chain, event.site, *own[0])
                elif event.is_direct or not chain:
                    yield StepDraw(step, cls, chain, event.site, SHARED, None)


def _lineage(seen: Observations, cls: Scope | None) -> tuple[object, ...]:
    return seen.resolver.lineage(cls) if cls else ()


def _overridden(seen: Observations, cls: Scope | None, method: Scope) -> Scope:
    override = seen.resolver.members(cls).get(method.name, (None,))[0] if cls else None
    return override if isinstance(override, Scope) and override.is_function else method


def _is_accepted(seen: Observations, event: events.GlobalDraw | events.LibraryDraw) -> bool:
    if isinstance(event, events.LibraryDraw):
        owns_state = event.api.state not in ("", "random", "numpy") and not event.api.argument
        if event.excused or event.api.if_held or owns_state:
            return True
    return seen.options.seeded_globals and bool(event.api.state)


def _is_named_shared(seen: Observations, receiver: str) -> bool:
    for shared in seen.options.shared_generators:
        if receiver == shared or receiver.endswith(f".{shared}") or shared.endswith(f".{receiver}"):
            return True
    return False


def _kind(seen: Observations, stream: Stream, reached: set[Scope], reseeded: set[Stream]) -> str:
    home = stream.site.scope
    if stream.seeding == "global":
        return SHARED if seen.options.seeded_globals else "the global generator"
    if stream.seeding == "spawned":
        return SHARED
    if seen.roles.is_agent(home.owner or home) or stream.site in seen.per_agent:
        return "a generator private to the agent"
    if stream in reseeded:
        return "a generator that it has just reseeded"
    if stream.seeding == "fallback":
        return SHARED
    if not home.is_function:
        return "a module-level generator" if home.parent is None else "a class-level generator"
    is_throwaway = stream.seeding != "given" and not home.block.writes
    if home in reached and (is_throwaway or seen.roles.is_step(home)):
        return "a fresh generator"
    return "an unseeded generator" if seen.is_unseeded(stream) else SHARED
