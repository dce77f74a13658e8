"""The default format: the flagged line, the trace from cause to output, and the remedy."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator

from rngcheck.findings import Finding, Span
from rngcheck.project.source import Sources
from rngcheck.report import Report, count, verdict_text
from rngcheck.report.places import Place, locate, written_line
from rngcheck.report.terminal import Piece, print_styled, visible

_VERDICT_STYLES = {
    "confirmed": "bold red",
    None: "",
    "fragile": "yellow",
    "inconclusive": "yellow",
    "no-effect": "green",
    "not-reached": "dim",
}
_FIX_FLAGS = {True: "--fix", False: "--fix --unsafe-fixes"}
_FRAME = "bold blue"
_PIPE_SIZE = (100, 24)
_NEWLINE = ("\n", "")


def print_report(report: Report) -> None:
    blocks: dict[tuple[str, int, int], list[Finding]] = {}
    order = list(_VERDICT_STYLES)
    for finding in sorted(report.findings, key=lambda finding: order.index(finding.verdict)):
        blocks.setdefault((finding.path, *finding.span[:2]), []).append(finding)
    layout = _Layout(report.sources, max(shutil.get_terminal_size(_PIPE_SIZE).columns, 40))
    pieces = [piece for findings in blocks.values() for piece in layout.block(findings)]
    print_styled([*pieces, *_summary(report)])


class _Layout:
    def __init__(self, sources: Sources, width: int) -> None:
        self._sources = sources
        self._width = width

    def block(self, findings: list[Finding]) -> Iterator[Piece]:
        """Show the findings that start at one place."""
        first = findings[0]
        place = locate(first.path, first.span, self._sources)
        margin = " " * len(str(place.line))
        for finding in findings:
            yield from self._wrapped((f"{finding.code} ", "bold red"), finding.message, "bold")
        yield from ((f"{margin}--> ", _FRAME), (visible(str(place)), ""), _NEWLINE)
        yield from self._excerpt(first.path, first.span, place, margin)
        for trace in dict.fromkeys(finding.trace for finding in findings):
            for number, step in enumerate(trace, 1):
                at = locate(step.path, step.span, self._sources)
                where = f"line {at.line}" if (at.path, at.cell) == (place.path, place.cell) else at
                yield from self._wrapped((f"{margin} {number}. ", _FRAME), f"{where}: {step.label}")
                if (step.path, step.span.line) != (first.path, first.span.line):
                    code = _shown(written_line(step.path, step.span.line, self._sources).strip())
                    room = self._width - len(margin) - 6
                    code = code if len(code) <= room else f"{code[: room - 3]}..."
                    yield from ((f"{margin}    | ", _FRAME), (code, "dim"), _NEWLINE)
        for label, text, style in _notes(findings):
            yield from self._wrapped((f"{margin} {label}: ", "bold cyan"), text, style)
        yield _NEWLINE

    def _excerpt(self, path: str, span: Span, place: Place, margin: str) -> Iterator[Piece]:
        line = written_line(path, span.line, self._sources).rstrip()
        start = place.column - 1
        end = place.end_column - 1 if span.end_line == span.line else len(line)
        before, flagged, after = _shown(line[:start]), _shown(line[start:end]), _shown(line[end:])
        # Cut a long line around the flagged part, so that the marks stay under it.
        room = self._width - len(margin) - 3
        if len(before + flagged + after) > room:
            before = before.lstrip()
        kept = max(room // 3, room - len(flagged) - 6)
        if len(before + flagged + after) > room and len(before) > kept + 3:
            before = f"...{before[-kept:]}"
        if len(before + flagged + after) > room:
            shown = (flagged + after)[: room - len(before) - 3]
            flagged, after = shown[: len(flagged)], f"{shown[len(flagged) :]}..."
        yield from ((f"{place.line} | ", _FRAME), (before + flagged + after, ""), _NEWLINE)
        marks = "^" * max(_cells(flagged), 1)
        yield from ((f"{margin} | {' ' * _cells(before)}", _FRAME), (marks, "bold red"), _NEWLINE)

    def _wrapped(self, label: Piece, text: str, style: str = "") -> Iterator[Piece]:
        indent = len(label[0])
        lines = [visible(text)]
        if indent + len(lines[0]) > self._width:
            # No line may start with "::", which is a command to GitHub Actions.
            glued = " ".join(lines[0].split()).replace(" ::", "\0::")
            lines = textwrap.wrap(
                glued, self._width - indent, break_long_words=False, break_on_hyphens=False
            )
        for line in lines:
            yield from (label, (line.replace("\0", " "), style), _NEWLINE)
            label = (" " * indent, "")


def _notes(findings: list[Finding]) -> Iterator[tuple[str, str, str]]:
    """Yield labels, texts and styles, leaving out what another finding here already says."""
    remedies = dict.fromkeys(finding.remedy for finding in findings if finding.remedy)
    for remedy in remedies:
        if not any(remedy in other and remedy != other for other in remedies):
            yield "help", remedy, ""
    for fix in dict.fromkeys(finding.fix for finding in findings if finding.fix):
        yield "fix", f"{fix.title} ({_FIX_FLAGS[fix.safe]})", ""
    for text, verdict in {verdict_text(f): f.verdict for f in findings if f.verdict}.items():
        yield "verdict", text, _VERDICT_STYLES[verdict]


def _shown(code: str) -> str:
    return visible(code.replace("\t", "    "))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _summary(report: Report) -> Iterator[Piece]:
    found = count(len(report.findings), "finding") if report.findings else "no findings"
    text = f"Checked {count(report.files_checked, 'file')}: {found}"
    text += f", and {report.baselined} in the baseline." if report.baselined else "."
    if report.errors:
        text = f"Incomplete: {count(len(report.errors), 'error')}. {text}"
    clean = report.files_checked and not report.findings and not report.errors
    yield from ((text, "bold green" if clean else "bold"), _NEWLINE)
    fixes = [finding.fix.safe for finding in report.findings if finding.fix]
    totals = {flags: fixes.count(safe) for safe, flags in _FIX_FLAGS.items()}
    if offers := [f"{total} with {flags}" for flags, total in totals.items() if total]:
        yield f"Fixable: {', '.join(offers)}.\n", ""
