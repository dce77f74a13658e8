"""Calls of the project's own functions and classes.

Most need only what the callee gives. When a call passes an order or a reading, or is made once
for each element of an unordered loop, the callee is walked again with that knowledge.
"""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import events, sinks, uses, vocabulary
from rngcheck.analysis.assignment import note_new_generator, sequences_in
from rngcheck.analysis.events import Summary
from rngcheck.analysis.frame import Argument, CallSite, Frame
from rngcheck.analysis.library_calls import call_library
from rngcheck.analysis.names import given_by, instance_of
from rngcheck.analysis.passing import Cargo, Passing, cargo_of, is_on_attribute
from rngcheck.analysis.seeds import held_seeds, note_generators_passed
from rngcheck.analysis.switches import switched
from rngcheck.analysis.syntax import called_name, last_name, path_of
from rngcheck.analysis.values import (
    OMITTED,
    SPAWNED,
    UNKNOWN,
    Form,
    Instance,
    Value,
    all_orders,
    derived,
    element_of,
    join,
    join_all,
    literal,
    stored,
    within,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Variable

# How many calls deep the body of an unordered loop is followed.
_LOOP_DEPTH = 3
Fields = tuple[tuple[object, Value], ...]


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
            if argument.value.flags & SPAWNED:
                frame.emit(events.SpawnedFor(cls))
    constructor = frame.resolver.members(cls).get("__init__", (None,))[0]
    flags = derived(*site.values).flags
    if isinstance(constructor, Scope) and constructor.is_function:
        newborn = instance._replace(orders=(), flags=sum(loop.element for loop in frame.loops))
        kept = _call(frame, constructor, newborn, site)[1]
        return instance._replace(fields=kept, flags=flags)
    if instance.orders:
        return instance._replace(flags=flags)
    for base in frame.resolver.library_bases(cls)[:1]:
        made = call_library(frame, base.path, site, None) or UNKNOWN
        instance = instance._replace(refs=instance.refs + made.refs)
    return _record(frame, cls, site)._replace(refs=instance.refs, flags=flags)


def _record(frame: Frame, cls: Scope, site: CallSite) -> Value:
    """Make an instance of a class whose fields are its constructor, as a dataclass's are."""
    names = tuple(
        name
        for base in reversed(frame.resolver.lineage(cls))
        if isinstance(base, Scope)
        for name in base.block.fields
    )
    if "__new__" in frame.resolver.members(cls):
        sinks.escape(frame, site.arguments, site.node, cls.name)
        return UNKNOWN
    for argument in site.arguments:
        sinks.keep(frame, cls.name, sequences_in(frame, argument), site.node)
        sinks.reach(frame, argument.value, site.node, "stored")
    given = {name: value for name, (_, value) in bind(names, site, None).items()}
    return Value(fields=_kept(frame, cls, given, site.node))


def call_function(frame: Frame, callee: Scope, receiver: Value | None, site: CallSite) -> Value:
    if frame.oracle.roles.is_step(callee) and receiver is not None:
        sinks.stepped(frame, receiver, site.node)
    result, kept = _call(frame, callee, receiver, site)
    if kept and site.receiver:
        _keep_in(frame, site.receiver, kept)
    flags = derived(*site.values, receiver or UNKNOWN).flags
    return result._replace(flags=result.flags | flags) if flags else result


def _keep_in(frame: Frame, receiver: Argument, kept: Fields) -> None:
    is_super = called_name(receiver.node) == "super" and frame.receiver
    owner = frame.receiver[0] if is_super else path_of(receiver.node)
    for attribute, value in kept if owner else ():
        path = f"{owner}{attribute}"
        frame.env.set(path, value)
        if frame.is_own(path) and frame.has_caller:
            frame.written.setdefault(path, receiver.node)


def _call(
    frame: Frame, callee: Scope, receiver: Value | None, site: CallSite
) -> tuple[Value, Fields]:
    """Return the result, and the attributes in which the receiver now holds what was passed."""
    receiver_node = site.receiver.node if site.receiver else site.node
    first = Argument(receiver_node, receiver) if receiver is not None else None
    bound = bind(callee.block.parameters, site, first)
    if not frame.has_caller:
        on_self = called_name(receiver_node) == "super" or path_of(receiver_node) in frame.receiver
        held = held_seeds(frame)
        frame.emit(events.Call(frame.site(site.node), callee, on_self, held, tuple(bound)))
        _note_omitted_seed(frame, callee, bound, site, held)
    if not frame.has_caller or frame.omits_seed:
        note_generators_passed(frame, site)
    _follow_loops(frame, callee, bound)
    passed_on = [name for name, (_, value) in bound.items() if value.const is not False]
    is_open = site.starred or site.double_starred
    result = given_by(frame, callee, site.node)
    result = switched(result, callee.block.parameters if is_open else passed_on)
    stores: dict[str, Value] = {}
    for name, argument in bound.items():
        for cargo in cargo_of(frame, argument.value):
            # An object with methods of its own is not the set that it may have been made from.
            if argument is first and not is_on_attribute(cargo):
                continue
            passed, kept = _follow_cargo(frame, callee, bound, name, cargo)
            stores |= {a: join(stores[a], value) if a in stores else value for a, value in kept}
            result = _with(frame, result, passed)
    if not stores:
        return result, ()
    return result, _kept(frame, _class_of(receiver) or callee.owner, stores, site.node)


def _with(frame: Frame, result: Value, passed: Value) -> Value:
    if not cargo_of(frame, passed):
        return result
    return (
        join(result, passed)
        if cargo_of(frame, result)
        else passed._replace(refs=result.refs + passed.refs)
    )


def _follow_cargo(
    frame: Frame, callee: Scope, bound: dict[str, Argument], name: str, cargo: Cargo
) -> tuple[Value, list[tuple[str, Value]]]:
    """Return what the callee gives back and stores of one thing that it is passed."""
    if callee is frame.scope and frame.has_caller and name in dict(frame.context.arguments):
        # What it does with this argument is being worked out right here.
        is_subject = name in callee.block.parameters[: 1 + callee.has_receiver]
        return (bound[name].value if is_subject and not cargo.route else UNKNOWN), []
    if cargo.orders and not cargo.route and _sorts(callee):
        orders = sinks.iterated(frame, bound[name])
        sinks.leak(frame, orders, bound[name].node, uses.SORTED_IN.of(callee.name), True)
        return UNKNOWN, []
    passing = Passing(frame)
    arguments = _private_lists(callee, bound)
    if cargo.holder.flags & OMITTED:
        arguments = {key: literal(value) for key, (_, value) in bound.items()}
    summary = passing.call(callee, arguments | {name: passing.stand_in(cargo, bound[name].node)})
    if summary is None:
        return UNKNOWN, []
    is_whole = not cargo.route and bound[name].value.orders == cargo.orders
    _take_back(frame, passing, bound, summary, replaced=name if is_whole else "")
    stores = [(attribute, passing.restored(value)) for attribute, value in summary.stores.items()]
    return passing.restored(summary.result), [pair for pair in stores if cargo_of(frame, pair[1])]


def _sorts(function: Scope) -> bool:
    """Say whether a function is named for sorting and does sort. It counts as a keyed sort."""
    block = function.block
    return vocabulary.is_sorting(block.name) and (
        "sorted" in block.names or "sort" in block.attributes
    )


def _private_lists(callee: Scope, bound: dict[str, Argument]) -> dict[str, Value]:
    """Stand in for the caller's own lists, which it may yet sort after the callee fills them."""
    own = [name for name, (node, v) in bound.items() if v.fresh and isinstance(node, cst.Name)]
    return dict.fromkeys(own if callee.block.appends else (), Value(shape="list", fresh=True))


def _take_back(
    frame: Frame, passing: Passing, bound: dict[str, Argument], summary: Summary, replaced: str = ""
) -> None:
    """Update the caller's own containers with what the callee did to them."""
    for name, value in summary.arguments.items():
        path = path_of(bound[name].node) if name in bound else None
        if path and (before := frame.peek(path)).fresh:
            after = passing.restored(value)
            merged = join(before, after)._replace(shape=before.shape, fresh=True)
            frame.env.set(
                path, merged._replace(orders=after.orders) if name == replaced else merged
            )


def _follow_loops(frame: Frame, callee: Scope, bound: dict[str, Argument]) -> None:
    """See whether a callee lets the order of the loops around the call show."""
    depth = _LOOP_DEPTH - frame.context.loop_depth
    loops = frame.unordered_loops() if frame.loops and depth else []
    if frame.has_caller:
        loops = [loop for loop in loops if any(order.slot is not None for order in loop.orders)]
    flags = derived(*(value for _, value in bound.values())).flags if loops else 0
    varying = [loop for loop in loops if flags & loop.element]
    if loops and frame.oracle.relevance.may_act(callee, not varying, depth):
        passing = Passing(frame, varying or loops)
        arguments = {name: passing.varying(value) for name, (_, value) in bound.items()}
        arguments = {name: value for name, value in arguments.items() if value is not UNKNOWN}
        summary = passing.call(callee, _private_lists(callee, bound) | arguments)
        if summary is not None:
            _take_back(frame, passing, bound, summary)


def _class_of(receiver: Value | None) -> Scope | None:
    return next((r.cls for r in (receiver or UNKNOWN).refs if isinstance(r, Instance)), None)


def _note_omitted_seed(
    frame: Frame,
    callee: Scope,
    bound: dict[str, Argument],
    site: CallSite,
    held: tuple[events.HeldSeed, ...],
) -> None:
    words = [*bound, *site.keywords, *(last_name(node) for node, _ in site.arguments)]
    if any(map(vocabulary.is_seed_or_generator, words)) or not isinstance(site.node, cst.Call):
        return
    for function in _forwarded_to(frame, callee):
        names = function.block.parameters
        for name in filter(vocabulary.is_seed_or_generator, function.block.optional):
            if not site.may_hide(name, names.index(name)):
                given = tuple((key, _known_of(frame, passed)) for key, passed in bound.items())
                frame.emit(events.OmittedSeed(frame.site(site.node), function, name, given, held))
                return


def _known_of(frame: Frame, argument: Argument) -> Value:
    """An optional parameter that is passed on may well be None."""
    is_optional = path_of(argument.node) in frame.scope.block.optional
    return UNKNOWN if is_optional else literal(argument.value)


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


def _kept(frame: Frame, cls: Scope | None, stores: dict[str, Value], node: cst.CSTNode) -> Fields:
    """Return the attributes in which an object keeps what it was given, and see what it does."""
    kept = {name: stored(v) for name, v in stores.items() if _is_still_open(v)}
    if cls is not None and not frame.has_caller:
        _follow_attributes(frame, cls, kept, node)
    return tuple((f".{name}", value) for name, value in kept.items())


def _is_still_open(value: Value) -> bool:
    """A stored sequence has been reported already."""
    return any(part.readings or part.has("set") or part.has("dict") for part in within(value))


def _follow_attributes(frame: Frame, cls: Scope, kept: dict[str, Value], node: cst.CSTNode) -> None:
    members = frame.resolver.members(cls)
    # A class that knows its attribute to be unordered reports its own uses.
    unknown = {
        name: value
        for name, value in kept.items()
        for member in members.get(name, ())[:1]
        if isinstance(member, Variable)
        if not all_orders(frame.oracle.value(member))
    }
    for method, *_ in members.values() if unknown else ():
        if not isinstance(method, Scope) or not method.has_receiver or method.name == "__init__":
            continue
        for name in filter(unknown.__contains__, method.block.own):
            for cargo in cargo_of(frame, unknown[name])[:1]:
                passing = Passing(frame)
                field = passing.stand_in(cargo, _supplier(frame, cargo, node))
                receiver = Value(fields=((f".{name}", field),))
                summary = passing.call(method, dict.fromkeys(method.block.parameters[:1], receiver))
                result = passing.restored(summary.result) if summary else UNKNOWN
                shown = [
                    order for order in all_orders(result) if order.form in ("sequence", "value")
                ]
                if not method.is_private:
                    sinks.leak(frame, shown, node, uses.RETURNED_BY.of(method.qualified_name))


def _supplier(frame: Frame, cargo: Cargo, call: cst.CSTNode) -> cst.CSTNode:
    """Return the argument of a call that an attribute's order came from."""
    origins = {order.origin for order in cargo.orders}
    for arg in getattr(call, "args", ()):
        if any(order.origin in origins for order in all_orders(frame.evaluate(arg.value))):
            return cst.ensure_type(arg, cst.Arg).value
    return call
