"""The value that a type annotation describes."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from rngcheck.analysis.frame import Frame
from rngcheck.analysis.names import attribute_value, instance_of, symbol_value
from rngcheck.analysis.values import (
    NONE,
    NUMBER,
    TEXT,
    UNKNOWN,
    Alias,
    Object,
    Order,
    Value,
    all_orders,
    either,
    join,
    stored,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import External

_UNIONS = {"Optional", "Union"}
_WRAPPERS = {"Final", "ClassVar", "Annotated", "Required", "NotRequired", "InitVar", "ReadOnly"}
_WRAPPERS |= {"ContextManager", "AbstractContextManager", "Awaitable"}
_SEQUENCES = {"list", "List", "Sequence", "MutableSequence", "deque", "Deque"}
_ITERABLES = {"Iterable", "Iterator", "Collection", "Generator", "AsyncIterator"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "DefaultDict"}
_MAPPINGS |= {"OrderedDict", "Counter", "WeakKeyDictionary"}
_SCALARS = {"str": TEXT, "bytes": TEXT, "int": NUMBER, "bool": NUMBER}
TYPE_PACKAGES = ("builtins.", "typing.", "collections.", "dataclasses.", "weakref.", "contextlib.")


def described(frame: Frame, node: cst.BaseExpression, at: cst.CSTNode | None = None) -> Value:
    """`at` stands for nodes that were parsed from a string, and so have no position."""
    if isinstance(node, cst.SimpleString):
        try:
            inner = cst.parse_expression(str(node.evaluated_value).strip())
        except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError):
            return UNKNOWN
        return described(frame, inner, at or node)
    if isinstance(node, cst.BinaryOperation):
        return join(described(frame, node.left, at), described(frame, node.right, at))
    if isinstance(node, cst.Name) and node.value == "None":
        return NONE
    arguments: list[cst.BaseExpression] = []
    head = node
    if isinstance(node, cst.Subscript):
        head = node.value
        arguments = [part.slice.value for part in node.slice if isinstance(part.slice, cst.Index)]
    found = []
    for ref in _named(frame, head, at or node).refs:
        if isinstance(ref, Alias):
            found.append(ref.described)
        elif isinstance(ref, Scope) and ref.is_class:
            found.append(instance_of(frame, ref, at or node))
        elif isinstance(ref, External):
            found.append(_library_type(frame, ref.path, arguments, node, at))
    return either(found)


def annotated(frame: Frame, value: Value, annotation: cst.Annotation | None) -> Value:
    """Add what an annotation says, unless the value is already known to be otherwise."""
    if annotation is None:
        return value
    declared = described(frame, annotation.annotation)
    if declared == UNKNOWN:
        return value
    if value.shape == "none":
        return declared
    if declared.orders and (value.shape not in ("", "set") or _is_own_collection(value)):
        return value
    merged = join(value, declared)
    return merged._replace(
        shape=value.shape or declared.shape,
        item=declared.item
        if _is_scalar(declared.item) and not all_orders(value.item or NONE)
        else merged.item,
        const=value.const,
        fresh=value.fresh,
    )


def _is_scalar(value: Value | None) -> bool:
    return value is not None and value.shape in ("text", "number")


def _is_own_collection(value: Value) -> bool:
    return not value.orders and any(hasattr(ref, "cls") for ref in value.refs)


def _named(frame: Frame, node: cst.BaseExpression, at: cst.CSTNode) -> Value:
    if isinstance(node, cst.Name):
        local = frame.env.get(node.value)
        if local is not None and not frame.scope.is_class:
            return local
        symbols = frame.resolver.lookup(frame.scope, node.value)
        return either(symbol_value(frame, symbol, at) for symbol in symbols)
    if isinstance(node, cst.Attribute):
        return attribute_value(frame, _named(frame, node.value, at), node.attr.value, at)
    return UNKNOWN


def _library_type(
    frame: Frame,
    path: str,
    nodes: Sequence[cst.BaseExpression],
    node: cst.BaseExpression,
    at: cst.CSTNode | None,
) -> Value:
    api = frame.catalog.api(path)
    is_set = api is not None and api.role == "set"
    if not is_set and not path.startswith(TYPE_PACKAGES):
        return Value((Object(path),)) if frame.catalog.knows(path) else UNKNOWN
    name = path.rpartition(".")[2]
    if name in _SCALARS:
        return _SCALARS[name]
    if name in ("Literal", "Callable", "type", "Type"):
        return UNKNOWN
    arguments = [stored(described(frame, argument, at)) for argument in nodes]
    first = arguments[0] if arguments else None
    if is_set and "OrderedSet" in frame.scope.module.scopes[0].block.imports:
        return Value(item=first)  # such a module writes `set[...]` for its ordered sets too
    if is_set:
        return Value((), "set", (Order(frame.site(at or node), "a set", "set"),), first)
    if name in _UNIONS:
        return either(arguments)
    if name in _WRAPPERS:
        return first or UNKNOWN
    if name in _MAPPINGS:
        return Value(shape="dict", item=first, entry=arguments[1] if arguments[1:] else None)
    if name in ("tuple", "Tuple") and not any(isinstance(n, cst.Ellipsis) for n in nodes):
        return Value(shape="list", fields=tuple(enumerate(arguments)))
    if name in _SEQUENCES or name in ("tuple", "Tuple"):
        return Value(shape="list", item=first)
    return Value(item=first) if name in _ITERABLES else UNKNOWN
