"""A copy of the user's files, kept on disk until they are back as they were."""

from __future__ import annotations

import filecmp
import json
import os
import shutil
from contextlib import suppress
from typing import NamedTuple

from rngcheck.errors import UsageError
from rngcheck.report.places import shown_path
from rngcheck.verify.records import saved_files
from rngcheck.verify.tree import Entry, Scope, describe, is_within

MEGABYTE = 10**6
_MANIFEST = "manifest.json"


class Changes(NamedTuple):
    """What a run did to the files."""

    written: dict[str, str]  # each path, and where its new contents are now
    other: dict[str, str]  # each deleted path or new link, and what happened to it
    outside: list[str]  # written by the run's Python code, beyond the scope


class Snapshot:
    def __init__(self, store: str, scope: Scope, entries: dict[str, Entry]) -> None:
        self.store, self.scope, self.entries = store, scope, entries
        self._numbers = {path: number for number, path in enumerate(entries)}

    @classmethod
    def take(cls, store: str, scope: Scope, most_mb: float) -> Snapshot:
        snapshot = cls(store, scope, scope.scan())
        _check_size(snapshot.entries, scope.folder, most_mb)
        shutil.rmtree(store, ignore_errors=True)  # copies with no manifest were never needed
        os.makedirs(store, 0o700)
        for path, entry in snapshot.entries.items():
            if entry.kind == "file" and os.access(path, os.R_OK):
                shutil.copyfile(path, snapshot.copy_of(path))
        draft = os.path.join(store, "draft")
        with open(draft, "w", encoding="utf-8") as file:
            json.dump([scope._replace(skip=sorted(scope.skip)), snapshot.entries], file)
        os.rename(draft, os.path.join(store, _MANIFEST))
        return snapshot

    @classmethod
    def left_in(cls, store: str) -> Snapshot | None:
        try:
            with open(os.path.join(store, _MANIFEST), encoding="utf-8") as file:
                scope, entries = json.load(file)
        except FileNotFoundError:
            return None
        return cls(store, Scope(*scope), {path: Entry(*entry) for path, entry in entries.items()})

    def copy_of(self, path: str) -> str:
        return os.path.join(self.store, str(self._numbers[path]))

    def roots(self) -> list[str]:
        return [path for path in self.entries if os.path.dirname(path) not in self.entries]

    def growth(self) -> int:
        now, nothing = self.scope.scan(), Entry("file", 0)
        return sum(max(0, e.size - self.entries.get(p, nothing).size) for p, e in now.items())

    def restore(self, keep_in: str, records: str, *, leave_new: bool = False) -> Changes:
        """Put everything back. Nothing is deleted: what is in the way goes to `keep_in`."""
        now, changes = self.scope.scan(), Changes({}, {}, [])
        roots, declared = self.roots(), self.scope.declared()
        taken_ns = os.stat(os.path.join(self.store, _MANIFEST)).st_mtime_ns
        self._restore_outside(keep_in, records, [*roots, *declared], changes)
        for path in sorted(now, reverse=True):  # a folder's contents come before it
            entry, before = now[path], self.entries.get(path)
            # A new link may lead to files that were there all along.
            is_recent = entry.kind == "folder" or entry.ctime_ns >= taken_ns
            may_be_new = [*roots, *declared] if is_recent else roots
            is_ours = before or any(is_within(path, root) for root in may_be_new)
            if entry != before and is_ours and (before or not leave_new):
                self._set_aside(path, entry, before, keep_in, changes)
        for path, before in sorted(self.entries.items()):
            if now.get(path) != before and (current := describe(path)) != before:
                if not current and before.kind == "file":
                    changes.other[path] = "deleted"
                self._put_back(path, before)
        return changes

    def discard(self) -> None:
        os.remove(os.path.join(self.store, _MANIFEST))
        shutil.rmtree(self.store)

    def name_of(self, path: str) -> str:
        if is_within(path, self.scope.folder):
            return os.path.relpath(path, self.scope.folder)
        return os.path.join("_outside", path.lstrip(os.sep))

    def _set_aside(
        self, path: str, entry: Entry, before: Entry | None, keep_in: str, changes: Changes
    ) -> None:
        same_kind = before is not None and before.kind == entry.kind
        if entry.kind == "folder" and same_kind:
            return
        if entry.kind == "folder":
            shutil.rmtree(os.path.join(path, "__pycache__"), ignore_errors=True)
            with suppress(OSError):  # it stays if it holds something that is ignored
                os.rmdir(path)
        elif entry.kind == "link":
            changes.other[path] = f"link to {entry.target}"
            os.remove(path)
        elif same_kind:
            changes.written[path] = shutil.copy2(path, self.spot(keep_in, path))
        else:
            changes.written[path] = shutil.move(path, self.spot(keep_in, path))

    def spot(self, keep_in: str, path: str) -> str:
        spot = os.path.join(keep_in, self.name_of(path))
        os.makedirs(os.path.dirname(spot), exist_ok=True)
        while os.path.lexists(spot):
            spot += "~"
        return spot

    def _put_back(self, path: str, before: Entry) -> None:
        if before.kind == "link":
            os.symlink(before.target, path)
        elif before.kind == "folder":
            os.makedirs(path, exist_ok=True)
            os.chmod(path, before.mode)
        elif os.path.exists(self.copy_of(path)):
            rewrite(path, self.copy_of(path), before.mode, before.mtime_ns)
            self.entries[path] = describe(path) or before

    def _restore_outside(
        self, keep_in: str, records: str, roots: list[str], changes: Changes
    ) -> None:
        for path, copy, mode, mtime_ns in saved_files(records):
            declared = any(is_within(path, root) for root in roots)
            entry = describe(path)
            if declared or (entry and entry.kind != "file") or not (entry or copy):
                continue
            changes.outside.append(path)
            if entry:
                (shutil.copy2 if copy else shutil.move)(path, self.spot(keep_in, path))
            if copy:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                rewrite(path, copy, mode, mtime_ns)


def rewrite(path: str, copy: str, mode: int, mtime_ns: int) -> None:
    """Write in place, so that the owner, hard links and open editors keep the same file."""
    filecmp.clear_cache()
    if not (os.path.exists(path) and filecmp.cmp(copy, path, shallow=False)):
        if os.path.exists(path) and not os.access(path, os.W_OK):
            os.chmod(path, 0o600)
        shutil.copyfile(copy, path)
    with suppress(PermissionError):  # someone else's file, which anyone may write
        os.chmod(path, mode)
        os.utime(path, ns=(os.stat(path).st_atime_ns, mtime_ns))


def _check_size(entries: dict[str, Entry], folder: str, most_mb: float) -> None:
    total = sum(entry.size for entry in entries.values())
    if total > most_mb * MEGABYTE:
        largest = max(entries, key=lambda path: entries[path].size)
        raise UsageError(
            f"{folder} holds {total / MEGABYTE:,.0f} MB, too much to save before the runs "
            f"(the largest file is {shown_path(largest)}); in [tool.rngcheck.verify], list what "
            "the program never writes under `ignore`, or raise `max-backup-mb`"
        )
