"""One scope's LibCST tree, parsed when first needed, and small questions about nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

import libcst as cst

from rngcheck.analysis.positions import Positions
from rngcheck.errors import SourceError
from rngcheck.findings import Span
from rngcheck.project.modules import Scope

_EMPTY_MODULE = cst.Module([])
_LONGEST_PATH = 16  # each link of a chain is asked for its path, so a longer one would be quadratic
_LAYOUT = (
    "whitespace",
    "lpar",
    "rpar",
    "lbra",
    "rbra",
    "comma",
    "semi",
    "leading",
    "trailing",
    "dot",
    "equal",
    "colon",
    "header",
    "footer",
)


class Tree:
    """The scope's own lines, with `pass` in place of what other scopes own."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._line_numbers: list[int] = []
        self._sites: dict[int, Site] = {}
        try:
            self._module = cst.parse_module("\n".join([*self._own_lines(), ""]))
        except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError) as error:
            cause = str(getattr(error, "message", error)).splitlines()[0]
            where = f"the code from line {scope.block.first} of {scope.module.path}"
            raise SourceError(f"LibCST cannot parse {where}: {cause}") from error

    @property
    def root(self) -> cst.CSTNode:
        """The Module, ClassDef or FunctionDef."""
        if self.scope.parent is None:
            return self._module
        statement = self._module.body[0]
        return statement.body.body[0] if isinstance(statement, cst.If) else statement

    def site(self, node: cst.CSTNode) -> Site:
        site = self._sites.get(id(node))
        if site is None:
            site = self._sites[id(node)] = Site(self, node)
        return site

    def span(self, node: cst.CSTNode) -> Span:
        (first, column), (last, end_column) = self._positions.of(node)
        return Span(self._line_numbers[first], column, self._line_numbers[last], end_column)

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self._module)

    def _own_lines(self) -> list[str]:
        block, lines = self.scope.block, self.scope.module.lines
        kept: list[str] = []

        def keep(texts: Sequence[str], first: int) -> None:
            kept.extend(texts)
            self._line_numbers.extend(range(first, first + len(texts)))

        if self.scope.parent and _indentation(lines[block.first - 1]):
            keep(["if 1:"], block.first)
        start, stub = block.first, None
        for first, last in block.holes:
            between = lines[start - 1 : first - 1]
            previous, stub = stub, f"{_indentation(lines[first - 1])}pass"
            if stub != previous or any(between):
                keep([*between, stub], start)
            start = last + 1
        keep(lines[start - 1 : block.last], start)
        return kept


class Site:
    """A node in its tree. There is one for each node, so they compare by identity."""

    __slots__ = ("node", "scope", "tree")

    def __init__(self, tree: Tree, node: cst.CSTNode) -> None:
        self.tree = tree
        self.scope = tree.scope
        self.node = node

    @property
    def span(self) -> Span:
        return self.tree.span(self.node)

    @property
    def code(self) -> str:
        """The node's text on one line, cut short if it is long."""
        text = " ".join(code_of(self.node).split())
        return text if len(text) <= 44 else f"{text[:41]}..."


# The site of a stand-in for a caller's order or reading. It is in no tree.
CALLER = Site.__new__(Site)


def code_of(node: cst.CSTNode) -> str:
    return _EMPTY_MODULE.code_for_node(node)


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]


def path_of(node: cst.CSTNode | None, longest: int = _LONGEST_PATH) -> str | None:
    """Return `a.b.c` for a chain of plain attributes."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute and longest:
        owner = path_of(node.value, longest - 1)
        return owner and f"{owner}.{node.attr.value}"
    return None


def tested_path(node: cst.CSTNode) -> str | None:
    """Return the path that a test of this expression tells about."""
    return path_of(node.target if type(node) is cst.NamedExpr else node)


def last_name(node: cst.CSTNode | None) -> str:
    if type(node) is cst.Attribute:
        return node.attr.value
    return node.value if type(node) is cst.Name else ""


def called_name(node: cst.CSTNode | None) -> str:
    return last_name(node.func) if type(node) is cst.Call else ""


def searched_or_assigned(node: cst.CSTNode) -> cst.CSTNode | None:
    """Return the `x` of `... in x` or `x = ...`."""
    if isinstance(node, cst.ComparisonTarget) and isinstance(node.operator, cst.In | cst.NotIn):
        return node.comparator
    return node.target if isinstance(node, cst.AssignTarget | cst.AnnAssign) else None


def spine(node: cst.CSTNode) -> Iterator[str]:
    """Yield the names along `a.b(x)[y].c`, without what is in the brackets."""
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        yield last_name(node)
        node = node.func if isinstance(node, cst.Call) else node.value
    yield last_name(node)


def descendants(root: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Walk a tree without its whitespace and punctuation, which are most of its nodes."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        for field in _child_fields(type(node)):
            value = getattr(node, field)
            if type(value) is tuple or type(value) is list:
                stack += value
            elif _child_fields(value.__class__):
                stack.append(value)


@cache
def _child_fields(kind: object) -> tuple[str, ...]:
    fields = getattr(kind, "__dataclass_fields__", ())
    return tuple(field for field in fields if not field.startswith(_LAYOUT))


@lru_cache(maxsize=1024)
def paths_in(root: cst.CSTNode) -> frozenset[str]:
    return frozenset(filter(None, map(path_of, descendants(root))))
