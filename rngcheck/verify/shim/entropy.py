"""Watch and pin the operating system's entropy. Secrets stay real unless the user says so."""

from __future__ import annotations

import os
from typing import Any

from .patching import Function, after_import, replace
from .runtime import caller, credit, flagged, note, note_varies, plan
from .streams import entropy_bytes

ORIGIN = "_rngcheck_origin"  # on a SystemRandom: the flagged site that made it


def install() -> None:
    replace(os, "urandom", _public)
    replace(os, "getrandom", _public)
    after_import("random", lambda random: replace(random, "_urandom", _secret))


def _public(real: Function) -> Function:
    def draw(size: int, *args: Any, **kwargs: Any) -> Any:
        frame = caller()
        # Its keys authenticate connections, and a negative size must raise as usual.
        if size < 0 or (frame and "multiprocessing." in frame.f_globals.get("__name__", "")):
            return real(size, *args, **kwargs)
        return entropy_bytes(credit("bytes"), size)

    return draw


def _secret(urandom: Function) -> Function:
    real = getattr(urandom, "__wrapped__", urandom)

    def draw(size: int) -> Any:
        frame = caller()
        made_at = getattr(frame and frame.f_locals.get("self"), ORIGIN, ())
        keys = made_at + flagged("private-draw") if made_at else credit("bytes")
        note_varies(keys, "bytes")
        if plan["pin_secrets"] and size >= 0:
            return entropy_bytes(keys, size)
        for key in keys:
            note(key, "secret")
        return real(size)

    return draw
