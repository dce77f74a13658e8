"""Verdicts on the programs in fixtures/verify, and on what no fixture mark can describe."""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parents[2] / "fixtures" / "verify").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_each_marked_line_gets_its_verdict(project, program):
    """`allow` marks a line that need not be reported."""
    text = program.read_text("utf-8")
    result = project.verify_script(text, "--runs=2")
    lines = dict(enumerate(text.splitlines(), 1))
    got = {line: verdict for (_, line), verdict in result.verdicts.items()}
    wanted = {
        number: mark[1]
        for number, line in lines.items()
        if (mark := re.search(r"verdict: (\S+)", line)) and (number in got or "allow" not in line)
    }
    diverges = lines[1] != "# runs: agree"
    assert result.code == diverges, result.err
    assert {number: got.get(number) for number in wanted} == wanted, result.err
    assert ("confirmed" in got.values()) == diverges
    assert all("#" in lines[number] for number in got if got[number] == "confirmed")


def test_a_helpers_draw_is_blamed_only_on_the_step_that_uses_it(project):
    project.write("noise.py", "import random\ndef noise():\n    return random.random()")
    result = project.verify_script("""
        from noise import noise
        class QuietAgent:
            def step(self, world):
                noise()
        class LoudAgent:
            def step(self, world):
                print(noise())
        QuietAgent().step(None)
        LoudAgent().step(None)
    """)
    assert result.verdicts == {("main.py", 4): "no-effect", ("main.py", 7): "confirmed"}


def test_a_hash_seed_that_the_workflow_fixes_makes_text_order_fragile(project):
    project.configure('env = { PYTHONHASHSEED = "0" }')
    result = project.verify_script("print(list({'ada', 'bo', 'cy', 'di'}))")
    assert (result.code, result.verdicts) == (0, {("main.py", 1): "fragile"})


@pytest.mark.parametrize("bystanders", [1, 30])
def test_a_source_that_escapes_pinning_confirms_nothing(project, bystanders):
    draws = "random.random()\n" * bystanders
    noise = "print(open('/dev/urandom', 'rb').read(8))"
    result = project.verify_script(f"import random\n{draws}{noise}")
    assert (result.code, set(result.verdicts.values())) == (1, {"inconclusive"})
    assert "every known source pinned still differ" in result.err


def test_noise_that_often_repeats_is_not_blamed_on_a_bystander(project):
    """The first two pinned runs agree, and later ones differ at random."""
    result = project.verify_script("""
        import os, random
        random.random()
        earlier_runs = len(os.listdir("../root1/logs")) // 2 - 1
        print(earlier_runs in (1, 6, 9))
    """)
    assert result.code == 1
    assert "confirmed" not in result.verdicts.values()


def test_secure_tokens_stay_real_unless_pinned(project):
    script = "import random, secrets\nprint(secrets.token_hex(), random.SystemRandom().random())"
    kept_real = project.verify_script(script, "--runs=2")
    assert {v["verdict"] for v in kept_real.report["verdicts"]} == {"inconclusive"}
    logs = [log.read_text() for log in (kept_real.root / "logs").glob("*.stdout.log")]
    assert len(set(logs)) == len(logs)
    pinned = project.verify_script(script, "--runs=2", "--pin-secrets")
    assert {v["verdict"] for v in pinned.report["verdicts"]} == {"confirmed"}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('print(list(eval(\'{"ada", "bo", "cy", "di"}\')))', "RNG006"),
        ("print(list(eval('{Coin(n) for n in range(9)}')))", "RNG006"),
        ("print(eval('__import__(\"random\").random()'))", "RNG001"),
        ("print(hash('ada'))  # noqa: RNG008", "RNG008"),
    ],
)
def test_a_cause_that_no_rule_flagged_is_traced_to_its_line(project, line, code):
    coin = "class Coin:\n  def __init__(s, n): s.n = n\n  def __repr__(s): return str(s.n)"
    result = project.verify_script(f"{coin}\nprint(sorted({{'a', 'b'}}))\n{line}", "--runs=2")
    assert [(v["line"], v["code"], v["verdict"]) for v in result.report["verdicts"]] == [
        (5, code, "confirmed")
    ]


def test_a_function_that_numba_compiles_is_left_alone(project):
    result = project.verify_script("""
        import random
        def njit(function):
            assert "__rngcheck__" not in function.__code__.co_names
            return function
        @njit
        def roll():
            return random.random()
        print(roll() < 1)
    """)
    assert (result.code, result.verdicts) == (0, {("main.py", 7): "inconclusive"})
