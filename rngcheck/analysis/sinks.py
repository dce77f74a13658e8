"""The places where an order, or a reading of a clock or of entropy, can be seen."""

from __future__ import annotations

from collections.abc import Iterable

import libcst as cst

from rngcheck.analysis import uses
from rngcheck.analysis.events import ObjectElements, OrderLeak, Reach, ReadingUse, SeedHandedOn
from rngcheck.analysis.frame import Argument, Frame, Loop
from rngcheck.analysis.syntax import spine
from rngcheck.analysis.values import (
    OMITTED,
    SINGLE,
    UNKNOWN,
    Definition,
    Form,
    Instance,
    Order,
    Value,
    contents,
    derived,
    elements_of,
    is_plain,
    union,
    within,
)


def iterated(frame: Frame, source: Argument, form: Form = "sequence") -> tuple[Order, ...]:
    """Return the orders of what is made by going through a collection."""
    node, value = source
    if not value.orders or value.const is SINGLE:
        return ()
    site, elements = frame.site(node), elements_of(value)
    if value.shape == "dict":
        elements = "object"  # sorting a dict gives only its keys
    elif elements == "text" and value.shape not in ("set", "list"):
        elements = ""  # it may also be something whose order is meant
    return tuple(
        order if order.form == "value" else order.used_at(site, elements)._replace(form=form)
        for order in value.orders
        if order.via not in frame.sorted_in_place
    )


def shown(frame: Frame, argument: Argument, *hidden: Form) -> list[Order]:
    """Return every order that shows when a value is written out whole."""
    found: list[Order] = []
    for part in _visible(argument.value):
        if part.orders and not _has_own(part, "__repr__"):
            orders = iterated(frame, Argument(argument.node, part.without(*hidden)), "value")
            is_inner = part is not argument.value
            site = frame.site(argument.node)
            for order in orders:
                if order.via is site and not any(o.via is site for o in part.orders):
                    # Sorting a set that is shown whole also changes its brackets.
                    elements = order.elements.replace("text", "shown")
                    order = order._replace(nested=is_inner or order.nested, elements=elements)
                found.append(order)
    return found


def _visible(value: Value) -> list[Value]:
    """A record shows its fields. Any other object shows only what its methods choose to."""
    found = [value]
    for outer in found:
        if (outer.item or outer.entry or outer.fields) and not _has_own(outer, "__init__"):
            found += contents(outer)
    return found


def _has_own(value: Value, method: str) -> bool:
    return any(type(ref) is Instance and method in ref.cls.children for ref in value.refs)


def leak(
    frame: Frame, orders: Iterable[Order], node: cst.CSTNode, use: uses.Use, suspected: bool = False
) -> None:
    for order in orders:
        frame.emit(OrderLeak(order, frame.site(node), use, suspected))


def leak_loops(
    frame: Frame, loops: list[Loop], node: cst.CSTNode, use: uses.Use, suspected: bool = False
) -> None:
    leak(frame, (order for loop in loops for order in loop.orders), node, use, suspected)


def reach(
    frame: Frame, value: Value, node: cst.CSTNode, where: Reach, holder: Definition | None = None
) -> None:
    for part in within(value):
        for reading in part.readings:
            is_whole = part is value and is_plain(value)
            frame.emit(ReadingUse(reading, frame.site(node), where, holder, is_whole))


def output(
    frame: Frame,
    arguments: Iterable[Argument],
    node: cst.CSTNode,
    use: uses.Use,
    *hidden: Form,
    destination: Value = UNKNOWN,
) -> None:
    """A loop that gives each element a destination of its own does not show its order."""
    for argument in arguments:
        leak(frame, shown(frame, argument, *hidden), node, use)
        loops = frame.unordered_loops(argument.value)
        leak_loops(
            frame, [loop for loop in loops if not destination.flags & loop.element], node, use
        )
        reach(frame, argument.value, node, "output")


def formatted(frame: Frame, arguments: Iterable[Argument]) -> Value:
    """Return text that shows the values. What becomes of the text decides whether that matters."""
    arguments = list(arguments)
    text = derived(*(part for _, value in arguments for part in within(value)), shape="text")
    orders = tuple(order for argument in arguments for order in shown(frame, argument))
    if not orders and not text.readings:
        return text
    readings = tuple(reading._replace(mixed=True) for reading in text.readings)
    return text._replace(orders=union(text.orders, orders), readings=readings)


def decided_by(frame: Frame, argument: Argument, node: cst.CSTNode, use: uses.Use) -> None:
    """Note a use that matters only if the order has already shaped the value."""
    for order in argument.value.orders:
        if order.form == "value":
            leak(frame, [order], node, use, suspected=order.is_leftover)


def escape(frame: Frame, arguments: Iterable[Argument], node: cst.CSTNode, callee: str) -> None:
    """Note arguments of code that cannot be followed."""
    for argument in arguments:
        value = argument.value
        if value.flags & OMITTED:
            frame.emit(SeedHandedOn(frame.site(node), ""))
        use = uses.PASSED.of(callee)
        if value.orders or value.item or value.entry or value.fields:
            for part in within(value):
                decided_by(frame, Argument(argument.node, part), node, use)
            for order in shown(frame, argument, "value"):
                frame.emit(OrderLeak(order, frame.site(node), use, suspected=True, escapes=True))
        if value.flags:
            leak_loops(frame, frame.unordered_loops(value), node, use, suspected=True)
        reach(frame, value, node, "escape")


def keep(frame: Frame, path: str, orders: Iterable[Order], node: cst.CSTNode) -> None:
    """Note a sequence stored where others can see it. It may still be sorted there."""
    use, is_guarded = uses.STORED.of(path), frame.is_guarded
    leaks = [OrderLeak(order, frame.site(node), use, is_guarded=is_guarded) for order in orders]
    if leaks:
        frame.unsorted_stores.setdefault(path, []).extend(leaks)


def used_as_set(frame: Frame, value: Value, node: cst.CSTNode) -> None:
    """Note that a caller's argument cannot be replaced by a sorted list."""
    for order in value.orders:
        if order.slot is not None and order.form == "set":
            frame.emit(ObjectElements(order.used_at(frame.site(node))))


def stepped(frame: Frame, agent: Value, node: cst.CSTNode) -> None:
    is_optimiser = any("optim" in name for name in spine(node))
    loops = [] if is_optimiser else frame.unordered_loops(agent)
    leak_loops(frame, loops, node, uses.STEP_ORDER)
    for order in (order for loop in loops for order in loop.orders):
        frame.emit(ObjectElements(order))


def drawn(frame: Frame, arguments: Iterable[Argument], node: cst.CSTNode, generator: Value) -> None:
    for argument in arguments:
        leak(frame, iterated(frame, argument), node, uses.FEEDS_A_DRAW)
    # A generator made for this element gives the same numbers in any order.
    loops = [loop for loop in frame.unordered_loops() if not generator.flags & loop.born]
    leak_loops(frame, loops, node, uses.DRAW_ORDER)
