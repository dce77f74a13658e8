"""Naming conventions, for the places where code states its intent only through a name."""

from __future__ import annotations

import re
from functools import cache
from typing import Literal

# Numbers hash alike in every process. Text and most objects do not. "either" is for what is
# often text and often numbers, and "" for what is not known.
Hashing = Literal["fixed", "varying", "either", ""]

_SEED = re.compile(r"_*(?:[a-z0-9]+_)*?(?:seed|random_?seed)(?:_(?:val|value|num|number))?_?", re.I)
_GENERATOR = re.compile(
    r"_*(?:[a-z0-9]+_)*?(?:p?rng|random_?state|np_random|rand_?gen|random_gen(?:erator)?)_?"
    r"|_*(?:random|rnd)",
    re.I,
)
_NOT_A_VALUE = re.compile(
    r"_*(?:is|has|use|set|get|check|make|create|no|with|fix|same|n|num|max|min|log|print|save"
    r"|generate|build|init|manual|random_or|ensure|validate"
    r"|takes|omits|needs|wants|uses|should|requires?|allow|skip|text|word"
    r"|reuse|keeps?|holds|gets|sets|drops|was|can|share|force|enable|disable|reset|change|update|vary)_",
    re.I,
)
_SEEDS_EVERYTHING = re.compile(r"seed_(?:everything|all)|(?:set|fix)_(?:\w+_)?seeds?")
SEEDING_CALL = re.compile(r"seed(?:s|_everything|_all)?\(")
_OF_SEEDS = re.compile(r"seed|random_?state|reproducib|determinis", re.I)
_SPAWNED = re.compile(r"(?:.*_)?(?:ss|stream|seed_?seq(?:uence)?|bit_?gen(?:erator)?)")
_WORLD = re.compile(r"_*(?:state|world|world_state|model|env|environment|sim|simulation)")
_OWNER = re.compile(
    r".*(?:Model|Env|Environment|State|Scheduler|Schedule|Activation|World|Sim|Simulation"
    r"|Simulator|Engine|Game|Runner|Wrapper|Trainer|Optimizer|Sampler)(?:[Vv]?\d+)?"
)
_SWITCH = re.compile(r"(?<!non)(?<!non_)(?:reproducible|deterministic)", re.I)
# A bare `temp` is as likely to be a temperature.
_SCRATCH = re.compile(
    r"(?<![a-z])(?:tmp|te?mp(?:orary|_?(?:dir|file|path|name)))(?![a-z])"
    r"|gettempdir|mkdtemp|scratch|cache_?dir|stag(?:e-|ing)|backup|\.(?:bak|lock|part|temp)\b",
    re.I,
)
_SORTING = re.compile(r"_*(?:natural_|nat|safe_)?sort|ordered$")
_FITS = re.compile(r"_*(?:partial_)?fit(?:_|$)|cross_val|train$|learning_curve")
_RESEEDS = re.compile(
    r"clone_estimator|_estimator_clone|set_random_state|^set_params$|(?:make|validate)_estimator"
)
_NUMBER_NOUNS = re.compile(
    r"(?:^|_)(?:[a-z]?id|index|a?range|axes|axis|shape|size|len|length|count|number|num|int|rank"
    r"|level|depth|degree|offset|year|epoch|seed)(?:e?s)?(?:_(?:set|list))?_?\d*$"
    r"|(?:^|_)(?:idx|idc|ind|indice|ndim)s?(?:$|_)|inds$|^_*(?:n|num)_|^[ij]$",
    re.I,
)
# In the annotations of published packages, these name numbers about a quarter of the time or less.
_TEXT_NOUNS = re.compile(
    r"(?:name|key|col|column|path|file|dir|folder|url|uri|ext|extension|pattern|field|attr|attribute"
    r"|param|parameter|arg|argument|variable|option|tag|word|str|string|text|symbol|type|module"
    r"|package|import|dep|requirement|metric|agent|obj|object|local|global|version|format|identifier"
    r"|func|function|method|plugin|command|prop|header|scheme|role|operator|backend|message|rule"
    r"|resource|callback|handler|setting|dataset|title|spec|expr|expression"
    r"|(?:suffix|prefix|alias)e?|(?:dependenc|propert|director|strateg)(?:y|ie))"
    r"s?(?:_?(?:set|list))?_?\d*$",
    re.I,
)
_TEXT_OR_NUMBER_NOUNS = re.compile(
    r"(?:label|classe?|categorie|feature|split|token|char|flag|env|var|entrie|dict)"
    r"s?(?:_?(?:set|list))?_?\d*$",
    re.I,
)
_LOGGER = re.compile(r"(?:.*_)?(?:log|logger|logging|getLogger)", re.I)
# A lookup by one of these finds at most one element, whatever the order.
IDENTIFIERS = frozenset({"id", "name", "key", "pk", "uid", "uuid", "unique_id", "__name__"})
EPOCH_VARIABLE = "SOURCE_DATE_EPOCH"


@cache
def is_seed(name: str) -> bool:
    return bool(_SEED.fullmatch(name)) and not _NOT_A_VALUE.match(name)


@cache
def is_generator(name: str) -> bool:
    return bool(_GENERATOR.fullmatch(name)) and not _NOT_A_VALUE.match(name)


@cache
def is_seed_or_generator(name: str) -> bool:
    return is_seed(name) or is_generator(name)


def mentions_randomness(name: str) -> bool:
    return any(word in name.lower() for word in ("seed", "rng", "random"))


@cache
def speaks_of_seeds(name: str) -> bool:
    return bool(_OF_SEEDS.search(name))


def turns_draws_on(name: str) -> bool:
    return any(word in name for word in ("shuffle", "randomi", "stochastic"))


def seeds_everything(name: str) -> bool:
    return bool(_SEEDS_EVERYTHING.fullmatch(name))


def is_seeding_call(name: str) -> bool:
    return bool(SEEDING_CALL.search(f"{name}("))


def is_spawned(name: str) -> bool:
    return bool(_SPAWNED.fullmatch(name))


def is_world(name: str) -> bool:
    return bool(_WORLD.fullmatch(name))


def is_owner_class(name: str) -> bool:
    return bool(_OWNER.fullmatch(name))


def is_reproducibility_switch(name: str) -> bool:
    return bool(_SWITCH.search(name))


def is_path(name: str) -> bool:
    return name.endswith(("name", "path", "file", "posix", "join", "fn")) and "info" not in name


def speaks_of_scratch(code: str) -> bool:
    return bool(_SCRATCH.search(code))


def names_a_scratch_file(name: str) -> bool:
    return speaks_of_scratch(name) and name.endswith(("file", "path", "dir", "name"))


def is_file_system(name: str) -> bool:
    """These are fsspec's, whose `glob` sorts."""
    return name.rpartition("_")[2] in ("fs", "filesystem")


def is_index(name: str) -> bool:
    return name.rpartition("_")[2] in ("idx", "ind", "index")


@cache
def hashing_named(name: str) -> Hashing:
    """Judge an element, or a collection of them, by the last word of its name."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    if _NUMBER_NOUNS.search(name):
        return "fixed"
    if _TEXT_OR_NUMBER_NOUNS.search(name):
        return "either"
    return "varying" if _TEXT_NOUNS.search(name) else ""


def measures_cost(name: str) -> bool:
    return name.startswith(("perf_counter", "timeit", "profiler", "max_memory", "synchronize"))


def is_sorting(name: str) -> bool:
    return bool(_SORTING.match(name))


def is_splitter(name: str) -> bool:
    return name.endswith(("Fold", "Split"))


def is_ensemble(name: str) -> bool:
    return name == "__init__" or any(word in name for word in ("Bagging", "Boost", "Ensemble"))


def fits_an_estimator(name: str) -> bool:
    return bool(_FITS.match(name))


def reseeds_an_estimator(name: str) -> bool:
    return bool(_RESEEDS.search(name))


def is_logger(name: str) -> bool:
    return bool(_LOGGER.fullmatch(name))
