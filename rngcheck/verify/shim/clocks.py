"""Record each site's clock readings, and replay them. A frozen clock would hang deadline loops."""

from __future__ import annotations

import _datetime  # type: ignore[import-not-found]
import atexit
import gc
import os
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from time import time_ns
from typing import Any

from .actors import actor
from .patching import Function, replace
from .protocol import PLAN_VARIABLE, REVERSED, TAPE_SUFFIX, clock_shift
from .runtime import (
    KINDS,
    PINNED,
    Keys,
    append,
    caller,
    credit,
    flagged,
    plan,
    project_path,
    salt,
    scramble,
)

_SECOND = 10**9
_MOST_READINGS = 4_000_000  # for each site
_SHIFT = clock_shift(plan["stress"])
_RUN_STARTED = os.stat(os.environ[PLAN_VARIABLE]).st_mtime_ns

_Name = tuple[str, Keys, str]
_recorded: dict[_Name, array[int]] = {}
_replays: dict[_Name, Iterator[int]] = {}


def install() -> None:
    for role, wrap in (("clock", _wall_clock), ("stopwatch", _stopwatch)):
        for module, _, name in (path.rpartition(".") for path in plan["apis"][role]):
            if module == "time":
                replace(time, name, wrap)
    for name, position in plan["defaults_to_now"].items():
        replace(time, name, lambda real, at=position: _defaulting(real, at))  # type: ignore[misc]
    _patch_datetime()
    if _SHIFT or "stamp" in KINDS.values():
        replace(os, "stat", _stamped)
        replace(os, "lstat", _stamped)
        replace(os, "fstat", _stamped)
    atexit.register(_flush)
    replace(os, "_exit", _flushing)
    os.register_at_fork(after_in_child=_recorded.clear)


def now_ns() -> int:
    return _reading("wall", _real_now() + _SHIFT)


def _real_now() -> int:
    return time_ns()  # rngcheck: ignore[RNG005] the reading that all others derive from


def _reading(clock: str, real: int) -> int:
    if not (keys := credit("clock")):
        return real
    name = (actor(), keys, clock)
    if PINNED:
        if name not in _replays:
            _replays[name] = _replay(name)
        return next(_replays[name])
    if name not in _recorded:
        _recorded[name] = array("q")
        append(_tape_name(name), array("q", [real]).tobytes())
    elif len(_recorded[name]) < _MOST_READINGS:
        _recorded[name].append(real)
    return real


def _tape_name(name: _Name) -> str:
    return f"{scramble(name):x}{TAPE_SUFFIX}"


def _replay(name: _Name) -> Iterator[int]:
    """Salt 0 replays run 1. Other salts count back from the stress run."""
    tapes, chosen = plan["tapes"], max(map(salt, name[1]))
    folder, start = tapes[-1 - (chosen - 1) % (len(tapes) - 1)] if chosen else tapes[0]
    readings = array("q")
    with suppress(OSError, ValueError), open(f"{folder}/{_tape_name(name)}", "rb") as tape:
        readings.frombytes(tape.read())
    yield from readings
    # Past the tape's end, time speeds up, so that a loop with a deadline a year away still ends.
    now = end = readings[-1] if readings else start
    for extra in count():
        late = now - end
        now += 1000 + (
            late // 4 if extra > 20 and late < 2 * clock_shift(REVERSED) else _SECOND // 1000
        )
        yield now


def _flush() -> None:
    for name, readings in list(_recorded.items()):
        append(_tape_name(name), readings.tobytes())
        del readings[:]


def _flushing(leave: Function) -> Function:
    def flush_and_leave(status: int) -> None:
        _flush()
        leave(status)

    return flush_and_leave


def _wall_clock(real: Function) -> Function:
    return now_ns if real.__name__.endswith("_ns") else lambda: now_ns() / _SECOND


def _stopwatch(real: Function) -> Function:
    unit = 1 if real.__name__.endswith("_ns") else _SECOND

    def read(*args: Any) -> Any:
        value = real(*args)
        # Locks, sockets and event loops time themselves out with these, and must see real time.
        frame = caller()
        if not (frame and project_path(frame.f_code.co_filename)) and not flagged("clock"):
            return value
        reading = _reading(f"{real.__name__}{args}", int(value * unit))
        return reading if unit == 1 else reading / unit

    return read


def _defaulting(real: Function, position: int) -> Function:
    takes_fields = real.__name__ in ("strftime", "asctime")

    def call(*args: Any) -> Any:
        if len(args) == position or args[position:] == (None,):
            now = now_ns() // _SECOND
            return real(*args[:position], time.localtime(now) if takes_fields else now)
        return real(*args)

    return call


def _patch_datetime() -> None:
    """Edit the C classes in place: a subclass would change reprs, pickles and isinstance."""

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(now_ns() / _SECOND, tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, _datetime.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(now_ns() / _SECOND)

    for cls, method in (
        (_datetime.datetime, now),
        (_datetime.datetime, utcnow),
        (_datetime.date, today),
    ):
        gc.get_referents(vars(cls))[0][method.__name__] = classmethod(method)
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


def _stamped(stat: Function) -> Function:
    """The modification time of a file that this run wrote is a reading of the clock."""

    def stat_stamped(*args: Any, **kwargs: Any) -> Any:
        result = stat(*args, **kwargs)
        if result.st_mtime_ns < _RUN_STARTED or result.st_mtime_ns > _real_now():
            return result
        written = result.st_mtime_ns + _SHIFT
        if flagged("clock"):
            # A tape for each file: which others look newly written can differ between runs.
            written = _reading(f"written {args[:1]}", written)
        fields, named = result.__reduce__()[1]
        fields = (*fields[:8], written // _SECOND, *fields[9:])
        return os.stat_result(
            fields, {**named, "st_mtime": written / _SECOND, "st_mtime_ns": written}
        )

    return stat_stamped
