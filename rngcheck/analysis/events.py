"""What the analysis saw, in the field's words. Rules turn these into findings."""

from __future__ import annotations

from typing import Literal, NamedTuple

from rngcheck.analysis.syntax import Site
from rngcheck.analysis.uses import Use
from rngcheck.analysis.values import Definition, Order, Reading, Stream, Value
from rngcheck.catalog.schema import Api
from rngcheck.project.modules import Scope

# The state seeded by a helper such as `seed_everything`.
ALL_STATES = "*"


class HeldSeed(NamedTuple):
    """A seed or generator that code at some place could pass on."""

    expression: str
    family: str  # "int", "random", "numpy", "numpy-legacy", or "" if it is not known
    is_safe: bool = True  # it is not None, and using it here does not repeat the same numbers


class GlobalDraw(NamedTuple):
    site: Site
    api: Api
    held: tuple[HeldSeed, ...]


class Draw(NamedTuple):
    """A draw from a generator object, or the handing of one to other code."""

    site: Site
    receiver: str  # its expression, if that is a plain path
    streams: tuple[Stream, ...]
    is_direct: bool = True


class NewGenerator(NamedTuple):
    stream: Stream
    api: Api
    held: tuple[HeldSeed, ...]


class GivenToAgent(NamedTuple):
    """A generator was made just now for an agent, outside the agent's class or by a helper."""

    site: Site
    stream: Stream
    agent: Scope


class SpawnedFor(NamedTuple):
    """An agent is given a stream from `spawn`."""

    agent: Scope


class Seeding(NamedTuple):
    site: Site
    api: Api
    streams: tuple[Stream, ...]  # empty when it seeds `api.state`
    seeding: str  # as for a Stream

    @property
    def state(self) -> str | None:
        """The global state that it fixes, if any."""
        return None if self.seeding in ("none", "fallback") else self.api.state or None


class LibraryDraw(NamedTuple):
    site: Site
    api: Api
    held: tuple[HeldSeed, ...]
    excused: bool  # its caller passed no seed


class Call(NamedTuple):
    site: Site
    callee: Scope
    on_self: bool
    held: tuple[HeldSeed, ...] = ()
    passed: tuple[str, ...] = ()  # the parameters that it supplies


class OmittedSeed(NamedTuple):
    site: Site
    callee: Scope
    parameter: str
    given: tuple[tuple[str, Value], ...]  # the other arguments, where they are literals
    held: tuple[HeldSeed, ...]


class SeedHandedOn(NamedTuple):
    """The None of an omitted seed was stored, or went where it cannot be followed."""

    site: Site
    attribute: str


class UnusedSeed(NamedTuple):
    site: Site
    name: str


class FalsySeed(NamedTuple):
    site: Site
    expression: str
    is_test: bool
    is_fixed: bool = False  # a constant or another seed takes the place of the seed 0


class Stamp(NamedTuple):
    site: Site
    api: Api


Reach = Literal["output", "seed", "bound", "returned", "stored", "escape"]


class ReadingUse(NamedTuple):
    reading: Reading
    site: Site
    reach: Reach
    holder: Definition | None = None  # it counts only if what the holder's users do is unknown
    is_plain: bool = False  # it is in a text or a number, not somewhere in a container or object


class OrderLeak(NamedTuple):
    order: Order
    site: Site
    use: Use
    suspected: bool = False
    escapes: bool = False  # the whole collection went to unknown code
    holder: Definition | None = None
    calls: int = 0  # how many calls away it is from the code that has the order
    is_guarded: bool = False  # some `if` of a callee stands on the way
    attribute: str = ""  # of `self`, in which it is stored


class Received(NamedTuple):
    """Code of the same module took an order or a reading from its holder."""

    holder: Definition
    cause: Site


class ObjectElements(NamedTuple):
    """A loop uses its elements as objects, which `sorted()` may not be able to compare."""

    order: Order


Event = (
    GlobalDraw
    | Draw
    | NewGenerator
    | GivenToAgent
    | SpawnedFor
    | Seeding
    | LibraryDraw
    | Call
    | OmittedSeed
    | SeedHandedOn
    | UnusedSeed
    | FalsySeed
    | Stamp
    | ReadingUse
    | OrderLeak
    | Received
    | ObjectElements
)


class Context(NamedTuple):
    """What a caller knows that can change what a function does."""

    arguments: tuple[tuple[str, Value], ...] = ()
    loop: Order | None = None  # the call is made once for each element, in this order
    loop_depth: int = 0  # how many calls away that loop is


class Summary(NamedTuple):
    """All that one scope does."""

    result: Value
    stores: dict[str, Value]  # attributes of `self` and variables of the module or class
    arguments: dict[str, Value]  # the caller's own containers, as they are afterwards
    events: tuple[Event, ...]
