"""Library calls that make, keep, ignore or show an order."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

import libcst as cst

from rngcheck.analysis import sinks, uses
from rngcheck.analysis.frame import Argument, CallSite, Frame
from rngcheck.analysis.syntax import code_of, last_name
from rngcheck.analysis.values import (
    SUBFOLDERS,
    TEXT,
    UNKNOWN,
    Order,
    Shape,
    Value,
    derived,
    element_of,
    entry_of,
    join,
    join_all,
    only_timed,
    rebuilt,
    stored,
    union,
)
from rngcheck.catalog.schema import Api

_ONE_FILE = re.compile(r"[^*?[]*[/'\"][^*?[{}/]+['\"]")
_PURE_SHAPES: dict[str, Shape] = {
    "os.path.join": "text",
    "os.fspath": "text",
    "builtins.int": "number",
}


def _set(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    order = Order(frame.site(site.node), "a set", "set")
    return derived(*site.values, shape="set")._replace(orders=(order,), fresh=True)


def _sets(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    item = stored(_set(frame, api, site, receiver))
    return derived(*site.values, shape="list")._replace(item=item, fresh=True)


def _listing(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    call = frame.site(site.node)
    is_names = api.name.startswith(("os.listdir", "glob.", "pathlib."))
    is_files = is_names or api.name.startswith("os.")
    source = "a directory listing" if is_files else "a race between tasks"
    is_list = api.name in ("os.listdir", "glob.glob")
    elements = "text" if is_list else "" if is_names else "object"
    order = Order(call, source, "sequence", call, elements=elements)
    item = TEXT if is_names and not api.name.startswith("pathlib.") else None
    orders = () if api.name.endswith(("glob.glob", ".iglob")) and _is_one_file(site) else (order,)
    return derived(*site.values, shape="list")._replace(orders=orders, item=item, fresh=True)


def _is_one_file(site: CallSite) -> bool:
    """Say whether a pattern has no wildcard, and its last name is written out."""
    pattern = site.positional[0].node if site.positional else None
    return isinstance(pattern, cst.BaseString) and bool(_ONE_FILE.fullmatch(code_of(pattern)))


def _walk(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    call = frame.site(site.node)
    order = Order(call, "a directory listing", "sequence")
    names = Value(shape="list", orders=(order,), item=TEXT, fresh=True)
    fields = ((0, TEXT), (1, names._replace(const=SUBFOLDERS)), (2, names))
    walked = order._replace(via=call, elements="walk")
    return Value((), "list", (walked,), Value(shape="list", fields=fields), fresh=True)


def keeps_order(frame: Frame, api: Api | None, site: CallSite, receiver: Value) -> Value:
    sources = [*site.positional, *site.starred] or list(site.keywords.values())[:1]
    orders: tuple[Order, ...] = ()
    for source in sources:
        orders = union(orders, sinks.iterated(frame, source))
    items = [element_of(value) for _, value in sources[:1]]
    if api is not None and not api.name.startswith(("builtins.", "collections.", "tqdm.")):
        # It may flatten or regroup, so the order inside an element shows as well.
        inner = [
            Argument(n, entry_of(v) if v.shape == "dict" else element_of(v)) for n, v in sources
        ]
        for source in inner:
            orders = union(orders, sinks.iterated(frame, source))
        if api.name.startswith("itertools.combinations"):
            orders = tuple(order._replace(paired=True) for order in orders)
        if api.name == "itertools.chain":
            starred = len(site.positional)
            items = [v if i < starred else element_of(v) for i, (_, v) in enumerate(inner)]
        elif api.name != "itertools.cycle":
            shape: Shape = "list" if api.name.startswith("itertools.combinations") else ""
            items = [derived(*site.values, shape=shape)._replace(orders=())]
    made = derived(*site.values, shape="list")
    return made._replace(
        orders=union(made.orders, orders),
        item=join_all(map(stored, items)),
        flags=made.flags | frame.born_here(),
        fresh=True,
    )


def _ignores_order(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    # The alternatives of a pattern seldom overlap. The text that it works on goes through.
    result = derived(*site.values[api.name.startswith("re.") :])
    forgets = api.name.startswith(("builtins.", "time."))
    return Value(flags=result.flags) if forgets else result


def _pure(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    return derived(*site.values, shape=_PURE_SHAPES.get(api.name, ""))


def _output(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    name = api.name.rpartition(".")[2]
    destination = site.keywords.get("file") or site.receiver
    if destination is not None and last_name(destination.node) == "stderr":
        return UNKNOWN
    hidden: list[Literal["set", "dict"]] = []
    if "sort_keys" in site.keywords and site.keywords["sort_keys"].value.const is not False:
        hidden.append("dict")
    if "DictWriter" in api.name and any(value.shape == "dict" for value in site.values):
        hidden.append("dict")
    default = site.keywords.get("default") or site.keywords.get("cls")
    if default is not None and last_name(default.node) not in ("list", "tuple", "str", "repr"):
        hidden.append("set")
    if name == "dumps":
        arguments = [
            Argument(node, rebuilt(v, lambda p, _: p.without(*hidden)))
            for node, v in site.arguments
        ]
        return sinks.formatted(frame, arguments)
    use = uses.PRINTED if name == "print" else uses.WRITTEN.of(name)
    written = [site.receiver] if site.receiver and site.receiver.value.has("sequence") else []
    target = _destination(api, site)
    written += site.arguments
    if api.name.startswith("subprocess."):  # a child gets a pid or a token only to reach its parent
        written = [Argument(n, rebuilt(v, lambda part, _: only_timed(part))) for n, v in written]
    sinks.output(frame, written, site.node, use, *hidden, destination=target)
    return Value(flags=derived(*site.values).flags)


def _destination(api: Api, site: CallSite) -> Value:
    if api.name.startswith("zlib.") and len(site.positional) > 1:
        return UNKNOWN  # a running checksum
    if api.position is None and not api.argument:
        return site.receiver.value if site.receiver else UNKNOWN
    argument = site.find(api.argument, api.position)
    return argument.value if argument else UNKNOWN


def _fills(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    """An object made here is like a dict: what becomes of it decides whether its order shows."""
    node = site.receiver.node if site.receiver else None
    is_local = isinstance(node, cst.Name) and node.value not in frame.parameters
    if not is_local or not site.receiver or last_name(node) not in frame.scope.binds:
        return _output(frame, api, site, receiver)
    loops = frame.unordered_loops(*site.values)
    orders = [order for loop in loops for order in loop.orders]
    orders += [order for source in site.positional for order in sinks.iterated(frame, source)]
    filled = Value(orders=tuple(order._replace(form="dict") for order in orders))
    frame.env.set(last_name(node), join(site.receiver.value, filled))
    return UNKNOWN


def _view(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    orders = site.receiver.value.orders if site.receiver else ()
    return derived(*site.values)._replace(orders=orders)


def _log(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    return UNKNOWN


ROLES: dict[str, Callable[[Frame, Api, CallSite, Value], Value]] = {
    "set": _set,
    "sets": _sets,
    "listing": _listing,
    "walk": _walk,
    "keeps-order": keeps_order,
    "ignores-order": _ignores_order,
    "pure": _pure,
    "fills": _fills,
    "view": _view,
    "output": _output,
    "log": _log,
}
