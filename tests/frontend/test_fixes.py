import json
import os
import subprocess
import sys

import pytest

from rngcheck import engine
from rngcheck.findings import Edit, FileResult, Finding, Fix, Span
from rngcheck.project.source import read_source

FAULT = "print(', '.join({'a', 'b'}))"
FIXED = "print(', '.join(sorted({'a', 'b'})))"


@pytest.mark.parametrize(
    ("template", "encoding"),
    [
        ("x  =  1 # odd   spacing\n{}\n", "utf-8"),
        ("{}  # with a BOM", "utf-8-sig"),
        ("x = 1\r\ny = '''\n'''\r\n{}\r\n", "utf-8"),
        ("x = 1\r\x0c\r{}\r", "utf-8"),
        ("# coding: latin-1\né = 1; {}\n", "latin-1"),
        ("if 1:\n\tx = '🎲\u2028'; {}\n", "utf-8"),
    ],
)
def test_no_other_byte_changes(project, template, encoding):
    path = project.write("a.py", template.format(FAULT).encode(encoding))
    assert project.concise("--fix") == (0, "", "rngcheck: fixed 1 finding in 1 file\n")
    assert path.read_bytes() == template.format(FIXED).encode(encoding)
    before = path.stat()
    assert project.concise("--fix") == (0, "", "")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_the_mode_and_a_symlink_are_kept(project):
    real = project.write("real/a.py", FAULT)
    real.chmod(0o751)
    os.symlink(real, "link.py")
    project.run("--fix", "link.py")
    assert os.path.islink("link.py")
    assert (real.read_text(), real.stat().st_mode & 0o777) == (FIXED, 0o751)
    assert os.listdir("real") == ["a.py"]


def test_a_fix_that_could_raise_must_be_asked_for(project):
    code = "def show(items):\n    print(list({item.owner for item in items}))\n"
    path = project.write("a.py", code)
    run = project.run("--fix")
    assert (run.status, path.read_text()) == (1, code)
    assert "1 with --fix --unsafe-fixes" in run.out
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert "sorted(" in path.read_text()


def test_only_reported_findings_are_fixed(project):
    code = f"{FAULT}  # noqa: RNG006\ndef f():\n    {FAULT}\n"
    path = project.write("a.py", code)
    project.run("--write-baseline", "b.json")
    project.run("--fix", "--baseline", "b.json")
    project.run("--fix", "--ignore", "RNG006")
    assert path.read_text() == code


def test_diff_writes_nothing_and_applies_as_a_patch(project):
    original = f"# coding: latin-1\r\n# é\r\n{FAULT}".encode("latin-1")
    path = project.write("a b.py", original)
    run = project.run("--diff")
    assert (run.status, path.read_bytes()) == (1, original)
    patch = run.out.encode(errors="surrogateescape")
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=patch, check=True)
    assert path.read_bytes() == original.replace(FAULT.encode(), FIXED.encode())
    assert project.run("--diff")[:2] == (0, "")


def test_stdin_is_fixed_to_stdout(project):
    run = project.concise(
        "--fix", "-", stdin=f"import time\r\n{FAULT}; print(time.time())".encode()
    )
    assert (run.status, run.out) == (1, f"import time\r\n{FIXED}; print(time.time())")
    assert "RNG005" in run.err


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("split", [True, False])
def test_a_notebook_keeps_its_other_bytes(project, ensure_ascii, split):
    def document(code):
        text = f'%pwd\n%time x = "🎲é\\t"; {code}'
        cell = {"cell_type": "code", "source": text.splitlines(True) if split else text}
        cell["outputs"] = [{"text": FAULT, "size": 1.50}]
        dumped = json.dumps({"cells": [cell]}, indent="\t", ensure_ascii=ensure_ascii)
        return dumped.replace("\n", "\r\n").encode()

    path = project.write("n.ipynb", document(FAULT))
    assert "+++ n.ipynb:cell 1" in project.run("--diff").out
    assert project.run("--fix").status == 0
    assert path.read_bytes() == document(FIXED)


@pytest.fixture
def propose(monkeypatch):
    """Replace the engine by a function from a file's text to edits, one for each finding."""

    def install(edits_for):
        def analyse(targets, **_):
            path, _, text = targets[0]
            edits = edits_for(text or read_source(path).text)
            findings = [
                Finding(path, edit.span, "RNG006", "order", "", "", "", fix=Fix("", (edit,), True))
                for edit in edits
            ]
            return [FileResult(path, tuple(findings))]

        monkeypatch.setattr(engine, "analyse", analyse)

    return install


def test_overlapping_fixes_take_turns(project, propose):
    rounds = {
        "f(a)\n": [Edit(Span(1, 0, 1, 4), "g(a)"), Edit(Span(1, 2, 1, 3), "b")],
        "g(a)\n": [Edit(Span(1, 2, 1, 3), "b")],
    }
    propose(lambda line: rounds.get(line, []))
    path = project.write("a.py", "f(a)\n")
    assert project.run("--fix").status == 0
    assert path.read_text() == "g(b)\n"


@pytest.mark.parametrize(
    ("inserted", "cause"), [("(", "the result would not parse"), ("-", "a fix does not remove")]
)
def test_a_faulty_fix_is_not_written(project, propose, inserted, cause):
    propose(lambda _: [Edit(Span(1, 0, 1, 0), inserted)])
    path = project.write("a.py", "f(a)\n")
    run = project.run("--fix")
    assert (run.status, path.read_text()) == (2, "f(a)\n")
    assert f"a.py: not fixed: {cause}" in run.err


def test_a_file_saved_during_the_run_is_not_overwritten(project, propose):
    path = project.write("a.py", "f(a)\n")

    def edits_for(text):
        path.write_text("newer()\n")
        return [Edit(Span(1, 0, 1, 1), "g")] if text == "f(a)\n" else []

    propose(edits_for)
    assert "changed while it was being checked" in project.run("--fix").err
    assert path.read_text() == "newer()\n"


def test_a_write_that_fails_half_way_leaves_the_file_whole(project):
    code = f"{FAULT}\n{'# padding' * 500}\n"
    path = project.write("a.py", code)
    limited = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", sys.executable, "-B", "-m", "rngcheck"]
    done = subprocess.run([*limited, "--fix", "--no-cache"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "rngcheck: error: a.py: not fixed: File too large\n",
    )
    assert (path.read_text(), os.listdir()) == (code, ["a.py"])
