"""Restate a caller's values for a callee, and what the callee did with them for the caller.

The callee sees one stand-in at a time, in an otherwise empty argument, so that all calls that pass
the same kind of thing share one walk.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from rngcheck.analysis import events
from rngcheck.analysis.events import Context, Summary
from rngcheck.analysis.frame import Frame, Loop
from rngcheck.analysis.syntax import CALLER, Site
from rngcheck.analysis.values import (
    EACH,
    FIRST_LOOP_BIT,
    NONE,
    OMITTED,
    RESULT,
    SINGLE,
    UNKNOWN,
    Form,
    Order,
    Reading,
    Shape,
    Value,
    elements_of,
    rebuilt,
)
from rngcheck.project.modules import Scope

_UNSEEDED = (events.NewGenerator, events.GlobalDraw, events.LibraryDraw, events.SeedHandedOn)
_SHAPES: dict[Form, Shape] = {"set": "set", "dict": "dict", "sequence": "list", "value": ""}
_DEEPEST = 2
_MOST_CARGO = 4
_ITEM, _ENTRY = ("item",), ("entry",)


class Cargo(NamedTuple):
    """One thing that an argument carries, and the keys that lead to it."""

    route: tuple[object, ...]
    holder: Value
    orders: tuple[Order, ...] = ()
    readings: tuple[Reading, ...] = ()


class _Slot(NamedTuple):
    orders: tuple[Order, ...]
    argument: Site | None = None
    is_inside: bool = False
    elements: str = ""


def cargo_of(frame: Frame, value: Value) -> list[Cargo]:
    """A scope's own orders and readings are followed only when it is walked for itself."""
    found = []
    parts: list[tuple[tuple[object, ...], Value]] = [((), value)]
    for route, part in parts:
        if part.orders:
            orders = [o for o in part.orders if o.slot is not None or not frame.has_caller]
            orders = [order for order in orders if not order.is_leftover]
            for form in sorted({order.form for order in orders}):
                found.append(Cargo(route, part, tuple(o for o in orders if o.form == form)))
        if part.readings and (part is value or not value.readings):
            readings = [r for r in part.readings if r.slot is not None or not frame.has_caller]
            for role in sorted({reading.role for reading in readings}):
                found.append(Cargo(route, part, (), tuple(r for r in readings if r.role == role)))
        if part.flags & OMITTED:
            found.append(Cargo(route, part))
        if (part.item or part.entry or part.fields) and len(route) < _DEEPEST:
            inside = [(_ITEM, part.item), (_ENTRY, part.entry), *part.fields]
            parts += [((*route, key), inner) for key, inner in inside if inner]
    return found[:_MOST_CARGO]


def _is_attribute(key: object) -> bool:
    return isinstance(key, str) and key.startswith((".", RESULT))


def is_on_attribute(cargo: Cargo) -> bool:
    return bool(cargo.route) and _is_attribute(cargo.route[0])


class Passing:
    def __init__(self, frame: Frame, loops: Iterable[Loop] = ()) -> None:
        self._frame = frame
        self._loops = list(loops)
        self._slots: list[_Slot] = []
        self._readings: tuple[Reading, ...] = ()
        self._omits_seed = False

    def stand_in(self, cargo: Cargo, argument: cst.CSTNode) -> Value:
        holder = cargo.holder
        if cargo.orders:
            form = cargo.orders[0].form
            # The callee may need a real set, so sorting an argument is never known to be safe.
            elements = "object" if form == "dict" else elements_of(holder).replace("text", "given")
            site = self._frame.site(argument)
            self._slots.append(_Slot(cargo.orders, site, bool(cargo.route), elements))
            order = Order(CALLER, "", form, paired=cargo.orders[0].paired, slot=0)
            const = SINGLE if holder.const is SINGLE else None
            is_private = holder.fresh and form == "sequence" and not cargo.route
            value = Value((), _SHAPES[form], (order,), const=const, fresh=is_private)
        elif cargo.readings:
            self._readings = cargo.readings
            value = Value(readings=(Reading(CALLER, "", cargo.readings[0].role, slot=0),))
        else:
            self._omits_seed = True
            value = NONE._replace(flags=OMITTED)
        for key in reversed(cargo.route):
            if key is _ITEM or key is _ENTRY:
                value = Value(item=value) if key is _ITEM else Value(shape="dict", entry=value)
            else:
                shape: Shape = (
                    "list" if isinstance(key, int) else "" if _is_attribute(key) else "dict"
                )
                value = Value(shape=shape, fields=((key, value),))
        return value

    def varying(self, value: Value) -> Value:
        """Stand in for an argument of a call that is made once for each element."""
        is_own = value.fresh and not any(value.flags & loop.born for loop in self._loops)
        if is_own or not any(value.flags & (loop.element | loop.born) for loop in self._loops):
            return UNKNOWN
        return Value(flags=FIRST_LOOP_BIT, const=EACH if value.const in self._loops else None)

    def orders_behind(self, stand_in: Order) -> list[Order]:
        if stand_in.slot is None:
            return []
        slot, used_at = self._slots[stand_in.slot], stand_in.via
        found = []
        for order in slot.orders:
            if used_at is not None and order.via is None and slot.argument is not None:
                if slot.is_inside and used_at.scope.module is self._frame.scope.module:
                    order = order._replace(
                        via=used_at, nested=stand_in.nested, is_popped=stand_in.is_popped
                    )
                else:
                    nested = slot.is_inside or stand_in.nested
                    order = order._replace(via=slot.argument, nested=nested, elements=slot.elements)
            found.append(
                order._replace(
                    form=stand_in.form, paired=stand_in.paired, is_leftover=stand_in.is_leftover
                )
            )
        return found

    def _readings_behind(self, stand_in: Reading) -> list[Reading]:
        readings = () if stand_in.slot is None else self._readings
        return [reading._replace(mixed=reading.mixed or stand_in.mixed) for reading in readings]

    def restored(self, value: Value) -> Value:
        def restore(part: Value, _depth: int) -> Value:
            if not part.orders and not part.readings:
                return part
            return part._replace(
                orders=tuple(o for order in part.orders for o in self.orders_behind(order)),
                readings=tuple(r for one in part.readings for r in self._readings_behind(one)),
            )

        return rebuilt(value, restore)

    def _is_weak(self, leak: events.OrderLeak) -> bool:
        """Say whether a callee's use is too likely to be harmless, or not to run for this call."""
        if leak.use.kind == "turn":
            return leak.is_guarded and leak.calls > 1
        if leak.use.kind == "stored":
            is_scratch = "." not in leak.use.subject  # a list that the callee was lent, or a record
            return self._slots[0].is_inside or (leak.is_guarded and (is_scratch or leak.calls > 1))
        is_dict = self._slots[0].orders[0].form == "dict"
        is_choice = leak.use.kind in ("numbering", "pick", "choice", "test", "passed")
        return is_choice and leak.is_guarded and (is_dict or leak.calls > 0)

    def call(self, callee: Scope, arguments: dict[str, Value]) -> Summary | None:
        """Walk the callee with stand-ins, and take over its events."""
        frame = self._frame
        context = Context(tuple(arguments.items()))
        if self._loops:
            loop = Order(CALLER, "", "sequence", slot=len(self._slots))
            self._slots.append(_Slot(tuple(o for each in self._loops for o in each.orders)))
            context = context._replace(loop=loop, loop_depth=frame.context.loop_depth + 1)
        summary = frame.oracle.summary(callee, context)
        for event in summary.events if summary else ():
            if isinstance(event, events.OrderLeak):
                suspected = event.suspected or self._is_weak(event)
                event = event._replace(suspected=suspected, calls=event.calls + 1)
            if isinstance(event, events.OrderLeak | events.ObjectElements):
                for order in self.orders_behind(event.order):
                    frame.emit(event._replace(order=order))
            elif isinstance(event, events.ReadingUse):
                for reading in self._readings_behind(event.reading):
                    frame.emit(event._replace(reading=reading))
            elif self._omits_seed and isinstance(event, _UNSEEDED):
                frame.emit(event)
        return summary
