"""Which missing seeds RNG007 cannot show to matter. Those are left to `--strict`."""

from __future__ import annotations

from rngcheck.analysis import events
from rngcheck.analysis.estimators import is_template
from rngcheck.analysis.exposure import has_unknown_base, is_benchmark, is_trial_run
from rngcheck.analysis.fallbacks import unseeded_draws
from rngcheck.analysis.late_seeds import is_candidate, is_retry, is_seeded_later
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.seeders import Seeders
from rngcheck.analysis.syntax import Site, path_of, spine
from rngcheck.analysis.vocabulary import is_seed_or_generator
from rngcheck.catalog.schema import Api
from rngcheck.project.modules import Scope

AnyDraw = events.GlobalDraw | events.LibraryDraw


class Doubts:
    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self._seeders = Seeders(seen)

    def about_draw(self, scope: Scope, draw: AnyDraw) -> bool:
        api, site = draw.api, draw.site
        return (
            (not draw.held and self._is_left_to_others(scope, site, api))
            or self.about_state(scope, api.state)
            or (api.any_receiver and _may_set_attribute(site, api.argument))
            or is_template(site, api.argument)
        )

    def about_state(self, scope: Scope, state: str) -> bool:
        return self._seeders.in_class(state, scope) or (
            self._seen.is_in_package and self._seeders.in_reach(state)
        )

    def about_omission(self, omission: events.OmittedSeed) -> bool:
        seen, callee, site = self._seen, omission.callee, omission.site
        if is_retry(site) or _keeps_its_generator(callee, site.scope):
            return True
        if callee.owner is None or callee.name != "__init__":
            return False
        if seen.is_in_package and (is_seeded_later(site) or is_candidate(site)):
            return True
        bases = seen.resolver.library_bases(callee.owner)
        apis = [seen.catalog.api(seen.catalog.member(base.path, "seed")) for base in bases]
        return any(api and api.anywhere for api in apis) or is_template(site, omission.parameter)

    def about_zero(self, scope: Scope, falsy: events.FalsySeed) -> bool:
        if not self._seen.is_in_package:
            return False
        return falsy.is_fixed or (falsy.is_test and not is_seen_to_draw(self._seen, scope))

    def _is_left_to_others(self, scope: Scope, site: Site, api: Api) -> bool:
        """Say whether a draw with no seed at hand may be seeded elsewhere, or need no seed."""
        seen = self._seen
        if seen.is_left_to_the_program(api):
            return True
        if not seen.is_in_package:
            return False
        root = [*spine(site.node)][-1]
        receiver = path_of(getattr(getattr(site.node, "func", None), "value", None))
        if not api.argument and receiver in scope.block.parameters[scope.has_receiver :]:
            return True  # an object with a generator of its own is for its giver to seed
        is_guessed = api.any_receiver and root not in seen.module.scopes[0].block.imports
        is_own = not api.argument and scope.has_receiver and root in scope.block.parameters[:1]
        if (is_guessed or is_own) and has_unknown_base(seen.resolver, scope):
            return True  # it may be the framework's own object, which the framework seeds
        is_filler = api.name.startswith("torch.rand") and is_benchmark(seen.module)
        return is_filler or self._seeders.in_package(api.state) or is_trial_run(site)


def is_seen_to_draw(seen: Observations, scope: Scope) -> bool:
    uses = events.NewGenerator | events.Draw | AnyDraw
    return any(isinstance(event, uses) for event in seen.events_in(scope)) or any(
        unseeded_draws(seen, scope)
    )


def _may_set_attribute(site: Site, name: str) -> bool:
    """A frozen distribution can also be seeded by `self.dist.random_state = rng`."""
    scope = site.scope
    root = [*spine(site.node)][-1]
    around = scope.owner if scope.owner and root in scope.block.parameters[:1] else scope
    return root not in scope.module.scopes[0].block.imports and name in around.members_named


def _keeps_its_generator(callee: Scope, caller: Scope) -> bool:
    """An environment's bare `reset()` goes on with its stream. `seed()` gives it a first one."""
    is_bare = callee.name == "reset" or (callee.name, caller.name) == ("seed", "__init__")
    return is_bare and not any(map(is_seed_or_generator, caller.block.parameters))
