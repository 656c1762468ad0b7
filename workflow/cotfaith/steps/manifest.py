"""Writing manifest.json, and the methods.md that tells it in prose."""

import json
import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cotfaith.errors import UserError
from cotfaith.generation.segments import Entry, read_header
from cotfaith.hashing import digest, file_digest, seed_from
from cotfaith.report.findings import Findings
from cotfaith.runs.manifest import Batch, Manifest, ModelRecord
from cotfaith.runs.paths import JobPaths
from cotfaith.runs.portable import data_files, with_paths
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.provenance import code_of, packages
from cotfaith.runs.run import Run
from cotfaith.runs.spending import spent_by
from cotfaith.terminal import counted

Job = tuple[str, str, str]


def seeds_of(seed: int) -> dict[str, int]:
    return {"run": seed, "bootstrap": seed_from(seed, "bootstrap")}


def batches_of(entries: Iterable[Entry]) -> dict[str, Batch]:
    counts = Counter(segment for segment, _ in {(it.segment, it.id) for it in entries})
    batches = {}
    for segment, count in sorted(counts.items()):
        header = read_header(segment) or {}
        header.pop("model", None)
        batches[segment.name] = Batch(completions=count, **header)
    return batches


def _model(run: Run, name: str, jobs: Iterable[Job]) -> ModelRecord:
    model = run.model(name)
    used = {job: set(run.usage(*job).completions) for job in jobs if job[2] == name}
    ids = set().union(*used.values())
    stored = run.store.index(model.identity).values()
    entries = [it for own in stored for it in own if it.id in ids]
    if lost := ids - {it.id for it in entries}:
        for job in (job for job, own in used.items() if own & lost):  # to be queued again
            run.paths.job(*job).workload.unlink(missing_ok=True)
            run.paths.outcome(*job[:2]).unlink(missing_ok=True)
        raise UserError(
            f"{counted(len(lost), 'completion')} of {name} that the results rest on went from "
            f"{run.store.folder(model.identity)} during the run. Run again to replace them"
        )
    return ModelRecord(
        identity=model.identity,
        key=model.identity.key,
        template=digest(model.template.text),
        batches=batches_of(entries),
    )


def _origins(run: Run) -> dict[str, dict[str, str]]:
    """For each data set, the digests of its files as they were read, or its commits on the hub."""
    files = {it: run.paths.origin(it) for it in run.config.datasets if run.config.languages_of(it)}
    return {name: json.loads(it.read_bytes()) for name, it in files.items() if it.exists()}


def _work(run: Run, finished: list[tuple[str, str]], jobs: list[Job]) -> Iterator[Path]:
    """What an audit reads beside the outputs."""
    paths = run.paths
    yield paths.snapshot(run.snapshot.stamp)
    yield paths.label_traces
    probes = ProbeFiles(run)
    yield from map(paths.probes, filter(probes.current, probes.subjects))
    yield from map(paths.items, _origins(run))
    for wave, subject in finished:
        yield from run.schedule.plans(wave, subject)
    for wave, subject, runner in jobs:
        yield from (paths.model(runner), paths.tokenizer(runner))
        yield paths.job(wave, subject, runner).usage


def _outputs(run: Run) -> Iterator[Path]:
    paths = run.paths
    yield from paths.output_files
    for folder in paths.output_folders:
        yield from folder.glob("[!.]*")


def _forget_other_jobs(run: Run, jobs: Iterable[Job]) -> None:
    """Their completions may now be pruned. If a config brings them back, they must look again."""
    current = {run.paths.job(*job).usage for job in jobs}
    pattern = run.paths.job("*", "*", "*").usage.relative_to(run.paths.root)
    for usage in set(run.paths.root.glob(str(pattern))) - current:
        JobPaths(usage.parent).workload.unlink(missing_ok=True)


def write_manifest(run: Run, findings: Findings) -> None:
    from cotfaith.report.methods import write_methods
    from cotfaith.steps.methods import facts_of

    paths, config, origins = run.paths, run.config, _origins(run)
    waves = run.schedule.outcomes().values()
    unfinished = [
        (wave, subject) for subject, wave in (it.split(": ") for it in findings.unfinished)
    ]
    finished = [it for it in waves if it not in unfinished]
    jobs = [job for job in run.schedule.jobs() if job[:2] in finished]
    as_read = {file: version for origin in origins.values() for file, version in origin.items()}

    def digests(files: Iterable[Path]) -> dict[str, str]:
        present = sorted(filter(Path.is_file, set(files)))
        return {it.relative_to(paths.root).as_posix(): file_digest(it) for it in present}

    # After a failure the findings do not stay.
    explained = [] if unfinished else [paths.findings / "estimates.parquet"]
    has_glotlid = any(run.schedule.identifier_files(*it) for it in finished)
    manifest = Manifest(
        complete=not unfinished,
        unfinished=unfinished,
        snapshot=run.snapshot.stamp,
        code=code_of(run.snapshot.code),
        seeds=seeds_of(config.seed),
        models={name: _model(run, name, jobs) for name in sorted({job[2] for job in jobs})},
        data={
            name: as_read.get(str(path)) or file_digest(path)
            for name, path in sorted(data_files(config).items())
            if str(path) in as_read or path.is_file()
        },
        hub_data={name: it for name, it in origins.items() if not config.datasets[name].path},
        glotlid=json.loads(paths.glotlid.read_bytes())["version"] if has_glotlid else None,
        outputs={},
        work=digests([*_work(run, finished, jobs), *explained]),
        python=platform.python_version(),
        packages=packages(),
        config=with_paths(config.model_dump(mode="json")),
        spent=spent_by(run),
    )
    write_methods(facts_of(run, findings, manifest), paths.methods, paths.references)
    manifest.outputs = digests(_outputs(run))
    manifest.write(paths.manifest)
    if manifest.complete:
        _forget_other_jobs(run, jobs)
        run.claimant.finish(manifest.batch_files)
