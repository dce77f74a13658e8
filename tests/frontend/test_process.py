"""The command as a process: terminals, pipes and signals."""

import fcntl
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

COMMAND = [sys.executable, "-m", "rngcheck", "--no-cache"]
DRAW = "import random\nprint(random.random())\n"


def start_at_terminal(*flags, **variables):
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    environment = os.environ | {"TERM": "xterm", "COLUMNS": ""} | variables
    process = subprocess.Popen(
        [*COMMAND, *flags],
        stdout=writer,
        stderr=writer,
        env=environment,
        start_new_session=True,
        # A shell starts background jobs, such as a CI run, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(writer)
    return process, reader


def read_terminal(reader, until=None):
    shown = b""
    with suppress(OSError):  # Linux signals the end in this way
        while not (until and until in shown) and (chunk := os.read(reader, 65536)):
            shown += chunk
    return shown.decode(errors="replace")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_the_report_fits_80_columns(project, repository, no_color):
    shutil.copy(repository / "fixtures" / "demo" / "faulty" / "market.py", project.root)
    process, reader = start_at_terminal(NO_COLOR=no_color)
    shown = read_terminal(reader)
    os.close(reader)
    assert process.wait() == 1
    assert ("\x1b[" in shown) != bool(no_color)
    assert 60 < max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines())) <= 80


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_long_run_shows_progress_and_ctrl_c_ends_it_quietly(project, jobs):
    for number in range(1500):
        project.write(f"m{number}.py", DRAW * 40)
    process, reader = start_at_terminal("--jobs", jobs)
    assert "/1500" in read_terminal(reader, until=b"/1500")
    os.killpg(process.pid, signal.SIGINT)
    rest = read_terminal(reader)
    os.close(reader)
    assert process.wait() == 130
    assert "Traceback" not in rest
    assert "\x1b[?25h" in rest  # the cursor is back


@pytest.mark.parametrize("variables", [{}, {"PYTHONUNBUFFERED": ""}, {"FORCE_COLOR": "1"}])
def test_a_closed_pipe_is_quiet(project, variables):
    project.write("a.py", DRAW)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        COMMAND, stdout=writer, stderr=subprocess.PIPE, env=os.environ | variables
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_one_line(project, unbuffered):
    project.write("a.py", "x = 1\n")
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with open("/dev/full", "w") as full:
        done = subprocess.run(COMMAND, stdout=full, stderr=subprocess.PIPE, env=environment)
    assert done.returncode == 2
    assert done.stderr == b"rngcheck: error: cannot finish: No space left on device\n"


def test_an_ascii_terminal_gets_escapes(project):
    project.write("é.py", DRAW)
    run = project.spawn("rngcheck", "--output-format=concise", PYTHONIOENCODING="ascii")
    assert run.places == ["\\xe9.py:2:7: RNG001"]


HALF_SENT = """
import os, time
from multiprocessing.connection import Connection
from rngcheck.options import AnalysisOptions
from rngcheck.pool import in_pool
from rngcheck.project.ledger import Ledger
from rngcheck.workers import Setup

def send_half(connection, data):
    os.write(connection.fileno(), len(data).to_bytes(4, "big") + bytes(data[:2]))
    open("sent", "w").close()
    time.sleep(20)

def work(worker, batch):
    Connection._send_bytes = send_half

def interrupt():
    while not os.path.exists("sent"):
        time.sleep(0.01)
    time.sleep(0.2)
    raise KeyboardInterrupt

if __name__ == "__main__":
    setup = Setup(AnalysisOptions(os.getcwd()), Ledger(), {}, False)
    try:
        list(in_pool(work, setup, [["a.py"]], 1, interrupt))
    except KeyboardInterrupt:
        print("ended")
"""


def test_ctrl_c_while_a_worker_has_sent_half_a_result(project):
    project.write("run.py", HALF_SENT)
    done = subprocess.run(
        [sys.executable, "run.py"], cwd=project.root, capture_output=True, text=True, timeout=15
    )
    assert done.stdout == "ended\n"
