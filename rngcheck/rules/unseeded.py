"""RNG001 and RNG002 find the same faults, each in its own library's state."""

from __future__ import annotations

from collections.abc import Iterator

from rngcheck.analysis import events
from rngcheck.analysis.observations import Observations
from rngcheck.findings import Finding
from rngcheck.rules import fixes
from rngcheck.rules.wording import finding, shared_generator, short


def check_state(
    seen: Observations, code: str, state: str, seeding_helps: bool
) -> Iterator[Finding]:
    for scope, draw in seen.of(events.GlobalDraw):
        if draw.api.state != state or seen.options.seeded_globals:
            continue
        if not (seeding_helps and seen.is_seeded(state, scope, draw)):
            name, generator = short(draw.api.name), shared_generator(seen, scope, draw.held, state)
            does = "draws from" if draw.api.role == "global-draw" else "is used as"
            message = f"`{name}` {does} the global generator; use {generator}"
            remedy = f"Draw from {generator}. Any other code can shift or reseed the global one."
            fix = fixes.use_held_generator(seen, draw)
            yield finding(draw.site, code, "global-draw", message, remedy, fix=fix)
    for _, made in seen.unseeded_generators():
        if made.api.state == state:
            name = short(made.api.name)
            seed = next((held for held in made.held if held.family == "int"), None)
            if made.api.argument:
                message = f"`{name}` has no seed, so it differs on every run"
                remedy = f"Pass it `{seed.expression}`." if seed else "Pass it the run's seed."
            else:
                message = f"`{name}` cannot be seeded, so it differs on every run"
                remedy = "Keep it for secrets only. Draw anything else from a seeded generator."
            yield finding(made.stream.site, code, "generator", message, remedy)
    for _, seeding in seen.of(events.Seeding):
        family = seeding.api.state or seeding.api.name.partition(".")[0]
        if seeding.seeding == "none" and family == state:
            message = f"`{seeding.site.code}` reseeds from the operating system"
            yield finding(seeding.site, code, "generator", message, "Pass it the run's seed.")
