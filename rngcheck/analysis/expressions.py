"""The value of an expression."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import libcst as cst

from rngcheck.analysis import calls, conditions, operators, sinks, vocabulary
from rngcheck.analysis.assignment import assign, orders_of
from rngcheck.analysis.frame import Argument, Closure, Frame
from rngcheck.analysis.iteration import collection, comprehension
from rngcheck.analysis.library_calls import noted
from rngcheck.analysis.names import attribute_value, name_value, note_seed
from rngcheck.analysis.syntax import last_name, path_of
from rngcheck.analysis.values import (
    EPOCH,
    NONE,
    NUMBER,
    TEXT,
    UNKNOWN,
    Value,
    derived,
    either,
    element_of,
    join,
    stored,
)
from rngcheck.project.strings import string_fields

_CONSTANTS = {
    "None": NONE,
    "True": NUMBER._replace(const=True),
    "False": NUMBER._replace(const=False),
}
_LONGEST_KEY = 40


def evaluate(frame: Frame, node: cst.BaseExpression) -> Value:
    handler = _HANDLERS.get(type(node))
    return handler(frame, node) if handler else UNKNOWN


def argument(frame: Frame, node: cst.BaseExpression) -> Argument:
    return Argument(node, evaluate(frame, node))


def closure(frame: Frame, node: cst.FunctionDef | cst.Lambda) -> Value:
    if id(node) not in frame.closures:
        frame.closures[id(node)] = Closure(node, defaults(frame, node.params))
    return Value((frame.closures[id(node)],))


def parameters(node: cst.Parameters) -> list[cst.Param]:
    found = (
        *node.posonly_params,
        *node.params,
        node.star_arg,
        *node.kwonly_params,
        node.star_kwarg,
    )
    return [parameter for parameter in found if isinstance(parameter, cst.Param)]


def defaults(frame: Frame, node: cst.Parameters) -> dict[str, Value]:
    given = [(p.name.value, p.default) for p in parameters(node) if p.default is not None]
    return {name: noted(frame, argument(frame, default)).value for name, default in given}


def _name(frame: Frame, node: cst.Name) -> Value:
    return _CONSTANTS.get(node.value) or name_value(frame, node)


def _attribute(frame: Frame, node: cst.Attribute) -> Value:
    name = node.attr.value
    path = path_of(node)
    value = frame.env.get(path) if path else None
    if value is None:
        value = calls.inherited(frame, node) or attribute_value(
            frame, evaluate(frame, node.value), name, node
        )
    if path and vocabulary.is_seed(name):
        note_seed(frame, path, value)
    return value


def _string(frame: Frame, node: cst.SimpleString) -> Value:
    if len(node.value) > _LONGEST_KEY:
        return TEXT
    text = node.raw_value
    if text == vocabulary.EPOCH_VARIABLE:
        frame.near_epoch = True
        return Value(shape="text", flags=EPOCH)
    return Value((), "text", (), None, None, (), (), 0, text)


def _integer(frame: Frame, node: cst.Integer) -> Value:
    is_plain = len(node.value) < _LONGEST_KEY and node.value.isdecimal()
    return Value((), "number", (), None, None, (), (), 0, int(node.value) if is_plain else None)


def _formatted_string(frame: Frame, node: cst.BaseString) -> Value:
    return sinks.formatted(frame, [argument(frame, field) for field in string_fields(node)])


def _binary(frame: Frame, node: cst.BinaryOperation) -> Value:
    left, right = argument(frame, node.left), argument(frame, node.right)
    return operators.binary(frame, type(node.operator).__name__, left, right, node)


def _unary(frame: Frame, node: cst.UnaryOperation) -> Value:
    if isinstance(node.operator, cst.Not):
        return _condition(frame, node)
    value = evaluate(frame, node.expression)
    if isinstance(node.operator, cst.Minus) and type(value.const) is int:
        return value._replace(const=-value.const)
    return derived(value, shape="number" if value.shape == "number" else "")


def _condition(frame: Frame, node: cst.BaseExpression) -> Value:
    return conditions.test(frame, node).value


def _choice(frame: Frame, node: cst.IfExp) -> Value:
    outcome = conditions.test(frame, node.test)
    if outcome.if_true is not None:
        conditions.note_truth_test(frame, node.test, [node.body, node.orelse])
    arms = [(outcome.if_true, node.body), (outcome.if_false, node.orelse)]
    value = either(conditions.under(frame, facts, arm) for facts, arm in arms)
    timed = tuple(r for r in outcome.value.readings if r.role == "clock")
    return value._replace(
        flags=value.flags | derived(outcome.value).flags, readings=value.readings + timed
    )


def _walrus(frame: Frame, node: cst.NamedExpr) -> Value:
    source = argument(frame, node.value)
    assign(frame, node.target, source)
    frame.read.add(last_name(node.target))
    return source.value


def _yield(frame: Frame, node: cst.Yield) -> Value:
    if node.value is None:
        return UNKNOWN
    is_delegated = isinstance(node.value, cst.From)
    source = argument(frame, node.value.item if isinstance(node.value, cst.From) else node.value)
    item = element_of(source.value) if is_delegated else source.value
    activation = frame.activations[-1]
    own_loops = frame.loops[activation.outer_loops :]
    loops = [loop for loop in frame.unordered_loops(source.value) if loop in own_loops]
    orders = orders_of(loops, "sequence") + (sinks.iterated(frame, source) if is_delegated else ())
    made = collection([item], "list")._replace(
        orders=orders, item=stored(item._replace(const=None))
    )
    earlier = activation.yielded
    if earlier is not None:
        made = join(earlier.value, made)
    keeps_place = earlier is not None and not orders and not item.readings
    activation.yielded = Argument(earlier.node if earlier and keeps_place else source.node, made)
    return UNKNOWN


_HANDLERS: dict[type, Callable[[Frame, Any], Value]] = {
    cst.Name: _name,
    cst.Attribute: _attribute,
    cst.Call: calls.call,
    cst.SimpleString: _string,
    cst.Integer: _integer,
    cst.FormattedString: _formatted_string,
    cst.TemplatedString: _formatted_string,
    cst.ConcatenatedString: _formatted_string,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _condition,
    cst.Comparison: _condition,
    cst.IfExp: _choice,
    cst.NamedExpr: _walrus,
    cst.Yield: _yield,
    cst.Await: lambda frame, node: evaluate(frame, node.expression),
    cst.StarredElement: lambda frame, node: evaluate(frame, node.value),
    cst.Lambda: closure,
    cst.Subscript: operators.subscript,
    cst.List: operators.sequence_display,
    cst.Tuple: operators.sequence_display,
    cst.Set: operators.set_display,
    cst.Dict: operators.dict_display,
    cst.ListComp: comprehension,
    cst.SetComp: comprehension,
    cst.DictComp: comprehension,
    cst.GeneratorExp: comprehension,
}
