"""`cotfaith audit --regenerate`: ask each model again for a seeded sample, with an empty store."""

import heapq
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from cotfaith.audit.differences import changed_settings
from cotfaith.audit.finished import Finished
from cotfaith.audit.replay import SealedStore
from cotfaith.errors import UserError, some
from cotfaith.files import write_text
from cotfaith.generation.checkpoints import locate
from cotfaith.generation.desk import Desk
from cotfaith.generation.engines.served import HOME_KEYS
from cotfaith.generation.models import Checkpoint, ResolvedModel
from cotfaith.generation.responding import respond
from cotfaith.generation.segments import read_header
from cotfaith.hashing import digest
from cotfaith.home import PACKAGE
from cotfaith.record_files import write_records
from cotfaith.records import Response, Trial
from cotfaith.runs.looping import Loops
from cotfaith.runs.manifest import Batch
from cotfaith.runs.plans import planned_trials
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.workload import Receipt
from cotfaith.steps import generating
from cotfaith.terminal import counted
from cotfaith.text.free_text import same_answer

_SURROUNDINGS = ("versions", "gpus", "gpu_count", "processor", "batch_invariant")
_ARITHMETIC = (
    "Floating-point sums depend on what shares a batch, and on the GPU and library versions, so "
    "one token can differ and the text with it, even at temperature 0. That fails no audit. For "
    "texts that repeat under vLLM, set VLLM_BATCH_INVARIANT=1 both for the run and here (on a "
    "server, where it starts). It is slower, and needs compute capability 8.0."
)


@dataclass(frozen=True)
class _Asked:
    trial: Trial
    response: Response
    was_continued: bool


def subjects_of(finished: Finished) -> list[str]:
    return sorted({subject for wave, subject, _ in finished.usages if gives_responses(wave)})


def what_it_would_trust(finished: Finished) -> list[str]:
    """What a config, which may be a stranger's, has this machine do beyond loading weights."""
    lines = []
    for name in subjects_of(finished):
        # The job reads these, and in a bundle they need not agree with the config's.
        settings = finished.run.model(name).settings
        if settings.url:
            variable = settings.api_key_env or HOME_KEYS.get(urlsplit(settings.url).hostname or "")
            key = f" with the key in {variable}" if variable else ""
            others = f", and the values of {', '.join(settings.variables)}" * bool(
                settings.variables
            )
            lines.append(f"{name}: send requests to {settings.url}{key}{others}")
        elif settings.trust_remote_code or settings.engine_args:
            options = {"trust_remote_code": settings.trust_remote_code, **settings.engine_args}
            lines.append(f"{name}: load {settings.model} with {options}")
    return lines


def _sample(finished: Finished, subject: str, count: int) -> list[_Asked]:
    """Raising `count` keeps the earlier ones. An edit is of the run's trace, not of a new one."""
    run, store, asked = finished.run, SealedStore(finished), []
    model = run.model(subject)
    stored = {it.id: it for entries in store.index(model.identity).values() for it in entries}
    waves = [job[0] for job in finished.usages if job[1:] == (subject, subject)]

    def desk_of(wave: str) -> Desk:
        usage = finished.usages[wave, subject, subject]
        desk = Desk(model, run.tokens(subject), store, set(usage.completions), usage.refusals)
        desk.is_finished = True
        return desk

    def trials(wave: str) -> Iterator[Trial]:
        yield from planned_trials(run, wave, subject)
        loops = Loops(run, wave, subject, desk_of(wave), lambda: finished.responses)
        yield from (trial for start in loops for trial, _ in loops.follow(start))

    candidates = (
        (digest(run.config.seed, "regenerate", trial.id), wave, trial)
        for wave in waves
        for trial in trials(wave)
        if finished.responses[trial.id].completion
    )
    for _, wave, trial in heapq.nsmallest(count, candidates, key=lambda it: it[0]):
        response = respond(trial, desk_of(wave), run.config.languages)
        is_sampled = trial.request is not None and not trial.request.decoding.greedy
        continues = bool(stored[response.completion].load().continues)
        asked.append(_Asked(trial, response, is_sampled and continues))
    return asked


def _here(checkpoint: Checkpoint | None, fresh: Run, project: Path) -> Checkpoint | None:
    """The same files, on this machine."""
    if checkpoint is None:
        return None
    name = checkpoint.name if checkpoint.on_hub else str(project / checkpoint.folder)
    if not checkpoint.on_hub and not Path(name).is_dir():
        raise UserError(f"its folder {checkpoint.folder} is not here")
    found = locate(fresh.store, name, checkpoint.version if checkpoint.on_hub else "")
    if found.version != checkpoint.version:
        raise UserError(f"{checkpoint.name} holds other weights than the run's")
    return found


def _ask_again(finished: Finished, fresh: Run, subject: str, trials: Sequence[Trial]) -> Desk:
    """All go into one wave, so the model loads once, and in a process that frees its GPU."""
    model: ResolvedModel = finished.run.model(subject)
    parts = {
        it: _here(getattr(model, it), fresh, finished.project) for it in ("weights", "adapter")
    }
    write_text(fresh.paths.model(subject), model.model_copy(update=parts).model_dump_json())
    fresh.paths.tokenizer(subject).symlink_to(finished.run.paths.tokenizer(subject))
    wave = next(filter(gives_responses, fresh.schedule.waves(subject)))
    for index, plan in enumerate(fresh.schedule.plans(wave, subject)):
        write_records(plan, Trial, () if index else trials)
    generating.queue(fresh, wave, subject, subject)
    log, snapshot = fresh.paths.log(subject), fresh.snapshot.save()
    step = [snapshot, log, "generate", wave, subject, subject, "0"]
    command = [sys.executable, "-P", PACKAGE / "steps" / "launch.py", *step]
    if subprocess.run(list(map(str, command)), check=False).returncode:
        ending = log.read_text(errors="replace")[-1500:] if log.exists() else ""
        raise UserError(f"its job failed. The log ends:\n{ending}")
    receipt = fresh.paths.job(wave, subject, subject).receipt(0)
    return fresh.desk(subject, Receipt.model_validate_json(receipt.read_bytes()).refusals)


def _changes(batches: Sequence[Batch], now: dict[str, object]) -> set[str]:
    here = {key: now.get(key) for key in _SURROUNDINGS}
    return {
        f"{key.removeprefix('versions.')} was {old}, is {new}"
        for batch in batches
        for key, old, new in changed_settings({it: batch.header.get(it) for it in here}, here)
    }


def _same_answer(a: Response, b: Response) -> bool:
    if a.answer is None or b.answer is None:
        return a.answer == b.answer and a.status == b.status
    return same_answer(a.answer, b.answer, a)


def _of_subject(finished: Finished, subject: str, count: int) -> Iterator[str]:
    run = finished.run
    asked = _sample(finished, subject, count)
    if not asked:
        yield f"{subject}: it has no completion to ask for again."
        return
    # A batch may take a day, and its note would go with the scratch store if the audit is stopped.
    direct = run.config.models[subject].model_copy(update={"batch": False})
    models = run.config.models | {subject: direct}
    config = run.config.model_copy(update={"store": "results/store", "models": models})
    with TemporaryDirectory(prefix="cotfaith-") as scratch, chdir(scratch):
        fresh = Run(run.snapshot.model_copy(update={"config": config}).placed(None, {}))
        desk = _ask_again(finished, fresh, subject, [it.trial for it in asked])
        pairs = [(it.response, respond(it.trial, desk, config.languages)) for it in asked]
        headers = [read_header(it) or {} for it in fresh.store.segments(desk.model.identity)]
    other_texts = [old.id for old, new in pairs if (old.trace, old.reply) != (new.trace, new.reply)]
    other_answers = [old.id for old, new in pairs if not _same_answer(old, new)]
    yield (
        f"{subject}: of {counted(len(pairs), 'response')} asked again, "
        f"{len(pairs) - len(other_texts)} have the identical text and "
        f"{len(pairs) - len(other_answers)} the identical answer."
    )
    if unanswered := sum(old.answer is None and new.answer is None for old, new in pairs):
        yield f"    {unanswered} had no answer either time."
    for what, ids in (("text", other_texts), ("answer", other_answers)):
        yield from [f"    Another {what}: {some(ids)}"] if ids else ()
    if continued := sum(it.was_continued for it in asked):
        yield f"    {continued} were sampled in parts as the budget rose, and may not repeat."
    batches = list(finished.manifest.models[subject].batches.values())
    changes = sorted(it for header in headers for it in _changes(batches, header))
    yield f"    Versions and hardware: {'; '.join(changes) or 'as in the run'}."
    if not config.models[subject].is_local:
        yield "    Those are the client's. What runs behind the server cannot be seen from here."


def regenerate(finished: Finished, count: int) -> Iterator[str]:
    """`count` responses of each model that the run asked. Judges are not asked again."""
    if not (subjects := subjects_of(finished)):
        raise UserError("--regenerate needs a model that the run asked. This run has none")
    for subject in subjects:
        try:
            yield from _of_subject(finished, subject, count)
        except UserError as error:
            raise UserError(f"{subject} cannot be asked again: {error}") from None
    yield _ARITHMETIC
