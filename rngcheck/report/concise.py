"""One line for each finding."""

from __future__ import annotations

import sys

from rngcheck.report import Report
from rngcheck.report.places import locate
from rngcheck.report.terminal import visible


def print_report(report: Report) -> None:
    lines = []
    for finding in report.findings:
        place = locate(finding.path, finding.span, report.sources)
        verdict = f" [{finding.verdict}]" if finding.verdict else ""
        lines.append(visible(f"{place}: {finding.code} {finding.message}{verdict}") + "\n")
    sys.stdout.write("".join(lines))
