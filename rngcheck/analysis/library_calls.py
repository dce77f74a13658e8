"""Calls of what the catalog knows, by its role: draws, seeds, clocks and entropy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import libcst as cst

from rngcheck.analysis import events, library_orders, sinks, uses, vocabulary
from rngcheck.analysis.environment import OPTED_OUT, SEED_IS_ABSENT
from rngcheck.analysis.frame import Argument, CallSite, Closure, Frame
from rngcheck.analysis.seeds import held_seeds, is_none, note_generators_passed, streams_of
from rngcheck.analysis.syntax import called_name, last_name, path_of
from rngcheck.analysis.values import (
    GIVEN,
    SEEDED,
    SPAWNED,
    UNKNOWN,
    Object,
    Reading,
    Stream,
    Value,
    derived,
    within,
)
from rngcheck.catalog.schema import Api
from rngcheck.project.symbols import External

Seeding = Literal["seeded", "given", "spawned", "fallback", "none"]


def call_library(frame: Frame, path: str, site: CallSite, receiver: Value | None) -> Value | None:
    """Return None if the catalog says nothing of this call."""
    if path.startswith("builtins.str."):
        return derived(*site.values) if site.receiver is None else None
    api = frame.catalog.api(path)
    result = None
    if api is not None and api.role in _ROLES:
        result = _ROLES[api.role](frame, api, site, receiver or UNKNOWN)
    made = frame.catalog.type_of(path) or (path if frame.catalog.is_class(path) else None)
    if made is None or (result is not None and result.refs):
        return result
    if result is None:
        sinks.escape(frame, site.arguments, site.node, path)
        note_generators_passed(frame, site)
    return (result or derived(*site.values))._replace(refs=(Object(made),))


def noted(frame: Frame, argument: Argument) -> Argument:
    """Count a reference to a draw, a clock or entropy like a call, once it is handed to others."""
    node, value = argument
    if not value.refs:
        return argument
    refs = []
    for ref in value.refs:
        if isinstance(ref, Closure):
            ref.escaped = True
        api = frame.catalog.api(ref.path) if isinstance(ref, External) else None
        if api is None or not _counts_when_referred_to(api):
            refs.append(ref)
            continue
        site = frame.site(_operand_with(frame, node, ref))
        if api.role.startswith("global"):
            frame.emit(events.GlobalDraw(site, api, held_seeds(frame)))
            refs.append(Stream(api.name, site, "global"))
        elif not _is_excused(frame, api):
            frame.emit(events.ReadingUse(Reading(site, api.name, api.role), site, "stored"))
    return Argument(node, value._replace(refs=tuple(refs)))


def _counts_when_referred_to(api: Api) -> bool:
    if api.role == "clock":
        return api.position is None and not api.when
    return api.role in ("global-draw", "global-generator", "entropy", "secret")


def _operand_with(frame: Frame, node: cst.CSTNode, ref: object) -> cst.CSTNode:
    operands = []
    if isinstance(node, cst.BooleanOperation):
        operands = [node.left, node.right]
    elif isinstance(node, cst.IfExp):
        operands = [node.body, node.orelse]
    for operand in operands:
        if ref in frame.evaluate(operand).refs:
            return _operand_with(frame, operand, ref)
    return node


def _applies(api: Api, site: CallSite) -> bool:
    for name, wanted in api.when.items():
        argument = site.find(name, api.positions.get(name))
        if argument is None or argument.value.shape == "none":
            return False
        if wanted and _literal(argument) not in wanted:
            return False
    for name, unwanted in api.unless.items():
        argument = site.find(name, api.positions.get(name))
        if argument is not None and argument.value.shape != "none":
            literal = _literal(argument)
            if literal is None or literal in unwanted or not unwanted:
                return False
    return True


def _literal(argument: Argument) -> object:
    node, value = argument
    if isinstance(node, cst.List | cst.Tuple) and not node.elements:
        return []
    if isinstance(node, cst.Float):
        return node.evaluated_value
    return value.const if isinstance(value.const, str | int) else None


def _given(frame: Frame, api: Api, site: CallSite) -> Value | None:
    """Return the seed or time that a call is given, unless it is known to be None."""
    argument = site.find(api.argument, api.position)
    if argument is None:
        return UNKNOWN if site.may_hide(api.argument, api.position) else None
    return None if is_none(frame, argument) else argument.value


def _seeding(frame: Frame, api: Api, site: CallSite) -> Seeding:
    seed = _given(frame, api, site) if _applies(api, site) else UNKNOWN
    if seed is None:
        return "fallback" if frame.env.get(SEED_IS_ABSENT) else "none"
    argument = site.find(api.argument, api.position)
    if argument is not None:
        sinks.leak(frame, sinks.shown(frame, argument), site.node, uses.MAKES_A_SEED)
        sinks.reach(frame, seed, site.node, "seed")
    name = last_name(argument.node) if argument else ""
    if seed.flags & SPAWNED or vocabulary.is_generator(name) or vocabulary.is_spawned(name):
        return "spawned"
    return "given" if seed.flags & GIVEN else "seeded"


def _global_draw(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    frame.emit(events.GlobalDraw(frame.site(site.node), api, held_seeds(frame, through_world=True)))
    return _drawn(frame, site, UNKNOWN)


def _drawn(frame: Frame, site: CallSite, generator: Value) -> Value:
    sinks.drawn(frame, site.arguments, site.node, generator)
    return derived(*site.values)


def draw(frame: Frame, api: Api | None, site: CallSite, receiver: Value) -> Value:
    path = (site.receiver and path_of(site.receiver.node)) or ""
    frame.emit(events.Draw(frame.site(site.node), path, streams_of(receiver)))
    return _drawn(frame, site, site.receiver.value if site.receiver else receiver)


def _generator(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    kind = frame.catalog.type_of(api.name) or api.name
    seed = site.find(api.argument, api.position)
    wrapped = streams_of(seed.value) if seed else ()
    if wrapped and seed and not seed.value.flags & SPAWNED:
        stream = wrapped[0]._replace(type=kind)
    else:
        in_closure = len(frame.activations) > 1
        stream = Stream(kind, frame.site(site.node), _seeding(frame, api, site), in_closure)
        frame.emit(events.NewGenerator(stream, api, held_seeds(frame)))
    flags = frame.born_here() | (SPAWNED if stream.seeding == "spawned" else 0)
    return Value((stream,), flags=flags)


def _seed(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    if api.argument:
        seeding = _seeding(frame, api, site)
    else:
        seeding = "given" if derived(*site.values).flags & GIVEN else "seeded"
        sinks.reach(frame, derived(*site.values), site.node, "seed")
    frame.emit(events.Seeding(frame.site(site.node), api, streams_of(receiver), seeding))
    return Value(streams_of(receiver))


def _spawn(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    return Value(flags=SPAWNED)


def _library_draw(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value | None:
    if not _applies(api, site):
        return None
    keeps_seed = site.receiver is not None and site.receiver.value.const is SEEDED
    # The seed's position differs from one distribution to the next.
    is_passed = any(
        vocabulary.is_seed_or_generator(last_name(node)) or streams_of(value)
        for node, value in site.positional
    )
    # A like-named method of another library takes its seed under another keyword.
    is_named = any(map(vocabulary.is_seed, site.keywords.keys() - {api.argument}))
    is_seeded = keeps_seed or is_named or (is_passed and api.any_receiver)
    seeding = "given" if is_seeded else _seeding(frame, api, site)
    if seeding in ("none", "fallback"):
        held = held_seeds(frame, through_world=True)
        frame.emit(events.LibraryDraw(frame.site(site.node), api, held, seeding == "fallback"))
    note_generators_passed(frame, site)
    for argument in site.arguments:
        sinks.leak(frame, sinks.iterated(frame, argument), site.node, uses.FEEDS_A_DRAW)
    if seeding == "spawned" or (seeding == "none" and not api.if_held):
        sinks.drawn(frame, (), site.node, UNKNOWN)
    return derived(*site.values)


def _is_excused(frame: Frame, api: Api) -> bool:
    if frame.env.get(OPTED_OUT):
        return True
    if api.role in ("clock", "stamp"):
        return frame.near_epoch
    return api.role != "stopwatch" and frame.env.get(SEED_IS_ABSENT) is not None


def _reading(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    result = derived(*site.values)
    if api.name == "builtins.hash" and site.positional:
        hashed = site.positional[0]
        sinks.leak(frame, sinks.shown(frame, hashed, "set"), site.node, uses.HASHED)
        if _is_numeric(hashed):
            return result
    if not _applies(api, site) or _given(frame, api, site) is not None or _is_excused(frame, api):
        return result
    reading = Reading(frame.site(site.node), api.name, api.role)
    return result._replace(readings=(*result.readings, reading))


def _is_numeric(argument: Argument) -> bool:
    leaves = [part for part in within(argument.value) if not part.fields]
    return all(part.shape in ("number", "none") or part.flags & GIVEN for part in leaves)


def _stamp(frame: Frame, api: Api, site: CallSite, receiver: Value) -> Value:
    opens = bool(api.when)
    if not opens:
        archive = site.receiver.value if site.receiver else UNKNOWN
        sinks.output(frame, site.arguments, site.node, uses.ARCHIVED, destination=archive)
    given = _given(frame, api, site)
    argument = site.find(api.argument, api.position)
    if api.accepts and argument is not None:
        name = (called_name(argument.node) or last_name(argument.node)).lower()
        is_header = any(
            isinstance(r, Object) and r.type in api.accepts for r in argument.value.refs
        )
        is_path = argument.value.shape == "text" or vocabulary.is_path(name)
        given = None if is_path and not is_header else given
    if _applies(api, site) and given is None and not _is_excused(frame, api):
        frame.emit(events.Stamp(frame.site(site.node), api))
    return Value(flags=derived(*site.values).flags) if opens else UNKNOWN


_ROLES: dict[str, Callable[[Frame, Api, CallSite, Value], Value | None]] = {
    "global-draw": _global_draw,
    "draw": draw,
    "generator": _generator,
    "seed": _seed,
    "spawn": _spawn,
    "library-draw": _library_draw,
    "clock": _reading,
    "stopwatch": _reading,
    "entropy": _reading,
    "identity": _reading,
    "secret": _reading,
    "stamp": _stamp,
    **library_orders.ROLES,
}
