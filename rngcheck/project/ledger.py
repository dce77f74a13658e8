"""What is known about a project's files, and which of it survives a change on disk."""

from __future__ import annotations

import os
import time

# Size, times and inode. A digest follows while the times are too recent to be trusted.
Stamp = tuple[int, ...]
ABSENT: Stamp = ()
_FOLDER: Stamp = (0,)
_COARSEST_TICK_NS = 2_000_000_000


def stamp_of(path: str) -> Stamp:
    stamp = _status(path)
    now = time.time_ns()  # rngcheck: ignore[RNG005] decides only how a file is compared
    if len(stamp) > 1 and now - stamp[1] < _COARSEST_TICK_NS:
        return (*stamp, _digest(path))
    return stamp


def _status(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ABSENT
    if path.endswith(os.sep):
        return _FOLDER
    return (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def _digest(path: str) -> int:
    import zlib

    try:
        with open(path, "rb") as file:
            return zlib.crc32(file.read())
    except OSError:
        return -1


def _is_current(path: str, stamp: Stamp) -> bool:
    return _status(path) == stamp[:4] and (len(stamp) < 5 or _digest(path) == stamp[4])


class Ledger:
    def __init__(self) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.asked: dict[str, set[str]] = {}  # a module -> the paths it tried, found or not
        self.outlines: dict[str, bytes] = {}
        self.findings: dict[str, bytes] = {}

    def absorb(self, other: Ledger) -> None:
        for path, stamp in other.stamps.items():
            # Two processes that saw different files leave a stamp that matches neither.
            agreed = self.stamps.get(path, stamp)[:4] == stamp[:4]
            self.stamps[path] = stamp if agreed else (-1, -1)
        for asker, paths in other.asked.items():
            self.asked.setdefault(asker, set()).update(paths)
        self.outlines.update(other.outlines)
        self.findings.update(other.findings)

    def forget_changes(self) -> None:
        """Drop what is known of changed files, and the findings of all that reach them."""
        stale = [path for path, stamp in self.stamps.items() if not _is_current(path, stamp)]
        if not stale:
            return
        askers: dict[str, list[str]] = {}
        for asker, paths in self.asked.items():
            for path in paths:
                askers.setdefault(path, []).append(asker)
        for path in stale:
            del self.stamps[path]
            self.outlines.pop(path, None)
            self.asked.pop(path, None)
        while stale:
            path = stale.pop()
            self.findings.pop(path, None)
            stale += askers.pop(path, ())
