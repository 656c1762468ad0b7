"""All that we use of Snakemake beyond its documented directives.

Python lets us set an attribute that a new version has renamed, and results would then go stale in
silence. So every name is listed here, and looked for before any job starts.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import snakemake
import snakemake.io
from snakemake.exceptions import WorkflowError

from cotfaith.errors import UserError
from cotfaith.wiring.messages import Steps
from cotfaith.wiring.scheduler import Scheduler

# pyproject.toml allows no other.
TESTED = "9.27"

_ASK_FOR_OUTPUT = ("verbose", "printshellcmds", "debug_dag", "show_failed_logs")
_OF_WORKFLOW = (
    *("execute", "_build_dag", "_onstart", "_onsuccess", "_onerror"),
    *("dag", "dag_settings", "scheduler", "executor_plugin", "executor_settings"),
    *("is_main_process", "local_exec", "touch", "current_basedir", "logger_manager.get_logfile"),
    *("logger_manager.logger", "output_settings.dryrun", "output_settings.quiet"),
    *(f"output_settings.{it}" for it in _ASK_FOR_OUTPUT),
    *("modifier.is_module", "modifier.skip_configfile"),
    *("config_settings.config_args", "overwrite_configfiles", "persistence", "dryrun"),
    *("resource_settings.cores", "resource_settings.overwrite_resource_scopes"),
    "resource_settings.local_cores",
    *("global_resources", "register_resource", "deployment_settings.deployment_method"),
)
# Their objects are made only after the Snakefile has been read.
_OF_CLASSES = {
    "snakemake.settings.types:DAGSettings": (
        *("rerun_triggers", "max_checksum_file_size", "force_incomplete"),
    ),
    "snakemake.settings.enums:RerunTrigger": ("MTIME", "PARAMS", "INPUT"),
    "snakemake.settings.types:DeploymentMethod": ("CONDA",),
    "snakemake.settings.types:ExecutionSettings": ("lock",),
    "snakemake.persistence.file:FilePersistence": ("lock", "unlock", "_write_locks"),
    "snakemake.dag:DAG": ("needrun_jobs", "update_needrun", "bfs"),
    "snakemake.scheduling.job_scheduler:JobScheduler": (
        *("_handle_error", "run", "get_executor", "executor_error_callback"),
    ),
    "snakemake.scheduling.job_scheduler:JobRateLimiter": ("max_jobs", "timespan"),
    "snakemake.rules:Rule": ("restart_times",),
    "snakemake.jobs:Job": (
        *("rule", "output", "log", "wildcards_dict", "jobid", "attempt", "is_group", "is_local"),
    ),
}


def _changed(name: str) -> UserError:
    return UserError(
        f"Snakemake {snakemake.__version__} or its executor has no {name}, which cotfaith relies "
        f"on. Install the version that it was tested with: pip install 'snakemake=={TESTED}.*'"
    )


def _require(owner: object, label: str, names: Iterable[str]) -> None:
    for name in names:
        try:
            attrgetter(name)(owner)
        except AttributeError:
            raise _changed(f"{label}.{name}") from None


def _check(workflow: Any) -> None:
    _require(workflow, "Workflow", _OF_WORKFLOW)
    for path, names in _OF_CLASSES.items():
        try:
            owner = resolve_name(path)
        except (ImportError, AttributeError):
            raise _changed(path) from None
        _require(owner, path.partition(":")[2], names)


def ancient(file: Path) -> str:
    """An input that a job waits for, but is not run again for."""
    flagged: str = snakemake.io.ancient(str(file))
    return flagged


def _look_behind_ancient(dag: Any) -> None:
    """Snakemake checks no job that follows one that is due, even where it is not due for that."""
    _require(dag, "DAG", ["depending"])
    update, search = dag.update_needrun, dag.bfs

    async def update_needrun(*arguments: Any, **options: Any) -> None:
        following: dict[Any, dict[Any, Any]] = defaultdict(dict)
        for job, later in dag.depending.items():
            firm = {
                it: files for it, files in later.items() if not all(f.is_ancient for f in files)
            }
            following[job] = firm
        dag.bfs = lambda direction, *jobs: search(following, *jobs)
        try:
            await update(*arguments, **options)
        finally:
            dag.bfs = search

    dag.update_needrun = update_needrun


class Listener(Protocol):
    def on_start(self, log: str) -> None: ...
    def on_success(self) -> None: ...
    def on_error(self) -> None: ...


class Lock(Protocol):
    signature: str

    def make_way(self, folder: Path) -> None: ...
    def on_taken(self) -> None: ...
    def release(self, folder: Path) -> None: ...


class Snakemake:
    """The workflow that is being read. If we are its module, it also has rules of its own."""

    def __init__(self, workflow: Any) -> None:
        _check(workflow)
        self._workflow = workflow

    # While the Snakefile is read

    @property
    def is_controller(self) -> bool:
        """A submitted job reads the Snakefile too."""
        return bool(self._workflow.is_main_process)

    @property
    def is_module(self) -> bool:
        return bool(self._workflow.modifier.is_module and self._workflow.modifier.skip_configfile)

    @property
    def folder(self) -> Path:
        """That of our Snakefile."""
        return Path(str(self._workflow.current_basedir))

    @property
    def config_files(self) -> list[Path]:
        return [Path(os.path.relpath(it)) for it in self._workflow.overwrite_configfiles]

    @property
    def config_entries(self) -> list[str]:
        """Those of `--config`, as they were typed."""
        return list(self._workflow.config_settings.config_args or ())

    def give_jobs_config(self, file: Path) -> None:
        self._workflow.overwrite_configfiles[:] = [file]
        self._workflow.config_settings.config_args = None

    @property
    def cores(self) -> int:
        return int(self._workflow.resource_settings.cores or 1)

    def local_cores(self, is_on_cluster: bool) -> int:
        """Those of the controller's machine that its jobs may use."""
        settings = self._workflow.resource_settings
        return int((settings.local_cores if is_on_cluster else settings.cores) or 1)

    @property
    def in_conda(self) -> bool:
        return "CONDA" in {it.name for it in self._workflow.deployment_settings.deployment_method}

    def has_scope(self, resource: str) -> bool:
        return resource in (self._workflow.resource_settings.overwrite_resource_scopes or ())

    def limit_by_default(self, resource: str, most: int) -> None:
        if resource not in self._workflow.global_resources:
            self._workflow.register_resource(resource, most)

    def _before(self, method: str, action: Callable[[], None]) -> None:
        original = getattr(self._workflow, method)

        def wrapped(*arguments: Any, **options: Any) -> Any:
            try:
                action()
            except UserError as error:
                raise WorkflowError(str(error)) from None
            return original(*arguments, **options)

        setattr(self._workflow, method, wrapped)

    def heed_stamps(self) -> None:
        """Overrule those of the DAG's settings that would keep a stale file.

        Many users' profiles say `rerun-triggers: mtime`. And a remade input with an unchanged
        checksum counts as old, though a receipt or a queue can stay the same when the store's
        answer does not. A job that was killed is run again unasked, since what it generated is in
        the store.
        """
        from snakemake.settings.enums import RerunTrigger

        def overrule() -> None:
            settings = self._workflow.dag_settings
            needed = RerunTrigger.MTIME, RerunTrigger.PARAMS, RerunTrigger.INPUT
            settings.rerun_triggers = frozenset({*settings.rerun_triggers, *needed})
            settings.max_checksum_file_size = 0
            settings.force_incomplete = True
            self._before("_build_dag", lambda: _look_behind_ancient(self._workflow.dag))

        self._before("execute", overrule)

    def remake(self, files: Collection[Path]) -> None:
        """Run their jobs again, as far as the targets rest on them.

        `--forceall` would also run a host's rules, and `--forcerun` would add to the targets.
        """

        def force() -> None:
            _require(self._workflow.dag, "DAG", ["forcefiles"])
            self._workflow.dag.forcefiles.update(map(str, files))

        self._before("execute", lambda: self._before("_build_dag", force))

    def hush(self) -> Steps | None:
        """Keep Snakemake's chatter off the terminal. Its log still gets it.

        None for a dry run, or if the user has said what is to be printed. `cotfaith run` itself
        gives `--quiet host`.
        """
        steps, workflow = Steps(), self._workflow
        output = workflow.output_settings
        is_asked = any(getattr(output, it) for it in _ASK_FOR_OUTPUT)
        if output.dryrun or is_asked or {it.name for it in output.quiet or ()} - {"HOST"}:
            return None

        def filter_terminal() -> None:
            for handler in workflow.logger_manager.logger.handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.filters.insert(0, steps.is_shown)

        self._before("execute", filter_terminal)
        return steps

    def _sign_locks(self, lock: Lock) -> None:
        """Snakemake's locks name no owner, and at its end it removes those of every workflow."""
        from snakemake.persistence.file import FilePersistence

        workflow, persistence = self._workflow, self._workflow.persistence
        if workflow.dryrun:
            return
        take = persistence.lock

        @contextmanager
        def taken() -> Iterator[None]:
            with take():
                lock.on_taken()
                yield

        persistence.lock = taken
        if workflow.execution_settings.lock and isinstance(persistence, FilePersistence):
            _require(persistence, "FilePersistence", ["_lockdir"])
            folder, write = Path(persistence._lockdir), persistence._write_locks
            lock.make_way(folder)
            persistence._write_locks = lambda kind, keys: write(kind, [lock.signature, *keys])
            persistence.unlock = lambda: lock.release(folder)

    def listen(self, name: str, listener: Listener, lock: Lock) -> None:
        """Call it before the workflow's own handlers. Those of a module are never registered.

        A host reads our Snakefile for each of its `use rule` lines, but a name listens once.
        """
        workflow = self._workflow
        names = vars(workflow).setdefault("cotfaith_listeners", set())
        if name in names:
            return
        names.add(name)

        def chain() -> None:
            self._before("_build_dag", lambda: self._sign_locks(lock))
            self._before("_onstart", lambda: listener.on_start(self._log()))
            self._before("_onsuccess", listener.on_success)
            self._before("_onerror", listener.on_error)

        # The host may set its handlers further down its Snakefile.
        self._before("execute", chain)

    # Once the jobs are known

    def _log(self) -> str:
        return str(next(iter(self._workflow.logger_manager.get_logfile()), ""))

    @property
    def submits(self) -> bool:
        return not self._workflow.local_exec

    @property
    def only_touches(self) -> bool:
        return bool(self._workflow.touch)

    def files_to_make(self) -> set[Path]:
        """The outputs of the jobs that have to run and have not finished."""
        return {Path(file) for job in self._workflow.dag.needrun_jobs() for file in job.output}

    def _is_slurm(self) -> bool:
        _require(self._workflow, "Workflow", ["executor_plugin.name"])
        return bool(self._workflow.executor_plugin.name == "slurm")

    def job_name(self) -> str:
        """The Slurm executor gives one name to all its jobs. Others give none."""
        if not self._is_slurm():
            return ""
        _require(self._workflow.scheduler, "JobScheduler", ["_executor.run_uuid"])
        return str(self._workflow.scheduler._executor.run_uuid)

    def avoid_sacct_unless(self, has_accounting: Callable[[], bool]) -> None:
        """On a cluster that keeps no accounts, the Slurm executor would wait for ever."""
        if self._is_slurm():
            settings = self._workflow.executor_settings
            _require(settings, "ExecutorSettings", ["status_command"])
            if settings.status_command == "sacct" and not has_accounting():
                settings.status_command = "squeue"

    @property
    def scheduler(self) -> Scheduler:
        names = ["_executor", "_local_executor", "job_rate_limiter"]
        _require(scheduler := self._workflow.scheduler, "JobScheduler", names)
        _require(scheduler._local_executor or scheduler._executor, "Executor", ["pool"])
        return Scheduler(scheduler, WorkflowError)
