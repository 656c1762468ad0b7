"""What the controller does before a run's first job and after its last."""

import os
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from cotfaith.cluster.slurm import has_accounting
from cotfaith.errors import Unwritable, UserError, some
from cotfaith.runs import refusals, staleness
from cotfaith.runs.controller import Controller
from cotfaith.runs.processes import SHOWS_PROGRESS
from cotfaith.runs.run import Run
from cotfaith.runs.spending import budget_reached
from cotfaith.runs.status import what_failed
from cotfaith.wiring.display import Display
from cotfaith.wiring.freezing import ON_CLUSTER
from cotfaith.wiring.greeting import Greeter
from cotfaith.wiring.internals import Lock, Snakemake
from cotfaith.wiring.preflight import preflight
from cotfaith.wiring.scheduler import JobFacts
from cotfaith.wiring.starting import Starter
from cotfaith.wiring.submitting import requests_of, submit_only_with_cause, waits_for_batch


class Hooks:
    """`files` are the outputs of the run's stages. If none of them is due, the hooks do nothing."""

    def __init__(
        self, snakemake: Snakemake, run: Run, files: Collection[Path], starter: Starter
    ) -> None:
        self._snakemake, self._run, self._files, self._starter = snakemake, run, files, starter
        self._doubt = staleness.doubt(run)
        self._lost = refusals.lost_requests(run)
        self._due: set[Path] = set()
        self._controller: Controller | None = None
        self._greeter: Greeter | None = None
        self._refusal: UserError | None = None
        self._steps = snakemake.hush() if os.environ.get(SHOWS_PROGRESS) else None
        self._display = self._steps and Display(run, self._steps)
        if not self._steps:
            os.environ.pop(SHOWS_PROGRESS, None)

    def install(self, lock: Lock) -> None:
        self._snakemake.heed_stamps()
        lacking = [*staleness.lost_marks(self._run), *self._lost]
        lacking += staleness.outdated_queues(self._run)
        self._snakemake.remake(self._files if self._doubt else lacking)
        self._snakemake.listen(self._run.config.name, self, lock)

    def _still_to_make(self) -> set[Path]:
        return self._snakemake.files_to_make().intersection(self._files)

    def _check_executor(self) -> None:
        """A run that loads no model submits nothing, and so suits any executor of a host's."""
        run = self._run
        if run.schedule.jobs() and self._snakemake.submits != bool(run.snapshot.cluster):
            raise UserError(
                "the executor and the profile do not agree on whether jobs are submitted. Use "
                "--profile slurm or --profile drmaa with no --executor. A profile of your own "
                f"needs the line `set-resource-scopes: {{{ON_CLUSTER}: global}}`"
            )

    def on_start(self, log: str) -> None:
        snakemake, run, schedule = self._snakemake, self._run, self._run.schedule
        self._due = self._still_to_make()
        if not self._due:
            return
        if not snakemake.only_touches:
            self._check_executor()
        staleness.check_store_is_there(run)
        preflight(run, snakemake.in_conda)
        if not snakemake.only_touches:
            self._starter.start(self._due)
            jobs = [it for it in schedule.jobs() if self._due.intersection(schedule.receipts(*it))]
            if self._lost and not self._doubt:  # such a job may be able to do without its server
                jobs = [it for it in jobs if not refusals.has_unanswered(run, it)]
            self._greeter = Greeter(run, jobs)
            self._greeter.at_start()
            self._steer_jobs()
            if self._doubt:
                print(f"Every step runs again from the store: {self._doubt}.", file=sys.stderr)
                staleness.forget_steps(run)
            if not self._lost:
                refusals.forget_refusals(run)
        self._begin(log)

    def _steer_jobs(self) -> None:
        run, scheduler = self._run, self._snakemake.scheduler
        if run.snapshot.cluster:
            submit_only_with_cause(scheduler, run)
        if not self._snakemake.submits:
            scheduler.unthrottle()
        scheduler.set_aside(partial(waits_for_batch, run))
        scheduler.check_before(self._before_job)

    def _before_job(self, job: JobFacts) -> None:
        if self._refusal:
            raise self._refusal
        if self._greeter and requests_of(self._run, job):
            try:
                self._greeter.before_paying(job.wildcards["runner"], self._still_to_make())
            except UserError as error:
                self._refusal = error
                raise
            self._greeter = None

    def _begin(self, log: str) -> None:
        snakemake, run = self._snakemake, self._run
        staleness.note_footing(run)
        job_name = ""
        if run.snapshot.cluster:
            run.paths.slurm_logs.mkdir(parents=True, exist_ok=True)
            snakemake.avoid_sacct_unless(has_accounting)
            job_name = snakemake.job_name()
        self._controller = Controller.of_this_process(run.snapshot.stamp, log, job_name)
        self._controller.write(run.paths)
        self._controller.keep_fresh(run.paths)
        if self._display:
            self._display.start()

    def _note(self, outcome: Literal["finished", "failed"]) -> None:
        self._starter.stop()
        if self._display:
            self._display.stop()
        if self._controller:
            with suppress(Unwritable):  # on a full disk, the job's own error is the news
                self._controller.model_copy(update={"outcome": outcome}).write(self._run.paths)
                staleness.note_footing(self._run)

    def on_success(self) -> None:
        self._note("finished")
        paths = self._run.paths
        if paths.report in self._due and paths.summary.exists():
            print(paths.summary.read_text(encoding="utf-8"))
        if lost := sum(refusals.lost_requests(self._run).values()):
            print(refusals.ask_again(lost), file=sys.stderr)

    def on_error(self) -> None:
        if not self._still_to_make():  # what failed is a rule of the host's
            self._note("finished")
            return
        self._note("failed")
        paths = self._run.paths
        log = paths.log("salvage")
        log.unlink(missing_ok=True)
        command = [sys.executable, *self._starter.launcher, str(log), "salvage"]
        salvage = subprocess.run(command, check=False)
        kept = f" What did finish is in {paths.report}" * (salvage.returncode == 0)
        print("", "\n".join(self._ending()) + kept, sep="\n", file=sys.stderr)

    def _ending(self) -> list[str]:
        failures = [f"Failed: {self._refusal}"] if self._refusal else what_failed(self._run)
        if failures == [budget_reached(self._run)]:
            return failures
        if self._steps and self._steps.failed and self._controller:
            rules = some(sorted({*self._steps.failed.values()}))
            failures.append(f"Snakemake's own account of {rules} is in {self._controller.log}")
        return [*failures, "The run failed."]
