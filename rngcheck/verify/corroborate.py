"""Check that a change which the search made is one that an honest run could make."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import islice
from typing import Literal

from rngcheck.verify.frames import Position
from rngcheck.verify.records import Records
from rngcheck.verify.runner import Run
from rngcheck.verify.search import Lab, Witness
from rngcheck.verify.shim.protocol import FORWARD, HASHES, REVERSED

Standing = Literal["corroborated", "cancels", "unseen"]

_WORD = re.compile(r"[\w.]+|\S")
_FRAMES_READ = 200
_WORDS_ALIGNED = 500


def corroborate(lab: Lab, witness: Witness) -> Standing:
    """`cancels`: its peers undo the change. `unseen`: no soak run changed those frames."""
    if not _survives_peers(lab, witness):
        return "cancels"
    changed = _changed_frames(witness.before, witness.after)
    while lab.soak.differing.isdisjoint(changed):
        if not lab.soak.stress():
            return "unseen"
    return "corroborated"


def _survives_peers(lab: Lab, witness: Witness) -> bool:
    """Clocks move together, and so do walks of one set: `time() - start < limit` never varies."""
    family = _family(lab.records(), witness.key)
    if len(family) < 2:
        return True
    changed = _changed_words(witness.before, witness.after)
    context = {k: salt for k, salt in witness.before.variation.salts.items() if k not in family}
    own_salt = witness.after.variation.salts[witness.key]
    trials = [({}, own_salt), *((context, s) for s in (own_salt, REVERSED, FORWARD, FORWARD + 1))]
    for others, salt in trials:
        still, moved = lab.run(others), lab.run({**others, **dict.fromkeys(family, salt)})
        if not (still.fault or moved.fault) and changed & _changed_words(still, moved):
            return True
    return False


def _family(records: Records, key: str) -> list[str]:
    def ties(other: str) -> set[object]:
        sources = {source for source, _ in records.details(other, "varies")}
        walked = {contents for contents, _, _ in records.details(other, "walked")}
        return sources & {"clock", "identity"} | walked

    own = ties(key) if key != HASHES else set()
    keys = {*records.keys_with("varies"), *records.keys_with("walked")}
    return [other for other in sorted(keys) if own & ties(other)]


def _changed_frames(before: Run, after: Run) -> list[Position]:
    return [difference.position for difference in before.output.differences(after.output)]


def _changed_words(before: Run, after: Run) -> set[tuple[Position, int]]:
    """One frame may hold both a timestamp and the result of a deadline check."""
    differences = islice(before.output.differences(after.output), _FRAMES_READ)
    positions = [difference.position for difference in differences]
    old, new = before.output.read(positions), after.output.read(positions)
    changed: set[tuple[Position, int]] = set()
    for position in positions:
        ours, theirs = (
            _WORD.findall(f[position].text) if position in f else [] for f in (old, new)
        )
        changed.update((position, index) for index in _changed_indices(ours, theirs) or [0])
    return changed


def _changed_indices(ours: list[str], theirs: list[str]) -> list[int]:
    if len(ours) == len(theirs) or len(ours) > _WORDS_ALIGNED:
        return [index for index, word in enumerate(ours) if theirs[index : index + 1] != [word]]
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return [
        i
        for tag, low, high, _, _ in edits
        if tag != "equal"
        for i in range(low, max(high, low + 1))
    ]
