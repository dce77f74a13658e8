"""What a test tells each of its branches."""

from __future__ import annotations

import sys
from operator import eq, gt, ne
from typing import NamedTuple

import libcst as cst

from rngcheck.analysis import uses, vocabulary
from rngcheck.analysis.environment import ONLY_MATCH, OPTED_OUT, SEED_IS_ABSENT, Layer
from rngcheck.analysis.events import FalsySeed
from rngcheck.analysis.frame import Argument, Frame, Loop
from rngcheck.analysis.sinks import decided_by
from rngcheck.analysis.syntax import (
    called_name,
    descendants,
    last_name,
    path_of,
    paths_in,
    tested_path,
)
from rngcheck.analysis.values import (
    EPOCH,
    LITERAL,
    OMITTED,
    SINGLE,
    SUPPLIED,
    UNKNOWN,
    Order,
    Value,
    derived,
    join,
    only_timed,
    within,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import External

_SETS = {"set", "frozenset", "Set", "AbstractSet", "MutableSet"}
_ORDERED = {"list", "tuple", "dict", "str", "bytes", "int", "float", "Sequence", "Mapping"}
# For `len(x) OP n`: the largest length with which the test is (true, false), less n.
_LONGEST = {
    cst.Equal: (0, None),
    cst.NotEqual: (None, 0),
    cst.LessThan: (-1, None),
    cst.LessThanEqual: (0, None),
    cst.GreaterThan: (None, 0),
    cst.GreaterThanEqual: (None, -1),
}
_COMPARE = {cst.Equal: eq, cst.NotEqual: ne, cst.GreaterThan: gt}


class Length(NamedTuple):
    """Marks a number as the length of what a path holds."""

    path: str
    value: Value


class Outcome(NamedTuple):
    """A branch's facts are None if it cannot run."""

    value: Value
    if_true: Layer | None
    if_false: Layer | None


def test(frame: Frame, node: cst.BaseExpression) -> Outcome:
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
        value, if_true, if_false = test(frame, node.expression)
        return Outcome(derived(value, shape="number"), if_false, if_true)
    if isinstance(node, cst.BooleanOperation):
        return _either_or_both(frame, node)
    if isinstance(node, cst.Comparison):
        return _comparison(frame, node)
    value = frame.evaluate(node)
    frame.near_epoch |= bool(value.flags & EPOCH)
    if called_name(node) == "isinstance" and isinstance(node, cst.Call) and len(node.args) == 2:
        return Outcome(value, *instance_check(frame, node.args[0].value, node.args[1].value))
    if vocabulary.is_reproducibility_switch(last_name(node)):
        return Outcome(value, {}, {OPTED_OUT: UNKNOWN})
    if value.flags & LITERAL and isinstance(value.const, int):
        return Outcome(value, {} if value.const else None, None if value.const else {})
    return Outcome(value, None if value.flags & OMITTED else {}, _absence(node))


def under(frame: Frame, facts: Layer | None, node: cst.BaseExpression) -> Value | None:
    """Evaluate an expression that runs only if the facts hold."""
    if facts is None:
        return None
    if not facts:
        return frame.evaluate(node)
    frame.env.push()
    frame.env.assume(facts)
    value = frame.evaluate(node)
    frame.env.pop()
    return value


def note_truth_test(frame: Frame, node: cst.BaseExpression, arms: list[cst.CSTNode]) -> None:
    """Note `if seed:` and `if not seed:`, where they decide whether that seed is used."""
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
        node = node.expression
    if not _is_given_seed(node):
        return
    seed = path_of(node) or ""
    used = {path for arm in arms for path in paths_in(arm)}
    is_object = any(path.startswith(f"{seed}.") for path in used)
    if seed in used and not is_object and not any(_indexes(arm, seed) for arm in arms):
        frame.emit(FalsySeed(frame.site(node), seed, is_test=True))


def _indexes(root: cst.CSTNode, path: str) -> bool:
    return any(type(n) is cst.Subscript and path_of(n.value) == path for n in descendants(root))


def _is_given_seed(node: cst.BaseExpression) -> bool:
    return path_of(node) is not None and vocabulary.is_seed(last_name(node))


def _absence(node: cst.BaseExpression) -> Layer:
    if isinstance(node, cst.Call) and called_name(node) in ("get", "pop", "getattr"):
        keys = [arg.value.raw_value for arg in node.args if isinstance(arg.value, cst.SimpleString)]
    else:
        keys = [last_name(node)]
    return {SEED_IS_ABSENT: UNKNOWN} if any(map(vocabulary.is_seed_or_generator, keys)) else {}


def _either_or_both(frame: Frame, node: cst.BooleanOperation) -> Outcome:
    is_or = isinstance(node.operator, cst.Or)
    left = test(frame, node.left)
    stops, goes_on = (left.if_true, left.if_false) if is_or else (left.if_false, left.if_true)
    if goes_on is None:
        return left
    frame.env.push()
    frame.env.assume(goes_on)
    before = dict(frame.env.layers[-1])
    right = test(frame, node.right)
    # A walrus on the right outlives the facts.
    frame.env.merge([{k: v for k, v in frame.env.pop().items() if before.get(k) is not v}])
    if is_or and _is_given_seed(node.left) and right.value.const != 0:
        name = last_name(node.right)
        is_fixed = type(right.value.const) is int or name.isupper() or vocabulary.is_seed(name)
        frame.emit(FalsySeed(frame.site(node), path_of(node.left) or "", False, is_fixed))
    if stops is None:
        value = right.value
    else:
        value = join(left.value if is_or else derived(left.value), right.value)
    right_stops, to_end = right[1:] if is_or else right[:0:-1]
    whole = None if to_end is None else {**goes_on, **to_end}
    if stops is None or right_stops is None:
        early = right_stops if stops is None else stops
    else:
        early = {path: known for path, known in stops.items() if path in right_stops}
    return Outcome(value, early, whole) if is_or else Outcome(value, whole, early)


def _comparison(frame: Frame, node: cst.Comparison) -> Outcome:
    nodes = [node.left, *(target.comparator for target in node.comparisons)]
    was_muted = frame.is_muted
    # `next(items, None) is None` asks only whether there are any.
    frame.is_muted |= called_name(nodes[0]) == "next" and last_name(nodes[1]) == "None"
    values = [frame.evaluate(operand) for operand in nodes]
    frame.is_muted = was_muted
    is_search = isinstance(node.comparisons[-1].operator, cst.In | cst.NotIn)
    if is_search:
        frame.note_key(values[0])
    for operand in zip(nodes, values[: -1 if is_search else None], strict=False):
        decided_by(frame, Argument(*operand), node, uses.COMPARED)
    result = derived(*values, shape="number")
    frame.near_epoch |= bool(result.flags & EPOCH)
    if result.readings or result.orders:
        result = only_timed(result)._replace(orders=())
    if len(nodes) != 2:
        return Outcome(result, {}, {})
    operator = type(node.comparisons[0].operator)
    left, right = values
    is_decided = left.flags & LITERAL and type(left.const) is type(right.const) in (int, str)
    if is_decided and operator in _COMPARE:
        holds = _COMPARE[operator](left.const, right.const)
        return Outcome(result, {} if holds else None, None if holds else {})
    if isinstance(left.const, Length) and type(right.const) is int and operator in _LONGEST:
        one: Layer = {left.const.path: left.const.value._replace(const=SINGLE)}
        facts = [one if n is not None and right.const + n <= 1 else {} for n in _LONGEST[operator]]
        return Outcome(result, *facts)
    if left.orders and (path := tested_path(nodes[0])) and _is_one_element(operator, nodes[1]):
        return Outcome(result, {path: left._replace(const=SINGLE)}, {})
    if operator not in (cst.Is, cst.Equal, cst.IsNot, cst.NotEqual):
        return Outcome(result, {}, {})
    same: Layer | None = {}
    different: Layer | None = {}
    if last_name(nodes[1]) == "None":
        is_none = left.flags & OMITTED or (left.flags & LITERAL and left.shape == "none")
        same = None if left.const is SUPPLIED else _absence(nodes[0])
        different = None if is_none else {}
        result = derived(left, shape="number")._replace(readings=())
    elif frame.loops and any(_identifies_element(frame, operand) for operand in nodes):
        same = {ONLY_MATCH: UNKNOWN}
    if operator in (cst.Is, cst.Equal):
        return Outcome(result, same, different)
    return Outcome(result, different, same)


def _is_one_element(operator: type, node: cst.BaseExpression) -> bool:
    """Say whether a comparison is `== {x}` or `in ({x}, {y})`."""
    if operator is cst.In and isinstance(node, cst.Tuple | cst.List):
        return all(_is_one_element(cst.Equal, element.value) for element in node.elements)
    elements = node.elements if operator is cst.Equal and isinstance(node, cst.Set) else ()
    return [type(element) for element in elements] == [cst.Element]


def _identifies_element(frame: Frame, node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.Call):
        changes_case = called_name(node) in ("lower", "upper", "casefold")
        node = node.func.value if changes_case and isinstance(node.func, cst.Attribute) else node
    if isinstance(node, cst.Attribute) and node.attr.value in vocabulary.IDENTIFIERS:
        node = node.value
    return isinstance(node, cst.Name) and type(frame.peek(node.value).const) is Loop


def instance_check(
    frame: Frame, subject: cst.BaseExpression, classes: cst.CSTNode
) -> tuple[Layer, Layer]:
    path, names = path_of(subject), set(_class_names(classes))
    if path is None:
        return {}, {}
    if not names & (_SETS | _ORDERED):
        known = frame.peek(path)
        is_other = known.orders and _is_no_collection(frame, classes)
        return ({path: derived(known)._replace(refs=known.refs)} if is_other else {}), {}
    value = frame.evaluate(subject)
    ordered = value.without("set")._replace(shape="" if value.shape == "set" else value.shape)
    if_false: Layer = {path: ordered} if names & _SETS else {}
    if names <= _SETS:
        orders = value.orders or (Order(frame.site(classes), "a set", "set", is_supposed=True),)
        return {path: value._replace(shape="set", orders=orders)}, if_false
    if names <= {"str", "bytes"}:
        return {path: derived(value, shape="text")}, if_false
    return ({path: ordered} if names <= _ORDERED else {}), if_false


def _is_no_collection(frame: Frame, classes: cst.CSTNode) -> bool:
    """Say whether no built-in set, list or dict can be an instance of these classes."""
    if not isinstance(classes, cst.BaseExpression):
        return False
    refs = [ref for part in within(frame.evaluate(classes)) for ref in part.refs]
    return bool(refs) and all(
        not frame.resolver.library_bases(ref)
        if isinstance(ref, Scope)
        else isinstance(ref, External) and ref.path.partition(".")[0] not in sys.stdlib_module_names
        for ref in refs
    )


def _class_names(node: cst.CSTNode) -> list[str]:
    if isinstance(node, cst.MatchOr):
        return [name for option in node.patterns for name in _class_names(option.pattern)]
    if isinstance(node, cst.MatchClass):
        return [last_name(node.cls)]
    if isinstance(node, cst.Tuple):
        return [name for element in node.elements for name in _class_names(element.value)]
    if isinstance(node, cst.BinaryOperation):
        return _class_names(node.left) + _class_names(node.right)
    return [last_name(node)]
