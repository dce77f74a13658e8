"""Which files each answer rests on, so that an edit drops only the answers that it can change.

A set of files is one integer, with the bits that the ledger gives them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

Mask = int
EVERY_FILE: Mask = -1
_Key = ParamSpec("_Key")
_Answer = TypeVar("_Answer")
_Owner = TypeVar("_Owner")


class Reliance:
    def __init__(self) -> None:
        self.files: Mask = 0  # what the answer being worked out has rested on so far
        self._shared: dict[Mask, Mask] = {}

    def shared(self) -> Mask:
        """Return `files` for keeping. Many answers rest on the same ones, and a mask is large."""
        return self._shared.setdefault(self.files, self.files)

    def memo(self, work_out: Callable[..., _Answer]) -> Callable[..., _Answer]:
        """Work each answer out once. Whoever takes it again rests on the same files."""
        known: dict[tuple[Any, ...], tuple[_Answer, Mask]] = {}

        def answer(*key: Any) -> _Answer:
            entry = known.get(key)
            if entry is not None:
                self.files |= entry[1]
                return entry[0]
            outer, self.files = self.files, 0
            try:
                found = work_out(*key)
                known[key] = (found, self.shared())
            finally:
                self.files |= outer
            return found

        return answer


def remembered(
    method: Callable[Concatenate[_Owner, _Key], _Answer],
) -> cached_property[Callable[_Key, _Answer]]:
    """Make a method a memo of its object's `reliance`. Its arguments must be positional."""
    return cached_property(lambda owner: owner.reliance.memo(method.__get__(owner)))
