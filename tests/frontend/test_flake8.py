import shutil
import subprocess
import sys

FAULTS = "import random, time\nprint(random.random())\nprint(time.time())\n"


def flake8(project, *flags):
    run = project.spawn("flake8", "--select=RNG", *flags)
    assert run.err == ""
    return run._replace(out=run.out.replace("./", ""))


def test_flake8_gives_the_commands_findings(project, repository):
    shutil.copytree(repository / "fixtures" / "cases", project.root / "cases")
    project.write("windows.py", "\ufeffimport random\r\né = '🎲', random.random()\r\n")
    project.write("latin.py", b"# coding: latin-1\nimport random\n\xe9 = random.random()\n")
    found = sorted(flake8(project, "--jobs=2").out.splitlines())
    assert len(found) > 40
    assert found == sorted(project.concise("--no-cache").out.splitlines())


def test_settings_suppressions_and_the_baseline_apply(project):
    project.write("old.py", FAULTS)
    project.run("--write-baseline", "b.json")
    project.settings("""
        baseline = "b.json"
        exclude = ["vendor"]
        per-file-ignores = { "new.py" = ["RNG005"] }
    """)
    project.write("vendor/a.py", FAULTS)
    project.write("new.py", FAULTS + "random.random()  # rngcheck: ignore[RNG001]\n")
    project.write("old.py", "import random\nrandom.random()  # noqa\n" + FAULTS)
    assert flake8(project).places == project.concise().places == ["new.py:2:7: RNG001"]
    assert flake8(project, "--disable-noqa").places[1:] == ["old.py:2:1: RNG001"]


def test_the_plugin_checks_an_editors_unsaved_text(project):
    project.write("a.py", "x = 1\n")
    command = [sys.executable, "-m", "flake8", "--select=RNG001", "--stdin-display-name=a.py", "-"]
    done = subprocess.run(command, input=FAULTS, capture_output=True, text=True)
    assert done.stdout.startswith("a.py:2:7: RNG001 ")


def test_a_wrong_setting_is_reported_without_aborting_flake8(project):
    project.settings("strikt = true")
    project.write("a.py", "x = 1\n")
    run = flake8(project)
    assert run.places == ["a.py:1:1: RNG000"]
    assert "the nearest is 'strict'" in run.out
