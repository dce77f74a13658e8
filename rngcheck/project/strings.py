"""The code inside f-strings and t-strings."""

from __future__ import annotations

import libcst as cst


def string_fields(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """Return the expressions inside a string's braces."""
    if isinstance(node, cst.ConcatenatedString):
        return string_fields(node.left) + string_fields(node.right)
    if isinstance(node, cst.FormattedStringExpression | cst.TemplatedStringExpression):
        nested = [field for part in node.format_spec or () for field in string_fields(part)]
        return [node.expression, *nested]
    return [field for part in getattr(node, "parts", ()) for field in string_fields(part)]
