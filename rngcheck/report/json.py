"""Everything about a run, for other programs."""

from __future__ import annotations

import json

from rngcheck.findings import Finding
from rngcheck.policy.codes import NAMES
from rngcheck.project.source import Sources
from rngcheck.report import Report
from rngcheck.report.places import locate, shown_path

VERSION = 1


def print_report(report: Report) -> None:
    document = {
        "version": VERSION,
        "files_checked": report.files_checked,
        "baselined": report.baselined,
        "findings": [_finding(finding, report.sources) for finding in report.findings],
        "errors": [{"path": shown_path(path), "message": cause} for path, cause in report.errors],
    }
    print(json.dumps(document, indent=2))


def _finding(finding: Finding, sources: Sources) -> dict[str, object]:
    fix = finding.fix and {
        "title": finding.fix.title,
        "safe": finding.fix.safe,
        "edits": [
            {**locate(finding.path, edit.span, sources)._asdict(), "text": edit.text}
            for edit in finding.fix.edits
        ],
    }
    return {
        "code": finding.code,
        "rule": NAMES[finding.code],
        **locate(finding.path, finding.span, sources)._asdict(),
        "scope": finding.scope,
        "message": finding.message,
        "remedy": finding.remedy,
        "trace": [
            {**locate(step.path, step.span, sources)._asdict(), "label": step.label}
            for step in finding.trace
        ],
        "fix": fix,
        "verdict": finding.verdict,
        "verdict_reason": finding.verdict_reason or None,
    }
