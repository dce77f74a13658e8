"""Vary the order of sets, of directory listings, and of what was built from them."""

from __future__ import annotations

import os
from _thread import _local
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from copy import copy
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any
from weakref import WeakSet

from .identity import canonical, is_volatile, note_address_hashed
from .patching import Function, replace
from .protocol import FORWARD, REVERSED, Use
from .runtime import (
    KINDS,
    PINNED,
    credit,
    is_library,
    note,
    note_varies,
    plan,
    project_frame,
    salt,
    scramble,
)
from .views import Listing, SetView, view_of

_REAL = plan["mode"] == "real"
_SURVEYED_HITS = 20
_SURVEYED_ITEMS = 2_000
_STRESSED_ITEMS = 1_000  # larger sets do not agree by luck, and are slow to pick from
_DEPTH = 3
_SET_ITERATORS = (set.__iter__, frozenset.__iter__, WeakSet.__iter__)

_hits: Counter[str] = Counter()
_kinds_seen: dict[str, set[type]] = {}


class _Pending(_local):
    def __init__(self) -> None:
        self.undo: list[Callable[[], object]] = []


_pending = _Pending()


def install() -> None:
    replace(os, "listdir", partial(_listing, lambda names, arrange: arrange(names)))
    replace(os, "scandir", partial(_listing, Listing))


def reorder(key: str, value: Any, use: Use = "passed") -> Any:
    """Return the value in this run's order for the site."""
    is_flagged = key in KINDS
    if is_flagged:
        note(key, "reached")
    if isinstance(value, SetView):
        if value.flagged and not is_flagged:
            return value
        value = value.original
    if type(value) in (set, frozenset):
        return _reorder_set(key, value)
    if use == "walked" and getattr(type(value), "__iter__", None) in _SET_ITERATORS:
        view = _reorder_set(key, set(value))
        return view if isinstance(view, SetView) else value
    if is_flagged:
        value = _reorder_derived(key, value)
    return _reorder_within(key, value, _DEPTH) if use == "opened" else value


def pick(key: str, pop: Any) -> Any:
    """Return a set's `pop`, made to take the first item in this run's order."""
    owner = getattr(pop, "__self__", None)
    if key in KINDS:
        note(key, "reached")
    return reorder(key, owner).pop if type(owner) is set else pop


def mark() -> int:
    return len(_pending.undo)


def settle(marked: int, result: Any) -> Any:
    """Give containers their own sets back, once the expression that walks them is done."""
    while len(_pending.undo) > marked:
        _pending.undo.pop()()
    return result


def _arranged(salted: int, items: Iterable[Any]) -> list[Any]:
    if salted in (0, REVERSED, FORWARD):
        return sorted(items, key=canonical, reverse=salted == REVERSED)
    return sorted(items, key=lambda item: scramble(salted, canonical(item)))


def _reorder_set(key: str, items: Any) -> Any:
    if len(items) < 2:
        return items
    if _REAL and not _is_worth_surveying(key, items):
        return items
    sample = list(islice(items, _SURVEYED_ITEMS))
    volatile = any(map(is_volatile, sample))
    if not PINNED:
        _note_walk(key, items)
        for item in sample:
            note_address_hashed(item)
    if volatile or (key in plan["unsteady"] and None in map(is_volatile, sample)):
        note_varies((key,), "order")
        if PINNED or (not _REAL and len(items) <= _STRESSED_ITEMS):
            return view_of(items, partial(_arranged, salt(key)), key in KINDS)
    elif key in KINDS:
        note(key, "stable")
    return items


def _is_worth_surveying(key: str, items: Any) -> bool:
    _hits[key] += 1
    kinds, seen = set(map(type, islice(items, _SURVEYED_ITEMS))), _kinds_seen.setdefault(key, set())
    novel = not kinds <= seen
    seen |= kinds
    return novel or _hits[key] <= _SURVEYED_HITS


def _note_walk(key: str, items: Any) -> None:
    """rngcheck compares these across runs, to learn whether an order really changes."""
    _hits[f"{key} walks"] += 1
    if _hits[f"{key} walks"] <= _SURVEYED_HITS and 1 < len(items) <= _SURVEYED_ITEMS:
        names = [canonical(item) for item in items]
        note(
            key,
            "walked",
            (scramble(sorted(names)), scramble(names), type(items) in (set, frozenset)),
        )


def _reorder_derived(key: str, value: Any) -> Any:
    """A list, dict or iterator is varied only if its order was seen to change by itself."""
    arrange = partial(_arranged, salt(key))
    varies = PINNED and key in plan["unsteady"]
    if isinstance(value, Iterator):
        if getattr(value, "__name__", "").endswith("walk"):
            return _walk(key, value)
        return Listing(value, arrange) if varies else value if PINNED else _watched(key, value)
    if not isinstance(value, (list, tuple, dict, deque, MappingView)):
        return value
    if not PINNED:
        _note_walk(key, value)
    if not varies or hasattr(value, "_fields"):
        return value
    if isinstance(value, dict):
        ordered = copy(value)
        ordered.clear()
        for name in arrange(value):
            ordered[name] = value[name]
        return ordered
    if isinstance(value, MappingView):
        part = type(value).__name__.rpartition("_")[2]  # keys, values or items
        return getattr(
            _reorder_derived(key, dict(getattr(value, "mapping", {}))), part, lambda: value
        )()
    return (tuple if isinstance(value, tuple) else type(value))(arrange(value))


def _watched(key: str, source: Iterator[Any]) -> Any:
    """Stay lazy, and note the order of what was taken, even if the loop is left early."""

    def items(_: object) -> Iterator[Any]:
        taken: list[str] = []
        for item in source:
            if len(taken) < _SURVEYED_ITEMS:
                taken.append(canonical(item))
                if len(taken) == 1:
                    _note_first(key, taken[0])
            yield item
        _note_walk(key, taken)

    return Listing(source, items)


def _note_first(key: str, name: str) -> None:
    _hits[f"{key} firsts"] += 1
    if (hit := _hits[f"{key} firsts"]) <= _SURVEYED_HITS:
        note(key, "walked", (f"{key} {hit}", scramble(name), False))


def _walk(key: str, steps: Iterator[Any]) -> Iterator[Any]:
    """`os.walk` descends in the order of the list that it yields, so sort that in place."""
    for step in steps:
        for names in step[1:3]:
            if len(names) > 1:
                note_varies((key,), "listing")
            if PINNED:
                names[:] = _arranged(salt(key), names)
        yield step


def _reorder_within(key: str, value: Any, depth: int) -> Any:
    if type(value) in (set, frozenset):
        return _reorder_set(key, value)
    if not depth or isinstance(value, (str, bytes, int, float, type, ModuleType)):
        return value
    if isinstance(value, tuple):
        parts = [_reorder_within(key, part, depth - 1) for part in value[:_SURVEYED_ITEMS]]
        if all(new is old for new, old in zip(parts, value, strict=False)):
            return value
        return tuple.__new__(type(value), [*parts, *value[_SURVEYED_ITEMS:]])
    holder = value if isinstance(value, (list, dict)) else getattr(value, "__dict__", None)
    if isinstance(holder, (list, dict)):
        places = enumerate(holder) if isinstance(holder, list) else holder.items()
        for place, old in list(islice(places, _SURVEYED_ITEMS)):
            if (new := _reorder_within(key, old, depth - 1)) is not old:
                holder[place] = new
                _pending.undo.append(partial(_put_back, holder, place, old, new))
    return value


def _put_back(holder: Any, place: Any, old: Any, new: Any) -> None:
    still_there = place in holder if isinstance(holder, dict) else place < len(holder)
    if still_there and holder[place] is new:
        holder[place] = old


def _listing(deliver: Function, list_folder: Function) -> Function:
    def list_watched(path: Any = ".") -> Any:
        entries = list_folder(path)
        frame, importing = project_frame()
        # Reordering installed packages would reorder their plug-ins, which no machine is asked to.
        if not frame or importing or is_library(str(path)):
            return entries
        salted = max(map(salt, credit("listing")))
        if _REAL:
            return entries
        if not PINNED and salted == REVERSED:
            return deliver(entries, lambda items: list(items)[::-1])
        return deliver(entries, partial(_arranged, salted))

    return list_watched
