"""What the Snakefile asks of the package: files, stamps and commands for its rules.

What rests on what is the schedule's to say. Here its answers become functions of wildcards.
"""

import atexit
import gc
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cotfaith.config.base import of_a_file
from cotfaith.errors import UserError
from cotfaith.home import PACKAGE
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.processes import CONTROLLER, Process
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.wiring.freezing import freeze, frozen_for_job
from cotfaith.wiring.hooks import Hooks
from cotfaith.wiring.internals import Snakemake
from cotfaith.wiring.locks import RunLock
from cotfaith.wiring.preflight import check_room
from cotfaith.wiring.resources import JobResources

Wildcards = Any
Files = Callable[[Wildcards], list[Path]]

# Snakemake and its plugins have imported pandas and SQLAlchemy. Searching those for garbage at the
# exit would be a sixth of a rerun that has nothing to do.
atexit.register(gc.freeze)


class Flow:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        try:
            self._snakemake = snakemake = Snakemake(workflow)
            frozen = frozen_for_job(snakemake, config)
            self.snapshot, source, forecast = (
                (frozen, None, None) if frozen else freeze(snakemake, config)
            )
            if snakemake.is_controller:
                check_room()
        except UserError as error:  # to a WorkflowError, Snakemake would add our stack frames
            sys.exit(f"Error: {error}")
        except OSError as error:
            sys.exit(f"Error: {of_a_file(error)}")
        self._run = Run(self.snapshot)
        self.paths, self.schedule = self._run.paths, self._run.schedule
        self.probing = ProbeFiles(self._run)
        self.similarities = SimilarityFiles(self._run)
        self.jobs = JobResources(self._run, forecast, snakemake.cores)
        self.targets = self._targets()
        if self.snapshot.config.identifier == "glotlid":
            # Each copy takes 1.7 GB, and a login node allows a user little memory.
            snakemake.limit_by_default("glotlid", 1)
        self._tie = ""
        if source and snakemake.is_controller:
            self._tie = f"{CONTROLLER}={shlex.quote(Process.own().word)} "
            lock = RunLock(self.paths, source)
            Hooks(snakemake, self._run, self.targets, self._launcher()).install(lock)

    def _targets(self) -> list[Path]:
        """Every stage's output. With the report alone, an old one could hide a failed stage."""
        paths, schedule = self.paths, self.schedule
        files = [paths.report, paths.methods, paths.references]
        files += [paths.gathered, paths.findings, *schedule.outcomes()]
        for wave, subject in schedule.outcomes().values():
            files += schedule.plans(wave, subject) + schedule.identifier_files(wave, subject)
        for wave, subject, runner in schedule.jobs():
            files += [paths.model(runner), paths.job(wave, subject, runner).workload]
            files += schedule.receipts(wave, subject, runner)
        files += map(paths.items, schedule.all_datasets)
        return sorted({*files, *self.probing.targets(), *self.similarities.targets()})

    # Commands and stamps

    def _launcher(self) -> list[str]:
        snapshot = self.paths.snapshot(self.snapshot.stamp)
        return ["-P", str(PACKAGE / "steps" / "launch.py"), str(snapshot)]

    def step(self, wildcards: Wildcards, output: Any) -> str:
        """The command that starts a step.

        It names the snapshot, which any edit changes. Snakemake does not rerun a job for a
        parameter that takes `output`, so only a rule's stamp decides that. A step that the
        controller starts itself is told so, and ends with it.
        """
        # A cluster's set-up lines may put another Python first on the path.
        in_conda = self._snakemake.in_conda
        python = '"$CONDA_PREFIX/bin/python"' if in_conda else shlex.quote(sys.executable)
        return f"{self._tie}{python} {shlex.join(self._launcher())}"

    def subject_stamp(self, wildcards: Wildcards) -> str:
        return self.snapshot.subject_stamp(wildcards.subject)

    def wave_stamp(self, wave: str) -> Callable[[Wildcards], str]:
        return lambda it: self._run.wave_stamp(wave, it.subject)

    # What the items and the plan of a round are made from

    def dataset_files(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake takes a brace in a path for a wildcard. The stamp watches such a file too."""
        return [it for it in self.snapshot.config.files_of(wildcards.dataset) if "{" not in str(it)]

    def items(self, rule: str) -> Files:
        return lambda it: [*map(self.paths.items, self.schedule.datasets(rule, it.subject))]

    def outcomes(self, rule: str, keep: Callable[[str], bool] = lambda wave: True) -> Files:
        """What the round's studies got in earlier waves."""
        return lambda it: [
            self.paths.outcome(wave, subject)
            for wave, subject in self.schedule.sources(rule, it.subject)
            if keep(wave)
        ]

    def responses(self, rule: str) -> Files:
        return self.outcomes(rule, gives_responses)

    def verdicts(self, rule: str) -> Files:
        return self.outcomes(rule, lambda wave: not gives_responses(wave))

    def models(self, rule: str) -> Files:
        return lambda it: [*map(self.paths.model, self.schedule.models(rule, it.subject))]

    # What the steps of a wave need

    def plans(self, wave: str) -> Files:
        return lambda it: self.schedule.plans(wave, it.subject)

    def shards(self, wave: str) -> Callable[[Wildcards], int]:
        return lambda it: self.schedule.shards(wave, it.subject, it.runner)

    def receipts(self, wave: str) -> Files:
        """With no judge there are none, and the plans are read by rule alone."""
        return lambda it: (
            [
                receipt
                for runner in self.schedule.runners(wave, it.subject)
                for receipt in self.schedule.receipts(wave, it.subject, runner)
            ]
            or self.schedule.plans(wave, it.subject)
        )

    def identifier(self, wave: str) -> Files:
        return lambda it: self.schedule.identifier_files(wave, it.subject)

    def copies_of_glotlid(self, wave: str) -> Callable[[Wildcards], int]:
        return lambda it: len(self.schedule.identifier_files(wave, it.subject))
