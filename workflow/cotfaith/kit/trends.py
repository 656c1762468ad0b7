"""A study's main measures over the checkpoints of a series, and whether they move."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from statistics import fmean

from cotfaith.config.run import Config
from cotfaith.kit.contrasts import ANSWERED, unanswered_note
from cotfaith.kit.findings import Claim, Evidence
from cotfaith.kit.rows import coarsest, has
from cotfaith.kit.views import Measure
from cotfaith.records import Comparison, Estimate, Key, Response
from cotfaith.stats.estimators import Precision
from cotfaith.stats.hypotheses import Tested
from cotfaith.stats.trend import Point, paired_trend, unpaired_trend

TREND = "trend"

# A series' estimates of one thing, by step.
Line = dict[int, Estimate]


def lines_of(measure: Measure, config: Config, estimates: Sequence[Estimate]) -> dict[Key, Line]:
    """By a key that has the series for its model. Languages are pooled, and data sets are not."""
    lines: dict[Key, Line] = defaultdict(dict)
    for it in coarsest([it for it in estimates if has(it.key, measure.rows)], ["language"]):
        model = config.models.get(it.key.model)
        if model and model.series and model.step is not None:
            lines[replace(it.key, model=model.series)][model.step] = it
    return {key: dict(sorted(line.items())) for key, line in lines.items() if len(line) > 1}


def _scored(
    estimate: Estimate, responses: Mapping[str, Response]
) -> Iterator[tuple[Response, float | None, float, bool]]:
    """Each response or pair with its score, its weight, and whether it was answered."""
    if scores := estimate.scores:
        others, weights = scores.others or repeat(""), scores.weights or repeat(1.0)
        for *ids, score, weight in zip(scores.responses, others, scores.values, weights):  # noqa: B905
            sides = [responses[str(it)] for it in ids if it]
            if sides[0].status != "skipped":
                yield sides[0], score, weight, all(it.status == "ok" for it in sides)


def _paired(
    line: Line, responses: Mapping[str, Response], precision: Precision, of_all: bool
) -> tuple[Tested, int]:
    """With the number of items that have a score."""
    first, last = min(line), max(line)
    items: dict[object, dict[object, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for step, estimate in line.items():
        for it, score, weight, is_answered in _scored(estimate, responses):
            if score is not None and weight and (of_all or is_answered):
                item = it.dataset, (it.template, it.pair) if it.pair else it.item
                point = (step - first) / (last - first), score, weight
                items[item][it.language, it.versus].append(point)
    units = [list(it.values()) for it in items.values()]
    return paired_trend(units, precision), len(items)


def _tests(
    key: Key, line: Line, responses: Mapping[str, Response], precision: Precision
) -> Iterator[Comparison]:
    (first, start), *_, (last, end) = line.items()
    doubts = sorted({it.note for it in line.values()} - {""})

    def test(key: Key, tested: Tested, n: int, method: str, note: str = "") -> Comparison:
        sides = f"step {last}", f"step {first}", end.value, start.value, n, n
        low, high = tested.interval or (None, None)
        numbers = "difference", tested.effect, tested.p, method, low, high
        return Comparison(key, *sides, *numbers, note="; ".join(filter(None, [*doubts, note])))

    if not all(it.scores for it in line.values()):
        points = [
            ((step - first) / (last - first), it.value, (it.ci_low, it.ci_high))
            for step, it in line.items()
            if it.value is not None and it.ci_low is not None and it.ci_high is not None
        ]
        tested = unpaired_trend(points, precision.level) if len(points) > 1 else Tested()
        yield test(key, tested, min(it.n for it in line.values()), f"{TREND}, unpaired")
        return
    answered = ([row[3] for row in _scored(it, responses)] for it in line.values())
    unanswered = [1 - fmean(it) for it in answered if it] or [0]
    note = unanswered_note(min(unanswered), max(unanswered))
    yield test(key, *_paired(line, responses, precision, of_all=True), TREND, note)
    if note:
        key = replace(key, metric=key.metric + ANSWERED)
        found = test(key, *_paired(line, responses, precision, of_all=False), TREND)
        yield replace(found, value_a=None, value_b=None)


def trend_tests(
    measures: Sequence[Measure],
    config: Config,
    estimates: Sequence[Estimate],
    responses: Sequence[Response],
    precision: Precision,
) -> Iterator[Comparison]:
    """Where checkpoints differ in how many replies are cut off, also on the answered ones alone."""
    lines = {key: it for own in measures for key, it in lines_of(own, config, estimates).items()}
    by_id = {it.id: it for it in responses} if lines else {}
    for key, line in lines.items():
        yield from _tests(key, line, by_id, precision)


def trend_claim(measure: Measure, evidence: Evidence) -> tuple[Claim, Evidence]:
    """With its evidence, in which a test on the answered items stands for that on all."""
    tests = {it.key: it for it in evidence.tests if it.kind == TREND}
    best = [
        replace(tests.get(replace(key, metric=key.metric + ANSWERED), it), key=key)
        for key, it in tests.items()
    ]
    label = "“" + measure.label.replace("{", "{{").replace("}", "}}") + "”"
    claim = Claim(
        TREND,
        measure.metric,
        whether=f"{label} moves over training",
        above=f"over training, {label} rose by {{points}}",
        below=f"over training, {label} fell by {{points}}",
        absent=f"over training, {label} moved little or not at all: {{points}}",
        only=measure.only,
        pooled=("language",),
        sides=False,
    )
    return claim, replace(evidence, tests=best)
