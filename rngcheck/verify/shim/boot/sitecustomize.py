"""Python imports this at start-up, because `--verify` puts its folder first on PYTHONPATH."""

import os
import sys


def _start_shim(package_folder):  # type: (str) -> None
    from importlib import import_module

    # Under a name of its own, since this interpreter may have no rngcheck, or another version.
    package = type(sys)("_rngcheck_shim")
    package.__path__ = [package_folder]
    sys.modules[package.__name__] = package
    import_module(package.__name__ + ".start").start()


def _run_shadowed_sitecustomize():  # type: () -> None
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
if sys.hexversion >= 0x030A0000 and os.path.exists(os.environ.get("RNGCHECK_PLAN", "")):
    _start_shim(os.path.dirname(_folder))
_run_shadowed_sitecustomize()
