"""Apply edits to a file's bytes, changing no other byte."""

from __future__ import annotations

import codecs
import io
import json
import json.decoder
import json.scanner
import re
import tokenize
from collections.abc import Iterable, Sequence
from typing import Any

from rngcheck.errors import SourceError
from rngcheck.findings import Edit, Finding
from rngcheck.project.notebook import LINE_END, code_cells
from rngcheck.project.source import NOTEBOOK_SUFFIX, Source

_JSON_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE | re.DOTALL)

Splice = tuple[int, int, str]


def without_overlaps(findings: Iterable[Finding]) -> tuple[list[Finding], list[Edit]]:
    """Return the findings whose fixes can go in together, and their edits.

    Fixes may share an edit, such as a new import. The rest wait for the next round.
    """
    taken: list[Finding] = []
    edits: list[Edit] = []
    for finding in findings:
        if finding.fix:
            new = [edit for edit in finding.fix.edits if edit not in edits]
            if not any(_touch(edit, other) for edit in new for other in edits):
                taken.append(finding)
                edits += new
    return taken, edits


def _touch(one: Edit, other: Edit) -> bool:
    return one.span[:2] <= other.span[2:] and other.span[:2] <= one.span[2:]


def apply_edits(path: str, data: bytes, source: Source, edits: Sequence[Edit]) -> bytes:
    is_notebook = path.endswith(NOTEBOOK_SUFFIX)
    if is_notebook:
        encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    else:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    text = data.decode(encoding)
    if text.encode(encoding) != data:
        raise SourceError(f"writing it as {encoding} would change other bytes")
    splices = _in_notebook(text, source, edits) if is_notebook else _in_module(text, edits)
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], replacement]
        done = end
    try:
        return "".join([*pieces, text[done:]]).encode(encoding)
    except UnicodeError as error:
        raise SourceError(f"the fix cannot be written as {encoding}") from error


def _line_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in LINE_END.finditer(text)), len(text)]


def _in_module(text: str, edits: Sequence[Edit]) -> list[Splice]:
    starts = _line_starts(text)
    splices = []
    for span, replacement in edits:
        start = starts[span.line - 1] + span.column
        end = starts[span.end_line - 1] + span.end_column
        nearest = LINE_END.search(text, start) or LINE_END.search(text)
        splices.append((start, end, replacement.replace("\n", nearest[0] if nearest else "\n")))
    return splices


class _PlacedString(str):
    """A JSON string that knows where its contents are in the document."""

    start: int
    end: int


def _placing_decoder() -> json.JSONDecoder:
    def parse_string(document: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = scan_string(document, start, strict)
        placed = _PlacedString(value)
        placed.start, placed.end = start, end - 1
        return placed, end

    decoder: Any = json.JSONDecoder()
    scan_string, decoder.parse_string = decoder.parse_string, parse_string
    # The scanner written in C does not call `parse_string`.
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder  # type: ignore[no-any-return]


def _in_notebook(document: str, source: Source, edits: Sequence[Edit]) -> list[Splice]:
    cells = dict(code_cells(document, _placing_decoder()))

    def offset(line: int, column: int) -> int:
        origin = source.cell_lines[line - 1]
        pieces: list[_PlacedString] = cells[origin.cell]
        index = _line_starts("".join(pieces))[origin.line - 1] + origin.shift + column
        characters = [
            character.start()
            for piece in pieces
            for character in _JSON_CHARACTER.finditer(document, piece.start, piece.end)
        ]
        return [*characters, pieces[-1].end][index]

    splices = []
    for span, replacement in edits:
        cell = source.cell_lines[span.line - 1].cell
        if source.cell_lines[span.end_line - 1].cell != cell or not cells[cell]:
            raise SourceError("the fix does not lie within one cell")
        quoted = json.dumps(replacement, ensure_ascii=document.isascii())
        splices.append((offset(*span[:2]), offset(*span[2:]), quoted[1:-1]))
    return splices
