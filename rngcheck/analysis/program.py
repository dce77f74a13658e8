"""Summaries of a project's scopes, worked out on demand.

Every question carries fuel, and each step to another scope burns one unit. An answer is a pure
function of the question and its fuel, so cycles end, and no answer depends on what was asked first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from rngcheck.analysis.events import ALL_STATES, Context, Seeding, Summary
from rngcheck.analysis.keeping import kept
from rngcheck.analysis.relevance import TRIGGERS, Relevance, writers
from rngcheck.analysis.roles import Roles
from rngcheck.analysis.syntax import Tree
from rngcheck.analysis.values import (
    EPOCH,
    Alias,
    Definition,
    Pending,
    Value,
    after_steps,
    either,
    join_all,
    within,
)
from rngcheck.analysis.vocabulary import SEEDING_CALL, is_seeding_call
from rngcheck.analysis.walk import walk
from rngcheck.options import AnalysisOptions
from rngcheck.project.modules import Module, Scope
from rngcheck.project.reliance import Mask, remembered
from rngcheck.project.symbols import External, Resolver, Variable

FUEL = 6
_PASSING_FUEL = 3
_PENDING_DEPTH = 2
NO_CONTEXT = Context()
_Answer = TypeVar("_Answer")
_Question = tuple[Callable[..., Any], tuple[Any, ...]]


class _Walk(NamedTuple):
    summary: Summary
    asked: dict[_Question, Any]
    files: Mask  # apart from those behind the answers, which depend on the fuel


class Program:
    def __init__(self, resolver: Resolver, options: AnalysisOptions, skipping: bool = True) -> None:
        self.resolver = resolver
        self.options = options
        self.roles = Roles(resolver, options)
        self.relevance = Relevance(resolver, self.roles)
        self.reliance = resolver.reliance
        self._skipping = skipping
        self._trees: dict[Scope, Tree] = {}
        self._latest: dict[tuple[Scope, Context], _Walk] = {}
        self._walking: set[tuple[Scope, Context]] = set()
        self._mattering: set[Scope] = set()
        self._idle: dict[Scope, tuple[int, Mask]] = {}  # up to this much fuel

    def matters(self, scope: Scope, fuel: int = FUEL) -> bool:
        """Say whether walking a scope can find anything. A wrong yes costs only time."""
        if not self._skipping or scope in self._mattering:
            return True
        reliance = self.reliance
        most, files = self._idle.get(scope, (-1, 0))
        if fuel <= most:
            reliance.files |= files
            return False
        outer, reliance.files = reliance.files, 0
        try:
            sources = self.relevance.sources
            if self.relevance.has_trigger(scope) or (
                fuel and any(self._carried(source, fuel - 1) for source in sources(scope))
            ):
                self._mattering.add(scope)
                return True
            self._idle[scope] = max((fuel, reliance.files), self._idle.get(scope, (-1, 0)))
            return False
        finally:
            reliance.files |= outer

    def summary(self, scope: Scope, context: Context = NO_CONTEXT, fuel: int = FUEL) -> Summary:
        return self._summary(scope, context, fuel)

    @remembered
    def is_seeded_in(self, package: Module, state: str) -> bool:
        """Say whether any code of a package seeds a global state."""
        modules = self.resolver.modules.within(package)
        scopes = (s for module in modules if module.matches(SEEDING_CALL) for s in module.scopes)
        return any(
            isinstance(event, Seeding) and event.state in (state, ALL_STATES)
            for scope in scopes
            if any(map(is_seeding_call, scope.block.names + scope.block.attributes))
            for event in self.summary(scope).events
        )

    @remembered
    def _summary(self, scope: Scope, context: Context, fuel: int) -> Summary:
        key = (scope, context)
        if key in self._walking:
            # In a cycle, start from the bottom: most levels then turn out to repeat the last.
            for lower in range(fuel):
                self._summary(scope, context, lower)
        last = self._latest.get(key)
        if last and all(_ask(q, fuel) == answer for q, answer in list(last.asked.items())):
            self.reliance.files |= last.files
            return last.summary
        oracle = _Oracle(self, fuel)
        outermost = key not in self._walking
        self._walking.add(key)
        try:
            summary = walk(oracle, self.tree(scope), context)
        finally:
            if outermost:
                self._walking.discard(key)
        self._latest[key] = _Walk(summary, oracle.asked, self.reliance.files)
        self.reliance.files |= oracle.files
        return summary

    def tree(self, scope: Scope) -> Tree:
        if scope not in self._trees:
            self._trees[scope] = Tree(scope)
        return self._trees[scope]

    def value(self, definition: Definition, fuel: int) -> Value:
        return self._carried(definition, fuel) or Value((Pending(definition),))

    def worked_out(self, pending: Pending, fuel: int) -> Value:
        return self._worked_out(pending, fuel, _PENDING_DEPTH)

    def summary_if_fuelled(self, scope: Scope, context: Context, fuel: int) -> Summary | None:
        return self._for_caller(scope, context, min(fuel, _PASSING_FUEL)) if fuel >= 0 else None

    @remembered
    @kept
    def _for_caller(self, scope: Scope, context: Context, fuel: int) -> Summary:
        return self._summary(scope, context, fuel)

    @remembered
    @kept
    def _worked_out(self, pending: Pending, fuel: int, depth: int) -> Value:
        definition = pending.definition
        scopes = writers(definition) if fuel >= 0 else ()
        value = after_steps(either(self._given(definition, s, fuel) for s in scopes), pending)
        inner = [ref for ref in value.refs if type(ref) is Pending]
        known = [self._worked_out(ref, fuel, depth - 1) for ref in inner if depth]
        if len(inner) < len(value.refs) or value.shape or not known:
            known.append(value._replace(refs=tuple(r for r in value.refs if r not in inner)))
        return either(known)

    def _carried(self, definition: Definition, fuel: int) -> Value | None:
        """Return what a definition gives, if that is of interest."""
        if fuel == FUEL - 1:
            return self._carried_to_the_top(definition)
        return self._carried_with(definition, fuel) if fuel >= 0 else None

    @remembered
    @kept
    def _carried_to_the_top(self, definition: Definition) -> Value | None:
        """A file's own questions are worth keeping. Those below are too many, and mostly cheap."""
        return self._carried_with(definition, FUEL - 1)

    @remembered
    def _carried_with(self, definition: Definition, fuel: int) -> Value | None:
        scopes = writers(definition)
        given = [self._of_interest(definition, s, fuel) for s in scopes if self.matters(s, fuel)]
        carried = [value for value in given if value]
        if carried and len(carried) < len(scopes):
            carried.append(Value((Pending(definition),), carried[0].shape))
        return join_all(carried)

    @remembered
    @kept
    def _of_interest(self, definition: Definition, scope: Scope, fuel: int) -> Value | None:
        value = self._given(definition, scope, fuel)
        return value if value and self._is_of_interest(value) else None

    def _given(self, definition: Definition, scope: Scope, fuel: int) -> Value | None:
        summary = self.summary(scope, NO_CONTEXT, fuel)
        if isinstance(definition, Variable):
            return summary.stores.get(definition.name)
        return summary.result

    def _is_of_interest(self, value: Value) -> bool:
        for part in within(value):
            if part.orders or part.readings or part.flags & EPOCH:
                return True
            for ref in part.refs:
                if isinstance(ref, Alias) and self._is_of_interest(ref.described):
                    return True
                api = self.resolver.catalog.api(ref.path) if isinstance(ref, External) else None
                if api is not None and api.role in TRIGGERS and api.role != "set":
                    return True
        return False


def _ask(question: _Question, fuel: int) -> Any:
    method, arguments = question
    return method(*arguments, fuel - 1)


class _Oracle:
    """Answers one walk, and keeps the answers: while they hold, so does the walk's summary."""

    def __init__(self, program: Program, fuel: int) -> None:
        self.resolver = program.resolver
        self.relevance = program.relevance
        self.roles = program.roles
        self.asked: dict[_Question, Any] = {}
        self.files: Mask = 0
        self._program = program
        self._fuel = fuel

    def _answer(self, method: Callable[..., _Answer], *arguments: object) -> _Answer:
        question = (method, arguments)
        if question not in self.asked:
            reliance = self._program.reliance
            own = reliance.files
            self.asked[question] = _ask(question, self._fuel)
            self.files, reliance.files = self.files | reliance.files, own
        answer: _Answer = self.asked[question]
        return answer

    def value(self, definition: Definition) -> Value:
        return self._answer(self._program.value, definition)

    def worked_out(self, pending: Pending) -> Value:
        return self._answer(self._program.worked_out, pending)

    def summary(self, scope: Scope, context: Context) -> Summary | None:
        return self._answer(self._program.summary_if_fuelled, scope, context)
