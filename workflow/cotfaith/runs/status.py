"""`cotfaith status`: how far a run has come, and what has gone wrong. It changes nothing."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cotfaith.cluster.slurm import QueuedJob
from cotfaith.errors import OVER_BUDGET, UserError
from cotfaith.runs.attempts import IN_WORDS, Attempt, read_attempts
from cotfaith.runs.controller import SILENT_SECONDS, Controller
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.refusals import ask_again
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import take
from cotfaith.runs.spending import budget_reached, spent_by, total_spent
from cotfaith.runs.workload import Workload
from cotfaith.terminal import aligned, dollars

_REFUSED = re.compile(r"SLURM sbatch failed\..*?'\.$|Error submitting job .*?$", re.M | re.S)
_MOST_SHOWN = 600
_HEADER = ("model", "wave", "shard", "requests", "state")


@dataclass(frozen=True)
class Status:
    """`fields` say the same as `text`, for a program."""

    text: str
    is_well: bool
    fields: dict[str, Any]


@dataclass(frozen=True)
class _Shard:
    state: str
    counts: tuple[int, int]
    failure: str = ""


@dataclass(frozen=True)
class _Row:
    """A shard with work, or else a whole job. `requests` is None until it is planned."""

    model: str
    subject: str
    wave: str
    shard: int | None
    done: int | None
    requests: int | None
    state: str

    @property
    def cells(self) -> tuple[str, ...]:
        name = self.model if self.model == self.subject else f"{self.model} for {self.subject}"
        count = "" if self.requests is None else f"{self.requests:,}"
        if self.shard is None:
            return name, self.wave, "", count, self.state
        return name, self.wave, str(self.shard), f"{self.done:,} of {count}", self.state


def _span(seconds: float) -> str:
    minutes = int(seconds // 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min"


def _last_error(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 20_000))
        found = ("\n" + file.read().decode(errors="replace")).rpartition("\nError: ")
    return found[2].strip()[:_MOST_SHOWN] if found[1] else ""


class _Watch:
    def __init__(self, run: Run, controller: Controller) -> None:
        self._run, self._controller = run, controller
        self.queued = controller.jobs(run.paths)
        self.is_running = not controller.outcome and controller.is_alive(run.paths)

    def _in_queue(self, wave: str, subject: str, runner: str, shard: int) -> QueuedJob | None:
        comment = f"rule_generate_{wave}_wildcards_{subject}_{runner}_{shard}"
        live = (job for job in self.queued if job.state != "COMPLETING")
        return next((job for job in live if job.comment == comment), None)

    def _is_going(self, attempt: Attempt) -> bool:
        """Where its process cannot be seen, it must have shown life and have someone over it."""
        if attempt.ended:
            return False
        if attempt.process and (lives := attempt.process.lives()) is not None:
            return lives
        in_queue = any(it.id == attempt.slurm_job for it in self.queued)
        return time.time() - attempt.updated < SILENT_SECONDS and (self.is_running or in_queue)

    def shard(self, job: tuple[str, str, str], shard: int, pending: int) -> _Shard:
        paths = self._run.paths.job(*job)
        attempts = read_attempts(paths.progress(shard))
        last = attempts[-1] if attempts else None
        done = (last.done - last.lost, last.requests) if last and last.requests else (0, pending)
        if last and last.ended == "done" and last.lost:
            return _Shard(f"{last.lost:,} missing", done, ask_again(last.lost))
        if last and last.ended == "done":
            return _Shard("done", done)
        if slurm_job := self._in_queue(*job, shard):
            retry = f", after: {IN_WORDS[last.cause]}" if last and last.cause else ""
            if slurm_job.state == "PENDING":
                return _Shard(f"queued as job {slurm_job.id} ({slurm_job.reason}){retry}", done)
            if not last or last.ended or last.slurm_job != slurm_job.id:
                return _Shard(f"running as job {slurm_job.id}, starting up{retry}", done)
        if not last:
            return _Shard("waiting" if self.is_running else "not run", done)
        if self._is_going(last) and last.batches:
            return _Shard(f"{last.waiting} at the provider", done)
        if self._is_going(last):
            where = f"as job {last.slurm_job}" if last.slurm_job else f"on {last.host}"
            rate = last.tokens / max(1, last.updated - last.started)
            again = f", attempt {last.number}" if last.number > 1 else ""
            return _Shard(f"running {where}{again}, {rate:,.0f} tokens/s", done)
        cause = IN_WORDS[last.cause or "error"]
        if last.started < self._controller.started and self.is_running:
            return _Shard(f"waiting, after: {cause}", done)
        is_lost = not self._controller.outcome and not self.is_running
        if last.batches and last.cause in ("stopped", "killed"):
            return _Shard("ended, with batches for the next start to collect", done)
        if is_lost and last.cause in ("stopped", "killed") and not self._run.snapshot.cluster:
            return _Shard("ended with its controller", done)
        if last.message == OVER_BUDGET:
            return _Shard("stopped at the budget", done, OVER_BUDGET)
        what = last.message[:_MOST_SHOWN] or cause
        if last.message and last.cause not in ("error", "killed"):
            what = f"{cause}: {what}"
        slurm = f" (Slurm job {last.slurm_job}, attempt {last.number})" if last.slurm_job else ""
        return _Shard(cause, done, what + slurm)

    def _workload(self, job: tuple[str, str, str]) -> Workload | None:
        """One that is older than its plans belongs to an earlier config."""
        wave, subject, _ = job
        file, plans = self._run.paths.job(*job).workload, self._run.schedule.plans(wave, subject)
        try:
            is_current = all(file.stat().st_mtime >= plan.stat().st_mtime for plan in plans)
            return Workload.read(file) if is_current else None
        except (FileNotFoundError, ValueError):
            return None

    def jobs(self) -> tuple[list[_Row], dict[Path, str]]:
        """A row for each shard with work, and the causes of failures by their logs."""
        rows, failures = [], {}
        for job in self._run.schedule.jobs():
            wave, subject, runner = job
            name = runner if runner == subject else f"{runner} for {subject}"
            workload, row = self._workload(job), partial(_Row, runner, subject, wave)
            if workload is None:
                rows.append(row(None, None, None, "not planned yet"))
            elif not any(workload.pending):
                rows.append(row(None, workload.trials, workload.trials, "all stored"))
            for shard, pending in enumerate(workload.pending if workload else ()):
                if pending:
                    found = self.shard(job, shard, pending)
                    rows.append(row(shard, *found.counts, found.state))
                    log = self._run.paths.log(f"generate_{wave}", subject, runner, str(shard))
                    if found.failure:
                        failures[log] = f"{name}, {wave}: {found.failure}"
                    elif found.state.startswith(("queued", "running", "ended", "waiting for")):
                        failures[log] = ""  # the error in its log is no news
        return rows, failures

    def failed_steps(self) -> Iterator[tuple[Path, str]]:
        controller = self._controller
        for log in sorted((self._run.paths.root / "logs").rglob("*.log")):
            is_own = log.parent != self._run.paths.slurm_logs and log.name != "salvage.log"
            if is_own and log.stat().st_mtime >= controller.started and (error := _last_error(log)):
                yield log, error
        log = Path(controller.log)
        if log.is_file():
            refused = _REFUSED.search(log.read_text(errors="replace"))
            if refused and controller.outcome != "finished":
                yield log, " ".join(refused[0].split())[:_MOST_SHOWN]


def _has_older_report(run: Run) -> bool:
    """As a run leaves it that stops early, with `--until` or a target."""
    with suppress(FileNotFoundError, UserError):
        return Manifest.read(run.paths.manifest).snapshot != run.snapshot.stamp
    return False


def _headline(run: Run, controller: Controller, queued: Sequence[QueuedJob]) -> str:
    who, report = controller.process, run.paths.report
    if controller.outcome == "finished":
        if _has_older_report(run):
            return f"finished its targets. {report} is still that of an earlier config"
        return f"finished. The report is {report}" if report.exists() else "finished its targets"
    if controller.outcome:
        return f"failed or was interrupted. Snakemake's log is {controller.log}"
    if not controller.is_alive(run.paths):
        left = f" {len(queued)} of its jobs are still in the queue." if queued else ""
        where = "" if who.lives() is False else " there, or here after one start with --unlock"
        return (
            f"has lost its controller ({who}).{left} What was generated is kept. "
            f"Run the same command again{where}"
        )
    return f"has been running for {_span(time.time() - controller.started)} ({who})"


def _failure_lines(run: Run, watch: _Watch, of_jobs: dict[Path, str]) -> list[str]:
    """However many jobs have stopped at the budget, it is said once."""
    failures = {log: it for log, it in (dict(watch.failed_steps()) | of_jobs).items() if it}
    faults = {log: it for log, it in failures.items() if not it.endswith(OVER_BUDGET)}
    lines = [f"Failed: {cause}\n   Log: {log}" for log, cause in faults.items()]
    return lines if faults == failures else [*lines, budget_reached(run)]


def what_failed(run: Run) -> list[str]:
    """For the end of a failed run. A job that is killed cannot say so itself."""
    controller = Controller.read(run.paths)
    if not controller:
        return []
    watch = _Watch(run, controller.model_copy(update={"outcome": "failed"}))
    return _failure_lines(run, watch, watch.jobs()[1])


def _spending(run: Run) -> Iterator[str]:
    rows = [
        (name, model, f"{it.input_tokens:,}", f"{it.output_tokens:,}", dollars(it.usd))
        for name, own in spent_by(run).items()
        for model, it in own.items()
    ]
    if rows:
        header = "run", "model", "input tokens", "output tokens", "spent"
        yield from ("", aligned([header, *rows], right=(2, 3, 4)))
        total, budget = total_spent(run), run.config.budget
        of = f" of a budget of {dollars(budget.usd)}" if budget else ""
        yield f"Spent in all: {dollars(total.usd)}{of}."
        if total.unconfirmed_usd:
            unsure = dollars(total.unconfirmed_usd)
            yield f"Of that, {unsure} is the worst case of requests whose usage is not yet known."


def _money(run: Run) -> dict[str, Any]:
    return {
        "budget_usd": run.config.budget.usd if run.config.budget else None,
        "spent_usd": total_spent(run).usd,
        "spent": {
            name: {model: it.model_dump() for model, it in own.items()}
            for name, own in spent_by(run).items()
        },
    }


def status(config_file: Path, *further: Path, overrides: Mapping[str, Any] | None = None) -> Status:
    now, _ = take([config_file, *further], overrides)
    name, controller = now.config.name, Controller.read(now.paths)
    rows: list[_Row] = []
    failures: list[str] = []
    lines = [f"{name} has not been started in this folder."]
    state, is_current, is_well = "not started", False, False
    if controller:
        run = Run(Snapshot.read(now.paths.snapshot(controller.snapshot)))
        watch = _Watch(run, controller)
        rows, of_jobs = watch.jobs()
        failures = _failure_lines(run, watch, of_jobs)
        lines = [f"{name} {_headline(run, controller, watch.queued)}"]
        state = controller.outcome or ("running" if watch.is_running else "lost")
        is_current = run.snapshot.placed(None, {}).stamp == now.stamp
        if not is_current:
            lines.append("The config, its files or cotfaith have changed since that run started.")
        has_report = state == "finished" and is_current and not _has_older_report(run)
        is_well = (watch.is_running or has_report) and not failures
    if rows:
        lines += ["", aligned([_HEADER, *(it.cells for it in rows)], right=(2, 3))]
    lines += _spending(Run(now))
    for failure in failures:
        lines += ["", failure]
    fields = {"name": name, "state": state, "is_well": is_well, "is_current": is_current}
    details = {"jobs": list(map(asdict, rows)), "failures": failures, **_money(Run(now))}
    return Status("\n".join(lines), is_well, fields | details)
