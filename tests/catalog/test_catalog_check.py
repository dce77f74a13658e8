import re
import sys

import pytest

from rngcheck.catalog import Catalog, bundled, bundled_names, check
from rngcheck.catalog.schema import parse_library

DICE = """\
def roll(sides, seed=None, *, loaded=False): ...
def flip(rng=None): ...
def count(sides): ...

class Cup:
    def __init__(self):
        self.rng = None

    def shake(self, times, seed=None): ...

class Tray: ...
"""
ROLL = {"role": "library-draw", "names": ["dice.roll"], "argument": "seed", "position": 1}


@pytest.fixture(autouse=True)
def dice(tmp_path, monkeypatch):
    (tmp_path / "dice.py").write_text(DICE)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("dice", None)


def mismatches(**table):
    return list(check.mismatches(parse_library("dice", table)))


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_entries_match_the_installed_library(name, repository):
    if name != "stdlib":
        # A release older than the one in the manual lacks some of the names.
        page = (repository / "docs" / "libraries.md").read_text("utf-8")
        checked = dict(re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", page, re.MULTILINE))
        module = pytest.importorskip(name)
        pytest.importorskip(name, checked.get(name) if hasattr(module, "__version__") else None)
    assert list(check.mismatches(bundled(name))) == []


def test_right_entries_pass():
    shake = ROLL | {"names": ["dice.Cup.shake"]}
    shared = {"role": "shared-generator", "names": ["dice.Cup.rng", "dice.Tray.*"]}
    types = {"dice.count": "absent_library.Number"}
    assert mismatches(api=[ROLL | {"when": {"loaded": [True]}}, shake, shared], types=types) == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"names": ["dice.rol"]}, "dice.rol: not found"),
        ({"names": ["dice.Cup.random"]}, "dice.Cup.random: not found"),
        ({"position": 0}, "dice.roll: `seed` is at position 1, not at position 0"),
        ({"argument": "rng"}, "dice.roll: position 1 is `seed`, not `rng`"),
        ({"when": {"fair": [False]}}, "dice.roll: takes no `fair`"),
        ({"unless": {"sides": [1]}}, "dice.roll: `sides` is at position 0, not keyword-only"),
    ],
)
def test_a_wrong_entry_is_named(change, fault):
    assert mismatches(api=[ROLL | change]) == [fault]


def test_wrong_tables_are_named():
    assert mismatches(bases={"dice.Tray": "dice.Cup"}, types={"dice.roll": "dice.Die"}) == [
        "dice.Die: not found",
        "dice.Tray: does not inherit from dice.Cup",
    ]


def test_seed_taking_callables_without_an_entry_are_listed():
    catalog = Catalog('{"dice": {"api": [{"role": "library-draw", "names": ["dice.roll"]}]}}')
    assert check.unlisted("dice", catalog) == ["dice.Cup.shake", "dice.flip"]


def test_the_command_fails_only_on_a_wrong_entry(monkeypatch, capsys):
    monkeypatch.setattr(check, "bundled_names", lambda: ("dice", "absent_library"))
    for position, status in [(1, 0), (0, 1)]:
        library = parse_library("dice", {"api": [ROLL | {"position": position}]})
        monkeypatch.setattr(check, "bundled", {"dice": library}.get)
        assert check.main([]) == status
        output = capsys.readouterr().out
        assert f"1 entries, {status} wrong" in output
        assert "absent_library: not installed" in output
