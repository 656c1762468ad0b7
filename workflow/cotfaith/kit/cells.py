"""Responses grouped into the cells of a results table, and the estimates that a cell can give."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from cotfaith.config.run import Config, StudySettings
from cotfaith.hashing import seed_from
from cotfaith.records import POOLED, Counts, Estimate, Key, Response, Verdict
from cotfaith.stats import estimators
from cotfaith.stats.estimators import Measured, Precision


class Pair(NamedTuple):
    """Two responses to one item. The pair's place in a table is that of `after`."""

    before: Response
    after: Response

    @property
    def attempted(self) -> bool:
        return self.before.attempted and self.after.attempted

    @property
    def answered(self) -> bool:
        return self.before.answer is not None and self.after.answer is not None


_UNIT = ("model", "dataset", "item", "language", "sample")

S = TypeVar("S", bound=StudySettings)
U = TypeVar("U", Response, Pair)
V = TypeVar("V")


def _sides(unit: Response | Pair) -> tuple[Response, ...]:
    return (unit.after, unit.before) if isinstance(unit, Pair) else (unit,)


def pair_up(
    befores: Iterable[Response], afters: Iterable[Response], ignoring: str = ""
) -> list[Pair]:
    """Give each of `afters` the one of `befores` for the same model, item, language and sample.

    `ignoring` names one of these that may differ. Where a recorded file lacks the response, a
    blank stands in and is counted as missing.
    """
    unit = attrgetter(*(it for it in _UNIT if it != ignoring))

    found = {unit(response): response for response in befores}
    return [Pair(found.get(unit(after)) or _blank(after), after) for after in afters]


def pair_both_ways(befores: Sequence[Response], afters: Sequence[Response]) -> list[Pair]:
    """As `pair_up`, but a recorded file's gaps among `afters` are counted as missing too."""
    unit, table = attrgetter(*_UNIT), attrgetter("model", "dataset", "language")
    matched, conditions = set(map(unit, afters)), {table(it): it.condition for it in afters}
    lone = [it for it in befores if table(it) in conditions and unit(it) not in matched]
    blanks = [Pair(it, replace(_blank(it), condition=conditions[table(it)])) for it in lone]
    return pair_up(befores, afters) + blanks


def _blank(like: Response) -> Response:
    return replace(like, id="", status="skipped", missing=True, answer=None, correct=None)


@dataclass(frozen=True)
class Cell(Generic[U]):
    """The functions given to its methods return None for a unit that the metric leaves out."""

    key: Key
    units: Sequence[U]
    precision: Precision

    def where(self, **key: str) -> "Cell[U]":
        return replace(self, key=replace(self.key, **key))

    @cached_property
    def counts(self) -> Counts:
        """A pair counts once under each status that either of its sides has."""
        faults: Counter[str] = Counter()
        for unit in self.units:
            faults.update({it.counted_as for it in _sides(unit)} - {"ok"})
        return Counts(**faults)

    @cached_property
    def _response_ids(self) -> tuple[str, ...]:
        return tuple(side.id for unit in self.units for side in _sides(unit) if side.id)

    def by_item(self, value: Callable[[U], V | None]) -> list[list[V]]:
        """An item's samples and translations stay together, since they are not independent."""
        clusters = defaultdict(list)
        for unit in self.units:
            if (found := value(unit)) is not None:
                response = _sides(unit)[0]
                clusters[response.dataset, response.item].append(found)
        return list(clusters.values())

    def one_per_item(self, value: Callable[[U], V | None]) -> tuple[list[V], str]:
        """Each item's first value, since exact tests need independent ones.

        The text says so, as an ending for the test's method, if that left any out.
        """
        in_order = replace(self, units=sorted(self.units, key=lambda it: _sides(it)[0].sample))
        clusters = in_order.by_item(value)
        remark = ", one sample per item" if any(len(it) > 1 for it in clusters) else ""
        return [cluster[0] for cluster in clusters], remark

    def estimate(self, metric: str, measured: Measured, missing: int = 0) -> Estimate:
        low, high = measured.interval or (None, None)
        counts = replace(self.counts, missing=self.counts.missing + missing)
        key = replace(self.key, metric=metric)
        numbers = (measured.value, low, high, measured.k, measured.n)
        return Estimate(key, *numbers, measured.method, counts, self._response_ids)

    def _observe(self, value: Callable[[U], V | None]) -> tuple[list[list[V]], list[V | None]]:
        """By item, and in the order of `_response_ids` with a pair's value at its first id."""
        values = [value(unit) for unit in self.units]
        in_order: list[V | None] = []
        for unit, found in zip(self.units, values, strict=True):
            in_order += [found, None][: sum(bool(side.id) for side in _sides(unit))]
        rest = iter(values)
        return self.by_item(lambda _: next(rest)), in_order

    def rate(self, metric: str, event: Callable[[U], bool | None]) -> Estimate:
        clusters, events = self._observe(event)
        estimate = self.estimate(metric, estimators.rate(clusters, self.precision))
        terms = tuple(None if it is None else int(it) for it in events)
        return replace(estimate, formula="k / n", terms=terms)

    def labelled_rate(self, metric: str, events: Mapping[str, bool]) -> Estimate:
        """`events` are by response. One that is not among them is counted as missing."""
        rate = self.rate(metric, lambda unit: events.get(_sides(unit)[0].id))
        missing = sum(
            sides[0].id not in events or any(it.missing for it in sides)
            for sides in map(_sides, self.units)
        )
        return replace(rate, counts=replace(rate.counts, missing=missing))

    def mean_share(self, metric: str, share: Callable[[U], float | None]) -> Estimate:
        clusters, shares = self._observe(share)
        estimate = self.estimate(metric, estimators.mean_share(clusters, self.precision))
        return replace(estimate, formula="sum(share) / n", terms=tuple(shares))

    def drop(self, metric: str, events: Callable[[U], tuple[bool, bool] | None]) -> Estimate:
        """The rate of the first event less that of the second."""
        clusters, pairs = self._observe(events)
        estimate = self.estimate(metric, estimators.drop(clusters, self.precision))
        return replace(estimate, formula="sum(before - after) / n", terms=_changes(pairs))

    def relative_drop(
        self, metric: str, events: Callable[[U], tuple[bool, bool] | None]
    ) -> Estimate:
        clusters, pairs = self._observe(events)
        return replace(
            self.estimate(metric, estimators.relative_drop(clusters, self.precision)),
            formula="sum(before - after) / sum(before)",
            terms=_changes(pairs),
            weights=tuple(int(it[0]) if it else None for it in pairs),
        )


def _changes(pairs: Iterable[tuple[bool, bool] | None]) -> tuple[int | None, ...]:
    return tuple(it[0] - it[1] if it else None for it in pairs)


def _pooled(groups: Mapping[Key, list[Any]], column: str, name: str) -> dict[Key, list[Any]]:
    parts = defaultdict(list)
    for key, members in groups.items():
        parts[replace(key, **{column: name})].append(members)
    several = {key: lists for key, lists in parts.items() if len(lists) > 1}
    return {key: [unit for members in lists for unit in members] for key, lists in several.items()}


@dataclass(frozen=True)
class Results(Generic[S]):
    """What a study sees at the end: its responses from all subjects, without their texts."""

    study: str
    settings: S
    config: Config
    responses: Sequence[Response]
    verdicts: Sequence[Verdict] = ()

    @property
    def precision(self) -> Precision:
        return Precision(self.config.report.confidence, seed_from(self.config.seed, "bootstrap"))

    def having(self, *conditions: str) -> list[Response]:
        return [response for response in self.responses if response.condition in conditions]

    def cells(
        self,
        units: Iterable[U],
        pool: Sequence[str] = (),
        dataset_groups: Mapping[str, Sequence[str]] | None = None,
    ) -> Iterator[Cell[U]]:
        """One cell for each model, data set, language, condition, `versus` and variant.

        Each key column in `pool` adds cells over all its values, and each of `dataset_groups` a
        cell over those data sets, where there are several.
        """
        places: dict[tuple[str, ...], list[Any]] = defaultdict(list)
        for unit in units:
            it = _sides(unit)[0]
            place = it.model, it.dataset, it.language, it.condition, it.versus, it.variant
            places[place].append(unit)
        groups = {Key(self.study, "", *place): members for place, members in places.items()}
        for name, datasets in (dataset_groups or {}).items():
            members = {key: it for key, it in groups.items() if key.dataset in datasets}
            groups |= _pooled(members, "dataset", name)
        for column in pool:
            groups |= _pooled(groups, column, POOLED)
        for key in sorted(groups):
            yield Cell(key, groups[key], self.precision)
