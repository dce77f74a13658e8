"""What is known about a project's files, and which of it survives a change on disk."""

from __future__ import annotations

import marshal
import os
import time
import zlib
from collections.abc import Iterable
from typing import Any

from rngcheck.project.reliance import EVERY_FILE, Mask

# Size, times and inode. A digest follows while the times are too recent to be trusted.
Stamp = tuple[int, ...]
ABSENT: Stamp = ()
_FOLDER: Stamp = (0,)
_DISPUTED: Stamp = (-1, -1)
_SHARED_BITS = 256
_COARSEST_TICK_NS = 2_000_000_000
# Questions about one module's code, each with its answer and the files that the answer rests on.
Answers = dict[Any, tuple[Any, Mask]]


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


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _digest(path: str) -> int:
    if os.path.isdir(path):
        return zlib.crc32(os.fsencode(os.sep.join(names_in(path))))
    try:
        with open(path, "rb") as file:
            return zlib.crc32(file.read())
    except OSError:
        return -1


def _is_current(path: str, stamp: Stamp) -> bool:
    return _status(path) == stamp[:4] and (len(stamp) < 5 or _digest(path) == stamp[4])


class Ledger:
    def __init__(self) -> None:
        self.stamps: dict[str, Stamp] = {}  # of every path that was tried, found or not
        self.bits: dict[str, int] = {}
        self.outlines: dict[str, bytes] = {}
        self.findings: dict[str, tuple[bytes, Mask]] = {}
        # Answers stay packed until they are needed, beside the files that changed meanwhile.
        self.packed_answers: dict[str, tuple[bytes, Mask]] = {}
        self.new_answers: dict[str, Answers] = {}

    def give_bits(self, paths: Iterable[str]) -> None:
        """Give a bit of its own to each path on which nothing rests yet."""
        for path in paths:
            if path not in self.stamps:
                self.bits.setdefault(path, _SHARED_BITS + len(self.bits))

    def mask_of(self, path: str) -> Mask:
        """Files that were only imported share bits. That costs work, but keeps nothing stale."""
        return 1 << (self.bits.get(path) or zlib.crc32(os.fsencode(path)) % _SHARED_BITS)

    def absorb(self, other: Ledger) -> None:
        for path, stamp in other.stamps.items():
            # Two processes that saw different files leave a stamp that matches neither.
            agreed = self.stamps.get(path, stamp)[:4] == stamp[:4]
            self.stamps[path] = stamp if agreed else _DISPUTED
        for path, answers in other.new_answers.items():
            self.new_answers.setdefault(path, {}).update(answers)
        self.outlines.update(other.outlines)
        self.findings.update(other.findings)

    def answers(self, path: str, distrusted: Mask = 0) -> Answers:
        if path not in self.packed_answers:
            return {}
        packed, changed = self.packed_answers[path]
        answers: Answers = marshal.loads(zlib.decompress(packed))
        changed |= distrusted
        return {question: entry for question, entry in answers.items() if not entry[1] & changed}

    def pack_answers(self) -> None:
        for path, answers in self.new_answers.items():
            packed = zlib.compress(marshal.dumps(self.answers(path) | answers), level=1)
            self.packed_answers[path] = (packed, 0)
        self.new_answers = {}

    def affected_by(self, path: str) -> Mask:
        """Nothing records who looked for an absent file, so its coming affects everything."""
        return EVERY_FILE if self.stamps.get(path) in (ABSENT, _DISPUTED) else self.mask_of(path)

    def forget_changes(self) -> None:
        """Drop what is known of changed files, and all that rests on them."""
        changed = 0
        for path in [path for path, stamp in self.stamps.items() if not _is_current(path, stamp)]:
            changed |= self.affected_by(path)
            del self.stamps[path]
            self.outlines.pop(path, None)
            self.packed_answers.pop(path, None)
        if changed:
            findings, answers = self.findings.items(), self.packed_answers.items()
            self.findings = {path: entry for path, entry in findings if not entry[1] & changed}
            self.packed_answers = {path: (packed, was | changed) for path, (packed, was) in answers}
