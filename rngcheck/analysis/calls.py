"""Send a call to what can judge it: the project's own code, the catalog, or neither."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import vocabulary
from rngcheck.analysis.builtin_calls import BUILTINS
from rngcheck.analysis.frame import Argument, CallSite, Closure, Frame
from rngcheck.analysis.library_calls import call_library, noted
from rngcheck.analysis.methods import call_method, call_unknown
from rngcheck.analysis.names import attribute_value, instance_member, resolved
from rngcheck.analysis.project_calls import call_function, construct
from rngcheck.analysis.syntax import called_name, last_name, path_of
from rngcheck.analysis.values import (
    RESULT,
    SEEDED,
    SINGLE,
    UNKNOWN,
    Bound,
    Pending,
    Value,
    derived,
    either,
    entry_of,
    join_all,
    result_of,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import External

# These look at a function or module without using it.
_INSPECTORS = {"isinstance", "issubclass", "hasattr", "setattr", "object", "patch", "signature"}


def call(frame: Frame, node: cst.Call) -> Value:
    func = node.func
    receiver = None
    if isinstance(func, cst.Attribute):
        receiver = Argument(func.value, frame.evaluate(func.value))
        callee = (
            inherited(frame, func)
            or frame.env.get(path_of(func) or "")
            or attribute_value(frame, receiver.value, func.attr.value, func)
        )
    else:
        callee = frame.evaluate(func)
    was_muted = frame.is_muted
    is_logger = receiver is not None and vocabulary.is_logger(last_name(receiver.node))
    frame.is_muted |= is_logger or path_of(func) == "isinstance"
    site = _call_site(frame, node, receiver)
    frame.is_muted = was_muted
    result = invoke(frame, callee, site)
    is_seeded = "seed" in site.keywords and site.keywords["seed"].value.shape != "none"
    return result._replace(const=SEEDED) if is_seeded and result.const is None else result


def inherited(frame: Frame, node: cst.Attribute) -> Value | None:
    """Return the value of `super().name`."""
    if called_name(node.value) != "super" or frame.scope.owner is None or not frame.receiver:
        return None
    receiver = frame.peek(frame.receiver[0])
    symbols = frame.resolver.inherited(frame.scope.owner, node.attr.value)
    return either(instance_member(frame, symbol, receiver, node) for symbol in symbols)


def _call_site(frame: Frame, node: cst.Call, receiver: Argument | None) -> CallSite:
    positional, keywords, double_starred = [], {}, []
    starred: list[Argument] = []
    uses_arguments = last_name(node.func) not in _INSPECTORS
    for arg in node.args:
        argument = Argument(arg.value, frame.evaluate(arg.value))
        if _is_empty_set(arg.value) and not last_name(node.func)[:1].isupper():
            argument = Argument(arg.value, argument.value._replace(const=SINGLE))
        if argument.value.refs and uses_arguments:
            argument = noted(frame, argument)
        if receiver and isinstance(arg.value, cst.Lambda):
            frame.closures[id(arg.value)].given_to = receiver.node
        if arg.keyword is not None:
            keywords[arg.keyword.value] = argument
        elif arg.star == "**":
            double_starred.append(argument)
        elif arg.star or starred:
            starred.append(argument)
        else:
            positional.append(argument)
    return CallSite(
        node, tuple(positional), keywords, tuple(starred), tuple(double_starred), receiver
    )


def _is_empty_set(node: cst.BaseExpression) -> bool:
    return isinstance(node, cst.Call) and not node.args and path_of(node.func) == "set"


def invoke(frame: Frame, callee: Value, site: CallSite) -> Value:
    is_pending = callee.refs and type(callee.refs[0]) is Pending and site.receiver is None
    if is_pending and any(value.orders for value in site.values):
        callee = resolved(frame, callee, None, site.node)
    result = join_all(_invoke_one(frame, ref, site) for ref in callee.refs)
    if result is not None:
        return result
    if callee.fields and RESULT in dict(callee.fields):
        return entry_of(callee, RESULT)
    name = called_name(site.node) or last_name(site.node)
    result = call_method(frame, name, site) if site.receiver else call_unknown(frame, name, site)
    later = result_of(callee) or UNKNOWN
    extra = derived(callee)
    if later.refs or extra.flags:
        return result._replace(refs=result.refs + later.refs, flags=result.flags | extra.flags)
    return result


def _invoke_one(frame: Frame, ref: object, site: CallSite) -> Value | None:
    receiver = None
    if isinstance(ref, Bound):
        receiver = ref.receiver
        ref = ref.function
    if isinstance(ref, External):
        handler = BUILTINS.get(ref.path)
        result = handler(frame, site) if handler else None
        return result or call_library(frame, ref.path, site, receiver)
    if isinstance(ref, Scope):
        return (
            construct(frame, ref, site)
            if ref.is_class
            else call_function(frame, ref, receiver, site)
        )
    if isinstance(ref, Closure):
        return frame.run_closure(ref, site)
    return None
