"""Syntax up to Python 3.14 is checked on every supported interpreter."""

import pytest

PROGRAMS = {
    "except*": """
        try:
            pass
        except* ValueError:
            random.random()  # RNG001
    """,
    "starred subscripts and annotations": """
        def call(*args: *Shapes):
            return table[*args, random.random()]  # RNG001
    """,
    "type parameters": """
        class Box[
            T = int,
            *Rest,
        ]:
            def pick[U](self, names: set[str]):
                print(list(names))  # RNG006
    """,
    "type aliases": """
        type Names[T] = set[T]
        def show(names: Names[str]):
            print(list(names))  # RNG006
    """,
    "quotes and lines in f-strings": """
        def show(names):
            text = f"{", ".join(
                set(names)  # RNG006
            )}" "!"
            print(text)
        def later():
            return random.random()  # RNG001
    """,
    "template strings": """
        def greet():
            return t"{random.random():{3}}"  # RNG001
    """,
    "except without brackets": """
        def guard():
            try:
                pass
            except KeyError, ValueError:
                random.random()  # RNG001
    """,
}


@pytest.mark.parametrize("feature", PROGRAMS)
def test_newer_syntax(project, feature):
    project.write("new.py", f"        import random{PROGRAMS[feature]}")
    project.assert_findings_are_as_marked()


def test_an_error_beside_newer_syntax_is_still_an_error(project):
    project.write("new.py", "type Names = set[str]\nprint 'old'\n")
    run = project.concise()
    assert (run.status, "new.py: syntax error" in run.err) == (2, True)
