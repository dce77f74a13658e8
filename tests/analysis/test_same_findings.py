"""Findings depend on a file, its imports and the settings, and on nothing about the run."""

from pathlib import Path

import _pytest
import pytest

from rngcheck.engine import Target, analyse
from rngcheck.options import AnalysisOptions

FIXTURES = Path(__file__).parents[2] / "fixtures"
TREES = {"fixtures": FIXTURES / "cases", "a real package": Path(_pytest.__file__).parent / "config"}


def results(paths, root, strict, jobs=1):
    options = AnalysisOptions(str(root), strict=strict)
    found = analyse([Target(str(path), options) for path in paths], use_cache=False, jobs=jobs)
    assert not any(result.error for result in found)
    return sorted(found)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("root", TREES.values(), ids=TREES)
def test_skipping_jobs_and_company_change_nothing(root, strict, monkeypatch):
    paths = sorted(root.rglob("*.py"))
    together = results(paths, root, strict)
    assert any(result.findings for result in together) or not strict
    assert results(paths, root, strict, jobs=3) == together
    some = paths[:: 1 + len(paths) // 20]
    alone = [result for path in some for result in results([path], root, strict)]
    assert sorted(alone) == [result for result in together if Path(result.path) in some]
    monkeypatch.setenv("RNGCHECK_NO_SKIPPING", "1")
    assert results(paths, root, strict) == together
