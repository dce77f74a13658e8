"""Summaries of a project's scopes, worked out on demand.

Every question carries fuel, and each step to another scope burns one unit. An answer is a pure
function of the question and its fuel, so cycles end, and no answer depends on what was asked first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from rngcheck.analysis.events import Context, Summary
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
from rngcheck.analysis.walk import walk
from rngcheck.options import AnalysisOptions
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import External, Resolver, Variable

FUEL = 6
_PASSING_FUEL = 3
_PENDING_DEPTH = 2
NO_CONTEXT = Context()
_Answer = TypeVar("_Answer")
_Question = tuple[Callable[..., Any], tuple[Any, ...]]


class Program:
    def __init__(self, resolver: Resolver, options: AnalysisOptions, skipping: bool = True) -> None:
        self.resolver = resolver
        self.options = options
        self.roles = Roles(resolver, options)
        self.relevance = Relevance(resolver, self.roles)
        self._skipping = skipping
        self._trees: dict[Scope, Tree] = {}
        self._summaries: dict[tuple[Scope, Context, int], Summary] = {}
        self._latest: dict[tuple[Scope, Context], tuple[Summary, dict[_Question, Any]]] = {}
        self._walking: set[tuple[Scope, Context]] = set()
        self._values: dict[tuple[Definition, int], Value | None] = {}
        self._worked_out: dict[tuple[Pending, int, int], Value] = {}
        self._matters: dict[Scope, bool] = {}
        self._idle_up_to: dict[Scope, int] = {}

    def matters(self, scope: Scope, fuel: int = FUEL) -> bool:
        """Say whether walking a scope can find anything. A wrong yes costs only time."""
        if not self._skipping:
            return True
        known = self._matters.get(scope)
        if known is None:
            known = self._matters[scope] = self.relevance.has_trigger(scope)
        if known or fuel <= self._idle_up_to.get(scope, 0):
            return known
        if any(self._carried(source, fuel - 1) for source in self.relevance.sources(scope)):
            self._matters[scope] = True
            return True
        self._idle_up_to[scope] = max(fuel, self._idle_up_to.get(scope, 0))
        return False

    def summary(self, scope: Scope, context: Context = NO_CONTEXT, fuel: int = FUEL) -> Summary:
        key = (scope, context)
        summary = self._summaries.get((*key, fuel))
        if summary is not None:
            return summary
        if key in self._walking:
            # In a cycle, start from the bottom: most levels then turn out to repeat the last.
            for lower in range(fuel):
                self.summary(scope, context, lower)
        summary, asked = self._latest.get(key) or (None, {})
        if summary is None or any(_ask(q, fuel) != answer for q, answer in list(asked.items())):
            oracle = _Oracle(self, fuel)
            outermost = key not in self._walking
            self._walking.add(key)
            try:
                summary = walk(oracle, self.tree(scope), context)
            finally:
                if outermost:
                    self._walking.discard(key)
            self._latest[key] = (summary, oracle.asked)
        self._summaries[scope, context, fuel] = summary
        return summary

    def tree(self, scope: Scope) -> Tree:
        if scope not in self._trees:
            self._trees[scope] = Tree(scope)
        return self._trees[scope]

    def value(self, definition: Definition, fuel: int) -> Value:
        return self._carried(definition, fuel) or Value((Pending(definition),))

    def worked_out(self, pending: Pending, fuel: int, depth: int = _PENDING_DEPTH) -> Value:
        key = (pending, fuel, depth)
        if key not in self._worked_out:
            definition = pending.definition
            scopes = writers(definition) if fuel >= 0 else ()
            value = after_steps(either(self._given(definition, s, fuel) for s in scopes), pending)
            inner = [ref for ref in value.refs if type(ref) is Pending]
            known = [self.worked_out(ref, fuel, depth - 1) for ref in inner if depth]
            if len(inner) < len(value.refs) or value.shape or not known:
                known.append(value._replace(refs=tuple(r for r in value.refs if r not in inner)))
            self._worked_out[key] = either(known)
        return self._worked_out[key]

    def summary_if_fuelled(self, scope: Scope, context: Context, fuel: int) -> Summary | None:
        return self.summary(scope, context, min(fuel, _PASSING_FUEL)) if fuel >= 0 else None

    def _carried(self, definition: Definition, fuel: int) -> Value | None:
        """Return what a definition gives, if that is of interest."""
        if fuel < 0:
            return None
        key = (definition, fuel)
        if key not in self._values:
            scopes = writers(definition)
            given = [self._given(definition, s, fuel) for s in scopes if self.matters(s, fuel)]
            carried = [value for value in given if value and self._is_of_interest(value)]
            if carried and len(carried) < len(scopes):
                carried.append(Value((Pending(definition),), carried[0].shape))
            self._values[key] = join_all(carried)
        return self._values[key]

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
        self._program = program
        self._fuel = fuel

    def _answer(self, method: Callable[..., _Answer], *arguments: object) -> _Answer:
        question = (method, arguments)
        if question not in self.asked:
            self.asked[question] = _ask(question, self._fuel)
        answer: _Answer = self.asked[question]
        return answer

    def value(self, definition: Definition) -> Value:
        return self._answer(self._program.value, definition)

    def worked_out(self, pending: Pending) -> Value:
        return self._answer(self._program.worked_out, pending)

    def summary(self, scope: Scope, context: Context) -> Summary | None:
        return self._answer(self._program.summary_if_fuelled, scope, context)
