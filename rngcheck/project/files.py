"""The analysis's only view of the disk. It keeps a ledger of what each module looked at."""

from __future__ import annotations

import ast
import marshal
from collections.abc import Mapping

from rngcheck.errors import SourceError
from rngcheck.project.ledger import ABSENT, Ledger, stamp_of
from rngcheck.project.outline import Block, outline
from rngcheck.project.parsing import outline_text
from rngcheck.project.source import read_source


class Files:
    EMPTY = outline(ast.Module([], []))

    def __init__(self, known: Ledger, texts: Mapping[str, str] | None = None) -> None:
        """`known` holds facts that are still true. `texts` stand in for files on disk."""
        self.learned = Ledger()
        self._known = known
        self._given = dict(texts or {})
        self._stamps = dict(known.stamps)

    def exists(self, path: str, asker: str) -> bool:
        """A folder's path ends in a separator."""
        self.learned.asked.setdefault(asker, set()).add(path)
        return self._note(path) != ABSENT or path in self._given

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
