"""What the command does: check, fix, write a baseline, or verify."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout

from rngcheck.arguments import parse_arguments, settings_from_flags
from rngcheck.checker import Check, Checker
from rngcheck.config import Config
from rngcheck.errors import UsageError
from rngcheck.findings import Finding
from rngcheck.policy.filter import position
from rngcheck.project.discovery import Discovery
from rngcheck.project.source import read_limited
from rngcheck.report import Report, count, print_report
from rngcheck.report.places import shown_path
from rngcheck.report.progress import ProgressBar
from rngcheck.report.terminal import note

_STALE_ENTRIES_SHOWN = 5


def run(argv: Sequence[str]) -> int:
    args, program = parse_arguments(argv)
    if args.explain is not None:
        from rngcheck.report.explain import print_manual

        print_manual(args.explain)
        return 0
    command = _Command(args)
    if args.verify:
        return command.verify(program)
    if args.write_baseline is not None:
        return command.write_baseline(os.path.abspath(args.write_baseline))
    if args.fix or args.diff:
        return command.fix()
    return command.report(command.check())


class _Command:
    def __init__(self, args: Namespace) -> None:
        self._args = args
        self._config = Config(settings_from_flags(args), tuple(args.config), isolated=args.isolated)
        self._checker = Checker(self._config, use_cache=not args.no_cache, jobs=args.jobs)
        self._sources = self._checker.sources
        self._discovery = Discovery(self._config, force_exclude=args.force_exclude)
        self._stdin: list[str] = []  # the path that stands for stdin, if it is read
        if args.stdin_filename is None and "-" not in args.paths:
            self._paths = self._discovery.find(args.paths or ["."])
            if not (self._paths or self._discovery.errors or args.force_exclude or args.verify):
                note("warning: found no Python files to check")
        else:
            if args.paths not in ([], ["-"]) or args.verify:
                raise UsageError("stdin cannot be checked together with paths, or with --verify")
            self._stdin = [os.path.abspath(args.stdin_filename or "-")]
            self._sources.put(self._stdin[0], read_limited(self._stdin[0], sys.stdin.buffer))
            self._paths = [path for path in self._stdin if not self._discovery.is_excluded(path)]

    def check(self) -> Check:
        check = self._check_files(self._paths, ())
        check.errors.update(self._discovery.errors)
        return check

    def _check_files(self, paths: Sequence[str], in_memory: Collection[str]) -> Check:
        with ProgressBar(len(paths)) as bar:
            return self._checker.check(paths, {*self._stdin, *in_memory}, bar.advance)

    def report(self, check: Check) -> int:
        if self._args.statistics:
            from rngcheck.report.statistics import print_statistics

            print_statistics(check.findings, as_json=self._args.output_format == "json")
        else:
            errors, files = sorted(check.errors.items()), len(check.checked)
            report = Report(check.findings, errors, files, len(check.baselined), self._sources)
            print_report(self._args.output_format, report)
        sys.stdout.flush()
        _note_stale_entries(check)
        return self._finish(check, failed=bool(check.findings))

    def fix(self) -> int:
        from rngcheck.fixing.fixer import Fixer
        from rngcheck.report.diff import print_diff

        args = self._args
        write = not (args.diff or self._stdin)
        fixer = Fixer(self._sources, self._check_files, unsafe=args.unsafe_fixes, write=write)
        check = fixer.run(self._paths)
        check.errors.update(self._discovery.errors)
        amount = f"{count(fixer.fixed.total(), 'finding')} in {count(len(fixer.fixed), 'file')}"
        if args.diff:
            print_diff(fixer.unsaved, self._sources)
            sys.stdout.flush()
            note(f"would fix {amount}; {len(check.findings)} would remain")
            return self._finish(check, failed=bool(fixer.fixed))
        if fixer.fixed:
            note(f"fixed {amount}")
        if not self._stdin:
            return self.report(check)
        sys.stdout.buffer.write(self._sources.data(self._stdin[0]))
        with redirect_stdout(sys.stderr):
            return self.report(check)

    def write_baseline(self, path: str) -> int:
        from rngcheck.atomic import replace_contents
        from rngcheck.policy.baseline import Baseline, serialise

        # Reading it first also refuses to overwrite a file that is not a baseline.
        exists = os.path.exists(path) and (not os.path.isfile(path) or os.path.getsize(path) > 0)
        baseline = Baseline.read(path) if exists else Baseline(path)
        check = self.check()
        looked_for = {file: self._config.for_file(file).codes_for(file) for file in check.checked}
        entries = baseline.outside(looked_for)
        entries += [baseline.entry(finding, self._sources) for finding in check.findings]
        try:
            replace_contents(path, serialise(entries))
        except OSError as error:
            raise UsageError(f"{shown_path(path)}: cannot write: {error.strerror}") from error
        note(f"wrote {count(len(entries), 'finding')} to {shown_path(path)}")
        return self._finish(check, failed=False)

    def verify(self, program: list[str]) -> int:
        if os.name != "posix":
            raise UsageError("--verify needs Linux or macOS; on Windows, use WSL")
        from rngcheck.verify.command import restore
        from rngcheck.verify.command import run as run_verify

        first = os.path.abspath(self._args.paths[0] if self._args.paths else ".")
        settings = self._config.for_folder(first)
        if self._args.restore:
            return restore(settings.options.root)
        check = self.check()
        if not all(map(os.path.exists, self._args.paths)):
            return self._finish(check, failed=False)
        # A finding in the baseline may still be the cause, and is shown if it is.
        suspects = sorted([*check.findings, *check.baselined], key=position)
        outcome = run_verify(self._args, program, settings.verify, settings.options, suspects)
        accepted = set(map(position, check.baselined))
        shown: list[Finding] = []
        hidden: list[Finding] = []
        for finding in sorted(outcome.findings, key=position):
            is_hidden = position(finding) in accepted and finding.verdict != "confirmed"
            (hidden if is_hidden else shown).append(finding)
        self.report(check._replace(findings=shown, baselined=hidden))
        outcome.print_summary()
        if check.errors or outcome.exit_code == 2:
            return 2
        return 0 if self._args.exit_zero else outcome.exit_code

    def _finish(self, check: Check, *, failed: bool) -> int:
        for path, cause in sorted(check.errors.items()):
            note(f"error: {shown_path(path)}: {cause}")
        return 2 if check.errors else int(failed and not self._args.exit_zero)


def _note_stale_entries(check: Check) -> None:
    for path, entries in check.stale.items():
        if entries:
            stale = count(len(entries), "stale entry", "stale entries")
            note(f"{shown_path(path)} has {stale}; refresh it with --write-baseline")
        for entry in sorted(entries)[:_STALE_ENTRIES_SHOWN]:
            note(f"  {entry.path}: {entry.code} {entry.flagged}")
