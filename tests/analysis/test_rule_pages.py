import re

import pytest

from rngcheck import rules
from rngcheck.report.rules_page import page


@pytest.mark.parametrize("code", rules.NAMES)
def test_a_rules_examples(project, code):
    faulty, mended = re.findall(r"```python\n(.*?)```", rules.manual(code), re.DOTALL)
    assert code in faulty
    assert "# RNG" not in mended
    project.write("faulty.py", faulty)
    project.write("mended.py", mended)
    project.assert_findings_are_as_marked()


def test_the_manuals_page_is_current(repository):
    assert (repository / "docs/rules.md").read_text("utf-8") == page()
