import json
import sys

import pytest

from benchmarks import precision, realbugs, releases, scaling, speed, sweep, timing, tools

BUG = {
    "codes": ["RNG006"],
    "buggy": {"wheel": "old", "path": "a.py", "lines": [[3, 4]]},
    "fixed": {"wheel": "new", "path": "a.py", "lines": [[5, 5]]},
}


def python(code):
    return [sys.executable, "-c", code]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a.py:4:1: RNG006 order", "a.py:4:1: RNG006 order", realbugs.CAUGHT),
        ("a.py:3:1:E:rules.set-order:order", "", realbugs.CAUGHT),
        ("a.py:5:1: RNG006 order", "", realbugs.MISSED),
        ("a.py:3:1: RNG001 draw", "", realbugs.MISSED),
        ("a.py:3:1: RNG006 order", "a.py:5:1: RNG006 order", realbugs.STILL_FLAGGED),
    ],
)
def test_a_bug_is_caught_only_on_its_lines_and_only_before_the_fix(before, after, expected):
    reports = {
        realbugs.File("old", "a.py"): tools.parse_reports(before),
        realbugs.File("new", "a.py"): tools.parse_reports(after),
    }
    assert realbugs.outcome(BUG, reports) == expected


@pytest.mark.parametrize(
    ("linter", "fault"),
    [
        ("print('valid.py:1:1: RNG001 draw'); exit(1)", None),
        ("import sys; print('error: broken.py: syntax', file=sys.stderr); exit(2)", None),
        ("import sys; print('error: valid.py: too deep', file=sys.stderr); exit(2)", "too deep"),
        ("exit(2)", "crashed"),
        ("1 / 0", "crashed"),
        ("import time; time.sleep(60)", "no end"),
    ],
)
def test_the_sweep_excuses_only_invalid_files(tmp_path, linter, fault):
    (tmp_path / "valid.py").write_text("x = 1\n")
    (tmp_path / "broken.py").write_text("x =\n")
    timeout = 0.2 if fault == "no end" else 60
    _, faults = sweep.sweep(tmp_path, ["broken.py", "valid.py"], timeout, python(linter))
    assert [fault in line for line in faults] == ([True] if fault else [])


def test_precision_is_scored_only_when_every_finding_has_a_label(tmp_path):
    path = tmp_path / "sample.jsonl"
    rows = [{"codes": ["RNG006"], "findings": 30, "lines": 20_000}]
    rows += [{"right": index < 9} for index in range(10)]
    path.write_text("\n".join(map(json.dumps, rows)))
    assert precision.score(path) == (
        0.9,
        ["RNG006", "9 of 10", "90%", "60% to 98%", 30, 20_000, "1.50"],
    )
    path.write_text("\n".join(map(json.dumps, [*rows, {"right": None}])))
    with pytest.raises(SystemExit, match=":12:"):
        precision.score(path)


def test_a_draw_depends_only_on_its_seed(project, monkeypatch):
    monkeypatch.setattr(releases, "RELEASES", project.root)
    draws = "import random\n" + "print(random.random())\n" * 30
    project.write("toy-1.0-py3-none-any/toy.py", draws)
    project.write("toy-1.0-py3-none-any/tests/helpers.py", draws)
    first, again, other = (
        precision.draw(["toy==1.0"], ["RNG001"], 5, seed, with_tests=False) for seed in (1, 1, 2)
    )
    assert (first[0]["findings"], first[0]["lines"], len(first[1:])) == (30, 31, 5)
    assert first[1:] == again[1:] != other[1:]


def test_a_downloaded_release_is_found_under_any_spelling(tmp_path, monkeypatch):
    monkeypatch.setattr(releases, "RELEASES", tmp_path)
    folder = tmp_path / "Toy_Sim-1.0-py3-none-any"
    folder.mkdir()
    assert releases.release("toy-sim==1.0") == releases.release(f"{folder.name}.whl") == folder


def test_a_crash_is_never_timed(tmp_path):
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        timing.measure({"crash": timing.Job(python("1 / 0"), tmp_path)}, runs=1)


def test_a_ratio_over_its_limit_is_marked():
    assert speed.Result("tree", "seconds", 3, "peer", 5, 0.5).row()[-2:] == ["0.60", "0.5 OVER"]
    assert speed.Result("tree", "seconds", 2, "peer", 5, 0.5).row()[-2:] == ["0.40", "0.5 met"]


@pytest.mark.parametrize("generate", scaling.SHAPES.values())
def test_scaling_inputs_are_valid_and_grow_tenfold(generate):
    small, large = generate(20), generate(200)
    for name, text in small.items():
        compile(text, name, "exec")
    growth = "".join(large.values()).count("\n") / "".join(small.values()).count("\n")
    assert 9 < growth < 11
