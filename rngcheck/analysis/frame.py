"""The state of one walk through one scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import libcst as cst

from rngcheck.analysis.environment import Environment, Layer
from rngcheck.analysis.events import Context, Event, OrderLeak, Summary
from rngcheck.analysis.relevance import Relevance
from rngcheck.analysis.roles import Roles
from rngcheck.analysis.syntax import Site, Tree
from rngcheck.analysis.values import (
    FIRST_LOOP_BIT,
    OMITTED,
    UNKNOWN,
    Definition,
    Order,
    Pending,
    Value,
    within,
)
from rngcheck.project.modules import Scope
from rngcheck.project.symbols import Resolver


class Oracle(Protocol):
    """What a walk may ask about the rest of the program."""

    resolver: Resolver
    relevance: Relevance
    roles: Roles

    def value(self, definition: Definition) -> Value:
        """Return what a definition gives, left pending if that holds nothing of interest."""

    def worked_out(self, pending: Pending) -> Value: ...

    def summary(self, scope: Scope, context: Context) -> Summary | None: ...


class Argument(NamedTuple):
    node: cst.CSTNode
    value: Value


class CallSite(NamedTuple):
    node: cst.CSTNode
    positional: tuple[Argument, ...] = ()
    keywords: Mapping[str, Argument] = {}
    starred: tuple[Argument, ...] = ()
    double_starred: tuple[Argument, ...] = ()
    receiver: Argument | None = None

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return (*self.positional, *self.keywords.values(), *self.starred, *self.double_starred)

    @property
    def values(self) -> list[Value]:
        return [argument.value for argument in self.arguments]

    def find(self, keyword: str, position: int | None = None) -> Argument | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword)

    def may_hide(self, keyword: str, position: int | None) -> bool:
        """Say whether `*args` or `**kwargs` could supply an argument."""
        by_keyword = keyword and any(
            not splat.fresh or splat.entry is not None or keyword in dict(splat.fields)
            for _, splat in self.double_starred
        )
        return bool(by_keyword or (self.starred and position is not None))


class Closure:
    """A lambda or nested function. It is walked where it is called, with its caller's state."""

    def __init__(self, node: cst.FunctionDef | cst.Lambda, defaults: dict[str, Value]) -> None:
        self.node = node
        self.defaults = defaults
        self.given_to: cst.CSTNode | None = None  # the object to whose method it was passed
        self.result: Value | None = None  # when unknown code calls it
        self.is_inert = (
            False  # a call with nothing of interest gave and changed nothing of interest
        )
        self.running = False
        self.called = False
        self.escaped = False


class Loop:
    """A loop or comprehension. Its `orders` are empty while its order is fixed."""

    def __init__(self, depth: int, guards: int = 0) -> None:
        self.depth = depth  # of the environment's layers
        self.guards = guards  # the `if` statements around it
        self.orders: tuple[Order, ...] = ()
        self.element = 0  # flags what depends on the current element
        self.position = 0  # flags what depends on how many came before
        self.born = 0  # flags containers made in this pass
        self.assigned: dict[str, bool] = {}  # names, and whether the last write is what remains
        self.exits: list[Layer] = []
        self.drains: cst.BaseExpression | None = None  # the test of a `while`
        self.tracks_extreme = False  # it keeps the best so far
        self.is_callers = False


class Activation:
    """One run of a body: the scope's own, a closure's or a comprehension's."""

    def __init__(self, outer_loops: int, is_nested: bool = False) -> None:
        self.outer_loops = outer_loops
        self.is_nested = is_nested
        self.returned: list[Argument] = []
        self.yielded: Argument | None = None
        self.locals: dict[str, None] = {}
        self.nonlocals: set[str] = set()
        self.exits: list[Layer] = []
        self.depth = 0


class Frame:
    # The walk is recursive across modules; these are its ways back in.
    evaluate: Callable[[cst.BaseExpression], Value]
    invoke: Callable[[Value, CallSite], Value]
    run_closure: Callable[[Closure, CallSite], Value]
    env: Environment

    def __init__(self, oracle: Oracle, tree: Tree, context: Context) -> None:
        self.oracle = oracle
        self.resolver = oracle.resolver
        self.catalog = oracle.resolver.catalog
        self.scope = tree.scope
        self.site = tree.site
        self.context = context
        self.has_caller = bool(context.arguments or context.loop)
        self.receiver = tree.scope.block.parameters[:1] if tree.scope.has_receiver else ()
        self.omits_seed = any(p.flags & OMITTED for _, v in context.arguments for p in within(v))
        self.events: dict[tuple[type, Event], None] = {}
        self.loops: list[Loop] = []
        self.activations = [Activation(0)]
        self.closures: dict[int, Closure] = {}
        self.unsorted_stores: dict[str, list[OrderLeak]] = {}  # a later sort can still mend these
        self.sorted_in_place: set[Site | None] = set()
        self.written: dict[str, cst.CSTNode] = {}
        self.parameters: dict[str, Value] = {}  # those that have not been assigned since
        self.borrowed: set[str] = set()  # names for what another object holds: `attrs = var.attrs`
        self.memo_keys: set[Site] = (
            set()
        )  # readings of `id` or `hash` that something is looked up by
        self.read: set[str] = set()
        self.seeds: dict[str, Value] = {}
        self.reachable = True
        self.near_epoch = False
        self.guards = 0  # the `if` statements around here
        self.is_muted = False  # what is being evaluated is only logged, or tested for its type
        self.steered = False  # the subfolders of the current walk were sorted
        self._next_bit = FIRST_LOOP_BIT

    def emit(self, event: Event) -> None:
        if isinstance(event, OrderLeak):
            if self.is_muted:
                return
            event = event._replace(is_guarded=event.is_guarded or self.is_guarded)
        self.events[type(event), event] = None

    @property
    def is_guarded(self) -> bool:
        """Say whether a callee may not get here. A test inside a loop only chooses elements."""
        own = [loop.guards for loop in self.unordered_loops() if not loop.is_callers]
        return self.has_caller and min([self.guards, *own]) > 0

    def value_of(self, definition: Definition) -> Value:
        """A walk for a caller follows only what that caller passed."""
        if self.has_caller and not self.omits_seed:
            return Value((Pending(definition),))
        return self.oracle.value(definition)

    def is_own(self, path: str) -> bool:
        """Say whether a path is an attribute of `self`."""
        root, dot, rest = path.partition(".")
        return bool(dot) and (root,) == self.receiver and "." not in rest

    def disorder(self, loop: Loop, orders: tuple[Order, ...]) -> None:
        if orders and not loop.element:
            bit, self._next_bit = self._next_bit, self._next_bit << 3
            loop.element, loop.position, loop.born = bit, bit << 1, bit << 2
        loop.orders += tuple(order for order in orders if order not in loop.orders)

    @contextmanager
    def looping(self) -> Iterator[Loop]:
        self.loops.append(Loop(len(self.env.layers), self.guards))
        yield self.loops[-1]
        self.loops.pop()

    def unordered_loops(self, *values: Value) -> list[Loop]:
        """Return the unordered loops around here: with values, those that one depends on."""
        flags = 0 if values else -1
        for value in values:
            flags |= value.flags
        return [loop for loop in self.loops if loop.orders and flags & loop.element]

    def note_key(self, key: Value) -> None:
        if key.readings:
            self.memo_keys.update(
                r.site for r in key.readings if r.role == "identity" and r.slot is None
            )

    def born_here(self) -> int:
        return sum(loop.born for loop in self.loops)

    def peek(self, path: str) -> Value:
        return self.env.get(path) or UNKNOWN
