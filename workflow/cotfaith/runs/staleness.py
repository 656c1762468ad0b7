"""Whether a run's earlier files may be kept, in the cases that a rule's stamp cannot see.

Snakemake compares stamps with its records under .snakemake/, and takes a file that it has no
record of for current. Nor does it know the store, which is no rule's input.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from cotfaith.errors import UserError, some
from cotfaith.files import write_text
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.segments import is_sound_up_to
from cotfaith.hashing import file_digest
from cotfaith.kit.study import WAVES
from cotfaith.runs.attempts import log_tail
from cotfaith.runs.dtypes import rival_dtype
from cotfaith.runs.probe_files import ACTIVATIONS
from cotfaith.runs.run import Run
from cotfaith.runs.similarity_files import SIMILARITIES

# Release 0.1.0 stored the replies of such a server, and this line is all that tells of it.
_MISREAD = "reads another number of tokens than it is sent"


class Footing(BaseModel):
    """What the run's files stood on when a controller last saw them.

    `segments` has the size and date of each, and `damage` the lines that had been set aside.
    """

    token: str = Field(default_factory=lambda: secrets.token_hex(8))
    store: str
    pins: dict[str, str]
    segments: dict[str, tuple[int, int]]
    damage: list[str]


def _file(run: Run) -> Path:
    return run.paths.work / "footing.json"


def _token_file(run: Run) -> Path:
    """Among Snakemake's records, so that it is lost with them."""
    return Path(".snakemake", "metadata", f"cotfaith.{run.config.name}")


def _step_folders(run: Run) -> list[Path]:
    names = ("items", "filters", "models", "plans", "outcomes", "probes", SIMILARITIES, *WAVES)
    return [*(run.paths.work / name for name in names), run.paths.findings]


def _pins(run: Run) -> dict[str, str]:
    pins = {}
    for path in run.store.root.glob("pins/*.json"):
        with suppress(OSError):  # another user's, in a shared store
            pins[path.name] = file_digest(path)
    return pins


def _last(run: Run) -> Footing | None:
    try:
        return Footing.model_validate_json(_file(run).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:  # as a dead node may leave it. Its new token is in no record
        return Footing(store=run.config.store, pins={}, segments={}, damage=[])


def _state(segment: Path) -> tuple[int, int]:
    stat = segment.stat()
    return stat.st_size, stat.st_mtime_ns


def _models(run: Run) -> Iterator[ResolvedModel]:
    for file in Path().glob(str(run.paths.model("*"))):  # a removed model may be put back
        with suppress(ValueError):  # written by another version
            yield run.model(file.parent.name)


def note_footing(run: Run) -> None:
    store, segments = run.store, {}
    for path in (it for model in _models(run) for it in store.segments(model.identity)):
        with suppress(FileNotFoundError):  # pruned just now
            segments[path.relative_to(store.root).as_posix()] = _state(path)
    damage = [it.name for it in store.lines_set_aside()]
    footing = Footing(store=run.config.store, pins=_pins(run), segments=segments, damage=damage)
    write_text(_file(run), footing.model_dump_json(indent=1))
    write_text(_token_file(run), footing.token)


def _damaged(run: Run, last: Footing) -> Iterator[str]:
    """Only a file that was touched is read. Decay in the others is found when they are used."""
    found = {it.stem for it in run.store.lines_set_aside() if it.name not in last.damage}
    for name, state in last.segments.items():
        path = run.store.root / name
        with suppress(OSError):  # the step that needs the file says so
            if path.name in found or not (_state(path) == state or is_sound_up_to(path, state[0])):
                yield str(path)


def doubt(run: Run) -> str:
    """Why every step has to run again, or nothing."""
    last, token = _last(run), _token_file(run)
    if last is None and not any(it.exists() for it in _step_folders(run)):
        return ""
    if last is None or not token.is_file() or token.read_text() != last.token:
        return f"this folder's .snakemake has no record of how {run.paths.root} was made"
    if run.paths.unsettled.exists():
        return f"completions in {run.store.root} have changed"
    if last.store != run.config.store:
        return ""  # every stamp has changed with it
    if not all((run.store.root / name).exists() for name in last.segments):
        return f"completions have gone from {run.store.root}"
    if damaged := list(_damaged(run, last)):
        return f"lines of {some(damaged, 3)} were damaged or cut off"
    if not last.pins.items() <= _pins(run).items():
        return f"a pin in {run.store.root} was moved or removed"
    with suppress(UserError, OSError):  # the step that needs a damaged pin says so
        if any(rival_dtype(run, model) for model in _models(run)):
            return "another run has since pinned a model's dtype"
    return ""


def lost_marks(run: Run) -> list[Path]:
    """Of the two files that mark results as whole and current, those that a result stands without.

    A failure removes them, as does `forget_steps`. Snakemake, asked for the result alone, would
    not miss them.
    """
    marks = {run.paths.responses: run.paths.gathered, run.paths.estimates: run.paths.findings}
    return [mark for result, mark in marks.items() if result.exists() and not mark.exists()]


def outdated_queues(run: Run) -> Iterator[Path]:
    """Those of cluster jobs that began, in a wave that never ended. Their work may be done."""
    for wave, subject, runner in run.schedule.jobs() if run.snapshot.cluster else ():
        job, outcome = run.paths.job(wave, subject, runner), run.paths.outcome(wave, subject)
        begun = [it.stat().st_mtime for it in job.folder.glob(job.progress("*").name)]
        is_read = begun and outcome.exists() and outcome.stat().st_mtime >= max(begun)
        if begun and not is_read and run.config.runners[runner].is_local:
            yield job.queue


def check_store_is_there(run: Run) -> None:
    """A store that was moved, or is not mounted, must not be paid for a second time."""
    last, root = _last(run), run.store.root
    if last and last.segments and last.store == run.config.store and not root.is_dir():
        raise UserError(
            f"the store {root} has gone since '{run.config.name}' last ran. If it was moved, set "
            "'store' in the config. To generate everything again, make an empty folder there"
        )


def check_prompts_were_read(run: Run, wave: str, subject: str, runner: str) -> None:
    """Before a job uses stored replies again, and so replaces its log."""
    log = run.paths.log(f"generate_{wave}", subject, runner, "0")
    if _MISREAD in log_tail(log):
        raise UserError(
            f"{log} says that the server of {runner} cut or wrapped the prompts of replies that "
            "are stored. Give the model a new 'revision' to generate them again. If the server "
            "only left cached tokens out of its count, delete that log"
        )


def forget_steps(run: Run) -> None:
    """Also the files of earlier configs, and those that a run which stops early would not reach.

    The results stay until they are replaced, as do the notes of which completions were used.
    """
    paths = run.paths
    for folder in _step_folders(run):
        shutil.rmtree(folder, ignore_errors=True)
    # The activations beside these took a GPU, and are named by their content.
    receipts = paths.work.glob(f"{ACTIVATIONS}/*/*/*.json")
    for file in (paths.glotlid, paths.gathered, *receipts):
        file.unlink(missing_ok=True)
