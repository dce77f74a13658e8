"""Find the sites whose variation changes the output, with runs in which all else is pinned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from rngcheck.verify.records import Records
from rngcheck.verify.runner import Run, Variation
from rngcheck.verify.shim.protocol import HASHES, REVERSED
from rngcheck.verify.soak import Soak

_QUIET_ROUNDS = 3
_ROUNDS_BEFORE_GIVING_UP = 12  # a new salt leaves a tossed coin as it was half of the time
_AGREEMENTS = 8  # runs that must repeat an earlier output, before chance is ruled out
_LONG_SEARCH = 20  # sites
_RUNS_WITHOUT_AGREEMENT = 7
_MANY_SITES = 5  # for each culprit
_SLOWDOWN_ALLOWED = 20

Salts = Mapping[str, int]


class SearchEnded(Exception):
    """The message says why no more can be learned."""


class Unrepeatable(SearchEnded):
    """Nothing that the search found can be trusted."""


class Witness(NamedTuple):
    """Two runs that differ at one site."""

    key: str
    before: Run
    after: Run


class Lab:
    """Makes pinned runs, each at most once unless it is asked to repeat one."""

    def __init__(self, soak: Soak, survey: Sequence[Run] = ()) -> None:
        """A `survey` is a run with probes on unflagged code too. The pinned runs then have them."""
        self.soak = soak
        self.runs: list[Run] = []
        self._seen = [*soak.runs, *survey]
        tapes = sorted(soak.runs, key=lambda run: run.variation.stress == REVERSED)
        self.variation = Variation(
            "pinned",
            wide=bool(survey),
            classes=tuple(self.records().details("", "address-hashed")),
            unsteady=soak.unsteady(*survey),
            tapes=tuple((run.meta, run.started_ns) for run in tapes),
        )
        slowest = max(run.ending.seconds for run in self._seen)
        self._timeout = min(soak.runner.bench.settings.timeout, 10 + slowest * _SLOWDOWN_ALLOWED)
        self._first: dict[frozenset[tuple[str, int]], Run] = {}

    def records(self) -> Records:
        return Records.merged(run.records for run in (*self._seen, *self.runs))

    def run(self, salts: Salts) -> Run:
        name = frozenset(salts.items())
        if name not in self._first:
            self._first[name] = self._run(salts)
        return self._first[name]

    def repeat(self, run: Run) -> None:
        if outcome(self._run(run.variation.salts)) != outcome(run):
            raise Unrepeatable("two runs with every known source pinned still differ")

    def times_seen(self, run: Run) -> int:
        return sum(outcome(other) == outcome(run) for other in self.runs)

    def times_run(self, run: Run) -> int:
        return sum(other.variation.salts == run.variation.salts for other in self.runs)

    def agreements(self) -> int:
        return len(self.runs) - len(set(map(outcome, self.runs)))

    def _run(self, salts: Salts) -> Run:
        runner = self.soak.runner
        if runner.searches_left() < 1:
            budget = runner.bench.settings.max_runs
            raise SearchEnded(f"the budget of {budget} runs (--max-runs) was spent")
        self.runs.append(runner.run("search", self.variation._replace(salts=salts), self._timeout))
        return self.runs[-1]


def outcome(run: Run) -> str:
    return run.fault.name if run.fault else run.output.digest


class Search:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.culprits: dict[str, Witness] = {}
        self.breakers: dict[str, Witness] = {}  # sites whose variation makes the run fail
        self.tried: set[str] = set()

    def run(self) -> None:
        baseline = self.lab.run({})
        if baseline.fault:
            raise Unrepeatable(f"a run with every source pinned {baseline.fault.cause}")
        # A long search shows that pinning works as soon as two of its runs agree.
        if len(self._suspects()) < _LONG_SEARCH:
            self.lab.repeat(baseline)
        quiet = salt = 0
        expected = outcome(baseline)  # of a run with the known culprits varied, where it is known
        while quiet < (_QUIET_ROUNDS if self.culprits else _ROUNDS_BEFORE_GIVING_UP):
            if not (suspects := self._suspects()):
                break
            salt += 1
            Random(salt).shuffle(suspects)
            # Some culprits matter only together, so every other round keeps the known ones varied.
            held = self._known_salts() if salt % 2 == 0 else {}
            top = self.lab.run({**held, **dict.fromkeys(suspects, salt)})
            found = [] if held and outcome(top) == expected else self._round(held, suspects, salt)
            if found:
                expected = outcome(top) if held or len(found) == len(self.culprits) else ""
            quiet = 0 if found else quiet + 1
            self.tried.update(() if top.fault else suspects)

    def rule_out_chance(self, witnesses: Sequence[Witness]) -> None:
        """A source that escaped pinning can make any two runs differ, but not reliably."""
        lab = self.lab
        # In a long search the bystanders' runs are the repeats: each gave a predicted output.
        is_long = len(self.tried) >= _MANY_SITES * len(self.culprits) and self._is_consistent()
        for witness in witnesses:
            is_late = witness.after.variation.salts[witness.key] != REVERSED
            for run in (witness.after, witness.before):
                if is_late or not is_long or lab.times_seen(run) < 2:
                    while lab.times_run(run) < (3 if is_late else 2):
                        lab.repeat(run)
        runs = [run for witness in witnesses for run in (witness.after, witness.before)]
        while runs and lab.agreements() < _AGREEMENTS:
            lab.repeat(min(runs, key=lab.times_run))

    def _is_consistent(self) -> bool:
        """Whether runs that agree on the salts of the sites found also agree in their output."""
        outcomes: dict[tuple[int, ...], str] = {}
        for run in self.lab.runs:
            salts = tuple(run.variation.salts.get(key, 0) for key in self.culprits | self.breakers)
            if outcomes.setdefault(salts, outcome(run)) != outcome(run):
                return False
        return True

    def _suspects(self) -> list[str]:
        known = {*self.lab.records().keys_with("varies"), *self.lab.variation.unsteady, HASHES}
        return sorted(known - self.culprits.keys() - self.breakers.keys())

    def _known_salts(self) -> dict[str, int]:
        return {key: found.after.variation.salts[key] for key, found in self.culprits.items()}

    def _round(self, held: Salts, suspects: list[str], salt: int) -> list[Witness]:
        def first(count: int) -> Run:
            if len(self.lab.runs) >= _RUNS_WITHOUT_AGREEMENT and not self.lab.agreements():
                self.lab.repeat(self.lab.run({}))
            return self.lab.run({**held, **dict.fromkeys(suspects[:count], salt)})

        def split(low: int, high: int) -> Iterator[Witness]:
            if outcome(first(low)) == outcome(first(high)):
                return
            if high - low > 1:
                yield from split(low, (low + high) // 2)
                yield from split((low + high) // 2, high)
            elif not first(low).fault:
                yield Witness(suspects[low], first(low), first(high))

        found = []
        for witness in split(0, len(suspects)):
            (self.breakers if witness.after.fault else self.culprits)[witness.key] = witness
            found.append(witness)
        return found
