"""What a function draws from when no seed reaches it."""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis import events, vocabulary
from rngcheck.analysis.events import Context, Event, Summary
from rngcheck.analysis.observations import FRESH, UNSEEN, Observations
from rngcheck.analysis.seeds import streams_of, takes_a_seed
from rngcheck.analysis.syntax import Site, called_name, last_name
from rngcheck.analysis.values import LITERAL, NONE, OMITTED, Value, within
from rngcheck.project.modules import Scope

Fallback = tuple[str, Site]  # the state that is drawn from, and where
_DRAWING_DEPTH = 3
_ABSENT = NONE._replace(flags=OMITTED)


def fallbacks(seen: Observations, omission: events.OmittedSeed) -> list[Fallback]:
    context = Context((*omission.given, (omission.parameter, _ABSENT)))
    summary = seen.program.summary(omission.callee, context)
    idle = _in_use(seen.program.summary(omission.callee)) - _in_use(summary)
    found = [c for event in summary.events if (c := _unseeded(event)) and c[1] not in idle]
    for event in summary.events:
        if isinstance(event, events.SeedHandedOn) and _may_draw(seen, omission, summary, event):
            found.append((UNSEEN, event.site))
    return found


def _in_use(summary: Summary) -> set[Site]:
    """Return where the generators are made that a walk draws from, hands on or keeps."""
    kept = [part for value in (summary.result, *summary.stores.values()) for part in within(value)]
    streams = [stream for part in kept for stream in streams_of(part)]
    streams += [
        s for event in summary.events if isinstance(event, events.Draw) for s in event.streams
    ]
    return {stream.site for stream in streams}


def _may_draw(
    seen: Observations, omission: events.OmittedSeed, summary: Summary, event: events.SeedHandedOn
) -> bool:
    """In a script any use of the absent seed counts. A package must show a use as a seed."""
    needs_proof = seen.is_in_package and not seen.options.strict
    owner = omission.callee.owner or event.site.scope.owner
    if not event.attribute or owner is None:
        return not needs_proof or _is_taken_as_a_seed(event)
    members = [member for member, *_ in seen.resolver.members(owner).values()]
    methods = [m for m in members if isinstance(m, Scope) and m.name != "__init__"]
    readers = [m for m in methods if event.attribute in m.block.own and m.block.parameters]
    if not needs_proof:
        return bool(readers)
    if any(map(takes_a_seed, methods)):
        return False  # a framework gives such objects their seeds after they are made
    switches = [
        (f".{name}", value._replace(flags=LITERAL))
        for name, value in summary.stores.items()
        if type(value.const) is bool and name.lstrip("_") in omission.callee.block.parameters
    ]
    if any(vocabulary.turns_draws_on(name) and not value.const for name, value in switches):
        return False
    made = Value(fields=((f".{event.attribute}", _ABSENT), *switches))
    return any(_draws_with(seen, reader, made) for reader in readers)


def _draws_with(seen: Observations, method: Scope, receiver: Value) -> bool:
    walked = seen.program.summary(method, Context(((method.block.parameters[0], receiver),)))
    return any(isinstance(event, events.Seeding) for event in seen.events_in(method)) or any(
        _is_taken_as_a_seed(event) if isinstance(event, events.SeedHandedOn) else _unseeded(event)
        for event in walked.events
    )


def _is_taken_as_a_seed(event: events.SeedHandedOn) -> bool:
    node = event.site.node
    words = [called_name(node), *(last_name(arg.keyword) for arg in getattr(node, "args", ()))]
    return any(map(vocabulary.mentions_randomness, words))


def unseeded_draws(
    seen: Observations, scope: Scope, depth: int = _DRAWING_DEPTH
) -> Iterator[Fallback]:
    """Yield the draws that no seed reaches in a function and in what it calls."""
    for event in seen.events_in(scope):
        is_default = isinstance(event, events.GlobalDraw) and event.api.role != "global-draw"
        cause = None if is_default else _unseeded(event)
        if cause and not (scope.module is seen.module and seen.is_seeded(cause[0], scope, event)):
            yield cause
        elif isinstance(event, events.OmittedSeed):
            yield from fallbacks(seen, event)
        elif isinstance(event, events.Call) and depth > 1 and not takes_a_seed(event.callee):
            yield from unseeded_draws(seen, event.callee, depth - 1)


def _unseeded(event: Event) -> Fallback | None:
    if isinstance(event, events.NewGenerator) and event.stream.seeding in ("none", "fallback"):
        return FRESH, event.stream.site
    if isinstance(event, events.GlobalDraw | events.LibraryDraw) and not event.api.if_held:
        return event.api.state, event.site
    return None
