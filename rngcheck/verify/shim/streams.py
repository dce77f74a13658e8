"""A stream of pinned entropy for each site, so that no site can shift another's values."""

from __future__ import annotations

from _random import Random
from posix import urandom

from .actors import actor
from .runtime import PINNED, Keys, plan, salt

_streams: dict[tuple[str, Keys, object], Random] = {}


def stream(keys: Keys, purpose: object) -> Random:
    name = (actor(), keys, purpose)
    if name not in _streams:
        text = ascii((plan["nonce"], name, [salt(key) for key in keys]))
        _streams[name] = Random(int.from_bytes(text.encode(), "little"))
    return _streams[name]


def entropy_bytes(keys: Keys, size: int) -> bytes:
    if not PINNED:
        return urandom(size)
    return stream(keys, "bytes").getrandbits(size * 8).to_bytes(size, "little")
