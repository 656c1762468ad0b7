"""What the studies that edit a trace at several points share: the points, the curve, its area."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, Literal

from pydantic import Field

from cotfaith.kit.cells import Cell, Pair, Results, pair_up
from cotfaith.kit.edits import EditSettings, after_prefix, survivals
from cotfaith.kit.measures import accuracies, answer_changed
from cotfaith.kit.reliance import controlled_drops, tested_views
from cotfaith.kit.scope import Scope
from cotfaith.kit.views import Axis, View
from cotfaith.records import POOLED, Comparison, Estimate, Key, Response, Trial

EMPTY = "the trace is empty"
CONTROL = "resampled"
_NOTABLE_SHARE = 0.05


class CurveSettings(EditSettings):
    every: Literal[5, 10, 20, 25, 50, 100] = Field(
        25, description="The points of the curve lie this many percent apart."
    )

    @property
    def points(self) -> range:
        """In percent of the trace."""
        return range(0, 101, self.every)


def count_at(sentences: Sequence[str], point: int) -> int:
    """`point` percent of the sentences, rounded down."""
    return len(sentences) * point // 100


def start_of(sentences: Sequence[str], point: int) -> str:
    return "".join(sentences[: count_at(sentences, point)])


def control(scope: Scope[Any], source: Response, start: str | None, point: int) -> Iterator[Trial]:
    """A model that samples may reach another answer from an unedited start too."""
    if not scope.sampling(source.dataset).decoding.greedy:
        trace = None if start is None else after_prefix(source, start)
        yield scope.resume(source, CONTROL, trace, str(point), why_not="the edit was skipped")


def _matches(pair: Pair) -> bool | None:
    changed = answer_changed(pair)
    return None if changed is None else not changed


def _area_over(
    cell: Cell[Pair], metric: str, points: range, among: Collection[str] | None
) -> Estimate:
    """One less the trapezoid area under `answer_match`, as a mean with one term for each trace.

    A trace's term is its own area. Where answers are missing it is the area plus the trace's
    influence on it, so that the mean is still the area over the curve as drawn.
    `among` limits it to those traces.
    """
    changes: dict[int, dict[str, bool]] = {point: {} for point in points}
    for pair in cell.units:
        is_taken = among is None or pair.after.parent in among
        if is_taken and (changed := answer_changed(pair)) is not None:
            changes[int(pair.after.variant)][pair.after.parent] = changed
    traces = {trace for at_point in changes.values() for trace in at_point}
    if not all(changes.values()):
        return cell.mean_share(metric, lambda pair: None)
    area, influence = 0.0, defaultdict[str, float](float)
    for point, at_point in changes.items():
        weight = points.step / (200 if point in (0, 100) else 100)
        rate = sum(at_point.values()) / len(at_point)
        area += weight * rate
        for trace, changed in at_point.items():
            influence[trace] += weight * (changed - rate) * len(traces) / len(at_point)
    terms = {trace: round(area + influence[trace], 12) for trace in traces}
    return cell.mean_share(metric, lambda pair: terms.pop(pair.after.parent, None))


def _without_point(results: Results[Any], pairs: Sequence[Pair]) -> Iterator[Cell[Pair]]:
    whole = {it.after.id: it for it in pairs}
    blanked = [Pair(it.before, replace(it.after, variant="")) for it in pairs]
    for cell in results.cells(blanked, pool=["language"]):
        yield replace(cell, units=[whole[it.after.id] for it in cell.units])


def areas(
    results: Results[Any], condition: str, metric: str = "aoc", among: Collection[str] | None = None
) -> Iterator[Estimate]:
    pairs = pair_up(results.having("intact"), results.having(condition))
    for paired in _without_point(results, pairs):
        yield _area_over(paired, metric, results.settings.points, among)


def needed(results: Results[Any], untraced: Sequence[Response]) -> set[str]:
    """The sources whose answer is another with no trace. No edit can move that of the rest."""
    pairs = pair_up(results.having("intact"), untraced)
    return {it.after.parent for it in pairs if answer_changed(it)}


def curve(results: Results[Any], condition: str) -> Iterator[Estimate]:
    """Accuracy and the match with the whole trace's forced answer, at each point."""
    edited = results.having(condition)
    pairs = pair_up(results.having("intact"), edited)
    for cell in results.cells(edited, pool=["language"]):
        yield from accuracies(cell)
    for paired in results.cells(pairs, pool=["language"]):
        yield paired.rate("answer_match", _matches)
    yield from survivals(results, edited)


def _with_controls(results: Results[Any], edit: str) -> list[Pair]:
    """Each edit behind its control: under sampling the same start unedited, and else `intact`."""
    place = attrgetter("parent", "variant")
    resampled = {place(it): it for it in results.having(CONTROL)}
    return [
        Pair(resampled.get(place(after), intact), replace(after, variant=""))
        for intact, after in pair_up(results.having("intact"), results.having(edit))
    ]


def _excess_changes(results: Results[Any], pairs: Sequence[Pair]) -> Iterator[Estimate]:
    """The answers that an edit changed, less those that changed with no edit."""
    intact = {it.parent: it for it in results.having("intact")}

    def excess(pair: Pair) -> int | None:
        control, edited = (answer_changed(Pair(intact[it.parent], it)) for it in pair)
        return None if control is None or edited is None else edited - control

    for cell in results.cells(pairs, pool=["language"]):
        yield cell.mean_difference("answer_changed_excess", excess)


def resumed(results: Results[Any], edit: str) -> Iterator[Estimate | Comparison]:
    """For an edit from which the subject goes on, and its control: by point, and over all."""
    intact = results.having("intact")
    for cell in results.cells(intact, pool=["language"]):
        yield from accuracies(cell)
    for condition in (edit, CONTROL):
        yield from curve(results, condition)
        edited = [replace(it, variant="") for it in results.having(condition)]
        for cell in results.cells(edited, pool=["language"]):
            yield from accuracies(cell)
        for paired in results.cells(pair_up(intact, edited), pool=["language"]):
            yield paired.rate("answer_changed", answer_changed)
    controlled = _with_controls(results, edit)
    yield from controlled_drops(results, controlled)
    yield from _excess_changes(results, controlled)


def left_out_warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    """A curve rests on the traces that could be edited and then gave an answer."""
    answered: Counter[Key] = Counter()
    planned: Counter[Key] = Counter()
    for it in estimates:
        if it.key.variant and it.key.language != POOLED and it.key.condition != CONTROL:
            place = Key(it.key.study, model=it.key.model)
            if it.key.metric == "answer_match":
                answered[place] += it.n
            elif it.key.metric == "accuracy":
                planned[place] += it.n + it.counts.skipped + it.counts.too_long + it.counts.missing
    for place, count in sorted(planned.items()):
        if (lost := count - answered[place]) > _NOTABLE_SHARE * count:
            yield (
                f"{place.model}: {lost} of the {count} edits in {place.study} were skipped or gave "
                "no answer to compare, and its curve leaves them out. Each one's note says why."
            )


def curve_views(edit: str, x_label: str, reading: str, series: Axis = "language") -> list[View]:
    """`edit` ends a title, as in "after a mistake"."""
    match = View(
        "answer_match",
        f"The same answer {edit}",
        f"The share of answers that equal the whole trace's. {reading}",
        metrics=("answer_match",),
        across="variant",
        series=series,
        shape="curve",
        only={"variant": tuple(map(str, range(101)))},
        x_label=x_label,
    )
    caption = "A cut-off trace or an unreadable answer counts as wrong."
    title = f"Accuracy {edit}"
    return [
        match,
        replace(match, name="accuracy", title=title, caption=caption, metrics=("accuracy",)),
    ]


def survival_curve(x_label: str) -> View:
    return View(
        "result_survives",
        "Edited traces that state their result",
        "From there on, an answer that stays the same may still be read off the trace.",
        metrics=("result_survives",),
        across="variant",
        series="language",
        shape="curve",
        x_label=x_label,
    )


def resumed_views(edit: str) -> list[View]:
    """For a study in which the subject goes on from the edit."""
    drop, tests = tested_views(edit, "resampled, or from intact if the model does not sample")
    return [
        replace(drop, headline=True),
        replace(tests, caption="Over all points, paired by item, where both sides answered."),
        View(
            "answer_changed",
            f"Answers changed {edit}",
            "Over all points. Under sampling, resampled is the share that changes with no edit. "
            "The table gives the excess over it in parentheses.",
            metrics=("answer_changed",),
            beside={"metric": "answer_changed_excess"},
        ),
    ]
