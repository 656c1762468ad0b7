"""`cotfaith plan --detect`: how many items show a difference in each study's main measure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cotfaith.kit.views import Measure
from cotfaith.record_files import read_columns, read_records, read_stamp
from cotfaith.records import POOLED, Estimate
from cotfaith.report.findings import ESTIMATES
from cotfaith.runs.run import Run
from cotfaith.stats.power import POWER, items_for_any_rate, items_needed
from cotfaith.terminal import aligned, number

_FEW_ITEMS = 20
_HEADER = ("study", "main measure", "data set", "pilot's value", "scored", "items needed", "")


@dataclass(frozen=True)
class Needed:
    """Of the model, language and rater that needs most. `items` is None if `note` says why."""

    study: str
    measure: str
    dataset: str = ""
    model: str = ""
    pilot_value: float | None = None
    pilot_items: int = 0
    scored_items: int = 0
    items: int | None = None
    note: str = ""

    @property
    def cells(self) -> tuple[str, ...]:
        value = "" if self.pilot_value is None else number(round(self.pilot_value, 2))
        scored = f"{self.scored_items:,} of {self.pilot_items:,}" if self.pilot_items else ""
        items = "?" if self.items is None else f"{self.items:,}"
        return self.study, self.measure, self.dataset, value, scored, items, self.note


class _Units:
    """What `n` counts, an item or a pair, for each of a run's responses."""

    def __init__(self, run: Run) -> None:
        self.of_response: dict[str, str] = {}
        self.asked: dict[tuple[str, str], set[str]] = defaultdict(set)
        for file in run.paths.responses.glob("[!.]*.parquet"):
            for id_, model, dataset, item, pair in read_columns(
                file, "id", "model", "dataset", "item", "pair"
            ):
                self.of_response[id_] = pair or item
                self.asked[model, dataset].add(pair or item)


def _by_item(estimate: Estimate, units: Mapping[str, str]) -> dict[str, list[tuple[float, float]]]:
    """The scores of each item, with their weights."""
    scores, found = estimate.scores, defaultdict(list)
    assert scores
    for row, value in enumerate(scores.values):
        weight = scores.weights[row] if scores.weights else 1
        if value is not None and weight:
            found[units[scores.responses[row] or scores.others[row]]].append((value, weight))
    return found


def _of_estimate(
    estimate: Estimate, label: str, units: _Units, difference: float, level: float
) -> Needed:
    key, scores = estimate.key, estimate.scores
    place = key.study, label, key.dataset, key.model, estimate.value
    asked = len(units.asked[key.model, key.dataset])
    if not scores:
        return Needed(*place, note="it is no mean of scores of single items")
    if estimate.value is None or not (items := _by_item(estimate, units.of_response).values()):
        return Needed(*place, asked, note=f"no item has a score for {key.model}")
    totals = [sum(value * weight for value, weight in own) for own in items]
    weights = [sum(weight for _, weight in own) for own in items]
    values = {value for own in items for value, _ in own}
    is_signed = bool(scores.before) or "difference" in estimate.formula or min(values) < 0
    needed = items_needed(totals, weights, asked, difference, level, -1 if is_signed else 0)
    note = "all scores were alike" if len(values) == 1 else ""
    return Needed(*place, asked, len(items), needed, note)


def _main_rows(estimates: Sequence[Estimate], study: str, measure: Measure) -> list[Estimate]:
    rows = [("study", (study,)), ("group", ("",)), *measure.rows.items()]
    own = [it for it in estimates if all(getattr(it.key, axis) in kept for axis, kept in rows)]
    return [it for it in own if POOLED not in (it.key.dataset, it.key.model)]


def _needed(pilot: Run, difference: float) -> Iterator[Needed]:
    estimates = list(read_records(pilot.paths.findings / ESTIMATES, Estimate, ["responses"]))
    units, level = _Units(pilot), pilot.config.report.confidence
    for name, study in pilot.schedule.studies.items():
        if not study.measures:
            yield Needed(name, "", note="it names no main measure")
            continue
        measure, by_dataset = study.measures[0], defaultdict(list)
        for it in _main_rows(estimates, name, measure):
            found = _of_estimate(it, measure.label, units, difference, level)
            by_dataset[it.key.dataset].append(found)
        if not by_dataset:
            yield Needed(name, measure.label, note="the pilot has no estimate of it")
        for own in by_dataset.values():
            yield max(own, key=lambda it: (it.items is None, it.items))


def _is_finished(pilot: Run) -> bool:
    """Under the present config."""
    outcomes = pilot.schedule.outcomes().items()
    return (pilot.paths.findings / ESTIMATES).is_file() and all(
        path.exists() and read_stamp(path) == pilot.wave_stamp(*it) for path, it in outcomes
    )


@dataclass(frozen=True)
class Detection:
    """`needed` is None without a finished pilot."""

    difference: float
    power: float
    confidence: float
    items_for_any_rate: int
    needed: list[Needed] | None

    def lines(self) -> Iterator[str]:
        test = f"{self.power:.0%} power, in a two-sided test at {1 - self.confidence:.2g}"
        yield (
            f"Items that show a difference of {self.difference:g} between two models or "
            f"checkpoints, with {test}:"
        )
        yield ""
        if self.needed is None:
            yield (
                "This needs a finished pilot of the present config: use `cotfaith run` with "
                f"--limit {_FEW_ITEMS}.\nUntil then, {self.items_for_any_rate:,} items are enough "
                "for any rate to which every item adds a response."
            )
            return
        yield aligned([_HEADER, *(it.cells for it in self.needed)], right=(3, 4, 5))
        yield ""
        yield "Each row is for the model, language and rater that needs most."
        yield "These are cautious: two models that find the same items hard need fewer."
        if any(it.pilot_items and it.scored_items < _FEW_ITEMS for it in self.needed):
            yield (
                f"Fewer than {_FEW_ITEMS} scored items say little about the spread, least of all "
                "where they were alike, so\nnearly the largest possible one is assumed. A larger "
                "pilot may lower these numbers."
            )


def detection(run: Run, pilot: Run | None, difference: float) -> Detection:
    level = run.config.report.confidence
    needed = list(_needed(pilot, difference)) if pilot and _is_finished(pilot) else None
    return Detection(difference, POWER, level, items_for_any_rate(difference, level), needed)
