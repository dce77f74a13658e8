"""Run the analysis and the rules on the files of one project. Importing this imports LibCST."""

from __future__ import annotations

from rngcheck import cache, rules
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.program import Program
from rngcheck.catalog import Catalog
from rngcheck.errors import SourceError
from rngcheck.findings import FileResult, Finding
from rngcheck.options import AnalysisOptions
from rngcheck.project.files import Files
from rngcheck.project.modules import Modules
from rngcheck.project.symbols import Resolver

_RULES = [rules.load(code) for code in rules.NAMES]


class Inspector:
    def __init__(self, files: Files, options: AnalysisOptions, skipping: bool = True) -> None:
        self.files = files
        catalog = Catalog(options.libraries)
        self._modules = Modules(files, options, catalog.is_library)
        self._program = Program(Resolver(self._modules, catalog), options, skipping)

    def check(self, path: str) -> FileResult:
        try:
            reliance = self.files.reliance
            reliance.files = 0
            findings = self._findings(path)
            if self.files.will_save:
                self.files.learned.findings[path] = (cache.packed(findings), reliance.files)
            return FileResult(path, findings)
        except SourceError as error:
            return FileResult(path, error=str(error))
        except RecursionError:
            return FileResult(path, error="nested too deeply to check")
        except Exception as error:  # One file's fault must not hide the other files' findings.
            return FileResult(path, error=f"internal error, please report it: {error!r}")

    def _findings(self, path: str) -> tuple[Finding, ...]:
        module = self._modules.at(path)
        seen = Observations(self._program, module)
        if module.error is not None:
            raise SourceError(module.error)
        found: dict[tuple[object, ...], Finding] = {}
        for rule in _RULES:
            for finding in rule.check(seen):
                found.setdefault((finding.span, finding.code), finding)
        return tuple(sorted(found.values(), key=lambda finding: (finding.span, finding.code)))
