"""Where a generated program's value comes from. The first of each list is the plainest."""

from program_parts import DICT, LIST, SCALAR, SET, parts, values

SETS = values(
    "set(WORDS)",
    "frozenset(WORDS)",
    "{'ant', 'bee', 'cat', 'dog', 'eel', 'fox', 'gnu'}",
    "{*WORDS}",
    "{$w.upper() for $w in WORDS}",
    "set(WORDS) | {'yak'}",
    "set(WORDS) & set(WORDS[1:])",
    "set(WORDS) - {'ant'}",
    "set(WORDS) ^ {'ant', 'yak'}",
    "set().union(WORDS, ['yak'])",
    "set(WORDS).difference(['ant'])",
    "set(WORDS).intersection(WORDS[1:])",
    "set.union(*[{$w} for $w in WORDS])",
    "builtins.set(WORDS)",
    "set[str](WORDS)",
    "functools.reduce(operator.or_, [{$w} for $w in WORDS])",
    "functools.reduce(set.union, map(set, WORDS))",
    "dict.fromkeys(WORDS).keys() - {'ant'}",
    "dict.fromkeys(WORDS).keys() | ['yak']",
    "dict.fromkeys(WORDS).keys() & dict.fromkeys(WORDS[1:]).keys()",
    "WORDS - {'ant': 1}.keys()",
    gives=SET,
    rule="RNG006",
) + parts(
    "$y = set()\nfor $w in WORDS:\n    $y.add($w)",
    "$y = set()\n$y.update(WORDS)",
    "$y = {'yak'}\n$y.update(WORDS)",
    "$y = {'yak'}\n$y |= set(WORDS)",
    "$make = set\n$y = $make(WORDS)",
    "$d = collections.defaultdict(set)\nfor $w in WORDS:\n    $d[0].add($w)\n$y = $d[0]",
    "$d = {}\nfor $w in WORDS:\n    $d.setdefault(0, set()).add($w)\n$y = $d[0]",
    "$KNOWN = frozenset(WORDS)\n---\n$y = $KNOWN",
    "def $find() -> set[str]:\n    return set(WORDS)\n---\n$y = $find()",
    # The class is never renamed, because printing the set shows its name.
    "class Tags(set):\n    pass\n---\n$y = Tags(WORDS)",
    "class $Kinds:\n    $known = set(WORDS)\n---\n$y = $Kinds.$known",
    """
    @dataclasses.dataclass
    class $Bag:
        $held: set = dataclasses.field(default_factory=set)
    ---
    $bag = $Bag()
    $bag.$held.update(WORDS)
    $y = $bag.$held
    """,
    gives=SET,
    rule="RNG006",
)

FILLED_FROM_SETS = [
    *values("dict.fromkeys(set(WORDS))", "{$w: 1 for $w in {*WORDS}}", gives=DICT, rule="RNG006"),
    *values(
        "[$k for $k, _ in dict.fromkeys(WORDS).items() - {('ant', None)}]",
        gives=LIST,
        rule="RNG006",
    ),
]

DRAWS = [
    *values(
        "random.random()",
        "random.randrange(10**9)",
        "random.Random().random()",
        "random.Random(None).random()",
        "random.SystemRandom().random()",
        "functools.partial(random.uniform, 0, 1)()",
        gives=SCALAR,
        rule="RNG001",
    ),
    *parts(
        "$draw = random.random\n$y = $draw()",
        "$dice = random\n$y = $dice.random()",
        "$dice = random.Random(1)\n$dice.seed()\n$y = $dice.random()",
        "$seed = None\n$y = random.Random($seed).random()",
        gives=SCALAR,
        rule="RNG001",
    ),
]

CLOCKS = values(
    "time.time()",
    "time.time_ns()",
    "time.perf_counter()",
    "time.monotonic_ns()",
    "datetime.datetime.now().isoformat()",
    "datetime.datetime.today().timestamp()",
    gives=SCALAR,
    rule="RNG005",
)

ENTROPY = values(
    "uuid.uuid4().hex",
    "str(uuid.uuid4())",
    "os.urandom(8).hex()",
    "os.getpid()",
    "secrets.token_hex(8)",
    "hash('ant')",
    "hash(WORDS[0])",
    "id(object())",
    gives=SCALAR,
    rule="RNG008",
)

# Nothing that follows one of these may be flagged.
STEADY = [
    *values("list(WORDS)", "list(dict.fromkeys(WORDS))", gives=LIST),
    *values("dict.fromkeys(WORDS) | {'yak': None}", gives=DICT),
    *values("random.Random(7).random()", "uuid.uuid5(uuid.NAMESPACE_DNS, 'a').hex", gives=SCALAR),
    *parts("$dice = random.Random()\n$dice.seed(7)\n$y = $dice.random()", gives=SCALAR),
]
