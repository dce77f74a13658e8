"""Write run_index.tsv and the determinism reports into the run root."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rngcheck.report.terminal import visible
from rngcheck.verify.frames import Difference
from rngcheck.verify.narrative import narrate, near, place
from rngcheck.verify.result import Lane, Result
from rngcheck.verify.runner import Run

SCHEMA_VERSION = "determinism-report-v1"
_COLUMNS = ("workflow", "iteration", "run_dir", "stdout_log", "stderr_log", "status", "duration_ms")
_FRAMES_LISTED = 100  # for each run

Json = dict[str, Any]


def write_reports(result: Result) -> None:
    report = _report(result)
    rows = (_COLUMNS, *(_row(result, run) for run in result.runs))
    contents = {
        "run_index.tsv": ["\t".join(visible(str(cell)) for cell in row) for row in rows],
        "determinism_report.json": [json.dumps(report, indent=2)],
        "determinism_report.txt": [visible(line) for line in _text(result, report)],
    }
    for name, lines in contents.items():
        with open(os.path.join(result.bench.root, name), "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)


def _row(result: Result, run: Run) -> tuple[object, ...]:
    paths = (_within(result, path) for path in (run.folder, run.stdout_log, run.stderr_log))
    return (run.workflow, run.number, *paths, _status(run), round(run.ending.seconds * 1000))


def _status(run: Run) -> str:
    return run.fault.name if run.fault else "ok"


def _within(result: Result, path: str) -> str:
    return os.path.relpath(path, result.bench.root)


def _report(result: Result) -> Json:
    pairs = [(lane, run) for lane in result.lanes for run in lane.compared]
    matches = divergences = 0
    for lane, run in pairs:
        ours = lane.baseline.output
        matches += ours.frames
        for difference in ours.differences(run.output):
            divergences += 1
            matches -= difference.position[0] in ours.paths and difference.baseline is not None
    allowlist = result.bench.allowlist
    return {
        "schema_version": SCHEMA_VERSION,
        "verdict": result.verdict,
        "exit_code": result.exit_code,
        "iterations": result.bench.settings.runs,
        "total_runs": len(result.runs),
        "total_frames": matches + divergences,
        "matches": matches,
        "divergences": divergences,
        "divergence_ratio": divergences / (matches + divergences or 1),
        "per_iteration": [_iteration(run) for lane in result.lanes for run in lane.soak.runs],
        "volatile_events": [
            {
                **{name: value for name, value in entry._asdict().items() if value},
                "hidden": allowlist.counts[entry],
                "samples": allowlist.samples.get(entry, []),
            }
            for entry in dict.fromkeys([*allowlist.entries, *allowlist.counts])
        ],
        "diverging_frames": [frame for pair in pairs for frame in _diverging(result, *pair)],
        "verdicts": [
            {
                "path": near(finding.path),
                "line": finding.span.line,
                "column": finding.span.column + 1,
                "code": finding.code,
                "verdict": verdict.name,
                "reason": verdict.reason,
                "runs": [run.name for run in verdict.witness[1:]] if verdict.witness else [],
            }
            for finding, verdict in result.verdicts.items()
        ],
    }


def _iteration(run: Run) -> Json:
    return {
        "iter": run.number,
        "workflow": run.workflow,
        "run_id": run.name,
        "frames": run.output.frames,
        "kind": run.purpose,
        "status": _status(run),
        "cause": run.fault.cause if run.fault else None,
    }


def _diverging(result: Result, lane: Lane, run: Run) -> Iterator[Json]:
    baseline = lane.baseline.output
    differences: list[Difference] = list(islice(baseline.differences(run.output), _FRAMES_LISTED))
    frames = run.output.read(difference.position for difference in differences)
    for position, expected, observed in differences:
        path = run.output.paths.get(position[0])
        yield {
            "iter": run.number,
            "workflow": run.workflow,
            "frame_idx": baseline.index_of(position),
            "baseline_checksum": None if expected is None else f"{expected:016x}",
            "observed_checksum": None if observed is None else f"{observed:016x}",
            "event_pointer": {
                "stream": position[0],
                "path": path and _within(result, path),
                "line": (frames[position].line or None) if position in frames else None,
            },
        }


def _text(result: Result, report: Json) -> Iterator[str]:
    yield f"Determinism report ({SCHEMA_VERSION})"
    for key in ("iterations", "total_frames", "matches", "divergences", "divergence_ratio"):
        yield f"{key.replace('_', ' ').capitalize()}: {round(report[key], 6)}"
    for run in report["per_iteration"]:
        yield f"  {run['run_id']}: {run['kind']}, {run['status']}, frames: {run['frames']}"
    allowlist = result.bench.allowlist
    for entry, hidden in allowlist.counts.items():
        yield f"Volatile: {entry.label} ({entry.reason}) hid {hidden}: {allowlist.samples[entry]}"
    for finding, verdict in result.verdicts.items():
        yield f"{place(finding)} {finding.code} {verdict.name}: {verdict.reason}"
    yield ""
    yield from (line for line, _ in narrate(result))
