"""The codes that can be reported, and how `select` and `ignore` choose among them."""

from __future__ import annotations

from collections.abc import Iterable

from rngcheck import rules
from rngcheck.errors import UsageError

UNUSED_SUPPRESSION = "RNG100"
NAMES = {**rules.NAMES, UNUSED_SUPPRESSION: "unused-suppression"}

_UNUSED_SUPPRESSION_PAGE = """\
A suppression names an rngcheck code that is not reported there.

The fault was fixed or has moved, and the comment would now hide a new one. Delete the code from the
comment, or move the comment to the line of the finding. A bare `# noqa` is never reported, since it
may serve another tool.

```python
names = sorted({"ann", "bo"})  # rngcheck: ignore[RNG006] only counted
```"""


def manual(code: str) -> str:
    return _UNUSED_SUPPRESSION_PAGE if code == UNUSED_SUPPRESSION else rules.manual(code)


def summary(code: str) -> str:
    return manual(code).partition("\n")[0]


def expand(label: str, selector: str) -> list[str]:
    """Return the codes that a code, a prefix, a rule's name or "ALL" stands for."""
    prefix = "RNG" if selector == "ALL" else selector
    found = [
        code
        for code, name in NAMES.items()
        if selector == name or (prefix.startswith("RNG") and code.startswith(prefix))
    ]
    if not found:
        spelled = selector if "-" in selector else selector.upper()
        raise unknown(label, "code", selector, [*NAMES, *NAMES.values()], spelled)
    return found


def choose(label: str, start: Iterable[str], select: list[str], ignore: list[str]) -> set[str]:
    """Apply the selectors from the widest to the narrowest. In a tie, `ignore` wins."""
    steps = [(expand(f"{label}select", selector), True) for selector in select]
    steps += [(expand(f"{label}ignore", selector), False) for selector in ignore]
    chosen = set(start)
    for codes, selected in sorted(steps, key=lambda step: -len(step[0])):
        chosen = chosen.union(codes) if selected else chosen.difference(codes)
    return chosen


def unknown(label: str, what: str, given: str, valid: list[str], spelled: str = "") -> UsageError:
    from difflib import get_close_matches

    nearest = get_close_matches(spelled or given, valid, n=1, cutoff=0)[0]
    return UsageError(f"{label}: unknown {what} {given!r}; the nearest is {nearest!r}")
