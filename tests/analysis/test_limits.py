"""Large and deep code is checked, and what is past a limit is refused by name."""

import subprocess
import sys

import pytest

DRAW = "random.random()"
ELIFS = "".join(f"elif x == {n}:\n    pass\n" for n in range(500))
WITHIN = {
    "a 2,000-term sum": f"x = {'1 + ' * 1999}{DRAW}\n",
    "a 2,000-call chain": f"x = {DRAW}{'.next()' * 2000}\n",
    "500 elif branches": f"if x:\n    pass\n{ELIFS}else:\n    {DRAW}\n",
    "190 brackets": f"x = {'[' * 190}{DRAW}{']' * 190}\n",
    "95 indents": "".join(f"{' ' * n}if x:\n" for n in range(95)) + f"{' ' * 95}{DRAW}\n",
    "50,000 lines": "".join(f"def f{n}(x):\n    return x\n" for n in range(25_000)) + f"{DRAW}\n",
}
PAST = {
    "over the limit of 20 MB": "#" * 20_000_001,
    "too many nested parentheses": f"x = {'(' * 5000}1{')' * 5000}\n",
    "nested too deeply": f"x = {'1+' * 300_000}{DRAW}\n",
    "too deeply": f"type X = int\nx = {'-' * 100_000}{DRAW}\n",
    "shorter concatenated string": f"x = {DRAW}, (" + "'a' " * 8000 + ")\n",
}


@pytest.mark.parametrize("shape", WITHIN)
def test_code_within_the_limits_is_checked(project, shape):
    if "2,000" in shape and (3, 12) <= sys.version_info < (3, 12, 3):
        pytest.skip("these releases stop C recursion at 1,500 levels, whatever the stack")
    project.write("big.py", f"import random\n{WITHIN[shape]}".encode())
    run = project.spawn("rngcheck", "--output-format=concise")
    assert (run.status, run.err, [place[-6:] for place in run.places]) == (1, "", ["RNG001"])


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize("cause", PAST)
def test_code_past_a_limit_is_refused_and_other_files_are_checked(project, cause):
    project.write("big.py", f"import random\n{PAST[cause]}".encode())
    project.write("small.py", f"import random\n{DRAW}\n")
    capped = 'ulimit -v 3000000; exec "$0" -m rngcheck --output-format=concise'
    command = ["sh", "-c", capped, sys.executable]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stdout.startswith("small.py:2:1: RNG001")
    assert done.stderr.startswith("rngcheck: error: big.py: ")
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
