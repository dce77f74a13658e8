"""The end of a walk: what a scope has let others see, and what it hands to those who use it."""

from __future__ import annotations

from rngcheck.analysis import sinks
from rngcheck.analysis.events import OrderLeak, Summary
from rngcheck.analysis.frame import Argument, Closure, Frame
from rngcheck.analysis.values import (
    EPOCH,
    OMITTED,
    SINGLE,
    SPAWNED,
    Bound,
    Definition,
    Order,
    Reading,
    Value,
    either,
    join_all,
    rebuilt,
)
from rngcheck.project.symbols import Variable


def summarise(frame: Frame, results: list[Argument]) -> Summary:
    scope = frame.scope
    report_returned(frame, results, holder=scope if scope.is_private else None)
    stores, arguments = {}, {}
    exits = frame.activations[0].exits
    for path, node in frame.written.items():
        value = join_all(exit.get(path) for exit in exits) or frame.env.get(path)
        if value is None:
            continue
        if path in frame.parameters:
            arguments[path] = _exported(frame, value, follows=True)
        elif "." in path:
            stores[path.partition(".")[2]] = _exported(frame, value, follows=False, holds=True)
        elif not scope.is_function or path in scope.block.globals:
            stores[path] = _variable(frame, path, Argument(node, value))
    for leaks in frame.unsorted_stores.values():
        for leak in leaks:
            if leak.order.via not in frame.sorted_in_place:
                frame.emit(leak)
    is_lazy = frame.activations[0].yielded is not None
    result = _exported(
        frame, either(value for _, value in results), scope.is_private, is_lazy=is_lazy
    )
    return Summary(result, stores, arguments, tuple(event for _, event in frame.events))


def report_returned(frame: Frame, results: list[Argument], holder: Definition | None) -> None:
    """A private function's result counts by what its callers do with it."""
    for result in results:
        site = frame.site(result.node)
        own = rebuilt(result.value, lambda part, _: _without_what_passes_through(frame, part))
        for order in sinks.shown(frame, Argument(result.node, own), "set"):
            frame.emit(OrderLeak(order, site, "is returned", holder=holder))
        sinks.reach(frame, own, result.node, "returned", holder)


def _without_what_passes_through(frame: Frame, part: Value) -> Value:
    """Drop what the caller passed in, and dicts that another module filled."""
    orders = tuple(o for o in part.orders if o.entry is None and (o.via or o.form != "dict"))
    readings = tuple(r for r in part.readings if r.site not in frame.passed_readings)
    return part._replace(orders=orders, readings=readings)


def _variable(frame: Frame, name: str, source: Argument) -> Value:
    """A script's variable counts by its uses. A constant or a class's attribute is stored."""
    scope = frame.scope
    owner = scope if scope.is_class else scope.module.scopes[0]
    used_here = name in frame.read
    is_published = scope.is_class or (
        name.lstrip("_").isupper() and not (name[0] == "_" and used_here)
    )
    holder = None if is_published or name not in owner.writers else Variable(owner, name)
    if is_published or not used_here:
        for order in sinks.shown(
            frame, source, "set", "dict", *(() if is_published else ("value",))
        ):
            frame.emit(
                OrderLeak(order, frame.site(source.node), f"is stored in `{name}`", holder=holder)
            )
    if not used_here:
        sinks.reach(frame, source.value, source.node, "stored", Variable(owner, name))
    value = _exported(frame, source.value, follows=not is_published, holds=True)
    return value if is_published or value.const is not SINGLE else value._replace(const=None)


def _exported(
    frame: Frame, value: Value, follows: bool, holds: bool = False, is_lazy: bool = False
) -> Value:
    """Strip what means nothing outside this walk, and what it has already reported.

    With `follows`, the users of the value decide whether its sequences and readings matter.
    """

    def goes_on(order: Order) -> bool:
        if order.via in frame.sorted_in_place:
            return False
        if follows or order.entry is not None or order.form in ("set", "dict"):
            return True
        # A generator over a listing is a listing, which its callers may sort.
        return is_lazy and order.form == "sequence" and order.source != "a set"

    def is_open(reading: Reading) -> bool:
        is_passed = reading.site in frame.passed_readings
        return follows or holds or is_passed or reading.role in ("stopwatch", "identity")

    def export(part: Value, _depth: int) -> Value:
        return part._replace(
            refs=tuple(ref for ref in part.refs if not isinstance(ref, Closure | Bound)),
            orders=tuple(filter(goes_on, part.orders)),
            readings=tuple(filter(is_open, part.readings)),
            flags=part.flags & (SPAWNED | OMITTED | (0 if part.shape == "dict" else EPOCH)),
            const=part.const if type(part.const) in (str, int, bool, tuple) else None,
            fresh=False,
        )

    return rebuilt(value, export)
