"""The user's files survive every way in which a run can end."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rngcheck.cli import main

VANDAL = """
    import os, shutil, subprocess, sys, time
    with open("ledger.csv", "a") as file:
        file.write("more\\n")
    print(open("ledger.csv").read(), os.path.exists("new/made.txt"))
    os.remove("doomed.txt")
    shutil.rmtree("data")
    open("data", "w").close()
    os.remove("link")
    os.symlink("ledger.csv", "link")
    os.makedirs("new/empty")
    open("new/made.txt", "w").write("made")
    subprocess.run("echo shell > by_shell.txt; chmod 600 by_shell.txt", shell=True)
    open("../outside.txt", "a").write("more")
    open("../fresh.txt", "w").write("fresh")
    if sys.argv[1:]:
        child = subprocess.Popen(["sleep", "60"])
        print(os.getpid(), child.pid, file=sys.stderr, flush=True)
        time.sleep(60)
"""


@pytest.fixture
def before(project):
    project.write("main.py", VANDAL)
    for name in ("ledger.csv", "doomed.txt", "data/deep/rows.txt", "by_shell.txt"):
        project.write(name, f"{name}\n").chmod(0o750)
    (project.folder / "link").symlink_to("doomed.txt")
    (project.base / "outside.txt").write_text("outside")
    return project.files()


def assert_intact(project, before):
    assert project.files() == before
    assert (project.base / "outside.txt").read_text() == "outside"
    assert not (project.base / "fresh.txt").exists()


def start_and_wait_for_damage(project):
    verify = project.start("--", sys.executable, "main.py", "wait")
    log = project.root / "logs" / "main_run_1.stderr.log"
    wait_until(lambda: log.exists() and log.read_text().endswith("\n"))
    return verify, [int(pid) for pid in log.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_saved_copies(project):
    return any(path.is_dir() for path in (project.base / "state" / "rngcheck").iterdir())


def test_every_run_starts_from_the_same_files_and_they_end_as_they_were(project, before):
    result = project.verify("main.py")
    assert result.code == 0, result.err
    assert_intact(project, before)
    assert (result.root / "main_run_2" / "ledger.csv").read_text() == "ledger.csv\nmore\n"
    assert (result.root / "main_run_2" / "new" / "made.txt").read_text() == "made"
    assert "put back but not compared" in result.err
    assert not has_saved_copies(project)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_restores_the_files_and_ends_the_run(project, before, number):
    verify, pids = start_and_wait_for_damage(project)
    verify.send_signal(number)
    assert "your files are as they were" in verify.communicate()[1]
    assert verify.returncode == 130
    assert_intact(project, before)
    assert not any(map(is_running, pids))


def test_a_killed_child_halts_and_its_files_are_restored(project, before):
    verify, pids = start_and_wait_for_damage(project)
    os.killpg(pids[0], signal.SIGKILL)
    assert "was killed by signal 9" in verify.communicate()[1]
    assert verify.returncode == 2
    assert_intact(project, before)


def test_the_watchdog_cleans_up_when_rngcheck_is_killed(project, before):
    verify, pids = start_and_wait_for_damage(project)
    verify.kill()
    verify.communicate()
    wait_until(lambda: not has_saved_copies(project))
    assert_intact(project, before)
    assert not any(map(is_running, pids))


@pytest.mark.skipif(sys.platform != "linux", reason="finds the watchdog through /proc")
def test_restore_recovers_when_the_watchdog_is_killed_too(project, before, capfd):
    verify, pids = start_and_wait_for_damage(project)
    family = [
        int(stat.parent.name)
        for stat in Path("/proc").glob("[0-9]*/stat")
        if is_child(stat, verify.pid)
    ]
    for pid in (*family, verify.pid, pids[1]):
        os.kill(pid, signal.SIGKILL)
    verify.communicate()
    wait_until(lambda: not any(map(is_running, family)))
    project.write("notes.txt", "written since")

    refused = project.verify("main.py")
    assert (refused.code, "--restore" in refused.err) == (2, True)
    assert main(["--verify", "--restore"]) == 0
    after = project.files()
    assert {name: after[name] for name in before} == before
    assert "notes.txt" in after
    assert (project.base / "outside.txt").read_text() == "outside"


def is_child(stat, parent):
    try:
        return int(stat.read_text().rpartition(") ")[2].split()[1]) == parent
    except OSError:
        return False


def test_a_second_verify_in_the_folder_is_refused(project, before):
    verify, _ = start_and_wait_for_damage(project)
    second = project.verify("main.py")
    verify.terminate()
    verify.communicate()
    assert (second.code, "another --verify" in second.err) == (2, True)
    assert_intact(project, before)


def test_an_edit_made_meanwhile_is_kept(project):
    project.write("notes.txt", "draft")
    editor = "test -e ../edited || { mkdir ../edited; echo final > notes.txt; }"
    result = project.verify_script(f"import os\nos.system({editor!r})\nprint('ok')", "--max-runs=0")
    assert (project.folder / "notes.txt").read_text() == "final\n"
    assert (result.root / "earlier" / "notes.txt").read_text() == "draft"
    assert "something else seems to have written notes.txt" in result.err


@pytest.mark.parametrize("redirect", ["> log.txt 2>&1", "2>&1 | tee log.txt"])
def test_rngchecks_own_log_is_not_taken_for_output(project, redirect):
    project.write("main.py", "print('ok')")
    command = f"{sys.executable} -m rngcheck {' '.join(project.flags())} main.py {redirect}"
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
    log = (project.folder / "log.txt").read_text()
    assert log.startswith("rngcheck: running")
    assert "Verdict: PASS" in log


def test_a_linked_output_folder_is_compared_and_restored(project):
    (project.base / "scratch").mkdir()
    (project.base / "scratch" / "pid.txt").write_text("earlier")
    (project.folder / "results").symlink_to(project.base / "scratch")
    result = project.verify("--", "sh", "-c", "echo $$ > results/pid.txt; echo done")
    assert result.code == 1
    assert (project.base / "scratch" / "pid.txt").read_text() == "earlier"


def test_a_folder_too_large_to_save_is_refused_until_it_is_ignored(project):
    project.write("data/big.bin", "x" * 20_000)
    project.configure("max-backup-mb = 0.01")
    refused = project.verify("--", "echo", "ok")
    assert (refused.code, "data/big.bin" in refused.err) == (2, True)
    project.configure('max-backup-mb = 0.01\nignore = ["data"]')
    assert project.verify("--", "echo", "ok").code == 0


def test_bytecode_neither_hides_probes_nor_keeps_them(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
    project.write("dice.py", "import random\nrandom.seed(1)\nroll = random.random()")
    project.write("main.py", "import dice\nprint(dice.roll)")
    project.write("test_dice.py", "import random, dice\ndef test(): assert random.random() < 1")
    commands = [[sys.executable, "main.py"], [sys.executable, "-m", "pytest", "-q"]]
    plain = subprocess.check_output(commands[0])
    cached = {path: path.read_bytes() for path in project.folder.rglob("*.pyc")}
    assert cached

    for command in commands:
        assert project.verify("--runs=2", "--", *command).verdicts["dice.py", 3] == "fragile"
    assert {path: path.read_bytes() for path in project.folder.rglob("*.pyc")} == cached
    assert subprocess.check_output(commands[0]) == plain
    assert b"1 passed" in subprocess.check_output(commands[1])
