"""Turn spans into the places that users see: relative paths, cells, and columns from 1."""

from __future__ import annotations

import os
from typing import NamedTuple

from rngcheck.findings import Span
from rngcheck.project.source import NOTEBOOK_SUFFIX, Sources


class Place(NamedTuple):
    path: str
    cell: int | None
    line: int  # in the cell, if there is one
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.path}:{cell}{self.line}:{self.column}"


def shown_path(path: str) -> str:
    below = path.removeprefix(os.path.join(os.getcwd(), ""))
    relative = (os.path.relpath(path) if below == path else below).replace(os.sep, "/")
    # At the start of a line, "::" is a command to GitHub Actions.
    return f"./{relative}" if relative.lstrip().startswith("::") else relative


def locate(path: str, span: Span, sources: Sources) -> Place:
    name, column, end_column = shown_path(path), span.column + 1, span.end_column + 1
    if not path.endswith(NOTEBOOK_SUFFIX):
        return Place(name, None, span.line, column, span.end_line, end_column)
    origins = sources.source(path).cell_lines
    first, last = origins[span.line - 1], origins[span.end_line - 1]
    return Place(
        name, first.cell, first.line, column + first.shift, last.line, end_column + last.shift
    )


def written_line(path: str, line: int, sources: Sources) -> str:
    """Return a line as the user wrote it, magics included."""
    if path.endswith(NOTEBOOK_SUFFIX):
        return sources.source(path).cell_lines[line - 1].text
    return sources.lines(path)[line - 1]
