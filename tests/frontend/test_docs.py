import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

from rngcheck.arguments import build_parser
from rngcheck.config import KEYS
from rngcheck.policy.codes import NAMES

ROOT = Path(__file__).parents[2]
RECIPES = dict(
    section.split("\n", 1) for section in (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]
)
PROGRAMS = {"Mesa": "mesa", "Gymnasium": "gymnasium", "SimPy": "simpy", "Your own engine": "random"}
CHANGES = [
    (title, *row)
    for title in PROGRAMS
    for row in re.findall(r"^\| `(.*)` \| `(.*)` \| (RNG.*) \|$", RECIPES[title], re.MULTILINE)
]


def block(text, language):
    found = re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def follow(project, title):
    project.write("pyproject.toml", block(RECIPES[title], "toml"))
    return project.write("sim.py", block(RECIPES[title], "python"))


def test_the_readme_shows_what_the_command_prints(project, monkeypatch):
    shutil.copytree(ROOT / "fixtures/demo", "fixtures/demo")
    monkeypatch.setenv("COLUMNS", "80")
    readme = (ROOT / "README.md").read_text("utf-8")
    assert block(readme, "text") == project.run("fixtures/demo/faulty").out
    assert dict(re.findall(r"^\| (RNG\d+) \| (\S+) ", readme, re.MULTILINE)) == NAMES


@pytest.mark.parametrize(("copy", "status", "outputs"), [("faulty", 1, 2), ("clean", 0, 1)])
def test_only_the_clean_demo_repeats(project, copy, status, outputs):
    shutil.copy(ROOT / "fixtures/demo" / copy / "market.py", project.root)
    assert project.run().status == status
    assert len({project.spawn("market", PYTHONHASHSEED=seed).out for seed in "12"}) == outputs


def test_every_link_leads_somewhere():
    links = [
        (page.parent / (file or page.name), anchor)
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
        for file, anchor in re.findall(r"\]\(([\w/.]*)#?([\w-]*)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 30
    for target, anchor in links:
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]


def test_every_flag_and_setting_is_documented(project):
    page = (ROOT / "docs/command.md").read_text("utf-8")
    own_flags = build_parser().format_help().partition("--explain")[2].partition("\nverifying")[0]
    assert [flag for flag in re.findall(r"--[a-z-]+", own_flags) if f"`{flag}" not in page] == []
    assert [key for key in KEYS if f"| `{key}` |" not in page] == []
    project.write("pyproject.toml", block(page, "toml"))
    project.write("sim/a.py", "import random, time, uuid\n" + block(page, "python"))
    assert project.concise("--ignore", "RNG100") == (0, "", "")


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_recipe_is_clean_and_repeats(project, capsysbinary, title):
    path = follow(project, title)
    assert project.concise() == (0, "", "")
    pytest.importorskip(PROGRAMS[title])
    runpy.run_path(str(path))
    printed = capsysbinary.readouterr().out.decode()
    assert printed
    assert project.spawn("sim", PYTHONHASHSEED="1").out == printed


@pytest.mark.parametrize(("title", "old", "new", "codes"), CHANGES)
def test_a_recipes_mistakes_are_reported(project, title, old, new, codes):
    path = follow(project, title)
    path.write_text("import random, time, numpy as np\n" + path.read_text().replace(old, new))
    assert {place[-6:] for place in project.concise().places} == set(codes.split(", "))


def test_the_github_workflow(project):
    shutil.copy(ROOT / "fixtures/demo/faulty/market.py", project.root)
    steps = yaml.safe_load(block(RECIPES["GitHub Actions"], "yaml"))["jobs"]["rngcheck"]["steps"]
    lines = [step["run"] for step in steps if step.get("run", "").startswith("rngcheck")]
    scripts = sysconfig.get_path("scripts")
    sarif, annotate = (
        subprocess.run(f'"{scripts}"/{line}', shell=True, capture_output=True) for line in lines
    )
    assert (sarif.returncode, annotate.returncode) == (0, 1)
    assert '"ruleId": "RNG006"' in Path(steps[-2]["with"]["sarif_file"]).read_text()
    assert annotate.stdout.startswith(b"::error ")


def test_suppressions_survive_ruff(project):
    follow(project, "Beside ruff")
    assert project.spawn("ruff", "check", "--fix").status == 0
    assert project.concise() == (0, "", "")
    project.write("pyproject.toml", "")
    project.spawn("ruff", "check", "--fix", "--select", "RUF102")
    assert project.concise().places == ["sim.py:3:21: RNG005"]
