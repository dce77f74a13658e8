"""Programs whose comments say what must be reported. Anything else is a false alarm."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROGRAMS = sorted([*FIXTURES.glob("cases/[!.]*"), *FIXTURES.glob("patterns/[!.]*")])


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_marked_program(project, program):
    project.copy(program)
    project.assert_findings_are_as_marked()
