"""Programs whose comments say what must be reported. Anything else is a false alarm."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROGRAMS = sorted([*FIXTURES.glob("cases/[!.]*"), *FIXTURES.glob("patterns/[!.]*")])


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_marked_program(project, program):
    project.copy(program)
    project.assert_findings_are_as_marked()


def test_popping_a_set_from_a_list_is_not_a_pick_from_it(project):
    project.write(
        "a.py",
        """
        def show(stack: list[set[str]], names: set[str]):
            print(list(stack.pop()))
            print(names.pop())
    """,
    )
    walked, picked = project.concise().out.splitlines()
    assert "the order of `stack.pop()` comes from a set" in walked
    assert "`names.pop()` takes an arbitrary element" in picked
