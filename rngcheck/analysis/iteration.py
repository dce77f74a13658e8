"""Going through a collection: what loops and comprehensions share."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache

import libcst as cst

from rngcheck.analysis import sinks, uses
from rngcheck.analysis.assignment import assign, orders_of
from rngcheck.analysis.conditions import test
from rngcheck.analysis.environment import ONLY_MATCH
from rngcheck.analysis.frame import Activation, Argument, Frame, Loop
from rngcheck.analysis.keys import collides
from rngcheck.analysis.syntax import descendants, path_of, paths_in
from rngcheck.analysis.values import (
    POSITION,
    PREFILLED,
    SINGLE,
    Marker,
    Order,
    Shape,
    Value,
    as_key,
    derived,
    element_of,
    rebuilt,
    stored,
    union,
)

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
Comprehension = cst.ListComp | cst.SetComp | cst.DictComp | cst.GeneratorExp


def next_element(frame: Frame, loop: Loop, source: Argument) -> Value:
    """Give the loop the source's order, and return an element that is known to vary with it."""
    sinks.decided_by(frame, source, source.node, uses.ITERATED)
    orders = sinks.iterated(frame, Argument(source.node, source.value.without("value")))
    element = element_of(source.value).without("value")
    # A pair can be taken apart again. What was computed from one cannot.
    is_mixed = element.shape != "list"
    kept = [o._replace(paired=o.paired and (is_mixed or o.is_blended)) for o in orders]
    frame.disorder(loop, tuple(kept))
    if not loop.orders:
        return element

    def mark(part: Value, depth: int) -> Value:
        if part.const is POSITION:
            return part._replace(flags=part.flags | loop.position, const=None)
        is_whole = depth == 0 or (depth == 1 and not part.orders)
        is_marker = isinstance(part.const, Marker | tuple)
        const = part.const if is_marker else loop if is_whole else None
        return part._replace(flags=part.flags | loop.element, const=const)

    return rebuilt(element, mark)


def tracks_extreme(frame: Frame, body: cst.CSTNode) -> bool:
    """Say whether a loop compares with a variable from before it, and replaces that variable."""
    return any("." in path or frame.env.get(path) for path in _compared_and_assigned(body))


@lru_cache(maxsize=1024)
def _compared_and_assigned(body: cst.CSTNode) -> set[str]:
    compared: set[str] = set()
    assigned: set[str] = set()
    for node in descendants(body):
        if type(node) is cst.Comparison and type(node.comparisons[0].operator) in _ORDERINGS:
            compared |= paths_in(node)
        elif type(node) is cst.AssignTarget:
            assigned |= {path_of(node.target) or "", *_unpacked(node.target)}
    return compared & assigned


def _unpacked(target: cst.BaseExpression) -> Iterable[str]:
    if isinstance(target, cst.Subscript):
        return {path_of(target.value) or ""}
    return paths_in(target) if isinstance(target, cst.Tuple) else set()


def comprehension(frame: Frame, node: Comprehension) -> Value:
    frame.env.push()
    # Its variables are its own, as a closure's are.
    frame.activations.append(Activation(len(frame.loops), is_nested=True))
    outer = list(frame.loops)
    assigned = [dict(loop.assigned) for loop in outer]
    with ExitStack() as stack:
        loops, sources = [], []
        clause: cst.CompFor | None = node.for_in
        while clause is not None:
            sources.append(frame.evaluate(clause.iter))
            loops.append(stack.enter_context(frame.looping()))
            element = next_element(frame, loops[-1], Argument(clause.iter, sources[-1]))
            assign(frame, clause.target, Argument(clause.target, element))
            for condition in clause.ifs:
                outcome = test(frame, condition.test)
                sinks.reach(frame, outcome.value, condition.test, "escape")
                frame.env.assume(outcome.if_true or {})
            clause = clause.inner_for_in
        result = _collected(frame, node, loops)
    is_single = len(loops) == 1 and (
        sources[0].const is SINGLE or ONLY_MATCH in frame.env.layers[-1]
    )
    frame.activations.pop()
    frame.env.pop()
    for loop, names in zip(outer, assigned, strict=True):
        loop.assigned = names
    flags = result.flags | derived(*sources).flags | frame.born_here()
    return result._replace(flags=flags, const=SINGLE if is_single else result.const)


def _collected(frame: Frame, node: Comprehension, loops: list[Loop]) -> Value:
    if isinstance(node, cst.DictComp):
        key, entry = as_key(frame.evaluate(node.key)), frame.evaluate(node.value)
        check_pairing(frame, loops, key, entry, node)
        if collides(frame, node.key):
            varying = [loop for loop in loops if entry.flags & loop.element]
            sinks.leak_loops(frame, varying, node, uses.OVERWRITTEN)
        result = collection([key, entry], "dict")._replace(const=PREFILLED)
        orders = orders_of([loop for loop in loops if key.flags & loop.element], "dict")
        return result._replace(orders=orders, item=_plain(key), entry=_plain(entry))
    item = frame.evaluate(node.elt)
    if isinstance(node, cst.SetComp):
        sinks.decided_by(frame, Argument(node.elt, item), node, uses.COLLECTED)
        orders, item = (Order(frame.site(node), "a set", "set"),), as_key(item)
        return collection([item], "set")._replace(orders=orders, item=_plain(item))
    orders = orders_of([loop for loop in loops if item.flags & loop.element], "sequence")
    is_paired = any(item.flags & loop.position for loop in loops)
    orders = tuple(order._replace(paired=is_paired or order.paired) for order in orders)
    return collection([item], "list")._replace(orders=orders, item=_plain(item))


def check_pairing(
    frame: Frame, loops: list[Loop], key: Value, entry: Value, node: cst.CSTNode
) -> None:
    flags = key.flags | entry.flags
    numbered = [loop for loop in loops if flags & loop.position and flags & loop.element]
    sinks.leak_loops(frame, numbered, node, uses.NUMBERED)


def collection(parts: list[Value], shape: Shape) -> Value:
    """Return a new container that carries its parts' flags and readings."""
    return derived(*parts, shape=shape)._replace(orders=(), fresh=True)


def _plain(item: Value) -> Value:
    return stored(item._replace(const=None) if type(item.const) is Loop else item)


def leave(frame: Frame, loop: Loop) -> None:
    """After a loop, what its last pass assigned depends on its order."""
    for name, overwrites in loop.assigned.items():
        value = frame.env.get(name) if overwrites else None
        if value is not None and value.flags & loop.element:
            left = tuple(order._replace(is_leftover=True) for order in orders_of([loop], "value"))
            orders = union(value.orders, left)
            frame.env.set(name, value._replace(orders=orders, const=None))
