"""What a check reports. Plain tuples, so that they are cheap to cache and to send to a process."""

from __future__ import annotations

from typing import Literal, NamedTuple

# What stands at a finding's span, which tells `--verify` how to vary it.
Kind = Literal[
    "global-draw",  # a call of, or reference to, a global draw, or `random` used as a generator
    "generator",  # a call of, or reference to, a generator's constructor; or `.seed()` with no seed
    "step-draw",  # a draw in step(), or the call in step() that leads to one
    "clock",  # a call of, or reference to, a clock or a stopwatch
    "stamp",  # a call that writes the time into an archive
    "order",  # an expression whose value is iterated, formatted or picked from, or holds one
    "pick",  # a call of `.pop()` on a set
    "library-draw",  # a library call that draws and has no seed
    "omitted-seed",  # a call of a project function that leaves out its seed
    "unused-seed",  # a parameter
    "falsy-seed",  # `seed or ...`, or the test of `if seed:`
    "entropy",  # a call of, or reference to, uuid4, urandom, getpid, id or hash
    "secret",  # the same for `secrets`, whose values must stay unpredictable
    "suppression",  # a comment that suppresses nothing
]


class Span(NamedTuple):
    """Lines count from 1. Columns count characters from 0, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class Step(NamedTuple):
    """One place on the way from a cause to the output that it changes."""

    path: str
    span: Span
    label: str


class Edit(NamedTuple):
    """Replace the span with the text. An empty span inserts."""

    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool


class Finding(NamedTuple):
    """Paths are absolute. Spans refer to the file's `Source.text`."""

    path: str
    span: Span
    code: str
    kind: Kind
    message: str
    remedy: str
    scope: str  # the enclosing definition, such as "Ledger.write"; empty at module level
    trace: tuple[Step, ...] = ()
    fix: Fix | None = None
    verdict: str | None = None
    verdict_reason: str = ""


class FileResult(NamedTuple):
    """A file's findings before any selection or suppression, or why it was not checked."""

    path: str
    findings: tuple[Finding, ...] = ()
    error: str | None = None
