"""The one filter between the engine and every front end."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from rngcheck.findings import FileResult, Finding
from rngcheck.policy import suppressions
from rngcheck.project.source import Sources

if TYPE_CHECKING:
    from rngcheck.policy.baseline import Baseline, Entry


class Filtered(NamedTuple):
    """A file's selected findings, sorted by what became of them."""

    reported: list[Finding]
    behind_noqa: list[Finding]  # flake8 applies these comments itself
    baselined: list[Finding]
    stale: list[Entry]


def apply_policy(
    result: FileResult, selected: Collection[str], baseline: Baseline | None, sources: Sources
) -> Filtered:
    path, findings = result.path, list(result.findings)
    directives = []
    if findings or suppressions.may_name_our_codes(sources.data(path)):
        directives = suppressions.find_directives(sources.source(path).text, findings)
        findings += suppressions.unused(path, directives, findings)
    reported, behind_noqa = [], []
    for finding in sorted(findings, key=position):
        if finding.code in selected:
            silencers = [directive for directive in directives if directive.silences(finding)]
            if not silencers:
                reported.append(finding)
            elif all(directive.is_noqa for directive in silencers):
                behind_noqa.append(finding)
    if baseline is None:
        return Filtered(reported, behind_noqa, [], [])
    new, known, stale = baseline.match(path, reported, selected, sources)
    return Filtered(new, behind_noqa, known, stale)


def position(finding: Finding) -> tuple[str, int, int, str, str]:
    return finding.path, finding.span.line, finding.span.column, finding.code, finding.message
