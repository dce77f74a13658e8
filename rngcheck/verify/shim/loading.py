"""Instrument the user's files as they are compiled, and keep the result out of every .pyc."""

from __future__ import annotations
import __future__

import builtins
import os
import sys
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source
from types import CodeType
from typing import Any

from .patching import Function, replace, replace_method
from .runtime import note, plan, project_path

_ONLY_AST = 0x400
_FUTURE_FLAGS = __future__.annotations.compiler_flag
_real_compile = compile


def install() -> None:
    replace(builtins, "compile", _compiling)
    replace_method(SourceFileLoader, "get_code", _bypassing_bytecode)
    script = sys.argv[0] if sys.argv else ""
    if os.path.isfile(script) and needs_probes(script):
        sys.path_hooks.insert(0, _Script(script).offer)


@cache
def needs_probes(filename: str) -> bool:
    if not (path := project_path(filename)):
        return False
    if plan["wide"] or path in plan["files"]:
        return True
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError:
        return False
    return any(f"def {name}(".encode() in source for name in plan["step_methods"])


def _compile_with_probes(source: str | bytes, filename: str, flags: int = 0, **options: Any) -> Any:
    from .instrument import instrument

    path = project_path(filename)
    tree = _real_compile(source, filename, "exec", flags | _ONLY_AST, True)
    text = decode_source(source) if isinstance(source, bytes) else source
    try:
        return _real_compile(instrument(tree, path, text), filename, "exec", flags, True, **options)
    except (RecursionError, SyntaxError, ValueError) as error:
        for site in plan["files"].get(path, ()):
            note(
                site["key"], "unplaced", f"its file could not take probes ({type(error).__name__})"
            )
        return _real_compile(source, filename, "exec", flags, True, **options)


def _compiling(real: Function) -> Function:
    def compile_watched(
        source: Any,
        filename: Any,
        mode: str,
        flags: int = 0,
        dont_inherit: bool = False,
        *args: Any,
        **options: Any,
    ) -> Any:
        frame = sys._getframe(1)
        if not dont_inherit:  # from the caller, not from this module
            flags |= frame.f_code.co_flags & _FUTURE_FLAGS
        is_module = mode == "exec" and isinstance(source, (str, bytes)) and not flags & _ONLY_AST
        # A loader may cache what it compiles. Python's own gets its probes from get_code.
        for_cache = frame.f_code.co_filename.startswith("<frozen importlib")
        if is_module and not (for_cache or args) and needs_probes(name := os.fsdecode(filename)):
            return _compile_with_probes(source, name, flags, **options)
        return real(source, filename, mode, flags, True, *args, **options)

    return compile_watched


def _bypassing_bytecode(get_code: Function) -> Function:
    def get_probed_code(loader: Any, name: str) -> Any:
        filename = os.fspath(loader.get_filename(name))
        # A subclass that rewrites the source, as type checkers' hooks do, must go on doing so.
        is_plain = type(loader).source_to_code is SourceFileLoader.source_to_code
        if is_plain and needs_probes(filename):
            return _compile_with_probes(loader.get_data(filename), filename)
        return get_code(loader, name)

    return get_probed_code


class _Script:
    """Python compiles the main script in C, unless a path hook claims it as if it were a zip."""

    def __init__(self, argument: str) -> None:
        self._filename = os.path.join(os.getcwd(), argument)

    def offer(self, path: str) -> _Script:
        if os.path.abspath(path) != os.path.abspath(self._filename):
            raise ImportError
        sys.path_hooks.remove(self.offer)
        self._entry = path
        return self

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "__main__" else None  # type: ignore[arg-type]

    def get_code(self, name: str) -> CodeType:
        return _real_compile("__loader__.run(globals())", "<rngcheck>", "exec")

    def run(self, namespace: dict[str, Any]) -> None:
        """Leave everything as Python would have for a script, then run it."""
        filename, loader = self._filename, SourceFileLoader("__main__", self._filename)
        sys.path_importer_cache[self._entry] = None
        folder = os.path.dirname(os.path.realpath(filename))
        sys.path[:1] = [] if getattr(sys.flags, "safe_path", False) else [folder]
        namespace.update(__file__=filename, __loader__=loader, __spec__=None, __package__=None)
        try:
            exec(_compile_with_probes(loader.get_data(filename), filename), namespace)
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_code.co_filename == __file__:
                trace = trace.tb_next
            note("", "crash", f"uncaught {type(error).__name__}")
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            raise SystemExit(1) from None
