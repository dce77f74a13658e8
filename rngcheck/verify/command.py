"""`--verify` from end to end: soak each workflow, attribute what varies, and report."""

from __future__ import annotations

import os
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rngcheck.errors import UsageError
from rngcheck.findings import Finding
from rngcheck.options import AnalysisOptions
from rngcheck.report import count
from rngcheck.report.terminal import Piece, note
from rngcheck.verify.attribution import attribute
from rngcheck.verify.console import Progress, print_lines
from rngcheck.verify.narrative import narrate, near
from rngcheck.verify.reports import write_reports
from rngcheck.verify.result import Lane, Result
from rngcheck.verify.runner import Bench, Runner
from rngcheck.verify.settings import Workflow, parse_settings
from rngcheck.verify.sites import Sites
from rngcheck.verify.soak import Soak
from rngcheck.verify.tree import Scope
from rngcheck.verify.verdicts import Verdict, judge, strongest
from rngcheck.verify.volatile import Allowlist
from rngcheck.verify.workflows import choose, with_flags
from rngcheck.verify.workspace import protected, restore_after_kill


class Outcome(NamedTuple):
    findings: list[Finding]
    exit_code: int
    summary: list[Piece]

    def print_summary(self) -> None:
        print_lines(self.summary)


def run(
    args: Namespace,
    command: list[str],
    table: Mapping[str, Any],
    options: AnalysisOptions,
    findings: list[Finding],
) -> Outcome:
    settings = with_flags(parse_settings(table, options.root), args)
    workflows = choose(settings, args, command)
    outputs = tuple(pattern for workflow in workflows for pattern in workflow.outputs)
    scope = Scope(workflows[0].folder, outputs, settings.ignore, ())
    root, sites, progress = _new_run_root(args.run_root), Sites(findings), Progress(settings)
    try:
        with protected(scope, root, settings.max_backup_mb) as workspace:
            allowlist = Allowlist(settings.volatile)
            bench = Bench(settings, options, sites, workspace, allowlist, root, progress.show)
            lanes = [lane for flow in workflows for lane in _lanes(bench, flow, progress)]
    except KeyboardInterrupt:
        progress.stop()
        note(
            f"interrupted; your files are as they were, and what the runs wrote is in {near(root)}"
        )
        raise
    finally:
        progress.stop()
        with suppress(OSError):
            os.rmdir(root)  # only if nothing ran
    result = Result(bench, lanes, _verdicts(findings, sites, lanes))
    write_reports(result)
    judged = [
        f._replace(verdict=v.name, verdict_reason=v.reason) for f, v in result.verdicts.items()
    ]
    return Outcome(judged, result.exit_code, list(narrate(result)))


def restore(root: str) -> int:
    """`--verify --restore`. Commands run in the working folder, and workflows in `root`."""
    keep_in = _new_run_root(None)
    folders = dict.fromkeys((os.getcwd(), os.path.realpath(root)))
    done = [changes for folder in folders if (changes := restore_after_kill(folder, keep_in))]
    paths = [
        path for changes in done for path in (*changes.written, *changes.other, *changes.outside)
    ]
    for path in paths:
        note(f"put back {near(path)}")
    if os.listdir(keep_in):
        note(f"restored {count(len(paths), 'file')}; the versions they replace are in {keep_in}")
    else:
        os.rmdir(keep_in)
        note(f"restored {count(len(paths), 'file')}")
    return 0


def _new_run_root(chosen: str | None) -> str:
    """By default outside the project, where a program that lists its folder cannot see it."""
    if not chosen:
        # rngcheck: ignore[RNG005] the folder's name says when it was made
        return os.path.realpath(tempfile.mkdtemp(prefix=time.strftime("rngcheck-%Y%m%d-%H%M%S-")))
    if os.path.exists(chosen) and (not os.path.isdir(chosen) or os.listdir(chosen)):
        raise UsageError(f"the run root {chosen} must be a new or empty folder")
    os.makedirs(chosen, exist_ok=True)
    return os.path.realpath(chosen)


def _lanes(bench: Bench, workflow: Workflow, progress: Progress) -> Iterator[Lane]:
    shadow = workflow._replace(name=f"{workflow.name}.shadow", command=workflow.shadow)
    baseline = None
    for flow in (workflow, shadow) if workflow.shadow else (workflow,):
        progress.announce(flow)
        soak = Soak(Runner(bench, flow))
        soak.run()
        can_search = soak.differing and soak.is_watched and not soak.halted
        baseline = baseline or soak.runs[0]
        yield Lane(soak, attribute(soak) if can_search else None, baseline)
        if soak.halted:
            return


def _verdicts(
    findings: Sequence[Finding], sites: Sites, lanes: list[Lane]
) -> dict[Finding, Verdict]:
    opinions: dict[Finding, list[Verdict]] = {}
    for lane in lanes:
        for finding, verdict in judge(findings, sites, lane.soak, lane.attribution).items():
            opinions.setdefault(finding, []).append(verdict)
    return {finding: strongest(verdicts) for finding, verdicts in opinions.items()}
