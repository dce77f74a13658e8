"""Read what the shim noted during runs."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape
from typing import Any

from rngcheck.verify.shim.protocol import NOTES_SUFFIX, Fact
from rngcheck.verify.tree import matches


class Records:
    """Facts about sites, and under the key "", about processes."""

    def __init__(self, notes: Iterable[tuple[str, Fact, Any]] = ()) -> None:
        self._facts: dict[tuple[str, Fact], dict[Any, None]] = {}
        for key, fact, detail in notes:
            hashable = tuple(detail) if isinstance(detail, list) else detail
            self._facts.setdefault((key, fact), {})[hashable] = None

    @classmethod
    def read(cls, folder: str) -> Records:
        return cls(_notes(folder))

    @classmethod
    def merged(cls, parts: Iterable[Records]) -> Records:
        facts = (item for part in parts for item in part._facts.items())
        return cls((key, fact, detail) for (key, fact), details in facts for detail in details)

    def has(self, key: str, fact: Fact) -> bool:
        return (key, fact) in self._facts

    def details(self, key: str, fact: Fact) -> list[Any]:
        return list(self._facts.get((key, fact), ()))

    def keys_with(self, fact: Fact) -> list[str]:
        return sorted(key for key, known in self._facts if known == fact)


def saved_files(folder: str) -> Iterator[tuple[str, str, int, int]]:
    """Yield each path that the shim saved, with its copy ("" if it is new), mode and mtime."""
    for path, copy, mode, mtime_ns in Records.read(folder).details("", "saved"):
        yield path, os.path.join(folder, copy) if copy else "", stat.S_IMODE(mode), mtime_ns


def _notes(folder: str) -> Iterator[Any]:
    for path in matches(os.path.join(escape(folder), f"*{NOTES_SUFFIX}")):
        with open(path, encoding="utf-8") as file:
            for line in file:
                with suppress(json.JSONDecodeError):  # cut short by a kill
                    yield json.loads(line)
