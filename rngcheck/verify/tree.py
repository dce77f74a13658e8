"""List the files that a run could change, with enough about each to see that it did."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import glob
from typing import Literal, NamedTuple

# Tools own these, and rebuild them.
_TOOL_FOLDERS = {
    *(".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".tox", ".nox", ".hypothesis"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".rngcheck_cache", ".idea"),
}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Entry(NamedTuple):
    kind: Literal["file", "folder", "link"]
    mode: int
    size: int = 0
    mtime_ns: int = 0
    ctime_ns: int = 0  # a program can put the mtime back, and cannot put this back
    target: str = ""


class Scope(NamedTuple):
    folder: str
    outputs: tuple[str, ...]  # globs, which may reach outside the folder
    ignore: tuple[str, ...]  # globs
    skip: Collection[str]  # paths

    def scan(self) -> dict[str, Entry]:
        """Links are followed, so every path in the result is a real one."""
        found: dict[str, Entry] = {}
        pending = [self.folder, *self.declared()]
        while pending:
            path = pending.pop()
            if path in found or self._is_left_out(path) or not (entry := describe(path)):
                continue
            found[path] = entry
            if entry.kind == "link":
                pending += [os.path.realpath(path)] if _is_worth_following(path) else []
            elif entry.kind == "folder":
                with suppress(OSError):
                    names = sorted(set(os.listdir(path)) - _TOOL_FOLDERS)
                    pending += [p for n in names if not _is_environment(p := os.path.join(path, n))]
        return found

    def declared(self) -> list[str]:
        return [os.path.realpath(path) for pattern in self.outputs for path in matches(pattern)]

    def _is_left_out(self, path: str) -> bool:
        return path in self.skip or any(fnmatchcase(path, pattern) for pattern in self.ignore)


def matches(pattern: str) -> list[str]:
    return sorted(glob(pattern, recursive=True))


def describe(path: str) -> Entry | None:
    """Return None for what is missing, and for sockets, pipes and devices."""
    try:
        status = os.lstat(path)
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISREG(status.st_mode):
            return Entry("file", mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if stat.S_ISLNK(status.st_mode):
            return Entry("link", 0, target=os.readlink(path))
    except OSError:
        return None
    return Entry("folder", mode) if stat.S_ISDIR(status.st_mode) else None


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def our_own_logs() -> set[str]:
    """Return the files that this command's output is going to, through `>` or `| tee`."""
    return {os.path.realpath(link) for link in _output_descriptors()}


def _output_descriptors() -> Iterator[str]:
    yield from ("/dev/fd/1", "/dev/fd/2")
    if sys.platform == "darwin":
        import fcntl

        for descriptor in (1, 2):
            with suppress(OSError):
                yield os.fsdecode(
                    fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")
                )
    pipes = {_link(f"/proc/self/fd/{descriptor}") for descriptor in (1, 2)}
    for process in matches("/proc/[0-9]*"):
        if (stdin := _link(f"{process}/fd/0")) in pipes and stdin.startswith("pipe:"):
            with suppress(OSError):
                links = matches(f"{process}/fd/*")
                yield from [link for link in links if os.lstat(link).st_mode & stat.S_IWUSR]


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def _is_environment(path: str) -> bool:
    marks = (os.path.join(path, mark) for mark in _ENVIRONMENT_MARKS)
    return os.path.isdir(path) and any(map(os.path.exists, marks))


def _is_worth_following(link: str) -> bool:
    """A link to a folder above would bring in everything beside the project."""
    return not is_within(link, os.path.realpath(link))
