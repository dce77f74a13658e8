"""Code near a draw that seeds its global state, and may well have run before it."""

from __future__ import annotations

from functools import cached_property

from rngcheck.analysis import vocabulary
from rngcheck.analysis.events import ALL_STATES
from rngcheck.analysis.observations import Observations, speaks_of_seeds
from rngcheck.project.modules import Scope

_GLOBAL_STATES = ("random", "numpy", "torch")


class Seeders:
    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self._methods: dict[Scope, list[Scope]] = {}

    def in_class(self, state: str, scope: Scope) -> bool:
        """Say whether another method of a method's class, or of its ancestors, seeds a state."""
        methods = self._seeding_methods(scope.owner) if scope.owner and state else []
        return _covers(self._states([method for method in methods if method is not scope]), state)

    def in_reach(self, state: str) -> bool:
        """Say whether the module has a class, or imports a helper, that seeds a state."""
        return bool(state) and _covers(self._states_in_reach, state)

    def in_package(self, state: str) -> bool:
        """Say whether any code of the module's package seeds a state."""
        if state not in _GLOBAL_STATES:
            return False
        package = self._seen.resolver.modules.top_package(self._seen.module)
        return self._seen.program.is_seeded_in(package, state)

    @cached_property
    def _states_in_reach(self) -> set[str]:
        scopes = self._seen.module.scopes
        methods = [m for scope in scopes if scope.is_class for m in self._seeding_methods(scope)]
        names = filter(vocabulary.speaks_of_seeds, scopes[0].block.imports)
        imported = [one for name in names for one in self._seen.resolver.lookup(scopes[0], name)]
        return self._states([*methods, *(one for one in imported if isinstance(one, Scope))])

    def _seeding_methods(self, cls: Scope) -> list[Scope]:
        if cls not in self._methods:
            bases = [base for base in self._seen.resolver.lineage(cls) if isinstance(base, Scope)]
            methods = [method for base in bases for method, *_ in base.children.values()]
            self._methods[cls] = [
                method
                for method in filter(speaks_of_seeds, methods)
                if self._seen.first_seeds(method)
            ]
        return self._methods[cls]

    def _states(self, scopes: list[Scope]) -> set[str]:
        return {state for scope in scopes for state in self._seen.first_seeds(scope)}


def _covers(states: set[str], state: str) -> bool:
    return state in states or ALL_STATES in states
