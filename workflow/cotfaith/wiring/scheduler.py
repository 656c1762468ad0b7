"""Changes to where and when Snakemake starts jobs. internals.py checks the names that they use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cotfaith.errors import UserError

# Each is a process on the login node.
_MOST_WAITING = 16
_USUAL_RATE = 100, 1


@dataclass(frozen=True)
class JobFacts:
    id: int
    rule: str
    attempt: int
    wildcards: dict[str, str]
    logs: list[Path]

    @classmethod
    def of(cls, job: Any) -> "JobFacts":
        logs = [Path(it) for it in job.log]
        return cls(job.jobid, job.rule.name, job.attempt, job.wildcards_dict, logs)


class Scheduler:
    """`failure` is the kind of error that Snakemake prints without a traceback."""

    def __init__(self, scheduler: Any, failure: type[Exception]) -> None:
        self._scheduler, self._failure = scheduler, failure
        self._local = scheduler._local_executor or scheduler._executor

    def unthrottle(self) -> None:
        """The usual limit is meant for a cluster. Its timers multiply, and delay the exit."""
        limiter = self._scheduler.job_rate_limiter
        if limiter and (limiter.max_jobs, limiter.timespan) == _USUAL_RATE:
            self._scheduler.job_rate_limiter = None

    def check_before(self, check: Callable[[JobFacts], None]) -> None:
        """If it raises a UserError, no further job starts and the run fails."""
        scheduler, run = self._scheduler, self._scheduler.run

        def run_jobs(jobs: list[Any], executor: Any = None) -> None:
            try:
                for job in (it for it in jobs if not it.is_group()):
                    check(JobFacts.of(job))
            except UserError as error:
                scheduler.executor_error_callback(self._failure(str(error)))
            else:
                run(jobs, executor)

        scheduler.run = run_jobs

    def _divert(self, is_meant: Callable[[JobFacts], bool], target: Any) -> None:
        scheduler, diverted = self._scheduler, set[Any]()
        run, executor_of = scheduler.run, scheduler.get_executor

        def run_jobs(jobs: list[Any], executor: Any = None) -> None:
            for job in (it for it in jobs if not it.is_group() and is_meant(JobFacts.of(it))):
                diverted.add(job)
                run([job], target)
            if others := [it for it in jobs if it not in diverted]:
                run(others, executor)

        scheduler.run = run_jobs
        scheduler.get_executor = lambda job: target if job in diverted else executor_of(job)

    def keep_at_home(self, is_idle: Callable[[JobFacts], bool]) -> None:
        """Run these on the controller. Snakemake lets only a whole rule be local."""
        self._divert(is_idle, self._local)

    def set_aside(self, only_waits: Callable[[JobFacts], bool]) -> None:
        """Run these beside the controller's few other jobs, whose places they would hold."""
        aside = copy(self._local)
        aside.pool = ThreadPoolExecutor(_MOST_WAITING)
        self._divert(only_waits, aside)

    def give_up_when(self, is_hopeless: Callable[[JobFacts], bool]) -> None:
        """There is no setting for this. A rule's retries are read as a job's error is handled."""
        handle = self._scheduler._handle_error

        def handle_error(job: Any, *arguments: Any, **options: Any) -> None:
            if job.is_group() or job.is_local or not is_hopeless(JobFacts.of(job)):
                return handle(job, *arguments, **options)
            retries, job.rule.restart_times = job.rule.restart_times, 0
            try:
                return handle(job, *arguments, **options)
            finally:
                job.rule.restart_times = retries

        self._scheduler._handle_error = handle_error
