"""Put probes into a file's syntax tree. Line numbers and the order of evaluation are kept."""

from __future__ import annotations

import ast
from typing import Any

from .protocol import PROBES, SitePlan, Source, Use, unflagged_key
from .runtime import IDENTITIES, note, plan

_Place = tuple[int, int, int, int]
_Function = ast.FunctionDef | ast.AsyncFunctionDef

_COMPILERS = {"jit", "njit", "vectorize", "guvectorize", "stencil", "cfunc"}  # numba's
_SEE_THROUGH_VIEWS = {"len", "isinstance", "type", "id", "super", "set", "frozenset"}
_WALKERS = {"for", "unpack", "list", "tuple", "iter", "enumerate", "sorted", "join"}
_FORMATTERS = {"print", "str", "repr", "format", "dumps", "dump"}
_NEVER_SETS = (ast.Constant, ast.JoinedStr, ast.Lambda, ast.GeneratorExp, ast.Starred)


def instrument(tree: ast.Module, path: str, text: str) -> ast.Module:
    lines = text.split("\n")
    sites: dict[_Place, list[SitePlan]] = {}
    for site in plan["files"].get(path, ()):
        line, column, end_line, end_column = site["span"]
        if end_line <= len(lines):
            start, end = lines[line - 1][:column], lines[end_line - 1][:end_column]
            place = (line, len(start.encode()), end_line, len(end.encode()))
            sites.setdefault(place, []).append(site)
    _Instrumenter(path, sites, tree).visit(tree)
    return ast.fix_missing_locations(tree)


def _place(node: Any) -> _Place:
    return (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        return _name(node.func)
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _probe(at: ast.AST, name: str, *arguments: ast.expr | str) -> ast.Call:
    function = ast.Attribute(ast.Name(PROBES, ast.Load()), name, ast.Load())
    values = [a if isinstance(a, ast.expr) else ast.Constant(a) for a in arguments]
    return ast.copy_location(ast.Call(function, values, []), at)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, path: str, sites: dict[_Place, list[SitePlan]], tree: ast.Module) -> None:
        self._path = path
        self._sites = sites
        self._parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }
        self._settled: set[ast.AST] = set()
        compiled = (n for n in ast.walk(tree) if isinstance(n, ast.Call) and _name(n) in _COMPILERS)
        self._compiled = {_name(argument) for call in compiled for argument in call.args}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return self._function(node)
        if isinstance(node, ast.pattern):  # only names and literals may stand there
            return node
        original_name = _name(node) if isinstance(node, ast.Call) else ""
        self.generic_visit(node)
        if not isinstance(node, ast.expr) or isinstance(
            getattr(node, "ctx", None), (ast.Store, ast.Del)
        ):
            return node
        sites = self._take_sites(node)
        result: ast.expr = node
        for site in sorted(sites, key=lambda site: site["kind"] == "order"):
            note(site["key"], "placed", site["role"])
            result = self._flagged(site, node, result)
        if plan["wide"] and not sites:
            result = self._unflagged(node, original_name)
        if node in self._settled:
            result = _probe(node, "settle", _probe(node, "mark"), result)
        return result

    def _flagged(self, site: SitePlan, node: ast.expr, result: ast.expr) -> ast.expr:
        key = site["key"]
        if site["kind"] == "order":
            if isinstance(node, ast.Call) and _name(node) == "pop":  # of a set, or of a set of sets
                node.func = _probe(node.func, "pick", key, node.func)
            return self._reordered(key, node, result, deep=True)
        if site["kind"] == "falsy-seed":
            return _falsy_seed(key, node)
        probe = "pick" if site["kind"] == "pick" else site["role"]
        if isinstance(node, ast.Call):
            node.func = _probe(node.func, probe, key, node.func)
            return result
        return _probe(node, probe, key, result)

    def _reordered(self, key: str, node: ast.expr, result: ast.expr, deep: bool) -> ast.expr:
        use: Use = "walked" if self._consumer(node) in _WALKERS else "passed"
        parent = self._parents[node]
        while isinstance(parent, (ast.keyword, ast.FormattedValue, ast.Starred)):
            parent = self._parents[parent]
        if deep and use == "passed" and isinstance(parent, (ast.Call, ast.JoinedStr, ast.BinOp)):
            # The sets inside the value are swapped for views only until this expression ends.
            self._settled.add(parent)
            use = "opened"
        return _probe(node, "reorder", key, result, use)

    def _take_sites(self, node: ast.expr) -> list[SitePlan]:
        # Before 3.12 every part of an f-string has the position of the whole.
        if isinstance(self._parents[node], ast.JoinedStr):
            return []
        places = [whole := _place(node)]
        if isinstance(node, (ast.Tuple, ast.GeneratorExp)):  # with its parentheses, or without
            inside = [p for p in self._sites if whole[:2] <= p[:2] and p[2:] <= whole[2:]]
            places = [place for place in inside if place[:2] <= (whole[0], whole[1] + 1)]
        return [site for place in places for site in self._sites.pop(place, [])]

    def _unflagged(self, node: ast.expr, name: str) -> ast.expr:
        def key(source: Source) -> str:
            return unflagged_key(source, self._path, node.lineno)

        if isinstance(node, ast.Call) and name in IDENTITIES:
            node.func = _probe(node.func, "identity", key("identity"), node.func)
        elif isinstance(node, ast.Call) and name == "pop" and not node.args:
            node.func = _probe(node.func, "pick", key("order"), node.func)
        consumer = self._consumer(node)
        if consumer is None or consumer in _SEE_THROUGH_VIEWS or isinstance(node, _NEVER_SETS):
            return node
        return self._reordered(key("order"), node, node, deep=consumer in _FORMATTERS)

    def _consumer(self, node: ast.expr) -> str | None:
        """Name what may walk this value, if anything does."""
        parent = self._parents[node]
        if isinstance(parent, ast.keyword):
            parent = self._parents[parent]
        if isinstance(parent, ast.Call):
            return None if node is parent.func else _name(parent)
        if isinstance(parent, (ast.For, ast.comprehension)):
            return "for" if node is parent.iter else None
        if isinstance(parent, ast.FormattedValue):
            return "format" if node is parent.value else None
        if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod):
            return "format" if node is parent.right else None
        if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], (ast.Tuple, ast.List)):
            return "unpack"
        return "for" if isinstance(parent, (ast.Starred, ast.YieldFrom)) else None

    def _function(self, node: _Function) -> _Function:
        if node.name in self._compiled or _COMPILERS.intersection(map(_name, node.decorator_list)):
            for place in [p for p in self._sites if node.lineno <= p[0] <= (node.end_lineno or 0)]:
                for site in self._sites.pop(place):
                    note(site["key"], "unplaced", "numba compiles this function")
            return node
        parameters = {
            _place(n)[:2] for n in ast.iter_child_nodes(node.args) if isinstance(n, ast.arg)
        }
        unused = [self._sites.pop(place) for place in list(self._sites) if place[:2] in parameters]
        suspends = isinstance(node, ast.AsyncFunctionDef) or any(
            isinstance(inner, (ast.Yield, ast.YieldFrom)) for inner in ast.walk(node)
        )
        self.generic_visit(node)
        start = 0 if ast.get_docstring(node) is None else 1
        body: list[ast.stmt] = node.body[start:] or [ast.Pass()]
        for site in (site for sites in unused for site in sites):
            note(site["key"], "placed", site["role"])
            if suspends:  # other code would run inside the `with`
                body = [ast.Expr(_probe(node, "reach", site["key"])), *body]
            else:
                body = [ast.With([ast.withitem(_probe(node, "inside", site["key"]))], body)]
        if node.name in plan["step_methods"]:
            report = [ast.Expr(_probe(node, "step_failed")), ast.Raise()]
            handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, report)
            body = [ast.Try(body, [handler], [], [])]
        node.body[start:] = body
        return node


def _falsy_seed(key: str, node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BoolOp):
        node.values[0] = _probe(node, "tested", key, node.values[0])
        return _probe(node, "fallen_back", key, node) if isinstance(node.op, ast.Or) else node
    if isinstance(node, ast.UnaryOp):
        node.operand = _probe(node, "tested", key, node.operand)
        return node
    return _probe(node, "tested", key, node)
