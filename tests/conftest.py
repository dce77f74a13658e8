import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from rngcheck.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def places(self):
        """The concise format's lines, as far as the code."""
        return [line[: line.index(": RNG") + 8] for line in self.out.splitlines()]


class Project:
    """A folder of files, which is also the working directory."""

    def __init__(self, root, capture, monkeypatch):
        self.root = root
        self._capture = capture
        self._monkeypatch = monkeypatch

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def settings(self, table, folder="."):
        return self.write(f"{folder}/pyproject.toml", f"[tool.rngcheck]\n{dedent(table)}\n")

    def notebook(self, name, *cells, language="python"):
        """A cell is its code, or a pair of its type and its text."""
        pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
        document = {
            "cells": [
                {"cell_type": kind, "metadata": {}, "source": dedent(text).splitlines(True)}
                for kind, text in pairs
            ],
            "metadata": {"kernelspec": {"language": language}},
            "nbformat": 4,
            "nbformat_minor": 4,
        }
        return self.write(name, json.dumps(document, indent=1, ensure_ascii=False).encode())

    def run(self, *arguments, stdin=b""):
        """Run the command in this process."""
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main(arguments)
        out, err = self._capture.readouterr()
        return Run(status, out.decode(errors="surrogateescape"), err.decode())

    def concise(self, *arguments, **keywords):
        return self.run("--output-format", "concise", *arguments, **keywords)

    def copy(self, source):
        """Take in a file, or what a folder holds."""
        if source.is_dir():
            shutil.copytree(source, self.root, dirs_exist_ok=True)
        else:
            shutil.copy(source, self.root)

    def marked(self, word):
        """Return the places whose comment is this word and some codes."""
        return {
            f"{path.relative_to(self.root).as_posix()}:{number} {code}"
            for path in self.root.rglob("*.py")
            for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
            for codes in re.findall(rf"{word}(RNG\d+(?:, RNG\d+)*)", line)
            for code in codes.split(", ")
        }

    def assert_findings_are_as_marked(self):
        """`# CODE` or `# expect: CODE` must be reported, and `allow: CODE` may be."""
        expected, allowed = self.marked("(?:# |expect: )"), self.marked("allow: ")
        run = self.concise("--no-cache")
        found = {re.sub(r":\d+: ", " ", place) for place in run.places}
        assert sorted(found - allowed) == sorted(expected - allowed)
        assert (run.status, bool(found)) == (bool(expected | allowed),) * 2, run.err

    def spawn(self, *command, **variables):
        """Run a module, such as rngcheck or flake8, in a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", *map(str, command)],
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )
        return Run(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def project(tmp_path, capsysbinary, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return Project(tmp_path, capsysbinary, monkeypatch)


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[1]
