"""The entries, seen through the command. No library has to be installed for this."""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parents[2] / "fixtures" / "libraries").glob("*.py"))


def assert_exactly_the_marked_lines_are_reported(project, path):
    marked = [
        (str(number), code)
        for number, line in enumerate(path.read_text().splitlines(), 1)
        for code in re.findall(r"# (?:expect: )?(RNG\d+)", line)
    ]
    run = project.concise(path.name)
    assert re.findall(r":(\d+):\d+: (RNG\d+)", run.out) == marked
    assert run.status == bool(marked)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_that_uses_the_library(project, program):
    path = project.write(program.name, program.read_bytes())
    assert_exactly_the_marked_lines_are_reported(project, path)


def test_the_manuals_example_of_a_users_own_library(project, repository):
    page = (repository / "docs" / "libraries.md").read_text("utf-8")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        project.write(name, text)
    assert_exactly_the_marked_lines_are_reported(project, project.root / "game.py")
