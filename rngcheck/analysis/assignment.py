"""Binding names, storing into objects, and filling containers."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from rngcheck.analysis import sinks, uses, vocabulary
from rngcheck.analysis.environment import ONLY_MATCH
from rngcheck.analysis.events import GivenToAgent, SeedHandedOn
from rngcheck.analysis.frame import Argument, Frame, Loop
from rngcheck.analysis.keys import collides
from rngcheck.analysis.names import note_seed, resolved
from rngcheck.analysis.syntax import called_name, descendants, path_of, paths_in
from rngcheck.analysis.values import (
    DEFAULTING,
    OMITTED,
    PREFILLED,
    SUBFOLDERS,
    UNKNOWN,
    Form,
    Instance,
    Order,
    Pending,
    Stream,
    Value,
    as_key,
    derived,
    element_of,
    entry_of,
    join,
    only_timed,
    stored,
    within,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Variable


class Place(NamedTuple):
    """A container, as a path and the keys that lead on from it: `groups[k]`."""

    path: str | None
    root: Value
    keys: tuple[Value, ...]


def assign(frame: Frame, target: cst.BaseExpression, source: Argument) -> None:
    if isinstance(target, cst.Name):
        _assign_name(frame, target, source)
    elif isinstance(target, cst.Attribute):
        _assign_attribute(frame, target, source)
    elif isinstance(target, cst.Subscript):
        _assign_item(frame, target, source)
    elif isinstance(target, cst.Tuple | cst.List):
        _unpack(frame, target, source)


def set_name(frame: Frame, name: str, value: Value, node: cst.CSTNode) -> None:
    frame.env.rebind(name, value)
    activation = frame.activations[-1]
    if not activation.is_nested:
        frame.parameters.pop(name, None)
        if not frame.scope.is_function or name in frame.scope.block.globals:
            frame.written[name] = node
    elif name not in activation.nonlocals:
        activation.locals[name] = None
    note_seed(frame, name, value)


def _assign_name(frame: Frame, target: cst.Name, source: Argument) -> None:
    name, value = target.value, source.value
    if value.readings and vocabulary.names_a_scratch_file(name):
        value = only_timed(value)
    for loop in frame.loops:
        if not loop.orders:
            loop.assigned[name] = False
        elif name in paths_in(source.node) and target is not source.node:
            continue
        else:
            loop.assigned[name] = _overwrites(frame, loop, value)
    is_borrowed = isinstance(source.node, cst.Attribute)
    (frame.borrowed.add if is_borrowed else frame.borrowed.discard)(name)
    set_name(frame, name, value, source.node)


def _overwrites(frame: Frame, loop: Loop, value: Value) -> bool:
    """Say whether what remains after the loop depends on which element came last."""
    settled = loop.tracks_extreme or loop.is_callers or frame.env.get(ONLY_MATCH)
    return bool(value.flags & loop.element) and not settled


def _unpack(frame: Frame, target: cst.Tuple | cst.List, source: Argument) -> None:
    value, count = source.value, len(target.elements)
    if count > 1:
        sinks.leak(frame, sinks.iterated(frame, source), target, uses.UNPACKED)
    before_star = True
    for index, element in enumerate(target.elements):
        before_star &= not isinstance(element, cst.StarredElement)
        part = entry_of(value, index) if before_star and value.fields else element_of(value)
        if isinstance(element, cst.StarredElement):
            orders = sinks.iterated(frame, source) if count == 1 else ()
            part = derived(part, shape="list")._replace(item=stored(part), orders=orders)
        elif not value.fields and any(type(ref) is Pending for ref in value.refs):
            part = entry_of(value, index)
        if index == 0 and type(value.const) is Loop and not value.fields:
            part = part._replace(const=value.const)
        assign(frame, element.value, Argument(_part_node(source.node, index, element), part))


def _part_node(whole: cst.CSTNode, index: int, target: cst.BaseElement) -> cst.CSTNode:
    if isinstance(whole, cst.Tuple) and index < len(whole.elements):
        return whole.elements[index].value
    return target.value


def sequences_in(frame: Frame, source: Argument) -> list[Order]:
    """Return the orders that a value has made part of its content."""
    return sinks.shown(frame, source, "set", "dict")


def _assign_attribute(frame: Frame, target: cst.Attribute, source: Argument) -> None:
    owner, path = frame.evaluate(target.value), path_of(target)
    value = source.value
    if value.flags & OMITTED:
        frame.emit(SeedHandedOn(frame.site(target), target.attr.value))
    _note_agents_generator(frame, target, owner, source)
    place = Place(path, owner, ())
    for loop in frame.unordered_loops():
        if _is_per_element(loop, place):
            _check_numbering(frame, loop, source, target)
        elif _overwrites(frame, loop, value) and path not in paths_in(source.node):
            sinks.leak(frame, loop.orders, target, uses.OVERWRITTEN)
    frame.unsorted_stores.pop(path or "", None)
    _publish(frame, path or target.attr.value, source, target)
    if path:
        frame.env.rebind(path, value._replace(fresh=False) if value.fresh else value)
        note_seed(frame, path, value)
        if frame.is_own(path):
            frame.written[path] = source.node


def _publish(frame: Frame, path: str, source: Argument, node: cst.CSTNode) -> None:
    """Note a value stored where other code can see it."""
    sinks.keep(frame, path, sequences_in(frame, source), node)
    owner = frame.scope.owner
    name = path.rpartition(".")[2]
    is_own = owner is not None and frame.is_own(path) and name in owner.writers
    holder = Variable(owner, name) if owner and is_own else None
    sinks.reach(frame, source.value, node, "stored", holder)


def _note_agents_generator(
    frame: Frame, target: cst.Attribute, owner: Value, source: Argument
) -> None:
    if not isinstance(source.node, cst.Call):
        return
    named = vocabulary.is_generator(target.attr.value)
    if not named and not any(isinstance(ref, Stream) for ref in source.value.refs):
        return
    classes = [ref.cls for ref in owner.refs if isinstance(ref, Instance)]
    for agent in filter(frame.oracle.roles.is_agent, classes):
        note_new_generator(frame, source, agent)


def note_new_generator(frame: Frame, source: Argument, agent: Scope) -> None:
    """Note that a call's result goes to an agent, in case the call makes a generator."""
    makers = [ref.definition for ref in source.value.refs if isinstance(ref, Pending)]
    for ref in resolved(frame, source.value, None, source.node).refs:
        if isinstance(ref, Stream) and (ref.site.scope in makers or _is_inside(ref, source.node)):
            site = ref.site if ref.site.scope is frame.scope else frame.site(source.node)
            frame.emit(GivenToAgent(site, ref, agent))


def _is_inside(stream: Stream, node: cst.CSTNode) -> bool:
    return any(inner is stream.site.node for inner in descendants(node))


def _assign_item(frame: Frame, target: cst.Subscript, source: Argument) -> None:
    container = Argument(target.value, frame.evaluate(target.value))
    index = target.slice[0].slice
    if not isinstance(index, cst.Index):
        _replace_slice(frame, container, source, index)
        return
    key = key_of(frame, target)
    place = locate(frame, container)
    for loop in frame.unordered_loops():
        if key.flags & loop.element:
            _check_numbering(frame, loop, source, target, place.path)
            replaces = collides(frame, index.value) and place.path not in paths_in(source.node)
            if replaces and _overwrites(frame, loop, source.value):
                sinks.leak(frame, loop.orders, target, uses.OVERWRITTEN)
        elif not source.value.flags & loop.element or _is_per_element(loop, place):
            continue
        elif key.flags & loop.position:
            fill(frame, container, Value(item=stored(source.value)), source, "sequence", target)
        elif _overwrites(frame, loop, source.value) and place.path not in paths_in(source.node):
            # A slot of a working list is mostly set for this pass alone.
            is_slot = place.root.fresh and place.root.shape == "list" and type(key.const) is not int
            sinks.leak(frame, loop.orders, target, uses.OVERWRITTEN, is_slot)
    if key.flags and container.value.const is not DEFAULTING and _reads(source.node, target):
        key = key._replace(flags=0)  # `d[k] = f(d[k])` adds no key, so it leaves the order alone
    put(frame, container, key, source, target)


def _reads(value: cst.CSTNode, target: cst.Subscript) -> bool:
    parts = list(descendants(value))
    is_sure = not any(isinstance(part, cst.IfExp | cst.BooleanOperation) for part in parts)
    return is_sure and any(
        type(part) is cst.Subscript and part.deep_equals(target) for part in parts
    )


def put(frame: Frame, container: Argument, key: Value, source: Argument, node: cst.CSTNode) -> None:
    """Store a value under a key."""
    value = stored(source.value)
    if isinstance(key.const, str | int):
        addition = Value(fields=((key.const, value),))
    else:
        addition = Value(entry=value)
    if container.value.shape == "dict":
        addition = addition._replace(item=key._replace(const=None, orders=(), readings=()))
    fill(frame, container, addition, Argument(source.node, derived(as_key(key))), "dict", node)


def _replace_slice(
    frame: Frame, container: Argument, source: Argument, index: cst.BaseSlice
) -> None:
    path = path_of(container.node)
    is_whole = isinstance(index, cst.Slice) and index.lower is None and index.upper is None
    if is_whole and path and not source.value.orders:
        sort_in_place(frame, container, ())
    else:
        orders = sinks.iterated(frame, source)
        addition = Value(orders=orders, item=stored(element_of(source.value)))
        fill(frame, container, addition, source, "sequence", container.node)


def _check_numbering(
    frame: Frame, loop: Loop, source: Argument, node: cst.CSTNode, container: str | None = None
) -> None:
    counts = called_name(source.node) == "len" and container in paths_in(source.node)
    if counts or source.value.flags & loop.position:
        sinks.leak(frame, loop.orders, node, uses.NUMBERED)


def key_of(frame: Frame, node: cst.Subscript) -> Value:
    parts = [part.slice for part in node.slice]
    if len(parts) == 1 and isinstance(parts[0], cst.Index):
        key = frame.evaluate(parts[0].value)
        frame.note_key(key)
        return key
    bounds = [getattr(p, f, None) for p in parts for f in ("value", "lower", "upper", "step")]
    return derived(*(frame.evaluate(bound) for bound in bounds if bound is not None))


def locate(frame: Frame, container: Argument) -> Place:
    node, keys = container.node, []
    while True:
        if isinstance(node, cst.Subscript):
            keys.append(key_of(frame, node))
            node = node.value
        elif called_name(node) in ("setdefault", "get") and isinstance(node, cst.Call):
            if not isinstance(node.func, cst.Attribute) or not node.args:
                break
            keys.append(frame.evaluate(node.args[0].value))
            node = node.func.value
        else:
            break
    root = (
        frame.evaluate(node) if keys and isinstance(node, cst.BaseExpression) else container.value
    )
    return Place(path_of(node), root, tuple(reversed(keys)))


def _is_per_element(loop: Loop, place: Place) -> bool:
    """Say whether each pass of the loop has this container to itself."""
    if any(key.const is loop for key in place.keys):
        return True
    if place.path and place.path.partition(".")[0] in loop.assigned:
        return True
    return bool(place.root.flags & (loop.born if place.root.fresh else loop.element))


def fill(
    frame: Frame,
    container: Argument,
    addition: Value,
    added: Argument,
    form: Form,
    node: cst.CSTNode,
) -> None:
    """Add to a container. `added` is what decides, by varying, that the loop's order shows."""
    place = locate(frame, container)
    loops = [] if form == "set" else frame.unordered_loops(added.value)
    loops = [loop for loop in loops if not _is_per_element(loop, place)]
    if loops and (form != "dict" or _starts_empty(frame, container)):
        addition = addition._replace(orders=addition.orders + orders_of(loops, form))
    for key in reversed(place.keys):
        is_known = isinstance(key.const, str | int)
        addition = Value(fields=((key.const, addition),)) if is_known else Value(entry=addition)
    if place.keys and place.root.const is DEFAULTING:
        addition = addition._replace(orders=orders_of(frame.unordered_loops(place.keys[0]), "dict"))
    name = place.path or "a container"
    if place.path is None or not _is_local(frame, place.path, place.root):
        _publish(frame, name, Argument(added.node, addition), node)
    if place.path is None:
        return
    root = place.root
    carried = derived(*within(addition), added.value) if root.fresh else UNKNOWN
    const = root.const if root.const in (DEFAULTING, PREFILLED, SUBFOLDERS) else None
    merged = join(root, stored(addition)._replace(flags=carried.flags, readings=carried.readings))
    frame.env.set(name, merged._replace(shape=root.shape, fresh=root.fresh, const=const))
    if frame.is_own(name) or name in frame.parameters:
        frame.written.setdefault(name, node)


def orders_of(loops: list[Loop], form: Form) -> tuple[Order, ...]:
    return tuple(order._replace(form=form) for loop in loops for order in loop.orders)


def _starts_empty(frame: Frame, container: Argument) -> bool:
    """Say whether this is a dict that gains keys, not an array or a dict that has them already."""
    value = resolved(frame, container.value, None, container.node)
    return value.shape == "dict" and value.const is not PREFILLED


def _is_local(frame: Frame, path: str, value: Value) -> bool:
    if "." in path or path in frame.borrowed:
        return False
    if path in frame.parameters:
        return value.fresh
    return path in frame.scope.binds or any(path in run.locals for run in frame.activations)


def sort_in_place(frame: Frame, container: Argument, ties: tuple[Order, ...]) -> None:
    place = locate(frame, container)
    value = container.value
    if value.const is SUBFOLDERS:
        frame.steered = True
    if not ties and (place.keys or not value.fresh):
        # Whatever else holds this list is sorted too.
        frame.sorted_in_place.update(order.via for order in value.orders if order.via)
    if place.path and not place.keys:
        frame.env.set(place.path, value._replace(orders=ties))
        if place.path in frame.parameters:
            frame.written.setdefault(place.path, container.node)
    if not ties:
        frame.unsorted_stores.pop(place.path or "", None)
