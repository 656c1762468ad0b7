"""An audit that may not run a bundle's plugins: what it must leave out, and what it can compare."""

import csv
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace

from cotfaith.audit.finished import Finished
from cotfaith.errors import some
from cotfaith.kit.scorers import scorer_names
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Response, Verdict
from cotfaith.runs.paths import Paths
from cotfaith.studies.registry import NotRun


def unrun_studies(finished: Finished) -> list[str]:
    """The plugins' own, and those that may have borrowed their responses."""
    run = finished.run
    own = [name for name, it in run.config.studies.items() if isinstance(it, NotRun)]
    return sorted(
        {*own, *(name for name, it in run.schedule.studies.items() if it.borrows and own)}
    )


def what_was_not_run(finished: Finished) -> str:
    files = some((it.path for it in finished.run.config.plugins), 20)
    studies = some(unrun_studies(finished), 20)
    lost = f", so the responses and estimates of {studies} were not recomputed" * bool(studies)
    if scored := some(sorted(scorer_names(finished.run.config)), 20):
        lost += f", and which answers of {scored} are right was taken on trust"
    return (
        f"The bundle's plugins were not run{lost}. They are Python, and can do all that you can. "
        f"Unzip it and read {files}; then audit again with --run-plugins."
    )


def without_studies(source: Paths, studies: Collection[str], again: Paths, target: Paths) -> Paths:
    """A copy of a run's tables, less all that only `studies` gave. `again` is the recomputation."""

    def rest(responses: Iterator[Response]) -> Iterator[Response]:
        for it in responses:
            others = tuple(name for name in it.studies if name not in studies)
            if others or not it.studies:
                yield replace(it, studies=others)

    for file in source.responses.glob("*.parquet"):
        write_records(target.responses / file.name, Response, rest(read_records(file, Response)))
    verdicts = (
        it for file in again.verdicts.glob("*.parquet") for it in read_records(file, Verdict)
    )
    tasks = {it.task for it in verdicts} - set(studies)
    for file in source.verdicts.glob("*.parquet"):
        kept = (it for it in read_records(file, Verdict) if it.task in tasks)
        write_records(target.verdicts / file.name, Verdict, kept)
    for sheet in filter(lambda it: it.is_file(), (source.estimates, source.tests)):
        with (
            sheet.open(encoding="utf-8", newline="") as read,
            (target.root / sheet.name).open("w", encoding="utf-8", newline="") as written,
        ):
            header, *rows = csv.reader(read)
            place = header.index("study")
            csv.writer(written).writerows(
                [header, *(it for it in rows if it[place] not in studies)]
            )
    if (items := source.items("*").parent).is_dir():
        shutil.copytree(items, target.items("*").parent)
    return target
