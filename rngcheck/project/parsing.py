"""Check a file's syntax and depth, and outline it."""

from __future__ import annotations

import ast
import sys
import warnings

from rngcheck.errors import SourceError
from rngcheck.project.depth import ALWAYS_SHALLOW, check_depth
from rngcheck.project.outline import Block, outline

NEWEST_SYNTAX = (3, 14)


def outline_text(text: str) -> list[Block]:
    try:
        return outline(_parse(text))
    except SyntaxError as error:
        place = f" at line {error.lineno}" if error.lineno else ""
        raise SourceError(f"syntax error{place}: {error.msg}") from error
    except ValueError as error:
        raise SourceError(f"syntax error: {error}") from error
    except (RecursionError, MemoryError) as error:
        raise SourceError("nested too deeply for Python's own parser") from error


def _parse(text: str) -> ast.Module:
    if len(text) > ALWAYS_SHALLOW:
        check_depth(text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except SyntaxError as error:
            if sys.version_info >= NEWEST_SYNTAX or "too many" in error.msg:
                raise
            from rngcheck.project.newer_syntax import in_older_syntax

            check_depth(text)
            return ast.parse(in_older_syntax(text) or text)
