"""This process's plan, its notes, and which sites a source of variation is credited to."""

from __future__ import annotations

import json
import os
import sys
from _thread import _local
from contextlib import suppress
from types import FrameType
from zlib import crc32

from .protocol import (
    ANSWERS_FOR,
    NOTES_SUFFIX,
    PLAN_VARIABLE,
    RECORDS_VARIABLE,
    Fact,
    Plan,
    Source,
    unflagged_key,
)

with open(os.environ[PLAN_VARIABLE], encoding="utf-8") as _file:
    plan: Plan = json.load(_file)

RECORDS = os.environ[RECORDS_VARIABLE]
PINNED = plan["mode"] == "pinned"
KINDS = {site["key"]: site["kind"] for sites in plan["files"].values() for site in sites}

IDENTITIES = {path.rpartition(".")[2] for path in plan["apis"]["identity"]}

Keys = tuple[str, ...]

_SHIM_FOLDER = os.path.dirname(__file__)
_PROJECT = tuple(os.path.join(folder, "") for folder in plan["project"])
_LIBRARY_FOLDERS = (_SHIM_FOLDER, os.path.join(os.path.dirname(os.__file__), ""))
_SCRIPTS = os.path.join(os.path.realpath(sys.prefix), "bin", "")


class _Active(_local):
    sites: Keys = ()  # the flagged calls that this thread is inside, outermost first
    callers: Keys = ()  # the same for calls in step() that lead to a helper's draw


active = _Active()
# Sites that answer for what happens after they return, such as `if seed:` given 0.
lingering: dict[Source, Keys] = {}

_noted: set[tuple[str, Fact, object]] = set()
_project_paths: dict[str, str] = {}
_encode = json.JSONEncoder().encode  # the program may mock json.dumps, or os.write
_open, _write, _close, _getpid = os.open, os.write, os.close, os.getpid


def append(name: str, data: bytes) -> None:
    """Write at once and keep nothing open, so that it survives os._exit and closerange."""
    with suppress(OSError):
        file = _open(f"{RECORDS}/{name}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            _write(file, data)
        finally:
            _close(file)


def note(key: str, fact: Fact, detail: object = None) -> None:
    if (key, fact, detail) not in _noted:
        _noted.add((key, fact, detail))
        append(f"{_getpid()}{NOTES_SUFFIX}", f"{_encode([key, fact, detail])}\n".encode())


def salt(key: str) -> int:
    return plan["salts"].get(key, plan["stress"])


def scramble(*parts: object) -> int:
    """Return 64 bits that depend on the parts alone, whatever the hash seed."""
    data = ascii(parts).encode()
    mixed = (crc32(data) << 32 | crc32(data[::-1])) * 0x9E3779B97F4A7C15 % 2**64
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 % 2**64


def is_library(path: str) -> bool:
    return path.startswith(_LIBRARY_FOLDERS) or "/site-packages" in path or "/dist-packages" in path


def project_path(filename: str) -> str:
    """Return the real path of a file of the user's, and "" for any other."""
    if filename not in _project_paths:
        # Resolving the links of every library module would cost more than all the probes.
        is_foreign = filename.startswith("<") or is_library(filename)
        may_matter = not is_foreign or filename in plan["files"]
        path = os.path.realpath(filename) if may_matter else ""
        own = path.startswith(_PROJECT) and not (is_library(path) or path.startswith(_SCRIPTS))
        _project_paths[filename] = path if own or path in plan["files"] else ""
    return _project_paths[filename]


def caller() -> FrameType | None:
    """Return the innermost frame that is not the shim's."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith(_SHIM_FOLDER):
        frame = frame.f_back
    return frame


def project_frame() -> tuple[FrameType | None, bool]:
    """Return the user's innermost frame, and whether it is importing the code that runs now."""
    frame: FrameType | None = sys._getframe(1)
    importing = False
    while frame and not project_path(filename := frame.f_code.co_filename):
        importing = importing or filename.startswith("<frozen importlib")
        frame = frame.f_back
    return frame, importing


def flagged(source: Source) -> Keys:
    keys = tuple(key for key in active.sites if source in ANSWERS_FOR[KINDS[key]])
    return keys + lingering.get(source, ())


def credit(source: Source, library: str = "") -> Keys:
    """Return the flagged sites that answer for a source, else the user's nearest line."""
    keys = flagged(source)
    if not keys and (frame := project_frame()[0]):
        keys = (unflagged_key(source, project_path(frame.f_code.co_filename), frame.f_lineno),)
    note_varies(keys, source, library)
    return keys


def note_varies(keys: Keys, source: Source, library: str = "") -> None:
    for key in keys:
        note(key, "varies", (source, library))


def note_seeded() -> None:
    for key in active.sites:
        note(key, "seeded")
