import os
import subprocess

import pytest

DRAW = "import random\nprint(random.random())\n"


@pytest.fixture
def checked(project):
    def run(*arguments):
        return [place.partition(":")[0] for place in project.concise(*arguments).places]

    return run


def fill(project, *names):
    for name in names:
        project.write(name, DRAW)


def test_environments_are_known_by_contents_not_by_name(project, checked):
    fill(project, "env/grid.py", "py311/lib/a.py", "conda/a.py", "node_modules/a.py", "a.txt")
    project.write("py311/pyvenv.cfg", "")
    project.write("conda/conda-meta/history", "")
    assert checked() == ["env/grid.py"]
    assert checked("a.txt") == ["a.txt"]


def test_gitignore(project, checked):
    fill(project, "out/a.py", "src/gen_a.py", "src/gen_kept.py", "src/out.py", "src/x/gen_b.py")
    project.write(".git/HEAD", "")
    project.write(".gitignore", b"\xef\xbb\xbfout/\r\ngen_*.py\r\n# caf\xe9\r\n")
    project.write("src/.gitignore", "!gen_kept.py\n")
    assert checked() == checked("src") == ["src/gen_kept.py", "src/out.py"]
    assert checked("out") == ["out/a.py"]
    assert checked("src/gen_a.py") == ["src/gen_a.py"]


@pytest.mark.parametrize(
    "lines",
    [
        "a/**\n!a/x.py",
        "a/*\n!a/b/",
        "a/\n!a/x.py",
        "*\n!*/\n!x.py",
        "/x.py\nb/y.py",
        "**/b/[xz].py",
        "a/**/y.p?  ",
        "build\\\n!\nb",
    ],
)
def test_git_agrees(project, checked, lines):
    fill(project, *(f"{folder}{name}.py" for folder in ("", "a/", "a/b/", "b/") for name in "xy"))
    project.write(".gitignore", lines)
    subprocess.run(["git", "init", "--quiet"], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.py"]
    assert checked() == subprocess.check_output(listing, text=True).split()


def test_a_gitignore_outside_the_repository_hides_nothing(project, checked):
    fill(project, "clone/a.py")
    project.write(".gitignore", "*.py\n")
    project.write("clone/.git/HEAD", "")
    assert checked() == checked("clone") == ["clone/a.py"]


def test_exclusions(project, checked):
    fill(project, "a.py", "vendor/b.py", "vendor/b_pb2.py", "src/vendor/c.py")
    project.settings('exclude = ["./vendor", "*_pb2.py"]')
    assert checked() == ["a.py", "src/vendor/c.py"]
    assert checked("vendor") == checked("vendor/b.py") == ["vendor/b.py"]
    assert checked("--exclude", "vendor") == ["a.py"]
    assert checked("--exclude", f"{project.root}/vendor,src") == ["a.py"]
    assert project.concise("--force-exclude", "vendor", "vendor/b.py") == (0, "", "")


def test_an_excluded_folder_stays_excluded_though_it_has_settings(project, checked):
    fill(project, "a.py", "vendor/lib/b.py")
    project.settings('exclude = ["vendor"]')
    project.settings("strict = true", "vendor/lib")
    assert checked() == checked("--force-exclude", "a.py", "vendor/lib/b.py") == ["a.py"]


def test_links(project, checked):
    fill(project, "src/real.py", "elsewhere/other.py")
    os.symlink("real.py", "src/alias.py")
    os.symlink("../elsewhere/other.py", "src/other.py")
    os.symlink(".", "src/loop")
    os.symlink("nobody@host", "src/.#real.py")
    os.mkfifo("src/pipe.py")
    assert checked("src") == checked("src", "src/real.py") == ["src/other.py", "src/real.py"]
    assert project.run("src").status == 1
    assert "not a regular file" in project.run("src/pipe.py").err


def test_broken_links_are_errors(project):
    os.symlink("self.py", "self.py")
    os.symlink("gone.py", "dangling.py")
    run = project.run()
    assert run.status == 2
    assert [line.split(": ")[2] for line in run.err.splitlines()] == ["dangling.py", "self.py"]


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b"\xef\xbb\xbfimport random; random.random()\n", "1:16"),
        (b"import random\r\n\r\nx = random.random()\r\n", "3:5"),
        (b"import random\r\rx = random.random()\r", "3:5"),
        (b"# coding: latin-1\nimport random\n\xe9 = random.random()\n", "3:5"),
        ("import random\n数 = '🎲', random.random()".encode(), "2:10"),
        (b"import random\n\x0c\ndef f():\n\treturn random.random()\n", "4:9"),
        ("import random\nx = '\u2028\x85\x0c'\ny = random.random()\n".encode(), "3:5"),
    ],
)
def test_ordinary_files(project, content, place):
    project.write("my modèle/a b.py", content)
    project.write("empty.py", "")
    assert project.concise().places == [f"my modèle/a b.py:{place}: RNG001"]
    source, marks = project.run().out.split("\n\n")[0].split("--> ")[1].split("\n")[1:3]
    assert "random.random()" in source
    assert marks.count("^") == len("random.random()")
