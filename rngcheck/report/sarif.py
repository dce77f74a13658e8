"""SARIF 2.1.0, with what GitHub code scanning needs."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from rngcheck import __version__
from rngcheck.findings import Finding, Span
from rngcheck.policy import codes
from rngcheck.policy.fingerprint import flagged_code, without_layout
from rngcheck.project.source import Sources
from rngcheck.report import Report, severity, verdict_text
from rngcheck.report.places import locate, shown_path

Json = dict[str, Any]


def print_report(report: Report) -> None:
    copies: Counter[str] = Counter()
    notifications = [
        {
            "level": "error",
            "message": _message(cause),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(shown_path(path))}}],
        }
        for path, cause in report.errors
    ]
    rules = [_rule(code) for code in codes.NAMES]
    run = {
        "tool": {"driver": {"name": "rngcheck", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not report.errors, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(finding, report.sources, copies) for finding in report.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


def _rule(code: str) -> Json:
    page = codes.manual(code)
    return {
        "id": code,
        "name": codes.NAMES[code],
        "shortDescription": {"text": codes.summary(code)},
        "fullDescription": {"text": codes.summary(code)},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["reproducibility"]},
    }


def _result(finding: Finding, sources: Sources, copies: Counter[str]) -> Json:
    place = locate(finding.path, finding.span, sources)
    flagged = without_layout(flagged_code(finding, sources))
    identity = json.dumps([place.path, finding.scope, finding.code, flagged])
    digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
    copies[digest] += 1
    lines = [finding.message if place.cell is None else f"{place}: {finding.message}"]
    lines += [f"Help: {finding.remedy}"] if finding.remedy else []
    lines += [f"Verdict: {verdict_text(finding)}"] if finding.verdict else []
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": list(codes.NAMES).index(finding.code),
        "level": severity(finding),
        "message": _message("\n".join(lines)),
        "locations": [_location(finding.path, finding.span, sources)],
        "partialFingerprints": {"rngcheck/v1": f"{digest}:{copies[digest]}"},
    }
    if finding.trace:
        steps = [
            {"location": _location(path, span, sources) | {"message": _message(label)}}
            for path, span, label in finding.trace
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if finding.verdict:
        result["properties"] = {"verdict": finding.verdict, "verdictReason": finding.verdict_reason}
    return result


def _location(path: str, span: Span, sources: Sources) -> Json:
    place = locate(path, span, sources)
    # A region is a place in the file, and a notebook's lines are those of its JSON.
    numbers = place[2:] if place.cell is None else (1, 1, 1, 2)
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), numbers, strict=True))
    location: Json = {
        "physicalLocation": {"artifactLocation": _artifact(place.path), "region": region}
    }
    if place.cell is not None:
        location["properties"] = {"cell": place.cell, "line": place.line, "column": place.column}
    return location


def _artifact(path: str) -> Json:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Json:
    """Escape what SARIF would read as a link or a placeholder in quoted code."""
    text = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text)}
