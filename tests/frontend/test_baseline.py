import json
import shutil

import pytest

OLD = """\
import random, time

def noise(scale): return scale*random.gauss( 0,1. )

class Log:
    def write(self, names):
        start = random.choice(['a',
                               u'b'])  # either
        print(time.time(), ', '.join({'x','y'}), start)
"""


@pytest.fixture
def adopted(project):
    project.write("sim.py", OLD)
    project.settings('baseline = "baseline.json"')
    assert project.run("--write-baseline", "baseline.json").status == 0
    return project


def recorded(project):
    document = json.loads((project.root / "baseline.json").read_text())
    return [(entry["path"], entry["code"]) for entry in document["findings"]]


def test_it_survives_moving_and_reformatting(adopted):
    adopted.write("sim.py", f"'''Moved down.'''\n\n\n{OLD}")
    assert "1 file reformatted" in adopted.spawn("ruff", "format", "--line-length=40").out
    assert adopted.run() == (0, "Checked 1 file: no findings, and 4 in the baseline.\n", "")
    assert len(adopted.concise("--no-baseline").places) == 4


@pytest.mark.parametrize("line", [7, 10])
def test_a_new_copy_of_an_old_fault_is_the_one_reported(adopted, line):
    lines = OLD.splitlines(True)
    lines.insert(line - 1, "        print(time.time())\n")
    adopted.write("sim.py", "".join(lines))
    assert adopted.concise().places == [f"sim.py:{line}:15: RNG005"]


def test_stale_entries_are_named(adopted):
    adopted.write("sim.py", OLD.replace("time.time()", "0"))
    run = adopted.run()
    assert run.status == 0
    assert "1 stale entry" in run.err
    assert "sim.py: RNG005 time.time()" in run.err
    assert adopted.run("--select", "RNG001").err == ""
    (adopted.root / "sim.py").rename("renamed.py")
    assert "4 stale entries" in adopted.run().err


def test_writing_keeps_what_the_run_did_not_look_at(adopted):
    before = recorded(adopted)
    adopted.write("new.py", "import random\nrandom.random()\n")
    adopted.run("--write-baseline", "baseline.json", "new.py")
    adopted.run("--write-baseline", "baseline.json", "--select", "RNG005")
    adopted.write("sim.py", "def broken(:\n")
    assert adopted.run("--write-baseline", "baseline.json").status == 2
    assert recorded(adopted) == [("new.py", "RNG001"), *before]


def test_it_works_from_another_folder(adopted, monkeypatch):
    monkeypatch.chdir(adopted.write("docs/index.md", "").parent)
    assert adopted.concise("..") == (0, "", "")
    assert adopted.concise("..", "--isolated", "--baseline", "../baseline.json") == (0, "", "")


def test_verify_shows_an_accepted_finding_only_if_it_is_the_cause(project):
    project.write(
        "sim.py", "import random\ndef unused(): random.random()\nprint(random.random())\n"
    )
    project.run("--write-baseline", "b.json")
    flags = ["--baseline", "b.json", "--output-format=concise", "--verify", "sim.py"]
    run = project.spawn("rngcheck", *flags)
    assert (run.status, run.places) == (1, ["sim.py:3:7: RNG001"])
    assert run.out.endswith(" [confirmed]\n")


def test_it_never_overwrites_another_file(adopted):
    assert adopted.run("--write-baseline", "sim.py").status == 2
    assert (adopted.root / "sim.py").read_text() == OLD


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("<<<<<<< HEAD", "invalid JSON"),
        ("[]", "not a file that --write-baseline wrote"),
        ('{"version": 1, "findings": [{"path": 1}]}', "not a file that --write-baseline wrote"),
        ('{"version": 2}', "its version is 2"),
    ],
)
def test_a_bad_baseline_is_one_line(project, content, cause):
    project.write("sim.py", OLD)
    if content:
        project.write("b.json", content)
    run = project.run("--baseline", "b.json")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert "b.json" in run.err
    assert cause in run.err


def test_the_stored_version_1_sample_is_still_read_and_written(project, repository):
    sample = repository / "fixtures" / "formats" / "baseline-v1.json"
    shutil.copy(repository / "fixtures" / "demo" / "faulty" / "market.py", project.root)
    shutil.copy(sample, "old.json")
    assert project.concise("--baseline", "old.json") == (0, "", "")
    project.run("--write-baseline", "new.json")
    assert (project.root / "new.json").read_bytes() == sample.read_bytes()
