"""Read a Jupyter notebook as one Python text, with its cells in order."""

from __future__ import annotations

import json
import re
import tokenize
from collections.abc import Iterator
from typing import Any

from rngcheck.errors import SourceError
from rngcheck.project.source import CellLine, Source

LINE_END = re.compile(r"\r\n|\r|\n")

_CELL_MAGIC = re.compile(r"\s*%%(\w*)")
_RUNS_PYTHON = {"time", "timeit", "capture", "prun", "debug", "python", "python3", "pypy", "px"}
_TIMED_STATEMENT = re.compile(
    r"%%?(?:time|timeit|prun)\s+(?:-[nrplsTD]\s*[\w.]+\s+|--?[a-z][\w-]*\s+)*(?=[^\s#-])"
)
_ASSIGNED_MAGIC = re.compile(r"([\w.,* ]+(?:\[[^\]]*\]\s*)?=\s*)(?=!|%[A-Za-z])")
_MAGIC = re.compile(
    r"[%!?/,;]"
    r"|[\w.*\[\]]+\?\??\s*$"
    # IPython accepts these without the percent sign.
    r"|(?:pip|conda|mamba|uv|cd|ls|cat|cp|mv|rm|mkdir|run|env|load_ext|autoreload|matplotlib|time"
    r"|timeit)\s+(?!(?:if|in|is|and|or|not)\b)(?:[\w\"'$~]|[-./]+\w|\.\.)"
)


def notebook_source(document: str) -> Source:
    python: list[str] = []
    origins: list[CellLine] = []
    for number, pieces in code_cells(document, json.JSONDecoder()):
        written = LINE_END.split("".join(pieces))
        for index, (shift, line) in enumerate(_as_python(written)):
            python.append(f"{line}\n")
            origins.append(CellLine(number, index + 1, shift, written[index]))
    return Source("".join(python), tuple(origins))


def code_cells(document: str, decoder: json.JSONDecoder) -> list[tuple[int, list[Any]]]:
    """Return each Python cell's number, and the JSON strings that make up its source."""
    try:
        notebook = decoder.decode(document)
        metadata = notebook.get("metadata", {})
        language = metadata.get("language_info", {}).get("name")
        language = language or metadata.get("kernelspec", {}).get("language") or "python"
        cells = [
            (number, [cell["source"]] if isinstance(cell["source"], str) else cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code" and "python" in language.lower()
        ]
        # Fails on a piece that is not text, or that holds half of a surrogate pair.
        "".join(piece for _, pieces in cells for piece in pieces).encode()
    except (json.JSONDecodeError, RecursionError) as error:
        raise SourceError(f"not a notebook: invalid JSON: {error}") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise SourceError("not a notebook in format 4: no list of cells with sources") from error
    return cells


def _as_python(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each line as Python, with the number of characters dropped from its start."""
    first = next((line for line in lines if line.strip()), "")
    cell_magic = _CELL_MAGIC.match(first)
    if cell_magic and cell_magic[1] not in _RUNS_PYTHON:
        yield from ((0, "") for _ in lines)
        return
    margin = first[: len(first) - len(first.lstrip())]  # IPython removes it
    open_statement: list[str] = []
    magic_continues = False
    for written in lines:
        line = written.removeprefix(margin)
        if magic_continues:
            magic_continues = line.endswith("\\")
            yield 0, ""
            continue
        code = line.lstrip()
        indent = line[: len(line) - len(code)]
        assigned = _ASSIGNED_MAGIC.match(code)
        if (assigned or _MAGIC.match(code)) and _is_complete(open_statement):
            open_statement = []
            target = assigned[1] if assigned else ""
            timed = _TIMED_STATEMENT.match(code, len(target))
            if not timed or _MAGIC.match(code, timed.end()):
                magic_continues = line.endswith("\\")
                yield 0, indent + (f"{target}get_ipython()" if target else "pass")
                continue
            code = (target and target.ljust(timed.end())) + code[timed.end() :]
        open_statement.append(f"{code}\n")
        yield len(written) - len(indent + code), indent + code


def _is_complete(lines: list[str]) -> bool:
    """Tell whether a statement can start next: `% 2` inside brackets or a string is no magic."""
    try:
        list(tokenize.generate_tokens(iter(lines).__next__))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True
