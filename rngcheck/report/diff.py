"""`--diff`: what the fixes would change."""

from __future__ import annotations

import difflib
import io
import os
import sys
from collections.abc import Iterator, Mapping
from itertools import groupby

from rngcheck.project.source import NOTEBOOK_SUFFIX, Sources, parse_source
from rngcheck.report.places import shown_path
from rngcheck.report.terminal import Piece, print_styled, visible

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(originals: Mapping[str, bytes], sources: Sources) -> None:
    """A pipe gets the files' own bytes, so that `patch` can apply them."""
    lines = [
        line
        for path in sorted(originals)
        for line in _file_diff(path, originals[path], sources.data(path))
    ]
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(lines)
        return
    pieces: list[Piece] = []
    for line in lines:
        text = visible(line.decode(errors="replace").rstrip("\r\n").expandtabs(4))
        pieces += [(text, _STYLES.get(text[:1], "")), ("\n", "")]
    print_styled(pieces)


def _file_diff(path: str, before: bytes, after: bytes) -> Iterator[bytes]:
    name = visible(shown_path(path))
    if path.endswith(NOTEBOOK_SUFFIX):
        new_cells = _cells(path, after)
        for number, cell in _cells(path, before).items():
            yield from _diff(f"{name}:cell {number}", cell, new_cells[number])
    else:
        yield from _diff(name, before, after)


def _cells(path: str, data: bytes) -> dict[int, bytes]:
    cells = groupby(parse_source(path, data).cell_lines, key=lambda line: line.cell)
    return {number: "".join(f"{one.text}\n" for one in lines).encode() for number, lines in cells}


def _diff(name: str, before: bytes, after: bytes) -> Iterator[bytes]:
    # A tab ends the name for `patch`, which would otherwise stop at a space.
    label = os.fsencode(f"{name}\t" if " " in name else name)
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, label, label):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
