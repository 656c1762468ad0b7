"""Checks made before the first job, of things that would otherwise fail hours later."""

from importlib.util import find_spec
from pathlib import Path

from cotfaith.config.models import ModelSettings
from cotfaith.datasets.labels import labelled_rows
from cotfaith.errors import Unwritable, UserError, some
from cotfaith.files import check_writable
from cotfaith.generation.checkpoints import locate
from cotfaith.generation.engines import NEEDS, no_encoder, not_installed
from cotfaith.generation.engines.served import api_key
from cotfaith.generation.engines.variables import Variables
from cotfaith.runs.controller import Controller
from cotfaith.runs.hardware import check_kind_of_gpu
from cotfaith.runs.run import Run
from cotfaith.runs.similarity_files import SimilarityFiles

_LOCK_BYTES = 1 << 18


def check_room() -> None:
    """On a full disk Snakemake would fail to write its lock, and show a traceback."""
    try:
        check_writable(Path(".snakemake"), _LOCK_BYTES)
    except Unwritable as error:
        raise Unwritable(Path.cwd(), error) from None


def _check_access(run: Run, name: str, settings: ModelSettings) -> None:
    """Fetching a model's small files shows whether it is gated, before any job is queued."""
    sources = {settings.adapter: "", settings.tokenizer: "", settings.model: settings.revision}
    for source, revision in sources.items():
        if source and not Path(source).expanduser().is_dir():
            try:
                locate(run.store, source, revision)
            except UserError as error:
                raise UserError(f"{name}: {error}") from None


def _check_no_orphans(run: Run) -> None:
    """Jobs outlive a controller that is killed, and a new one would pay for their work again."""
    earlier = Controller.read(run.paths)
    if ids := [job.id for job in earlier.jobs(run.paths)] if earlier else []:
        raise UserError(
            f"an earlier start of '{run.config.name}' still has jobs in the queue: {some(ids)}. "
            f"Let them finish, or end them with `scancel {' '.join(ids)}`. Either way, what they "
            "have generated is kept. Then start again"
        )


def preflight(run: Run, in_conda: bool) -> None:
    """A model that has run before may have all it needs in the store, so it is not checked."""
    _check_no_orphans(run)
    labelled_rows(run.config.labels)
    if SimilarityFiles(run).unfinished() and not in_conda and not find_spec("torch"):
        raise no_encoder()
    for name in sorted({runner for _, _, runner in run.schedule.jobs()}):
        settings = run.config.runners[name]
        if _has_run(run, name):
            continue
        if not settings.is_local:
            api_key(name, settings, settings.url)
            Variables(name, settings)
            continue
        if run.snapshot.cluster:
            _check_access(run, name, settings)
            check_kind_of_gpu(run, name)
        if not in_conda and not find_spec(NEEDS[settings.engine][0]):
            raise not_installed(name, settings.engine)


def _has_run(run: Run, name: str) -> bool:
    """A nickname may since have been given to another model."""
    try:
        before, now = run.model(name).settings, run.config.runners[name]
    except (FileNotFoundError, ValueError):
        return False
    return (before.model, before.engine) == (now.model, now.engine)
