"""Restate syntax newer than the running interpreter, line for line, so that it can be outlined.

Only the outline sees the result. The analysis reads the file as it was written.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import libcst as cst

from rngcheck.project.strings import string_fields

_Definition = TypeVar("_Definition", cst.FunctionDef, cst.ClassDef)


def in_older_syntax(text: str) -> str | None:
    """Return None if the text is not valid in any version of Python."""
    try:
        module = cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError):
        return None
    return module.visit(_Downgrade(module)).code


class _Downgrade(cst.CSTTransformer):
    def __init__(self, module: cst.Module) -> None:
        self.module = module

    def line_breaks(self, *nodes: cst.CSTNode) -> int:
        return sum(self.module.code_for_node(node).count("\n") for node in nodes)

    def tuple_of(self, original: cst.CSTNode, items: Sequence[cst.BaseExpression]) -> cst.Tuple:
        """Return a tuple of the items that spans as many lines as the original."""
        padding = _continuation(self.line_breaks(original) - self.line_breaks(*items))
        elements = [cst.Element(item, comma=cst.Comma()) for item in items]
        return cst.Tuple(elements, lpar=[cst.LeftParen(padding)])

    def leave_FormattedString(
        self, original_node: cst.FormattedString, updated_node: cst.FormattedString
    ) -> cst.BaseExpression:
        return self.tuple_of(original_node, string_fields(updated_node))

    def leave_TemplatedString(
        self, original_node: cst.TemplatedString, updated_node: cst.TemplatedString
    ) -> cst.BaseExpression:
        return self.tuple_of(original_node, string_fields(updated_node))

    def on_visit(self, node: cst.CSTNode) -> bool:
        # A tuple cannot stand where one part of a concatenation did.
        return not isinstance(node, cst.ConcatenatedString)

    def leave_ConcatenatedString(
        self, original_node: cst.ConcatenatedString, updated_node: cst.ConcatenatedString
    ) -> cst.BaseExpression:
        fields = [field.visit(self) for field in string_fields(original_node)]
        return self.tuple_of(
            original_node, [f for f in fields if isinstance(f, cst.BaseExpression)]
        )

    def without_type_parameters(self, node: _Definition) -> _Definition:
        if node.type_parameters is None:
            return node
        padding = _continuation(self.line_breaks(node.type_parameters))
        return node.with_changes(type_parameters=None, whitespace_after_name=padding)

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> cst.FunctionDef:
        return self.without_type_parameters(updated_node)

    def leave_ClassDef(
        self, original_node: cst.ClassDef, updated_node: cst.ClassDef
    ) -> cst.ClassDef:
        return self.without_type_parameters(updated_node)

    def leave_TypeAlias(
        self, original_node: cst.TypeAlias, updated_node: cst.TypeAlias
    ) -> cst.Assign:
        value = self.tuple_of(original_node, [updated_node.value])
        return cst.Assign([cst.AssignTarget(updated_node.name)], value, updated_node.semicolon)

    def leave_ExceptHandler(
        self, original_node: cst.ExceptHandler, updated_node: cst.ExceptHandler
    ) -> cst.ExceptHandler:
        return updated_node.with_changes(type=_parenthesized(updated_node))

    def leave_TryStar(self, original_node: cst.TryStar, updated_node: cst.TryStar) -> cst.Try:
        handlers = [
            cst.ExceptHandler(star.body, _parenthesized(star), star.name, star.leading_lines)
            for star in updated_node.handlers
        ]
        node = updated_node
        return cst.Try(node.body, handlers, node.orelse, node.finalbody, node.leading_lines)

    def leave_Index(self, original_node: cst.Index, updated_node: cst.Index) -> cst.Index:
        return cst.Index(updated_node.value)

    def leave_Annotation(
        self, original_node: cst.Annotation, updated_node: cst.Annotation
    ) -> cst.Annotation:
        inner = updated_node.annotation
        starred = isinstance(inner, cst.StarredElement)
        return updated_node.with_changes(annotation=getattr(inner, "value") if starred else inner)  # noqa: B009


def _continuation(lines: int) -> cst.SimpleWhitespace:
    return cst.SimpleWhitespace("\\\n" * lines)


def _parenthesized(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> cst.BaseExpression | None:
    caught = handler.type
    if isinstance(caught, cst.Tuple) and not caught.lpar and handler.name is None:
        return caught.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return caught
