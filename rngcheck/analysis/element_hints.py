"""What the code around a set suggests that it holds, when the walk could not tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

import libcst as cst

from rngcheck.analysis.program import FUEL, Program
from rngcheck.analysis.syntax import Site, called_name, descendants, last_name, path_of
from rngcheck.analysis.values import UNKNOWN, Order, Pending, elements_of
from rngcheck.analysis.vocabulary import Hashing, hashing_named
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Variable

_ARITHMETIC = (cst.Multiply, cst.Divide, cst.FloorDivide, cst.Power)
_COPIES = {"set", "frozenset", "list", "tuple", "sorted", "reversed", "chain", "from_iterable"}
_SAME_ELEMENTS = {"union", "intersection", "difference", "copy", "tolist", "pop", "unique", "keys"}
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.GeneratorExp)
_OF_NUMBERS_OR_CONTAINERS = {"item", "tolist", "shape"}.union(*map(dir, (int, set, dict, list)))


def hashing_of(program: Program, order: Order) -> Hashing:
    """Weigh how a set is named, filled and used."""
    sites = dict.fromkeys(site for site in (order.via, order.origin) if site)
    if shapes := {shape for site in sites for shape in _constants(program, site)}:
        return "varying" if "text" in shapes else "fixed"
    hints = [hint for site in sites for hint in _hints(program, site)]
    if hints.count("fixed") > hints.count("varying") + hints.count("either"):
        return "fixed"
    if "varying" in hints and "fixed" not in hints:
        return "varying"
    return "either" if any(hints) else ""


def _constants(program: Program, site: Site) -> Iterator[str]:
    """Yield "text" or "number" for each literal or module's constant that goes into a set."""
    parts = _parts(site.node)
    members = [member.value for p in parts if isinstance(p, cst.Set) for member in p.elements]
    for part in parts:
        shapes = ["text"] * isinstance(part, cst.BaseString)
        shapes += ["number"] * isinstance(part, cst.BaseNumber)
        symbols = program.resolver.lookup(site.scope, part.value) if type(part) is cst.Name else ()
        for symbol in symbols:
            value = (
                program.worked_out(Pending(symbol), FUEL) if type(symbol) is Variable else UNKNOWN
            )
            shapes.append(value.shape)
            yield from {elements_of(value)} & {"text", "number"}
        yield from (s for s in shapes if s == "text" or (s == "number" and part in members))


def _hints(program: Program, site: Site) -> Iterator[Hashing]:
    parts = _parts(site.node)
    usage = _usage(site.tree.root)
    targets = usage.assigned_from[site.node]
    paths = {path for part in (*parts, *targets) if (path := path_of(part))}
    yield from map(_of_expression, (*parts, *targets))
    yield from usage.hints(site.node)
    for path in paths:
        yield from usage.hints(path)
        if (owner := site.scope.owner) and path.partition(".")[2] in owner.writers:
            yield from _of_attribute(program, owner, path)


@lru_cache(maxsize=64)
def _of_attribute(program: Program, owner: Scope, path: str) -> list[Hashing]:
    writers = owner.writers[path.partition(".")[2]]
    return [hint for scope in writers for hint in _usage(program.tree(scope).root).hints(path)]


class _Usage:
    """What one scope does with each collection and each element, found in one pass."""

    def __init__(self, root: cst.CSTNode) -> None:
        self.assigned_from: dict[cst.CSTNode, list[cst.CSTNode]] = defaultdict(list)
        # By a collection's node or path: what is put in it, and the variables of loops over it.
        self.elements: dict[object, list[cst.CSTNode]] = defaultdict(list)
        self.uses: dict[str | None, set[Hashing]] = defaultdict(set)
        for node in descendants(root):
            if type(node) is cst.Assign:
                self.elements[path_of(node.targets[0].target)].append(node.value)
                for part in _parts(node.value):
                    self.assigned_from[part].append(node.targets[0].target)
            elif type(node) is cst.Call and called_name(node) in ("add", "update", "discard"):
                self.elements[path_of(getattr(node.func, "value", None))] += [
                    arg.value for arg in node.args
                ]
            elif isinstance(node, cst.Call) and _joins_text(node):
                joined = node.args[0].value  # must be of text, like the separator
                self.elements[path_of(joined) or joined].append(getattr(node.func, "value", node))
            elif type(node) is cst.For or type(node) is cst.CompFor:
                for part in _parts(node.iter):
                    self.elements[path_of(part) or part].append(node.target)
            elif type(node) is cst.Attribute and node.attr.value not in _OF_NUMBERS_OR_CONTAINERS:
                self.uses[path_of(node.value)].add("varying")
            elif type(node) is cst.BinaryOperation and type(node.operator) in _ARITHMETIC:
                for operand in (node.left, node.right):
                    self.uses[path_of(operand)].add("fixed")
        self.uses.pop(None, None)
        self.hints = cache(self._hints)

    def _hints(self, collection: object) -> list[Hashing]:
        elements = [part for node in self.elements[collection] for part in _parts(node)]
        paths = {path_of(part) for part in elements} - {collection}
        hints = [*map(_of_expression, elements), *(use for p in paths for use in self.uses[p])]
        return [hint for hint in hints if hint]


_usage = lru_cache(maxsize=64)(_Usage)


def _joins_text(call: cst.Call) -> bool:
    separator = getattr(call.func, "value", None)
    return called_name(call) == "join" and isinstance(separator, cst.BaseString) and bool(call.args)


def _parts(node: cst.CSTNode) -> list[cst.CSTNode]:
    """Return the expressions that a collection's elements come from."""
    found = [node]
    for part in found:
        if isinstance(part, cst.BinaryOperation | cst.BooleanOperation):
            found += (part.left, part.right)
        elif isinstance(part, cst.Call) and called_name(part) in _COPIES:
            found += [arg.value for arg in part.args[:1]]
        elif isinstance(part, cst.Call) and called_name(part) in _SAME_ELEMENTS:
            found += [getattr(part.func, "value", part.func), *(arg.value for arg in part.args)]
        elif isinstance(part, _COMPREHENSIONS):
            is_filter = path_of(part.elt) == (path_of(part.for_in.target) or "")
            found += [part.elt, part.for_in.iter][: 1 + is_filter]
        elif isinstance(part, cst.Set | cst.List):
            found += [element.value for element in part.elements]
        elif isinstance(part, cst.Tuple):  # one number in it says nothing of the rest
            found += [e.value for e in part.elements if not isinstance(e.value, cst.BaseNumber)]
    return found


def _of_expression(node: cst.CSTNode) -> Hashing:
    if isinstance(node, cst.BaseString) or called_name(node)[:1].isupper():
        return "varying"
    if isinstance(node, cst.Subscript):
        index = getattr(node.slice[0].slice, "value", None)
        if isinstance(index, cst.Integer):
            return ""  # a field of a record, which the record's name does not describe
        label = index.raw_value if isinstance(index, cst.SimpleString) else ""
        return hashing_named(label) or hashing_named(last_name(node.value))
    if called_name(node) == "keys":
        return "either"  # it says no more than that they are a dict's
    is_number = isinstance(node, cst.BaseNumber)
    return "fixed" if is_number else hashing_named(called_name(node) or last_name(node))
