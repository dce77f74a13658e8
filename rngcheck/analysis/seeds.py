"""Which seeds and generators the code being walked has at hand, and where it passes them."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import vocabulary
from rngcheck.analysis.environment import SEED_IS_ABSENT
from rngcheck.analysis.events import Draw, HeldSeed
from rngcheck.analysis.frame import Argument, CallSite, Frame
from rngcheck.analysis.names import resolved
from rngcheck.analysis.syntax import last_name, path_of
from rngcheck.analysis.values import OMITTED, Instance, Object, Pending, Stream, Value
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Variable

FAMILIES = {
    "random.Random": "random",
    "numpy.random.Generator": "numpy",
    "numpy.random.RandomState": "numpy-legacy",
}


def held_seeds(frame: Frame, through_world: bool = False) -> tuple[HeldSeed, ...]:
    """Return what could be passed on from here, generators before plain seeds."""
    if frame.env.get(SEED_IS_ABSENT):
        return ()
    scope = frame.scope
    is_instance = "classmethod" not in scope.block.decorators
    found = {}
    for path, value in frame.seeds.items():
        is_bound = frame.env.get(path.partition(".")[0]) is not None or "." in path
        is_switch = value.shape == "number" and path == "random"
        if is_bound and not is_switch and value.shape != "none" and not value.flags & OMITTED:
            found[path] = _family(path, value)
    holders = [(name, scope.owner) for name in frame.receiver if scope.owner and is_instance]
    if scope.name == "__init__" and not frame.oracle.roles.is_agent(scope.owner):
        # What a base class holds follows from a seed only if the constructor can be given one.
        names = scope.block.parameters
        is_seeded = any(name[:2] == "**" or vocabulary.is_seed_or_generator(name) for name in names)
        holders = holders if is_seeded else []
    if through_world:
        worlds = [(name, v) for name, v in frame.parameters.items() if vocabulary.is_world(name)]
        holders += [(n, r.cls) for n, v in worlds for r in v.refs if isinstance(r, Instance)]
    for holder, cls in holders:
        for name, family, _ in frame.oracle.roles.seed_attributes(cls):
            # A constructor holds only what it has assigned so far.
            if name not in scope.block.writes or scope.name != "__init__":
                family = family or (_attribute_family(frame, cls, name) if through_world else "")
                found[f"{holder}.{name}"] = found.get(f"{holder}.{name}") or family
    held = [HeldSeed(path, family, _is_safe(frame, path, family)) for path, family in found.items()]
    return tuple(sorted(held, key=lambda seed: seed.family in ("int", "")))


def _is_safe(frame: Frame, path: str, family: str) -> bool:
    scope = frame.scope
    if family == "int":
        runs_once = scope.owner is None or scope.name == "__init__" or path in frame.parameters
        return runs_once and not frame.loops and len(frame.activations) == 1
    return path not in frame.parameters or path not in scope.block.optional


def _attribute_family(frame: Frame, cls: Scope, name: str) -> str:
    symbols = frame.resolver.member(cls, name)
    values = [frame.oracle.worked_out(Pending(s)) for s in symbols if isinstance(s, Variable)]
    return next(filter(None, (_family(name, value) for value in values)), "")


def _family(path: str, value: Value) -> str:
    kinds = {ref.type for ref in value.refs if isinstance(ref, Stream | Object)}
    if len(kinds) == 1:
        return FAMILIES.get(next(iter(kinds)), "")
    return "int" if vocabulary.is_seed(path.rpartition(".")[2]) and not kinds else ""


def takes_a_seed(function: Scope) -> bool:
    return any(map(vocabulary.is_seed_or_generator, function.block.parameters))


def streams_of(value: Value) -> tuple[Stream, ...]:
    return tuple(ref for ref in value.refs if isinstance(ref, Stream))


def note_generators_passed(frame: Frame, site: CallSite) -> bool:
    """Count handing a generator to other code as drawing from it."""
    found = False
    for node, value in site.arguments:
        named = vocabulary.is_generator(last_name(node))
        if named or streams_of(value):
            streams = streams_of(resolved(frame, value, None, node))
            frame.emit(Draw(frame.site(site.node), path_of(node) or "", streams, is_direct=False))
            found = True
    return found


def is_none(frame: Frame, argument: Argument) -> bool:
    node, value = argument
    if isinstance(node, cst.Name) and len(value.refs) == 1 and isinstance(value.refs[0], Pending):
        definition = value.refs[0].definition
        if isinstance(definition, Variable) and definition.owner.parent is None:
            value = resolved(frame, value, None, node)
    return value.shape == "none"
