import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from rngcheck.cli import main


class Verified(NamedTuple):
    code: int
    out: str
    err: str
    root: Path

    @property
    def report(self):
        return json.loads((self.root / "determinism_report.json").read_text())

    @property
    def verdicts(self):
        return {(v["path"], v["line"]): v["verdict"] for v in self.report["verdicts"]}


class Project:
    """A folder to verify, with its run roots and saved copies kept beside it."""

    def __init__(self, base, capfd):
        self.base, self.folder, self._capfd = base, base / "project", capfd
        self.folder.mkdir()
        self._roots = 0

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"))
        return path

    def configure(self, text):
        self.write("pyproject.toml", "[tool.rngcheck.verify]\n" + dedent(text))

    def flags(self):
        self._roots += 1
        self.root = self.base / f"root{self._roots}"
        return ["--verify", "--no-cache", "--output-format=concise", f"--run-root={self.root}"]

    def verify(self, *args):
        code = main([*self.flags(), *map(str, args)])
        return Verified(code, *self._capfd.readouterr(), self.root)

    def verify_script(self, text, *args):
        self.write("main.py", text)
        return self.verify(*args, "main.py")

    def start(self, *args):
        command = [sys.executable, "-m", "rngcheck", *self.flags(), *args]
        return subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell starts background jobs, such as a CI run, with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def files(self):
        """Everything about the folder that a run must leave as it was."""
        return {
            str(path.relative_to(self.folder)): _describe(path)
            for path in sorted(self.folder.rglob("*"))
        }


def _describe(path):
    if path.is_symlink():
        return os.readlink(path)
    status = path.stat()
    return (
        status.st_mode if path.is_dir() else (status.st_mode, status.st_mtime_ns, path.read_bytes())
    )


@pytest.fixture
def project(tmp_path, monkeypatch, capfd):
    made = Project(tmp_path.resolve(), capfd)
    monkeypatch.chdir(made.folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for name in ("RNGCHECK_SOAK_RUNS", "VIRTUAL_ENV", "FORCE_COLOR", "PYTEST_ADDOPTS"):
        monkeypatch.delenv(name, raising=False)
    return made


@pytest.fixture(scope="session")
def bare_python():
    """An interpreter in which rngcheck is not installed."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        yield Path(folder, "bin", "python")
