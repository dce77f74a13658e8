"""A function that gives a set only when asked to, as in `if as_set: items = set(items)`."""

from __future__ import annotations

from collections.abc import Container

import libcst as cst

from rngcheck.analysis.syntax import descendants, last_name, path_of
from rngcheck.analysis.values import Value, carries, rebuilt


def with_switches(result: Value, function: cst.CSTNode) -> Value:
    """Mark the orders that begin under a parameter which is off by default."""
    if not isinstance(function, cst.FunctionDef) or not carries(result):
        return result
    parameters = (*function.params.params, *function.params.kwonly_params)
    switches = {p.name.value for p in parameters if last_name(p.default) == "False"}
    tests = descendants(function.body) if switches else ()
    guarded = {
        node: last_name(test.test)
        for test in tests
        if isinstance(test, cst.If | cst.IfExp) and path_of(test.test) in switches
        for node in descendants(test.body)
    }

    def mark(part: Value, _depth: int) -> Value:
        orders = [
            order._replace(switch=guarded.get(order.origin.node, "")) for order in part.orders
        ]
        return part._replace(orders=tuple(orders))

    return rebuilt(result, mark) if guarded else result


def switched(result: Value, passed: Container[str]) -> Value:
    """Return what a call gets of a function's result, given the parameters that it may set."""

    def keep(part: Value, _depth: int) -> Value:
        orders = [o._replace(switch="") for o in part.orders if not o.switch or o.switch in passed]
        return part._replace(orders=tuple(orders))

    return rebuilt(result, keep) if carries(result) else result
