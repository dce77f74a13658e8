"""Calls that neither the project nor the catalog defines: built-in methods, and the unknown."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase

import libcst as cst

from rngcheck.analysis import sinks, uses, vocabulary
from rngcheck.analysis.assignment import fill, put, sequences_in, sort_in_place
from rngcheck.analysis.builtin_calls import picked, ties
from rngcheck.analysis.events import ALL_STATES, Seeding
from rngcheck.analysis.frame import Argument, CallSite, Frame
from rngcheck.analysis.iteration import next_element
from rngcheck.analysis.library_calls import call_library, draw
from rngcheck.analysis.operators import set_algebra
from rngcheck.analysis.seeds import note_generators_passed
from rngcheck.analysis.syntax import called_name, last_name, path_of, paths_in, spine
from rngcheck.analysis.values import (
    SINGLE,
    SPAWNED,
    TEXT,
    UNKNOWN,
    Value,
    as_key,
    derived,
    either,
    element_of,
    entry_of,
    stored,
    union,
)
from rngcheck.catalog.schema import Api
from rngcheck.project.symbols import External

_SET_METHODS = {
    "union": "BitOr",
    "symmetric_difference": "BitXor",
    "intersection": "BitAnd",
    "difference": "Subtract",
}
_ORDER_BLIND = {
    *("issubset", "issuperset", "isdisjoint", "discard", "remove", "count", "isin"),
    *("intersection_update", "difference_update", "symmetric_difference_update", "__contains__"),
    *("startswith", "endswith", "reverse", "getstate", "get_state"),
}
_TO_TEXT = {
    *("lower", "upper", "title", "strip", "lstrip", "rstrip", "capitalize", "casefold"),
    *("encode", "decode", "isoformat", "strftime", "hexdigest", "removeprefix", "removesuffix"),
}
_TO_TEXTS = {"split", "rsplit", "splitlines"}
_NOT_DRAWS = {"seed", "manual_seed", "setstate", "set_state"}


def call_method(frame: Frame, name: str, site: CallSite) -> Value:
    receiver = site.receiver or Argument(site.node, UNKNOWN)
    value = receiver.value
    if value.orders and name != "copy":
        sinks.used_as_set(frame, value, site.node)
    handler = _HANDLERS.get(name)
    result = handler(frame, receiver, site) if handler else None
    if result is not None:
        return result
    if name in _SET_METHODS:
        if (
            value.has("set")
            or value.shape == "view"
            or last_name(receiver.node) in ("set", "frozenset")
        ):
            operands = [v for _, v in site.positional] + [element_of(v) for _, v in site.starred]
            operands = (
                [value, *operands] if value.shape or value.orders or not operands else operands
            )
            return set_algebra(frame, operands, site.node, _SET_METHODS[name])
        return Value(flags=derived(value, *site.values).flags)
    if name in _ORDER_BLIND:
        return Value(flags=derived(value, *site.values).flags)
    if name in _TO_TEXTS:
        return derived(value, shape="list")._replace(item=derived(value, shape="text"), fresh=True)
    if name in _TO_TEXT or value.shape == "text":
        return derived(
            value, *site.values, shape="text" if name in _TO_TEXT or name == "replace" else ""
        )
    return _on_unknown_object(frame, name, receiver, site)


def _on_unknown_object(frame: Frame, name: str, receiver: Argument, site: CallSite) -> Value:
    value = receiver.value
    owner = called_name(receiver.node) or last_name(receiver.node)
    if name in ("spawn", "jumped"):
        return Value(flags=SPAWNED)
    if name in _NOT_DRAWS:
        sinks.reach(frame, derived(*site.values), site.node, "seed")
    elif vocabulary.is_generator(owner) and not isinstance(receiver.node, cst.Call):
        return draw(frame, None, site, value)
    for api in frame.oracle.relevance.distinctive_methods(frame.scope.module).get(name, ()):
        is_meant = _is_meant(frame, api, receiver, site)
        result = call_library(frame, api.name, site, value) if is_meant else None
        if result is not None:
            return result._replace(flags=result.flags | derived(value).flags)
    if vocabulary.is_logger(owner) or name in _NOT_DRAWS:
        return UNKNOWN
    if frame.oracle.roles.is_step_name(name):
        sinks.stepped(frame, value, site.node)
    if value.readings or External("builtins.str") in value.refs:
        return derived(value, *site.values)
    result = call_unknown(frame, name, site)
    extra = derived(value)
    return result._replace(
        flags=result.flags | extra.flags, orders=union(result.orders, extra.orders)
    )


def _is_meant(frame: Frame, api: Api, receiver: Argument, site: CallSite) -> bool:
    """Say whether a method of an unknown object is evidently this library's."""
    if api.any_receiver:
        is_other = _is_library(receiver.value) or vocabulary.is_file_system(
            last_name(receiver.node)
        )
        return api.role not in ("draw", "listing") or not is_other
    if any(keyword in site.keywords for keyword in api.keywords):
        return True
    nodes = [receiver.node]
    for closure in frame.closures.values():
        # The `x` of `table.apply(lambda x: ...)` is a part of the table.
        own = [parameter.name.value for parameter in closure.node.params.params]
        if closure.running and closure.given_to and last_name(receiver.node) in own:
            nodes.append(closure.given_to)
    names = [name for node in nodes for name in spine(node)]
    return any(fnmatchcase(name, pattern) for name in names for pattern in api.receivers)


def _is_library(value: Value) -> bool:
    return any(hasattr(ref, "path") for ref in value.refs)


def call_unknown(frame: Frame, name: str, site: CallSite) -> Value:
    arguments = site.arguments
    if not arguments:
        return UNKNOWN
    if note_generators_passed(frame, site):
        sinks.drawn(frame, (), site.node, derived(*site.values))
    result = derived(*site.values)
    for keyword, argument in site.keywords.items():
        if vocabulary.is_seed_or_generator(keyword):
            sinks.reach(frame, argument.value, site.node, "seed")
    if vocabulary.seeds_everything(name):
        sinks.reach(frame, result, site.node, "seed")
        frame.emit(
            Seeding(frame.site(site.node), Api(name, "seed", state=ALL_STATES), (), "seeded")
        )
    if name.endswith(("Error", "Exception")):
        return sinks.formatted(frame, arguments)
    sinks.escape(frame, arguments, site.node, name or "a call")
    if name[:1].isupper():
        # A constructor keeps what it is given.
        orders = tuple(o for argument in arguments for o in sequences_in(frame, argument))
        return as_key(result)._replace(orders=orders)
    return Value(flags=result.flags) if result.flags else UNKNOWN


def _append(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if not site.positional or len(site.positional) > 2 or receiver.value.has("set"):
        return None
    added = site.positional[-1]
    fill(frame, receiver, Value(item=_kept(added.value)), added, "sequence", site.node)
    return UNKNOWN


def _kept(value: Value) -> Value:
    return stored(value._replace(const=None))


def _extend(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if len(site.positional) != 1:
        return None
    extend(frame, receiver, site.positional[0], site.node)
    return UNKNOWN


def extend(frame: Frame, container: Argument, source: Argument, node: cst.CSTNode) -> None:
    addition = Value(orders=sinks.iterated(frame, source), item=_kept(element_of(source.value)))
    fill(frame, container, addition, source, "sequence", node)


def _add(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if len(site.positional) != 1 or not (receiver.value.has("set") or not site.values[0].orders):
        return None
    added = site.positional[0]
    if receiver.value.has("set"):
        sinks.leak(frame, sequences_in(frame, added), site.node, uses.COLLECTED)
        _put_in_set(frame, receiver, added, added.value.without("sequence", "value"), site.node)
    timed = tuple(reading for reading in added.value.readings if reading.role == "clock")
    sinks.reach(frame, Value(readings=timed), site.node, "escape")
    return UNKNOWN


def _put_in_set(
    frame: Frame, receiver: Argument, source: Argument, item: Value, node: cst.CSTNode
) -> None:
    is_index = not item.shape and vocabulary.is_index(last_name(source.node))
    item = _kept(item)._replace(readings=(), shape="number" if is_index else item.shape)
    fill(frame, receiver, Value(item=item), source, "set", node)


def _update(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    value = receiver.value
    if value.has("set"):
        for source in site.positional:
            _put_in_set(frame, receiver, source, element_of(source.value), site.node)
        return UNKNOWN
    if value.shape != "dict":
        sinks.reach(frame, derived(*site.values), site.node, "escape")
        return UNKNOWN
    for source in site.positional:
        entry = entry_of(source.value) if source.value.shape == "dict" else None
        orders = sinks.iterated(frame, source, "dict")
        fill(
            frame,
            receiver,
            Value(orders=orders, entry=entry and _kept(entry)),
            source,
            "dict",
            site.node,
        )
    for keyword, source in site.keywords.items():
        put(frame, receiver, TEXT._replace(const=keyword), source, site.node)
    return UNKNOWN


def _setdefault(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if len(site.positional) == 2:
        put(frame, receiver, site.values[0], site.positional[1], site.node)
    return _get(frame, receiver, site)


def _get(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if not 0 < len(site.positional) < 3 or site.keywords:
        return None
    key, *default = site.values
    found = entry_of(receiver.value, key.const if isinstance(key.const, str) else None)
    value = either([found, *map(stored, default)])
    return value._replace(flags=value.flags | derived(key).flags, const=None)


def _pop(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    value = receiver.value
    is_keyed = site.positional and site.values[0].shape != "number"
    if is_keyed or (site.positional and value.shape == "dict"):
        return _get(frame, receiver, site)
    if not value.orders or value.const is SINGLE:
        return element_of(value)
    source = receiver
    if value.has("set"):
        popped = tuple(order._replace(is_popped=not order.via) for order in value.orders)
        source = Argument(site.node, value._replace(orders=popped))
    path = path_of(receiver.node)
    for loop in reversed(frame.loops):
        if loop.drains is not None and path in paths_in(loop.drains):
            return next_element(frame, loop, source)
    return picked(frame, source, site.node)


def _sort(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    sort_in_place(frame, receiver, ties(frame, receiver, site))
    return UNKNOWN


def _clear(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if not receiver.value.has("set"):
        sort_in_place(frame, receiver, ())
    return UNKNOWN


def _copy(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    return receiver.value._replace(fresh=bool(receiver.value.shape))


def _view(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    value, name = receiver.value, called_name(site.node)
    if site.arguments:
        return None
    key, entry = stored(element_of(value.without("value"))), stored(entry_of(value))
    pair = derived(key, entry, shape="list")._replace(orders=(), fields=((0, key), (1, entry)))
    item = {"keys": key, "values": entry, "items": pair}[name]
    made = derived(value, shape="view" if name == "keys" else "")
    orders = tuple(order for order in value.orders if order.form != "set")
    return made._replace(orders=orders, item=item, fresh=value.fresh)


def _join(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    if len(site.positional) != 1 or (
        _is_library(receiver.value) and receiver.value.shape != "text"
    ):
        return None
    node, parts = site.positional[0]
    orders = sinks.iterated(frame, Argument(node, parts._replace(item=TEXT)), "value")
    text = sinks.formatted(frame, [receiver, Argument(node, element_of(parts).without("set"))])
    return derived(text, parts, Value(orders=orders), shape="text")


def _format(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    named = [Argument(node, value.without("dict")) for node, value in site.double_starred]
    shown = [*site.positional, *site.keywords.values(), *site.starred]
    text = sinks.formatted(frame, [receiver, *shown])
    return derived(text, *(value for _, value in named), shape="text")


def _index(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    orders = sinks.iterated(frame, Argument(receiver.node, receiver.value.without("set")))
    sinks.leak(frame, orders, site.node, uses.NUMBERED)
    return derived(receiver.value, *site.values, shape="number")._replace(orders=())


def _most_common(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    # Equal counts keep the order in which they were first met.
    return derived(receiver.value, shape="list")._replace(orders=sinks.iterated(frame, receiver))


def _to_list(frame: Frame, receiver: Argument, site: CallSite) -> Value | None:
    return receiver.value if receiver.value.orders else None


_HANDLERS: dict[str, Callable[[Frame, Argument, CallSite], Value | None]] = {
    **dict.fromkeys(("append", "appendleft", "insert"), _append),
    **dict.fromkeys(("extend", "extendleft"), _extend),
    **dict.fromkeys(("pop", "popleft", "popitem"), _pop),
    **dict.fromkeys(("keys", "values", "items"), _view),
    **dict.fromkeys(("tolist", "astype", "reshape", "flatten"), _to_list),
    "enter_context": lambda frame, receiver, site: either(site.values),
    "most_common": _most_common,
    "add": _add,
    "update": _update,
    "setdefault": _setdefault,
    "get": _get,
    "sort": _sort,
    "clear": _clear,
    "copy": _copy,
    "join": _join,
    "format": _format,
    "index": _index,
}
