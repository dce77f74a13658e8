"""The entries, seen through the command. No library has to be installed for this."""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parents[2] / "fixtures" / "libraries").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_that_uses_the_library(project, program):
    project.copy(program)
    project.assert_findings_are_as_marked()


def test_the_manuals_example_of_a_users_own_library(project, repository):
    page = (repository / "docs" / "libraries.md").read_text("utf-8")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        project.write(name, text)
    project.assert_findings_are_as_marked()
