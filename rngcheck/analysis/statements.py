"""The visitor that walks statements in the order they run."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import libcst as cst

from rngcheck.analysis import conditions, iteration, sinks, uses
from rngcheck.analysis.accumulation import accumulate, adds_to
from rngcheck.analysis.annotations import annotated, described
from rngcheck.analysis.assignment import assign, set_name
from rngcheck.analysis.environment import ONLY_MATCH, Layer
from rngcheck.analysis.events import Reach
from rngcheck.analysis.expressions import argument, closure
from rngcheck.analysis.frame import Argument, Closure, Frame, Loop
from rngcheck.analysis.library_calls import noted
from rngcheck.analysis.syntax import called_name, descendants, last_name, path_of, paths_in
from rngcheck.analysis.values import (
    NONE,
    UNKNOWN,
    Alias,
    Value,
    carries,
    derived,
    within,
)

# Loops are walked twice when the first pass changed what the second would see.
_DEEPEST_REPEATED_LOOP = 3
_BRANCHING = {cst.If, cst.For, cst.While, cst.Try}
_DIAGNOSTICS = {
    "debug",
    "info",
    "warning",
    "warn",
    "error",
    "exception",
    "critical",
    "log",
    "sleep",
}


class StatementVisitor(cst.CSTVisitor):
    """Each method walks the children that it needs, so that no whitespace is ever visited."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def walk(self, statements: Sequence[cst.CSTNode]) -> None:
        frame = self.frame
        for statement in statements:
            if frame.has_caller and not frame.reachable:
                return
            if (
                not frame.has_caller
                or type(statement) not in _BRANCHING
                or self._concerns_caller(statement)
            ):
                self.on_visit(statement)

    def _concerns_caller(self, statement: cst.CSTNode) -> bool:
        """Say whether a statement can touch anything that the caller passed."""
        frame = self.frame
        if frame.omits_seed or frame.unordered_loops():
            return True
        values = filter(None, map(frame.env.get, paths_in(statement)))
        return any(carries(value) or _is_closure(value) for value in values)

    def visit_SimpleStatementLine(self, node: cst.SimpleStatementLine) -> None:
        self.walk(node.body)

    def visit_Expr(self, node: cst.Expr) -> None:
        self.frame.evaluate(node.value)

    def visit_Assign(self, node: cst.Assign) -> None:
        first, value = node.targets[0].target, node.value
        if adds_to(first, value):
            accumulate(self.frame, first, "Add", value, rebinds=True)
            return
        source = argument(self.frame, value)
        for target in node.targets:
            self._assign(target.target, source)

    def visit_AnnAssign(self, node: cst.AnnAssign) -> None:
        frame = self.frame
        if node.value is None and frame.scope.is_function and isinstance(node.target, cst.Name):
            return
        source = argument(frame, node.value) if node.value else Argument(node.target, UNKNOWN)
        value = annotated(frame, source.value, node.annotation)
        self._assign(node.target, Argument(source.node, value))

    def visit_TypeAlias(self, node: cst.TypeAlias) -> None:
        alias = Value((Alias(described(self.frame, node.value)),))
        set_name(self.frame, node.name.value, alias, node.value)

    def _assign(self, target: cst.BaseExpression, source: Argument) -> None:
        is_alias = isinstance(target, cst.Name) and not self.frame.scope.is_class
        assign(self.frame, target, source if is_alias else noted(self.frame, source))

    def visit_AugAssign(self, node: cst.AugAssign) -> None:
        operator = type(node.operator).__name__.removesuffix("Assign")
        accumulate(self.frame, node.target, operator, node.value, rebinds=False)

    def visit_Del(self, node: cst.Del) -> None:
        self.frame.evaluate(node.target)

    def visit_Nonlocal(self, node: cst.Nonlocal) -> None:
        self.frame.activations[-1].nonlocals.update(item.name.value for item in node.names)

    def visit_Assert(self, node: cst.Assert) -> None:
        self.frame.env.assume(conditions.test(self.frame, node.test).if_true or {})

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        function = closure(self.frame, node)
        for decorator in node.decorators:
            self.frame.evaluate(decorator.decorator)
            noted(self.frame, Argument(node, function))
        set_name(self.frame, node.name.value, function, node)

    def visit_Return(self, node: cst.Return) -> None:
        frame = self.frame
        source = argument(frame, node.value) if node.value else Argument(node, NONE)
        self.give_back(source)

    def give_back(self, source: Argument) -> None:
        frame = self.frame
        source = noted(frame, source)
        activation = frame.activations[-1]
        own_loops = frame.loops[activation.outer_loops :]
        loops = [loop for loop in frame.unordered_loops(source.value) if loop in own_loops]
        if not isinstance(source.node, cst.Comparison | cst.UnaryOperation):
            is_only = frame.env.get(ONLY_MATCH) is not None
            sinks.leak_loops(frame, loops, source.node, uses.MATCHED, is_only)
        else:
            sinks.reach(frame, source.value, source.node, "bound")
        activation.returned.append(source)
        self.leave_function()

    def leave_function(self) -> None:
        frame = self.frame
        activation = frame.activations[-1]
        if frame.reachable and activation.is_nested:
            activation.exits.append(frame.env.changes_since(activation.depth))
        elif frame.reachable:
            activation.exits.append({path: frame.env.get(path) for path in frame.written})
        frame.reachable = False

    def visit_Raise(self, node: cst.Raise) -> None:
        frame = self.frame
        if node.exc is not None:
            raised = argument(frame, node.exc)
            for order in sinks.shown(frame, raised):
                # A callee's complaint about its argument is seldom one that this caller meets.
                is_doubtful = frame.has_caller or order.is_leftover
                sinks.leak(frame, [order], node.exc, uses.RAISED, is_doubtful)
            loops = frame.unordered_loops(raised.value)
            sinks.leak_loops(frame, loops, node.exc, uses.FIRST_ERROR, True)
            sinks.reach(frame, raised.value, node.exc, "escape")
        frame.reachable = False

    def visit_Break(self, node: cst.Break) -> None:
        frame = self.frame
        if frame.loops and frame.env.get(ONLY_MATCH):
            frame.loops[-1].assigned = dict.fromkeys(frame.loops[-1].assigned, False)
        self.visit_Continue(cst.Continue())

    def visit_Continue(self, node: cst.Continue) -> None:
        frame = self.frame
        if frame.loops and frame.reachable:
            frame.loops[-1].exits.append(frame.env.changes_since(frame.loops[-1].depth))
        frame.reachable = False

    def visit_With(self, node: cst.With) -> None:
        for item in node.items:
            source = argument(self.frame, item.item)
            if item.asname is not None:
                assign(self.frame, item.asname.name, source)
        self.walk(node.body.body)

    def _arm(self, base: int, facts: Layer, body: Callable[[], None], arms: list[Layer]) -> None:
        frame = self.frame
        reachable = frame.reachable
        frame.env.push()
        frame.env.assume(facts)
        body()
        if frame.reachable:
            arms.append(frame.env.changes_since(base))
        frame.env.pop()
        frame.reachable = reachable

    def _suite(self, node: cst.If | cst.Else | cst.MatchCase | None) -> Callable[[], None]:
        return lambda: self.walk(node.body.body if node else ())

    def _join(self, arms: list[Layer]) -> None:
        self.frame.env.merge(arms)
        self.frame.reachable &= bool(arms)

    def visit_If(self, node: cst.If) -> None:
        frame = self.frame
        base = len(frame.env.layers)
        arms: list[Layer] = []
        frame.env.push()
        frame.guards += 1
        clause: cst.If | cst.Else | None = node
        while isinstance(clause, cst.If):
            outcome = conditions.test(frame, clause.test)
            self._note_test(clause, outcome.value)
            if outcome.if_true is not None:
                conditions.note_truth_test(frame, clause.test, [clause.body])
                self._arm(base, outcome.if_true, self._suite(clause), arms)
            if outcome.if_false is None:
                break
            frame.env.assume(outcome.if_false)
            clause = clause.orelse
        else:
            self._arm(base, self._emptied(node, arms), self._suite(clause), arms)
        frame.guards -= 1
        frame.env.pop()
        self._join(arms)

    def _emptied(self, node: cst.If, arms: list[Layer]) -> Layer:
        """After `if items: items = sorted(items)`, a set that was left as it was is empty."""
        path = path_of(node.test) or ""
        mended = arms[0].get(path) if arms and node.orelse is None else None
        return (
            {path: mended} if mended and self.frame.peek(path).orders and not mended.orders else {}
        )

    def _note_test(self, node: cst.If | cst.While, value: Value) -> None:
        if value.shape != "text":  # whether text is empty does not depend on its order
            sinks.decided_by(self.frame, Argument(node.test, value), node.test, uses.BRANCHED)
        if not value.readings or path_of(node.test):
            return
        inside = list(descendants(node.body))
        reach: Reach = "escape"
        if isinstance(node, cst.While) or any(
            isinstance(n, cst.Break | cst.Return) for n in inside
        ):
            reach = "bound"
        elif node.orelse is None and self._only_logs(node.body.body):
            return
        sinks.reach(self.frame, value, node.test, reach)

    def _only_logs(self, statements: Sequence[cst.CSTNode]) -> bool:
        """Say whether a branch does nothing but log, and note the time at which it did."""
        for statement in statements:
            if isinstance(statement, cst.SimpleStatementLine):
                harmless = self._only_logs(statement.body)
            elif isinstance(statement, cst.Assign):
                harmless = bool(self.frame.evaluate(statement.value).readings)
            else:
                harmless = called_name(getattr(statement, "value", None)) in _DIAGNOSTICS
            if not harmless:
                return False
        return True

    def visit_Try(self, node: cst.Try | cst.TryStar) -> None:
        frame = self.frame
        base = len(frame.env.layers)
        arms: list[Layer] = []
        tried: Layer = {}

        def attempt() -> None:
            self.walk(node.body.body)
            tried.update({k: v for k, v in frame.env.layers[-1].items() if k[0] != "?" and v})
            self._suite(node.orelse)()

        self._arm(base, {}, attempt, arms)
        for handler in node.handlers:
            caught: Layer = {last_name(handler.name.name): UNKNOWN} if handler.name else {}
            self._arm(base, tried | caught, lambda: self.walk(handler.body.body), arms)  # noqa: B023
        self._join(arms or [tried])
        if node.finalbody is not None:
            self.walk(node.finalbody.body.body)
        frame.reachable &= bool(arms)

    def visit_TryStar(self, node: cst.TryStar) -> None:
        self.visit_Try(node)

    def visit_Match(self, node: cst.Match) -> None:
        frame = self.frame
        subject = derived(frame.evaluate(node.subject))
        base = len(frame.env.layers)
        arms: list[Layer] = []
        frame.env.push()
        for case in node.cases:
            captures = [
                n for n in descendants(case.pattern) if isinstance(n, cst.MatchAs | cst.MatchStar)
            ]
            names: Layer = {capture.name.value: subject for capture in captures if capture.name}
            if_true, if_false = conditions.instance_check(frame, node.subject, case.pattern)
            if case.guard is not None:
                conditions.under(frame, names, case.guard)
            self._arm(base, if_true | names, self._suite(case), arms)
            frame.env.assume(if_false if case.guard is None else {})
        arms.append(frame.env.pop())
        self._join(arms)

    def visit_For(self, node: cst.For) -> None:
        frame = self.frame
        source = argument(frame, node.iter)
        if any(order.elements == "walk" for order in source.value.orders):
            # A walk is in order if its body sorts the subfolders, so try that first.
            ordered = Argument(node.iter, source.value.without("sequence"))
            frame.steered = False
            self._loop(node, lambda loop: self._bind(loop, node, ordered))
            if frame.steered:
                return
        self._loop(node, lambda loop: self._bind(loop, node, source))

    def _bind(self, loop: Loop, node: cst.For, source: Argument) -> None:
        frame = self.frame
        element = iteration.next_element(frame, loop, source)
        loop.tracks_extreme = bool(loop.orders) and iteration.tracks_extreme(frame, node.body)
        assign(frame, node.target, Argument(node.target, element))

    def visit_While(self, node: cst.While) -> None:
        def begin(loop: Loop) -> None:
            loop.drains = node.test
            outcome = conditions.test(self.frame, node.test)
            self._note_test(node, outcome.value)
            self.frame.env.assume(outcome.if_true or {})

        self._loop(node, begin)

    def _loop(self, node: cst.For | cst.While, begin: Callable[[Loop], None]) -> None:
        frame = self.frame
        with frame.looping() as loop:

            def one_pass() -> None:
                begin(loop)
                self.walk(node.body.body)

            for _ in range(2 if len(frame.loops) <= _DEEPEST_REPEATED_LOOP else 1):
                loop.exits = [{}]
                self._arm(loop.depth, {}, one_pass, loop.exits)
                feeds_back = any(self._feeds_back(loop, arm) for arm in loop.exits)
                frame.env.merge(loop.exits)
                if not feeds_back:
                    break
        iteration.leave(frame, loop)
        reachable = frame.reachable
        arms: list[Layer] = [{}]
        if node.orelse is not None:
            self._arm(len(frame.env.layers), {}, self._suite(node.orelse), arms)
            frame.env.merge(arms)
        frame.reachable = reachable

    def _feeds_back(self, loop: Loop, changes: Layer) -> bool:
        for path, value in changes.items():
            before = self.frame.env.get(path)
            if value is None or before is None or value is before:
                continue
            if value.flags & loop.position or _causes(value) != _causes(before):
                return True
        return False


def _causes(value: Value) -> set[object]:
    return {cause for part in within(value) for cause in (*part.orders, *part.readings)}


def _is_closure(value: Value) -> bool:
    return any(type(ref) is Closure for ref in value.refs)
