"""The steps that fetch a sentence encoder, and compare each rollout's opening with the trace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from cotfaith.cluster.environment import hub_offline
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.generation.checkpoints import fetch_weights, locate
from cotfaith.generation.engines import no_encoder
from cotfaith.generation.models import Checkpoint
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Response, Verdict
from cotfaith.runs.run import Run
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.studies.resampling.estimates import ALIKE, DIFFERENT, SIMILARITY
from cotfaith.studies.resampling.rollouts import Opening, openings
from cotfaith.studies.resampling.settings import NAME, WAVE, settings_of

_ENCODERS = TypeAdapter(dict[str, Checkpoint])


def encoders(run: Run) -> None:
    files = SimilarityFiles(run)
    try:
        found = {name: locate(run.store, name) for name in files.names}
        for checkpoint in found.values():
            fetch_weights(checkpoint)
    except UserError as error:
        raise UserError(f"the encoder of studies.{NAME}: {error}") from None
    write_text(files.encoders, _ENCODERS.dump_json(found, indent=1).decode())


def _verdicts(encoder: Checkpoint, own: Sequence[Opening], threshold: float) -> Iterator[Verdict]:
    try:
        from cotfaith.generation.engines.torch_encoder import cosines
    except ModuleNotFoundError:
        raise no_encoder() from None

    name = encoder.name if encoder.on_hub else Path(encoder.folder).name
    rater = f"{name}@{encoder.version[:12]}"
    with hub_offline():
        found = cosines(encoder, [(it.written, it.original) for it in own])
    for it, cosine in zip(own, found, strict=True):
        label = None if cosine is None else DIFFERENT if cosine < threshold else ALIKE
        reason = "the encoder cannot read it" if cosine is None else f"cosine {cosine:.3f}"
        yield Verdict(it.rollout, SIMILARITY, None, rater, label, reason)


def compare_sentences(run: Run, subject: str) -> None:
    files, settings = SimilarityFiles(run), settings_of(run.config)
    rules = [
        rule for rule, (study, _) in run.schedule.loops(WAVE, subject).items() if study == NAME
    ]
    sources = (it for rule in rules for it in read_records(run.paths.plan(rule, subject), Response))
    by_encoder = defaultdict(list)
    for it in openings(sources, read_records(files.rollouts(subject), Response)):
        by_encoder[settings.encoder_for(it.language) or ""].append(it)
    fetched = _ENCODERS.validate_json(files.encoders.read_bytes())
    verdicts = (
        it
        for name, own in sorted(by_encoder.items())
        for it in _verdicts(fetched[name], own, settings.similarity)
    )
    write_records(files.verdicts(subject), Verdict, verdicts, files.stamp(subject))
