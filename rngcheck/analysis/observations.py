"""One module's events, and the questions about them that span several functions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from rngcheck.analysis import events, vocabulary
from rngcheck.analysis.events import Event
from rngcheck.analysis.program import Program
from rngcheck.analysis.syntax import Site, descendants, last_name, path_of, searched_or_assigned
from rngcheck.analysis.values import Definition, Stream
from rngcheck.catalog.schema import Api
from rngcheck.project.modules import Module, Scope

_E = TypeVar("_E")
_SEEDING_DEPTH = 2
# The state of a draw that no global seed can reach.
FRESH = ""
# The state of a draw that is only supposed, in code that cannot be followed.
UNSEEN = "?"


class Observations:
    def __init__(self, program: Program, module: Module) -> None:
        self.program = program
        self.module = module
        self.options = program.options
        self.roles = program.roles
        self.catalog = program.resolver.catalog
        self.resolver = program.resolver
        self._by_kind: dict[type, list[tuple[Scope, Event]]] = {}
        self._seeded: dict[Scope, dict[str, int]] = {}
        self._places: dict[Scope, dict[int, int]] = {}
        for scope in filter(program.matters, module.scopes):
            for event in self.events_in(scope):
                self._by_kind.setdefault(type(event), []).append((scope, event))

    def __bool__(self) -> bool:
        return bool(self._by_kind)

    def events_in(self, scope: Scope) -> tuple[Event, ...]:
        return self.program.summary(scope).events

    def of(self, kind: type[_E]) -> Iterator[tuple[Scope, _E]]:
        found = self._by_kind.get(kind, ())
        return ((scope, event) for scope, event in found if isinstance(event, kind))

    def is_followed(self, holder: Definition | None, cause: Site | None) -> bool:
        """Say whether this module's code was seen to take the cause from its holder."""
        return (holder, cause) in self._received

    def is_for_importers(self, holder: Definition | None) -> bool:
        """Say whether a holder is a private function that its own module never names."""
        if not isinstance(holder, Scope) or holder.owner or holder.block.decorators:
            return False
        return not any(holder.name in scope.block.names for scope in self.module.scopes)

    @cached_property
    def _received(self) -> set[tuple[Definition, Site]]:
        return {(event.holder, event.cause) for _, event in self.of(events.Received)}

    def is_only_searched(self, leak: events.OrderLeak) -> bool:
        """Say whether a sequence is kept in a private attribute that is read only by `in`."""
        name, owner = leak.attribute, leak.site.scope.owner
        if owner is None or not (name.startswith("_") or owner.is_private) or not name:
            return False
        users = [s for s in owner.module.scopes if name in s.block.own + s.block.attributes]
        nodes = [node for user in users for node in descendants(self.program.tree(user).root)]
        harmless = {searched_or_assigned(node) for node in nodes}
        reads = [node for node in nodes if last_name(node) == name and path_of(node) != name]
        return len(users) > 1 and harmless.issuperset(reads)

    def is_seeded(self, state: str, scope: Scope, event: Event) -> bool:
        """Say whether a global state is seeded earlier in the scope, or at the module's top."""
        if state == FRESH:
            return False
        if state == UNSEEN:
            return bool(self.first_seeds(scope))
        if self.options.seeded_globals or state in self._seeded_anywhere:
            return True
        is_global = state != events.ALL_STATES and "." not in state
        if is_global and self.is_seeded(events.ALL_STATES, scope, event):
            return True
        body = self.module.scopes[0]
        if scope is not body and state in self.first_seeds(body):
            return True
        first = self.first_seeds(scope).get(state)
        return first is not None and first < self._place(scope, event)

    def may_draw(self, api: Api | None) -> bool:
        """Say whether this module, or one it imports, names a method that uses a kept generator."""
        if api is None or not api.drawn_by:
            return True
        imports = [t for s in self.module.scopes for same in s.block.imports.values() for t in same]
        modules = [self.resolver.modules.imported(self.module, *target[:2]) for target in imports]
        scopes = [scope for module in (self.module, *modules) if module for scope in module.scopes]
        return any(name in scope.block.attributes for scope in scopes for name in api.drawn_by)

    def seeds_somewhere(self, state: str) -> bool:
        return any(
            event.state in (state, events.ALL_STATES) for _, event in self.of(events.Seeding)
        )

    @cached_property
    def is_in_package(self) -> bool:
        return self.module.is_package or "." in self.resolver.modules.dotted_name(self.module)

    def is_seeded_once(self, draw: Api) -> bool:
        """Say whether programs by custom seed a draw's state once, for all their modules."""
        seeds = self.catalog.entries(draw.name).apis.values()
        return any(api.customary and api.state == draw.state for api in seeds)

    def is_left_to_the_program(self, draw: Api) -> bool:
        """Say whether seeding a draw's state is, by custom, some other code's business."""
        if not self.is_seeded_once(draw):
            return False
        body = self.module.scopes[0]
        if self.is_in_package and not any("__main__" in line for line in self.module.lines):
            return True
        runs = events.Call | events.GlobalDraw | events.LibraryDraw
        return not any(isinstance(event, runs) for event in self.events_in(body))

    @cached_property
    def _seeded_anywhere(self) -> set[str | None]:
        return {event.state for _, event in self.of(events.Seeding) if event.api.anywhere}

    def _place(self, scope: Scope, event: Event) -> int:
        if scope not in self._places:
            self._places[scope] = {id(e): i for i, e in enumerate(self.events_in(scope))}
        return self._places[scope][id(event)]

    def first_seeds(self, scope: Scope) -> dict[str, int]:
        """Return the states that a scope seeds, each with its place among the events."""
        if scope not in self._seeded:
            found = self._seeded[scope] = {}
            for place, event in enumerate(self.events_in(scope)):
                for state in self._states_seeded_by(event, _SEEDING_DEPTH):
                    found.setdefault(state, place)
        return self._seeded[scope]

    def _states_seeded_by(self, event: Event, depth: int) -> Iterator[str]:
        if isinstance(event, events.Seeding) and (state := event.state):
            yield state
        elif isinstance(event, events.Call) and event.passed and _is_seeded_block(event.callee):
            yield "numpy"
        elif isinstance(event, events.Call) and depth:
            if not speaks_of_seeds(event.callee):
                return
            inner = self.events_in(event.callee)
            # `set_seed()` or `load(seed)` counts. A `main` that seeds and then runs does not.
            works = any(isinstance(e, events.Call | events.GlobalDraw) for e in inner)
            words = (event.callee.name, *event.callee.block.parameters)
            is_for_seeding = any(map(vocabulary.speaks_of_seeds, words))
            for step in inner if is_for_seeding or not works else ():
                yield from self._states_seeded_by(step, depth - 1)

    def unseeded_generators(self) -> Iterator[tuple[Scope, events.NewGenerator]]:
        for scope, event in self.of(events.NewGenerator):
            if self.is_unseeded(event.stream) and event.stream.site not in self.per_agent:
                yield scope, event

    def is_unseeded(self, stream: Stream) -> bool:
        """Say whether a generator has no seed, and gets none before its first draw."""
        if stream.seeding != "none":
            return False
        for event in self.events_in(stream.site.scope):
            later: tuple[Event, ...] = (event,)
            if (
                isinstance(event, events.Call)
                and event.on_self
                and "seed" in event.callee.block.attributes
            ):
                later = self.events_in(event.callee)
            for use in later:
                if isinstance(use, events.Draw | events.Seeding) and stream in use.streams:
                    return isinstance(use, events.Draw) or use.seeding == "none"
        return True

    @cached_property
    def per_agent(self) -> dict[Site, tuple[Scope, Stream]]:
        """The places where a generator is made for one agent, with the agent's class."""
        found = {}
        spawned = [b for _, e in self.of(events.SpawnedFor) for b in self.resolver.lineage(e.agent)]
        for scope, made in self.of(events.NewGenerator):
            if scope.owner in spawned and made.stream.seeding != "none":
                continue
            agent = scope if scope.is_class and _is_factory(made.stream) else scope.owner
            if agent and self.roles.is_agent(agent) and (scope.has_receiver or scope.is_class):
                found[made.stream.site] = (agent, made.stream)
        for _, given in self.of(events.GivenToAgent):
            found[given.site] = (given.agent, given.stream)
        return {site: pair for site, pair in found.items() if pair[1].seeding != "spawned"}


def speaks_of_seeds(scope: Scope) -> bool:
    block = scope.block
    return any(map(vocabulary.speaks_of_seeds, block.names + block.attributes))


def _is_seeded_block(function: Scope) -> bool:
    """`with swapped_state(seed):` sets NumPy's global state for its body."""
    return (
        "contextmanager" in function.block.decorators and "set_state" in function.block.attributes
    )


def _is_factory(stream: Stream) -> bool:
    """In a class's body, only a field's factory runs once for each instance."""
    return not hasattr(stream.site.node, "args") or stream.in_closure
