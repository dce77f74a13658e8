"""What a key's own text says about whether different elements can share it."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis.frame import Frame
from rngcheck.analysis.syntax import called_name, last_name

_COARSE = {"len", "count", "bool", "isinstance", "startswith", "endswith"}


def evidently_ties(key: cst.CSTNode, is_of_text: bool = False) -> bool:
    while isinstance(key, cst.UnaryOperation):
        key = key.expression
    if isinstance(key, cst.Tuple):
        return all(evidently_ties(element.value, is_of_text) for element in key.elements)
    if isinstance(key, cst.BinaryOperation):
        return isinstance(key.operator, cst.Modulo) and isinstance(key.right, cst.Integer)
    if isinstance(key, cst.Subscript):
        index = key.slice[0].slice
        is_one_letter = isinstance(index, cst.Index) and isinstance(key.value, cst.Name)
        return is_of_text and is_one_letter
    return isinstance(key, cst.Comparison) or (called_name(key) or last_name(key)) in _COARSE


def collides(frame: Frame, key: cst.CSTNode) -> bool:
    """Say whether a key under which something is stored evidently ties."""
    subject = last_name(key.value) if isinstance(key, cst.Subscript) else ""
    is_computed = not isinstance(key, cst.Name | cst.Attribute)
    return is_computed and evidently_ties(key, frame.peek(subject).shape == "text")
