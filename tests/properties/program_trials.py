"""Run a batch of programs, and check it with rngcheck."""

import json
import os
import subprocess
import sys
from typing import NamedTuple
from unittest import mock

from program_text import render

from rngcheck.engine import Target, analyse
from rngcheck.options import AnalysisOptions

HASH_SEEDS = (1, 2, 3, 4, 5)

# One interpreter runs the whole batch, because starting one costs more than a program does.
_RUNNER = """
import contextlib, io, json, sys
outputs = {}
for name in json.load(sys.stdin):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        __import__(name)
    outputs[name] = output.getvalue()
json.dump(outputs, sys.stdout)
"""


class Trial(NamedTuple):
    modules: dict
    outputs: tuple  # one for each hash seed
    findings: tuple
    unskipped: tuple | None  # the findings with skipping off, if they were asked for

    @property
    def varies(self):
        return len(set(self.outputs)) > 1

    @property
    def codes(self):
        return sorted({finding.code for finding in self.findings})


def try_all(programs, folder, unskipped=True):
    """Return a trial for each pair of a recipe and a rewrite. The folder must be empty."""
    names = {program: f"p{number}" for number, program in enumerate(dict.fromkeys(programs))}
    texts = {name: render(*program, name) for program, name in names.items()}
    paths = {}
    for modules in texts.values():
        for module, text in modules.items():
            paths[module] = folder / f"{module}.py"
            paths[module].write_text(text, encoding="utf-8")
    runs = [_run(list(texts), folder, seed) for seed in HASH_SEEDS]
    usual = _check(paths, folder, no_skipping="")
    thorough = _check(paths, folder, no_skipping="1") if unskipped else None

    def gather(found, name):
        return found and tuple(finding for module in texts[name] for finding in found[module])

    return {
        program: Trial(
            texts[name],
            tuple(run[name] for run in runs),
            gather(usual, name),
            gather(thorough, name),
        )
        for program, name in names.items()
    }


def _run(names, folder, hash_seed):
    done = subprocess.run(
        [sys.executable, "-S", "-B", "-c", _RUNNER],
        input=json.dumps(names),
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": str(folder)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"the generator wrote a broken program:\n{done.stderr}"
    return json.loads(done.stdout)


def _check(paths, folder, no_skipping):
    options = AnalysisOptions(str(folder))
    targets = [Target(str(path), options) for path in paths.values()]
    with mock.patch.dict(os.environ, RNGCHECK_NO_SKIPPING=no_skipping):
        results = analyse(targets, use_cache=False, jobs=1)
    errors = [f"{result.path}: {result.error}" for result in results if result.error]
    assert not errors, "\n".join(errors)
    return {module: result.findings for module, result in zip(paths, results, strict=True)}
