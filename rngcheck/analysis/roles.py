"""Which classes are agents, which own a world, and what generator each one shares."""

from __future__ import annotations

from rngcheck.analysis import vocabulary
from rngcheck.analysis.events import HeldSeed
from rngcheck.catalog.schema import Api
from rngcheck.options import AnalysisOptions
from rngcheck.project.modules import Scope
from rngcheck.project.reliance import remembered
from rngcheck.project.symbols import External, Resolver


class Roles:
    def __init__(self, resolver: Resolver, options: AnalysisOptions) -> None:
        self._resolver = resolver
        self._options = options
        self.reliance = resolver.reliance

    def is_step(self, scope: Scope) -> bool:
        return scope.is_function and self.is_step_name(scope.name)

    def is_step_name(self, name: str) -> bool:
        return name in self._options.step_methods

    def is_agent(self, cls: Scope | None) -> bool:
        return cls is not None and cls.is_class and self._is_agent(cls)

    def with_role(self, cls: Scope, role: str) -> Api | None:
        """Return the catalog's entry of this role for a class or an ancestor."""
        apis = map(self._resolver.catalog.api, self._library_paths(cls))
        return next((api for api in apis if api and api.role == role), None)

    def shared_generators(self, cls: Scope) -> tuple[HeldSeed, ...]:
        """Return the generators that a library's base class provides, its preferred one first."""
        found = {
            api.name.rpartition(".")[2]: api.state
            for path in self._library_paths(cls)
            for api in self._resolver.catalog.entries(path).apis.values()
            if api.role == "shared-generator" and api.name.rpartition(".")[0] == path
        }
        return tuple(HeldSeed(name, family) for name, family in found.items())

    @remembered
    def seed_attributes(self, cls: Scope) -> tuple[HeldSeed, ...]:
        """Return the attributes in which a class's instances hold a seed or a generator."""
        found = {held.expression: held for held in self.shared_generators(cls)}
        for name, (member, *_) in self._resolver.members(cls).items():
            is_data = not isinstance(member, Scope) or member.is_property
            if is_data and vocabulary.is_seed_or_generator(name):
                found.setdefault(name, HeldSeed(name, "int" * vocabulary.is_seed(name)))
        return tuple(found.values())

    @remembered
    def _library_paths(self, cls: Scope) -> list[str]:
        """Name a class's ancestors as the catalog would, also when the project is that library."""
        catalog, modules = self._resolver.catalog, self._resolver.modules
        return [
            path
            for base in self._resolver.lineage(cls)
            for path in catalog.lineage(
                base.path
                if isinstance(base, External)
                else catalog.resolve(f"{modules.dotted_name(base.module)}.{base.name}")
            )
        ]

    @remembered
    def _is_agent(self, cls: Scope) -> bool:
        paths = self._library_paths(cls)
        names = [path.rpartition(".")[2] for path in paths]
        for wanted in self._options.agent_bases:
            if wanted in names or self._resolver.catalog.resolve(wanted) in paths:
                return True
        if self.with_role(cls, "world-base"):
            return False
        if self.with_role(cls, "agent-base") or any(_is_agent_name(name) for name in names):
            return True
        return not any(map(vocabulary.is_owner_class, names)) and self._steps_on_a_world(cls)

    def _steps_on_a_world(self, cls: Scope) -> bool:
        members = self._resolver.members(cls)
        methods = [members[name][0] for name in self._options.step_methods if name in members]
        constructor = members.get("__init__", (None,))[0]
        taken = constructor.block.parameters if isinstance(constructor, Scope) else tuple(members)
        for step in methods:
            if not isinstance(step, Scope) or not step.is_function:
                continue
            given = [name for name in step.block.parameters[1:] if name[0] != "*"]
            if any(map(vocabulary.is_world, given)):
                return True
            held = [name for name in step.block.own if vocabulary.is_world(name)]
            if any(name.lstrip("_") in taken for name in held if "state" not in name):
                return not any(map(vocabulary.is_seed, taken))
            annotated = any(map(vocabulary.is_owner_class, step.block.names))
            if given and annotated and not any(map(vocabulary.is_seed, taken)):
                return True
        return False


def _is_agent_name(name: str) -> bool:
    return name.endswith("Agent") and not name.endswith("UserAgent")
