"""From outlines alone: what a scope can be talking about, and whether that can matter.

`reach` bounds which classes a pending value is followed into, with skipping on or off. So
`mentions` lists every definition whose value a walk of the scope can ask for, and a scope with no
trigger and no interesting mention has nothing to find.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from rngcheck.analysis import vocabulary
from rngcheck.analysis.roles import Roles
from rngcheck.analysis.values import Definition
from rngcheck.catalog.schema import Api
from rngcheck.project.modules import Module, Scope
from rngcheck.project.reliance import remembered
from rngcheck.project.symbols import External, Resolver, Symbol, Variable

Space = Module | Scope | External  # something that has members

TRIGGERS = frozenset(
    {"global-draw", "global-generator", "seed", "generator", "library-draw", "clock", "stopwatch"}
    | {"stamp", "entropy", "identity", "secret", "set", "sets", "listing", "walk"}
)
_DRAWS = {"draw", "global-draw", "library-draw"}
# How many unannotated returns or attributes an object's class is followed through at once.
_HOPS = 2


class Mentions(NamedTuple):
    definitions: list[Definition]
    spaces: dict[Space, None]
    functions: list[Scope]  # those that give nothing back, too


class Relevance:
    def __init__(self, resolver: Resolver, roles: Roles) -> None:
        self._resolver = resolver
        self._catalog = resolver.catalog
        self._roles = roles
        self.reliance = resolver.reliance

    @remembered
    def distinctive_methods(self, module: Module) -> dict[str, list[Api]]:
        return self._catalog.distinctive_methods(module.packages)

    @remembered
    def may_act(self, function: Scope, draws_only: bool, depth: int) -> bool:
        """Say whether a function, or one that it names, may draw, write or append to a list."""
        mentions = self._mentioned(function, 0)
        return self._acts(function, mentions, draws_only) or (
            depth > 1 and any(self.may_act(f, draws_only, depth - 1) for f in mentions.functions)
        )

    def _acts(self, function: Scope, mentions: Mentions, draws_only: bool) -> bool:
        block = function.block
        members = block.own + block.attributes
        if any(map(vocabulary.is_generator, block.names + members)):
            return True
        if not draws_only and (block.appends or any(map(self._roles.is_step_name, members))):
            return True
        methods = self.distinctive_methods(function.module)
        apis = [self._catalog.api(s.path) for s in mentions.spaces if isinstance(s, External)]
        apis += [api for name in members for api in methods.get(name, ())]
        roles = _DRAWS if draws_only else _DRAWS | {"output", "fills", "stamp"}
        return any(api and api.role in roles for api in apis)

    def sources(self, scope: Scope) -> list[Definition]:
        return self._mentioned(scope, _HOPS).definitions

    @remembered
    def has_trigger(self, scope: Scope) -> bool:
        block = scope.block
        if block.makes_sets or self._roles.is_step(scope):
            return True
        words = (*block.names, *block.binds, *block.own, *block.attributes)
        if any(map(vocabulary.is_seed_or_generator, words)):
            return True
        methods = self.distinctive_methods(scope.module)
        called = filter(methods.__contains__, block.attributes + block.own)
        if any(api.role in TRIGGERS for name in called for api in methods[name]):
            return True
        mentions = self._mentioned(scope, _HOPS)
        if any(map(self._is_trigger, mentions.spaces)):
            return True
        if scope.owner is None or not self._roles.seed_attributes(scope.owner):
            return False
        helpers = [f for f in mentions.functions if f.is_private and f.module is scope.module]
        return any(map(self._may_hand_on_a_seed, (scope, *helpers)))

    def _may_hand_on_a_seed(self, scope: Scope) -> bool:
        """Say whether a scope names an agent's class, or a function with an optional seed."""
        mentions, names = self._mentioned(scope, _HOPS), scope.block.names
        makes_own = scope.owner is not None and not {"cls", scope.owner.name}.isdisjoint(names)
        classes = [s for s in mentions.spaces if type(s) is Scope and s.is_class]
        classes = [cls for cls in classes if makes_own or cls is not scope.owner]
        inits = [init for cls in classes for init in self._resolver.member(cls, "__init__")]
        blocks = [f.block for f in (*mentions.functions, *inits) if type(f) is Scope]
        return any(map(self._roles.is_agent, classes)) or any(
            any(map(vocabulary.is_seed_or_generator, block.optional))
            or ("super" in block.names and any(name[:2] == "**" for name in block.parameters))
            for block in blocks
        )

    @remembered
    def offers(self, definition: Definition, name: str) -> bool:
        """Say whether what a definition gives can have a member of this name."""
        return any(self._members(space, (name,)) for space in self.reach(definition))

    def reach(self, definition: Definition) -> dict[Space, None]:
        """Return the classes and modules that a definition's value can be."""
        return self._reach(definition, _HOPS)

    @remembered
    def _reach(self, definition: Definition, hops: int) -> dict[Space, None]:
        found: dict[Space, None] = {}
        for scope in writers(definition):
            mentions = self._mentioned(scope, hops - 1)
            found.update(dict.fromkeys(s for s in mentions.spaces if self._can_be(definition, s)))
            for inner in mentions.definitions if hops > 1 else ():
                found.update(self._reach(inner, hops - 1))
        return found

    def _can_be(self, definition: Definition, space: Space) -> bool:
        if type(space) is External:
            return self._catalog.has_members(space.path)
        return type(space) is Scope or (
            type(definition) is Variable and not definition.owner.is_class
        )

    def _is_trigger(self, space: Space) -> bool:
        if isinstance(space, External):
            api = self._catalog.api(space.path)
            return api is not None and api.role in TRIGGERS
        bases = self._resolver.library_bases(space) if isinstance(space, Scope) else ()
        return any(map(self._is_trigger, bases))

    @remembered
    def _named(self, scope: Scope) -> tuple[Symbol, ...]:
        """Return what a scope's own words mean, with no object followed."""
        block, resolver = scope.block, self._resolver
        names = (*block.names, *(name for name in block.binds if name in block.imports))
        found: list[Symbol] = [s for name in names for s in resolver.lookup(scope, name)]
        if scope.owner:
            found.append(scope.owner)
            found += [s for name in block.own for s in resolver.member(scope.owner, name)]
            if resolver.subclasses(scope.owner):
                found += [s for name in block.own for s in resolver.overrides(scope.owner, name)]
            if "super" in block.names:
                found += resolver.lineage(scope.owner)
        if block.attributes:
            nearby = resolver.nearby(scope.module)
            for name in filter(nearby.__contains__, block.attributes):
                found += resolver.member(nearby[name], name)
        return tuple(found)

    @remembered
    def _mentioned(self, scope: Scope, hops: int) -> Mentions:
        attributes = scope.block.attributes
        if hops and not attributes:
            return self._mentioned(scope, 0)
        found = list(self._named(scope))
        definitions: dict[Definition, None] = {}
        spaces: dict[Space, None] = {}
        reached: set[Space] = set()
        for symbol in found:
            if type(symbol) is Variable or (type(symbol) is Scope and symbol.is_function):
                if symbol not in definitions and writers(symbol):
                    definitions[symbol] = None
                    for space in self._reach(symbol, hops) if hops else ():
                        if space not in reached:
                            reached.add(space)
                            found += self._members(space, attributes)
            elif symbol not in spaces and not isinstance(symbol, Variable):
                if type(symbol) is External:
                    if not self._catalog.may_lead_somewhere(symbol.path):
                        continue
                    found += self._made_by(symbol.path)
                spaces[symbol] = None
                if attributes and symbol not in reached:
                    reached.add(symbol)
                    found += self._members(symbol, attributes)
        functions = [symbol for symbol in found if type(symbol) is Scope and symbol.is_function]
        return Mentions(list(definitions), spaces, functions)

    def _made_by(self, path: str) -> list[External]:
        """Return the library classes that a call or subscript of this can give."""
        catalog = self._catalog
        made = (catalog.type_of(path), catalog.type_of(catalog.member(path, "__getitem__")))
        return [External(name) for name in made if name]

    def _members(self, space: Space, names: Iterable[str]) -> list[Symbol]:
        resolver = self._resolver
        if isinstance(space, Module):
            return [symbol for name in names for symbol in resolver.member(space, name)]
        found: list[Symbol] = []
        if isinstance(space, External):
            libraries: tuple[External, ...] = (space,)
        else:
            members = resolver.members(space)
            for name in filter(members.__contains__, names):
                found += members[name]
            libraries = resolver.library_bases(space)
        for library in libraries:
            found += map(External, self._catalog.known_members(library.path, names))
        return found


def writers(definition: Definition) -> list[Scope]:
    """Return the scopes whose code decides what a definition gives."""
    if isinstance(definition, Variable):
        return definition.owner.writers[definition.name]
    return [definition] if definition.block.returns else []


def is_set_class(resolver: Resolver, cls: Scope) -> bool:
    bases = resolver.library_bases(cls)
    is_set = any(base.path in ("builtins.set", "builtins.frozenset") for base in bases)
    return is_set and "__iter__" not in resolver.members(cls)
