import pytest

FAULTS = "import random, time\nprint(random.random())\nprint(time.time())\n"


def test_each_file_gets_the_nearest_settings(project):
    project.settings('ignore = ["RNG001"]')
    project.settings('ignore = ["RNG005"]', "own")
    project.write("silent/pyproject.toml", '[project]\nname = "silent"\n')
    for name in ("a.py", "own/deep/a.py", "silent/a.py"):
        project.write(name, FAULTS)
    assert project.concise().places == [
        "a.py:3:7: RNG005",
        "own/deep/a.py:2:7: RNG001",
        "silent/a.py:3:7: RNG005",
    ]


def test_settings_are_found_from_a_subfolder(project, monkeypatch):
    project.settings('per-file-ignores = { "sub/a.py" = ["RNG001"] }')
    monkeypatch.chdir(project.write("sub/a.py", FAULTS).parent)
    assert project.concise().places == ["a.py:3:7: RNG005"]


def test_flags_override_settings(project):
    project.settings('ignore = ["RNG001"]')
    project.write("other.toml", 'ignore = ["RNG005"]')
    project.write("a.py", FAULTS)
    assert project.concise("--ignore", "RNG005").places == []
    assert project.concise("--select", "RNG001").places == ["a.py:2:7: RNG001"]
    assert project.concise("--config", "other.toml").places == ["a.py:2:7: RNG001"]
    assert project.concise("--config", "select = ['RNG001']").places == ["a.py:2:7: RNG001"]
    assert len(project.concise("--isolated").places) == 2


def test_per_file_ignores(project):
    project.settings("""
        [tool.rngcheck.per-file-ignores]
        "test_*.py" = ["RNG001"]
        "!sim/**" = ["RNG005"]
    """)
    for name in ("sim/test_a.py", "tools/a.py"):
        project.write(name, FAULTS)
    assert project.concise().places == ["sim/test_a.py:3:7: RNG005", "tools/a.py:2:7: RNG001"]


@pytest.mark.parametrize(
    ("table", "code", "before", "after"),
    [
        ("seeded-globals = true", "import random\nrandom.seed(1)\nrandom.random()", ["RNG001"], []),
        (
            'step-methods = ["tick"]',
            "import random\nclass A:\n    def tick(self):\n        random.random()",
            ["RNG001"],
            ["RNG001", "RNG004"],
        ),
        (
            'agent-bases = ["Animal"]',
            "import random\nclass Animal: ...\nclass Fox(Animal):\n"
            "    def __init__(self):\n        self.rng = random.Random(1)",
            [],
            ["RNG003"],
        ),
        ('src = ["lib"]', "from names import NAMES\nprint(list(NAMES))", [], ["RNG006"]),
        (
            '[[tool.rngcheck.libraries.sundial.api]]\nrole = "clock"\nnames = ["sundial.read"]',
            "import sundial\nprint(sundial.read())",
            [],
            ["RNG005"],
        ),
    ],
)
def test_settings_reach_the_analysis(project, table, code, before, after):
    project.write("lib/names.py", "NAMES = {'a', 'b'}\n")
    project.write("a.py", code)
    assert [place[-6:] for place in project.concise().places] == before
    project.settings(table)
    assert [place[-6:] for place in project.concise().places] == after


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("seeded_globals = true", "unknown key 'seeded_globals'; the nearest is 'seeded-globals'"),
        ('select = ["RNG0055"]', "select: unknown code 'RNG0055'; the nearest is 'RNG005'"),
        ('strict = "yes"', "strict: expected true or false, not 'yes'"),
        ('ignore = "RNG001"', "ignore: expected a list of strings"),
        ('per-file-ignores = { "a.py" = ["E501"] }', "unknown code 'E501'"),
        ('src = ["nowhere"]', "'nowhere' is not a folder"),
        ('exclude = ["!"]', "exclude: "),
        ("libraries.x.apis = []", "libraries.x: unknown key 'apis'; the nearest is 'api'"),
        ("verify.run = 3", "'runs'"),
        ("strict = ", "invalid TOML"),
    ],
)
def test_a_wrong_setting_is_one_line_that_names_the_file(project, table, message):
    project.settings(table)
    project.write("a.py", FAULTS)
    run = project.run()
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert run.err.startswith("rngcheck: error: pyproject.toml: ")
    assert message in run.err


def test_wrong_settings_in_a_subfolder_spoil_only_that_folder(project):
    project.write("template/pyproject.toml", "{{ not toml }}")
    project.write("template/a.py", FAULTS)
    project.write("a.py", FAULTS)
    run = project.concise()
    assert (run.status, len(run.places), run.err.count("\n")) == (2, 2, 1)
    assert "template/pyproject.toml: invalid TOML" in run.err
    assert project.concise("--exclude", "template").status == 1


def test_settings_saved_on_windows(project):
    project.write("pyproject.toml", b'\xef\xbb\xbf[tool.rngcheck]\r\nignore = ["RNG001"]\r\n')
    project.write("a.py", FAULTS)
    assert project.concise().places == ["a.py:3:7: RNG005"]
