"""Turn findings into the sites that the shim probes."""

from __future__ import annotations

import os
from collections.abc import Sequence

from rngcheck.findings import Finding, Span
from rngcheck.verify.shim.protocol import ANSWERS_FOR, SitePlan


class Sites:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self.files: dict[str, list[SitePlan]] = {}
        self.key_of: dict[Finding, str] = {}
        self.kinds: dict[str, str] = {}
        keys: dict[tuple[str, Span, str], str] = {}
        # Draws in step() come last, to share the site of another finding on the same draw.
        for finding in sorted(findings, key=lambda finding: finding.kind == "step-draw"):
            draws = "draw" in ANSWERS_FOR[finding.kind] and not draws_in_helper(finding)
            place = (finding.path, finding.span, "draw" if draws else finding.kind)
            if place not in keys:
                keys[place] = self._add(finding)
            self.key_of[finding] = keys[place]

    def _add(self, finding: Finding) -> str:
        key = str(len(self.kinds))
        self.kinds[key] = finding.kind
        parts = [(finding.path, finding.span, "site")]
        if draws_in_helper(finding):
            draw = finding.trace[-1]
            parts = [(finding.path, finding.span, "caller"), (draw.path, draw.span, "callee")]
        for path, span, role in parts:
            site = SitePlan(key=key, kind=finding.kind, span=list(span), role=role)
            self.files.setdefault(os.path.realpath(path), []).append(site)
        return key


def draws_in_helper(finding: Finding) -> bool:
    if finding.kind != "step-draw" or not finding.trace:
        return False
    return (finding.trace[-1].path, finding.trace[-1].span) != (finding.path, finding.span)
