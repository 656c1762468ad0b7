"""What the Snakefile asks of the package: files, stamps and commands for its rules."""

import atexit
import gc
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from snakemake.exceptions import WorkflowError

from cotfaith.cluster.slurm import has_accounting
from cotfaith.config.base import of_a_file
from cotfaith.config.cluster import load_cluster
from cotfaith.errors import Unwritable, UserError
from cotfaith.files import check_writable
from cotfaith.home import HOME, PACKAGE
from cotfaith.runs import staleness
from cotfaith.runs.controller import Controller
from cotfaith.runs.forecast import Forecast, check_requests, on_cluster
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import MARK, Snapshot
from cotfaith.runs.status import what_failed
from cotfaith.wiring.greeting import Job, greet_servers
from cotfaith.wiring.preflight import preflight
from cotfaith.wiring.resources import Requests
from cotfaith.wiring.retrying import retry_only_with_hope

QUICK_START = HOME / "config" / "config.yaml"
# The profiles give this resource a scope. A Snakefile is read before an executor is chosen.
ON_CLUSTER = "on_cluster"
_LOCK_BYTES = 1 << 18

Wildcards = Any

# Snakemake and its plugins have imported pandas and SQLAlchemy. Searching those for garbage at the
# exit would be a sixth of a rerun that has nothing to do.
atexit.register(gc.freeze)


def _default_config(workflow: Any) -> Path:
    """The one beside the Snakefile. The package may have been installed from another clone."""
    beside = Path(str(workflow.current_basedir), "config", "config.yaml")
    return Path(os.path.relpath(beside)) if beside.is_file() else QUICK_START


def _snapshot(workflow: Any, config: Mapping[str, Any]) -> tuple[Snapshot, Forecast | None]:
    """Snakemake's own reading of a config turns `no` into False, so the files are read again."""
    files = [Path(os.path.relpath(file)) for file in workflow.overwrite_configfiles]
    is_module = workflow.modifier.is_module and workflow.modifier.skip_configfile
    if is_module:  # the config files are then another workflow's, and stay as they are
        snapshot = Snapshot.take([], config)
    elif MARK not in config:
        snapshot = Snapshot.take(
            files or [_default_config(workflow)], workflow.config_settings.config
        )
    elif workflow.is_main_process:
        snapshot = Snapshot.read(files[0]).placed(None, {})
    else:
        return Snapshot.read(files[0]), None
    forecast = None
    if ON_CLUSTER in (workflow.resource_settings.overwrite_resource_scopes or ()):
        cluster = load_cluster(Path(snapshot.config.cluster).expanduser())
        snapshot, forecast = on_cluster(snapshot, cluster)
    check_requests(forecast or Forecast(Run(snapshot)))
    saved = snapshot.save().absolute()
    if not is_module:
        # A job that is submitted gets this as its config file, and so never sees a later edit.
        workflow.overwrite_configfiles[:] = [saved]
    return snapshot, forecast


def _check_room() -> None:
    """On a full disk Snakemake would fail to write its lock, and show a traceback."""
    try:
        check_writable(Path(".snakemake"), _LOCK_BYTES)
    except Unwritable as error:
        raise Unwritable(Path.cwd(), error) from None


class Flow:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        try:
            self.snapshot, forecast = _snapshot(workflow, config)
            if workflow.is_main_process:
                _check_room()
        except UserError as error:  # to a WorkflowError, Snakemake would add our stack frames
            sys.exit(f"Error: {error}")
        except OSError as error:
            sys.exit(f"Error: {of_a_file(error)}")
        self._workflow = workflow
        self._run = Run(self.snapshot)
        self._controller: Controller | None = None
        self._doubt = ""
        if workflow.is_main_process:
            self._doubt = staleness.doubt(self._run)
            staleness.heed_stamps(workflow, run_all=bool(self._doubt))
        if (
            "glotlid" not in workflow.global_resources
            and self.snapshot.config.identifier == "glotlid"
        ):
            # Each copy takes 1.7 GB, and a login node allows a user little memory.
            workflow.register_resource("glotlid", 1)
        self.paths, self.schedule = self._run.paths, self._run.schedule
        self.probing = ProbeFiles(self._run)
        self.requests = Requests(self._run, forecast, int(workflow.resource_settings.cores or 1))

    @property
    def _in_conda(self) -> bool:
        return "CONDA" in {it.name for it in self._workflow.deployment_settings.deployment_method}

    def _launcher(self) -> list[str]:
        snapshot = self.paths.snapshot(self.snapshot.stamp)
        return ["-P", str(PACKAGE / "steps" / "launch.py"), str(snapshot)]

    def step(self, wildcards: Wildcards, output: Any) -> str:
        """The command that starts a step.

        It names the snapshot, which any edit changes. Snakemake does not rerun a job for a
        parameter that takes `output`, so only a rule's stamp decides that.
        """
        # A cluster's set-up lines may put another Python first on the path.
        python = '"$CONDA_PREFIX/bin/python"' if self._in_conda else shlex.quote(sys.executable)
        return f"{python} {shlex.join(self._launcher())}"

    def dataset_files(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake takes a brace in a path for a wildcard. The stamp watches such a file too."""
        return [it for it in self.snapshot.config.files_of(wildcards.dataset) if "{" not in str(it)]

    def subject_stamp(self, wildcards: Wildcards) -> str:
        return self.snapshot.subject_stamp(wildcards.subject)

    def wave_stamp(self, wave: str) -> Callable[[Wildcards], str]:
        return lambda it: self._run.wave_stamp(wave, it.subject)

    def plan_inputs(self, rule: str) -> Callable[[Wildcards], list[Path]]:
        return lambda it: [
            *map(self.paths.items, self.schedule.datasets(rule, it.subject)),
            *(self.paths.outcome(*source) for source in self.schedule.sources(rule, it.subject)),
            *map(self.paths.model, self.schedule.judges(rule, it.subject)),
        ]

    def identifier(self, wave: str) -> Callable[[Wildcards], list[Path]]:
        return lambda it: self.schedule.identifier_files(wave, it.subject)

    def copies_of_glotlid(self, wave: str) -> Callable[[Wildcards], int]:
        return lambda it: len(self.schedule.identifier_files(wave, it.subject))

    def plans(self, wave: str) -> Callable[[Wildcards], list[Path]]:
        return lambda it: self.schedule.plans(wave, it.subject)

    def receipts(self, wave: str) -> Callable[[Wildcards], list[Path]]:
        """With no judge there are none, and the plans are read by rule alone."""
        return lambda it: (
            [
                receipt
                for runner in self.schedule.runners(wave, it.subject)
                for receipt in self._receipts(wave, it.subject, runner)
            ]
            or self.schedule.plans(wave, it.subject)
        )

    def shards(self, wave: str) -> Callable[[Wildcards], int]:
        return lambda it: self.schedule.shards(wave, it.subject, it.runner)

    def _receipts(self, wave: str, subject: str, runner: str) -> list[Path]:
        job = self.paths.job(wave, subject, runner)
        return [job.receipt(shard) for shard in range(self.schedule.shards(wave, subject, runner))]

    def targets(self) -> list[Path]:
        """Every stage's output. With the report alone, an old one could hide a failed stage."""
        paths, schedule = self.paths, self.schedule
        files = [paths.report, paths.gathered, paths.findings, *schedule.outcomes()]
        for wave, subject in schedule.outcomes().values():
            files += schedule.plans(wave, subject) + schedule.identifier_files(wave, subject)
        for wave, subject, runner in schedule.jobs():
            files += [paths.model(runner), paths.job(wave, subject, runner).workload]
            files += self._receipts(wave, subject, runner)
        config = self.snapshot.config
        files += [paths.items(name) for name in config.datasets if config.languages_of(name)]
        return sorted({*files, *self.probing.targets()})

    def keep_light_rules_local(self) -> None:
        """Only a rule that takes `requests.resources` is submitted.

        `use rule` does not pass `localrule` on, and each plan would wait in the queue.
        """
        rules = self._workflow.rules
        self._workflow.localrules(*(it.name for it in rules if "attempt" not in it.resources))

    def _check_executor(self) -> None:
        if self._workflow.local_exec == bool(self.snapshot.cluster) and not self._workflow.touch:
            raise UserError(
                "the executor and the profile do not agree on whether jobs are submitted. Use "
                "--profile slurm or --profile drmaa with no --executor. A profile of your own "
                f"needs the line `set-resource-scopes: {{{ON_CLUSTER}: global}}`"
            )

    def _due(self) -> list[Job]:
        """The generation jobs that Snakemake is about to run."""
        jobs = [] if self._workflow.touch else self._workflow.dag.needrun_jobs()
        outputs = {Path(file) for job in jobs for file in job.output}
        return [job for job in self.schedule.jobs() if outputs.intersection(self._receipts(*job))]

    def on_start(self, log: object) -> None:
        try:
            self._check_executor()
            staleness.check_store_is_there(self._run)
            preflight(self._run, self._in_conda)
            greet_servers(self._run, self._due())
            self._begin(log)
        except UserError as error:
            raise WorkflowError(str(error)) from None

    def _begin(self, log: object) -> None:
        if self._doubt and not self._workflow.touch:
            print(f"Every step runs again from the store: {self._doubt}.", file=sys.stderr)
            staleness.forget_steps(self._run)
        staleness.note_footing(self._run)
        if self.snapshot.cluster:
            self.paths.slurm_logs.mkdir(parents=True, exist_ok=True)
        settings = self._workflow.executor_settings
        if getattr(settings, "status_command", None) == "sacct" and not has_accounting():
            settings.status_command = "squeue"  # or the executor would wait for ever
        if self.snapshot.cluster:
            retry_only_with_hope(self._workflow.scheduler, self._run)
        job_name = getattr(self._workflow.scheduler._executor, "run_uuid", "")
        logs = [str(it) for it in log] if isinstance(log, list) else [str(log or "")]
        self._controller = Controller(
            snapshot=self.snapshot.stamp, log="".join(logs[:1]), job_name=job_name
        )
        self._controller.write(self.paths)
        self._controller.keep_fresh(self.paths)

    def _note(self, outcome: Literal["finished", "failed"]) -> None:
        if self._controller:
            with suppress(Unwritable):  # on a full disk, the job's own error is the news
                self._controller.model_copy(update={"outcome": outcome}).write(self.paths)
                staleness.note_footing(self._run)

    def on_success(self) -> None:
        self._note("finished")
        if self._workflow.dag.targetfiles or not self.paths.summary.exists():
            return
        print(self.paths.summary.read_text(encoding="utf-8"))

    def on_error(self) -> None:
        self._note("failed")
        log = self.paths.log("salvage")
        log.unlink(missing_ok=True)
        salvage = subprocess.run([sys.executable, *self._launcher(), log, "salvage"], check=False)
        kept = f" What did finish is in {self.paths.report}" * (salvage.returncode == 0)
        print("", *what_failed(self._run), f"The run failed.{kept}", sep="\n", file=sys.stderr)
