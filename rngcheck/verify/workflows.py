"""Decide what to run, and with which interpreter and environment."""

from __future__ import annotations

import os
import shutil
import sys
from argparse import Namespace

from rngcheck.errors import UsageError
from rngcheck.verify.settings import (
    Settings,
    Workflow,
    check_name,
    command_words,
    positive_number,
    whole_number,
)

RUNS_VARIABLE = "RNGCHECK_SOAK_RUNS"
# pre-commit, pipx and uv each leave one of these in an environment that holds only the tool.
_TOOL_MARKS = (".install_state_v1", ".install_state_v2", "pipx_metadata.json", "uv-receipt.toml")


def with_flags(settings: Settings, args: Namespace) -> Settings:
    if args.runs is not None:
        settings = settings._replace(runs=whole_number("--runs", args.runs, 2))
    elif runs := os.environ.get(RUNS_VARIABLE):
        settings = settings._replace(runs=whole_number(RUNS_VARIABLE, runs, 2))
    if args.timeout is not None:
        settings = settings._replace(timeout=positive_number("--timeout", args.timeout))
    if args.max_runs is not None:
        settings = settings._replace(max_runs=whole_number("--max-runs", args.max_runs, 0))
    return settings._replace(pin_secrets=args.pin_secrets or settings.pin_secrets)


def choose(settings: Settings, args: Namespace, command: list[str]) -> list[Workflow]:
    """All the workflows that are returned run in the same folder."""
    if args.workflow and command:
        raise UsageError("--workflow cannot be used with a command")
    is_script = len(args.paths) == 1 and args.paths[0].endswith(".py") and not args.workflow
    if is_script and not command:
        command = [_interpreter(settings.defaults.folder), args.paths[0]]
    if command:
        chosen = [settings.defaults._replace(command=tuple(command), folder=os.getcwd())]
    else:
        names = [workflow.name for workflow in settings.workflows]
        for name in args.workflow or ():
            check_name("--workflow", "workflow", name, names)
        chosen = [flow for flow in settings.workflows if flow.name in (args.workflow or names)]
    if not chosen:
        raise UsageError(
            "--verify has nothing to run: give a script (rngcheck --verify sim.py), a command "
            "(rngcheck --verify -- pytest), or [tool.rngcheck.verify.workflows] in pyproject.toml"
        )
    if args.shadow is not None:
        if len(chosen) > 1:
            raise UsageError("--shadow needs one command to compare with; pick one with --workflow")
        chosen = [chosen[0]._replace(shadow=command_words("--shadow", args.shadow))]
    for workflow in chosen:
        _check_runnable(workflow)
    return chosen


def users_environment() -> dict[str, str]:
    """Undo pre-commit's activation of the hook's environment, which lacks the user's packages."""
    env = dict(os.environ)
    if _is_tool_environment():
        own = os.path.realpath(os.path.join(sys.prefix, "bin"))
        entries = [path for path in os.get_exec_path() if os.path.realpath(path) != own]
        env["PATH"] = os.pathsep.join(entries)
        if os.path.realpath(env.get("VIRTUAL_ENV", os.sep)) == os.path.realpath(sys.prefix):
            del env["VIRTUAL_ENV"]
    return env


def _is_tool_environment() -> bool:
    return any(os.path.exists(os.path.join(sys.prefix, mark)) for mark in _TOOL_MARKS)


def _interpreter(root: str) -> str:
    env = users_environment()
    for environment in (env.get("VIRTUAL_ENV"), os.path.join(root, ".venv")):
        if environment and os.path.exists(python := os.path.join(environment, "bin", "python")):
            return python
    on_path = (shutil.which(name, path=env.get("PATH")) for name in ("python", "python3"))
    return next(filter(None, on_path), sys.executable) if _is_tool_environment() else sys.executable


def _check_runnable(workflow: Workflow) -> None:
    search_path = {**users_environment(), **workflow.env}.get("PATH")
    for program, *_ in filter(None, (workflow.command, workflow.shadow)):
        located = os.path.join(workflow.folder, program) if os.sep in program else program
        if not shutil.which(located, path=search_path):
            raise UsageError(f"{program}: no such command, or it is not executable")
    if os.path.isdir(workflow.stdin) or not os.access(workflow.stdin, os.R_OK):
        raise UsageError(f"{workflow.stdin}: cannot be read as stdin")
