"""Identify a finding by its code, so that moving or reformatting it changes nothing."""

from __future__ import annotations

import ast
import re
import warnings

from rngcheck.findings import Finding
from rngcheck.project.source import Sources

_DOTTED_NAME = re.compile(r"[\w.]+(?:\(\))?")
# Python versions unparse these differently.
_LAYOUT = re.compile(r"""\bu(?=['"])|[\s'"(),\\]""")


def flagged_code(finding: Finding, sources: Sources) -> str:
    """Return the code at a finding's span, on one line and without comments."""
    span = finding.span
    lines = sources.lines(finding.path)[span.line - 1 : span.end_line]
    lines[-1] = lines[-1][: span.end_column]
    text = "\n".join(lines)[span.column :]
    if not _DOTTED_NAME.fullmatch(text) and not text.startswith("#"):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.unparse(ast.parse(f"({text}\n)", mode="eval"))
        except (SyntaxError, ValueError, RecursionError):
            pass  # a parameter, or syntax that this interpreter does not know
    return " ".join(text.split())


def without_layout(code: str) -> str:
    return _LAYOUT.sub("", code)
