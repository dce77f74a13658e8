"""Frames, workflows, the allowlist and the reports."""

import csv
import json
import subprocess
import sys

import pytest

STEADY_THEN_PID = ["--", "sh", "-c", "echo same; echo pid $$"]


def test_a_repeatable_program_passes_within_two_more_runs(project):
    result = project.verify_script("import random\nrandom.random()\nprint('a')\nprint('b')")
    report = result.report
    assert (result.code, report["verdict"], report["total_runs"]) == (0, "PASS", 5)
    assert (report["iterations"], report["matches"], report["divergences"]) == (3, 8, 0)
    assert result.out.endswith("[no-effect]\n")
    assert "Verdict: PASS" in (result.root / "determinism_report.txt").read_text()


def test_the_reports_point_at_the_diverging_frame(project):
    result = project.verify(*STEADY_THEN_PID)
    report = result.report
    assert (result.code, report["schema_version"]) == (1, "determinism-report-v1")
    assert (report["total_frames"], report["divergence_ratio"]) == (4, 0.5)
    assert [(run["iter"], run["frames"]) for run in report["per_iteration"]] == [
        (1, 2),
        (2, 2),
        (3, 2),
    ]
    frame = report["diverging_frames"][0]
    assert (frame["iter"], frame["frame_idx"], frame["event_pointer"]["line"]) == (2, 1, 2)
    assert frame["baseline_checksum"] != frame["observed_checksum"]
    observed = (result.root / frame["event_pointer"]["path"]).read_text().splitlines()[1]
    assert f"  + {observed}\n" in result.err
    with open(result.root / "run_index.tsv") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert [(row["iteration"], row["status"]) for row in rows] == [(n, "ok") for n in "123"]
    assert all(
        (result.root / row[name]).exists() for row in rows for name in ("run_dir", "stderr_log")
    )


@pytest.mark.parametrize(
    "script",
    ["echo $$ > rows.csv", r"printf '\0%s' $$ > rows.bin", "touch $$.txt", "echo $$ > ../declared"],
)
def test_printing_done_does_not_hide_a_varying_file(project, script):
    project.configure('outputs = ["../declared"]' if "declared" in script else "")
    assert project.verify("--", "sh", "-c", f"{script}; echo done").code == 1
    assert not (project.base / "declared").exists()


def test_workflows_have_their_own_exit_codes_input_and_environment(project):
    project.write("orders.txt", "buy\n")
    project.configure("""
        workflows.happy = { command = "sh -c 'cat; echo $SIDE'", stdin = "orders.txt", env = { SIDE = "bid" } }
        workflows.failure = { command = ["sh", "-c", "echo refused; exit 3"], expect-exit = 3 }
    """)  # noqa: E501
    result = project.verify()
    assert result.code == 0
    assert (result.root / "logs" / "happy_run_3.stdout.log").read_text() == "buy\nbid\n"
    chosen = project.verify("--workflow", "failure").report["per_iteration"]
    assert {run["workflow"] for run in chosen} == {"failure"}


def test_the_allowlist_hides_only_what_it_names_and_says_what_it_hid(project):
    project.write(
        "emit.sh",
        """
        echo '{"event": "heartbeat", "pid": '$$'}'
        echo '{"event": "trade", "meta": {"pid": '$$'}, "price": '${1:-1}'}'
        printf '{\\n "runs": [{"pid": %s}]\\n}' $$ > summary.json
        echo "took $$ ms"
        echo $$ > debug.log
        """,
    )
    project.configure("""
        volatile = [
            { event = "heartbeat", reason = "liveness" },
            { pointer = "/meta/pid", reason = "diagnostics" },
            { pointer = "/runs/*/pid", file = "summary.json", reason = "diagnostics" },
            { pattern = '\\d+ ms', reason = "timing" },
            { file = "*.log", reason = "not a result" },
            { pattern = "never printed", reason = "out of date" },
        ]
    """)
    result = project.verify("--", "sh", "emit.sh")
    assert result.code == 0, result.err
    assert [entry["hidden"] for entry in result.report["volatile_events"]] == [3, 3, 3, 3, 3, 0]
    assert "pattern never printed hid nothing" in result.err
    assert project.verify("--", "sh", "-c", "sh emit.sh $$").code == 1


def test_an_allowlist_that_hides_everything_cannot_pass(project):
    project.configure('volatile = [{ pattern = ".*", reason = "lazy" }]')
    assert project.verify(*STEADY_THEN_PID).code == 2


@pytest.mark.parametrize(("shadow", "code"), [("printf 'a\\nb\\n'", 0), ("printf 'a\\nb'", 1)])
def test_a_shadow_must_match_byte_for_byte(project, shadow, code):
    result = project.verify("--shadow", shadow, "--", "sh", "-c", "echo a; echo b")
    assert result.code == code
    assert ("the shadow is repeatable" in result.err) == bool(code)


def test_the_programs_text_stays_text(project):
    script = r"printf '[bold]\033[2J\t%s\n' $$ > 'a	b.txt'"
    result = project.verify("--", "sh", "-c", script)
    for text in (result.err, (result.root / "determinism_report.txt").read_text()):
        assert r"[bold]\x1b[2J\t" in text
        assert "\x1b" not in text


def test_the_replay_commands_repeat_the_two_runs(project):
    result = project.verify_script("import random, time\nprint(random.random(), time.time())")
    commands = [line.strip() for line in result.err.splitlines() if line.endswith("replay.sh")]
    runs = result.report["verdicts"][0]["runs"]
    logged = [(result.root / "logs" / f"{run}.stdout.log").read_bytes() for run in runs]
    assert [subprocess.check_output(command, shell=True) for command in commands] == logged
    assert logged[0] != logged[1]


@pytest.mark.parametrize("output_format", ["full", "concise", "json", "sarif", "github"])
def test_every_format_shows_the_verdict_and_stdout_holds_nothing_else(project, output_format):
    script = "import random\nrandom.seed(1)\nprint(random.random())"
    result = project.verify_script(script, "--runs=2", f"--output-format={output_format}")
    assert (result.code, "fragile" in result.out, "PASS" in result.out) == (0, True, False)
    if output_format in ("json", "sarif"):
        assert json.loads(result.out)


def test_a_spent_budget_confirms_nothing(project):
    project.write("main.py", "import random\nprint(random.random())")
    result = project.verify("--max-runs=2", "--", sys.executable, "main.py")
    assert (result.code, result.verdicts) == (1, {("main.py", 2): "inconclusive"})
    assert "--max-runs" in result.err
