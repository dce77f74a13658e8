"""Bad input and unhealthy programs give exit 2 and a cause, never a pass."""

import sys

import pytest

SWALLOWED_STEP = """
    class Trader:
        def step(self):
            raise KeyError("price")
    try:
        Trader().step()
    except KeyError:
        print("ok")
"""
CHILD = """
    import multiprocessing, os
    child = multiprocessing.get_context("fork").Process(target={})
    child.start()
    child.join()
    print("ok")
"""
UNHEALTHY = {
    "exited with code 1, not 0": "print('ok')\n1 / 0",
    "did not finish in 0.5 s": "import time\nprint('ok')\ntime.sleep(60)",
    "produced more than 1 MB": "while True: print('y' * 999)",
    "more than 1 MB (`max-output-mb`)": "open('big', 'wb').write(bytes(2_000_000))",
    "printed and wrote nothing": "open('empty', 'w').close()",
    "ZeroDivisionError in a thread": (
        "import threading\nthreading.Thread(target=lambda: 1 / 0).start()\nprint('ok')"
    ),
    "exit code 1 from a child": CHILD.format("lambda: 1 / 0"),
    "signal 9 ended a child": CHILD.format("lambda: os.kill(os.getpid(), 9)"),
    "uncaught NameError": (
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'oops'])\nprint('ok')"
    ),
    "KeyError left step() at main.py:2": SWALLOWED_STEP,
    "a process that it started was still running": (
        "import subprocess\nsubprocess.Popen(['sleep', '60'])\nprint('ok')"
    ),
}


@pytest.mark.parametrize("cause", UNHEALTHY)
def test_an_unhealthy_run_halts(project, cause):
    project.configure("max-output-mb = 1" + "\ntimeout = 0.5" * ("finish" in cause))
    result = project.verify_script(UNHEALTHY[cause])
    assert result.code == 2
    assert cause in result.err
    assert "logs/main_run_1.stderr.log" in result.err
    assert "Verdict: FAIL" in (result.root / "determinism_report.txt").read_text()
    assert sorted(project.files()) == ["main.py", "pyproject.toml"]


def test_a_declared_output_must_be_written_by_the_run(project):
    project.configure('outputs = ["result.csv"]')
    project.write("result.csv", "left from last week")
    result = project.verify("--", "echo", "done")
    assert (result.code, "did not write result.csv" in result.err) == (2, True)


def test_a_workflow_may_expect_a_fault(project):
    project.configure('expect = ["step-error"]')
    assert project.verify_script(SWALLOWED_STEP).code == 0


@pytest.mark.parametrize(
    ("args", "settings", "message"),
    [
        ([], "", "nothing to run"),
        (["--", "no-such-program"], "", "no-such-program: no such command"),
        (["--runs=1", "--", "true"], "", "--runs: expected a whole number of at least 2"),
        (["--runs=2.5", "--", "true"], "", "--runs: expected a whole number"),
        (["--timeout=nan", "--", "true"], "", "--timeout: expected a number above 0"),
        (["--shadow", "'", "--", "true"], "", "--shadow: No closing quotation"),
        (["--run-root=.", "--", "true"], "", "must be a new or empty folder"),
        (["--workflow=hapy"], 'workflows.happy.command = "true"', "the nearest is 'happy'"),
        ([], "rusn = 3", "unknown key 'rusn'; the nearest is 'runs'"),
        ([], "runs = true", "runs: expected a whole number"),
        ([], "workflows.happy = {}", "`command` is missing"),
        ([], 'workflows."../up".command = "true"', "may hold only"),
        ([], 'expect = ["crsh"]', "the nearest is 'crash'"),
        ([], 'volatile = [{pattern = "x"}]', "needs a `reason`"),
        ([], 'volatile = [{pattern = "(", reason = "r"}]', "unterminated subpattern"),
        ([], 'volatile = [{pointer = "at", reason = "r"}]', "must start with '/'"),
        (["--", "true"], 'stdin = "gone.txt"', "cannot be read as stdin"),
    ],
)
def test_bad_usage_is_one_line(project, args, settings, message):
    project.configure(settings)
    result = project.verify(*args)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
    assert result.err.count("\n") == 1


def test_the_run_count_comes_from_the_environment(project, monkeypatch):
    monkeypatch.setenv("RNGCHECK_SOAK_RUNS", "many")
    assert "RNGCHECK_SOAK_RUNS: expected a whole number" in project.verify("--", "true").err
    monkeypatch.setenv("RNGCHECK_SOAK_RUNS", "5")
    assert project.verify("--", "echo", "ok").report["total_runs"] == 5


def test_without_the_shim_the_soak_counts_and_nothing_is_not_reached(project):
    project.write("main.py", "import random\nprint(random.random())\nlambda: random.random()")
    result = project.verify("--", sys.executable, "-I", "main.py")
    assert result.code == 1
    assert set(result.verdicts.values()) == {"inconclusive"}
    assert "did not load rngcheck's probes" in result.err


def test_a_child_without_the_shim_is_not_called_unreached(project):
    project.write("child.py", "import random\nrandom.seed(1)\nprint(random.random())")
    parent = "import subprocess, sys\nsubprocess.run([sys.executable, '-I', 'child.py'])"
    project.write("main.py", parent)
    result = project.verify("--", sys.executable, "main.py")
    assert (result.code, result.verdicts) == (0, {("child.py", 3): "inconclusive"})
