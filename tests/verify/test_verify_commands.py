"""The ways to start a program, all of which must load the probes and change nothing else."""

import os
import subprocess
import sys

import pytest

DICE = """
    import random
    def roll():
        random.random()
        return random.random()
"""
VERDICTS = {("dice.py", 3): "no-effect", ("dice.py", 4): "confirmed"}


@pytest.mark.parametrize(
    "words", [["main.py"], ["-m", "main"], ["-c", "import main"]], ids=["script", "-m", "-c"]
)
def test_an_interpreter_without_rngcheck(project, bare_python, words):
    assert subprocess.run([bare_python, "-c", "import rngcheck"], capture_output=True).returncode
    project.write("dice.py", DICE)
    project.write("main.py", "import dice\nprint(dice.roll())")
    assert project.verify("--runs=2", "--", bare_python, *words).verdicts == VERDICTS


def test_pytest_passes_despite_its_durations_and_fails_on_what_it_prints(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project.write("dice.py", DICE)
    project.write("test_dice.py", "import dice\ndef test_roll():\n    print(dice.roll())")
    command = ["--runs=2", "--", sys.executable, "-m", "pytest", "--durations=0", "-vv"]
    assert project.verify(*command).code == 0
    assert project.verify(*command, "-s").verdicts == VERDICTS


def test_a_script_sees_what_it_would_without_probes(project, monkeypatch):
    project.write("site/sitecustomize.py", "import builtins\nbuiltins.CHAINED = True")
    monkeypatch.setenv("PYTHONPATH", str(project.folder / "site"))
    project.configure("expect-exit = 1")
    project.write(
        "app/main.py",
        """
        "The docstring."
        import datetime, os, pickle, random, sys, time
        class Timed:
            clock = time.time
            def step(self, seed):
                "Steps."
                raise ValueError(compile("x: Missing = 1", "<text>", "exec").co_flags)
        random.seed(1)
        print(__doc__, __name__, __file__, __spec__, __package__, sys.argv, sys.path, CHAINED)
        print(sorted(globals()), Timed.step.__doc__, Timed().clock() > 0, type(__loader__))
        print(pickle.loads(pickle.dumps(os.listdir)), random.random(), random.sample(range(99), 3))
        print(type(datetime.datetime.now()), random.Random(2).random(), repr(time.time))
        Timed().step(1)
        """,
    )
    command = [sys.executable, "app/main.py", "--flag"]
    plain = subprocess.run(command, capture_output=True)
    result = project.verify("--runs=2", "--", *command)
    assert result.code == 0, result.err
    logs = result.root / "logs"
    assert (logs / "main_run_1.stdout.log").read_bytes() == plain.stdout
    assert (logs / "main_run_1.stderr.log").read_bytes() == plain.stderr


def test_under_pre_commit_python_is_the_users(project, bare_python, monkeypatch):
    hook_environment = project.base / "py_env"
    (hook_environment / "bin").mkdir(parents=True)
    (hook_environment / "bin" / "python").symlink_to("/bin/false")
    (hook_environment / ".install_state_v2").touch()
    monkeypatch.setattr(sys, "prefix", str(hook_environment))
    monkeypatch.setenv("VIRTUAL_ENV", str(hook_environment))
    monkeypatch.setenv("PATH", f"{hook_environment / 'bin'}{os.pathsep}{bare_python.parent}")
    project.write("main.py", "import sys\nprint(sys.executable)")
    for args in (["main.py"], ["--", "python", "main.py"]):
        result = project.verify("--runs=2", *args)
        assert (result.root / "logs" / "main_run_1.stdout.log").read_text() == f"{bare_python}\n"
