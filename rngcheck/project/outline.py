"""Cut a file into blocks and list the words in each, so that most need never reach LibCST.

An outline holds spans and names only. It is plain data, and it is cached.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from typing import Any, NamedTuple

# (leading dots, module, imported name or "")
Import = tuple[int, str, str]

_APPENDERS = {"append", "appendleft", "extend", "extendleft", "insert"}
_MUTATORS = {*_APPENDERS, "add", "setdefault", "update"}
_SET_OPERATORS = (ast.Sub, ast.BitAnd, ast.BitOr, ast.BitXor)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NOT_CHILDREN = {"ctx", "op", "ops", "type_comment", "type_ignores", "conversion", "simple"}
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}
_WORD = re.compile(r"[^\W\d]\w*")


class Block(NamedTuple):
    """A module's body, a class's body, or a function with the functions nested in it."""

    kind: str  # "module", "class" or "function"
    name: str
    parent: int  # index in the outline; -1 for the module
    first: int
    last: int
    holes: tuple[tuple[int, int], ...]  # lines that other blocks own, or that only import
    names: tuple[str, ...]  # bare names read
    own: tuple[str, ...]  # attributes of `self`
    attributes: tuple[str, ...]  # attributes of anything else
    binds: tuple[str, ...]  # names assigned here, parameters included
    writes: tuple[str, ...]  # attributes of `self` assigned or filled
    globals: tuple[str, ...]
    imports: dict[str, tuple[Import, ...]]  # by the name bound; "*" holds star imports
    replaced: tuple[str, ...]  # imported names that a later top-level statement binds again
    parameters: tuple[str, ...]  # `*args` and `**kwargs` keep their stars
    optional: tuple[str, ...]  # parameters that default to None
    decorators: tuple[str, ...]  # last names only
    bases: tuple[str, ...]  # dotted
    fields: tuple[str, ...]  # names that a class annotates, in order
    makes_sets: bool  # has a set display that is not just searched, or may combine dict views
    appends: bool  # adds to a list that it may not have made
    returns: bool  # may hand back more than a constant or a truth value


def outline(tree: ast.Module) -> list[Block]:
    blocks: list[Block] = []
    pending: list[tuple[Any, int]] = [(tree, -1)]
    for node, parent in pending:
        scan = _Scan(node, in_class=parent >= 0 and blocks[parent].kind == "class")
        pending += [(child, len(blocks)) for child in sorted(scan.children, key=_first_line)]
        blocks.append(scan.block(parent))
    return blocks


class _Scan:
    def __init__(self, root: Any, in_class: bool) -> None:
        self.root = root
        self.is_function = isinstance(root, _FUNCTIONS)
        self.names: set[str] = set()
        self.own: set[str] = set()
        self.attributes: set[str] = set()
        self.binds: set[str] = set()
        self.writes: set[str] = set()
        self.appended: set[str] = set()  # names, and "." for any attribute
        self.globals: set[str] = set()
        self.imports: dict[str, list[Import]] = defaultdict(list)
        self.children: list[Any] = []
        self.searched: set[ast.expr] = set()  # the right side of each `in`
        self.makes_sets = self.returns = self.has_operator = False
        self.decorators = [_last_name(d) for d in getattr(root, "decorator_list", ())]
        self.receiver = ""
        if self.is_function:
            positional = root.args.posonlyargs + root.args.args
            if in_class and positional and "staticmethod" not in self.decorators:
                self.receiver = positional[0].arg
            self.annotation(root.returns)
            self.returns = root.returns is not None and not _is_none(root.returns)
        self.walk(_children(root), self.binds)

    def walk(self, stack: list[Any], binds: set[str]) -> None:
        """Visit nodes that share one scope. This loop sees every node of a project."""
        read, attribute, push = self.names.add, self.attributes.add, stack.append
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is ast.Name:
                if type(node.ctx) is ast.Load:
                    read(node.id)
                else:
                    binds.add(node.id)
            elif kind is ast.Constant:
                continue
            elif kind is ast.Attribute:
                owner = node.value
                if type(owner) is ast.Name and owner.id == self.receiver:
                    self.own.add(node.attr)
                    if type(node.ctx) is ast.Store:
                        self.writes.add(node.attr)
                else:
                    attribute(node.attr)
                    push(owner)
            elif kind is ast.Call:
                callee = node.func
                if type(callee) is ast.Attribute and callee.attr in _MUTATORS:
                    self.note_filled(callee.value, is_sequence=callee.attr in _APPENDERS)
                push(callee)
                stack += node.args
                for keyword in node.keywords:
                    push(keyword.value)
            elif kind is ast.Assign:
                stack += node.targets
                push(node.value)
            elif kind is ast.Expr:
                push(node.value)
            elif kind not in _NOTED or self.note(node, binds):
                stack += _children(node)

    def note(self, node: Any, binds: set[str]) -> bool:
        """Record what is special about a node, and say whether to walk on into it."""
        kind = type(node)
        if kind is ast.Return:
            self.returns |= type(node.value) not in (type(None), ast.Constant, ast.Compare)
        elif kind is ast.arg:
            binds.add(node.arg)
            self.annotation(node.annotation)
            return False
        elif kind is ast.Subscript:
            if type(node.ctx) is ast.Store:
                self.note_filled(node)
        elif kind is ast.BinOp:
            if isinstance(node.op, _SET_OPERATORS):
                self.has_operator = True
                self.makes_sets |= "items" in (_last_name(node.left), _last_name(node.right))
        elif kind is ast.ClassDef or (kind in _FUNCTIONS and not self.is_function):
            self.children.append(node)
            return False
        elif kind in _NESTED_SCOPES:
            self.makes_sets |= kind is ast.SetComp
            if kind in _FUNCTIONS:
                binds.add(node.name)
            self.walk(_children(node), set())
            return False
        elif kind is ast.Import or kind is ast.ImportFrom:
            self.note_import(node)
            return False
        elif kind is ast.AugAssign:
            self.has_operator |= isinstance(node.op, _SET_OPERATORS)
            if type(node.target) is ast.Name:
                self.names.add(node.target.id)
        elif kind is ast.AnnAssign:
            self.annotation(node.annotation)
        elif kind is ast.Global:
            self.globals.update(node.names)
        elif kind is ast.Compare:
            if type(node.ops[-1]) in (ast.In, ast.NotIn):
                self.searched.add(node.comparators[-1])
        elif kind is ast.Set:
            self.makes_sets |= node not in self.searched
        elif kind is ast.Yield or kind is ast.YieldFrom:
            self.returns = True
        elif node.name:
            binds.add(node.name)
        return True

    def note_filled(self, node: Any, is_sequence: bool = False) -> None:
        while type(node) in (ast.Subscript, ast.Call):
            node = node.value if type(node) is ast.Subscript else getattr(node.func, "value", None)
        if type(node) is ast.Attribute and getattr(node.value, "id", None) == self.receiver:
            self.writes.add(node.attr)
        if is_sequence:
            self.appended.add(getattr(node, "id", "."))

    def note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                target = (node.level, node.module or "", alias.name)
                self.imports[alias.asname or alias.name].append(target)
            else:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self.imports[alias.asname or module].append((0, module, ""))

    def annotation(self, node: ast.expr | None) -> None:
        """Read an annotation, whose strings are code too."""
        stack: list[Any] = [node] if node else []
        while stack:
            part = stack.pop()
            kind = type(part)
            if kind is ast.Name:
                self.names.add(part.id)
            elif kind is ast.Constant:
                words = _WORD.findall(part.value) if type(part.value) is str else ()
                self.names.update(words)
                self.attributes.update(words[1:])
            else:
                if kind is ast.Attribute:
                    self.attributes.add(part.attr)
                stack += _children(part)

    def block(self, parent: int) -> Block:
        root = self.root
        is_module = parent < 0
        holes = [(_first_line(child), child.end_lineno) for child in self.children]
        parameters, optional = _parameters(root.args) if self.is_function else ((), ())
        return Block(
            kind="module" if is_module else "function" if self.is_function else "class",
            name="" if is_module else root.name,
            parent=parent,
            first=1 if is_module else _first_line(root),
            last=root.body[-1].end_lineno if root.body else 0,
            holes=tuple(sorted(holes + (_import_lines(root) if is_module else []))),
            names=tuple(sorted(self.names)),
            own=tuple(sorted(self.own)),
            attributes=tuple(sorted(self.attributes)),
            binds=tuple(sorted(self.binds - self.globals if parent >= 0 else self.binds)),
            writes=tuple(sorted(self.writes)),
            globals=tuple(sorted(self.globals)),
            imports={name: tuple(sorted(set(found))) for name, found in self.imports.items()},
            replaced=tuple(sorted(_replaced(root).intersection(self.imports))) if is_module else (),
            parameters=parameters,
            optional=optional,
            decorators=tuple(self.decorators),
            bases=tuple(filter(None, map(_dotted, getattr(root, "bases", ())))),
            fields=_fields(root) if isinstance(root, ast.ClassDef) else (),
            makes_sets=self.makes_sets or (self.has_operator and "keys" in self.attributes),
            appends=not self.appended <= self.binds.difference(parameters),
            returns=self.returns,
        )


_NESTED_SCOPES = {*_FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp}
_NESTED_SCOPES |= {ast.GeneratorExp}
_NOTED = _NESTED_SCOPES | {
    *(ast.Return, ast.arg, ast.Subscript, ast.BinOp, ast.ClassDef, ast.Import, ast.ImportFrom),
    *(ast.AugAssign, ast.AnnAssign, ast.Global, ast.Set, ast.Yield, ast.YieldFrom),
    *(ast.Compare, ast.ExceptHandler, ast.MatchAs, ast.MatchStar),
}


def _children(node: Any) -> list[Any]:
    """Return the values of a node's fields. Those that are not nodes have no children."""
    kind = type(node)
    fields = _CHILD_FIELDS.get(kind)
    if fields is None:
        fields = tuple(f for f in getattr(kind, "_fields", ()) if f not in _NOT_CHILDREN)
        _CHILD_FIELDS[kind] = fields
    found = []
    for field in fields:
        value = getattr(node, field)
        if type(value) is list:
            found += value
        elif value is not None:
            found.append(value)
    return found


def _first_line(node: Any) -> int:
    return int(node.decorator_list[0].lineno if node.decorator_list else node.lineno)


def _import_lines(module: ast.Module) -> list[tuple[int, int]]:
    """Return the spans of top-level imports that share their lines with nothing else."""
    shared = {statement.lineno for statement in module.body if statement.col_offset}
    return [
        (statement.lineno, statement.end_lineno or 0)
        for statement in module.body
        if isinstance(statement, ast.Import | ast.ImportFrom)
        and shared.isdisjoint((statement.lineno, statement.end_lineno))
    ]


def _replaced(root: Any) -> set[str]:
    assigned: set[str] = set()
    for statement in root.body:
        if isinstance(statement, ast.Assign):
            assigned.update(t.id for t in statement.targets if isinstance(t, ast.Name))
        elif isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
            assigned.add(statement.name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            assigned.difference_update(alias.asname or alias.name for alias in statement.names)
    return assigned


def _parameters(arguments: ast.arguments) -> tuple[tuple[str, ...], tuple[str, ...]]:
    positional = [argument.arg for argument in arguments.posonlyargs + arguments.args]
    keyword_only = [argument.arg for argument in arguments.kwonlyargs]
    defaults = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(keyword_only, arguments.kw_defaults, strict=True),
    ]
    star = [f"*{arguments.vararg.arg}"] if arguments.vararg else ["*"] if keyword_only else []
    stars = [f"**{arguments.kwarg.arg}"] if arguments.kwarg else []
    optional = tuple(name for name, default in defaults if _is_none(default))
    return (*positional, *star, *keyword_only, *stars), optional


def _fields(root: ast.ClassDef) -> tuple[str, ...]:
    targets = [statement.target for statement in root.body if isinstance(statement, ast.AnnAssign)]
    return tuple(target.id for target in targets if isinstance(target, ast.Name))


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _last_name(node: Any) -> str:
    node = getattr(node, "func", node)
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        return _dotted(node.value)
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
