import json
import shutil

import pytest

from rngcheck.policy.codes import NAMES

DRAW = "import random\nprint(random.random())\n"
DRAW_AND_CLOCK = "import random, time\nprint(random.random())\nprint(time.time())\n"


def test_exit_codes(project):
    project.write("clean.py", "print(1)\n")
    project.write("faulty.py", DRAW)
    assert project.run("clean.py") == (0, "Checked 1 file: no findings.\n", "")
    assert project.run("faulty.py").status == 1
    assert project.run("faulty.py", "--exit-zero").status == 0
    assert project.run("missing.py", "--exit-zero").status == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"def f(:\n", "syntax error at line 1"),
        (b"x = 1\nx = 2\nx = '\xff'\n", "cannot decode"),
        (b"# coding: klingon\n", "cannot decode"),
        (b"# coding: hex\n", "cannot decode"),
        (b"x = 1\0\n", "null bytes"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_checked(project, content, cause):
    project.write("bad.py", content)
    project.write("good.py", DRAW)
    for _ in ("cold", "warm"):
        run = project.concise()
        assert (run.status, run.places) == (2, ["good.py:2:7: RNG001"])
        assert run.err.startswith("rngcheck: error: bad.py: ")
        assert cause in run.err
        assert run.err.count("\n") == 1


def test_an_unchecked_file_never_looks_clean(project):
    project.write("bad.py", "def f(:\n")
    assert project.run().out.startswith("Incomplete: 1 error.")
    assert json.loads(project.run("--output-format=json").out)["errors"][0]["path"] == "bad.py"
    assert project.run("--output-format=github").out.startswith("::error ")


def test_a_folder_without_python_gets_a_warning(project):
    assert "no Python files" in project.run().err


@pytest.mark.parametrize(
    ("flags", "codes"),
    [
        (["--select", "RNG005"], ["RNG005"]),
        (["--select", "wall-clock,RNG001"], ["RNG001", "RNG005"]),
        (["--ignore", "RNG005"], ["RNG001"]),
        (["--ignore", "RNG", "--select", "RNG001"], ["RNG001"]),
        (["--select", "ALL", "--ignore", "RNG001"], ["RNG005"]),
        (["--select", "RNG001", "--ignore", "RNG001"], []),
    ],
)
def test_selection(project, flags, codes):
    project.write("a.py", DRAW_AND_CLOCK)
    assert [place[-6:] for place in project.concise(*flags).places] == codes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--select", "RGN005"], "unknown code 'RGN005'; the nearest is 'RNG005'"),
        (["--select", ""], "expected at least one value"),
        (["--explain", "wallclock-"], "the nearest is 'wall-clock'"),
        (["--jobs", "0"], "at least 1"),
        (["--fixx"], "unrecognized arguments"),
        (["--fix", "--verify"], "--verify cannot be used with --fix"),
        (["--runs", "20"], "--runs needs --verify"),
        (["-", "a.py"], "stdin cannot be checked together"),
    ],
)
def test_bad_usage_is_one_line(project, flags, message):
    run = project.run(*flags)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_paths_may_stand_anywhere(project):
    for name in ("a.py", "b.py", "-c.py"):
        project.write(name, DRAW)
    assert len(project.concise("b.py", "--no-cache", "a.py", "--", "-c.py").places) == 3


def test_stdin_replaces_the_named_file_and_sees_its_project(project):
    project.write("pkg/__init__.py", "")
    project.write("pkg/names.py", "def names():\n    return {'a', 'b'}\n")
    project.write("pkg/main.py", "")
    text = b"from .names import names\nprint(list(names()))\n"
    run = project.concise("--stdin-filename", "pkg/main.py", stdin=text)
    assert run.places == ["pkg/main.py:2:12: RNG006"]
    assert project.concise("-", stdin=DRAW.encode()).places == ["-:2:7: RNG001"]
    assert project.concise("pkg").status == 0


def test_statistics(project):
    project.write("a.py", DRAW_AND_CLOCK + "print(time.time())\n")
    assert project.run("--statistics")[:2] == (
        1,
        "2  RNG005  wall-clock\n1  RNG001  global-random\n",
    )
    rows = json.loads(project.run("--statistics", "--output-format=json").out)["statistics"]
    assert rows[0] == {"code": "RNG005", "rule": "wall-clock", "count": 2}


@pytest.mark.parametrize("code", NAMES)
def test_explain(project, code):
    run = project.run("--explain", code.lower())
    assert run.out.startswith(f"# {code} {NAMES[code]}\n\n")
    assert "```python" in run.out


def test_no_cache_writes_nothing(project):
    project.write("a.py", DRAW)
    project.run("--no-cache")
    assert [path.name for path in project.root.iterdir()] == ["a.py"]


def test_a_warm_run_imports_nothing_heavy(project):
    project.write("a.py", DRAW)
    project.run()
    run = project.spawn("rngcheck", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in run.err.splitlines()}
    assert "rngcheck.report.places" in imported
    assert not imported & {"libcst", "rich", "pathspec", "multiprocessing"}
    assert "dataclasses" not in imported or "_colorize" in imported  # argparse's, from 3.14


def test_output_is_the_same_for_any_hash_seed_and_number_of_jobs(project, repository):
    shutil.copytree(repository / "fixtures" / "cases", project.root / "cases")
    flags = ["rngcheck", "--no-cache", "--strict", "--output-format=json"]
    runs = {project.spawn(*flags, "--jobs", n, PYTHONHASHSEED=n) for n in ("1", "2", "3")}
    assert len(runs) == 1
    assert len(json.loads(runs.pop().out)["findings"]) > 40
