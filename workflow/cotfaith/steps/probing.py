"""The steps of probing: find the activations that are lacking, take them, and fit the probes."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from cotfaith.cluster.timing import Load
from cotfaith.errors import UserError
from cotfaith.files import replacing, write_text
from cotfaith.generation.checkpoints import fetch_weights
from cotfaith.generation.engines import not_installed
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.positions import token_at
from cotfaith.generation.quantized import as_probed, check_loader
from cotfaith.generation.rendering import Renderer
from cotfaith.hashing import digest
from cotfaith.kit.cells import Results
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Estimate, Response, Trial, Verdict
from cotfaith.runs.attempts import Attempt
from cotfaith.runs.hardware import check_own_machine
from cotfaith.runs.placing import allocation_for, place_model
from cotfaith.runs.probe_files import ACTIVATIONS, ProbeFiles
from cotfaith.runs.progress import Progress
from cotfaith.runs.run import Run
from cotfaith.runs.workload import Receipt, Workload
from cotfaith.steps.generating import surroundings
from cotfaith.studies import probing
from cotfaith.studies.probing import Probed
from cotfaith.studies.rationalization.criteria import property_of

# Raise it when the same prompts would give other activations.
_FORMAT = 1
_log = logging.getLogger(__name__)

Site = tuple[int, str]


def _probed(run: Run, model: ResolvedModel) -> Iterator[Probed]:
    renderer, tokens = Renderer(model), run.tokens(model.name)
    positions = probing.settings_of(run.config).positions
    trials = read_records(ProbeFiles(run).plan(model.name), Trial)
    for trial in probing.questions(run.config, trials):
        assert trial.request
        prompt, item = renderer.render(trial.request), trial.item
        ids = tokens.encode_prompt(prompt)
        if not model.context or len(ids) < model.context:
            places = (token_at(it, item.question, prompt.text, ids, tokens) for it in positions)
            yield Probed(item.dataset, item.template, tuple(ids), tuple(places))


def _files(run: Run, model: ResolvedModel, queued: Sequence[Probed]) -> dict[Site, Path]:
    """Named by their content. No rule declares them, so they outlive an edit to the config."""
    assert model.shape
    key = digest(_FORMAT, model.identity.key, [it.tokens for it in queued], length=16)
    folder = ProbeFiles(run).job(model.name).folder / "residuals" / key
    sites = probing.settings_of(run.config).sites(model.shape.layers)
    return {(layer, position): folder / f"{layer}.{position}.npy" for layer, position in sites}


def _check_loadable(model: ResolvedModel) -> None:
    assert model.shape
    if model.settings.quantization not in ("", "bitsandbytes") and not model.shape.quantization:
        raise UserError(
            f"only vLLM can quantize to {model.settings.quantization} as it loads, and activations "
            "are taken with transformers. Use a checkpoint that is stored quantized"
        )


def queue_activations(run: Run, subject: str) -> None:
    model, job = run.model(subject), ProbeFiles(run).job(subject)
    try:
        _check_loadable(model)
        queued = sorted(_probed(run, model), key=lambda it: (it.tokens, it.dataset, it.template))
        lacking = [it for it in _files(run, model, queued).values() if not it.exists()]
    except UserError as error:
        raise UserError(f"{subject}, probing: {error}") from None
    properties = {property_of((it.dataset, it.template)) for it in queued}
    load = Load()
    if lacking and len(properties) >= probing.FEWEST_PROPERTIES:
        load = Load(len(queued), sum(len(it.tokens) for it in queued))
        try:
            check_loader(model)
            check_own_machine(run, model, "transformers")
            place_model(run, as_probed(model))
        except UserError as error:
            raise UserError(f"{subject}, probing: {error}") from None
        for checkpoint in filter(None, (model.weights, model.adapter)):
            fetch_weights(checkpoint)
    _log.info("%s, activations: %d of %d prompts to read", subject, load.requests, len(queued))
    job.progress(0).unlink(missing_ok=True)
    write_records(job.queue, Probed, queued)
    write_text(job.workload, Workload(trials=len(queued), loads=[load]).model_dump_json())


def _take(run: Run, model: ResolvedModel, queued: Sequence[Probed], progress: Progress) -> None:
    try:
        from cotfaith.generation.engines.torch_activations import residuals
    except ModuleNotFoundError:
        raise not_installed(model.name, "transformers") from None

    files, positions = _files(run, model, queued), probing.settings_of(run.config).positions
    lacking = {site: path for site, path in files.items() if not path.exists()}
    layers, arrays = {layer for layer, _ in lacking}, {}
    prompts, places = [it.tokens for it in queued], [it.places for it in queued]
    progress.expect(len(queued))
    with ExitStack() as stack:
        for rows, taken in residuals(model, prompts, places, layers) if lacking else ():
            for (layer, position), path in lacking.items():
                if path not in arrays:
                    scratch = stack.enter_context(replacing(path))
                    shape = len(queued), taken[layer].shape[-1]
                    arrays[path] = np.lib.format.open_memmap(scratch, "w+", np.float32, shape)
                arrays[path][rows] = taken[layer][:, positions.index(position)]
            for _ in rows:
                progress.advance(0)
        for array in arrays.values():
            array.flush()
    current = next(iter(files.values())).parent
    for earlier in {*current.parent.iterdir()} - {current}:
        shutil.rmtree(earlier)


def take_activations(run: Run, subject: str, number: str = "1") -> None:
    """`number` counts the attempts. A later one may have been given more GPUs."""
    job, receipt = ProbeFiles(run).job(subject), Receipt()
    if Workload.read(job.workload).pending[0]:
        model, attempt = run.model(subject), Attempt(number=int(number))
        if run.snapshot.cluster:
            given = allocation_for(run, ACTIVATIONS, subject, subject, 0, attempt.number)
            gpus, attempt.minutes = given.gpus, given.minutes
        else:
            gpus = model.settings.gpus or place_model(run, as_probed(model)).count
        model = model.model_copy(update={"gpus": gpus})
        progress = Progress(f"{subject}, activations", job.progress(0), attempt, lambda: None)
        log = run.paths.log(f"generate_{ACTIVATIONS}", subject, subject, "0")
        try:
            with progress.watching(log), surroundings(run, model, "transformers"):
                _take(run, model, list(read_records(job.queue, Probed)), progress)
        except UserError as error:
            raise UserError(f"{subject}: {error}") from None
        receipt = progress.receipt({})
    write_text(job.receipt(0), receipt.model_dump_json())


def _load(path: Path, workload: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(path), np.float64)
    except (OSError, ValueError, EOFError):
        for stale in (path, workload):  # so that the next run queues it again
            stale.unlink(missing_ok=True)
        raise UserError(f"{path} is gone or damaged. Run again to replace it") from None


def fit_probes(run: Run, subject: str) -> None:
    config, files, settings = run.config, ProbeFiles(run), probing.settings_of(run.config)
    job, (traces, labels) = files.job(subject), files.answers(subject)
    queued = list(read_records(job.queue, Probed))
    responses = read_records(traces, Response, without=["trace", "reply", "messages"])
    leans = probing.leans(config, responses, list(read_records(labels, Verdict, ["reason"])))
    sites = _files(run, run.model(subject), queued)
    loaders = {site: partial(_load, path, job.workload) for site, path in sites.items()}
    rows = [(it.dataset, it.template) for it in queued]
    precision = Results(probing.NAME, settings, config, []).precision
    # A wide model's probes take many minutes, so an edit that changes none of this skips them.
    used = files.stamp(subject, of_answers=False), list(map(str, sites.values())), rows
    kept = job.folder / f"fits-{digest(used, sorted(leans.items()), length=16)}.parquet"
    if not kept.exists():
        write_records(kept, Estimate, probing.fit(config, subject, rows, leans, loaders, precision))
    for earlier in {*job.folder.glob("fits-*.parquet")} - {kept}:
        earlier.unlink()
    estimates = read_records(kept, Estimate)
    write_records(run.paths.probes(subject), Estimate, estimates, files.stamp(subject))
