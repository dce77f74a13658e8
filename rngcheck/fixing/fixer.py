"""Fix and check again, until nothing changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import groupby

from rngcheck.atomic import replace_contents
from rngcheck.checker import Check
from rngcheck.deep_stack import on_deep_stack
from rngcheck.errors import SourceError
from rngcheck.findings import Finding
from rngcheck.fixing.edits import apply_edits, without_overlaps
from rngcheck.project.source import Sources, parse_source, read_bytes

_MOST_ROUNDS = 10

# Takes the files to check, and those whose text is only in memory.
CheckFiles = Callable[[Sequence[str], Collection[str]], Check]


class Fixer:
    """Keeps the fixed files in `sources`, and saves them too if asked to `write`."""

    def __init__(self, sources: Sources, check: CheckFiles, *, unsafe: bool, write: bool) -> None:
        self._sources = sources
        self._check = check
        self._unsafe = unsafe
        self._write = write
        self._failures: dict[str, str] = {}
        self.unsaved: dict[str, bytes] = {}  # the bytes that each changed file has on disk
        self.fixed: Counter[str] = Counter()

    def run(self, paths: Sequence[str]) -> Check:
        for path in paths:
            # Read first, so that a file saved during the analysis is noticed. The check names
            # a file that cannot be read.
            with suppress(SourceError):
                self._sources.data(path)
        result = self._check(paths, ())
        # Fixing one file can make a finding in another fixable.
        for _ in range(_MOST_ROUNDS):
            if not self._settle(result.findings):
                break
            result = self._check(paths, self.unsaved)
        result.errors.update(self._failures)
        return result

    def _settle(self, findings: list[Finding]) -> bool:
        """Fix in memory until the changed files have no more fixes, and only then save them."""
        counts: Counter[str] = Counter()
        for _ in range(_MOST_ROUNDS):
            changed = self._fix_once(findings)
            if not changed:
                break
            counts += changed
            again = self._check(sorted(changed), self.unsaved)
            findings = again.findings
            for path, cause in again.errors.items():
                self._give_up(path, f"the result could not be checked: {cause}")
        else:
            for path in changed:
                self._give_up(path, "a fix does not remove its finding, which is a bug in rngcheck")
        for path in list(self.unsaved) if self._write else ():
            self._save(path)
        self.fixed.update({path: counts[path] for path in counts if path not in self._failures})
        return bool(counts)

    def _fix_once(self, findings: list[Finding]) -> Counter[str]:
        changed: Counter[str] = Counter()
        wanted = (one for one in findings if one.fix and (one.fix.safe or self._unsafe))
        for path, group in groupby(wanted, key=lambda finding: finding.path):
            if path in self._failures:
                continue
            taken, edits = without_overlaps(group)
            try:
                data = self._sources.data(path)
                fixed = apply_edits(path, data, self._sources.source(path), edits)
                _confirm_parses(parse_source(path, fixed).text)
            except SourceError as error:
                self._give_up(path, str(error))
                continue
            self.unsaved.setdefault(path, data)
            self._sources.put(path, fixed)
            changed[path] = len(taken)
        return changed

    def _save(self, path: str) -> None:
        try:
            if (current := read_bytes(path)) != self.unsaved[path]:
                self.unsaved[path] = current
                raise SourceError("it changed while it was being checked")
            replace_contents(path, self._sources.data(path))
            del self.unsaved[path]
        except SourceError as error:
            self._give_up(path, str(error))
        except OSError as error:
            self._give_up(path, error.strerror or str(error))

    def _give_up(self, path: str, cause: str) -> None:
        self._failures[path] = f"not fixed: {cause}"
        if path in self.unsaved:
            self._sources.put(path, self.unsaved.pop(path))


def _confirm_parses(text: str) -> None:
    import libcst

    try:
        on_deep_stack(lambda: libcst.parse_module(text))
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError) as error:
        raise SourceError("the result would not parse, which is a bug in rngcheck") from error
