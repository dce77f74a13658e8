"""The end of a walk: what a scope has let others see, and what it hands to those who use it."""

from __future__ import annotations

from rngcheck.analysis import sinks, uses
from rngcheck.analysis.events import Event, ObjectElements, OrderLeak, ReadingUse, Summary
from rngcheck.analysis.frame import Argument, Closure, Frame
from rngcheck.analysis.syntax import path_of
from rngcheck.analysis.values import (
    EPOCH,
    OMITTED,
    SINGLE,
    SPAWNED,
    Bound,
    Definition,
    Instance,
    Marker,
    Order,
    Reading,
    Value,
    all_orders,
    carries,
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
    for path, leaks in frame.unsorted_stores.items():
        for leak in leaks:
            if leak.order.via not in frame.sorted_in_place:
                frame.emit(leak._replace(attribute=path.partition(".")[2] * frame.is_own(path)))
    results = _usual(frame, results)
    is_lazy = frame.activations[0].yielded is not None
    result = _exported(
        frame, either(value for _, value in results), scope.is_private, is_lazy=is_lazy
    )
    events = [e for _, e in frame.events if not frame.has_caller or _concerns_caller(frame, e)]
    return Summary(result, stores, arguments, tuple(events))


def _usual(frame: Frame, results: list[Argument]) -> list[Argument]:
    """Leave out what a function gives only in some special case, when it mostly gives objects."""
    opaque = sum(not value.shape and not carries(value) for _, value in results)
    if not opaque or (frame.scope.is_private and not frame.has_caller):
        return results
    sets = sum(value.has("set") for _, value in results)

    def is_usual(value: Value) -> bool:
        if value.has("set"):
            return opaque <= sets + (not frame.has_caller)
        return not all_orders(value) or (frame.has_caller and opaque == 1)

    return [result for result in results if is_usual(result.value)]


def report_returned(
    frame: Frame, results: list[Argument], holder: Definition | None, suspected: bool = False
) -> None:
    """A private function's result counts by what its callers do with it."""
    # `dir()` sorts what `__dir__` gives it.
    for node, value in () if frame.has_caller or frame.scope.name == "__dir__" else results:
        own = rebuilt(value, _without_others_dicts)
        listed = sinks.shown(frame, Argument(node, own), "set", "dict")
        for order in sinks.shown(frame, Argument(node, own), "set"):
            # A private function's dict is mostly looked up, where its callers are out of sight.
            is_weak = suspected or (holder is not None and order not in listed)
            frame.emit(OrderLeak(order, frame.site(node), uses.RETURNED, is_weak, holder=holder))
        sinks.reach(frame, value, node, "returned", holder)


def _without_others_dicts(part: Value, _depth: int) -> Value:
    """What an object does with a dict that it holds was seen when the object was made."""
    is_object = any(type(ref) is Instance for ref in part.refs)
    fields = [(key, v.without("dict") if is_object else v) for key, v in part.fields]
    orders = tuple(order for order in part.orders if order.via or order.form != "dict")
    return part._replace(orders=orders, fields=tuple(fields))


def _concerns_caller(frame: Frame, event: Event) -> bool:
    if isinstance(event, OrderLeak | ObjectElements):
        return event.order.slot is not None
    if isinstance(event, ReadingUse):
        return event.reading.slot is not None
    return frame.omits_seed


def _variable(frame: Frame, name: str, source: Argument) -> Value:
    """A script's variable counts by its uses. A constant or a class's attribute is stored."""
    scope = frame.scope
    owner = scope if scope.is_class else scope.module.scopes[0]
    used_here = name in frame.read
    is_published = scope.is_class or (
        name.lstrip("_").isupper() and not (name[0] == "_" and used_here)
    )
    holder = None if is_published or name not in owner.writers else Variable(owner, name)
    is_unpacked = path_of(source.node) == name  # and never used, as `dirs` of a walk often is
    if (is_published or not (used_here or is_unpacked)) and name != "__all__":
        for order in sinks.shown(
            frame, source, "set", "dict", *(() if is_published else ("value",))
        ):
            frame.emit(
                OrderLeak(order, frame.site(source.node), uses.STORED.of(name), holder=holder)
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
        if order.via in frame.sorted_in_place or order.is_supposed:
            return False
        if frame.has_caller:
            return order.slot is not None
        if follows or order.form in ("set", "dict"):
            return True
        # A generator over a listing is a listing, which its callers may sort.
        return is_lazy and order.form == "sequence" and order.source != "a set"

    def is_open(reading: Reading) -> bool:
        if frame.has_caller:
            return reading.slot is not None
        if reading.site in frame.memo_keys:
            return False
        return follows or holds or reading.role in ("stopwatch", "identity")

    def export(part: Value, _depth: int) -> Value:
        return part._replace(
            refs=tuple(ref for ref in part.refs if not isinstance(ref, Closure | Bound)),
            orders=tuple(filter(goes_on, part.orders)),
            readings=tuple(filter(is_open, part.readings)),
            flags=part.flags & (SPAWNED | OMITTED | (0 if part.shape == "dict" else EPOCH)),
            const=part.const if type(part.const) in (str, int, bool, Marker) else None,
            fresh=False,
        )

    return rebuilt(value, export)
