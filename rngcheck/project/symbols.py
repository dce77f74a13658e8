"""What a name means: through scopes, imports, re-exports and inheritance."""

from __future__ import annotations

import builtins
from typing import NamedTuple

from rngcheck.catalog import Catalog
from rngcheck.project.modules import Module, Modules, Scope
from rngcheck.project.outline import Import
from rngcheck.project.reliance import remembered


class External(NamedTuple):
    """Something from a library, by its path in the catalog."""

    path: str


class Variable(NamedTuple):
    """A module's variable, or an attribute of a class or its instances."""

    owner: Scope
    name: str


Symbol = Module | Scope | Variable | External
Symbols = tuple[Symbol, ...]

_MOST_OVERRIDES = 8
_BUILTINS = frozenset(vars(builtins))
# Too many unrelated objects have these for a name to tell which class is meant.
_COMMON_MEMBERS = frozenset(
    {name for kind in (dict, list, set, str) for name in dir(kind)}
    | {"name", "names", "value", "data", "read", "write", "close", "open", "run", "args", "type"}
    | {"reset", "sample", "fit", "step", "seed", "shape", "size", "save", "load", "start"}
)


class Resolver:
    def __init__(self, modules: Modules, catalog: Catalog) -> None:
        self.modules = modules
        self.catalog = catalog
        self.reliance = modules.reliance

    def lookup(self, scope: Scope, name: str) -> Symbols:
        """Return what a name means in a scope before the scope's own code assigns it."""
        current = scope
        while current.parent is not None:
            if current.is_function or current is scope:
                if name in current.block.imports or name in current.children:
                    return self._defined(current, name, set())
                if current.is_function and name in current.binds:
                    return ()
            current = current.parent
        module = scope.module
        if current is scope:
            found = self._defined(scope, name, set()) or self._starred(module, name, set())
        else:
            found = self._global(module, name)
        return found or ((External(f"builtins.{name}"),) if name in _BUILTINS else ())

    def member(self, owner: Symbol, name: str) -> Symbols:
        if isinstance(owner, Scope):
            return self._class_member(owner, name) if owner.is_class else ()
        return self._outer_member(owner, name)

    def inherited(self, cls: Scope, name: str) -> Symbols:
        """Return what `super().name` means in a class."""
        for base in self.lineage(cls)[1:]:
            if isinstance(base, External) or name in base.children or name in base.writers:
                return self.member(base, name)
        return ()

    def overrides(self, cls: Scope, name: str) -> Symbols:
        """Return what subclasses in the same module put in a member's place."""
        subclasses = self.subclasses(cls)
        own = [other for other in subclasses if name in other.children or name in other.writers]
        return tuple(self.members(other)[name][0] for other in own[:_MOST_OVERRIDES])

    def subclasses(self, cls: Scope) -> list[Scope]:
        """Return those in the class's own module."""
        return self._subclasses(cls.module).get(cls, [])

    @remembered
    def _subclasses(self, module: Module) -> dict[Scope | External, list[Scope]]:
        found: dict[Scope | External, list[Scope]] = {}
        for other in module.scopes:
            for base in self.lineage(other)[1:] if other.block.bases else ():
                found.setdefault(base, []).append(other)
        return found

    @remembered
    def lineage(self, cls: Scope) -> tuple[Scope | External, ...]:
        """Return a class and its ancestors, the project's before the libraries'."""
        found: list[Scope | External] = [cls]
        self._add_ancestors(cls, found, {cls})
        return tuple(sorted(found, key=lambda c: isinstance(c, External)))

    @remembered
    def library_bases(self, cls: Scope) -> tuple[External, ...]:
        bases = [base for base in self.lineage(cls) if isinstance(base, External)]
        return tuple(base for base in bases if self.catalog.knows(base.path))

    @remembered
    def members(self, cls: Scope) -> dict[str, Symbols]:
        """Return the members that the project defines for a class, inherited ones included."""
        found: dict[str, Symbols] = {}
        for base in reversed(self.lineage(cls)):
            if isinstance(base, External):
                continue
            initial = base.children.get("__init__", [base])[-1].block.writes
            for name in base.writers:
                starts_here = name in initial or name in base.binds
                earlier = () if starts_here else found.get(name, ())
                found[name] = (Variable(base, name), *earlier)
            found.update((name, (same[-1],)) for name, same in base.children.items())
        return found

    @remembered
    def nearby(self, module: Module) -> dict[str, Scope]:
        """Map member names to the one class, of those a module defines or imports, that has it.

        This stands in for the type of an object about which nothing else is known.
        """
        imports = module.scopes[0].block.imports
        named = [name for name in imports if name[:1].isupper() and not name.isupper()]
        visible = [s for name in named for s in self._global(module, name)] + module.scopes
        owners: dict[str, list[Scope]] = {}
        for cls in dict.fromkeys(s for s in visible if isinstance(s, Scope) and s.is_class):
            for name in {**cls.writers, **cls.children}:
                owners.setdefault(name, []).append(cls)
        return {
            name: found[0]
            for name, found in owners.items()
            if len(found) == 1 and name not in _COMMON_MEMBERS and not name.startswith("__")
        }

    @remembered
    def _outer_member(self, owner: Symbol, name: str) -> Symbols:
        return self._member(owner, name, set())

    def _class_member(self, cls: Scope, name: str) -> Symbols:
        found = self.members(cls).get(name)
        if found is not None:
            return found
        for base in self.library_bases(cls):
            path = self.catalog.member(base.path, name)
            if self.catalog.knows(path):
                return (External(path),)
        return ()

    def _add_ancestors(self, cls: Scope, found: list[Scope | External], below: set[Scope]) -> None:
        for dotted in cls.block.bases:
            first, *rest = dotted.split(".")
            bases = self.lookup(cls.parent or cls, first) or self._global(cls.module, first)
            for name in rest:
                bases = tuple(found for base in bases for found in self._nested(base, name))
            for base in bases:
                if isinstance(base, External) and base not in found:
                    found.append(base)
                elif isinstance(base, Scope) and base.is_class and base not in below:
                    # A base that two parents share comes after both.
                    if base in found:
                        found.remove(base)
                    found.append(base)
                    self._add_ancestors(base, found, below | {base})

    def _nested(self, owner: Symbol, name: str) -> Symbols:
        if isinstance(owner, Scope):
            return tuple(owner.children.get(name, ()))
        return self.member(owner, name)

    @remembered
    def _global(self, module: Module, name: str) -> Symbols:
        return self._find_global(module, name, set())

    def _find_global(self, module: Module, name: str, seen: set[tuple[Module, str]]) -> Symbols:
        if (module, name) in seen:
            return ()
        seen.add((module, name))
        body = module.scopes[0]
        found = self._defined(body, name, seen)
        if name in body.block.replaced:
            found = tuple(body.children.get(name, ()))
        if name in body.writers:
            found += (Variable(body, name),)
        return found or self._starred(module, name, seen)

    def _defined(self, scope: Scope, name: str, seen: set[tuple[Module, str]]) -> Symbols:
        found: Symbols = tuple(scope.children.get(name, ()))
        for target in scope.block.imports.get(name, ()):
            found += self._imported(scope.module, target, seen)
        return found

    def _starred(self, module: Module, name: str, seen: set[tuple[Module, str]]) -> Symbols:
        if name.startswith("_"):
            return ()
        for level, dotted, _ in module.scopes[0].block.imports.get("*", ()):
            source = self.modules.imported(module, level, dotted)
            if source is not None:
                if found := self._find_global(source, name, seen):
                    return found
            elif not level:
                path = self.catalog.member(self.catalog.resolve(dotted), name)
                if self.catalog.knows(path):
                    return (External(path),)
        return ()

    def _imported(self, module: Module, target: Import, seen: set[tuple[Module, str]]) -> Symbols:
        level, dotted, name = target
        source: Symbol | None = self.modules.imported(module, level, dotted)
        if source is None:
            if level or self.modules.imported(module, 0, dotted.partition(".")[0]):
                return ()
            source = External(self.catalog.resolve(dotted))
        return self._member(source, name, seen) if name else (source,)

    def _member(self, owner: Symbol, name: str, seen: set[tuple[Module, str]]) -> Symbols:
        if isinstance(owner, External):
            return (External(self.catalog.member(owner.path, name)),)
        if not isinstance(owner, Module):
            return ()
        if found := self._find_global(owner, name, seen):
            return found
        submodule = self.modules.submodule(owner, name)
        return (submodule,) if submodule else ()
