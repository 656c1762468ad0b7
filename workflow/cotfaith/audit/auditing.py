"""`cotfaith audit`: check a run's digests, then recompute it from its raw completions."""

import json
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.audit.differences import (
    KEY,
    Differences,
    changed_settings,
    compare_records,
    compare_sheets,
)
from cotfaith.audit.finished import Finished
from cotfaith.audit.outcome import Outcome
from cotfaith.audit.recomputing import recompute
from cotfaith.audit.replay import Replay
from cotfaith.audit.unrun import unrun_studies, what_was_not_run, without_studies
from cotfaith.errors import UserError, some
from cotfaith.generation.store import Store
from cotfaith.hashing import digest, file_digest
from cotfaith.home import code_digest
from cotfaith.record_files import read_records
from cotfaith.records import BY_RESPONSE, Comparison
from cotfaith.report.sheets import write_estimates, write_tests
from cotfaith.runs.paths import Paths
from cotfaith.runs.portable import answer_files, data_files, with_paths
from cotfaith.runs.provenance import is_superseded, packages
from cotfaith.steps.manifest import batches_of, seeds_of
from cotfaith.terminal import counted

_MOST_SHOWN = 8
_DECIDING = ("numpy", "scipy", "statsmodels", "py3langid", "math-verify", "tokenizers", "regex")
# pyarrow's errors, and pydantic's, are among these.
_UNREADABLE = (UserError, OSError, ValueError, KeyError)


def _check_files(finished: Finished, outcome: Outcome) -> None:
    root, manifest, paths = finished.root, finished.manifest, finished.run.paths
    listed, before = manifest.outputs | manifest.work, len(outcome.problems)
    for name, expected in listed.items():
        if not (root / name).is_file():
            outcome.fail(name, "is missing")
        elif file_digest(root / name) != expected:
            outcome.fail(name, "has changed since manifest.json was written")
    for path in sorted(it for folder in paths.output_folders for it in folder.glob("[!.]*")):
        if (name := path.relative_to(root).as_posix()) not in listed:
            outcome.fail(name, "is not in manifest.json")
    frozen = json.loads(paths.snapshot(manifest.snapshot).read_bytes())
    for key, *_ in changed_settings(manifest.config, with_paths(frozen["config"]), "config"):
        outcome.fail("manifest.json", f"{key} is not what the run's jobs were given")
    for key, *_ in changed_settings(manifest.seeds, seeds_of(finished.run.config.seed), "seeds"):
        outcome.fail("manifest.json", f"{key} is not what the run's config gives")
    if manifest.code.digest != frozen["code"]:
        outcome.fail("manifest.json", "code.digest is not that of the code which began the run")
    if len(outcome.problems) == before:
        outcome.confirmed.append(f"{counted(len(listed), 'file')} of the run match their digests.")


def _check_data(finished: Finished, outcome: Outcome) -> None:
    config, listed = finished.run.config, finished.manifest.data
    present = {name: path for name, path in data_files(config).items() if path.is_file()}
    needed, same = answer_files(config), 0
    for name in sorted(listed.keys() | present.keys()):
        if name not in present:
            if name in needed or finished.is_bundle:
                outcome.fail(str(needed.get(name, name)), "is missing")
        elif name not in listed:
            outcome.fail(str(present[name]), "is not in manifest.json")
        elif file_digest(present[name]) != listed[name]:
            outcome.fail(str(present[name]), "has changed since the run read it")
        else:
            same += 1
    if same:
        outcome.confirmed.append(f"Unchanged since the run: {counted(same, 'data file')}.")


def _check_model(finished: Finished, store: Store, name: str, outcome: Outcome) -> None:
    record, model = finished.manifest.models[name], finished.run.model(name)
    found = model.identity, model.identity.key, digest(model.template.text)
    if (record.identity, record.key, record.template) != found:
        outcome.fail("manifest.json", f"models.{name} is not the model that the run asked")
    used = finished.completions(name)
    entries = [it for own in store.index(model.identity).values() for it in own if it.id in used]
    batches = batches_of(entries)
    if lost := sorted(used - {it.id for it in entries}):
        files = [file for file, batch in record.batches.items() if batches.get(file) != batch]
        outcome.fail(
            "store",
            f"{counted(len(lost), 'completion')} of {name} missing or changed: {some(lost, 3)} "
            f"(from {some(files, 3) or 'a file that is gone'} in {store.folder(model.identity)})",
        )
        return
    place = f"models.{name}.batches"
    for file, batch in record.batches.items():
        held = batches[file].completions if file in batches else 0
        if not held or held != batch.completions:
            claim = f"{counted(batch.completions, 'completion')} from {file}"
            outcome.fail("manifest.json", f"{place} has {claim}; the store gives {held}")
        elif batches[file].header != batch.header:
            outcome.fail("store", f"the header of {file} is not as manifest.json has it")
    # Another job may since have stored the same completion again.
    covered = {it.id for it in entries if it.segment.name in record.batches}
    if omitted := sorted({it.segment.name for it in entries if it.id not in covered}):
        outcome.fail("manifest.json", f"{place} lacks {some(omitted, 3)}")
    outcome.confirmed.append(f"{name}: {counted(len(used), 'completion')} with sound checksums.")


def check_digests(finished: Finished, store: Store) -> Outcome:
    """Call it from the project's folder."""
    outcome = Outcome()
    if finished.manifest.models and not store.root.is_dir():
        raise UserError(f"the run's store is not at {store.root}. Name its folder with --store")
    _check_files(finished, outcome)
    _check_data(finished, outcome)
    for name in finished.manifest.models:
        try:
            _check_model(finished, store, name, outcome)
        except (OSError, ValueError) as error:
            outcome.fail("store", f"the completions of {name} cannot be looked up: {error}")
    return outcome


def _listed(lines: Sequence[str]) -> str:
    rest = [f"and {len(lines) - _MOST_SHOWN} more"] if len(lines) > _MOST_SHOWN else []
    return "".join(f"\n    {line}" for line in [*lines[:_MOST_SHOWN], *rest])


def _report(name: str, found: Differences, is_later: bool, outcome: Outcome) -> bool:
    """A later release may give more than the run had. Returns whether nothing differs."""
    if found.changed:
        how_many = counted(len(found.changed), "row")
        outcome.fail(name, f"{how_many} not as recomputed:{_listed(found.changed)}")
    if found.extra:
        how_many = counted(len(found.extra), "row")
        outcome.fail(name, f"{how_many} that the recomputation lacks:{_listed(found.extra)}")
    if found.absent and not is_later:
        outcome.fail(name, f"lacks what was recomputed:{_listed(found.absent)}")
    elif found.absent_rows:  # a column that the run never had leaves nothing of it unchecked
        lacking = _listed(found.absent_rows)
        outcome.unchecked.append(f"{name} lacks these, taken to be new in this release:{lacking}")
    return not (found.changed or found.extra or (found.absent and not is_later))


def _check_sheets_are_whole(finished: Finished, scratch: Path, outcome: Outcome) -> None:
    """Whatever code audits them, the sheets must hold each row of the run's own findings."""
    paths = finished.run.paths
    if not (paths.findings / "estimates.parquet").is_file():
        outcome.fail(str(paths.findings.relative_to(paths.root)), "lacks estimates.parquet")
        return
    write_estimates(scratch / "estimates.csv", finished.estimates(BY_RESPONSE))
    if (comparisons := paths.findings / "comparisons.parquet").is_file():  # no bundle has it
        write_tests(scratch / "tests.csv", read_records(comparisons, Comparison))
    for name, key in (("estimates.csv", KEY), ("tests.csv", (*KEY, "a", "b"))):
        sheets = paths.root / name, scratch / name
        if all(map(Path.is_file, sheets)) and (rows := compare_sheets(*sheets, key).absent_rows):
            outcome.fail(name, f"lacks what the run's own findings hold:{_listed(rows)}")


def _compare(replay: Replay, is_same_code: bool, is_later: bool, outcome: Outcome) -> None:
    kept, again = replay.original.run.paths, replay.paths
    if unrun := unrun_studies(replay.original):
        kept, again = (
            without_studies(it, unrun, replay.paths, Paths(replay.paths.root / name))
            for name, it in (("kept", kept), ("again", again))
        )

    def records(noun: str, files: Sequence[Path], *key: str) -> None:
        names = sorted({it.relative_to(kept.root) for it in files})
        found = {str(it): compare_records(kept.root / it, again.root / it, key) for it in names}
        are_same = [_report(name, it, is_later, outcome) for name, it in found.items()]
        if all(are_same) and (rows := sum(it.rows for it in found.values())):
            outcome.confirmed.append(f"{counted(rows, noun)} recomputed and equal.")

    def tables(own: Path, other: Path) -> list[Path]:
        return [own / it.name for folder in (own, other) for it in folder.glob("[!.]*.parquet")]

    built = [it for it in replay.schedule.all_datasets if again.origin(it).exists()]
    records("item", [kept.items(it) for it in built], "dataset", "language", "id")
    records("response", tables(kept.responses, again.responses), "id")
    verdicts = tables(kept.verdicts, again.verdicts)
    records("verdict", verdicts, "response", "task", "step", "rater")
    for noun, key in (("estimate", KEY), ("test", (*KEY, "a", "b"))):
        name = f"{noun}s.csv"
        if (kept.root / name).is_file():
            found = compare_sheets(kept.root / name, again.root / name, key)
            if _report(name, found, is_later, outcome) and found.rows:
                outcome.confirmed.append(f"{counted(found.rows, noun)} recomputed and equal.")
        else:
            outcome.fail(name, "cannot be compared")
    if replay.original.manifest.complete:
        _check_sheets_are_whole(replay.original, again.root / "original", outcome)
    if outcome.passed and replay.original.manifest.complete:
        # `explain` and `diff` read this file. Other code may set out the same number otherwise.
        path = kept.findings / "estimates.parquet"
        workings = () if is_same_code else ("formula", *BY_RESPONSE)
        found = compare_records(path, again.findings / path.name, ["key"], workings)
        if is_later:
            found.absent_rows, found.absent_columns = [], []
        _report(str(path.relative_to(kept.root)), found, is_later, outcome)


def audit(finished: Finished) -> Outcome:
    """Writes to neither the run nor the store."""
    manifest, is_same_code = finished.manifest, finished.manifest.code.digest == code_digest()
    is_later = is_superseded(manifest.code)
    with TemporaryDirectory(prefix="cotfaith-") as scratch, chdir(finished.project):
        replay = Replay.of(finished, Path(scratch).absolute())
        outcome = check_digests(finished, replay.store)
        outcome.unrun = what_was_not_run(finished) if finished.skips_plugins else ""
        try:
            recompute(replay, outcome)
            _compare(replay, is_same_code, is_later, outcome)
        except _UNREADABLE as error:
            outcome.fail("estimates.csv", f"cannot be recomputed: {error}")
    for runner, addresses in replay.unanswered.items():
        if addresses:
            lack = f"the run has no completion for {counted(len(addresses), 'request')} to {runner}"
            if is_later:
                outcome.unchecked.append(f"As this release plans it, {lack}.")
            else:
                outcome.fail("store", lack)
    if not manifest.complete:
        lacking = some(f"{subject}: {wave}" for wave, subject in manifest.unfinished)
        outcome.fail("manifest.json", f"the run is incomplete. It lacks {lacking}")
    if not is_same_code:
        code = manifest.code
        parts = [
            code.version,
            code.commit and f"commit {code.commit}",
            code.modified and "modified",
        ]
        described = ", ".join(str(it) for it in parts if it)
        outcome.notes.append(f"The run was made by other code than this ({described}).")
    if outcome.problems:
        changed = changed_settings(manifest.packages, packages())
        if moved := [f"{name} {a} to {b}" for name, a, b in changed if name in _DECIDING]:
            outcome.notes.append(f"Packages have changed since the run: {', '.join(moved)}.")
    return outcome
