"""Watch and pin the generators of numpy and torch."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .actors import actor
from .patching import Function, after_import, replace
from .runtime import PINNED, Keys, credit, flagged, lingering, note_seeded, note_varies, plan
from .streams import entropy_bytes, stream

_issued: set[int] = set()  # the entropy of every unseeded numpy generator
_twins: dict[object, Any] = {}


class _GlobalState:
    def __init__(self, library: str) -> None:
        self.library = library
        self.seeded = False
        self.origin: Keys = ()  # the `seed()` with no seed that came last
        self.drawing_for: object = None

    def pin(self, keys: Keys, seed: Callable[[int], object]) -> None:
        """Move to another site's stream."""
        if PINNED and self.drawing_for != (actor(), keys):
            self.drawing_for = (actor(), keys)
            seed(stream(self.origin + keys, self.library).getrandbits(32))

    def follow_seeding(self, *modules: Any) -> None:
        for path in plan["apis"][f"seed {self.library}"]:
            for module in modules:
                replace(module, path.rpartition(".")[2], self._seeding)

    def _seeding(self, seed: Function) -> Function:
        def seed_watched(*args: Any, **kwargs: Any) -> Any:
            self.seeded = True  # seeding takes numpy's lock, and is not a draw
            result = seed(*args, **kwargs)
            if all(value is None for value in (*args, *kwargs.values())):
                self.seeded, self.drawing_for = False, None
                self.origin = credit("seed", self.library)
            return result

        return seed_watched


class _NumpyLock:
    """Every draw from numpy's global state takes its lock, even one made in compiled code."""

    def __init__(self, lock: Any, generator: Any, state: _GlobalState) -> None:
        self._lock, self._generator, self._state = lock, generator, state

    def __enter__(self) -> None:
        if self._state.seeded:
            note_seeded()
        else:
            self._state.pin(credit("draw", "numpy"), self._generator.seed)
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_torch = _GlobalState("torch")


def install() -> None:
    after_import("numpy.random.bit_generator", lambda bits: replace(bits, "randbits", _entropy))
    after_import("numpy.random", _patch_numpy)
    after_import("torch", _patch_torch)


def numpy_twin(draw: Any) -> Any:
    """For a method of an unseeded generator, return the same method on this site's own stream."""
    generator: Any = getattr(draw, "__self__", None)
    bits: Any = getattr(generator, "_bit_generator", None)
    seeds = getattr(bits, "_seed_seq", None)
    entropy = getattr(seeds, "entropy", None)
    if seeds is None or not isinstance(entropy, int) or entropy not in _issued:
        return draw
    note_varies(keys := flagged("private-draw"), "private-draw", "numpy")
    if not (PINNED and keys):
        return draw
    name = (keys, entropy, seeds.spawn_key)
    if name not in _twins:
        _twins[name] = type(generator)(type(bits)(stream(keys, name[1:]).getrandbits(128)))
    return getattr(_twins[name], draw.__name__)


def watching_torch(call: Function) -> Function:
    """Torch offers no hook, so its state is compared before and after a flagged call."""
    generator = getattr(sys.modules.get("torch"), "default_generator", None)
    if generator is None:
        return call

    def watched(*args: Any, **kwargs: Any) -> Any:
        outside = generator.get_state()
        if not _torch.seeded:
            _torch.drawing_for = None
            _torch.pin(flagged("draw"), generator.manual_seed)
        before = generator.get_state()
        try:
            return call(*args, **kwargs)
        finally:
            if not before.equal(generator.get_state()):
                if _torch.seeded:
                    note_seeded()
                else:
                    credit("draw", "torch")
            if PINNED and not _torch.seeded:
                generator.set_state(outside)

    return watched


def _patch_numpy(random: Any) -> None:
    generator, state = random.mtrand._rand, _GlobalState("numpy")
    bits = generator._bit_generator
    lock = _NumpyLock(bits.lock, generator, state)
    state.seeded = True  # `__init__` takes the lock
    generator.__init__(SimpleNamespace(capsule=bits.capsule, lock=lock))
    generator._bit_generator, state.seeded = bits, False
    state.follow_seeding(random, random.mtrand)


def _entropy(_randbits: Function) -> Function:
    def draw(bits: int) -> int:
        if not hasattr(sys.modules.get("numpy.random.mtrand"), "_rand"):  # the global state's
            return int.from_bytes(entropy_bytes((), bits // 8), "little")
        keys = credit("seed", "numpy")
        lingering.pop("seed", None)
        entropy = int.from_bytes(entropy_bytes(keys, bits // 8), "little")
        _issued.add(entropy)
        return entropy

    return draw


def _patch_torch(torch: Any) -> None:
    # Draws outside flagged calls cannot be seen, so the line that imports torch answers for them.
    _torch.pin(credit("seed", "torch"), torch.default_generator.manual_seed)
    _torch.follow_seeding(torch, torch.random)
