"""Comments that silence findings: `noqa` as in flake8, and rngcheck's own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rngcheck.findings import Finding, Span
from rngcheck.policy.codes import NAMES, UNUSED_SUPPRESSION

_DIRECTIVE = re.compile(
    r"#\s*(?:"
    r"(?P<own>rngcheck:\s*ignore)(?:\s*\[(?P<own_codes>[^\]\n]*)\])?"
    r"|(?P<file>flake8[:=]\s*)?noqa(?::\s*(?P<codes>(?:[A-Z]+[0-9]+[,\s]*|RNG\b[,\s]*)+))?"
    r")",
    re.IGNORECASE,
)


class Directive(NamedTuple):
    span: Span
    covers: range  # of lines
    prefixes: tuple[str, ...]  # of codes; a bare `noqa` has the empty one
    is_noqa: bool

    def silences(self, finding: Finding, prefix: str | None = None) -> bool:
        prefixes = self.prefixes if prefix is None else prefix
        return finding.span.line in self.covers and finding.code.startswith(prefixes)


def may_name_our_codes(data: bytes) -> bool:
    """A quick test that spares most files from being decoded and searched."""
    return b"RNG" in data or b"rngcheck:" in data


def find_directives(text: str, findings: Sequence[Finding]) -> list[Directive]:
    """Return the directives of a file, or none if none could matter: tokenizing is slow."""
    if "noqa" not in text.lower() and "rngcheck:" not in text:
        return []
    lines = text.split("\n")
    flagged = {finding.span.line for finding in findings}
    for number, line in enumerate(lines, 1):
        for match in _DIRECTIVE.finditer(line) if "#" in line else ():
            ends_a_group = '"""' in line or "'''" in line or lines[number - 2].endswith("\\")
            reaches = number in flagged or (flagged and (match["file"] or ends_a_group))
            if match["own"] or "RNG" in (match["codes"] or "") or (reaches and not match["codes"]):
                return list(_directives(lines))
    return []


def unused(path: str, directives: list[Directive], findings: Sequence[Finding]) -> list[Finding]:
    """Report each of our codes that a comment names to no effect."""
    reports = []
    for directive in directives:
        if not directive.prefixes and not directive.is_noqa:
            message = "this suppression names no code, so it suppresses nothing"
            remedy = "name the code, as in `# rngcheck: ignore[RNG005] the reason`"
            reports.append(_report(path, directive, message, remedy))
        for code in directive.prefixes:
            ours = code.startswith("RNG") or not directive.is_noqa
            if not ours or code == UNUSED_SUPPRESSION:
                continue
            if not any(directive.silences(finding, code) for finding in findings):
                known = any(name.startswith(code) for name in NAMES)
                cause = "is not reported here" if known else "is not an rngcheck code"
                message = f"unused suppression: {code} {cause}"
                reports.append(_report(path, directive, message, f"remove {code} from the comment"))
    return reports


def _report(path: str, directive: Directive, message: str, remedy: str) -> Finding:
    return Finding(path, directive.span, UNUSED_SUPPRESSION, "suppression", message, remedy, "")


def _directives(lines: list[str]) -> Iterator[Directive]:
    for (number, column), comment, group_start, bracket_start in _comments(lines):
        code = lines[number - 1][:column].strip()
        alone = not code
        for match in _DIRECTIVE.finditer(comment):
            covers = range(group_start, number + 1)
            if match["own"] and alone:
                covers = range(number, _next_code_line(lines, number) + 1)
            elif match["own"] and code.startswith((")", "]", "}")):
                # Where a formatter leaves the comment when it wraps a line.
                covers = range(bracket_start, number + 1)
            elif match["file"]:
                covers = range(1, len(lines) + 1) if alone else range(0)
            listed = match["own_codes"] or match["codes"] or ""
            prefixes = tuple(listed.replace(",", " ").split())
            end = column + match.start() + len(match[0].rstrip(", \t"))
            span = Span(number, column + match.start(), number, end)
            is_noqa = not match["own"]
            yield Directive(span, covers, prefixes or (("",) if is_noqa else ()), is_noqa)


def _comments(lines: list[str]) -> Iterator[tuple[tuple[int, int], str, int, int]]:
    """Yield each comment's position and text, and two lines above it.

    The first is the one that strings and backslashes join to the comment's. The second opened the
    widest bracket that closes on the comment's line.
    """
    import tokenize

    group_start = bracket_start = 1
    opened: list[int] = []
    # Syntax newer than this interpreter may stop the tokenizer. Findings below then stay visible.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens((f"{line}\n" for line in lines).__next__):
            if token.type == tokenize.COMMENT:
                yield token.start, token.string, group_start, bracket_start
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                group_start = bracket_start = token.start[0] + 1
            elif token.type == tokenize.OP and token.string in "([{":
                opened.append(token.start[0])
            elif token.type == tokenize.OP and token.string in ")]}" and opened:
                bracket_start = min(bracket_start, opened.pop())


def _next_code_line(lines: list[str], number: int) -> int:
    while number < len(lines) and lines[number].lstrip().startswith("#"):
        number += 1
    return number + 1
