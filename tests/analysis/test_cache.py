"""A warm run must say what a cold one says, whatever changed in between."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rngcheck
from rngcheck import cache
from rngcheck.analysis import program
from rngcheck.inspection import Inspector

USER = "from pkg.middle import names\nprint(list(names()))\n"
GIVES_SET = "def names():\n    return {'a', 'b'}\n"
GIVES_LIST = "def names():\n    return ['a', 'b']\n"
FINDING = ["main.py:2:12: RNG006"]


@pytest.fixture
def warm(project):
    """`main` gets a set through a module that only passes it on."""
    project.settings("")
    project.write("main.py", USER)
    project.write("pkg/__init__.py", "")
    project.write("pkg/middle.py", "from pkg.source import names\n")
    project.write("pkg/source.py", GIVES_SET)
    assert project.concise().places == FINDING
    return project


@pytest.fixture
def analysed(monkeypatch):
    names, check = [], Inspector.check

    def spy(self, path):
        names.append(os.path.basename(path))
        return check(self, path)

    monkeypatch.setattr(Inspector, "check", spy)
    return names


def agreed(project, *arguments):
    run = project.concise(*arguments)
    assert run == project.concise("--no-cache", *arguments)
    return run.places


def test_only_what_a_change_reaches_is_analysed_again(warm, analysed):
    warm.write("other.py", "x = 1\n")
    assert warm.concise().places == FINDING
    assert analysed == ["other.py"]


def test_a_change_behind_an_unused_re_export_costs_nothing(warm, analysed):
    warm.write("pkg/middle.py", "from pkg.source import names\nfrom pkg.extra import more\n")
    warm.write("pkg/extra.py", "def more():\n    return 1\n")
    warm.write("other.py", "from pkg.middle import more\nprint(more())\n")
    warm.concise()
    analysed.clear()
    warm.write("pkg/extra.py", "def more():\n    return {'a', 'b'}\n")
    assert warm.concise().places == [*FINDING, "other.py:2:7: RNG006"]
    assert sorted(analysed) == ["extra.py", "other.py"]


HELPERS = """
    class Box:
        def names(self):
            return sorted({"a", "b"})

    def box():
        return Box()

    def size(items):
        return len(items)
"""
USES_HELPERS = "from helpers import box, size\nprint(box().names(), size({'a', 'b'}))\n"


@pytest.fixture
def helped(project):
    project.settings("")
    project.write("helpers.py", HELPERS)
    project.write("main.py", USES_HELPERS)
    assert project.concise().places == []
    return project


def test_an_edited_file_does_not_walk_its_imports_again(helped, monkeypatch):
    walked, walk = set(), program.walk

    def spy(oracle, tree, context):
        walked.add(os.path.basename(tree.scope.module.path))
        return walk(oracle, tree, context)

    monkeypatch.setattr(program, "walk", spy)
    helped.write("main.py", USES_HELPERS + "print({'c', 'd'})\n")
    assert helped.concise("main.py").places == ["main.py:3:7: RNG006"]
    assert walked == {"main.py"}


@pytest.mark.parametrize(("old", "new"), [("sorted(", "set("), ("len(", "list(")])
def test_what_was_kept_of_an_import_goes_with_its_edit(helped, old, new):
    helped.write("helpers.py", HELPERS.replace(old, new))
    assert len(agreed(helped, "main.py")) == 1


def test_a_kept_answer_goes_when_a_file_behind_it_changes(helped):
    helped.write("relay.py", "from helpers import box\ndef names():\n    return box().names()\n")
    helped.write("far.py", "from relay import names\nprint(names())\n")
    assert agreed(helped) == []
    helped.write("helpers.py", HELPERS.replace("sorted(", "set("))
    helped.concise("main.py")  # saves the cache, with `relay`'s stale answers still packed
    assert agreed(helped, "far.py") == ["far.py:2:7: RNG006"]


def test_an_edit_of_the_same_size_and_time(warm):
    source = warm.root / "pkg/source.py"
    before = source.stat()
    source.write_text(GIVES_LIST)
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert agreed(warm, "main.py") == []


def test_a_dependency_is_deleted_and_comes_back(warm):
    (warm.root / "pkg/source.py").rename(warm.root / "pkg/renamed.py")
    assert agreed(warm) == []
    (warm.root / "pkg/renamed.py").rename(warm.root / "pkg/source.py")
    assert agreed(warm) == FINDING


def test_a_new_file_hides_a_dependency(warm):
    warm.write("pkg/source/__init__.py", GIVES_LIST)
    assert agreed(warm) == []


def test_a_broken_dependency_is_mended(warm):
    warm.write("pkg/source.py", "def names(:\n")
    assert agreed(warm, "main.py") == []
    warm.write("pkg/source.py", GIVES_SET)
    assert agreed(warm, "main.py") == FINDING


def test_a_setting_changes(warm):
    warm.write("draw.py", "import random\nrandom.random()\n")
    assert agreed(warm, "draw.py") == ["draw.py:2:1: RNG001"]
    warm.settings("seeded-globals = true")
    assert agreed(warm, "draw.py") == []


def test_rngcheck_is_upgraded(warm, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(Path(rngcheck.__file__).parent, site / "rngcheck")
    rule = site / "rngcheck/rules/unordered_output.py"
    rule.write_text(rule.read_text().replace("comes from", "stems from"))
    assert "stems from" in warm.spawn("rngcheck", PYTHONPATH=str(site)).out


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b.swapcase()])
def test_a_corrupt_cache_is_a_miss(warm, damage):
    for path in (warm.root / cache.FOLDER).iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert agreed(warm) == FINDING


def test_a_cache_that_cannot_be_written(warm):
    # A file in the folder's place stops root too, which a mode does not.
    shutil.rmtree(warm.root / cache.FOLDER)
    warm.write(cache.FOLDER, "mine")
    assert agreed(warm) == warm.spawn("flake8", "--select=RNG", "main.py").places == FINDING
    assert (warm.root / cache.FOLDER).read_text() == "mine"


def test_runs_at_once(warm, analysed):
    shutil.rmtree(warm.root / cache.FOLDER)
    command = [sys.executable, "-m", "rngcheck", "--output-format=concise"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert {run.communicate()[0] for run in runs} == {warm.concise().out}
    assert analysed == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_flake8_fills_the_cache_and_sees_changes(warm, analysed, jobs):
    shutil.rmtree(warm.root / cache.FOLDER)
    flake8 = ("flake8", "--select=RNG", f"--jobs={jobs}")
    assert warm.spawn(*flake8).status == 1
    assert (warm.concise().places, analysed) == (FINDING, [])
    warm.write("pkg/source.py", GIVES_LIST)
    assert warm.spawn(*flake8).status == 0


def test_a_module_that_nobody_imports_starts_and_stops_seeding(project):
    project.settings("")
    project.write("pkg/__init__.py", "")
    project.write(
        "pkg/noise.py", "import scipy.stats\ndef noise():\n    return scipy.stats.t.rvs(1)\n"
    )
    project.write("pkg/cli/notes.txt", "")
    unseeded, seeding = ["pkg/noise.py:3:12: RNG007"], "import numpy\nnumpy.random.seed(1)\n"
    assert agreed(project, "pkg/noise.py") == unseeded
    project.write("pkg/cli/test_main.py", seeding)
    assert agreed(project, "pkg/noise.py") == unseeded
    project.write("pkg/cli/main.py", seeding)
    assert agreed(project, "pkg/noise.py") == []
    assert agreed(project, "--strict", "pkg/noise.py") == unseeded
    project.write("pkg/cli/main.py", "def broken(:\n    seed(\n")
    assert agreed(project, "pkg/noise.py") == unseeded


def test_odd_neighbours_do_not_stop_the_search_for_seeding(project):
    project.write(
        "pkg/__init__.py", "import scipy.stats\ndef noise():\n    return scipy.stats.t.rvs(1)\n"
    )
    os.mkfifo(project.root / "pkg/pipe.py")
    (project.root / "pkg/loop").symlink_to(project.root / "pkg")
    (project.root / "pkg/binary.py").write_bytes(b"\xff\xfe seed(")
    assert agreed(project, "pkg/__init__.py") == ["pkg/__init__.py:3:12: RNG007"]
