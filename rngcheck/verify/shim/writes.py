"""Say which files the program writes, and save those that rngcheck's snapshot does not hold.

Audit events fire before the change, so the copy is of the file as it was.
"""

from __future__ import annotations

import os
import sys
from posix import lstat
from stat import S_ISREG
from typing import Any

from .runtime import RECORDS, is_library, note, plan, scramble

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHUNK = 1 << 20
_WATCHED = tuple(os.path.join(path, "") for path in plan["watched"])
_FLAGGED_NAMES = tuple(os.path.basename(path) for path in plan["files"])
_CACHES = ("~/.cache", "~/Library/Caches", os.environ.get("XDG_CACHE_HOME") or "~/.cache")
_LEFT_ALONE = tuple(
    os.path.join(os.path.realpath(os.path.expanduser(folder)), "")
    for folder in ("/dev", "/proc", "/sys", RECORDS, os.environ.get("TMPDIR", RECORDS), *_CACHES)
)

_seen: set[str] = set()


def on_open(path: Any, _mode: object, flags: int) -> None:
    if isinstance(path, int):
        return
    if flags & _WRITING:
        _before_change(os.path.realpath(os.fsdecode(path)))
    elif (name := os.fsdecode(path)).endswith(_FLAGGED_NAMES):
        note("", "read", os.path.realpath(name))


def on_remove(path: Any, folder: int | None) -> None:
    _before_change(_entry(path, folder))


def on_rename(source: Any, target: Any, source_folder: int, target_folder: int) -> None:
    _before_change(_entry(source, source_folder))
    _before_change(_entry(target, target_folder))


def on_truncate(path: Any, _length: int) -> None:
    on_open(path, None, os.O_TRUNC)


def on_database(path: Any) -> None:
    if path and os.fsdecode(path) != ":memory:" and not os.fsdecode(path).startswith("file:"):
        on_open(path, None, os.O_RDWR)


def _entry(path: Any, folder: int | None) -> str:
    """Return the real path of a name itself, not of what it links to."""
    base = "" if folder in (None, -1) else f"/dev/fd/{folder}"
    parent, name = os.path.split(os.path.join(base, os.fsdecode(path)))
    return os.path.join(os.path.realpath(parent), name)


def _before_change(path: str) -> None:
    if path in _seen:
        return
    _seen.add(path)
    if f"{path}{os.sep}".startswith(_WATCHED):
        note("", "wrote", path)
    elif not (path.startswith(_LEFT_ALONE) or is_library(path) or "__pycache__" in path):
        try:
            _save(path)
        except OSError as error:  # such as a file that may be written and not read
            print(f"rngcheck: cannot save {path!r}: {error.strerror}", file=sys.stderr)


def _save(path: str) -> None:
    copy = f"{scramble(path):x}.saved"
    try:
        os.mkdir(f"{RECORDS}/{copy}.claim")
    except FileExistsError:  # another process of this run came first
        return
    try:
        before = lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        note("", "saved", (path, None, 0, 0))
        return
    if S_ISREG(before.st_mode):
        with open(path, "rb") as original, open(f"{RECORDS}/{copy}", "wb") as saved:
            while chunk := original.read(_CHUNK):
                saved.write(chunk)
        note("", "saved", (path, copy, before.st_mode, before.st_mtime_ns))
