"""Watch and pin the `random` module. Seeded generators are left exactly as they are."""

from __future__ import annotations

import os
from _random import Random as Twister
from typing import Any

from .actors import actor
from .patching import Function, after_import, replace, replace_method
from .protocol import FORWARD, REVERSED
from .runtime import (
    PINNED,
    Keys,
    credit,
    flagged,
    lingering,
    note_seeded,
    note_varies,
    project_frame,
    salt,
)
from .streams import stream

_WATCH = "_rngcheck_watch"
_WATCHED_METHODS = ("random", "getrandbits", "_randbelow")  # every draw goes through these
_TAIL = 0.02  # the share of the range, at either end, that a stressed first draw falls in
# By salt. The search's odd rounds get both ends, and so do its even ones.
_TAIL_STARTS = {REVERSED: 0, FORWARD: 1 - _TAIL, 3: 1 - _TAIL, 4: 0, 5: 0}

_unseeded_states: set[int] = set()
_stressed: set[tuple[str, Keys]] = set()


class _Watch:
    """Stands in front of one unseeded generator's three primitive methods."""

    def __init__(self, generator: Any, origin: Keys, shared: bool) -> None:
        self.generator = generator
        self.origin = origin  # the sites that left it unseeded
        self.shared = shared  # global state, whose draws are to blame more than its origin
        self.identity = stream(origin, "seed").getrandbits(128) if PINNED and origin else 0
        self.rewindable = False
        if PINNED:
            Twister.seed(generator, self.identity)

    def _source(self) -> tuple[Any, int]:
        """Return what to draw from, and the salt to stress the draw with, if any."""
        if self.shared:
            keys = credit("draw", "random")
        else:
            note_varies(keys := flagged("private-draw"), "private-draw", "random")
        stress = 0
        blamed = self.origin + keys
        if (actor(), blamed) not in _stressed and not self.rewindable:
            _stressed.add((actor(), blamed))
            stress = max(map(salt, blamed), default=0)
        return stream(keys, self.identity) if PINNED and keys else self.generator, stress

    def fraction(self) -> float:
        source, stress = self._source()
        return _towards_an_end(Twister.random(source), stress)

    def random(self) -> Any:
        method = type(self.generator).random
        if method is Twister.random:
            return self.fraction()
        # The program has patched the class, as with mock.patch("random.Random.random").
        return method(self.generator) if hasattr(method, "__get__") else method()

    def getrandbits(self, bits: int) -> int:
        return Twister.getrandbits(self._source()[0], bits)

    def _randbelow(self, limit: int) -> int:
        source, stress = self._source()
        if stress in _TAIL_STARTS and limit < 2**53:
            return min(int(limit * _towards_an_end(Twister.random(source), stress)), limit - 1)
        drawn = Twister.getrandbits(source, limit.bit_length())
        while drawn >= limit > 0:
            drawn = Twister.getrandbits(source, limit.bit_length())
        return drawn


def install() -> None:
    after_import("random", _patch)


def _towards_an_end(fraction: float, stress: int) -> float:
    """One low and one high first draw keep a tossed coin from agreeing with itself by luck."""
    return _TAIL_STARTS[stress] + fraction * _TAIL if stress in _TAIL_STARTS else fraction


def _patch(random: Any) -> None:
    shared = random._inst

    def watch(generator: Any, origin: Keys, is_shared: bool) -> None:
        own = vars(generator)
        own[_WATCH] = watcher = _Watch(generator, origin, is_shared)
        subclasses = type(generator).__mro__[: type(generator).__mro__.index(random.Random)]
        if not any(name in vars(cls) for cls in subclasses for name in _WATCHED_METHODS):
            own.update({name: getattr(watcher, name) for name in _WATCHED_METHODS})

    def seeding(seed: Function) -> Function:
        def seed_watched(generator: Any, a: Any = None, *args: Any, **kwargs: Any) -> None:
            seed(generator, a, *args, **kwargs)
            if a is not None:
                note_seeded()
                _unwatch(generator)
            elif generator is not shared and not flagged("seed") and project_frame()[1]:
                watch(generator, (), True)  # a library's own global generator
            else:
                watch(generator, credit("seed", "random"), generator is shared)
                lingering.pop("seed", None)

        return seed_watched

    replace_method(random.Random, "seed", seeding)
    replace_method(random.Random, "getstate", _saving)
    replace_method(random.Random, "setstate", _restoring)
    for name in ("seed", "getstate", "setstate"):
        setattr(random, name, getattr(shared, name))
    replace(random, "random", lambda real: _global_draw(shared, real, "fraction"))
    replace(random, "getrandbits", lambda real: _global_draw(shared, real, "getrandbits"))
    watch(shared, (), True)
    os.register_at_fork(after_in_child=lambda: watch(shared, (), True))


def _global_draw(shared: Any, real: Function, method: str) -> Function:
    own = vars(shared)

    def draw(*args: Any) -> Any:
        return getattr(own[_WATCH], method)(*args) if _WATCH in own else real(*args)

    return draw


def _unwatch(generator: Any) -> None:
    own = vars(generator)
    if watcher := own.pop(_WATCH, None):
        for name in _WATCHED_METHODS:
            if getattr(own.get(name), "__self__", None) is watcher:
                del own[name]


def _saving(getstate: Function) -> Function:
    def save(generator: Any) -> Any:
        state = getstate(generator)
        if watcher := vars(generator).get(_WATCH):
            watcher.rewindable = True  # a stressed draw would not repeat after setstate
            _unseeded_states.add(hash(state[1]))
        return state

    return save


def _restoring(setstate: Function) -> Function:
    def restore(generator: Any, state: Any) -> None:
        setstate(generator, state)
        if hash(tuple(state[1])) not in _unseeded_states:
            _unwatch(generator)
            return
        if _WATCH not in vars(generator):
            generator.seed()
            setstate(generator, state)
        vars(generator)[_WATCH].rewindable = True

    return restore
