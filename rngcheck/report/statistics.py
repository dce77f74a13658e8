"""`--statistics`: how many findings each code has."""

from __future__ import annotations

from collections import Counter

from rngcheck.findings import Finding
from rngcheck.policy.codes import NAMES


def print_statistics(findings: list[Finding], *, as_json: bool) -> None:
    counts = Counter(sorted(finding.code for finding in findings)).most_common()
    if as_json:
        import json

        from rngcheck.report.json import VERSION

        rows = [{"code": code, "rule": NAMES[code], "count": total} for code, total in counts]
        print(json.dumps({"version": VERSION, "statistics": rows}, indent=2))
        return
    for code, total in counts:
        print(f"{total:>{len(str(counts[0][1]))}}  {code}  {NAMES[code]}")
