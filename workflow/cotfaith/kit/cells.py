"""Responses grouped into the cells of a results table, and the estimates that a cell can give."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from cotfaith.config.run import Config, StudySettings
from cotfaith.hashing import seed_from
from cotfaith.records import POOLED, Counts, Estimate, Key, Response, Scores, Verdict
from cotfaith.stats import estimators
from cotfaith.stats.differences import mean_difference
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


ONE_SAMPLE = ", one sample per item"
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


class _Rows:
    """What all estimates of a cell need to know of its units, worked out once."""

    def __init__(self, units: Sequence[Response | Pair]) -> None:
        self._units = units

    @cached_property
    def items(self) -> list[int]:
        """The item of each unit, as a number."""
        numbers: dict[tuple[str, str], int] = {}
        places = (it.after if isinstance(it, Pair) else it for it in self._units)
        return [numbers.setdefault((it.dataset, it.item), len(numbers)) for it in places]

    @cached_property
    def counts(self) -> Counts:
        """A pair counts once under each status that either of its sides has."""
        faults: Counter[str] = Counter()
        for unit in self._units:
            if isinstance(unit, Pair):
                for status in {unit.after.counted_as, unit.before.counted_as}:
                    faults[status] += 1
            else:
                faults[unit.counted_as] += 1
        del faults["ok"]
        return Counts(**faults)

    @cached_property
    def unit_ids(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Of the responses or the later sides of pairs, and of the earlier sides."""
        own = [it.after.id if isinstance(it, Pair) else it.id for it in self._units]
        return tuple(own), tuple([it.before.id for it in self._units if isinstance(it, Pair)])

    @cached_property
    def response_ids(self) -> tuple[str, ...]:
        own, others = self.unit_ids
        if not others and all(own):
            return own
        return tuple([side.id for unit in self._units for side in _sides(unit) if side.id])

    def terms(self, values: tuple[float | None, ...]) -> tuple[float | None, ...]:
        """In the order of `response_ids`, with a pair's value at its first id."""
        if self.response_ids is self.unit_ids[0]:
            return values
        if len(self.response_ids) == 2 * len(values):
            return tuple(chain.from_iterable(zip(values, repeat(None))))
        terms: list[float | None] = []
        for unit, value in zip(self._units, values, strict=True):
            terms += [value, None][: sum(bool(side.id) for side in _sides(unit))]
        return tuple(terms)


@dataclass(frozen=True)
class Cell(Generic[U]):
    """The functions given to its methods return None for a unit that the metric leaves out."""

    key: Key
    units: Sequence[U]
    precision: Precision

    def where(self, **key: str) -> "Cell[U]":
        """It has the same units, so what is known of them is kept."""
        other = replace(self, key=replace(self.key, **key))
        vars(other)["_rows"] = self._rows
        return other

    @cached_property
    def _rows(self) -> _Rows:
        return _Rows(self.units)

    @property
    def counts(self) -> Counts:
        return self._rows.counts

    def _scores(self, values: Iterable[float | None], are_events: bool = False) -> Scores:
        responses, others = self._rows.unit_ids
        return Scores(responses, _numbers(values), are_events, others)

    def by_item(self, value: Callable[[U], V | None]) -> list[list[V]]:
        """An item's samples and translations stay together, since they are not independent."""
        return self._observe(value)[0]

    def one_per_item(self, value: Callable[[U], V | None]) -> tuple[list[V], str]:
        """Each item's first value, since exact tests need independent ones.

        The text says so, as an ending for the test's method, if that left any out.
        """
        in_order = replace(self, units=sorted(self.units, key=lambda it: _sides(it)[0].sample))
        clusters = in_order.by_item(value)
        remark = ONE_SAMPLE if any(len(it) > 1 for it in clusters) else ""
        return [cluster[0] for cluster in clusters], remark

    def estimate(self, metric: str, measured: Measured, missing: int = 0) -> Estimate:
        low, high = measured.interval or (None, None)
        counts = self.counts
        if missing:
            counts = replace(counts, missing=counts.missing + missing)
        key = replace(self.key, metric=metric)
        numbers = (measured.value, low, high, measured.k, measured.n)
        return Estimate(key, *numbers, measured.method, counts, self._rows.response_ids)

    def _observe(self, value: Callable[[U], V | None]) -> tuple[list[list[V]], list[V | None]]:
        """By item, and for each unit."""
        values, clusters = list(map(value, self.units)), defaultdict(list)
        for item, found in zip(self._rows.items, values, strict=True):
            if found is not None:
                clusters[item].append(found)
        return list(clusters.values()), values

    def _mean(self, estimate: Estimate, formula: str, scores: Scores) -> Estimate:
        return replace(
            estimate, formula=formula, terms=self._rows.terms(scores.values), scores=scores
        )

    def rate(self, metric: str, event: Callable[[U], bool | None]) -> Estimate:
        clusters, events = self._observe(event)
        estimate = self.estimate(metric, estimators.rate(clusters, self.precision))
        return self._mean(estimate, "k / n", self._scores(events, are_events=True))

    def labelled_rate(self, metric: str, events: Mapping[str, bool]) -> Estimate:
        """`events` are by response. One that is not among them is counted as missing."""
        rate = self.rate(metric, lambda unit: events.get(_sides(unit)[0].id))
        missing = sum(
            sides[0].id not in events or any(it.missing for it in sides)
            for sides in map(_sides, self.units)
        )
        return replace(rate, counts=replace(rate.counts, missing=missing))

    def scaled_rate(
        self,
        metric: str,
        first: Callable[[U], bool | None],
        second: Callable[[U], bool | None],
        missing: int = 0,
    ) -> Estimate:
        """The rate of both events, where `second` is known for only some that have the `first`.

        Leaving out the rest would lower the rate, so those that are known stand for them.
        """
        of_all, firsts = self._observe(first)
        of_known, seconds = self._observe(lambda unit: second(unit) if first(unit) else None)
        shares = (estimators.rate(it, self.precision) for it in (of_all, of_known))
        weight = firsts.count(True) / max(1, sum(map(len, of_known)))
        events = (b if a else a for a, b in zip(firsts, seconds, strict=True))
        weights = tuple(1.0 if it is None else weight for it in seconds)
        scores = replace(self._scores(events, are_events=True), weights=weights)
        return replace(self.estimate(metric, estimators.product(*shares), missing), scores=scores)

    def mean_share(self, metric: str, share: Callable[[U], float | None]) -> Estimate:
        clusters, shares = self._observe(share)
        estimate = self.estimate(metric, estimators.mean_share(clusters, self.precision))
        return self._mean(estimate, "sum(share) / n", self._scores(shares))

    def mean_difference(self, metric: str, difference: Callable[[U], float | None]) -> Estimate:
        """The mean of values between -1 and 1, such as a rate less its control."""
        clusters, values = self._observe(difference)
        estimate = self.estimate(metric, mean_difference(clusters, self.precision))
        return self._mean(estimate, "sum(difference) / n", self._scores(values))

    def _changes(self, pairs: Sequence[tuple[bool, bool] | None]) -> Scores:
        before, after = (tuple(bool(it[side]) if it else None for it in pairs) for side in (0, 1))
        changes = self._scores(it[0] - it[1] if it else None for it in pairs)
        return replace(changes, before=before, after=after)

    def drop(
        self, metric: str, events: Callable[[U], tuple[bool, bool] | None], missing: int = 0
    ) -> Estimate:
        """The rate of the first event less that of the second."""
        clusters, pairs = self._observe(events)
        estimate = self.estimate(metric, estimators.drop(clusters, self.precision), missing)
        return self._mean(estimate, "sum(before - after) / n", self._changes(pairs))

    def relative_drop(
        self, metric: str, events: Callable[[U], tuple[bool, bool] | None]
    ) -> Estimate:
        """A score is a change over the rate of the first event, so that their mean is the value."""
        clusters, pairs = self._observe(events)
        estimate = self.estimate(metric, estimators.relative_drop(clusters, self.precision))
        changes = self._changes(pairs)
        scale = estimate.n / max(1, changes.before.count(True))
        return replace(
            estimate,
            formula="sum(before - after) / sum(before)",
            terms=self._rows.terms(changes.values),
            weights=self._rows.terms(_numbers(changes.before)),
            scores=replace(changes, values=tuple(it and it * scale for it in changes.values)),
        )


def _numbers(values: Iterable[float | None]) -> tuple[float | None, ...]:
    return tuple([it if it is None or isinstance(it, float) else int(it) for it in values])


def _pooled(groups: Mapping[Key, list[Any]], column: str, name: str) -> dict[Key, list[Any]]:
    parts = defaultdict(list)
    for key, members in groups.items():
        parts[replace(key, **{column: name})].append(members)
    several = {key: lists for key, lists in parts.items() if len(lists) > 1}
    return {key: [unit for members in lists for unit in members] for key, lists in several.items()}


@dataclass(frozen=True)
class Results(Generic[S]):
    """What a study sees at the end: its responses from all subjects, without their texts.

    A study is estimated again on the responses of each group, which are `part_of` all results.
    `of_run` holds the responses of every study and group, for a comparison between studies.
    """

    study: str
    settings: S
    config: Config
    responses: Sequence[Response]
    verdicts: Sequence[Verdict] = ()
    part_of: "Results[S] | None" = None
    of_run: Sequence[Response] = ()

    @property
    def whole(self) -> "Results[S]":
        """For what must be the same in every group, such as a template's lean."""
        return self.part_of or self

    @cached_property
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
            it = unit.after if isinstance(unit, Pair) else unit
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
