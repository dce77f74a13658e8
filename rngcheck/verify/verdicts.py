"""Give each finding its verdict, and make findings of the causes that no rule flagged."""

from __future__ import annotations

import linecache
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rngcheck.findings import Finding, Kind, Span
from rngcheck.project.source import NOTEBOOK_SUFFIX
from rngcheck.verify.attribution import Attribution
from rngcheck.verify.records import Records
from rngcheck.verify.search import Witness
from rngcheck.verify.shim.protocol import ANSWERS_FOR, HASHES
from rngcheck.verify.sites import Sites, draws_in_helper
from rngcheck.verify.soak import Soak

# When workflows disagree, the earlier one wins.
VERDICTS = ("confirmed", "inconclusive", "fragile", "no-effect", "not-reached")

_SEEDED = "repeatable only while the seed and the order of all draws from it stay the same"
_RANDOM_CODES = {"random": "RNG001", "numpy": "RNG002"}
# By source: the code, the kind, what happens on the line, and the remedy.
_UNFLAGGED: dict[str, tuple[str, Kind, str, str]] = {
    "draw": (
        "RNG007",
        "global-draw",
        "draws from {}'s unseeded global state",
        "pass a seeded generator",
    ),
    "seed": ("RNG007", "generator", "leaves a generator of {}'s unseeded", "pass a seed"),
    "clock": ("RNG005", "clock", "reads the clock", "take the time as an input"),
    "order": ("RNG006", "order", "walks a set", "sort it first"),
    "listing": ("RNG006", "order", "lists a folder", "sort the listing"),
    "bytes": (
        "RNG008",
        "entropy",
        "takes entropy from the system",
        "derive the value from the seed",
    ),
    "identity": ("RNG008", "entropy", "uses a hash, address or process id", "use a stable key"),
}


class Verdict(NamedTuple):
    name: str
    reason: str
    witness: Witness | None = None


def judge(
    findings: Sequence[Finding], sites: Sites, soak: Soak, attribution: Attribution | None
) -> dict[Finding, Verdict]:
    """`attribution` is None if no search was needed or possible."""
    case = _Case(sites, soak, attribution)
    verdicts = {finding: case.verdict(finding) for finding in findings}
    for key, witness in case.attribution.confirmed.items():
        if "@" in key:
            for finding in case.accounting_for(key, findings) or [case.unflagged(key)]:
                verdicts[finding] = _confirmed(witness)
    return verdicts


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: VERDICTS.index(verdict.name))


def _confirmed(witness: Witness) -> Verdict:
    runs = f"{witness.before.name} and {witness.after.name}"
    return Verdict("confirmed", f"{runs} differ only here, and their output differs", witness)


def _inconclusive(reason: str) -> Verdict:
    return Verdict("inconclusive", reason)


class _Case:
    def __init__(self, sites: Sites, soak: Soak, attribution: Attribution | None) -> None:
        self.sites, self.soak = sites, soak
        self.attribution = attribution or Attribution(Records())
        self.records = Records.merged([soak.records(), self.attribution.records])
        self.unsteady = soak.unsteady()

    def verdict(self, finding: Finding) -> Verdict:
        key = self.sites.key_of[finding]
        if halted := self.soak.halted:
            return _inconclusive(f"{halted.name} was not healthy")
        if not self.soak.is_watched:
            return _inconclusive("the command did not load rngcheck's probes")
        if witness := self.attribution.confirmed.get(key):
            return _confirmed(witness)
        if not self.records.has(key, "drew" if draws_in_helper(finding) else "reached"):
            return self._unreached(finding, key)
        if self.records.has(key, "secret"):
            return _inconclusive("secure tokens are kept real, so they cannot be varied alone")
        if self.records.has(key, "varies") or key in self.unsteady:
            return self._varied(finding, key)
        return self._unvaried(finding, key)

    def accounting_for(self, key: str, findings: Sequence[Finding]) -> list[Finding]:
        """Return the findings that already point at an unflagged site's line."""
        source, line, path = key.split("@", 2)

        def covers(place_path: str, span: Span) -> bool:
            return span.line <= int(line) <= span.end_line and os.path.realpath(place_path) == path

        def explains(finding: Finding) -> bool:
            site = self.sites.key_of[finding]
            # A site that was varied by itself has its own verdict.
            if not self.records.has(site, "reached") or source not in ANSWERS_FOR[finding.kind]:
                return False
            if self.records.has(site, "varies") and source != "listing":
                return False
            on_trace = source == "order" and any(covers(s.path, s.span) for s in finding.trace)
            return on_trace or covers(finding.path, finding.span)

        return [finding for finding in findings if explains(finding)]

    def unflagged(self, key: str) -> Finding:
        source, line, path = key.split("@", 2)
        library = next((library for _, library in self.records.details(key, "varies")), "")
        code, kind, action, remedy = _UNFLAGGED[source]
        text = linecache.getline(path, int(line)).rstrip()
        span = Span(int(line), len(text) - len(text.lstrip()), int(line), len(text))
        message = f"this line, or code that it calls, {action.format(library)} (seen at run time)"
        return Finding(path, span, _RANDOM_CODES.get(library, code), kind, message, remedy, "")

    def _unreached(self, finding: Finding, key: str) -> Verdict:
        records = self.records
        if finding.path.endswith(NOTEBOOK_SUFFIX):
            return _inconclusive("notebooks are not instrumented")
        if reasons := records.details(key, "unplaced"):
            return _inconclusive(reasons[0])
        for path, sites in self.sites.files.items():
            missing = {s["role"] for s in sites if s["key"] == key} - {
                *records.details(key, "placed")
            }
            if missing and path in records.details("", "read"):
                return _inconclusive("its file was loaded without a probe at this place")
        if records.has(key, "reached") and records.has(key, "drew-elsewhere"):
            return _inconclusive("the draw ran, but not during this call")
        if records.has("", "unwatched-python"):
            return _inconclusive("a Python child process did not load rngcheck's probes")
        return Verdict("not-reached", "no run got here")

    def _varied(self, finding: Finding, key: str) -> Verdict:
        found = self.attribution
        if not self.soak.differing:
            return Verdict("no-effect", f"it varied, and all {len(self.soak.runs)} runs agree")
        if found.doubt:
            return _inconclusive(found.doubt)
        if (breaker := found.breakers.get(key)) and breaker.after.fault:
            return _inconclusive(f"varied alone, {breaker.after.name} {breaker.after.fault.cause}")
        if found.standings.get(key) == "cancels":
            return Verdict(
                "no-effect", "the output holds when the sites that share its source move too"
            )
        if found.standings.get(key) == "unseen":
            return _inconclusive("varying it changes only output on which the soak's runs agree")
        if key not in found.tried:
            return _inconclusive("no healthy run varied it")
        if finding.code == "RNG006" and HASHES in found.confirmed:
            return _inconclusive(
                "the hash seed changes the output in a way that no line accounts for"
            )
        return Verdict("no-effect", "varying it left the output as it was")

    def _unvaried(self, finding: Finding, key: str) -> Verdict:
        records, kind = self.records, finding.kind
        if records.has(key, "stable"):
            return Verdict(
                "fragile", "repeatable only because these values hash the same in every run"
            )
        if kind == "falsy-seed" and not records.has(key, "lost"):
            return Verdict("fragile", "repeatable only because the seed was not 0")
        is_random = not {"seed", "draw"}.isdisjoint(ANSWERS_FOR[kind]) and kind != "entropy"
        if is_random and records.has(key, "seeded"):
            return Verdict("fragile", _SEEDED)
        is_explained = self.attribution.confirmed and not self.attribution.doubt
        hidden = kind == "library-draw" or (
            finding.code == "RNG006" and HASHES in self.attribution.confirmed
        )
        if self.soak.differing and (hidden or not is_explained):
            return _inconclusive("it ran, and used nothing that rngcheck can vary")
        if is_random and kind != "unused-seed":
            return Verdict("fragile", _SEEDED)
        if records.has(key, "walked"):
            return Verdict("fragile", "its order was the same in every run, and nothing sorts it")
        return Verdict("no-effect", "it ran, and nothing about it varied")
