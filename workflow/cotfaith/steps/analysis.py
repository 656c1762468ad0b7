"""The steps after generation: gathering responses, statistics and the report."""

import json
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cotfaith.config.tasks import RULE_RATERS
from cotfaith.datasets.labels import read_labels
from cotfaith.files import write_text
from cotfaith.kit.disagreements import disagreements
from cotfaith.kit.plugins import blaming_plugins
from cotfaith.kit.quality import quality_of
from cotfaith.record_files import read_columns, read_records, read_stamp, write_records
from cotfaith.records import Case, Response, Verdict
from cotfaith.report.findings import ESTIMATES, Findings, ModelNote
from cotfaith.report.sheets import write_estimates, write_tests
from cotfaith.runs.filter_cases import filter_cases
from cotfaith.runs.group_columns import copy_with, group_columns
from cotfaith.runs.input_notes import collecting, notes_on
from cotfaith.runs.label_traces import note_traces, traces_met
from cotfaith.runs.plans import planned_cases
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.steps.estimation import corrected, estimate_all
from cotfaith.steps.manifest import write_manifest
from cotfaith.studies.registry import labelled_tasks

_TEXTS = ("trace", "reply", "question", "choices", "messages", "cue", "prefix", "turns", "examples")


def _current_files(run: Run) -> list[Path]:
    """After a failure some files are missing, and some are left from an earlier config."""
    return [
        path
        for path, job in run.schedule.outcomes().items()
        if path.exists() and read_stamp(path) == run.wave_stamp(*job)
    ]


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def lean_responses(run: Run) -> list[Response]:
    files = sorted(run.paths.responses.glob("*.parquet"))
    return [it for path in files for it in read_records(path, Response, without=_TEXTS)]


def _texts_of(run: Run, ids: set[str]) -> dict[str, tuple[str, str]]:
    files = run.paths.responses.glob("*.parquet")
    rows = (it for path in files for it in read_columns(path, "id", "trace", "reply"))
    return {id_: (trace, reply) for id_, trace, reply in rows if id_ in ids}


def lean_verdicts(run: Run) -> list[Verdict]:
    files = sorted(run.paths.verdicts.glob("*.parquet"))
    return [it for path in files for it in read_records(path, Verdict, ["text"])]


def _idle_keys(run: Run) -> Iterator[str]:
    """Only now is it known which data sets the recorded files hold."""
    datasets = run.config.datasets
    if keyed := {name for name, it in datasets.items() if it.group_by or it.scorer}:
        files = run.paths.responses.glob("*.parquet")
        held = {name for path in files for (name,) in read_columns(path, "dataset")}
        for name in sorted(keyed - held):
            key = "group_by" if datasets[name].group_by else "scorer"
            yield f"datasets.{name}.{key} has no effect: no response is of that data set."


def responses(run: Run) -> None:
    """Gather the run's responses, and its verdicts with the labels from the user's files."""
    config, files = run.config, _current_files(run)
    _emptied(run.paths.responses)
    _emptied(run.paths.verdicts)
    columns = group_columns(path for path in files if gives_responses(path.stem))
    for path in files:
        folder = run.paths.responses if gives_responses(path.stem) else run.paths.verdicts
        target = folder / f"{path.parent.name}.{path.name}"
        if columns and gives_responses(path.stem):
            copy_with(columns, path, target)
        else:
            shutil.copyfile(path, target)
    for name, dataset in config.datasets.items():
        if dataset.compare and config.languages_of(name) and run.paths.filters(name).exists():
            shutil.copyfile(run.paths.filters(name), run.paths.verdicts / f"{name}.filters.parquet")
    compared = SimilarityFiles(run)
    for subject in filter(compared.current, compared.subjects):
        shutil.copyfile(compared.verdicts(subject), compared.gathered(subject))
    if not any(run.paths.responses.iterdir()):
        write_records(run.paths.responses / "none.parquet", Response, [])
    met = [(it, traces_met(it, run.label_notes())) for it in config.labels]
    with collecting([it.file for it in config.labels]) as notes:
        labels = read_labels(
            met,
            lean_responses(run) if config.labels else [],
            labelled_tasks(config),
            other_raters={*RULE_RATERS, *config.judges},
            texts_of=partial(_texts_of, run),
            filtered=filter_cases(run) if config.labels else {},
        )
    items = [run.paths.items(name) for name in sorted(config.datasets) if config.languages_of(name)]
    notes = [*notes_on([*sorted(files), *filter(Path.exists, items)]), *notes, *labels.notes()]
    notes += _idle_keys(run)
    note_traces(run.paths.label_traces, met)
    write_records(run.paths.verdicts / "labels.parquet", Verdict, labels.verdicts)
    write_text(run.paths.gathered, json.dumps(list(dict.fromkeys(notes))))


def _model_notes(run: Run, files: Sequence[Path]) -> list[ModelNote]:
    notes = []
    for name in sorted({path.parent.name for path in files} & run.config.models.keys()):
        settings = run.config.models[name]
        if settings.recorded:
            form = settings.format or "as found in the file"
            notes.append(ModelNote(name, Path(settings.recorded).name, "recorded", str(form)))
        else:
            model = run.model(name)
            version = model.weights.version[:12] if model.weights else settings.revision
            notes.append(
                ModelNote(name, settings.model, settings.engine, str(model.format), version)
            )
    return notes


@blaming_plugins()
def statistics(run: Run) -> None:
    files = _current_files(run)
    lean, verdicts = lean_responses(run), lean_verdicts(run)
    estimates, comparisons = estimate_all(run.config, lean, verdicts)
    probes = ProbeFiles(run)
    estimates = sorted([*estimates, *probes.estimates()], key=lambda it: it.key)
    comparisons = sorted([*comparisons, *corrected(probes.tests())], key=lambda it: it.key)
    unfinished = tuple(
        f"{subject}: {wave}"
        for path, (wave, subject) in run.schedule.outcomes().items()
        if path not in files
    )
    unfinished += (*probes.unfinished(), *SimilarityFiles(run).unfinished())
    write_estimates(run.paths.estimates, estimates)
    write_tests(run.paths.tests, comparisons)
    findings = Findings(
        estimates,
        comparisons,
        quality_of(lean),
        _model_notes(run, files),
        list(disagreements(lean, verdicts)),
        json.loads(run.paths.gathered.read_bytes()),
        unfinished,
    )
    findings.save(_emptied(run.paths.findings))


def _cases(run: Run) -> Iterator[Case]:
    outcomes = run.schedule.outcomes()
    for wave, subject in (outcomes[path] for path in _current_files(run)):
        if not gives_responses(wave):
            yield from planned_cases(run, wave, subject)


def report(run: Run) -> None:
    from cotfaith.report.page import write_report
    from cotfaith.report.summary import summary
    from cotfaith.report.traces import Sources

    paths, findings = run.paths, Findings.load(run.paths.findings)
    estimates = paths.findings / ESTIMATES
    sources = Sources(paths.responses, paths.verdicts, estimates, partial(_cases, run))
    figures, tables = _emptied(paths.figures), _emptied(paths.tables)
    write_report(run.config, findings, sources, paths.report, figures, tables, paths.kept_figures)
    write_text(paths.summary, summary(run.config, findings, paths.report))
    write_manifest(run, findings)


def _remove_stale(run: Run) -> None:
    """The earlier results, and data sets that were read under an earlier config."""
    paths = run.paths
    for file in (*paths.output_files, paths.manifest, paths.summary):
        file.unlink(missing_ok=True)
    for folder in (paths.figures, paths.tables):
        shutil.rmtree(folder, ignore_errors=True)
    for name in run.config.datasets:
        filters = paths.filters(name)
        if filters.exists() and read_stamp(filters) != run.snapshot.dataset_stamp(name):
            for file in (paths.items(name), paths.origin(name), filters):
                file.unlink(missing_ok=True)


def salvage(run: Run) -> None:
    """After a failure, rewrite the results from what did finish."""
    try:
        _remove_stale(run)
        responses(run)
        statistics(run)
        report(run)
    finally:
        # Without this, Snakemake would take these results for those of an earlier, whole run.
        shutil.rmtree(run.paths.findings, ignore_errors=True)
        run.paths.gathered.unlink(missing_ok=True)
