"""Built-in functions whose effect on an order depends on more than a role can say."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import libcst as cst

from rngcheck.analysis import sinks, uses
from rngcheck.analysis.assignment import orders_of, sequences_in
from rngcheck.analysis.conditions import Length
from rngcheck.analysis.frame import Argument, CallSite, Closure, Frame
from rngcheck.analysis.iteration import collection, next_element
from rngcheck.analysis.keys import evidently_ties
from rngcheck.analysis.library_orders import keeps_order
from rngcheck.analysis.names import resolved
from rngcheck.analysis.syntax import called_name, last_name, path_of, tested_path
from rngcheck.analysis.values import (
    DEFAULTING,
    NUMBER,
    POSITION,
    PREFILLED,
    SINGLE,
    UNKNOWN,
    Order,
    Value,
    as_key,
    derived,
    either,
    element_of,
    entry_of,
    stored,
    union,
)

_ADDRESSES = {"id", "hash"}


def picked(frame: Frame, source: Argument, node: cst.CSTNode) -> Value:
    sinks.leak(frame, sinks.iterated(frame, source), node, uses.PICKED)
    return element_of(source.value)


def applied(frame: Frame, function: Argument, *arguments: Argument) -> Value:
    """Return the result of calling a function that was passed as an argument."""
    for ref in function.value.refs:
        if isinstance(ref, Closure):
            ref.escaped = False
    return frame.invoke(function.value, CallSite(function.node, arguments))


def ties(frame: Frame, source: Argument, site: CallSite) -> tuple[Order, ...]:
    """Return the orders that survive sorting by the call's key."""
    orders = sinks.iterated(frame, source)
    kept = tuple(order for order in orders if order.form == "value" or order.paired)
    key = site.keywords.get("key")
    if key is None or key.value.shape == "none":
        return kept
    body = key.node.body if isinstance(key.node, cst.Lambda) else key.node
    name = called_name(body) or last_name(body)
    if name in _ADDRESSES and (called_name(body) or body is key.node):
        call = frame.site(site.node)
        return (Order(call, f"a sort by `{name}()`", "sequence", call, elements="object"),)
    if isinstance(key.node, cst.Lambda):
        applied(frame, key, Argument(key.node, element_of(source.value)))
    if evidently_ties(body, element_of(source.value).shape == "text"):
        return orders
    if name not in ("str", "repr"):
        sinks.leak(frame, orders, site.node, uses.SORTED_BY_KEY, suspected=True)
    return kept


def _list_of(frame: Frame, item: Value, orders: tuple[Order, ...], site: CallSite) -> Value:
    made = collection([*site.values, item], "list")
    return made._replace(orders=orders, item=stored(item), flags=made.flags | frame.born_here())


def _sorted(frame: Frame, site: CallSite) -> Value:
    source = site.positional[0]
    return _list_of(frame, element_of(source.value), ties(frame, source, site), site)


def _extreme(frame: Frame, site: CallSite) -> Value:
    if len(site.positional) > 1:
        return derived(*site.values)
    source = site.positional[0]
    sinks.leak(frame, ties(frame, source, site), site.node, uses.TIED)
    return element_of(source.value)


def _smallest(frame: Frame, site: CallSite) -> Value:
    return _sorted(frame, site._replace(positional=site.positional[-1:]))


def _sum(frame: Frame, site: CallSite) -> Value:
    source, *start = site.positional
    item = element_of(source.value)
    orders = sinks.iterated(frame, source)
    if start and start[0].value.shape == "list":
        return _list_of(frame, element_of(item), orders, site)
    if item.shape != "number":
        sinks.leak(frame, orders, site.node, uses.SUMMED, suspected=True)
    return derived(source.value, item, shape="number" if item.shape == "number" else "")


def _set(frame: Frame, site: CallSite) -> Value:
    node, value = source = site.positional[0]
    paired = [order for order in sinks.iterated(frame, source) if order.paired]
    sinks.leak(frame, paired, site.node, uses.NUMBERED)
    order = Order(frame.site(site.node), "a set", "set")
    if value.shape == "list" and not value.orders:
        order = order._replace(from_list=True)
    is_single = value.const is SINGLE or (
        len(getattr(node, "elements", "..")) == 1 and not value.orders
    )
    made = collection([value], "set")._replace(readings=(), const=SINGLE if is_single else None)
    return made._replace(orders=(order,), item=stored(element_of(value))._replace(readings=()))


def _length(frame: Frame, site: CallSite) -> Value:
    node, value = site.positional[0]
    path = tested_path(node)
    const = Length(path, value) if path and value.orders else None
    return Value(shape="number", flags=derived(value).flags, const=const)


def _text(frame: Frame, site: CallSite) -> Value:
    return sinks.formatted(frame, site.positional[:1])


def _range(frame: Frame, site: CallSite) -> Value:
    return derived(*site.values, shape="list")._replace(item=NUMBER._replace(const=POSITION))


def _enumerate(frame: Frame, site: CallSite) -> Value:
    counter = Argument(site.node, Value(shape="list", item=NUMBER._replace(const=POSITION)))
    return _zip(frame, site._replace(positional=(counter, site.positional[0])))


def _zip(frame: Frame, site: CallSite) -> Value:
    orders: tuple[Order, ...] = ()
    for source in site.positional:
        own = sinks.iterated(frame, source)
        if own and element_of(source.value).shape != "list":
            own = tuple(order._replace(is_blended=order.paired) for order in own)
        orders = union(orders, own)
    items = []
    for node, value in site.positional:
        item = stored(element_of(value))
        if orders and not value.orders and _has_own_order(frame, Argument(node, value)):
            orders = tuple(order._replace(paired=True) for order in orders)
            item = item._replace(const=POSITION)
        items.append(item)
    row = collection(items, "list")._replace(fields=tuple(enumerate(items)))
    return _list_of(frame, row, orders, site)


def _has_own_order(frame: Frame, source: Argument) -> bool:
    """What an unknown call gives may well follow the very order that it is zipped with."""
    node, value = source
    known = resolved(frame, value, None, node) if path_of(node) else value
    return known.shape in ("list", "text") or called_name(node) == "count"


def _map(frame: Frame, site: CallSite) -> Value:
    function, *sources = site.positional
    with frame.looping() as loop:
        elements = [Argument(s.node, next_element(frame, loop, s)) for s in sources]
        item = applied(frame, function, *elements)
    return _list_of(frame, item._replace(const=None), orders_of([loop], "sequence"), site)


def _filter(frame: Frame, site: CallSite) -> Value:
    return keeps_order(frame, None, site._replace(positional=site.positional[1:]), UNKNOWN)


def _flatten(frame: Frame, site: CallSite) -> Value:
    source = site.positional[0]
    inner = Argument(source.node, element_of(source.value))
    orders = tuple(
        o._replace(nested=o.via is frame.site(source.node)) for o in sinks.iterated(frame, inner)
    )
    return _list_of(
        frame, element_of(inner.value), union(sinks.iterated(frame, source), orders), site
    )


def _next(frame: Frame, site: CallSite) -> Value:
    source = site.positional[0]
    value = either([picked(frame, source, site.node), *site.values[1:]])
    positions = sum(loop.position for loop in frame.loops) if path_of(source.node) else 0
    return value._replace(flags=value.flags | positions, const=None)


def _slice(frame: Frame, site: CallSite) -> Value:
    source = site.positional[0]
    sinks.leak(frame, sinks.iterated(frame, source), site.node, uses.TAKEN)
    return _list_of(frame, element_of(source.value), (), site)


def _dict(frame: Frame, site: CallSite) -> Value:
    fields = tuple((name, stored(value)) for name, (_, value) in site.keywords.items())
    made = collection(site.values, "dict")._replace(fields=fields)
    made = made._replace(flags=made.flags | frame.born_here())
    for source in site.positional[:1] or site.double_starred[:1]:
        value = source.value
        orders = sinks.iterated(frame, source, "dict")
        paired = [order for order in orders if order.paired]
        sinks.leak(frame, paired, site.node, uses.NUMBERED)
        key, entry = element_of(value), entry_of(value)
        if value.shape != "dict" and key.fields:
            key, entry = as_key(entry_of(key, 0)), entry_of(key, 1)
            made = made._replace(readings=derived(key, entry).readings)
        made = made._replace(orders=orders, item=stored(key), entry=stored(entry), const=PREFILLED)
    return made


def _from_keys(frame: Frame, site: CallSite) -> Value:
    source = site.positional[0]
    orders = sinks.iterated(frame, source, "dict")
    made = collection(site.values, "dict")
    return made._replace(orders=orders, item=stored(element_of(source.value)), const=PREFILLED)


def _counter(frame: Frame, site: CallSite) -> Value:
    made = _from_keys(frame, site) if site.positional else _dict(frame, site)
    return made._replace(const=DEFAULTING, entry=NUMBER)


def _default_dict(frame: Frame, site: CallSite) -> Value:
    made = _dict(frame, site._replace(positional=site.positional[1:]))
    entry = stored(applied(frame, site.positional[0])) if site.positional else None
    return made._replace(entry=entry, const=DEFAULTING)


def _field(frame: Frame, site: CallSite) -> Value | None:
    factory = site.keywords.get("default_factory") or site.keywords.get("factory")
    if factory is not None:
        return applied(frame, factory)
    return site.keywords["default"].value if "default" in site.keywords else None


def _same(frame: Frame, site: CallSite) -> Value:
    return site.positional[0].value


def _cast(frame: Frame, site: CallSite) -> Value:
    return site.positional[-1].value


def _namespace(frame: Frame, site: CallSite) -> Value:
    fields = tuple((f".{name}", stored(value)) for name, (_, value) in site.keywords.items())
    return Value(fields=fields, flags=derived(*site.values).flags)


def _reduce(frame: Frame, site: CallSite) -> Value:
    _, source, *start = *site.positional, Argument(site.node, UNKNOWN)
    item = element_of(source.value)
    if item.has("set") or any(value.has("set") for _, value in start):
        return either([item, *(value for _, value in start[:-1])])._replace(const=None)
    orders = sinks.iterated(frame, source)
    sinks.leak(frame, orders, site.node, uses.REDUCED, suspected=True)
    return derived(*site.values)


def _get_attribute(frame: Frame, site: CallSite) -> Value:
    owner, *rest = site.values
    return (
        derived(owner, *rest[:1]) if len(rest) < 2 else either([derived(owner, rest[0]), rest[1]])
    )


def _set_attribute(frame: Frame, site: CallSite) -> Value:
    for source in site.positional[2:]:
        sinks.keep(frame, "an attribute", sequences_in(frame, source), site.node)
        sinks.reach(frame, source.value, site.node, "stored")
    return UNKNOWN


def _pretty(frame: Frame, site: CallSite) -> Value:
    # pprint sorts dicts, and only those sets that overflow a line.
    hidden = () if "sort_dicts" in site.keywords else ("dict",)
    sinks.output(frame, site.positional[:1], site.node, uses.PRINTED, *hidden)
    return UNKNOWN


Handler = Callable[[Frame, CallSite], Value | None]


def _given_one(handler: Handler, frame: Frame, site: CallSite) -> Value | None:
    return handler(frame, site) if site.positional else None


_NEED_AN_ARGUMENT: dict[str, Handler] = {
    "builtins.sorted": _sorted,
    "builtins.min": _extreme,
    "builtins.max": _extreme,
    "heapq.nsmallest": _smallest,
    "heapq.nlargest": _smallest,
    "builtins.sum": _sum,
    "builtins.set": _set,
    "builtins.frozenset": _set,
    "builtins.len": _length,
    "builtins.str": _text,
    "builtins.repr": _text,
    "builtins.format": _text,
    "builtins.range": _range,
    "builtins.enumerate": _enumerate,
    "builtins.zip": _zip,
    "itertools.zip_longest": _zip,
    "builtins.map": _map,
    "builtins.filter": _filter,
    "itertools.filterfalse": _filter,
    "itertools.chain.from_iterable": _flatten,
    "builtins.next": _next,
    "itertools.islice": _slice,
    "builtins.dict.fromkeys": _from_keys,
    "collections.OrderedDict.fromkeys": _from_keys,
    "typing.cast": _cast,
    "copy.copy": _same,
    "copy.deepcopy": _same,
    "types.MappingProxyType": _same,
    "contextlib.closing": _same,
    "functools.reduce": _reduce,
    "builtins.getattr": _get_attribute,
    "builtins.setattr": _set_attribute,
    "pprint.pprint": _pretty,
}
BUILTINS: dict[str, Handler] = {
    **{path: partial(_given_one, handler) for path, handler in _NEED_AN_ARGUMENT.items()},
    "builtins.dict": _dict,
    "types.SimpleNamespace": _namespace,
    "collections.OrderedDict": _dict,
    "collections.Counter": _counter,
    "collections.defaultdict": _default_dict,
    **dict.fromkeys(("dataclasses.field", "pydantic.Field", "attrs.field"), _field),
    **dict.fromkeys(("attr.field", "attr.ib"), _field),
}
