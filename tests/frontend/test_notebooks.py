import json

import pytest


def test_flow_crosses_cells_and_findings_name_cell_and_line(project):
    project.notebook(
        "n.ipynb", "names = {'a', 'b'}", ("markdown", "# Don't (parse"), "", "\nprint(list(names))"
    )
    assert project.concise().places == ["n.ipynb:cell 4:2:12: RNG006"]
    assert "n.ipynb:cell 1:1:9" in project.run().out
    finding = json.loads(project.run("--output-format=json").out)["findings"][0]
    assert (finding["cell"], finding["line"], finding["column"]) == (4, 2, 12)


@pytest.mark.parametrize(
    "magic",
    [
        "%matplotlib inline",
        "!echo don't (stop",
        "!pip install a \\\n    b",
        "files = !ls -l",
        "a, b = %who_ls int",
        "random.choice?",
        "??random",
        "pip install numpy",
        "cd ..",
        "if True:\n    !ls\nelse:\n    %pwd",
        "%time !ls",
        "x = (5\n% 2)",
        "x = (5\n!= 2)",
        "x = '''\n%%bash\n!'''",
        "run = 1\nrun if run else 0",
        "await job()",
        "print('seed=%d' % 1)",
        "'''Why?\n'''",
        "found['a'] = !ls",
    ],
)
def test_magics_are_tolerated(project, magic):
    project.notebook("n.ipynb", f"import random\n{magic}\nrandom.random()")
    assert project.concise().places == [f"n.ipynb:cell 1:{magic.count(chr(10)) + 3}:1: RNG001"]


@pytest.mark.parametrize(
    ("cell", "places"),
    [
        ("%%time\nx = random.random()", ["2:5"]),
        ("%%capture out\nx = random.random()", ["2:5"]),
        ("%time x = random.random()", ["1:11"]),
        ("%timeit -n 10 -r3 random.random()", ["1:19"]),
        ("%time for _ in range(3): random.random()", ["1:26"]),
        ("x = %time random.random()", ["1:11"]),
        ("%%bash\necho random.random() $(", []),
    ],
)
def test_python_inside_magics_is_checked(project, cell, places):
    project.notebook("n.ipynb", "import random", cell)
    run = project.concise()
    assert (run.places, run.err) == ([f"n.ipynb:cell 2:{at}: RNG001" for at in places], "")


def test_suppressions_and_the_baseline_apply(project):
    cells = ["import random", "random.random()  # noqa: RNG001", "random.choice('ab')"]
    project.notebook("n.ipynb", *cells)
    assert project.concise().places == ["n.ipynb:cell 3:1:1: RNG001"]
    project.run("--write-baseline", "b.json")
    project.notebook("n.ipynb", "1 + 1", *cells)
    assert project.concise("--baseline", "b.json") == (0, "", "")


def test_another_language_is_skipped(project):
    project.notebook("n.ipynb", "x <- c(1, 2) %>% sum", language="R")
    assert project.concise() == (0, "", "")


def test_a_syntax_error_names_its_cell(project):
    project.notebook("n.ipynb", "x = 1\ny = 2", "z = 3\ndef f(:")
    assert "n.ipynb: syntax error in cell 2, line 2" in project.run().err


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"worksheets": []}', '{"cells": [{"cell_type": "code", "source": [1]}]}'],
)
def test_a_broken_notebook_is_one_line(project, content):
    project.write("n.ipynb", content)
    run = project.concise()
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert "n.ipynb: not a notebook" in run.err
