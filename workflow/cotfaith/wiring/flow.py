"""What the Snakefile asks of the package: files, stamps and commands for its rules.

What rests on what is the schedule's to say. Here its answers become functions of wildcards.
"""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from cotfaith.config.base import of_a_file
from cotfaith.errors import UserError
from cotfaith.kit.study import PREPARE, WAVES
from cotfaith.parallel import MOST_WORKERS
from cotfaith.runs.probe_files import ANSWER_WAVES, ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.settling import is_settled
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.studies import probing
from cotfaith.studies.resampling import settings as resampling
from cotfaith.wiring.freezing import freeze, frozen_for_job
from cotfaith.wiring.hooks import Hooks
from cotfaith.wiring.internals import Snakemake, ancient
from cotfaith.wiring.locks import RunLock
from cotfaith.wiring.preflight import check_room
from cotfaith.wiring.resources import JobResources
from cotfaith.wiring.starting import Starter

Wildcards = Any
Files = Callable[[Wildcards], Sequence[Path | str]]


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
        self.cores = min(snakemake.local_cores(bool(self.snapshot.cluster)), MOST_WORKERS)
        if self.snapshot.config.identifier == "glotlid":
            # Each copy takes 1.7 GB, and a login node allows a user little memory.
            snakemake.limit_by_default("glotlid", 1)
        is_controller = bool(source) and snakemake.is_controller
        self._starter = Starter(self._run, is_controller, snakemake.in_conda)
        if source and is_controller:
            lock = RunLock(self.paths, source)
            Hooks(snakemake, self._run, self.targets, self._starter).install(lock)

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

    def step(self, wildcards: Wildcards, output: Any) -> str:
        """The command that starts a light step.

        It names the snapshot, which any edit changes. Snakemake does not rerun a job for a
        parameter that takes `output`, so only a rule's stamp decides that.
        """
        return self._starter.command(is_light=True)

    def heavy_step(self, wildcards: Wildcards, output: Any) -> str:
        """For one that needs torch or many threads."""
        return self._starter.command(is_light=False)

    def generating_step(self, wave: str) -> Callable[[Wildcards, Any], str]:
        return lambda wildcards, output: self._starter.command(self.jobs.is_idle(wave, wildcards))

    def round_stamp(self, rule: str) -> Callable[[Wildcards], str]:
        return lambda it: self._run.stamps.of_round(rule, it.subject)

    def wave_stamp(self, wave: str) -> Callable[[Wildcards], str]:
        return lambda it: self._run.wave_stamp(wave, it.subject)

    # What the items and the plan of a round are made from

    def dataset_files(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake takes a brace in a path for a wildcard. The stamp watches such a file too."""
        return [it for it in self.snapshot.config.files_of(wildcards.dataset) if "{" not in str(it)]

    def items(self, rule: str) -> Files:
        return lambda it: [*map(self.paths.items, self.schedule.datasets(rule, it.subject))]

    def _read_by(self, studies: Collection[str], wave: str, subject: str) -> Path | str:
        outcome = self.paths.outcome(wave, subject)
        settled = all(is_settled(self._run, it, wave, subject) for it in studies)
        return ancient(outcome) if settled else outcome

    def outcomes(self, rule: str, keep: Callable[[str], bool] = lambda wave: True) -> Files:
        """What the round's studies got in earlier waves."""

        def files(it: Wildcards) -> list[Path | str]:
            rounds, sources = self.schedule.rounds(it.subject), self.schedule.sources
            studies = {study for study, round_ in rounds if round_.rule == rule}
            filtered = studies & self.schedule.prepared(it.subject)
            return [
                self._read_by(filtered if wave == PREPARE else studies, wave, subject)
                for wave, subject in sources(rule, it.subject)
                if keep(wave)
            ]

        return files

    def probed_answers(self, wildcards: Wildcards) -> list[Path | str]:
        return [self._read_by([probing.SOURCE], it, wildcards.subject) for it in ANSWER_WAVES]

    def rollouts(self, wildcards: Wildcards) -> Path | str:
        return self._read_by([resampling.NAME], resampling.WAVE, wildcards.subject)

    def responses(self, rule: str) -> Files:
        return self.outcomes(rule, gives_responses)

    def verdicts(self, rule: str) -> Files:
        return self.outcomes(rule, lambda wave: not gives_responses(wave))

    def models(self, rule: str) -> Files:
        return lambda it: [*map(self.paths.model, self.schedule.models(rule, it.subject))]

    # What the steps of a wave need

    def light_cores(self, wave: str) -> int:
        """The subjects' steps share the cores. Rewrites leave one to the edits that need none."""
        return max(1, self.cores // len(self.schedule.subjects) - (WAVES.get(wave) == "translator"))

    def priority(self, wave: str) -> int:
        """Rewrites go first, since they take several steps and the other edits only one."""
        return int(WAVES.get(wave) == "translator")

    def round_priority(self, rule: str) -> int:
        rounds = (it for own in self.schedule.subjects for _, it in self.schedule.rounds(own))
        return max(self.priority(it.wave) for it in rounds if it.rule == rule)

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
