"""Modules, their scopes, and which file an import means."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property

from rngcheck.errors import SourceError
from rngcheck.options import AnalysisOptions
from rngcheck.project.files import Files
from rngcheck.project.outline import Block
from rngcheck.project.reliance import remembered

_INIT = "__init__.py"


class Scope:
    """A block of a module: the unit that is parsed, analysed and summarised."""

    def __init__(self, module: Module, block: Block, parent: Scope | None, index: int) -> None:
        self.module = module
        self.index = index
        self.block = block
        self.parent = parent
        self.name = block.name
        self.is_class = block.kind == "class"
        self.is_function = block.kind == "function"
        self.owner = parent if self.is_function and parent and parent.is_class else None
        self.children: dict[str, list[Scope]] = {}

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(self.block.binds)

    @cached_property
    def writers(self) -> dict[str, list[Scope]]:
        """Each variable of this module or class, with the scopes that assign or fill it."""
        found = {name: [self] for name in self.block.binds}
        if self.is_class:
            methods = [child for same in self.children.values() for child in same]
            written = [(method, method.block.writes) for method in methods]
        else:
            written = [(scope, scope.block.globals) for scope in self.module.scopes[1:]]
        for scope, names in written:
            for name in names:
                found.setdefault(name, []).append(scope)
        return found

    @cached_property
    def members_named(self) -> frozenset[str]:
        """The attributes that its code names, and the code of the scopes inside it."""
        inner = [child.members_named for same in self.children.values() for child in same]
        return frozenset(self.block.own).union(self.block.attributes, *inner)

    @property
    def qualified_name(self) -> str:
        outer = self.parent.qualified_name if self.parent else ""
        return f"{outer}.{self.name}" if outer else self.name

    @property
    def has_receiver(self) -> bool:
        return bool(self.owner) and "staticmethod" not in self.block.decorators

    @property
    def is_property(self) -> bool:
        return any(name.endswith(("property", "lazyval")) for name in self.block.decorators)

    @property
    def is_private(self) -> bool:
        """A name such as `_repr_html_` is a protocol's, and other code calls it."""
        return self.name.startswith("_") and not self.name.endswith("_")


class Module:
    """A Python file, or a namespace package, whose path is that of its absent `__init__.py`."""

    def __init__(self, path: str, files: Files) -> None:
        self.path = path
        self.folder, name = os.path.split(path)
        self.is_package = name == _INIT
        self.error: str | None = None
        self._files = files

    @cached_property
    def scopes(self) -> list[Scope]:
        """The module's own scope comes first. A file that cannot be read defines nothing."""
        try:
            blocks = self._files.outline(self.path)
        except SourceError as error:
            self.error = str(error)
            blocks = self._files.EMPTY
        scopes: list[Scope] = []
        for block in blocks:
            parent = scopes[block.parent] if scopes else None
            scopes.append(Scope(self, block, parent, len(scopes)))
            if parent and {"overload", "setter", "deleter"}.isdisjoint(block.decorators):
                parent.children.setdefault(block.name, []).append(scopes[-1])
            elif parent and block.writes:
                parent.children.setdefault(f"{block.name}=", []).append(scopes[-1])
        return scopes

    @cached_property
    def packages(self) -> tuple[str, ...]:
        """The top-level names that it imports, anywhere."""
        targets = [t for s in self.scopes for same in s.block.imports.values() for t in same]
        return tuple({name.partition(".")[0]: None for level, name, _ in targets if not level})

    def matches(self, pattern: re.Pattern[str]) -> bool:
        """Search the text, which costs far less than an outline."""
        try:
            return bool(pattern.search(self._files.text(self.path)))
        except SourceError:
            return False

    @cached_property
    def lines(self) -> list[str]:
        return self._files.text(self.path).split("\n")


class Modules:
    """Finds modules. Whoever is given one rests on its file."""

    def __init__(
        self, files: Files, options: AnalysisOptions, is_library: Callable[[str], bool]
    ) -> None:
        self.files = files
        self.reliance = files.reliance
        self._options = options
        self._is_library = is_library
        self._modules: dict[str, Module] = {}

    def at(self, path: str) -> Module:
        self.files.rest_on(path)
        if path not in self._modules:
            self._modules[path] = Module(path, self.files)
        return self._modules[path]

    def dotted_name(self, module: Module) -> str:
        relative = os.path.relpath(os.path.splitext(module.path)[0], self._package_root(module))
        return relative.replace(os.sep, ".").removesuffix(".__init__")

    def imported(self, importer: Module, level: int, dotted: str) -> Module | None:
        """Return the project's module that an import names, or None for a library's."""
        names = dotted.split(".") if dotted else []
        found: Module | None
        if level:
            folder = os.path.normpath(os.path.join(importer.folder, *[os.pardir] * (level - 1)))
            found = self.at(os.path.join(folder, _INIT))
            self.files.exists(found.path)
        else:
            found = self._top_level(importer, names.pop(0))
        for name in names:
            found = found and self.submodule(found, name)
        return found

    def top_package(self, module: Module) -> Module:
        name = self.dotted_name(module).partition(".")[0]
        return self.at(os.path.join(self._package_root(module), name, _INIT))

    def within(self, package: Module) -> Iterator[Module]:
        """Yield the modules of a package and of its subpackages, without their tests."""
        for name in self.files.entries(package.folder):
            path = os.path.join(package.folder, name)
            if is_for_tests(name):
                continue
            if name.endswith(".py") and os.path.isfile(path):
                yield self.at(path)
            elif name.isidentifier() and name != "__pycache__" and _is_real_folder(path):
                yield from self.within(self.at(os.path.join(path, _INIT)))

    @remembered
    def submodule(self, package: Module, name: str) -> Module | None:
        return self._search([package.folder], name) if package.is_package else None

    @remembered
    def _top_level(self, importer: Module, name: str) -> Module | None:
        root = self._options.root
        if name in sys.stdlib_module_names:
            # Only a script's neighbour at the top of the project really hides the library's.
            if importer.folder != root or name in sys.builtin_module_names:
                return None
            found = self._search([root], name, namespaces=False)
            return None if found is importer else found
        own_root = self._package_root(importer)
        ancestors = _ancestors(importer.folder)
        if self._is_library(name):
            inside = os.path.join(own_root, name) in ancestors
            return self._search([own_root], name, namespaces=False) if inside else None
        folders = [own_root, *self._options.src, os.path.join(root, "src"), root]
        folders += [os.path.dirname(a) for a in ancestors if os.path.basename(a) == name]
        folders += [folder for folder in _ancestors(own_root) if folder.startswith(root + os.sep)]
        return self._search(list(dict.fromkeys(folders)), name)

    def _search(self, folders: list[str], name: str, namespaces: bool = True) -> Module | None:
        stems = [os.path.join(folder, name) for folder in folders]
        for stem in stems:
            for path in (os.path.join(stem, _INIT), f"{stem}.py"):
                if self.files.exists(path):
                    return self.at(path)
        for stem in stems if namespaces else ():
            if self.files.exists(stem + os.sep):
                return self.at(os.path.join(stem, _INIT))
        return None

    @remembered
    def _package_root(self, module: Module) -> str:
        """Return the folder that holds the module's outermost regular package."""
        folders = _ancestors(module.folder)
        plain = (folder for folder in folders if not self.files.exists(os.path.join(folder, _INIT)))
        return next(plain, folders[-1])


def is_for_tests(name: str) -> bool:
    stem = name.removesuffix(".py")
    return (
        stem in ("test", "tests", "conftest") or stem.startswith("test_") or stem.endswith("_test")
    )


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _ancestors(folder: str) -> list[str]:
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found
