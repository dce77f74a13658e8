"""Lists of path patterns in the syntax of .gitignore."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from rngcheck.errors import UsageError

_WILDCARD = re.compile(r"\[.*\]|\\.|[*?!\s]")
_ONLY_STARS = re.compile(r"(^!?|/)\*(\*?)(/?)\s*$")


class Patterns:
    def __init__(self, folder: str, lines: Sequence[str]) -> None:
        self._prefix = os.path.join(folder, "")
        lines = [line for line in lines if line.strip() and not line.startswith("#")]
        # A usual .gitignore has a hundred patterns, few of which ever apply. So a pattern is
        # compiled and tried only for a name that holds the plain text of its last part.
        self._last_first = [(_plain_text(line), line) for line in reversed(lines)]
        self._any_literal = re.compile("|".join(re.escape(text) for text, _ in self._last_first))

    @classmethod
    def from_setting(cls, label: str, folder: str, globs: Sequence[str]) -> Patterns:
        """Also accept `./build` and absolute paths, which mean nothing in a .gitignore."""
        starts = (os.path.join(folder, ""), "./")
        lines = [
            next((f"/{glob[len(start) :]}" for start in starts if glob.startswith(start)), glob)
            for glob in globs
        ]
        try:
            for line in lines:
                _compile(line)
        except (ValueError, re.error) as error:
            raise UsageError(f"{label}: {error}") from error
        return cls(folder, lines)

    def match(self, path: str) -> bool | None:
        """Judge one entry of a folder: None if no pattern applies, False for a `!` pattern.

        A folder's path ends in a separator.
        """
        name = path.rstrip(os.sep).rpartition(os.sep)[2]
        if self._any_literal.search(name):
            relative = path.removeprefix(self._prefix).replace(os.sep, "/")
            for line in [line for literal, line in self._last_first if literal in name]:
                with suppress(ValueError, re.error):  # git passes over a malformed line
                    if _compile(line).fullmatch(relative):
                        return not line.startswith("!")
        return None

    def covers(self, path: str) -> bool:
        """Tell whether a path matches, or lies in a folder that does."""
        start = len(os.path.commonpath([path, self._prefix])) + 1
        ends = [index + 1 for index in range(start, len(path)) if path[index] == os.sep]
        return any(self.match(path[:end]) for end in [*ends, len(path)])


def _plain_text(line: str) -> str:
    last_part = _WILDCARD.sub("*", line.rstrip()).rstrip("/").rpartition("/")[2]
    return max(last_part.split("*"), key=len)


@cache
def _compile(line: str) -> re.Pattern[str]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # For a last part of only stars, pathspec's expression matches just a piece of the path.
    spelled = _ONLY_STARS.sub(lambda end: f"{end[1]}{'**/' if end[2] else ''}?*{end[3]}", line)
    return GitIgnoreSpecPattern(spelled).regex or re.compile("(?!)")
