"""What happens to a generated program's value between its source and its ending."""

from program_parts import (
    COLLECTION,
    DICT,
    FORGETS,
    ITERATOR,
    LIST,
    PUBLISHES,
    REUSABLE,
    SET,
    SHOWS,
    SORTS,
    parts,
    values,
)

CONTAINERS = parts(
    "$y = $x",
    "$y = ($z := $x)",
    "$y = typing.cast(object, $x)",
    "$y, $z = $x, 0",
    "$pair = (0, $x)\n$y = $pair[1]",
    "$pair = ($x, 0)\n$y, $z = $pair",
    "$box = [$x]\n$y = $box[0]",
    "$box = []\n$box.append($x)\n$y = $box.pop()",
    "$box = {'k': $x}\n$y = $box['k']",
    "$box = dict(k=$x)\n$y = $box.get('k')",
    "$box = {}\n$box['k'] = $x\n$y = $box['k']",
    "$box = {'k': [$x]}\n$y = $box['k'][0]",
    "for $z in [$x]:\n    $y = $z",
    "for $k, $z in {'k': $x}.items():\n    $y = $z",
)

BRANCHES = parts(
    "$y = $x if len(WORDS) > 2 else None",
    "$y = $x or None",
    "if len(WORDS) < 2:\n    $y = []\nelse:\n    $y = $x",
    "$y = $x\nif len(WORDS) < 2:\n    $y = sorted($y)",
    "try:\n    $y = $x\nexcept ValueError:\n    $y = []",
    "try:\n    $y = int('z')\nexcept ValueError:\n    $y = $x",
    "$y = None\nwhile $y is None:\n    $y = $x",
    "with contextlib.suppress(KeyError):\n    $y = $x",
    "match len(WORDS):\n    case 0:\n        $y = []\n    case _:\n        $y = $x",
)

CALLS = parts(
    "def $_same($a):\n    return $a\n---\n$y = $_same($x)",
    "def $_same($b=0, *, $a=None):\n    return $a\n---\n$y = $_same($a=$x)",
    "def $_first(*$a):\n    return $a[0]\n---\n$y = $_first($x)",
    "def $_both($a):\n    return 0, $a\n---\n$z, $y = $_both($x)",
    "def $_down($a, $n):\n    return $_down($a, $n - 1) if $n else $a\n---\n$y = $_down($x, 2)",
    "def $_inner():\n    return $x\n$y = $_inner()",
    "$_get = lambda: $x\n$y = $_get()",
    "$y = (lambda $a: $a)($x)",
    """
    def $_close($a):
        def $_inner():
            return $a
        return $_inner
    ---
    $y = $_close($x)()
    """,
) + parts("def $same($a):\n    return $a\n---\n$y = $same($x)", effect=PUBLISHES)

_HOLDER = "class $Box:\n    def __init__(self, $a):\n        self.$held = $a\n"
OBJECTS = parts(
    _HOLDER + "---\n$y = $Box($x).$held",
    _HOLDER + "    def $get(self):\n        return self.$held\n---\n$y = $Box($x).$get()",
    _HOLDER + "    @property\n    def $view(self):\n        return self.$held\n"
    "---\n$box = $Box($x)\n$y = $box.$view",
    _HOLDER + "class $Sub($Box):\n    def $get(self):\n        return self.$held\n"
    "---\n$y = $Sub($x).$get()",
    _HOLDER + "class $Sub($Box):\n    def __init__(self, $b):\n        super().__init__($b)\n"
    "---\n$y = $Sub($x).$held",
    "class $Box:\n    pass\n---\n$box = $Box()\n$box.$held = $x\n$y = $box.$held",
    "class $Box:\n    def $put(self, $a):\n        self.$held = $a\n"
    "---\n$box = $Box()\n$box.$put($x)\n$y = $box.$held",
    "class $Box:\n    @staticmethod\n    def $same($a):\n        return $a\n"
    "---\n$y = $Box.$same($x)",
    "@dataclasses.dataclass\nclass $Row:\n    $held: object\n---\n$y = $Row($x).$held",
    "@dataclasses.dataclass\nclass $Row:\n    $held: object\n"
    "@dataclasses.dataclass\nclass $Sub($Row):\n    $n: int = 0\n---\n$y = $Sub($held=$x).$held",
    "class $Row(typing.NamedTuple):\n    $held: object\n---\n$y = $Row($x).$held",
    "$y = types.SimpleNamespace($held=$x).$held",
    effect=PUBLISHES,
)

WRAPPERS = [
    *values(
        "list($x)",
        "[*$x]",
        "list(tuple($x))",
        "[$w + 's' for $w in $x]",
        "[$w for $w in $x if $w != 'bee']",
        "[$w for $i, $w in enumerate($x)]",
        "list($x)[::-1]",
        "['hen', *$x]",
        "list($x) + []",
        "list(collections.deque($x))",
        takes=COLLECTION,
        gives=LIST,
    ),
    *parts(
        "$y = []\nfor $w in $x:\n    $y.append($w)",
        "$y = []\n$y.extend($x)",
        "$y = []\n$y += $x",
        "[*$y] = $x",
        "def $_listed($a):\n    return list($a)\n---\n$y = $_listed($x)",
        "def $_fill($a, $out):\n    $out.extend($a)\n---\n$y = []\n$_fill($x, $y)",
        takes=COLLECTION,
        gives=LIST,
    ),
    *values(
        "iter($x)",
        "map(str.upper, $x)",
        "filter(None, $x)",
        "($w for $w in $x)",
        "reversed(list($x))",
        "itertools.chain($x, [])",
        "itertools.chain.from_iterable([$x])",
        "($w for $w, $z in zip($x, itertools.repeat(0)))",
        takes=COLLECTION,
        gives=ITERATOR,
    ),
    *parts(
        "def $_each($a):\n    yield from $a\n---\n$y = $_each($x)",
        "def $_each($a):\n    for $w in $a:\n        yield $w\n---\n$y = $_each($x)",
        takes=COLLECTION,
        gives=ITERATOR,
    ),
    *parts(
        "$y = dict.fromkeys($x)",
        "$y = {$w: len($w) for $w in $x}",
        "$y = dict(($w, 0) for $w in $x)",
        "$y = collections.Counter(iter($x))",
        "$y = {}\nfor $w in $x:\n    $y[$w] = 0",
        takes=COLLECTION,
        gives=DICT,
    ),
    *values("copy.copy($x)", "copy.deepcopy($x)", "$x.copy()", takes=REUSABLE),
    *values("list($x.keys())", "[$k for $k, $v in $x.items()]", takes=(DICT,), gives=LIST),
    *values("{**$x}", "dict($x)", takes=(DICT,)),
    *values("set($x)", "{$w for $w in $x}", takes=COLLECTION, gives=SET, effect=FORGETS),
    # These put the order into the elements, where no later sort can take it out.
    *values(
        "[$w + str($i) for $i, $w in enumerate($x)]",
        "[$w + $z for $w, $z in zip($x, WORDS)]",
        "list($x)[:3]",
        "list(itertools.islice($x, 3))",
        "sorted($x, key=len)",
        takes=COLLECTION,
        gives=LIST,
        effect=SHOWS,
    ),
]

SORTINGS = parts(
    "$y = sorted($x)",
    "$y = sorted($x, reverse=True)",
    "$y = sorted($w for $w in $x)",
    "$y = list($x)\n$y.sort()",
    "$y = []\nfor $w in $x:\n    $y.append($w)\n$y.sort()",
    "def $tidy($a):\n    return sorted($a)\n---\n$y = $tidy($x)",
    "def $_tidy($a):\n    $a.sort()\n---\n$y = list($x)\n$_tidy($y)",
    takes=COLLECTION,
    gives=LIST,
    effect=SORTS,
) + parts(
    "$y = $x\nif isinstance($y, (set, frozenset)):\n    $y = sorted($y)",
    takes=(SET,),
    gives=LIST,
    effect=SORTS,
)
