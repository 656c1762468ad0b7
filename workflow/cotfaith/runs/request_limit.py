"""The most requests that a run may make. A config that asks for more holds a slip."""

from collections.abc import Iterator

from cotfaith.cluster.catalogue import planned_items
from cotfaith.errors import UserError
from cotfaith.records import POOLED
from cotfaith.runs.forecast import UNKNOWN_ITEMS, Forecast
from cotfaith.runs.run import Run

MOST_REQUESTS = 100_000_000


def _parts(run: Run) -> Iterator[tuple[int, str]]:
    """For each study and data set, about how many requests it causes, and the keys behind that."""
    config = run.config
    items = {
        name: planned_items(settings, languages[0]) or UNKNOWN_ITEMS
        for name, settings in config.datasets.items()
        if (languages := config.languages_of(name))
    }
    for study in config.studies:
        subjects = [it for it in config.subjects(study) if not config.models[it].recorded]
        tables = config.tables(study)
        for dataset in dict(tables):
            rounds = run.schedule.rounds(subjects[0]) + run.schedule.rounds(POOLED)
            samples = max(config.sampling_for(it, dataset, study).samples for it in subjects)
            versions = sum(name == dataset for name, _ in tables)
            each = sum(it.most for own, it in rounds if own == study)
            yield (
                len(subjects) * items[dataset] * versions * samples * each,
                f"{len(subjects):,} (studies.{study}.models) x {items[dataset]:,} "
                f"(datasets.{dataset}.n) x {versions} (studies.{study}.languages) x {samples:,} "
                f"(sampling.samples) x up to {each:,} for each sample (the other keys of "
                f"studies.{study})",
            )


def check_requests(forecast: Forecast) -> None:
    """It counts as `cotfaith plan` does: by the bound, where requests depend on replies."""
    total = sum(forecast.demand(*job).load.requests for job in forecast.run.schedule.jobs())
    if total > MOST_REQUESTS:
        _, largest = max(_parts(forecast.run), default=(0, "the keys under 'studies'"))
        raise UserError(
            f"this config could make {total:,} requests, and a run may make {MOST_REQUESTS:,}. "
            f"The largest part is {largest}. Lower one of these, or split the run"
        )
