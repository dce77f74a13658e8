"""Install the working tree as users do. These tests need a package index."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

PUBLISHED = ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", ".gitignore")


def call(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def commit_all(folder):
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    call("git", *identity, "commit", "--no-verify", "-m", "Start", cwd=folder)


@pytest.fixture(scope="module")
def clone(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    shutil.copytree(repository / "rngcheck", folder / "rngcheck")
    for name in PUBLISHED:
        shutil.copy(repository / name, folder)
    commit_all(folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_checks_the_demo(project, repository, clone, origin):
    uv = [sys.executable, "-m", "uv"]
    requirement = f"git+{clone.as_uri()}"
    if origin == "wheel":
        call(*uv, "build", "--python", sys.executable, "--out-dir", "dist", clone)
        (requirement,) = project.root.glob("dist/*.whl")
    call(*uv, "venv", "--python", sys.executable, "environment")
    call(*uv, "pip", "install", "--python", "environment", requirement)
    shutil.copytree(repository / "fixtures" / "demo", "demo")
    done = subprocess.run(
        ["environment/bin/rngcheck", "--no-cache"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == project.run("--no-cache")
    assert done.returncode == 1


def test_both_hooks_through_pre_commit(project, repository, clone, tmp_path_factory):
    shutil.copy(repository / "fixtures" / "demo" / "faulty" / "market.py", project.root)
    project.write("old.py", "import time\nprint(time.time())\n")
    project.run("--write-baseline", "baseline.json", "old.py")
    project.write("vendor/a.py", "import time\nprint(time.time())\n")
    project.notebook("notes.ipynb", "%pwd", "print(list({'a', 'b'}))")
    command = shlex.join([sys.executable, "market.py"])
    project.settings(f"""
        baseline = "baseline.json"
        exclude = ["vendor"]
        verify.workflows.market.command = {command!r}
    """)
    expected = project.run("--no-cache").out
    assert "notes.ipynb:cell 2" in expected
    commit_all(project.root)
    run = project.spawn(
        *("pre_commit", "try-repo", clone, "--all-files", "--hook-stage=manual", "--color=never"),
        PRE_COMMIT_HOME=str(tmp_path_factory.mktemp("pre-commit")),
    )
    lint, verify = re.split(r"^rngcheck --verify\.+", run.out, flags=re.MULTILINE)
    assert expected in lint
    assert "exit code: 1" in verify
    assert "verdict: confirmed" in verify
