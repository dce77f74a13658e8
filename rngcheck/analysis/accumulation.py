"""Building up a value step by step: `x += y`, and `x = x + y`."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import operators, sinks, uses
from rngcheck.analysis.assignment import assign, fill, key_of, orders_of, set_name
from rngcheck.analysis.expressions import argument
from rngcheck.analysis.frame import Argument, Frame, Loop
from rngcheck.analysis.methods import extend
from rngcheck.analysis.syntax import path_of
from rngcheck.analysis.values import (
    UNKNOWN,
    union,
)


def accumulate(
    frame: Frame, target: cst.BaseExpression, operator: str, node: cst.BaseExpression, rebinds: bool
) -> None:
    before, added = argument(frame, target), argument(frame, node)
    shapes = (before.value.shape, added.value.shape)
    if operator == "Add" and "list" in shapes and before.value.shape != "number":
        extend(frame, before, added, target)
        return
    value = added.value if rebinds else operators.binary(frame, operator, before, added, node)
    path = path_of(target)
    loops = [loop for loop in frame.unordered_loops() if path not in loop.assigned]
    if operator == "Add" and "text" in shapes:
        varying = [loop for loop in loops if added.value.flags & loop.element]
        shared = [loop for loop in varying if not _is_of_element(frame, target, loop)]
        value = value._replace(orders=union(value.orders, orders_of(shared, "value")))
    elif operator == "Add" and not value.orders:
        if added.value.shape != "number":
            varying = [loop for loop in loops if added.value.flags & loop.element]
            sinks.leak_loops(frame, varying, target, uses.SUMMED, True)
        counting = [loop for loop in loops if not _is_of_element(frame, target, loop)]
        if isinstance(target, cst.Name) or frame.is_own(path or ""):
            value = value._replace(flags=value.flags | sum(loop.position for loop in counting))
    if isinstance(target, cst.Name):
        set_name(frame, target.value, value, node)
    elif isinstance(target, cst.Subscript):
        fill(frame, before, value._replace(flags=0), Argument(node, UNKNOWN), "set", target)
    else:
        assign(frame, target, Argument(target, value))


def adds_to(target: cst.BaseExpression, value: cst.BaseExpression) -> bool:
    """Say whether an assignment is `x = x + ...` or `x = ... + x`."""
    left = value
    while isinstance(left, cst.BinaryOperation) and isinstance(left.operator, cst.Add):
        left = left.left
    if left is value or not isinstance(value, cst.BinaryOperation):
        return False
    return (path_of(target) or "") in (path_of(left), path_of(value.right))


def _is_of_element(frame: Frame, target: cst.BaseExpression, loop: Loop) -> bool:
    if isinstance(target, cst.Attribute):
        return bool(frame.evaluate(target.value).flags & loop.element)
    return isinstance(target, cst.Subscript) and key_of(frame, target).const is loop
