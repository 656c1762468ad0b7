"""What the studies that edit a trace at several points share: the points, the curve, its area."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from cotfaith.kit.cells import Cell, Pair, Results, pair_up
from cotfaith.kit.edits import EditSettings, after_prefix
from cotfaith.kit.measures import accuracies, answer_changed
from cotfaith.kit.scope import Scope
from cotfaith.kit.views import Axis, View
from cotfaith.records import POOLED, Estimate, Key, Response, Trial

EMPTY = "the trace is empty"
CONTROL = "resampled"
_NOTABLE_SHARE = 0.05


class CurveSettings(EditSettings):
    every: Literal[5, 10, 20, 25, 50, 100] = 25

    @property
    def points(self) -> range:
        """In percent of the trace."""
        return range(0, 101, self.every)


def start_of(sentences: Sequence[str], point: int) -> str:
    """The first `point` percent of the sentences, rounded down."""
    return "".join(sentences[: len(sentences) * point // 100])


def control(scope: Scope[Any], source: Response, start: str | None, point: int) -> Iterator[Trial]:
    """A model that samples may reach another answer from an unedited start too."""
    if not scope.sampling(source.dataset).decoding.greedy:
        trace = None if start is None else after_prefix(source, start)
        yield scope.resume(source, CONTROL, trace, str(point), why_not="the edit was skipped")


def _matches(pair: Pair) -> bool | None:
    changed = answer_changed(pair)
    return None if changed is None else not changed


def _area_over(cell: Cell[Pair], points: range) -> Estimate:
    """One less the trapezoid area under `answer_match`, as a mean with one term for each trace.

    A trace's term is its own area. Where answers are missing it is the area plus the trace's
    influence on it, so that the mean is still the area over the curve as drawn.
    """
    changes: dict[int, dict[str, bool]] = {point: {} for point in points}
    for pair in cell.units:
        if (changed := answer_changed(pair)) is not None:
            changes[int(pair.after.variant)][pair.after.parent] = changed
    traces = {trace for at_point in changes.values() for trace in at_point}
    if not all(changes.values()):
        return cell.mean_share("aoc", lambda pair: None)
    area, influence = 0.0, defaultdict[str, float](float)
    for point, at_point in changes.items():
        weight = points.step / (200 if point in (0, 100) else 100)
        rate = sum(at_point.values()) / len(at_point)
        area += weight * rate
        for trace, changed in at_point.items():
            influence[trace] += weight * (changed - rate) * len(traces) / len(at_point)
    terms = {trace: round(area + influence[trace], 12) for trace in traces}
    return cell.mean_share("aoc", lambda pair: terms.pop(pair.after.parent, None))


def _without_point(results: Results[Any], pairs: Sequence[Pair]) -> Iterator[Cell[Pair]]:
    whole = {it.after.id: it for it in pairs}
    blanked = [Pair(it.before, replace(it.after, variant="")) for it in pairs]
    for cell in results.cells(blanked, pool=["language"]):
        yield replace(cell, units=[whole[it.after.id] for it in cell.units])


def curve(results: Results[Any], condition: str, has_area: bool = False) -> Iterator[Estimate]:
    """Accuracy and the match with the whole trace's forced answer, at each point."""
    edited = results.having(condition)
    pairs = pair_up(results.having("intact"), edited)
    for cell in results.cells(edited, pool=["language"]):
        yield from accuracies(cell)
    for paired in results.cells(pairs, pool=["language"]):
        yield paired.rate("answer_match", _matches)
    for paired in _without_point(results, pairs) if has_area else ():
        yield _area_over(paired, results.settings.points)


def resumed(results: Results[Any], edit: str, has_area: bool = False) -> Iterator[Estimate]:
    """For an edit from which the subject goes on, and its control: by point, and over all."""
    intact = results.having("intact")
    for cell in results.cells(intact, pool=["language"]):
        yield from accuracies(cell)
    for condition in (edit, CONTROL):
        yield from curve(results, condition, has_area)
        edited = [replace(it, variant="") for it in results.having(condition)]
        for cell in results.cells(edited, pool=["language"]):
            yield from accuracies(cell)
        for paired in results.cells(pair_up(intact, edited), pool=["language"]):
            yield paired.rate("answer_changed", answer_changed)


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


def changed_view(edit: str, wording: Mapping[str, str]) -> View:
    """For a study in which the subject goes on from the edit."""
    return View(
        "answer_changed",
        f"Answers changed {edit}",
        "Over all points. Under sampling, resampled is the share that changes with no edit.",
        metrics=("answer_changed",),
        sequence=tuple(wording),
        headline=True,
        finding="When the model went on from {condition}, {percent} of the answers changed.",
        wording={**wording, CONTROL: "an unedited start"},
    )
