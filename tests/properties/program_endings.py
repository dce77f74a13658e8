"""How a generated program prints its value. The first of each list is the plainest."""

from program_parts import COLLECTION, DICT, FORGETS, LIST, REUSABLE, SCALAR, SET, SHOWS, parts

OUTPUTS = [
    *parts(
        "print($x)",
        "print(f'got {$x}')",
        "print('got {}'.format($x))",
        "print('got %s' % ($x,))",
        "sys.stdout.write(str($x))",
        "print({'k': $x})",
        "print(hashlib.sha256(repr($x).encode()).hexdigest())",
        "def $show($a):\n    print($a)\n---\n$show($x)",
        takes=(*REUSABLE, SCALAR),
        effect=SHOWS,
    ),
    *parts(
        "print(*$x)",
        "print(','.join($x))",
        "print(json.dumps(list($x)))",
        "print(next(iter($x)))",
        "print(list($x)[0])",
        "print(max($x, key=len))",
        "print(random.Random(1).choice(list($x)))",
        "sys.stdout.writelines($x)",
        "csv.writer(sys.stdout).writerow($x)",
        "for $w in $x:\n    print($w)",
        "for $w in $x:\n    if $w:\n        break\nprint($w)",
        "for $w in $x:\n    $last = $w\nprint($last)",
        "$text = ''\nfor $w in $x:\n    $text += $w\nprint($text)",
        "$first, *$rest = $x\nprint($first)",
        "$dice = random.Random(1)\nprint(sorted(($w, $dice.random()) for $w in $x))",
        "$h = hashlib.md5()\nfor $w in $x:\n    $h.update($w.encode())\nprint($h.hexdigest())",
        "def $show($a):\n    for $w in $a:\n        print($w)\n---\n$show($x)",
        "def $_find($a):\n    for $w in $a:\n        if $w:\n            return $w\n"
        "---\nprint($_find($x))",
        takes=COLLECTION,
        effect=SHOWS,
    ),
    *parts("print(set($x).pop())", takes=(SET,), effect=SHOWS),
    *parts("print($x.pop())", takes=(LIST,), effect=SHOWS),
    *parts("print($x.popitem())", takes=(DICT,), effect=SHOWS),
    *parts("print(json.dumps($x))", takes=(LIST, DICT, SCALAR), effect=SHOWS),
    *parts("print(random.Random($x).random())", takes=(SCALAR,), effect=SHOWS),
]

REDUCTIONS = [
    *parts(
        "print(min($x))",
        "print(max($x))",
        "print('ant' in $x)",
        "print(len(list($x)))",
        "print(sum(len($w) for $w in $x))",
        "print(any($w < 'c' for $w in $x))",
        "print(all(map(str.isalpha, $x)))",
        "print(set($x) == set(WORDS))",
        "$n = 0\nfor $w in $x:\n    $n += 1\nprint($n)",
        "$seen = set()\nfor $w in $x:\n    $seen.add($w)\nprint(len($seen))",
        "$sizes = {$w: len($w) for $w in $x}\nprint($sizes.get('ant'))",
        "def $has($a):\n    for $w in $a:\n        if $w == 'ant':\n            return True\n"
        "    return False\n---\nprint($has($x))",
        takes=COLLECTION,
        effect=FORGETS,
    ),
    *parts("print(len($x))", "print(bool($x))", takes=REUSABLE, effect=FORGETS),
    *parts("print(json.dumps($x, sort_keys=True))", takes=(DICT,), effect=FORGETS),
]
