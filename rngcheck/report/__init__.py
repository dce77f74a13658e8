"""One module for each output format. Each has `print_report(report)`."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from rngcheck.findings import Finding
from rngcheck.project.source import Sources

FORMATS = ("full", "concise", "json", "sarif", "github")


class Report(NamedTuple):
    findings: list[Finding]  # sorted
    errors: list[tuple[str, str]]  # each file that was not checked, and why
    files_checked: int
    baselined: int
    sources: Sources


def print_report(output_format: str, report: Report) -> None:
    import_module(f"{__name__}.{output_format}").print_report(report)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def verdict_text(finding: Finding) -> str:
    return ": ".join(filter(None, (finding.verdict, finding.verdict_reason)))


def severity(finding: Finding) -> str:
    """Return SARIF's level. Under `--verify`, only a confirmed finding fails the run."""
    if finding.verdict in (None, "confirmed"):
        return "error"
    return "note" if finding.verdict in ("no-effect", "not-reached") else "warning"
