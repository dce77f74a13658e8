"""The allowlist: hide what may vary, and keep count of what was hidden."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from rngcheck.verify.settings import Volatile

MASK = "<volatile>"
_EVENT_KEYS = ("event", "type", "kind")
_SAMPLES = 3

# pytest pads its last line to a fixed width, and sorts `--durations` by time.
_PYTEST_LINE = re.compile(r"(=+ )?(\d+ [a-z ]+,? )+in \d+\.\d\ds|\d+\.\d\ds \w+ |\(\d+ durations <")
_PYTEST = Volatile(
    "pytest's own durations", pattern=r"^=+ | in \d+\.\d\ds.*|^(\d+\.\d\ds|\(\d+) .*"
)


class Allowlist:
    def __init__(self, entries: Sequence[Volatile]) -> None:
        self.entries = list(entries)
        self.counts: Counter[Volatile] = Counter()
        self.samples: dict[Volatile, list[str]] = {}

    def for_stream(self, name: str, *, pytest: bool = False) -> list[Volatile]:
        entries = [entry for entry in self.entries if fnmatchcase(name, entry.file or "*")]
        return [*entries, _PYTEST] if pytest else entries

    def hides_whole(self, name: str) -> bool:
        for entry in self.for_stream(name):
            if not (entry.event or entry.pointer or entry.pattern):
                self._count(entry, name)
                return True
        return False

    def mask(self, text: str, entries: Sequence[Volatile]) -> str | None:
        """Return a frame without its volatile parts, or None if nothing else is left."""
        masked = self.mask_json(text, entries)
        if masked is None:
            return None
        for entry in entries:
            if entry.pattern and (entry is not _PYTEST or _PYTEST_LINE.match(masked)):
                masked = self._mask_pattern(masked, entry)
        return masked if masked == text or masked.replace(MASK, "").strip() else None

    def mask_json(
        self, text: str, entries: Sequence[Volatile], indent: int | None = None
    ) -> str | None:
        if not any(e.event or e.pointer for e in entries) or text.lstrip()[:1] not in "{[":
            return text
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            return text
        events = [record.get(key) for key in _EVENT_KEYS] if isinstance(record, dict) else []
        changed = False
        for entry in entries:
            if entry.event and entry.event in events:
                self._count(entry, text)
                return None
            for holder, place in _pointed_at(record, entry.pointer.split("/")[1:]):
                if holder[place] != MASK:
                    self._count(entry, json.dumps(holder[place]))
                    holder[place], changed = MASK, True
        return json.dumps(record, ensure_ascii=False, indent=indent) + "\n" if changed else text

    def _mask_pattern(self, text: str, entry: Volatile) -> str:
        def hide(match: re.Match[str]) -> str:
            if match[0]:
                self._count(entry, match[0])
            return MASK if match[0] else ""

        body = text.removesuffix("\n")
        return re.sub(entry.pattern, hide, body) + text[len(body) :]

    def _count(self, entry: Volatile, hidden: str) -> None:
        self.counts[entry] += 1
        samples, sample = self.samples.setdefault(entry, []), hidden.strip()[:200]
        if len(samples) < _SAMPLES and sample not in samples:
            samples.append(sample)


def _pointed_at(value: Any, tokens: list[str]) -> Iterator[tuple[Any, Any]]:
    """Follow a JSON pointer, in which `*` stands for every key or index."""
    if not tokens or not isinstance(value, (dict, list)):
        return
    wanted = tokens[0].replace("~1", "/").replace("~0", "~")
    for place in list(value) if isinstance(value, dict) else range(len(value)):
        if wanted in ("*", str(place)):
            yield from _pointed_at(value[place], tokens[1:]) if tokens[1:] else [(value, place)]
