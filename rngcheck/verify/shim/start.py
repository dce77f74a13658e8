"""Install every hook, then check in."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from typing import Any

from . import (
    actors,
    array_random,
    clocks,
    crashes,
    entropy,
    identity,
    loading,
    ordering,
    probes,
    stdlib_random,
    writes,
)
from .patching import after_import
from .protocol import PROBES
from .runtime import note

_AUDITED: dict[str, Callable[..., None]] = {
    "open": writes.on_open,
    "os.remove": writes.on_remove,
    "os.rename": writes.on_rename,
    "os.truncate": writes.on_truncate,
    "sqlite3.connect": writes.on_database,
    "sys.excepthook": crashes.on_uncaught,
    "os.kill": crashes.on_signal,
    "os.killpg": crashes.on_signal,
}


def start() -> None:
    setattr(builtins, PROBES, probes)
    for part in (actors, clocks, entropy, stdlib_random, array_random, ordering, identity):
        part.install()
    crashes.install()
    loading.install()
    after_import("_pytest", lambda _: note("", "pytest"))
    sys.addaudithook(_audit)
    note("", "started")


def _audit(event: str, arguments: tuple[Any, ...], audited: Any = _AUDITED) -> None:
    if event in audited:
        audited[event](*arguments)
