"""Annotations for GitHub Actions."""

from __future__ import annotations

from rngcheck.findings import Finding
from rngcheck.policy.codes import NAMES
from rngcheck.report import Report, severity, verdict_text
from rngcheck.report.places import Place, locate, shown_path
from rngcheck.report.terminal import visible


def print_report(report: Report) -> None:
    for path, cause in report.errors:
        properties = {"title": "rngcheck could not check this file", "file": shown_path(path)}
        _annotate("error", properties, [f"{shown_path(path)}: {cause}"])
    for finding in report.findings:
        place = locate(finding.path, finding.span, report.sources)
        lines = [f"{place}: {finding.code} {finding.message}"]
        for step in finding.trace:
            lines.append(f"{locate(step.path, step.span, report.sources)}: {step.label}")
        lines += [f"help: {finding.remedy}"] if finding.remedy else []
        lines += [f"verdict: {verdict_text(finding)}"] if finding.verdict else []
        level = severity(finding)
        _annotate("notice" if level == "note" else level, _properties(finding, place), lines)


def _properties(finding: Finding, place: Place) -> dict[str, str]:
    properties = {"title": f"{finding.code} {NAMES[finding.code]}", "file": place.path}
    if place.cell is None:  # a line of a cell is not a line of the file
        properties |= {"line": str(place.line), "endLine": str(place.end_line)}
        if place.line == place.end_line:  # GitHub refuses columns otherwise
            properties |= {"col": str(place.column), "endColumn": str(place.end_column)}
    return properties


def _annotate(level: str, properties: dict[str, str], lines: list[str]) -> None:
    listed = ",".join(
        f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    print(f"::{level} {listed}::{'%0A'.join(map(_escape, lines))}")


def _escape(text: str) -> str:
    return visible(text).replace("%", "%25")
