"""Generated projects that grow in one direction each. Every part holds work for the analysis."""

from __future__ import annotations

from collections.abc import Callable

_IMPORTS = "import random\nimport time\n"


def _statements(index: int) -> str:
    return f"""\
    seen_{index} = {{name.lower() for name in names}}
    if len(seen_{index}) > {index}:
        total += random.random()
    else:
        total += time.time()
    for name in seen_{index}:
        print(name, total)
"""


def _function(name: str, body: str) -> str:
    return f"\n\ndef {name}(names):\n    total = 0\n{body}    return set(names)\n"


def many_files(size: int) -> dict[str, str]:
    """Modules that import each other as a tree, so that sets cross between them."""
    own = "".join(_function(f"part_{index}", _statements(index)) for index in range(3))
    files = {"sim/__init__.py": "", "sim/module_0.py": _IMPORTS + own}
    for index in range(1, size):
        parent = f"module_{index // 2}"
        caller = _function("report", f"    print(list({parent}.part_0(names)))\n")
        files[f"sim/module_{index}.py"] = f"{_IMPORTS}from sim import {parent}\n{own}{caller}"
    return files


def long_file(size: int) -> dict[str, str]:
    functions = (_function(f"part_{index}", _statements(index)) for index in range(size))
    return {"sim.py": _IMPORTS + "".join(functions)}


def long_function(size: int) -> dict[str, str]:
    return {"sim.py": _IMPORTS + _function("run", "".join(map(_statements, range(size))))}


SHAPES: dict[str, Callable[[int], dict[str, str]]] = {
    "files": many_files,
    "functions in a file": long_file,
    "blocks in a function": long_function,
}
