"""The values of names and attributes."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import vocabulary
from rngcheck.analysis.events import Call, ObjectElements, Received
from rngcheck.analysis.frame import CallSite, Frame, Loop
from rngcheck.analysis.relevance import is_set_class
from rngcheck.analysis.values import (
    UNKNOWN,
    Bound,
    Definition,
    Instance,
    Object,
    Order,
    Pending,
    Stream,
    Value,
    carries,
    derived,
    either,
    is_plain,
    join,
    join_all,
    rebuilt,
)
from rngcheck.project.modules import Module, Scope
from rngcheck.project.symbols import External, Symbol, Variable

_TEXT_AND_NUMBER_MEMBERS = frozenset([*dir(str), *dir(int), *dir(tuple)])


def name_value(frame: Frame, node: cst.Name) -> Value:
    value = frame.env.get(node.value)
    frame.read.add(node.value)
    if value is None:
        value = _looked_up(frame, node.value, node) or UNKNOWN
    return value


def value_before(frame: Frame, path: str, node: cst.CSTNode) -> Value | None:
    """Return what a path held before this scope's code assigned it."""
    owner, dot, name = path.rpartition(".")
    if not dot:
        return _looked_up(frame, name, node)
    if frame.is_own(path) and name in frame.scope.block.own:
        return attribute_value(frame, frame.peek(owner), name, node)
    return UNKNOWN


def _looked_up(frame: Frame, name: str, node: cst.CSTNode) -> Value | None:
    symbols = frame.resolver.lookup(frame.scope, name)
    return join_all(symbol_value(frame, symbol, node) for symbol in symbols)


def symbol_value(frame: Frame, symbol: Symbol, node: cst.CSTNode) -> Value:
    if isinstance(symbol, Variable):
        return given_by(frame, symbol, node)
    return Value((symbol,))


def given_by(frame: Frame, definition: Definition, node: cst.CSTNode) -> Value:
    """Take over a value from another scope.

    Causes in this module are followed to their uses. Those in another are that module's to
    report, so only what it could not judge goes on, as if it began here.
    """
    value = frame.value_of(definition)
    if not carries(value):
        return value
    module = frame.scope.module

    def adopt(part: Value, depth: int) -> Value:
        orders = []
        for order in part.orders:
            if order.via is None:
                orders.append(order)
            elif order.via.scope.module is module:
                frame.emit(Received(definition, order.via))
                orders.append(order)
            elif order.form != "value":
                orders.append(order._replace(via=None))
        readings = []
        for reading in part.readings:
            if reading.site.scope.module is module:
                frame.emit(Received(definition, reading.site))
                readings.append(reading)
            elif reading.role in ("stopwatch", "identity") and isinstance(node, cst.Call):
                is_buried = reading.mixed or depth > 0 or not is_plain(part)
                readings.append(reading._replace(site=frame.site(node), is_buried=is_buried))
        return part._replace(orders=tuple(orders), readings=tuple(readings))

    return rebuilt(value, adopt)


def attribute_value(frame: Frame, owner: Value, name: str, node: cst.CSTNode) -> Value:
    if type(owner.const) is Loop and name not in _TEXT_AND_NUMBER_MEMBERS:
        for order in owner.const.orders:
            frame.emit(ObjectElements(order))
    found = [field for key, field in owner.fields if key == f".{name}"]
    if found:
        return found[0]
    for ref in resolved(frame, owner, name, node).refs:
        if isinstance(ref, Module | Scope | External):
            symbols = frame.resolver.member(ref, name)
            found += [_class_member(frame, symbol, ref, node) for symbol in symbols]
        elif isinstance(ref, Instance):
            receiver = owner._replace(refs=(ref,))
            symbols = frame.resolver.member(ref.cls, name)
            if ref.cls is frame.scope.owner and name in frame.scope.block.own:
                symbols += frame.resolver.overrides(ref.cls, name)
            found += [instance_member(frame, symbol, receiver, node) for symbol in symbols]
        elif isinstance(ref, Object | Stream):
            path = frame.catalog.member(ref.type, name)
            if frame.catalog.knows(path):
                member = instance_member(frame, External(path), Value((ref,)), node)
                api = frame.catalog.api(path) if owner.orders else None
                is_view = api is not None and api.role == "view"
                found.append(member._replace(orders=owner.orders) if is_view else member)
    if not found and not owner.shape and all(type(ref) is Pending for ref in owner.refs):
        found = _by_name_alone(frame, owner, name, node)
    if not found:
        return derived(owner)
    value = either(found)
    # An object keeps its readings, and the attributes of a loop's element vary with it.
    extra = derived(owner)
    if extra is UNKNOWN:
        return value
    return value._replace(flags=value.flags | extra.flags, readings=value.readings + extra.readings)


def _by_name_alone(frame: Frame, owner: Value, name: str, node: cst.CSTNode) -> list[Value]:
    cls = frame.resolver.nearby(frame.scope.module).get(name)
    if cls is None or name not in frame.scope.block.attributes:
        return []
    receiver = owner._replace(refs=(Instance(cls),))
    return [instance_member(frame, s, receiver, node) for s in frame.resolver.member(cls, name)]


def _class_member(frame: Frame, symbol: Symbol, owner: Symbol, node: cst.CSTNode) -> Value:
    if not isinstance(symbol, Scope) or "classmethod" not in symbol.block.decorators:
        return symbol_value(frame, symbol, node)
    return Value((Bound(symbol, symbol_value(frame, owner, node)),))


def instance_member(frame: Frame, symbol: Symbol, receiver: Value, node: cst.CSTNode) -> Value:
    if isinstance(symbol, External):
        # The catalog does not say which members are attributes, so this may be either.
        kind = frame.catalog.type_of(symbol.path)
        return Value((Bound(symbol, receiver), *([Object(kind)] if kind else [])))
    if not isinstance(symbol, Scope) or not symbol.has_receiver:
        return symbol_value(frame, symbol, node)
    if symbol.is_property:
        if receiver.fields:
            return frame.invoke(Value((Bound(symbol, receiver),)), CallSite(node))
        frame.emit(Call(frame.site(node), symbol, on_self=False))
        return given_by(frame, symbol, node)
    if "classmethod" in symbol.block.decorators:
        receiver = Value(tuple(ref.cls for ref in receiver.refs if isinstance(ref, Instance)))
    return Value((Bound(symbol, receiver),))


def instance_of(frame: Frame, cls: Scope, node: cst.CSTNode) -> Value:
    if is_set_class(frame.resolver, cls):
        return Value((Instance(cls),), "set", (Order(frame.site(node), "a set", "set"),))
    return Value((Instance(cls),))


def resolved(frame: Frame, value: Value, member: str | None, node: cst.CSTNode) -> Value:
    """Work out a pending value, if it can have this member; with no member, in any case."""
    if not any(type(ref) is Pending for ref in value.refs):
        return value
    relevance = frame.oracle.relevance
    result = value
    for ref in value.refs:
        if not isinstance(ref, Pending):
            continue
        if member is None:
            known = frame.oracle.worked_out(ref)
            result = known if value.refs == (ref,) else join(result, known)
        elif relevance.offers(ref.definition, member):
            spaces = relevance.reach(ref.definition)
            refs = frame.oracle.worked_out(ref).refs
            result = join(result, Value(tuple(r for r in refs if _space_of(r) in spaces)))
    return result


def _space_of(ref: object) -> object:
    if isinstance(ref, Object | Stream):
        return External(ref.type)
    return ref.cls if isinstance(ref, Instance) else ref


def note_seed(frame: Frame, path: str, value: Value) -> None:
    """Remember that a seed or generator is at hand under this path."""
    if vocabulary.is_seed_or_generator(path.rpartition(".")[2]) or value.refs:
        is_stream = any(isinstance(r, Stream) and r.seeding != "global" for r in value.refs)
        named = vocabulary.is_seed_or_generator(path.rpartition(".")[2])
        is_code = any(isinstance(r, Module | Scope | External | Bound) for r in value.refs)
        if is_stream or (named and not is_code):
            frame.seeds[path] = value
