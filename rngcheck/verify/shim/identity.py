"""Stand-ins for hashes and addresses, which are the same in every pinned run."""

from __future__ import annotations

import builtins
import os
import sys
import weakref
from enum import Enum
from itertools import count
from posix import urandom
from typing import Any

from .actors import actor, process_label
from .patching import Function, replace
from .protocol import HASHES
from .runtime import PINNED, note, note_varies, plan, salt, scramble

_NUMBERS = (int, float, complex, range)
_DEPTH = 4
_NO_SUCH_PID = 2**22  # above every real one, so that a signal to it reaches nothing
_TEXT_HASH_VARIES = os.environ.get("PYTHONHASHSEED") in (plan["hash_seed"], "random", "", None)
_HASHED_AS_TEXT = ("datetime", "_datetime", "pathlib")

_serials: dict[int, tuple[int, object]] = {}
_next_serial = count()
_jitter: list[object] = []


def install() -> None:
    _jitter_heap()
    if plan["classes"]:
        replace(builtins, "__build_class__", _counting)


def serial(thing: object) -> int:
    """Number objects in the order in which they are first asked about."""
    address = id(thing)
    if address not in _serials:
        try:
            anchor: object = weakref.ref(thing, lambda _, pop=_serials.pop: pop(address, None))  # type: ignore[misc]
        except TypeError:
            anchor = thing  # kept alive, or its address could be reused
        _serials[address] = (next(_next_serial), anchor)
    return _serials[address][0]


def is_volatile(thing: Any, depth: int = _DEPTH) -> bool | None:
    """Say whether its hash differs between processes. None means that it cannot be told."""
    method = _hash_of(type(thing))
    if method in (str.__hash__, bytes.__hash__, Enum.__hash__):
        return _TEXT_HASH_VARIES and (isinstance(thing, Enum) or bool(thing))
    if thing is None:
        return sys.version_info < (3, 12)
    if isinstance(thing, _NUMBERS):
        return False
    if method is object.__hash__ or method is _counter_hash:
        return True
    if type(thing).__module__.partition(".")[0] in _HASHED_AS_TEXT:
        is_known = hasattr(thing, "isoformat") or isinstance(thing, os.PathLike)
        return _TEXT_HASH_VARIES if is_known else None
    if not depth:
        return None
    if isinstance(thing, (tuple, frozenset)):
        return _any_volatile(thing, depth)
    return _own_hash_is_volatile(thing, depth)


def note_address_hashed(thing: Any, depth: int = _DEPTH) -> None:
    if _hash_of(type(thing)) is object.__hash__:
        note("", "address-hashed", _class_name(type(thing)))
    elif depth and isinstance(thing, (tuple, frozenset)):
        for part in thing:
            note_address_hashed(part, depth - 1)


def canonical(thing: Any, depth: int = _DEPTH) -> str:
    """Describe a value without its hash or address, to sort by."""
    if isinstance(thing, (str, bytes, Enum, *_NUMBERS)) or thing is None:
        return repr(thing)
    if isinstance(thing, os.PathLike):
        return repr(os.fspath(thing))
    if _hash_of(type(thing)) is _counter_hash:
        return f"#{serial(thing):012}"
    if isinstance(thing, type) or (callable(thing) and hasattr(thing, "__qualname__")):
        return f"{thing.__module__}.{thing.__qualname__}"
    if not depth:
        return type(thing).__name__
    if isinstance(thing, (set, frozenset)):
        return f"{{{','.join(sorted(canonical(part, depth - 1) for part in thing))}}}"
    if isinstance(thing, (tuple, list)):
        return f"({','.join(canonical(part, depth - 1) for part in thing)})"
    if values := _fields(thing):
        return type(thing).__name__ + canonical(values, min(depth, 2))
    return type(thing).__name__ if isinstance(thing, dict) else repr(thing).partition(" at 0x")[0]


def disguise(key: str, function: Any, arguments: tuple[Any, ...], value: Any) -> Any:
    """Replace what `id`, `hash`, `getpid` and their kin returned, where no hook reaches them."""
    if function is hash and is_volatile(arguments[0]) is False:
        note(key, "stable")
        return value
    if not isinstance(value, int) and getattr(value, "version", None) not in (1, 6, 7):
        return value
    note_varies((key,), "identity")
    if not PINNED:
        return value
    if function is hash:
        return scramble(salt(key), canonical(arguments[0])) - 2**63
    if function is id:
        return 0x7F00_0000_0000 + scramble(salt(key), serial(arguments[0])) % 2**36 * 16
    if isinstance(value, int):
        owner = process_label() if "pid" in function.__name__ else actor()
        return _NO_SUCH_PID + scramble(salt(key), function.__name__, owner) % _NO_SUCH_PID
    bits = scramble(salt(key), actor(), serial(value))
    return type(value)(int=bits << 64 | bits, version=1)


def _any_volatile(parts: Any, depth: int) -> bool | None:
    answers = {is_volatile(part, depth - 1) for part in parts}
    return True if True in answers else None if None in answers else False


def _own_hash_is_volatile(thing: Any, depth: int) -> bool | None:
    """Work out what a `__hash__` is made of, from the usual ways to write one."""
    values = _fields(thing)
    try:
        whole = hash(thing)
        for guess in (*values, values):
            if getattr(guess, "__hash__", None) and hash(guess) == whole:
                return is_volatile(guess, depth - 1)
    except TypeError:
        return None
    return False if values and _any_volatile(values, depth) is False else None


def _fields(thing: object) -> tuple[Any, ...]:
    slots = [name for cls in type(thing).__mro__ for name in vars(cls).get("__slots__", ())]
    held = [getattr(thing, name, None) for name in slots if not name.startswith("__")]
    return (*getattr(thing, "__dict__", {}).values(), *held)


def _hash_of(cls: type) -> object:
    return cls.__hash__


def _class_name(cls: type) -> str:
    return f"{cls.__module__.replace('__mp_main__', '__main__')}.{cls.__qualname__}"


def _counter_hash(thing: object) -> int:
    return hash((salt(HASHES), serial(thing)))


def _counting(build_class: Function) -> Function:
    """Only classes that were seen in a set: a frozen dataclass refuses a `__hash__`."""
    wanted = set(plan["classes"])

    def build(*args: Any, **kwargs: Any) -> Any:
        cls = build_class(*args, **kwargs)
        if (
            isinstance(cls, type)
            and _hash_of(cls) is object.__hash__
            and _class_name(cls) in wanted
        ):
            type.__setattr__(cls, "__hash__", _counter_hash)
        return cls

    return build


def _jitter_heap() -> None:
    """Without holes in the heap, objects often land in the same order in every run.

    The holes are made in random order too, because the allocator refills the latest first.
    """
    noise = urandom(10_000)
    blocks: list[object] = [bytes(byte >> 1) for byte in noise]
    blocks += [bytes(128 + byte) for byte in noise[:5_000]]  # instances are larger from Python 3.13
    blocks += [(object(), float(byte), (byte,)) for byte in noise[:2_000]]
    order = sorted(range(len(blocks)), key=urandom(len(blocks)).__getitem__)
    for index in order[: len(blocks) // 2]:
        blocks[index] = None
    _jitter.append(blocks)
