"""Walk one scope, or a closure inside it, from its parameters to its end."""

from __future__ import annotations

from functools import partial

import libcst as cst

from rngcheck.analysis import calls, expressions, vocabulary
from rngcheck.analysis.annotations import annotated
from rngcheck.analysis.environment import Environment
from rngcheck.analysis.events import Context, Summary, UnusedSeed
from rngcheck.analysis.frame import Activation, Argument, CallSite, Closure, Frame, Loop, Oracle
from rngcheck.analysis.names import instance_of, note_seed, value_before
from rngcheck.analysis.project_calls import bind
from rngcheck.analysis.statements import StatementVisitor
from rngcheck.analysis.summarise import report_returned, summarise
from rngcheck.analysis.switches import with_switches
from rngcheck.analysis.syntax import Tree, last_name
from rngcheck.analysis.values import (
    EACH,
    GIVEN,
    RESULT,
    UNKNOWN,
    Value,
    carries,
    derived,
    either,
    element_of,
    literal,
    rebuilt,
    stored,
)

_DEEPEST_CLOSURE_CALL = 4


def walk(oracle: Oracle, tree: Tree, context: Context) -> Summary:
    frame = Frame(oracle, tree, context)
    root = tree.root
    frame.env = Environment(partial(value_before, frame, node=root))
    frame.evaluate = partial(expressions.evaluate, frame)
    frame.invoke = partial(calls.invoke, frame)
    frame.run_closure = partial(_run_closure, frame)
    visitor = StatementVisitor(frame)
    if isinstance(root, cst.Module):
        for statement in root.body:
            frame.near_epoch, frame.reachable = False, True
            visitor.walk([statement])
    elif isinstance(root, cst.ClassDef | cst.FunctionDef):
        header = [decorator.decorator for decorator in root.decorators]
        for node in header + [arg.value for arg in getattr(root, "keywords", ())]:
            frame.evaluate(node)
        if isinstance(root, cst.FunctionDef):
            _enter_function(frame, root)
        visitor.walk(root.body.body)
    visitor.leave_function()
    frame.loops.clear()
    _run_uncalled_closures(frame)
    activation = frame.activations[0]
    results = [_with_closures(frame, result) for result in _results(frame, activation, root)]
    summary = summarise(frame, results)
    if frame.has_caller:
        return summary
    return summary._replace(result=with_switches(summary.result, root))


def _with_closures(frame: Frame, result: Argument) -> Argument:
    """A closure cannot leave its scope, so what it gives goes in its place."""
    given = [ref.result for ref in result.value.refs if isinstance(ref, Closure) and ref.result]
    fields = ((RESULT, stored(either(given))),) if given else result.value.fields
    return Argument(result.node, result.value._replace(fields=fields))


def _enter_function(frame: Frame, node: cst.FunctionDef) -> None:
    scope = frame.scope
    defaults = expressions.defaults(frame, node.params)
    given = dict(frame.context.arguments)
    if frame.context.loop:
        loop = Loop(len(frame.env.layers))
        loop.is_callers = True
        frame.disorder(loop, (frame.context.loop,))
        frame.loops.append(loop)
        frame.activations[0].outer_loops = 1
        given = {name: _with_element(value, loop) for name, value in given.items()}
    if frame.receiver and scope.owner:
        is_class = "classmethod" in scope.block.decorators or scope.name == "__new__"
        own = Value((scope.owner,)) if is_class else instance_of(frame, scope.owner, node.name)
        receiver = own if own.orders else given.get(frame.receiver[0], own)
        given[frame.receiver[0]] = receiver._replace(refs=receiver.refs or own.refs)
    frame.parameters = _bind_parameters(frame, node.params, defaults, given)
    for parameter in expressions.parameters(node.params):
        name = parameter.name.value
        is_seed = vocabulary.is_seed_or_generator(name) and name[0] != "_"
        if is_seed and name not in scope.block.names and "locals" not in scope.block.names:
            frame.emit(UnusedSeed(frame.site(parameter.name), name))


def _with_element(value: Value, loop: Loop) -> Value:
    return rebuilt(value, lambda part, _: part._replace(const=loop) if part.const is EACH else part)


def _bind_parameters(
    frame: Frame, node: cst.Parameters, defaults: dict[str, Value], given: dict[str, Value]
) -> dict[str, Value]:
    values = {}
    for parameter in expressions.parameters(node):
        name = parameter.name.value
        declared = _declared(frame, parameter, defaults.get(name, UNKNOWN))
        value = given.get(name)
        if value is None:
            default = defaults.get(name, UNKNOWN)
            decided = literal(default) if frame.omits_seed else UNKNOWN
            value = (
                declared if not decided.flags or vocabulary.is_seed_or_generator(name) else decided
            )
        elif declared.has("set"):
            # The function knows that it takes a set, and reports its own uses.
            value = declared._replace(flags=value.flags, readings=value.readings)
        elif not value.refs:
            value = value._replace(refs=declared.refs)
        if vocabulary.is_seed_or_generator(name):
            value = value._replace(flags=value.flags | GIVEN)
        values[name] = value
        note_seed(frame, name, value)
    for name, value in values.items():
        frame.env.rebind(name, value)
    return values


def _declared(frame: Frame, parameter: cst.Param, default: Value) -> Value:
    """Return what a parameter may be when nothing is known of the caller."""
    if parameter.star:
        return UNKNOWN
    # A default says what the parameter can be, not what it is.
    possible = Value(
        default.refs, orders=default.orders, item=default.item if default.orders else None
    )
    possible = possible._replace(readings=default.readings)
    return annotated(frame, possible, parameter.annotation)


def _results(frame: Frame, activation: Activation, node: cst.CSTNode) -> list[Argument]:
    results = [activation.yielded] if activation.yielded else activation.returned
    if not isinstance(node, cst.FunctionDef):
        return results
    if any("contextmanager" in last_name(d.decorator) for d in node.decorators):
        return [Argument(where, element_of(value)) for where, value in results]
    if node.returns is None:
        return results
    results = results or [Argument(node.returns, UNKNOWN)]
    return [Argument(where, annotated(frame, value, node.returns)) for where, value in results]


def _run_closure(frame: Frame, closure: Closure, site: CallSite | None) -> Value:
    """Walk a closure where it is called; with no call, as if unknown code called it."""
    if closure.running or (len(frame.activations) > _DEEPEST_CLOSURE_CALL and site):
        return derived(*site.values) if site else UNKNOWN
    is_plain = (
        site is not None and not frame.unordered_loops() and not any(map(carries, site.values))
    )
    if site and is_plain and closure.is_inert:
        closure.escaped = True  # walk it once more at the end, with all that is known by then
        return derived(*site.values)
    node = closure.node
    closure.running = closure.called = True
    reachable, frame.reachable = frame.reachable, True
    activation = Activation(len(frame.loops), is_nested=True)
    activation.depth = len(frame.env.layers)
    frame.activations.append(activation)
    frame.env.push()
    names = tuple(
        f"{p.star if isinstance(p.star, str) else ''}{p.name.value}"
        for p in expressions.parameters(node.params)
    )
    given = {name: value for name, (_, value) in bind(names, site, None).items()} if site else {}
    parameters = _bind_parameters(frame, node.params, closure.defaults, given)
    activation.locals = dict.fromkeys(parameters)
    visitor = StatementVisitor(frame)
    if isinstance(node, cst.Lambda):
        visitor.give_back(expressions.argument(frame, node.body))
    else:
        visitor.walk(node.body.body)
        visitor.leave_function()
    results = _results(frame, activation, node)
    frame.env.pop()
    frame.activations.pop()
    frame.env.merge(
        [
            {
                p: v
                for p, v in exit.items()
                if p[0] != "?" and p.split(".")[0] not in activation.locals
            }
            for exit in activation.exits
        ]
    )
    frame.reachable, closure.running = reachable, False
    result = either(value for _, value in results)
    changes = [value for exit in activation.exits for value in exit.values() if value]
    closure.is_inert = is_plain and not result.refs and not any(map(carries, [result, *changes]))
    if site is None:
        report_returned(frame, results, holder=None, suspected=isinstance(node, cst.Lambda))
        closure.result = result
    return result


def _run_uncalled_closures(frame: Frame) -> None:
    done = 0
    while done < len(frame.closures):
        waiting = list(frame.closures.values())[done:]
        done += len(waiting)
        # Later ones tend to call earlier ones.
        for closure in reversed(waiting):
            if closure.escaped or not closure.called:
                _run_closure(frame, closure, None)
