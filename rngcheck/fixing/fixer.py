"""Fix and check again, until nothing changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import groupby

from rngcheck.atomic import replace_contents
from rngcheck.checker import Check
from rngcheck.errors import SourceError
from rngcheck.findings import Finding
from rngcheck.fixing.edits import apply_edits, without_overlaps
from rngcheck.project.source import Sources, parse_source, read_bytes

_MOST_ROUNDS = 20


class Fixer:
    """Keeps the fixed files in `sources`, and saves them too if asked to `write`."""

    def __init__(self, sources: Sources, *, unsafe: bool, write: bool) -> None:
        self._sources = sources
        self._unsafe = unsafe
        self._write = write
        self._failures: dict[str, str] = {}
        self.originals: dict[str, bytes] = {}
        self.fixed: Counter[str] = Counter()

    def run(self, paths: Sequence[str], check: Callable[[Collection[str]], Check]) -> Check:
        """`check` is given the files whose fixed text is only in memory."""
        for path in paths:
            # Read first, so that a file saved during the analysis is noticed. `check` names
            # a file that cannot be read.
            with suppress(SourceError):
                self._sources.data(path)
        result = check(())
        for _ in range(_MOST_ROUNDS):
            if not self._fix_once(result.findings):
                break
            result = check(() if self._write else self.originals)
        result.errors.update(self._failures)
        return result

    def _fix_once(self, findings: list[Finding]) -> bool:
        before = self.fixed.total()
        wanted = (one for one in findings if one.fix and (one.fix.safe or self._unsafe))
        for path, group in groupby(wanted, key=lambda finding: finding.path):
            if path not in self._failures:
                try:
                    self._fix_file(path, list(group))
                except SourceError as error:
                    self._failures[path] = f"not fixed: {error}"
                except OSError as error:
                    self._failures[path] = f"not fixed: {error.strerror}"
        return self.fixed.total() > before

    def _fix_file(self, path: str, findings: list[Finding]) -> None:
        taken, edits = without_overlaps(findings)
        data, source = self._sources.data(path), self._sources.source(path)
        fixed = apply_edits(path, data, source, edits)
        if fixed == data:
            return
        _confirm_parses(parse_source(path, fixed).text)
        if self._write:
            if read_bytes(path) != data:
                raise SourceError("it changed while it was being checked")
            replace_contents(path, fixed)
        self.originals.setdefault(path, data)
        self._sources.put(path, fixed)
        self.fixed[path] += len(taken)


def _confirm_parses(text: str) -> None:
    import libcst

    try:
        libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError) as error:
        raise SourceError("the result would not parse, which is a bug in rngcheck") from error
