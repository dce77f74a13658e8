"""Generate programs, run them under several hash seeds, and hold rngcheck to what happened.

The long mode is the same test with more programs, and any seed:

    RNGCHECK_PROGRAMS=3000 RNGCHECK_SEED=1 pytest tests/properties

Failing programs are shrunk, and printed in full.
"""

import os
import random
from pathlib import Path

import pytest
from program_recipes import generate, smaller
from program_text import PLAIN, REWRITES
from program_trials import try_all

QUICK = 500
COUNT = int(os.environ.get("RNGCHECK_PROGRAMS", QUICK))
SEED = int(os.environ.get("RNGCHECK_SEED", "0"))
# Shrinking costs more than finding, so only this many failures of a property are shrunk.
MOST_SHRUNK = 3 if COUNT <= QUICK else COUNT // 10


# Each property takes a recipe and its trials, plain and rewritten, and returns what is wrong.
def missed(recipe, plain, rewritten):
    if plain.varies and (recipe.rule or "RNG006") not in plain.codes:
        return f"the output varies: expected {recipe.rule or 'RNG006'}, got {plain.codes}"


def false_alarm(recipe, plain, rewritten):
    if recipe.must_pass and plain.codes:
        return f"no unsorted order is seen: expected nothing, got {plain.codes}"


def changed_by_rewrite(recipe, plain, rewritten):
    if plain.codes != rewritten.codes:
        return f"expected {plain.codes}, as before the rewrite, got {rewritten.codes}"


def changed_by_skipping(recipe, plain, rewritten):
    for trial in (plain, rewritten):
        if trial.findings != trial.unskipped:
            return f"expected what is found with no skipping:\n{_listed(trial.unskipped)}"


@pytest.fixture(scope="module")
def programs():
    """Pairs of a recipe and the rewrite to try on it."""
    rng = random.Random(SEED)
    return [(generate(rng), rng.choice(REWRITES)) for _ in range(COUNT)]


@pytest.fixture(scope="module")
def trials(programs, tmp_path_factory):
    plain = [(recipe, PLAIN) for recipe, _ in programs]
    return try_all(plain + programs, tmp_path_factory.mktemp("programs"))


@pytest.mark.parametrize("fault", [missed, false_alarm, changed_by_rewrite, changed_by_skipping])
def test_no_program_is(fault, programs, trials, tmp_path_factory):
    if fault in (missed, false_alarm):
        programs = [(recipe, PLAIN) for recipe, _ in programs]
    failing = [program for program in programs if _judge(fault, program, trials)]
    if failing:
        shortest = sorted(failing, key=lambda program: len(program[0].parts))[:MOST_SHRUNK]
        known = dict(trials)
        shrunk = _shrink(fault, shortest, known, tmp_path_factory)
        heading = f"{len(failing)} of {COUNT} programs fail with RNGCHECK_SEED={SEED}"
        reports = [_describe(fault, program, known) for program in shrunk]
        pytest.fail("\n\n".join([heading, *reports]), pytrace=False)


def test_both_verdicts_are_exercised(programs, trials):
    varying = [recipe.rule for recipe, _ in programs if trials[recipe, PLAIN].varies]
    assert len(varying) > COUNT / 4
    assert {"RNG001", "RNG005", "RNG006", "RNG008"} <= set(varying)
    assert sum(recipe.must_pass for recipe, _ in programs) > COUNT / 4


def test_programs_that_must_pass_do_not_vary(programs, trials):
    for recipe, _ in programs:
        trial = trials[recipe, PLAIN]
        assert not (recipe.must_pass and trial.varies), _text(trial)


def test_rewrites_keep_the_output(programs, trials):
    for recipe, rewrite in programs:
        # Draws, clocks and entropy differ from one run to the next whatever the hash seed.
        if recipe.rule in (None, "RNG006"):
            trial = trials[recipe, rewrite]
            assert trial.outputs == trials[recipe, PLAIN].outputs, _text(trial)


def _judge(fault, program, trials):
    recipe, _ = program
    return fault(recipe, trials[recipe, PLAIN], trials[program])


def _shrink(fault, programs, trials, folders):
    """Shrink all the programs in step, so that each round is one batch. Adds to `trials`."""
    smallest = []
    while programs:
        options = {
            (recipe, rewrite): [(other, rewrite) for other in smaller(recipe)]
            for recipe, rewrite in programs
        }
        wanted = [option for group in options.values() for option in group]
        wanted += [(recipe, PLAIN) for recipe, _ in wanted]
        new = [program for program in wanted if program not in trials]
        trials.update(try_all(new, folders.mktemp("shrunk"), fault is changed_by_skipping))
        programs = []
        for program, group in options.items():
            better = next((option for option in group if _judge(fault, option, trials)), None)
            (programs if better else smallest).append(better or program)
    # Programs that differ only in what an unused rewrite would extract read the same.
    return list({(r.parts, r.place, rewrite): (r, rewrite) for r, rewrite in smallest}.values())


def _describe(fault, program, trials):
    recipe, rewrite = program
    lines = [f"### {_judge(fault, program, trials)}"]
    for version in dict.fromkeys([PLAIN, rewrite]):
        trial = trials[recipe, version]
        lines += [f"## {version}", _text(trial) + _listed(trial.findings)]
    return "\n".join(lines)


def _text(trial):
    return "".join(f"# {module}.py\n{text}" for module, text in trial.modules.items())


def _listed(findings):
    return "\n".join(
        f"# found: {Path(found.path).name}:{found.span.line} {found.code} {found.message}"
        for found in findings
    )
