"""Choose a program's parts, say whether it has to pass, and propose smaller ones."""

from typing import NamedTuple

import program_sources as sources
import program_steps as steps
from program_endings import OUTPUTS, REDUCTIONS
from program_parts import FORGETS, PUBLISHES, SCALAR, SET, SHOWS, SORTS

# A list that is named twice is chosen twice as often.
SOURCES = [sources.SETS] * 9 + [
    sources.FILLED_FROM_SETS,
    sources.DRAWS,
    sources.CLOCKS,
    sources.ENTROPY,
    sources.STEADY,
]
STEPS = [steps.WRAPPERS] * 2 + [steps.CONTAINERS, steps.BRANCHES, steps.CALLS, steps.OBJECTS]
STEPS += [steps.SORTINGS]
ENDINGS = [OUTPUTS, OUTPUTS, REDUCTIONS]
PLACES = ("function", "method", "module")
MOST_STEPS = 4


class Recipe(NamedTuple):
    parts: tuple
    place: str
    helper: tuple  # for each part, whether it goes into the helper when one is extracted

    @property
    def rule(self):
        return self.parts[0].rule

    @property
    def fits(self):
        shape = self.parts[0].gives
        for part in self.parts[1:]:
            if shape not in part.takes:
                return False
            shape = part.gives or shape
        return True

    @property
    def must_pass(self):
        """Whether the rules promise silence. Between this and varying output, either is right."""
        shape = self.parts[0].gives
        if shape == SCALAR:
            return self.rule is None
        unordered = self.rule is not None
        for part in self.parts[1:]:
            seen = part.effect == SHOWS or (part.effect == PUBLISHES and shape != SET)
            if unordered and seen:
                return False
            shape = part.gives or shape
            if part.effect in (SORTS, FORGETS):
                unordered = shape == SET
        return True


def generate(rng):
    chosen = [rng.choice(rng.choice(SOURCES))]
    shape = chosen[0].gives
    for groups in [STEPS] * rng.randint(0, MOST_STEPS) + [ENDINGS]:
        fitting = [[part for part in group if shape in part.takes] for group in groups]
        chosen.append(rng.choice(rng.choice([group for group in fitting if group])))
        shape = chosen[-1].gives or shape
    start, stop = sorted(rng.sample(range(len(chosen) + 1), 2))
    helper = tuple(start <= index < stop for index in range(len(chosen)))
    return Recipe(tuple(chosen), rng.choice(PLACES), helper)


def smaller(recipe):
    """Recipes with a step less or a plainer part, the boldest first."""
    parts, place, _ = recipe
    found = [
        _without(recipe, start, start + size)
        for size in range(len(parts) - 2, 0, -1)
        for start in range(1, len(parts) - size)
    ]
    if place != PLACES[0]:
        found.append(recipe._replace(place=PLACES[0]))
    for index, part in enumerate(parts):
        for plainer in _plainer(part):
            found.append(recipe._replace(parts=(*parts[:index], plainer, *parts[index + 1 :])))
    return [candidate for candidate in found if candidate.fits]


def _without(recipe, start, stop):
    parts, place, helper = recipe
    helper = helper[:start] + helper[stop:]
    if not any(helper):
        helper = (*helper[:-1], True)
    return Recipe(parts[:start] + parts[stop:], place, helper)


def _plainer(part):
    """The first part of each sort that comes before this one in its list."""
    group = next(group for group in SOURCES + STEPS + ENDINGS if part in group)
    firsts = {}
    for other in group[: group.index(part)]:
        firsts.setdefault((other.takes, other.gives, other.effect), other)
    return list(firsts.values())
