"""Which missing seeds RNG007 cannot show to matter. Those are left to `--strict`."""

from __future__ import annotations

from rngcheck.analysis import events
from rngcheck.analysis.estimators import is_template, is_unfitted
from rngcheck.analysis.exposure import has_unknown_base, is_benchmark, is_trial_run
from rngcheck.analysis.fallbacks import Fallback, unseeded_draws
from rngcheck.analysis.late_seeds import is_candidate, is_only_kept, is_retry, is_seeded_later
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.seeders import Seeders
from rngcheck.analysis.seeds import takes_a_seed
from rngcheck.analysis.syntax import Site, called_name, path_of, spine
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
            or self._about_state(scope, api.state)
            or self._is_seeded_by_custom(scope, api)
            or (_is_guessed(site, api) and _may_set_attribute(site, api.argument))
            or is_template(site, api.argument)
            or (self._seen.is_in_package and _may_bring_its_own(site, draw))
        )

    def _about_state(self, scope: Scope, state: str) -> bool:
        return self._seeders.in_class(state, scope) or (
            self._seen.is_in_package and self._seeders.in_reach(state)
        )

    def about_fallback(
        self, scope: Scope, omission: events.OmittedSeed, fallback: Fallback
    ) -> bool:
        """An object that falls back on a global state draws later, when that may be seeded."""
        state, cause = fallback
        if self._about_state(scope, state):
            return True
        if not self._seen.is_in_package:
            return False
        if omission.callee.name == "__init__":
            return self._seeders.in_package(state)
        return is_unfitted(cause, omission.site)

    def about_omission(self, omission: events.OmittedSeed) -> bool:
        seen, callee, site = self._seen, omission.callee, omission.site
        if is_retry(site) or _keeps_its_generator(callee, site.scope):
            return True
        if seen.is_in_package and site.scope.parent is None:
            return True  # a demo, whose variables all count as being at hand
        if callee.owner is None or callee.name != "__init__":
            return False
        if seen.is_in_package and not _draws_at_once(seen, callee):
            is_idle = is_candidate(site) or is_only_kept(seen.program, site)
            if is_idle or is_seeded_later(site) or _seeds_itself(site):
                return True
        bases = seen.resolver.library_bases(callee.owner)
        apis = [seen.catalog.api(seen.catalog.member(base.path, "seed")) for base in bases]
        return any(api and api.anywhere for api in apis) or is_template(site, omission.parameter)

    def about_zero(self, scope: Scope, falsy: events.FalsySeed) -> bool:
        seen = self._seen
        return seen.is_in_package and (
            falsy.is_fixed or (falsy.is_test and not _is_seen_to_draw(seen, scope))
        )

    def _is_seeded_by_custom(self, scope: Scope, api: Api) -> bool:
        """A torch model may hold a seed that its package sets once for the whole program."""
        seen = self._seen
        is_customary = seen.is_in_package and not takes_a_seed(scope) and seen.is_seeded_once(api)
        return is_customary and self._seeders.in_package(api.state)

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
        is_own = not api.argument and scope.has_receiver and root in scope.block.parameters[:1]
        if (_is_guessed(site, api) or is_own) and has_unknown_base(seen.resolver, scope):
            return True  # it may be the framework's own object, which the framework seeds
        is_filler = api.name.startswith("torch.rand") and is_benchmark(seen.module)
        if is_filler or is_trial_run(site):
            return True
        seeds_too_late = api.state in seen.first_seeds(scope)
        return not (scope.parent is None or seeds_too_late) and self._seeders.in_package(api.state)


def _draws_at_once(seen: Observations, constructor: Scope) -> bool:
    """No seed that an object is given later can mend what it drew while it was made."""
    return any(
        isinstance(event, events.GlobalDraw) or (isinstance(event, events.Draw) and event.is_direct)
        for event in seen.events_in(constructor)
    )


def _is_seen_to_draw(seen: Observations, scope: Scope) -> bool:
    uses = events.NewGenerator | events.Draw | AnyDraw
    return any(isinstance(event, uses) for event in seen.events_in(scope)) or any(
        unseeded_draws(seen, scope)
    )


def _is_guessed(site: Site, api: Api) -> bool:
    """Say whether only the method's name says which library the object is from."""
    imports = site.scope.module.scopes[0].block.imports
    return api.any_receiver and [*spine(site.node)][-1] not in imports


def _may_bring_its_own(site: Site, draw: AnyDraw) -> bool:
    """Say whether the object that draws may be seeded apart, or is sampled only for its shape."""
    if draw.api.name.endswith("Space.sample"):
        return any("observation" in name for name in spine(site.node))
    is_object = called_name(site.node)[:1].isupper() and draw.api.argument == "random_state"
    return (is_object and is_seeded_later(site)) or (
        bool(draw.held) and _is_guessed(site, draw.api)
    )


def _may_set_attribute(site: Site, name: str) -> bool:
    """A frozen distribution can also be seeded by `self.dist.random_state = rng`."""
    scope = site.scope
    root = [*spine(site.node)][-1]
    around = scope.owner if scope.owner and root in scope.block.parameters[:1] else scope
    return name in around.members_named


def _seeds_itself(site: Site) -> bool:
    """A constructor that leaves its base's seed out may have none, or set the attribute itself."""
    scope = site.scope
    return called_name(site.node) == "__init__" and (
        not takes_a_seed(scope) or any(map(is_seed_or_generator, scope.block.writes))
    )


def _keeps_its_generator(callee: Scope, caller: Scope) -> bool:
    """An environment's bare `reset()` goes on with its stream. `seed()` gives it a first one."""
    is_bare = callee.owner is not None and callee.name in ("reset", "seed", "set_seed")
    return is_bare and not takes_a_seed(caller)
