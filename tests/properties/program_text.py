"""Write a recipe out as modules, plainly or under a rewrite that keeps its behaviour."""

import re
from textwrap import dedent, indent

PLAIN = "plain"
REWRITES = ("renamed", "import-as", "from-import", "extracted", "moved")

# Of one length, so that `key=len` ties. Enough of them that two orders seldom agree by chance.
_WORDS = "WORDS = ['ant', 'bee', 'cat', 'dog', 'eel', 'fox', 'gnu']"
_LIBRARY_NAME = re.compile(
    r"(?<![\w.])(builtins|collections|contextlib|copy|csv|dataclasses|datetime|functools|hashlib"
    r"|itertools|json|operator|os|random|secrets|sys|time|types|typing|uuid)\b(?:\.(\w+))?"
)
_DEFINED = re.compile(r"^(?:def |class )?(\w+)(?=[(:]| =)", re.MULTILINE)


def render(recipe, rewrite, name):
    """Return each module's text by its name. Importing `name` runs the program."""
    names = _Names(opaque=rewrite == "renamed")
    definitions, blocks = [], []
    for index, part in enumerate(recipe.parts):
        above, _, block = names.fill(dedent(part.code).strip(), index).rpartition("\n---\n")
        definitions += [above] if above else []
        blocks.append(block)
    if rewrite in ("extracted", "moved"):
        definitions.append(_extract(recipe, blocks, names))
    body = _place("\n".join(blocks), recipe.place)
    if rewrite != "moved":
        return {name: _module([*definitions, body], rewrite)}
    defined = _DEFINED.findall("\n".join(definitions))
    used = ", ".join(word for word in defined if re.search(rf"\b{word}\b", body))
    return {
        name: _module([f"from {name}_lib import {used}", body], rewrite),
        f"{name}_lib": _module(definitions, rewrite),
    }


class _Names:
    def __init__(self, opaque):
        self._opaque = opaque
        self._numbers = {}

    def fill(self, code, index):
        return re.sub(r"\$(\w+)", lambda match: self._name(match[1], index), code)

    def _name(self, word, index):
        name = {"x": f"value{index - 1}", "y": f"value{index}"}.get(word, f"{word}{index}")
        if not self._opaque:
            return name
        # A leading underscore stays: it says whether a function is public.
        return f"{'_' * name.startswith('_')}q{self._numbers.setdefault(name, len(self._numbers))}"


def _extract(recipe, blocks, names):
    """Replace the helper's blocks with a call, and return its definition."""
    start = recipe.helper.index(True)
    stop = start + sum(recipe.helper)
    call = f"_helper({names.fill('$x', start) if start else ''})"
    lines = blocks[start:stop]
    if stop < len(blocks):
        result = names.fill("$y", stop - 1)
        lines.append(f"return {result}")
        blocks[start:stop] = [f"{result} = {call}"]
    else:
        blocks[start:stop] = [call]
    return f"def {call}:\n" + indent("\n".join(lines), "    ")


def _place(body, place):
    if place == "function":
        return f"def main():\n{indent(body, '    ')}\n\nmain()"
    if place == "method":
        return f"class Job:\n    def run(self):\n{indent(body, ' ' * 8)}\n\nJob().run()"
    return body


def _module(sections, rewrite):
    imports = {}

    def spell(match):
        module, member = match.groups()
        if rewrite == "from-import" and member:
            alias = f"{module[:3]}_{member}"
            imports[f"from {module} import {member} as {alias}"] = None
            return alias
        alias = f"{module[::-1]}_" if rewrite == "import-as" else module
        imports[f"import {module}" + f" as {alias}" * (alias != module)] = None
        return f"{alias}.{member}" if member else alias

    text = _LIBRARY_NAME.sub(spell, "\n\n".join(sections))
    head = [*imports, *[_WORDS] * ("WORDS" in text)]
    return "\n\n".join(filter(None, ["\n".join(head), text])) + "\n"
