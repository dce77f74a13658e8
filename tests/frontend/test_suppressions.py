import re

import pytest


def codes(project, body, *flags):
    project.write("a.py", f"import random, time\n{body}\n")
    return [place[-6:] for place in project.concise(*flags).places]


@pytest.mark.parametrize(
    "body",
    [
        "random.random()  # noqa",
        "random.random()  # NOQA:E501,RNG001",
        "random.random()  # type: ignore  # noqa: RNG0 a reason",
        "random.random()  # rngcheck: ignore[RNG001] a reason",
        "print(random.random(), time.time())  # rngcheck: ignore[RNG001, RNG005]",
        "# rngcheck: ignore[RNG001] a reason\n# that goes on\nrandom.random()",
        "x = random.random() + \\\n    1  # noqa",
        'x = random.random(), """\n"""  # noqa',
        "# flake8: noqa\nrandom.random()",
        # Where a formatter leaves a comment after it wraps the line.
        "x = max(\n    random.random(), 1\n)  # rngcheck: ignore[RNG001]",
    ],
)
def test_suppressed(project, body):
    assert codes(project, body) == []


@pytest.mark.parametrize(
    "body",
    [
        "random.random()  # noqa: E501",
        "random.random(), '# noqa'",
        "random.random(), '# rngcheck: ignore[RNG001]'",
        "# noqa\nrandom.random()",
        "# flake8: noqa: E501\nrandom.random()",
        "random.random()  # flake8: noqa",
        "x = [\n    random.random(),\n    random.random(),  # rngcheck: ignore[RNG001]\n]",
    ],
)
def test_not_suppressed(project, body):
    assert codes(project, body) == ["RNG001"]


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("# rngcheck: ignore[RNG005]", "RNG005 is not reported here"),
        ("# noqa: E501, RNG005", "RNG005 is not reported here"),
        ("# rngcheck: ignore[RGN001]", "RGN001 is not an rngcheck code"),
        ("# rngcheck: ignore", "names no code"),
    ],
)
def test_unused_suppressions_are_reported(project, comment, message):
    project.write("a.py", f"x = 1  {comment}\n")
    run = project.concise()
    assert (run.status, run.places) == (1, ["a.py:1:8: RNG100"])
    assert message in run.out
    assert project.run("--ignore", "RNG100").status == 0


def test_only_the_unused_code_of_a_comment_is_reported(project):
    assert codes(project, "random.random()  # noqa: RNG001, RNG005") == ["RNG100"]


def test_a_suppression_of_an_ignored_code_is_still_in_use(project):
    assert codes(project, "random.random()  # noqa: RNG001", "--ignore", "RNG001") == []


def test_every_suppression_in_rngcheck_gives_a_reason(repository):
    bare = re.compile(r"# (rngcheck: ignore\[[\w, ]*\]|noqa:? ?(RNG\d+,? ?)*)\s*$", re.MULTILINE)
    paths = sorted((repository / "rngcheck").rglob("*.py"))
    assert paths
    assert [path.name for path in paths if bare.search(path.read_text("utf-8"))] == []
