"""rngcheck as a flake8 plugin."""

from __future__ import annotations

import ast
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from multiprocessing import parent_process

from flake8.discover_files import expand_paths

from rngcheck.checker import Checker
from rngcheck.config import Config
from rngcheck.engine import Target, analyse
from rngcheck.errors import SourceError, UsageError
from rngcheck.findings import Finding
from rngcheck.project.source import Sources
from rngcheck.report.terminal import visible
from rngcheck.session import Session

NOT_CHECKED = "RNG000"


@cache
def _shared(working_directory: str) -> tuple[Checker, Session]:
    """Settings and what is known of other modules last as long as flake8's process."""
    return Checker(Config(flags={})), Session()


class Plugin:
    def __init__(self, tree: ast.AST, lines: list[str], filename: str) -> None:
        # flake8 runs a plugin once for each file only if it asks for `tree`.
        self._lines = lines
        self._path = os.path.abspath(filename)

    @staticmethod
    def parse_options(_manager: object, options: Namespace, paths: list[str]) -> None:
        """Fill the cache before flake8's processes start, or each would analyse every import."""
        if parent_process() is not None or "-" in paths:
            return
        files = expand_paths(
            paths=paths,
            stdin_display_name=options.stdin_display_name,
            filename_patterns=options.filename,
            exclude=(*options.exclude, *options.extend_exclude),
        )
        config = _shared(os.getcwd())[0].config
        with suppress(UsageError):  # met again, and reported, for each file
            checked = [path for path in map(os.path.abspath, files) if not config.excludes(path)]
            targets = [Target(path, config.for_file(path).options) for path in checked]
            analyse(targets, jobs=1 if options.jobs.n_jobs == 1 else None)

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        try:
            findings = self._findings()
        except (SourceError, UsageError) as error:  # an exception would abort flake8
            yield (
                1,
                0,
                visible(f"{NOT_CHECKED} rngcheck could not check this file: {error}"),
                Plugin,
            )
            return
        for finding in findings:
            line, column = finding.span[:2]
            yield line, column, visible(f"{finding.code} {finding.message}"), Plugin

    def _findings(self) -> list[Finding]:
        checker, session = _shared(os.getcwd())
        if checker.config.excludes(self._path):
            return []
        settings = checker.config.for_file(self._path)
        sources = Sources()
        sources.put_text(self._path, "".join(self._lines))
        text = sources.source(self._path).text
        filtered = checker.filter(
            session.check(Target(self._path, settings.options, text)), sources
        )
        return [*filtered.reported, *filtered.behind_noqa]
