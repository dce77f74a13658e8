"""Calls of the project's own functions and classes.

Most need only what the callee gives. When a call passes an order or a reading, or is made once
for each element of an unordered loop, the callee is walked again with that knowledge.
"""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import events, sinks, vocabulary
from rngcheck.analysis.assignment import note_new_generator, sequences_in
from rngcheck.analysis.events import Context, Summary
from rngcheck.analysis.frame import Argument, CallSite, Closure, Frame, Loop
from rngcheck.analysis.library_calls import call_library
from rngcheck.analysis.names import given_by, instance_of
from rngcheck.analysis.seeds import held_seeds, note_generators_passed
from rngcheck.analysis.syntax import Site, called_name, last_name, path_of
from rngcheck.analysis.values import (
    EACH,
    FIRST_LOOP_BIT,
    OMITTED,
    UNKNOWN,
    Bound,
    Form,
    Instance,
    Order,
    Value,
    all_orders,
    derived,
    element_of,
    elements_of,
    join_all,
    reading_sites,
    rebuilt,
    stored,
    within,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Variable

# How many calls deep the body of an unordered loop is followed.
_LOOP_DEPTH = 3
_UNSEEDED = (events.NewGenerator, events.GlobalDraw, events.LibraryDraw, events.SeedHandedOn)


def bind(names: tuple[str, ...], site: CallSite, first: Argument | None) -> dict[str, Argument]:
    """Match arguments with parameters, whose names keep their stars."""
    given = [first, *site.positional] if first else list(site.positional)
    stars = [index for index, name in enumerate(names) if name[0] == "*"]
    count = stars[0] if stars else len(names)
    bound = dict(zip(names[:count], given, strict=False))
    bound |= {name: argument for name, argument in site.keywords.items() if name in names}
    for name in (names[index] for index in stars if names[index] != "*"):
        if name.startswith("**"):
            extra = {key: value for key, value in site.keywords.items() if key not in names}
            nodes = [argument.node for argument in (*extra.values(), *site.double_starred)]
            splats = [value for _, value in site.double_starred]
            fields = [field for splat in splats for field in splat.fields]
            fields += [(key, stored(value)) for key, (_, value) in extra.items()]
            entry = join_all(splat.entry if splat.fresh else UNKNOWN for splat in splats)
            packed = Value(shape="dict", fields=tuple(fields), entry=entry, fresh=True)
        else:
            rest = given[count:]
            nodes = [argument.node for argument in (*rest, *site.starred)]
            items = [value for _, value in rest] + [element_of(value) for _, value in site.starred]
            packed = Value(shape="list", item=join_all(map(stored, items)))
        if nodes:
            carried = derived(*within(packed))
            packed = packed._replace(flags=carried.flags, readings=carried.readings)
            bound[name.lstrip("*")] = Argument(nodes[0] if len(nodes) == 1 else site.node, packed)
    for _, splat in site.double_starred:
        known = [(str(key), value) for key, value in splat.fields if key in names]
        bound |= {key: Argument(site.node, value) for key, value in known}
    return bound


def construct(frame: Frame, cls: Scope, site: CallSite) -> Value:
    instance = instance_of(frame, cls, site.node)
    if cls.name.endswith(("Error", "Exception")):
        # One with a constructor of its own may keep a set without showing it.
        hidden: tuple[Form, ...] = ("set", "dict") if "__init__" in cls.children else ()
        return sinks.formatted(frame, [Argument(n, v.without(*hidden)) for n, v in site.arguments])
    if frame.oracle.roles.is_agent(cls):
        for argument in site.arguments:
            if isinstance(argument.node, cst.Call):
                note_new_generator(frame, argument, cls)
    constructor = frame.resolver.members(cls).get("__init__", (None,))[0]
    flags = derived(*site.values).flags
    if isinstance(constructor, Scope) and constructor.is_function:
        newborn = instance._replace(orders=(), flags=sum(loop.element for loop in frame.loops))
        kept = _call(frame, constructor, newborn, site)[1]
        return instance._replace(fields=kept, flags=flags)
    for base in frame.resolver.library_bases(cls)[:1]:
        made = call_library(frame, base.path, site, None) or UNKNOWN
        instance = instance._replace(refs=instance.refs + made.refs)
    return _record(frame, cls, site)._replace(
        refs=instance.refs, orders=instance.orders, flags=flags
    )


def _record(frame: Frame, cls: Scope, site: CallSite) -> Value:
    """Make an instance of a class whose fields are its constructor, as a dataclass's are."""
    names = tuple(
        name
        for base in reversed(frame.resolver.lineage(cls))
        if isinstance(base, Scope)
        for name in base.block.fields
    )
    for argument in site.arguments:
        sinks.keep(frame, cls.name, sequences_in(frame, argument), site.node)
        sinks.reach(frame, argument.value, site.node, "stored")
    passing = _Passing(frame, site)
    fields = {
        name: passing.tagged(a) for name, a in bind(names, site, None).items() if a.value.orders
    }
    return Value(fields=passing.follow_attributes(cls, fields))


def call_function(frame: Frame, callee: Scope, receiver: Value | None, site: CallSite) -> Value:
    if frame.oracle.roles.is_step(callee) and receiver is not None:
        sinks.stepped(frame, receiver, site.node)
    result = _call(frame, callee, receiver, site)[0]
    flags = derived(*site.values, receiver or UNKNOWN).flags
    return result._replace(flags=result.flags | flags) if flags else result


def _call(
    frame: Frame, callee: Scope, receiver: Value | None, site: CallSite
) -> tuple[Value, tuple[tuple[object, Value], ...]]:
    """Return the result, and the attributes in which the receiver now holds what was passed."""
    receiver_node = site.receiver.node if site.receiver else site.node
    first = Argument(receiver_node, receiver) if receiver is not None else None
    bound = bind(callee.block.parameters, site, first)
    through_super = called_name(getattr(getattr(site.node, "func", None), "value", None)) == "super"
    on_self = bool(frame.receiver) and (through_super or path_of(receiver_node) in frame.receiver)
    held = held_seeds(frame)
    frame.emit(events.Call(frame.site(site.node), callee, on_self, held))
    _note_omitted_seed(frame, callee, bound, site, held)
    note_generators_passed(frame, site)
    values = [value for _, value in bound.values()]
    loops = _loops_to_follow(frame, callee, values)
    if not loops and not any(map(_is_worth_following, values)):
        return given_by(frame, callee, frame.oracle.value(callee), site.node), ()
    passing = _Passing(frame, site, loops, values)
    arguments = tuple((name, passing.tagged(argument)) for name, argument in bound.items())
    summary = passing.summary(callee, arguments)
    if summary is None:
        sinks.escape(frame, site.arguments, site.node, callee.name)
        return UNKNOWN, ()
    for name, value in summary.arguments.items():
        path = path_of(bound[name].node) if name in bound else None
        if path and bound[name].value.fresh:
            before = bound[name].value
            after = passing.untagged(value)
            frame.env.set(path, after._replace(flags=before.flags, fresh=True, const=None))
    for name, value in summary.stores.items() if on_self and frame.has_caller else ():
        if any(order.entry for order in all_orders(value)):
            path = f"{frame.receiver[0]}.{name}"
            frame.env.set(path, passing.untagged(value))
            frame.written.setdefault(path, site.node)
    kept = passing.follow_attributes(_class_of(receiver) or callee.owner, summary.stores)
    return passing.untagged(
        given_by(frame, callee, summary.result, site.node, passing.readings)
    ), kept


def _loops_to_follow(frame: Frame, callee: Scope, values: list[Value]) -> list[Loop]:
    """Return the unordered loops whose order the callee could let show."""
    if not frame.loops or frame.context.loop_depth >= _LOOP_DEPTH:
        return []
    loops = frame.unordered_loops(*values) if values else []
    if not loops and frame.oracle.relevance.may_draw(callee.module):
        loops = frame.unordered_loops()
    if frame.has_caller:
        # The scope's own loops are judged when it is walked for itself.
        return [loop for loop in loops if any(order.entry for order in loop.orders)]
    return loops


def _class_of(receiver: Value | None) -> Scope | None:
    return next((r.cls for r in (receiver or UNKNOWN).refs if isinstance(r, Instance)), None)


def _is_worth_following(value: Value) -> bool:
    return any(part.orders or part.readings or part.flags & OMITTED for part in within(value))


def _note_omitted_seed(
    frame: Frame,
    callee: Scope,
    bound: dict[str, Argument],
    site: CallSite,
    held: tuple[events.HeldSeed, ...],
) -> None:
    given = [*bound, *site.keywords, *(last_name(node) for node, _ in site.arguments)]
    if any(map(vocabulary.is_seed_or_generator, given)):
        return
    for function in _forwarded_to(frame, callee):
        names = function.block.parameters
        for name in filter(vocabulary.is_seed_or_generator, function.block.optional):
            if not site.may_hide(name, names.index(name)):
                frame.emit(events.OmittedSeed(frame.site(site.node), function, name, held))
                return


def _forwarded_to(frame: Frame, callee: Scope) -> list[Scope]:
    """Return a function, and the inherited ones that it may hand its `**kwargs` to."""
    found = [callee]
    while (last := found[-1]).owner and "super" in last.block.names:
        takes_seed = any(
            map(vocabulary.is_seed_or_generator, last.block.parameters + last.block.names)
        )
        if takes_seed or not any(name.startswith("**") for name in last.block.parameters):
            break
        inherited = frame.resolver.inherited(last.owner, last.name)
        if not inherited or not isinstance(inherited[0], Scope) or inherited[0] in found:
            break
        found.append(inherited[0])
    return found


class _Passing:
    """Restates a caller's values for a callee, and the callee's events for the caller."""

    def __init__(
        self,
        frame: Frame,
        site: CallSite,
        loops: list[Loop] | None = None,
        values: list[Value] | None = None,
    ) -> None:
        self.frame = frame
        self.call = frame.site(site.node)
        parts = [part for value in values or () for part in within(value)]
        self.readings = reading_sites(values or ())
        self.omits_seed = any(part.flags & OMITTED for part in parts)
        self.loops = loops or []
        self.entries: set[Site | None] = {self.call}

    def tagged(self, argument: Argument) -> Value:
        value = argument.value
        if not (value.flags or value.fresh or _is_worth_following(value)):
            # The less a context says, the more calls share its walk.
            return Value(tuple(ref for ref in value.refs if isinstance(ref, Instance | Scope)))
        entry = self.frame.site(argument.node)
        self.entries.add(entry)

        def tag(part: Value, depth: int) -> Value:
            flags = part.flags & (FIRST_LOOP_BIT - 1)
            for loop in self.loops:
                for shift, bit in enumerate((loop.element, loop.position, loop.born)):
                    flags |= FIRST_LOOP_BIT << shift if part.flags & bit else 0
            const = part.const
            if type(const) is Loop:
                const = EACH if const in self.loops else None
            elif type(const) not in (str, int, bool, tuple):
                const = None
            elements = elements_of(part) if part.orders else ""
            orders = tuple(
                order
                if order.entry
                else order._replace(entry=entry)
                if order.via
                else order._replace(entry=entry, nested=depth > 0, elements=elements)
                for order in part.orders
            )
            refs = tuple(ref for ref in part.refs if not isinstance(ref, Closure | Bound))
            return part._replace(refs=refs, orders=orders, flags=flags, const=const)

        return rebuilt(argument.value, tag)

    def _untagged_order(self, order: Order) -> Order:
        if order.entry not in self.entries:
            return order
        return order._replace(entry=None, nested=order.nested and order.via is not None)

    def untagged(self, value: Value) -> Value:
        return rebuilt(
            value,
            lambda part, _: part._replace(orders=tuple(map(self._untagged_order, part.orders))),
        )

    def summary(self, callee: Scope, arguments: tuple[tuple[str, Value], ...]) -> Summary | None:
        frame = self.frame
        orders = [order for loop in self.loops for order in loop.orders]
        loop = tuple(order._replace(entry=order.entry or self.call) for order in orders)
        summary = frame.oracle.summary(
            callee, Context(arguments, loop, frame.context.loop_depth + 1 if loop else 0)
        )
        for event in summary.events if summary else ():
            if isinstance(event, events.OrderLeak):
                if event.order.entry is not None:
                    frame.emit(event._replace(order=self._untagged_order(event.order), holder=None))
            elif isinstance(event, events.ReadingUse):
                if event.reading.site in self.readings:
                    frame.emit(event)
            elif isinstance(event, events.ObjectElements) or (
                self.omits_seed and isinstance(event, _UNSEEDED)
            ):
                frame.emit(event)
        return summary

    def follow_attributes(
        self, cls: Scope | None, stores: dict[str, Value]
    ) -> tuple[tuple[object, Value], ...]:
        """See what the other methods of a class do with an order that it was given to keep."""
        kept = {
            name: stored(value)
            for name, value in stores.items()
            if any(order.entry in self.entries for order in all_orders(value))
        }
        if cls is None or not kept or self.frame.has_caller:
            return ()
        frame = self.frame
        members = frame.resolver.members(cls)
        # A class that knows its attribute to be unordered reports its own uses.
        unknown = {
            name: value
            for name, value in kept.items()
            for member in members.get(name, ())[:1]
            if isinstance(member, Variable) and not all_orders(frame.oracle.value(member))
        }
        receiver = Value((Instance(cls),), fields=tuple((f".{n}", v) for n, v in unknown.items()))
        self.loops = []
        for method, *_ in members.values():
            if isinstance(method, Scope) and method.has_receiver and method.name != "__init__":
                if not unknown.keys().isdisjoint(method.block.own):
                    summary = self.summary(method, ((method.block.parameters[0], receiver),))
                    if summary and not method.is_private:
                        self._leak_result(summary.result, method)
        return tuple((key, self.untagged(value)) for key, value in receiver.fields)

    def _leak_result(self, result: Value, method: Scope) -> None:
        for order in all_orders(result):
            if order.entry is not None and order.form in ("sequence", "value"):
                how = f"is returned by `{method.qualified_name}`"
                self.frame.emit(events.OrderLeak(self._untagged_order(order), self.call, how))
