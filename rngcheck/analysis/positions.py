"""Where a tree's expressions stand.

LibCST's PositionProvider takes five times as long, to work out the place of every space and comma.
This only notes which tokens each node wrote, and counts lines for the few that are asked about.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState


class Positions(CodegenState):
    def __init__(self, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self._open: list[tuple[cst.CSTNode, int]] = []
        self._tokens_of: dict[int, tuple[int, int]] = {}
        module._codegen(self)
        self._offsets = [0, *accumulate(map(len, self.tokens))]
        lines = "".join(self.tokens).split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def record_syntactic_position(self, node: cst.CSTNode, **_: Any) -> Any:
        self._open.append((node, len(self.tokens)))
        return self

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        node, first = self._open.pop()
        self._tokens_of[id(node)] = (first, len(self.tokens))

    def of(self, node: cst.CSTNode) -> list[tuple[int, int]]:
        """Return the start and the end, each as a line from 0 and a column."""
        offsets = [self._offsets[token] for token in self._tokens_of[id(node)]]
        lines = [bisect_right(self._line_starts, offset) - 1 for offset in offsets]
        return [
            (n, offset - self._line_starts[n]) for n, offset in zip(lines, offsets, strict=True)
        ]
