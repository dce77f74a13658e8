"""Find the files to check below the paths that the user gave."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rngcheck.errors import SourceError, UsageError
from rngcheck.project.patterns import Patterns
from rngcheck.project.source import NOTEBOOK_SUFFIX, read_bytes

if TYPE_CHECKING:
    from rngcheck.config import Config

_SUFFIXES = (".py", ".pyw", NOTEBOOK_SUFFIX)
# A virtual environment is known by its contents: a folder called `env` may well be the user's.
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_TOOL_FOLDERS = {
    *(".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".venv", ".direnv", ".pixi"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".rngcheck_cache", ".ipynb_checkpoints"),
    *("__pycache__", "__pypackages__", "node_modules", "site-packages"),
}


class Discovery:
    def __init__(self, config: Config, *, force_exclude: bool) -> None:
        self._config = config
        self._force_exclude = force_exclude
        self._files: set[str] = set()
        self._links: set[str] = set()
        self.errors: dict[str, str] = {}

    def find(self, paths: Sequence[str]) -> list[str]:
        """Return absolute paths, sorted. What cannot be listed is recorded in `errors`."""
        for path in map(os.path.abspath, paths):
            try:
                self._add_named(path)
            except OSError as error:
                self.errors[path] = error.strerror or str(error)
        return sorted(self._files | self._links_to_other_files())

    def is_excluded(self, path: str) -> bool:
        """Tell whether a path that the user named is to be skipped all the same."""
        return self._force_exclude and self._config.excludes(path)

    def _add_named(self, path: str) -> None:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            if not self.is_excluded(os.path.join(path, "")):
                self._walk(path)
        elif not stat.S_ISREG(mode):
            self.errors[path] = "not a regular file"
        elif not self.is_excluded(path):
            (self._links if os.path.islink(path) else self._files).add(path)

    def _walk(self, top: str) -> None:
        inherited = [patterns for above in _above(top) for patterns in self._gitignore(above)]
        pending = [(top, inherited, self._config.for_folder(top).exclude)]
        while pending:
            folder, gitignores, exclude = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self.errors[folder] = error.strerror or str(error)
                continue
            if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
                continue
            if ".git" in entries:
                gitignores = []
            if ".gitignore" in entries:
                gitignores = [*self._gitignore(folder), *gitignores]
            if "pyproject.toml" in entries and folder != top:
                try:
                    exclude = self._config.for_folder(folder).exclude
                except UsageError as error:
                    self.errors[folder] = f"not checked: {error}"
                    continue
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    path = entry.path + os.sep
                    if name not in _TOOL_FOLDERS and not _is_skipped(path, gitignores, exclude):
                        pending.append((entry.path, gitignores, exclude))
                elif name.endswith(_SUFFIXES) and not _is_skipped(entry.path, gitignores, exclude):
                    if entry.is_file(follow_symlinks=False):
                        self._files.add(entry.path)
                    # An editor's lock is a dangling link with such a name.
                    elif entry.is_symlink() and not name.startswith(".#"):
                        self._add_link(entry.path)

    def _add_link(self, path: str) -> None:
        try:
            if stat.S_ISREG(os.stat(path).st_mode):
                self._links.add(path)
        except OSError as error:
            self.errors[path] = error.strerror or str(error)

    def _links_to_other_files(self) -> set[str]:
        """Keep one name for each file, so that nothing is reported or fixed twice."""
        if not self._links:
            return set()
        real = {os.path.realpath(path) for path in self._files}
        by_target = {os.path.realpath(link): link for link in sorted(self._links, reverse=True)}
        return {link for target, link in by_target.items() if target not in real}

    def _gitignore(self, folder: str) -> list[Patterns]:
        path = os.path.join(folder, ".gitignore")
        if not os.path.isfile(path):
            return []
        try:
            text = read_bytes(path).decode("utf-8-sig", "surrogateescape")
            return [Patterns(folder, text.splitlines())]
        except SourceError as error:
            self.errors[path] = str(error)
            return []


def _is_skipped(path: str, gitignores: list[Patterns], exclude: Patterns | None) -> bool:
    if exclude and exclude.match(path):
        return True
    for patterns in gitignores:  # the nearest one that speaks decides
        if (ignored := patterns.match(path)) is not None:
            return ignored
    return False


def _above(folder: str) -> list[str]:
    """Return the folders above whose .gitignore applies: up to the repository's root, if any."""
    chain = list(_ancestors(folder))
    for depth, candidate in enumerate(chain):
        if os.path.exists(os.path.join(candidate, ".git")):
            return chain[1 : depth + 1]
    here = os.getcwd()
    return chain[1 : chain.index(here) + 1] if here in chain else []


def _ancestors(folder: str) -> Iterator[str]:
    """Yield an absolute folder, then each folder above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
