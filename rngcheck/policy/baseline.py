"""The baseline: findings that a project has accepted for now."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from rngcheck.errors import SourceError, UsageError
from rngcheck.findings import Finding
from rngcheck.policy.fingerprint import flagged_code, without_layout
from rngcheck.project.source import Sources, read_bytes

VERSION = 1
_LINE_LIMIT = 200


class Entry(NamedTuple):
    path: str  # relative to the baseline's folder, with forward slashes
    scope: str
    code: str
    flagged: str
    line: str  # its text, only to tell copies of one fault apart

    def key(self) -> tuple[str, str, str]:
        return self.scope, self.code, without_layout(self.flagged)


class Baseline:
    def __init__(self, path: str, entries: Iterable[Entry] = ()) -> None:
        self.path = path
        self._folder = os.path.dirname(path)
        self._by_file: dict[str, list[Entry]] = {}
        for entry in entries:
            file = os.path.normpath(os.path.join(self._folder, entry.path))
            self._by_file.setdefault(file, []).append(entry)

    @classmethod
    def read(cls, path: str) -> Baseline:
        label = f"{os.path.relpath(path)}: cannot read the baseline"
        try:
            document = json.loads(read_bytes(path))
            if document["version"] != VERSION:
                version = json.dumps(document["version"])
                raise UsageError(f"{label}: its version is {version}, not the number {VERSION}")
            entries = [Entry(**fields) for fields in document["findings"]]
            if not all(isinstance(field, str) for entry in entries for field in entry):
                raise TypeError
        except SourceError as error:
            raise UsageError(f"{label}: {error}") from error
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{label}: invalid JSON: {error}") from error
        except (KeyError, TypeError) as error:
            raise UsageError(f"{label}: it is not a file that --write-baseline wrote") from error
        return cls(path, entries)

    def entry(self, finding: Finding, sources: Sources) -> Entry:
        path = os.path.relpath(finding.path, self._folder).replace(os.sep, "/")
        line = sources.lines(finding.path)[finding.span.line - 1].strip()[:_LINE_LIMIT]
        return Entry(path, finding.scope, finding.code, flagged_code(finding, sources), line)

    def match(
        self, path: str, findings: list[Finding], selected: Collection[str], sources: Sources
    ) -> tuple[list[Finding], list[Finding], list[Entry]]:
        """Return a file's new findings, its known ones, and the entries that are left over."""
        if path not in self._by_file:
            return findings, [], []
        current: dict[tuple[str, str, str], dict[int, str]] = defaultdict(dict)
        for index, finding in enumerate(findings):
            entry = self.entry(finding, sources)
            current[entry.key()][index] = without_layout(entry.line)
        stale = []
        entries = [entry for entry in self._by_file[path] if entry.code in selected]
        # Unchanged lines claim their entries first.
        for entry in [e for e in entries if not _claim_same_line(e, current[e.key()])]:
            if candidates := current[entry.key()]:
                del candidates[_most_alike(entry, candidates)]
            else:
                stale.append(entry)
        new = {index for candidates in current.values() for index in candidates}
        known = [finding for index, finding in enumerate(findings) if index not in new]
        return [findings[index] for index in sorted(new)], known, stale

    def of_deleted_files(self) -> list[Entry]:
        deleted = [path for path in self._by_file if not os.path.exists(path)]
        return [entry for path in deleted for entry in self._by_file[path]]

    def outside(self, looked_for: Mapping[str, Collection[str]]) -> list[Entry]:
        """Return the entries that a run over these files and codes says nothing about."""
        return [
            entry
            for path, entries in self._by_file.items()
            for entry in entries
            if entry.code not in looked_for.get(path, ()) and os.path.exists(path)
        ]


def serialise(entries: Iterable[Entry]) -> bytes:
    """Give each finding a line, so that diffs and merges stay small."""
    rows = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in sorted(entries))
    return f'{{\n  "version": {VERSION},\n  "findings": [{rows}\n  ]\n}}\n'.encode()


def _claim_same_line(entry: Entry, candidates: dict[int, str]) -> bool:
    wanted = without_layout(entry.line)
    for index, line in candidates.items():
        if line == wanted:
            del candidates[index]
            return True
    return False


def _most_alike(entry: Entry, candidates: dict[int, str]) -> int:
    from difflib import SequenceMatcher

    wanted = without_layout(entry.line)
    return max(candidates, key=lambda i: SequenceMatcher(None, candidates[i], wanted).ratio())
