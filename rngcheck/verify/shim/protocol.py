"""What rngcheck tells a run, and what the run reports back. Both sides import this."""

from __future__ import annotations

from typing import Literal, TypedDict

PLAN_VARIABLE = "RNGCHECK_PLAN"  # the path of a Plan, as JSON
RECORDS_VARIABLE = "RNGCHECK_RECORDS"  # the folder that the run's processes write to
PROBES = "__rngcheck__"  # the built-in through which instrumented code reaches the shim
NOTES_SUFFIX = ".notes"  # lines of JSON: [site key or "", Fact, detail]
TAPE_SUFFIX = ".tape"  # one site's clock readings, in nanoseconds

# A site's salt says how it varies. 0 is the baseline, and larger salts are arbitrary.
REVERSED = 1  # orders reversed, the date over a year on, a low first draw
FORWARD = 2  # orders sorted, a high first draw

HASHES = "hashes"  # the key that stands for the hash seed and for objects' addresses

# real: only watch. stress: the same, with one salt applied to orders, dates and first draws.
# pinned: every source follows from its site's salt.
Mode = Literal["real", "stress", "pinned"]

# What becomes of a value whose order is varied: it is only iterated, or handed on as it is, or
# handed to code that may also walk the sets inside it.
Use = Literal["walked", "passed", "opened"]

Source = Literal["seed", "draw", "private-draw", "bytes", "clock", "order", "listing", "identity"]

# The sources that a finding of each kind answers for, while its call is running.
ANSWERS_FOR: dict[str, tuple[Source, ...]] = {
    "global-draw": ("draw",),
    "generator": ("seed", "bytes"),
    "step-draw": ("draw", "private-draw"),
    "library-draw": ("seed", "draw", "bytes"),
    "omitted-seed": ("seed", "draw"),
    "unused-seed": ("seed", "draw"),
    "falsy-seed": ("seed", "draw"),
    "clock": ("clock",),
    "stamp": ("clock",),
    "entropy": ("bytes", "seed", "draw", "clock", "identity"),
    "secret": ("bytes",),
    "order": ("order", "listing"),
    "pick": ("order",),
}

Fact = Literal[
    # About a process.
    "started",
    "unwatched-python",  # it started a Python that will not load the shim
    "pytest",
    "crash",
    "step-error",
    "wrote",  # detail: a path under the watched folders
    "saved",  # detail: a path outside them, its copy (null if it is new), its mode and mtime
    "read",  # detail: a file with sites
    # About a site.
    "placed",
    "unplaced",  # detail: why
    "reached",
    "drew",  # the helper's draw ran under this call
    "drew-elsewhere",
    "lost",  # a seed of 0 was taken for none
    "varies",  # detail: the Source, and the library whose state it is
    "seeded",
    "stable",
    "secret",
    "walked",  # detail: checksums of the contents and of their order, and whether it is a set
    "fell-back",  # detail: a checksum of the value that replaced a seed of 0
    "address-hashed",  # detail: a class
]


class SitePlan(TypedDict):
    key: str
    kind: str
    span: list[int]  # as in a finding
    role: str  # "site"; or for a step() that draws in a helper, "caller" and "callee"


class Plan(TypedDict):
    mode: Mode
    nonce: str  # keeps pinned entropy unguessable from outside the run root
    hash_seed: str  # if the process has another, the user fixed it
    stress: int  # the salt of a stress run
    salts: dict[str, int]
    files: dict[str, list[SitePlan]]
    project: list[str]  # folders whose code is the user's
    watched: list[str]  # paths that rngcheck itself saves and restores
    step_methods: list[str]
    apis: dict[str, list[str]]  # the catalog's names, by role
    defaults_to_now: dict[str, int]  # functions of `time`, and where each takes the time
    wide: bool  # also probe sets and identities that no rule flagged
    classes: list[str]  # those to give counter hashes
    unsteady: list[str]  # sites whose value differed between plain runs
    tapes: list[tuple[str, int]]  # each soak run's records folder, and its clock at the start
    pin_secrets: bool


def unflagged_key(source: Source, path: str, line: int) -> str:
    return f"{source}@{line}@{path}"


def clock_shift(stress: int) -> int:
    """Return nanoseconds that change every field of a date, the weekday included."""
    days, seconds = {REVERSED: (400, 26_017), FORWARD: (585, 58_111)}.get(stress, (0, 0))
    return (days * 86_400 + seconds) * 10**9
