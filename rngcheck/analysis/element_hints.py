"""What the code around a set suggests that it holds, when the walk could not tell."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from rngcheck.analysis.program import FUEL, Program
from rngcheck.analysis.syntax import Site, called_name, descendants, last_name, path_of
from rngcheck.analysis.values import UNKNOWN, Order, Pending, elements_of
from rngcheck.analysis.vocabulary import Hashing, hashing_named
from rngcheck.project.symbols import Variable

_ARITHMETIC = (cst.Subtract, cst.Multiply, cst.Divide, cst.FloorDivide, cst.Power)
_COPIES = {"set", "frozenset", "list", "tuple", "sorted", "reversed", "chain", "from_iterable"}
_SAME_ELEMENTS = {"union", "intersection", "difference", "copy", "tolist", "pop", "unique"}
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.GeneratorExp)
_OF_NUMBERS = {*dir(int), *dir(tuple), "item", "tolist", "shape"}


def hashing_of(program: Program, order: Order) -> Hashing:
    """Weigh how a set is named, filled and used."""
    sites = dict.fromkeys(site for site in (order.via, order.origin) if site)
    if shapes := {shape for site in sites for shape in _constants(program, site)}:
        return "varying" if "text" in shapes else "fixed"
    hints = [hint for site in sites for hint in _hints(program, site)]
    if "varying" not in hints:
        return "fixed" if "fixed" in hints else ""
    return "fixed" if hints.count("fixed") > hints.count("varying") else "varying"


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
            shapes += (value.shape, elements_of(value))
        # One number in a tuple says nothing of the rest.
        yield from (s for s in shapes if s == "text" or (s == "number" and part in members))


def _hints(program: Program, site: Site) -> Iterator[Hashing]:
    paths = {path for part in _parts(site.node) if (path := path_of(part))}
    nodes = list(descendants(site.tree.root))
    sources = [site.node]
    for node in nodes:
        if isinstance(node, cst.Assign) and site.node in _parts(node.value):
            paths |= {path for target in node.targets if (path := path_of(target.target))}
            sources.append(node.targets[0].target)
    writers = site.scope.owner.writers if site.scope.owner else {}
    others = [scope for path in sorted(paths) for scope in writers.get(path.partition(".")[2], ())]
    bodies = [program.tree(scope).root for scope in dict.fromkeys([site.scope, *others])]
    for body in bodies:
        elements = [part for source in sources for part in _parts(source)]
        elements += [part for added in _elements_in(body, site, paths) for part in _parts(added)]
        yield from map(_of_expression, elements)
        yield from _of_uses(body, {path for part in elements if (path := path_of(part))} - paths)
        sources = []


def _elements_in(body: cst.CSTNode, site: Site, paths: set[str]) -> Iterator[cst.CSTNode]:
    """Yield what a scope assigns or adds to a set, and the variables of its loops over it."""
    for node in descendants(body):
        if isinstance(node, cst.Assign) and path_of(node.targets[0].target) in paths:
            yield from [node.value] * (site.node not in _parts(node.value))
        elif isinstance(node, cst.Call) and called_name(node) in ("add", "update", "discard"):
            if path_of(getattr(node.func, "value", None)) in paths:
                yield from (arg.value for arg in node.args)
        elif isinstance(node, cst.For | cst.CompFor) and any(
            part is site.node or path_of(part) in paths for part in _parts(node.iter)
        ):
            yield node.target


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
        elif isinstance(part, cst.Set | cst.Tuple | cst.List):
            found += [element.value for element in part.elements]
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
    is_number = isinstance(node, cst.BaseNumber)
    return "fixed" if is_number else hashing_named(called_name(node) or last_name(node))


def _of_uses(body: cst.CSTNode, elements: set[str]) -> Iterator[Hashing]:
    for node in descendants(body):
        if isinstance(node, cst.Attribute) and path_of(node.value) in elements:
            is_collection = node.attr.value in dir(set) + dir(dict) + dir(list)
            yield "" if is_collection or node.attr.value in _OF_NUMBERS else "varying"
        elif isinstance(node, cst.BinaryOperation) and isinstance(node.operator, _ARITHMETIC):
            yield "" if elements.isdisjoint(map(path_of, (node.left, node.right))) else "fixed"
