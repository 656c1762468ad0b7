"""Lets a study's later steps stand when an earlier wave is read again for another study's sake.

A wave's outcome is one file for all its studies. What one study finds in it follows from that
study's stamp and the store, unless a request is unanswered or a user's scorer has a say. So it is
noted for each study, and checked whenever the wave is read.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel

from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.kit.scorers import scorer_names
from cotfaith.kit.study import PREPARE
from cotfaith.record_files import read_columns
from cotfaith.records import POOLED, Verdict
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.studies import probing
from cotfaith.studies.resampling import settings as resampling


class _Note(BaseModel):
    """By study: its stamp, and a checksum of what it found. `is_final` covers earlier waves too."""

    stamps: dict[str, str] = {}
    found: dict[str, int] = {}
    is_final: bool = False


def _file(run: Run, wave: str, subject: str) -> Path:
    return run.paths.outcome(wave, subject).with_suffix(".json")


def _read(run: Run, wave: str, subject: str) -> _Note:
    try:
        return _Note.model_validate_json(_file(run, wave, subject).read_bytes())
    except (FileNotFoundError, ValueError):
        return _Note()


def is_settled(run: Run, study: str, wave: str, subject: str) -> bool:
    """Whether the study would find the same, if the wave were read again."""
    note, stamp = _read(run, wave, subject), run.stamps.of_study(study, wave, subject)
    return note.is_final and note.stamps.get(study) == stamp and not run.stamps.reads_all(study)


def _resting_on(run: Run, study: str, wave: str, subject: str) -> Iterator[Path]:
    schedule, paths = run.schedule, run.paths
    probes, similarities = ProbeFiles(run), SimilarityFiles(run)
    for own in schedule.subjects if subject == POOLED else [subject]:
        for it in (it for name, it in schedule.rounds(own) if name == study):
            if (wave, subject) in schedule.sources(it.rule, own):
                yield from (paths.plan(it.rule, own), paths.outcome(it.wave, own))
    outcome = paths.outcome(wave, subject)
    if (
        study == probing.SOURCE
        and subject in probes.subjects
        and outcome in probes.answers(subject)
    ):
        yield paths.probes(subject)
    if study == resampling.NAME and outcome == similarities.rollouts(subject):
        yield similarities.verdicts(subject)


def _earlier_are_final(run: Run, wave: str, subject: str) -> bool:
    waves = run.schedule.waves(subject)
    earlier = [(it, subject) for it in waves[: waves.index(wave)]]
    earlier += [(PREPARE, POOLED)] * (subject != POOLED and bool(run.schedule.prepared(subject)))
    return all(_read(run, *it).is_final for it in earlier)


def note_found(
    run: Run, wave: str, subject: str, found: Mapping[str, int], is_answered: bool
) -> None:
    """What rests on a study's earlier finds is removed, so that no kill can leave it standing."""
    studies = {study for study, _ in run.schedule.rounds(subject)}
    earlier = _read(run, wave, subject)
    changed = [it for it in studies if earlier.stamps and earlier.found.get(it) != found.get(it)]
    for study in changed:
        stale = [*filter(Path.exists, _resting_on(run, study, wave, subject))]
        if stale and is_settled(run, study, wave, subject):  # and so not due to be made again
            write_text(run.paths.unsettled, "")
        for file in stale:
            file.unlink(missing_ok=True)
    if run.paths.unsettled.exists():
        raise UserError(
            f"the completions in {run.store.root} are not those that this run's later rounds were "
            "planned from. Run again to plan them anew"
        )
    is_final = is_answered and not scorer_names(run.config)
    note = _Note(
        stamps={it: run.stamps.of_study(it, wave, subject) for it in studies},
        found={**found},
        is_final=is_final and _earlier_are_final(run, wave, subject),
    )
    write_text(_file(run, wave, subject), note.model_dump_json())


def _by_study(rows: Iterable[tuple[Iterable[str], object]]) -> dict[str, int]:
    """Each row has its studies. Their order follows from all studies' plans, so it is left out."""
    sums: Counter[str] = Counter()
    for studies, row in rows:
        sums.update(dict.fromkeys(studies, zlib.crc32(repr(row).encode())))
    return sums


def responses_found(outcome: Path) -> dict[str, int]:
    columns = "id", "status", "answer", "trace_digest", "completion_tokens"
    return _by_study((studies, it) for studies, *it in read_columns(outcome, "studies", *columns))


def verdicts_found(verdicts: Iterable[tuple[str, Verdict]]) -> dict[str, int]:
    return _by_study(
        ([study], (it.response, it.task, it.step, it.rater, it.label, it.text))
        for study, it in verdicts
    )
