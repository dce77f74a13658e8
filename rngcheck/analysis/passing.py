"""Restate a caller's values for a callee, and what the callee did with them for the caller.

The callee sees numbered stand-ins and only the outline of each argument, so that all calls that
pass the same kind of thing share one walk.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from rngcheck.analysis import events
from rngcheck.analysis.events import Context, Summary
from rngcheck.analysis.frame import Argument, Frame, Loop
from rngcheck.analysis.syntax import CALLER, Site
from rngcheck.analysis.values import (
    EACH,
    FIRST_LOOP_BIT,
    LITERAL,
    OMITTED,
    SINGLE,
    UNKNOWN,
    Instance,
    Order,
    Reading,
    Value,
    elements_of,
    rebuilt,
    within,
)
from rngcheck.project.modules import Scope

_UNSEEDED = (events.NewGenerator, events.GlobalDraw, events.LibraryDraw, events.SeedHandedOn)
_DEEPEST = 2


class _Slot(NamedTuple):
    orders: tuple[Order, ...]
    argument: Site | None = None
    is_inside: bool = False
    elements: str = ""


def is_worth_passing(frame: Frame, value: Value) -> bool:
    """A scope's own orders and readings are followed when it is walked for itself."""
    for part in within(value):
        if part.flags & OMITTED or any(_counts(frame, c) for c in part.orders + part.readings):
            return True
    return False


def _counts(frame: Frame, cause: Order | Reading) -> bool:
    return cause.slot is not None or not frame.has_caller


class Passing:
    def __init__(self, frame: Frame, loops: Iterable[Loop] = ()) -> None:
        self._frame = frame
        self._loops = list(loops)
        self._slots: list[_Slot] = []
        self._readings: list[tuple[Reading, ...]] = []
        self._omits_seed = False

    def stand_in(self, argument: Argument) -> Value:
        site = self._frame.site(argument.node)
        return self._outline(argument.value, site, 0) or UNKNOWN

    def _outline(self, value: Value, site: Site, depth: int) -> Value | None:
        """Keep only what leads to an order or a reading, or varies with the caller's loop."""
        item = entry = None
        fields: tuple[tuple[object, Value], ...] = ()
        if depth < _DEEPEST:
            item = value.item and self._outline(value.item, site, depth + 1)
            entry = value.entry and self._outline(value.entry, site, depth + 1)
            inner = [(key, self._outline(field, site, depth + 1)) for key, field in value.fields]
            fields = tuple((key, field) for key, field in inner if field)
        orders = self._order_slots(value, site, depth)
        readings = self._reading_slots(value)
        flags = value.flags & (OMITTED | LITERAL) | self._loop_flags(value)
        self._omits_seed |= bool(flags & OMITTED)
        holds = item or entry or fields or orders or readings
        if not holds and (depth or not (flags or value.fresh)):
            return None
        const = value.const if value.const is SINGLE or flags & LITERAL else None
        return Value(
            tuple(ref for ref in value.refs if type(ref) is Instance)[:1] if fields else (),
            value.shape if holds or value.fresh or flags & OMITTED else "",
            orders,
            item,
            entry,
            fields,
            readings,
            flags,
            EACH if value.const in self._loops else const,
            value.fresh,
        )

    def _loop_flags(self, value: Value) -> int:
        flags = 0
        for loop in self._loops:
            for shift, bit in enumerate((loop.element, loop.position, loop.born)):
                flags |= FIRST_LOOP_BIT << shift if value.flags & bit else 0
        return flags

    def _order_slots(self, value: Value, site: Site, depth: int) -> tuple[Order, ...]:
        passed = [order for order in value.orders if _counts(self._frame, order)]
        stand_ins = []
        for form in sorted({order.form for order in passed}):
            orders = tuple(order for order in passed if order.form == form)
            # The callee may need a real set, so sorting an argument is never known to be safe.
            elements = (
                elements_of(value).replace("text", "argument") if form != "dict" else "object"
            )
            paired = any(order.paired for order in orders)
            stand_ins.append(Order(CALLER, "", form, paired=paired, slot=len(self._slots)))
            self._slots.append(_Slot(orders, site, depth > 0, elements))
        return tuple(stand_ins)

    def _reading_slots(self, value: Value) -> tuple[Reading, ...]:
        passed = [reading for reading in value.readings if _counts(self._frame, reading)]
        stand_ins = []
        for role in sorted({reading.role for reading in passed}):
            stand_ins.append(Reading(CALLER, "", role, slot=len(self._readings)))
            self._readings.append(tuple(reading for reading in passed if reading.role == role))
        return tuple(stand_ins)

    def orders_behind(self, stand_in: Order) -> list[Order]:
        if stand_in.slot is None:
            return []
        slot, used_at = self._slots[stand_in.slot], stand_in.via
        found = []
        for order in slot.orders:
            if used_at is not None and order.via is None and slot.argument is not None:
                if slot.is_inside and used_at.scope.module is self._frame.scope.module:
                    order = order._replace(via=used_at, nested=stand_in.nested)
                else:
                    nested = slot.is_inside or stand_in.nested
                    order = order._replace(via=slot.argument, nested=nested, elements=slot.elements)
            found.append(order._replace(form=stand_in.form, paired=stand_in.paired))
        return found

    def _readings_behind(self, stand_in: Reading) -> list[Reading]:
        readings = () if stand_in.slot is None else self._readings[stand_in.slot]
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
            if isinstance(event, events.OrderLeak | events.ObjectElements):
                for order in self.orders_behind(event.order):
                    frame.emit(event._replace(order=order))
            elif isinstance(event, events.ReadingUse):
                for reading in self._readings_behind(event.reading):
                    frame.emit(event._replace(reading=reading))
            elif self._omits_seed and isinstance(event, _UNSEEDED):
                frame.emit(event)
        return summary
