"""The analysis's only view of the disk. It keeps a ledger of what was looked at."""

from __future__ import annotations

import ast
import marshal
import os
from collections.abc import Mapping
from functools import reduce
from operator import or_

from rngcheck.errors import SourceError
from rngcheck.project.ledger import ABSENT, Answers, Ledger, names_in, stamp_of
from rngcheck.project.outline import Block, outline
from rngcheck.project.parsing import outline_text
from rngcheck.project.reliance import Reliance
from rngcheck.project.source import read_source


class Files:
    EMPTY = outline(ast.Module([], []))

    def __init__(
        self, known: Ledger, texts: Mapping[str, str] | None = None, will_save: bool = False
    ) -> None:
        """`known` holds facts that are still true. `texts` stand in for files on disk."""
        self.learned = Ledger()
        self.will_save = will_save
        self.reliance = Reliance()
        self._known = known
        self._given = dict(texts or {})
        self._stamps = dict(known.stamps)
        self._distrusted = reduce(or_, map(known.affected_by, self._given), 0)
        self._answers: dict[str, Answers] = {}

    def exists(self, path: str) -> bool:
        """A folder's path ends in a separator."""
        found = self._note(path) != ABSENT or path in self._given
        if found:
            self.rest_on(path)
        return found

    def entries(self, folder: str) -> list[str]:
        """Return the sorted names in a folder. Whoever asks rests on which there are."""
        listing = os.path.join(folder, os.curdir)
        self._note(listing)
        self.rest_on(listing)
        return names_in(folder)

    def rest_on(self, path: str) -> None:
        self.reliance.files |= self._known.mask_of(path)

    def answers(self, path: str) -> Answers:
        """Return what earlier runs worked out about a module's code, as far as it still holds."""
        if path not in self._answers:
            self._answers[path] = self._known.answers(path, self._distrusted)
        return self._answers[path]

    def text(self, path: str) -> str:
        if path in self._given:
            return self._given[path]
        self._note(path)
        return read_source(path).text

    def outline(self, path: str) -> list[Block]:
        packed = None if path in self._given else self._known.outlines.get(path)
        if packed is not None:
            return list(map(Block._make, marshal.loads(packed)))
        blocks = outline_text(self.text(path))
        self.learned.outlines[path] = marshal.dumps(list(map(tuple, blocks)))
        return blocks

    def prepare(self, path: str) -> None:
        """Outline a file ahead of need. Its error, if any, is met again when it is checked."""
        try:
            self.outline(path)
        except SourceError:
            return

    def _note(self, path: str) -> object:
        # Stamped before it is read, so that an edit in between is seen as a change next time.
        if path not in self._stamps:
            self._stamps[path] = self.learned.stamps[path] = stamp_of(path)
        return self._stamps[path]
