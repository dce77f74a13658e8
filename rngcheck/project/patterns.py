"""Lists of path patterns in the syntax of .gitignore."""

from __future__ import annotations

import os
from collections.abc import Sequence

from rngcheck.errors import UsageError


class Patterns:
    def __init__(self, folder: str, lines: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = os.path.join(folder, "")
        self._lines = lines
        self._spec = GitIgnoreSpec.from_lines(lines)

    @classmethod
    def from_setting(cls, label: str, folder: str, globs: Sequence[str]) -> Patterns:
        """Also accept `./build` and absolute paths, which mean nothing in a .gitignore."""
        starts = (os.path.join(folder, ""), "./")
        lines = [
            next((f"/{glob[len(start) :]}" for start in starts if glob.startswith(start)), glob)
            for glob in globs
        ]
        try:
            return cls(folder, lines)
        except ValueError as error:
            raise UsageError(f"{label}: {error}") from error

    def match(self, path: str) -> bool | None:
        """Return None if no pattern applies, and False for a `!` pattern. A folder ends in "/"."""
        return self._spec.check_file(path.removeprefix(self._prefix)).include

    def sparing(self, folder: str) -> Patterns:
        """Drop the patterns that match a folder which the user asked for by name."""
        if folder == self._prefix or not self.match(folder):
            return self
        kept = [line for line in self._lines if not Patterns(self._prefix, [line]).match(folder)]
        return Patterns(self._prefix, kept)
