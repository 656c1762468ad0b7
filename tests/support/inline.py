"""Snakemake itself decides what runs, but each step is a call and not a process of its own."""

import importlib
import io
import shlex
import signal
import subprocess
import traceback
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps.main import MODULES

_ONE_BY_ONE = ("--cores", "1", "--scheduler", "greedy")


class Inline:
    """`steps` lists those that the last run started. A step for which `breaks` holds fails.

    The report's place is taken by empty files, since figures would be most of the time.
    """

    def __init__(self, project):
        self.project, self.steps = project, []
        self.breaks = lambda step: False

    def _call(self, words):
        snapshot, _log, name, *arguments = words[words.index("-P") + 2 :]
        self.steps.append(" ".join([name, *arguments]))
        try:
            assert not self.breaks(self.steps[-1]), "a planted failure"
            module = importlib.import_module(f"cotfaith.steps.{MODULES[name]}")
            getattr(module, name)(Run(Snapshot.read(Path(snapshot))), *map(str, arguments))
        except Exception:
            traceback.print_exc()
            return 1
        return 0

    def _popen(self, command, **options):
        if " -P " not in command:  # a rule of a workflow that has ours as a module
            return subprocess.Popen(["bash", "-c", command])
        words = shlex.split(command[command.rindex(" -P ") :])
        return subprocess.Popen(["false" if self._call(words) else "true"])

    def _salvage(self, words, **options):
        return SimpleNamespace(returncode=self._call(words))

    def _report(self, run):
        paths = run.paths
        for folder in (paths.figures, paths.tables):
            folder.mkdir(exist_ok=True)
        for file in (paths.report, paths.manifest, paths.summary, paths.methods, paths.references):
            file.write_text("")

    def _patches(self):
        shell = SimpleNamespace(**vars(subprocess) | {"Popen": self._popen})
        return [
            patch.object(importlib.import_module("snakemake.shell"), "sp", shell),
            patch("cotfaith.wiring.hooks.subprocess", SimpleNamespace(run=self._salvage)),
            patch("cotfaith.wiring.starting.Starter.start"),
            patch("cotfaith.steps.analysis.report", self._report),
        ]

    def run(self, *options, fails=False, **changes):
        """Like `Project.run`, to the estimates. With `fails=None` either outcome will do."""
        self.project.config.update(changes)
        arguments = self.project.command(*_ONE_BY_ONE)[3:]
        return self._main([*arguments, "--until", "statistics", *options], fails)

    def run_host(self, *options, fails=False):
        """Run the Snakefile in the project's folder."""
        return self._main([*options, *_ONE_BY_ONE], fails)

    def _main(self, arguments, fails):
        from snakemake.cli import main

        self.steps, printed = [], io.StringIO()
        with ExitStack() as stack:
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
            streams = redirect_stdout(printed), redirect_stderr(printed)
            for context in (chdir(self.project.folder), *streams, *self._patches()):
                stack.enter_context(context)
            try:
                main([*map(str, arguments)])
            except SystemExit as stop:
                self.failed = bool(stop.code)
        assert fails in (None, self.failed), printed.getvalue()[-6000:]
        return printed.getvalue()
