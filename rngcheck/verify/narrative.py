"""The result in words, for the terminal and for determinism_report.txt."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter, deque
from collections.abc import Iterator
from itertools import takewhile

from rngcheck.findings import Finding
from rngcheck.report import count
from rngcheck.report.places import shown_path
from rngcheck.report.terminal import Piece
from rngcheck.verify.frames import Position
from rngcheck.verify.result import Lane, Result
from rngcheck.verify.runner import Run
from rngcheck.verify.shim.protocol import HASHES, REVERSED
from rngcheck.verify.tree import is_within
from rngcheck.verify.verdicts import VERDICTS

_WIDTH = 110
_LEAD = 30  # characters shown before the first one that differs
_LOG_LINES = 5
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def narrate(result: Result) -> Iterator[Piece]:
    """Yield lines. They hold users' text as it is, control characters included."""
    for lane in result.lanes:
        yield from _lane(result, lane)
    for warning in _warnings(result):
        yield f"warning: {warning}", "yellow"
    counts = Counter(verdict.name for verdict in result.verdicts.values())
    if tally := ", ".join(f"{counts[name]} {name}" for name in VERDICTS if counts[name]):
        yield f"Findings: {tally}", ""
    yield f"Run root: {near(result.bench.root)} ({count(len(result.runs), 'run')})", ""
    meaning = ("the output is repeatable", "the output diverged", "halted, so could not tell")
    style = "bold red" if result.exit_code else "bold green"
    yield f"Verdict: {result.verdict} ({meaning[result.exit_code]})", style


def near(path: str) -> str:
    return shown_path(path) if is_within(path, os.getcwd()) else path


def place(finding: Finding) -> str:
    return f"{near(finding.path)}:{finding.span.line}"


def _lane(result: Result, lane: Lane) -> Iterator[Piece]:
    name = lane.soak.runner.workflow.name
    if (run := lane.soak.halted) and run.fault:
        yield f"{name}: {_label(run)} {run.fault.cause}", "bold red"
        with open(run.stderr_log, encoding="utf-8", errors="replace") as log:
            yield from ((f"  | {line.rstrip()[:_WIDTH]}", "dim") for line in deque(log, _LOG_LINES))
        yield f"  logs: {near(run.stderr_log)} {near(run.stdout_log)}", ""
        if run.purpose == "stress":
            yield f"  replay: {_replay(run)}", ""
    elif not lane.diverged:
        frames = count(lane.baseline.output.frames, "frame")
        yield f"{name}: {len(lane.soak.runs)} runs agree on {frames}", "green"
    else:
        yield from _divergence(result, lane)


def _divergence(result: Result, lane: Lane) -> Iterator[Piece]:
    baseline = lane.baseline
    firsts = {run: next(baseline.output.differences(run.output)).position for run in lane.diverged}
    run = min(firsts, key=lambda run: baseline.output.index_of(firsts[run]))
    other = "run 1" if baseline.workflow == run.workflow else baseline.name
    yield f"{run.workflow}: {_label(run)} differs from {other}", "bold red"
    yield from _diff(baseline, run, firsts[run])
    causes = {
        finding: verdict.witness
        for finding, verdict in result.verdicts.items()
        if verdict.witness and verdict.witness.after.workflow == run.workflow
    }
    changes = {
        finding: {d.position for d in witness.before.output.differences(witness.after.output)}
        for finding, witness in causes.items()
    }
    ranked = sorted(causes, key=lambda f: (firsts[run] not in changes[f], f.path, f.span, f.code))
    for finding in ranked:
        label = "cause" if firsts[run] in changes[finding] else "cause of a later frame"
        yield f"  {label}: {place(finding)} {finding.code} {finding.message}", "bold"
    yield from ((f"  {line}", "yellow") for line in _unexplained(lane, firsts[run], bool(causes)))
    if ranked:
        witness = causes[ranked[0]]
        yield f"  replay two runs that differ only at {place(ranked[0])}:", ""
        yield from ((f"    {_replay(one)}", "cyan") for one in (witness.before, witness.after))
    else:
        yield f"  replay, with that run's hash seed and real entropy: {_replay(run)}", ""


def _diff(baseline: Run, run: Run, position: Position) -> Iterator[Piece]:
    frames = [one.output.read([position]).get(position) for one in (baseline, run)]
    line = next(frame.line for frame in frames if frame)
    yield f"  first at {position[0]}" + (f", line {line}:" if line else ":"), ""
    texts = [frame.text if frame else "(no such frame)" for frame in frames]
    if all(text.endswith("\n") for text in texts) or None in frames:
        texts = [text.removesuffix("\n") for text in texts]
    same = len(list(takewhile(bool, map(str.__eq__, *texts))))
    start = same - _LEAD if same > _WIDTH - _LEAD else 0
    for sign, text, style in zip("-+", texts, ("red", "green"), strict=True):
        cut = ("..." if start else "", "..." if len(text) > start + _WIDTH else "")
        yield f"  {sign} {cut[0]}{text[start : start + _WIDTH]}{cut[1]}", style


def _unexplained(lane: Lane, position: Position, has_cause: bool) -> Iterator[str]:
    found = lane.attribution
    if not lane.soak.differing:
        yield "the shadow is repeatable, but its output is not that of the command it shadows"
    elif not found:
        yield "no cause was searched for"
    elif HASHES in found.confirmed:
        yield "the hash seed changes the output, in code that is not the project's own"
    elif not has_cause:
        yield f"no line was proved to be the cause: {found.doubt or 'no single site changes it'}"
        frame = lane.baseline.output.read([position]).get(position)
        if found.records.keys_with("secret"):
            yield "the program takes secure tokens; --pin-secrets lets the search vary them"
        elif frame and _ADDRESS.search(frame.text):
            yield "the frame holds an object's address; give its class a __repr__"
        elif found.unrepeatable:
            yield "look for threads, processes, the network, or compiled code with its own entropy"


def _warnings(result: Result) -> Iterator[str]:
    for lane in result.lanes:
        if not lane.soak.is_watched and not lane.soak.halted:
            yield (
                f"{lane.soak.runner.workflow.name} did not load rngcheck's probes, so only plain "
                "runs were compared; they need Python 3.10+, PYTHONPATH kept, and no -I, -E or -S"
            )
    outside = sorted({path for run in result.runs for path in run.changes.outside})
    if outside:
        more = f" and {len(outside) - 1} more" if outside[1:] else ""
        yield f"wrote {outside[0]}{more}, which was put back but not compared; see `outputs`"
    for path, earlier in result.bench.workspace.left_in_place.items():
        kept = f"; the earlier version is {near(earlier)}" if earlier else ""
        yield f"something else seems to have written {near(path)} meanwhile, so that was kept{kept}"
    allowlist = result.bench.allowlist
    for entry in allowlist.entries:
        if not allowlist.counts[entry]:
            yield f"the volatile entry with {entry.label} hid nothing"


def _label(run: Run) -> str:
    if run.purpose != "stress":
        return f"run {run.number}"
    order = "reversed" if run.variation.stress == REVERSED else "sorted"
    return f"run {run.number} (sets and listings {order}, over a year later)"


def _replay(run: Run) -> str:
    return shlex.join(["sh", near(run.replay)])
