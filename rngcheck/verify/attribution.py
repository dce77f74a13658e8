"""From a soak that diverged to the sites that are proved to cause it."""

from __future__ import annotations

from dataclasses import dataclass, field

from rngcheck.verify.corroborate import Standing, corroborate
from rngcheck.verify.records import Records
from rngcheck.verify.runner import Variation
from rngcheck.verify.search import Lab, Search, SearchEnded, Unrepeatable, Witness
from rngcheck.verify.shim.protocol import HASHES
from rngcheck.verify.soak import Soak

_SURVEYS = 2  # only a comparison shows which orders change by themselves


@dataclass
class Attribution:
    records: Records
    confirmed: dict[str, Witness] = field(default_factory=dict)
    standings: dict[str, Standing] = field(default_factory=dict)
    breakers: dict[str, Witness] = field(default_factory=dict)
    tried: set[str] = field(default_factory=set)
    doubt: str = ""  # why a site that is not confirmed cannot be cleared
    unrepeatable: bool = False


def attribute(soak: Soak) -> Attribution:
    """Try the flagged sites. If something else varies too, probe every walk of a set as well."""
    narrow = _attribute(Lab(soak))
    is_complete = not narrow.unrepeatable and HASHES not in narrow.confirmed
    if is_complete or soak.halted or soak.runner.searches_left() < _SURVEYS:
        return narrow
    survey = [soak.runner.run("search", Variation(wide=True)) for _ in range(_SURVEYS)]
    if any(run.fault for run in survey):
        return narrow
    wide = _attribute(Lab(soak, survey))
    return narrow if wide.doubt and not wide.confirmed else wide


def _attribute(lab: Lab) -> Attribution:
    search = Search(lab)
    result = Attribution(Records(), breakers=search.breakers, tried=search.tried)
    try:
        search.run()
        for key, witness in search.culprits.items():
            result.standings[key] = corroborate(lab, witness)
        proved = [w for w in search.culprits.values() if result.standings[w.key] == "corroborated"]
        search.rule_out_chance(proved)
        result.confirmed = {witness.key: witness for witness in proved}
    except SearchEnded as end:
        result.doubt, result.unrepeatable = str(end), isinstance(end, Unrepeatable)
    result.records = lab.records()
    return result
