"""What the analysis knows about a value. Values are immutable, so that they can key a memo."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from rngcheck.analysis.syntax import Site
from rngcheck.project.modules import Module, Scope
from rngcheck.project.symbols import External, Variable

if TYPE_CHECKING:
    from rngcheck.analysis.frame import Closure

# A "number" is whole; nothing is assumed of floats.
Shape = Literal["", "none", "text", "number", "list", "dict", "set", "view"]
# "value" is a text or a single element that the order has already shaped.
Form = Literal["set", "dict", "sequence", "value"]
Definition = Scope | Variable

# Bits of `Value.flags`. Each loop over an unordered source takes three more.
SPAWNED = 1  # comes from `spawn`
GIVEN = 2  # comes from a seed or generator that the caller passed
OMITTED = 4  # the None of a seed that a caller left out
EPOCH = 8  # comes from SOURCE_DATE_EPOCH
LITERAL = 16  # a literal that the caller is known to give
FIRST_LOOP_BIT = 32

_MOST_KEPT = 16
_DEEPEST = 3
_T = TypeVar("_T")


class Order(NamedTuple):
    """An order that nothing fixes."""

    origin: Site
    source: str  # in words: "a set", "a directory listing"
    form: Form
    via: Site | None = None  # where `sorted()` would go, once the order has been used
    nested: bool = False  # it is somewhere inside the value at `via`
    elements: str = ""  # the shape of the elements at `via`, or "object"
    paired: bool = False  # elements were matched with positions
    is_blended: bool = False  # and were computed from them, so no unpacking parts the two
    from_list: bool = False  # it is `set(xs)` of something that has an order of its own
    is_leftover: bool = False  # one element, that a loop's last pass or a computed index left
    is_supposed: bool = False  # known only from an `isinstance` test
    is_popped: bool = False  # `via` is a call of the set's `pop`
    switch: str = ""  # a function gives it only to callers that pass this parameter
    slot: int | None = None  # it stands in for a caller's orders

    def used_at(self, site: Site, elements: str = "") -> Order:
        return self if self.via else self._replace(via=site, elements=elements)


class Reading(NamedTuple):
    """A value that differs between runs: from a clock, a stopwatch or the process."""

    site: Site
    api: str
    role: str
    mixed: bool = False  # it has been formatted or reduced, so it is no longer a mere key
    is_buried: bool = False  # it is somewhere in what another module gave, at the call `site`
    slot: int | None = None  # it stands in for a caller's readings


class Instance(NamedTuple):
    cls: Scope


class Object(NamedTuple):
    """An instance of a library's class."""

    type: str
    is_object: bool = True  # keeps it unequal to the External of the same path


class Stream(NamedTuple):
    """A random generator made at `site`, or the global one."""

    type: str
    site: Site
    seeding: Literal["seeded", "given", "spawned", "fallback", "none", "global"]
    in_closure: bool = False


class Bound(NamedTuple):
    """A method with its object."""

    function: Scope | External
    receiver: Value


class Pending(NamedTuple):
    """What a definition gives, known to hold nothing of interest and so not yet worked out.

    `steps` lead on from there: "call", "item", or the key of a subscript.
    """

    definition: Definition
    steps: tuple[tuple[str, object], ...] = ()


class Alias(NamedTuple):
    """A type expression, with the value that it describes."""

    described: Value
    is_alias: bool = True


if TYPE_CHECKING:
    Ref = Module | Scope | External | Instance | Object | Stream | Bound | Pending | Alias | Closure


class Value(NamedTuple):
    refs: tuple[Ref, ...] = ()  # what it may be
    shape: Shape = ""
    orders: tuple[Order, ...] = ()
    item: Value | None = None  # its elements, or a dict's keys
    entry: Value | None = None  # what is stored under keys that are not known
    fields: tuple[tuple[object, Value], ...] = ()  # what is stored under known keys or attributes
    readings: tuple[Reading, ...] = ()
    flags: int = 0
    const: Any = None  # a literal, or a `Marker`
    fresh: bool = False  # a container made here, which nobody else sees yet

    def has(self, form: Form) -> bool:
        return any(order.form == form for order in self.orders)

    def without(self, *forms: Form) -> Value:
        return self._replace(orders=tuple(o for o in self.orders if o.form not in forms))


UNKNOWN = Value()
NONE = Value(shape="none")
TEXT = Value(shape="text")
NUMBER = Value(shape="number")
RESULT = "()"  # the field that holds what calling a value gives


class Marker(Enum):
    SINGLE = "a collection of at most one"
    PAIR = "a set of at most two"
    DEFAULTING = "a dict that adds the keys it is asked for"
    PREFILLED = "a dict that began with its keys"
    SEEDED = "made with a seed of its own, as a frozen distribution is"
    EACH = "the very element of the caller's loop"
    POSITION = "an element's place in its sequence"
    SUPPLIED = "an argument that the caller passes, and so is taken not to be None"
    SUBFOLDERS = "the list that steers a walk"


SINGLE, PAIR, DEFAULTING, PREFILLED, SEEDED, EACH, POSITION, SUPPLIED, SUBFOLDERS = Marker


def union(first: tuple[_T, ...], second: tuple[_T, ...]) -> tuple[_T, ...]:
    if not first or not second or first is second:
        return first or second
    return (first + tuple(x for x in second if x not in first))[:_MOST_KEPT]


def join(first: Value, second: Value) -> Value:
    """Return a value that may be either."""
    if first is second:
        return first
    if "none" in (first.shape, second.shape) and first.shape != second.shape:
        other = second if first.shape == "none" else first
        return other._replace(flags=first.flags | second.flags, const=None)
    fields = first.fields or second.fields
    if first.fields and second.fields:
        merged = dict(first.fields)
        for key, value in second.fields:
            merged[key] = join(merged[key], value) if key in merged else value
        fields = tuple(merged.items())
    return Value(
        union(first.refs, second.refs),
        first.shape if first.shape == second.shape else "",
        _join_orders(first.orders, second.orders),
        join_optional(first.item, second.item),
        join_optional(first.entry, second.entry),
        fields,
        union(first.readings, second.readings),
        first.flags | second.flags,
        first.const if first.const == second.const else None,
        first.fresh and second.fresh,
    )


def _join_orders(first: tuple[Order, ...], second: tuple[Order, ...]) -> tuple[Order, ...]:
    """Orders that would be reported at the same place need only one origin."""
    if first and second:
        known = {(order.via, order.form, order.slot) for order in first}
        second = tuple(o for o in second if (o.via, o.form, o.slot) not in known)
    return union(first, second)


def join_optional(first: Value | None, second: Value | None) -> Value | None:
    if first is None:
        return second
    return first if second is None else join(first, second)


def join_all(values: Iterable[Value | None]) -> Value | None:
    joined = None
    for value in values:
        joined = join_optional(joined, value)
    return joined


def either(values: Iterable[Value | None]) -> Value:
    return join_all(values) or UNKNOWN


def derived(*inputs: Value, shape: Shape = "") -> Value:
    """Return the result of some computation on the inputs."""
    flags = 0
    readings: tuple[Reading, ...] = ()
    orders: tuple[Order, ...] = ()
    for value in inputs:
        flags |= value.flags
        if value.readings:
            readings = union(readings, value.readings)
        if value.orders:
            orders = union(orders, tuple(o for o in value.orders if o.form == "value"))
    flags &= ~(OMITTED | LITERAL)
    if flags or readings or orders or shape:
        return Value((), shape, orders, None, None, (), readings, flags)
    return UNKNOWN


def literal(value: Value) -> Value:
    """Return what a callee's tests can rely on of an argument."""
    if value.shape == "none" and not value.flags & OMITTED:
        return Value(shape="none", flags=LITERAL, const=False)
    is_literal = type(value.const) in (bool, int, str)
    return Value(flags=LITERAL, const=value.const) if is_literal else Value(const=SUPPLIED)


def as_key(value: Value) -> Value:
    """A dict or set of `id()` or `hash()` keys is a memo, and lookups in it show neither."""
    readings = tuple(reading for reading in value.readings if reading.role != "identity")
    return value._replace(readings=readings) if value.readings else value


def only_timed(value: Value) -> Value:
    readings = tuple(r for r in value.readings if r.role in ("clock", "stopwatch"))
    return value._replace(readings=readings)


def is_plain(value: Value) -> bool:
    """Say whether a value can be a text or a number, rather than a container or an object."""
    is_object = any(type(ref) is not Pending for ref in value.refs)
    return value.shape in ("text", "number", "") and not is_object


def contents(value: Value) -> Iterator[Value]:
    if value.item is not None:
        yield value.item
    if value.entry is not None:
        yield value.entry
    for _, field in value.fields:
        yield field


def within(value: Value) -> list[Value]:
    """Return the value and everything inside it."""
    found = [value]
    for outer in found:
        if outer.item is not None or outer.entry is not None or outer.fields:
            found += contents(outer)
    return found


def carries(value: Value) -> bool:
    if value.orders or value.readings:
        return True
    return bool(value.item or value.entry or value.fields) and any(map(carries, contents(value)))


def all_orders(value: Value) -> list[Order]:
    return [order for part in within(value) for order in part.orders]


def rebuilt(value: Value, change: Callable[[Value, int], Value], depth: int = 0) -> Value:
    """Apply a change to the value and to everything inside it, with its depth."""
    if value.item is not None or value.entry is not None or value.fields:
        if depth >= _DEEPEST:
            return change(value._replace(item=None, entry=None, fields=()), depth)
        value = value._replace(
            item=value.item and rebuilt(value.item, change, depth + 1),
            entry=value.entry and rebuilt(value.entry, change, depth + 1),
            fields=tuple((key, rebuilt(field, change, depth + 1)) for key, field in value.fields),
        )
    return change(value, depth)


def stored(value: Value) -> Value:
    """Return the value as a container holds it: no longer private, and not endlessly nested."""
    if value.item is None and value.entry is None and not value.fields and not value.fresh:
        return value
    return rebuilt(value, _shared, 1)


def _shared(value: Value, _depth: int) -> Value:
    return value._replace(fresh=False) if value.fresh else value


def _stepped(value: Value, step: tuple[str, object]) -> Value | None:
    if not value.refs:
        return None
    pending = [ref for ref in value.refs if type(ref) is Pending and len(ref.steps) < _DEEPEST]
    refs = tuple(Pending(ref.definition, (*ref.steps, step)) for ref in pending)
    return Value(refs) if refs else None


def _taken_from(container: Value, found: Value | None, holds_all: bool) -> Value:
    if found is None:
        return derived(container)
    if holds_all or not (container.flags or container.readings):
        return found
    readings = union(found.readings, container.readings)
    return found._replace(flags=found.flags | container.flags, readings=readings)


def element_of(value: Value) -> Value:
    """Return what iterating gives."""
    if value.shape == "text":
        return derived(value, shape="text")
    found = join_optional(value.item, _stepped(value, ("item", None)))
    if value.shape == "list":
        found = join_all([found, value.entry, *(field for _, field in value.fields)])
    return _taken_from(value, found, value.fresh)


def entry_of(value: Value, key: object = None) -> Value:
    """Return what a subscript gives. None stands for a key that is not known."""
    if value.shape == "text":
        return derived(value, shape="text")
    known = [
        field for name, field in value.fields if name == key or (key is None and name != RESULT)
    ]
    if not known and isinstance(key, int):
        known = [field for name, field in value.fields if isinstance(name, int) and key < 0]
    items = None if value.shape == "dict" else value.item
    # A dict of unknown make may hold anything, whatever some code puts under other keys.
    others = None if isinstance(key, str) and not value.shape else value.entry
    found = join_all([*known, others, items, _stepped(value, ("key", key))])
    return _taken_from(value, found, value.fresh or bool(known))


def result_of(callee: Value) -> Value | None:
    return _stepped(callee, ("call", None))


def after_steps(value: Value, pending: Pending) -> Value:
    """Follow a pending value's steps from what its definition turned out to give."""
    for step, key in pending.steps:
        if step == "call":
            classes = [ref for ref in value.refs if isinstance(ref, Scope) and ref.is_class]
            value = Value(tuple(map(Instance, classes)))
        else:
            value = element_of(value) if step == "item" else entry_of(value, key)
    return value


def elements_of(value: Value) -> str:
    """Say whether a collection's elements can be sorted: "text", "number", "object" or ""."""
    if value.item is not None and value.item.shape == "number":
        return "number"
    item = element_of(value)
    if any(type(ref) is Instance for ref in item.refs) or item.shape in ("set", "dict", "none"):
        return "object"
    if item.fields and all(field.shape in ("text", "number") for _, field in item.fields):
        return item.fields[0][1].shape
    return item.shape if item.shape in ("text", "number") else ""
