"""Lists of path patterns in the syntax of .gitignore."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from rngcheck.errors import UsageError

if TYPE_CHECKING:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_WILDCARD = re.compile(r"\[.*\]|\\.|[*?!/\s]")


class Patterns:
    def __init__(self, folder: str, lines: Sequence[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._lines = [line for line in lines if line.strip() and not line.startswith("#")]
        # A usual .gitignore has a hundred patterns, few of which ever apply. So a pattern is
        # compiled and tried only for a path that holds its longest literal part.
        self._literals = [max(_WILDCARD.split(line), key=len) for line in self._lines]
        self._any_literal = re.compile("|".join(map(re.escape, sorted(set(self._literals)))))
        self._compiled: dict[str, GitIgnoreSpecPattern] = {}

    @classmethod
    def from_setting(cls, label: str, folder: str, globs: Sequence[str]) -> Patterns:
        """Also accept `./build` and absolute paths, which mean nothing in a .gitignore."""
        starts = (os.path.join(folder, ""), "./")
        lines = [
            next((f"/{glob[len(start) :]}" for start in starts if glob.startswith(start)), glob)
            for glob in globs
        ]
        patterns = cls(folder, lines)
        try:
            for line in lines:
                patterns._compile(line)
        except (ValueError, re.error) as error:
            raise UsageError(f"{label}: {error}") from error
        return patterns

    def match(self, path: str) -> bool | None:
        """Return None if no pattern applies, and False for a `!` pattern. A folder ends in "/"."""
        relative = self._relative(path)
        if self._any_literal.search(relative):
            for literal, line in zip(self._literals[::-1], self._lines[::-1], strict=True):
                if literal in relative and self._applies(line, relative):
                    return not line.startswith("!")
        return None

    def sparing(self, folder: str) -> Patterns:
        """Drop the patterns that match a folder which the user asked for by name."""
        if folder == self._prefix or not self.match(folder):
            return self
        kept = [line for line in self._lines if not self._applies(line, self._relative(folder))]
        return Patterns(self._prefix, kept)

    def _relative(self, path: str) -> str:
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    def _applies(self, line: str, relative: str) -> bool:
        if line.startswith("!") and line.endswith("/") and not relative.endswith("/"):
            return False  # it lets git into a folder, and says nothing of the files there
        with suppress(ValueError, re.error):  # git passes over a malformed line
            return self._compile(line).match_file(relative) is not None
        return False

    def _compile(self, line: str) -> GitIgnoreSpecPattern:
        if line not in self._compiled:
            from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

            # pathspec's `a/**` matches `a/` too, which would hide a later `!a/kept.py`.
            self._compiled[line] = GitIgnoreSpecPattern(re.sub(r"/\*\*(/?)$", r"/*\1", line))
        return self._compiled[line]
