"""Binary operators, subscripts and displays."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import sinks, uses
from rngcheck.analysis.annotations import TYPE_PACKAGES, described
from rngcheck.analysis.assignment import key_of
from rngcheck.analysis.frame import Argument, Frame
from rngcheck.analysis.iteration import collection
from rngcheck.analysis.library_calls import noted
from rngcheck.analysis.syntax import called_name
from rngcheck.analysis.values import (
    PAIR,
    SINGLE,
    Alias,
    Form,
    Object,
    Order,
    Value,
    as_key,
    derived,
    element_of,
    entry_of,
    join,
    join_all,
    stored,
    union,
)
from rngcheck.project.symbols import External

SET_OPERATORS = ("BitOr", "BitAnd", "BitXor", "Subtract")
_MOST_FIELDS = 24


def binary(
    frame: Frame, operator: str, left: Argument, right: Argument, node: cst.BaseExpression
) -> Value:
    first, second = left.value, right.value
    gives_set = _is_set_like(left) or (_is_set_like(right) and not _is_own_collection(first))
    if operator in SET_OPERATORS and gives_set:
        return set_algebra(frame, [first, second], node, operator)
    is_union = operator == "BitOr" and isinstance(node, cst.BinaryOperation)
    if is_union and any(isinstance(ref, Alias) for ref in first.refs + second.refs):
        return Value((Alias(described(frame, node)),))
    if operator == "Modulo" and first.shape == "text":
        return sinks.formatted(frame, [left, right])
    result = derived(first, second, shape=first.shape if first.shape == second.shape else "")
    if operator in ("Add", "Multiply", "BitOr"):
        return _concatenated(frame, left, right, result)
    if operator in ("Modulo", "BitAnd") and result.readings:
        return result._replace(readings=tuple(r._replace(mixed=True) for r in result.readings))
    return result._replace(shape="") if operator in ("Divide", "Power") and result.shape else result


def _concatenated(frame: Frame, left: Argument, right: Argument, result: Value) -> Value:
    first, second = left.value, right.value
    shapes = (first.shape, second.shape)
    if "text" in shapes:
        return derived(first, second, shape="text")
    if "list" not in shapes and "dict" not in shapes and not (first.orders or second.orders):
        return result
    form: Form = "dict" if "dict" in shapes else "sequence"
    orders = [sinks.iterated(frame, Argument(n, v.without("set")), form) for n, v in (left, right)]
    if form == "dict":
        return join(first, second)._replace(shape="dict", orders=union(*orders), const=None)
    item = join_all(stored(element_of(v)) for v in (first, second) if _has_elements(v))
    made = collection([first, second], "list")
    return made._replace(orders=union(*orders), item=item, flags=made.flags | frame.born_here())


def _has_elements(value: Value) -> bool:
    is_empty = value.fresh and value.item is None and not value.fields
    return value.shape != "number" and not is_empty


def _is_set_like(operand: Argument) -> bool:
    value = operand.value
    return value.has("set") or value.shape == "view" or called_name(operand.node) == "items"


def _is_own_collection(value: Value) -> bool:
    return any(hasattr(ref, "cls") or isinstance(ref, Object) for ref in value.refs)


def set_algebra(frame: Frame, operands: list[Value], node: cst.CSTNode, operator: str) -> Value:
    widens = operator in ("BitOr", "BitXor")
    item = join_all(stored(element_of(value)) for value in operands[: None if widens else 1])
    orders = [order for value in operands for order in value.orders if order.form == "set"]
    for operand in operands:
        sinks.used_as_set(frame, operand, node)
    # What is made from a caller's set still counts as the caller's, to be reported to it.
    passed = [order._replace(nested=True) for order in orders if order.slot is not None]
    own = () if passed else (Order(frame.site(node), "a set", "set"),)
    const = SINGLE if not widens and _leaves_one(operator, [o.const for o in operands]) else None
    made = collection(operands, "set")
    return made._replace(orders=(*passed, *own), item=item, const=const)


def _leaves_one(operator: str, sizes: list[object]) -> bool:
    if operator == "BitAnd":
        return SINGLE in sizes
    # `{a, b} - {c}` is how the other end of an edge is found.
    return sizes[0] is SINGLE or sizes == [PAIR, SINGLE]


def subscript(frame: Frame, node: cst.Subscript) -> Value:
    value = frame.evaluate(node.value)
    if any(_is_generic(frame, ref) for ref in value.refs):
        return Value((Alias(described(frame, node)), *value.refs))
    key = key_of(frame, node)
    index = node.slice[0].slice
    orders: tuple[Order, ...] = ()
    if value.has("sequence"):
        orders = sinks.iterated(frame, Argument(node.value, value.without("set", "dict")))
    if isinstance(index, cst.Slice):
        if index.lower is None and index.upper is None:
            return value._replace(fresh=True)
        # A moving window goes through all of them, in order.
        is_window = index.lower is not None and not isinstance(
            index.lower, cst.Integer | cst.UnaryOperation
        )
        sinks.leak(frame, () if is_window else orders, node, uses.TAKEN)
        if value.shape == "list":
            made = collection([value], "list")._replace(item=stored(element_of(value)))
            return made._replace(orders=orders if is_window else ())
        part = derived(value, key, shape="text" if value.shape == "text" else "")
        return part._replace(refs=_library_items(frame, value))
    if isinstance(key.const, int):
        sinks.leak(frame, orders, node, uses.PICKED)
    found = entry_of(value, key.const if isinstance(key.const, str | int) else None)
    shaped = tuple(order for order in value.orders + key.orders if order.form == "value")
    if not isinstance(key.const, str | int):
        # A computed index often goes through all of them, so see what becomes of the element.
        shaped += tuple(order._replace(form="value", is_leftover=True) for order in orders)
    refs = found.refs + _library_items(frame, value)
    if key.flags or shaped or len(refs) != len(found.refs):
        orders = union(found.orders, shaped)
        return found._replace(refs=refs, flags=found.flags | key.flags, orders=orders)
    return found


def _is_generic(frame: Frame, ref: object) -> bool:
    return isinstance(ref, External) and ref.path.startswith(TYPE_PACKAGES)


def _library_items(frame: Frame, value: Value) -> tuple[Object, ...]:
    catalog = frame.catalog
    types = [ref.type for ref in value.refs if isinstance(ref, Object)]
    items = [catalog.type_of(catalog.member(path, "__getitem__")) for path in types]
    return tuple(Object(path) for path in items if path)


def _elements(frame: Frame, node: cst.List | cst.Tuple | cst.Set) -> list[Argument]:
    nodes = [element.value for element in node.elements]
    return [noted(frame, Argument(inner, frame.evaluate(inner))) for inner in nodes]


def sequence_display(frame: Frame, node: cst.List | cst.Tuple) -> Value:
    parts = _elements(frame, node)
    made = collection([value for _, value in parts], "list")
    made = made._replace(flags=made.flags | frame.born_here()) if frame.loops else made
    stars = [isinstance(element, cst.StarredElement) for element in node.elements]
    if isinstance(node, cst.Tuple) and not any(stars) and len(parts) <= _MOST_FIELDS:
        return made._replace(fields=tuple(enumerate(stored(value) for _, value in parts)))
    orders: tuple[Order, ...] = ()
    items = []
    for part, is_starred in zip(parts, stars, strict=True):
        items.append(stored(element_of(part.value) if is_starred else part.value))
        orders = union(orders, sinks.iterated(frame, part)) if is_starred else orders
    return made._replace(orders=orders, item=join_all(items))


def set_display(frame: Frame, node: cst.Set) -> Value:
    values = [as_key(value) for _, value in _elements(frame, node)]
    stars = [isinstance(element, cst.StarredElement) for element in node.elements]
    items = [element_of(v) if star else v for v, star in zip(values, stars, strict=True)]
    return collection(values, "set")._replace(
        orders=(Order(frame.site(node), "a set", "set"),),
        item=join_all(map(stored, items)),
        const=None if any(stars) else {1: SINGLE, 2: PAIR}.get(len(stars)),
    )


def dict_display(frame: Frame, node: cst.Dict) -> Value:
    keys, values, others = [], [], []
    fields: dict[object, Value] = {}
    orders: tuple[Order, ...] = ()
    for element in node.elements:
        value = noted(frame, Argument(element.value, frame.evaluate(element.value))).value
        values.append(value)
        if not isinstance(element, cst.DictElement):
            orders = union(orders, sinks.iterated(frame, Argument(element.value, value), "dict"))
            others.append(stored(entry_of(value)))
            continue
        keys.append(as_key(frame.evaluate(element.key)))
        if isinstance(keys[-1].const, str | int) and len(fields) < _MOST_FIELDS:
            fields[keys[-1].const] = stored(value)
        else:
            others.append(stored(value))
    made = collection(values + keys, "dict")
    return made._replace(
        orders=orders,
        item=join_all(map(stored, keys)),
        entry=join_all(others),
        fields=tuple(fields.items()),
        flags=made.flags | frame.born_here(),
    )
