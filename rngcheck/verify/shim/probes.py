"""What instrumented code calls, as `__rngcheck__.NAME`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from operator import getitem
from types import ModuleType
from typing import Any

from .array_random import numpy_twin, watching_torch
from .clocks import now_ns
from .entropy import ORIGIN
from .identity import disguise
from .ordering import mark, pick, reorder, settle
from .protocol import Source
from .runtime import (
    IDENTITIES,
    KINDS,
    PINNED,
    active,
    lingering,
    note,
    note_varies,
    plan,
    salt,
    scramble,
)

__all__ = ["mark", "pick", "reorder", "settle"]


class _Probe:
    """A flagged callable. While it runs, sources are credited to its site."""

    __slots__ = ("_key", "_target")

    def __init__(self, key: str, target: Any) -> None:
        self._key, self._target = key, target

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        key, outer = self._key, active.sites
        note(key, "reached")
        active.sites = outer if key in outer else (*outer, key)
        try:
            return _CALLS.get(KINDS[key], _call)(key, self._target, args, kwargs)
        finally:
            active.sites = outer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)

    def __repr__(self) -> str:
        return repr(self._target)

    def __reduce__(self) -> tuple[Any, ...]:
        note(self._key, "reached")
        return getitem, ([self._target], 0)  # a pickle may outlive the shim

    def __eq__(self, other: object) -> bool:
        return bool(self._target == other)

    def __hash__(self) -> int:
        return hash(self._target)

    def __instancecheck__(self, thing: object) -> bool:
        return isinstance(thing, self._target)


def site(key: str, target: Any) -> Any:
    if callable(target):
        return _Probe(key, target)
    note(key, "reached")
    if isinstance(target, ModuleType):  # libraries test `rng is random`, so it cannot be wrapped
        _linger(key, "draw")
    return target


def caller(key: str, target: Any) -> Any:
    """A call in step() that leads to a helper's draw."""
    if not callable(target):
        note(key, "reached")
        return target

    def call(*args: Any, **kwargs: Any) -> Any:
        note(key, "reached")
        outer, active.callers = active.callers, (*active.callers, key)
        try:
            return target(*args, **kwargs)
        finally:
            active.callers = outer

    return call


def callee(key: str, target: Any) -> Any:
    """The helper's draw, which counts only when step() led to it."""
    if key not in active.callers:
        note(key, "drew-elsewhere")
        return target
    note(key, "drew")
    return site(key, target)


def identity(key: str, target: Any) -> Any:
    """A call that no rule flagged, and that is named like `id` or `hash`."""
    if getattr(target, "__module__", None) not in ("builtins", "posix", "_thread"):
        return target
    return lambda *args: disguise(key, target, args, target(*args))


def reach(key: str) -> None:
    note(key, "reached")


@contextmanager
def inside(key: str) -> Iterator[None]:
    """The body of a function that ignores its seed."""
    note(key, "reached")
    outer, active.sites = active.sites, (*active.sites, key)
    try:
        yield
    finally:
        active.sites = outer


def tested(key: str, seed: Any) -> Any:
    """A seed whose truth is tested. If it is 0, the site answers for the seeding that follows."""
    note(key, "reached")
    if isinstance(seed, (int, float)) and not seed:
        note(key, "lost")
        _linger(key, "seed")
        if any(name.endswith("seed") for name in sys._getframe(1).f_code.co_names):
            _linger(key, "draw")  # the function calls a `seed`, so it may have skipped that
    return seed


def fallen_back(key: str, value: Any) -> Any:
    """The value of `seed or ...`. Unless it is None, it is the seed that is used instead."""
    if value is None or key not in lingering.get("seed", ()):
        return value
    for source, keys in lingering.items():
        lingering[source] = tuple(other for other in keys if other != key)
    if isinstance(value, (int, float)):
        note(key, "fell-back", scramble(value))
        if PINNED and key in plan["unsteady"]:
            note_varies((key,), "seed")
            return value + salt(key)
    return value


def step_failed() -> None:
    error = sys.exc_info()[1]
    # A test may expect the error, and StopIteration is how a generator-driven step ends.
    if not isinstance(error, StopIteration) and "_pytest" not in sys.modules:
        code = sys._getframe(1).f_code
        place = f"{os.path.basename(code.co_filename)}:{code.co_firstlineno}"
        note("", "step-error", f"{type(error).__name__} left {code.co_name}() at {place}")


def _linger(key: str, source: Source) -> None:
    if key not in lingering.get(source, ()):
        lingering[source] = (*lingering.get(source, ()), key)


def _call(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    return target(*args, **kwargs)


def _call_library(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    return watching_torch(target)(*args, **kwargs)


def _call_draw(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    return watching_torch(numpy_twin(target))(*args, **kwargs)


def _call_generator(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    seeds = [seed for seed in (*args, *kwargs.values()) if seed is not None]
    if seeds and getattr(target, "__name__", "") == "RandomState":
        active.sites = active.sites[:-1]  # it takes entropy even when seeded, and discards it
    generator = target(*args, **kwargs)
    if type(generator).__name__ == "SystemRandom":
        setattr(generator, ORIGIN, (key,))
    return generator


def _call_clock(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    value = target(*args, **kwargs)
    if type(value).__name__ == "datetime64":  # numpy reads the clock in C
        return type(value)(now_ns(), "ns").astype(value.dtype)
    return value


def _call_entropy(key: str, target: Any, args: Any, kwargs: Any) -> Any:
    value = target(*args, **kwargs)
    is_hidden = getattr(target, "__name__", "") in IDENTITIES or hasattr(value, "clock_seq")
    return disguise(key, target, args, value) if is_hidden else value


_CALLS = {
    "generator": _call_generator,
    "library-draw": _call_library,
    "omitted-seed": _call_library,
    "step-draw": _call_draw,
    "clock": _call_clock,
    "entropy": _call_entropy,
}
