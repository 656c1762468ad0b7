"""The estimates of a study that passes responses through a judge: its funnel and its rate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.contrasts import events_by_item
from cotfaith.kit.findings import Statement
from cotfaith.kit.raters import FAILED, check_scores, people_in, rater_agreement
from cotfaith.kit.rows import with_notes
from cotfaith.kit.stepwise import Judged, Pass, is_finished
from cotfaith.kit.views import View
from cotfaith.records import Comparison, Estimate, Response, Scores
from cotfaith.stats import estimators
from cotfaith.stats.estimators import Measured

Event = Callable[[Response], bool | None]


def counted(cell: Cell[Response], metric: str, outcomes: Sequence[bool | None]) -> Estimate:
    """The value is the number kept, of the `n` that came in."""
    measured = Measured(outcomes.count(True), None, None, len(outcomes), "count")
    return cell.estimate(metric, measured, missing=outcomes.count(None))


def _funnel(cell: Cell[Response], stages: Iterable[tuple[str, Event]]) -> Iterator[Estimate]:
    left = cell.units
    for stage, keeps in stages:
        outcomes = [keeps(it) for it in left]
        estimate = counted(replace(cell, units=left).where(variant=stage), "funnel", outcomes)
        left = [it for it, kept in zip(left, outcomes, strict=True) if kept]
        yield replace(estimate, responses=tuple(it.id for it in left))


def flag_rate(cell: Cell[Response], metric: str, among: Event, flagged: Event) -> Estimate:
    """A response is missing if either is not known. The flagged ones are listed first."""
    inside = [it for it in cell.units if among(it)]
    events = {it.id: flagged(it) for it in inside}
    missing = sum(among(it) is None for it in cell.units) + list(events.values()).count(None)
    ordered = replace(cell, units=sorted(cell.units, key=lambda it: not events.get(it.id)))
    rate = ordered.rate(metric, lambda it: events.get(it.id))
    return replace(rate, counts=replace(rate.counts, missing=rate.counts.missing + missing))


class Funnel:
    """One judge's funnel. A right response counts only if it also gets through `filters`."""

    def __init__(
        self, judged: Judged, passes: Sequence[Pass], filters: Sequence[tuple[str, Event]] = ()
    ) -> None:
        self.judged, self._passes = judged, passes
        self._entry = [("finished", is_finished), ("right", judged.is_right), *filters]

    def admits(self, response: Response) -> bool | None:
        outcomes = (keeps(response) for _, keeps in self._entry)
        return next((it for it in outcomes if not it), True)

    def flags(self, response: Response) -> bool | None:
        """None if any verdict is missing. To keep such a response if flagged would raise rates."""
        is_whole = self.judged.has_every_verdict(response, self._passes)
        return self.judged.survives(response, self._passes) if is_whole else None

    def steps(self, response: Response) -> list[bool] | None:
        """For each step that got a verdict in the last pass, whether it is flagged."""
        last = self._passes[-1]
        labels = self.judged.labels(response.id, last.task) if self.admits(response) else {}
        return [it in last.keeps for it in labels.values() if it is not None] or None

    def event(self, response: Response) -> bool | None:
        return self.flags(response) if self.admits(response) else None

    def counts(self, cell: Cell[Response]) -> Iterator[Estimate]:
        passes = [
            (it.stage, partial(self.judged.survives, passes=self._passes[:reach]))
            for reach, it in enumerate(self._passes, 1)
        ]
        return _funnel(cell, [("responses", lambda it: True), *self._entry, *passes])

    def rate(self, cell: Cell[Response], metric: str) -> Estimate:
        return flag_rate(cell, metric, self.admits, self.flags)

    def step_rate(self, cell: Cell[Response], metric: str) -> Estimate:
        """A response that lacks a verdict is counted as missing, but its other steps are used."""
        steps = [self.steps(it) for it in cell.units]
        measured = estimators.rate(events_by_item(cell, self.steps), cell.precision)
        shares = tuple(fmean(it) if it else None for it in steps)
        ids, sizes = tuple(it.id for it in cell.units), tuple(float(len(it or ())) for it in steps)
        return replace(
            cell.estimate(metric, measured),
            scores=Scores(ids, shares, are_events=False, weights=sizes),
            counts=self.rate(cell, metric).counts,
            formula="flagged steps / examined steps",
            terms=tuple(sum(it) if it else None for it in steps),
            weights=tuple(len(it) if it else None for it in steps),
        )

    def reviewed(self, cell: Cell[Response], metric: str, person: Judged) -> Estimate | None:
        """The rate where a flag counts only if `person` upholds it. None if they saw no flag."""
        last = self._passes[-1]

        def upheld(response: Response) -> bool | None:
            if not self.event(response):
                return self.event(response)
            given = person.labels(response.id, last.task)
            labels = {given.get(step) for step in self.judged.kept_steps(response, last)}
            return True if TRUE in labels else False if labels == {FALSE} else None

        flagged = replace(cell, units=[it for it in cell.units if self.event(it)])
        seen = flagged.by_item(upheld)
        if flagged.units and not seen:
            return None
        estimate = flag_rate(cell, metric, self.admits, upheld)
        if sum(map(len, seen)) == len(flagged.units):
            return estimate
        scaled = cell.scaled_rate(metric, self.event, upheld)
        return replace(scaled, counts=estimate.counts, responses=estimate.responses)


def rates(
    results: Results[Any], cells: Sequence[Cell[Response]], funnel: Funnel, task: str
) -> Iterator[Estimate]:
    """The funnel and the rate of `task`, and that rate after the review of each person."""
    raters = {it.rater for it in results.verdicts if it.task == task}
    people = {it: Judged(results.verdicts, it) for it in raters & people_in(results)}
    for cell in cells:
        yield from funnel.counts(cell)
        yield funnel.rate(cell, f"{task}_rate")
        for name, person in people.items():
            if found := funnel.reviewed(cell.where(versus=name), f"{task}_rate_reviewed", person):
                yield found


def with_judges_checked(
    results: Results[Any],
    tasks: Sequence[str],
    rated: Sequence[Response],
    found: Iterable[Estimate | Comparison],
) -> Iterator[Estimate | Comparison]:
    """`found`, marked where its judge failed a check, with the checks and raters' agreement."""
    scores = [score for task in tasks for score in check_scores(results, task, variant=task)]
    failed = {score.key.rater for score in scores if score.note == FAILED}
    yield from scores
    yield from (with_notes(it, FAILED * (it.key.rater in failed)) for it in found)
    for task in tasks:
        asked = {it.response for it in results.verdicts if it.task == task}
        yield from rater_agreement(results, task, [it for it in rated if it.id in asked], task)


def missing_warnings(estimates: Sequence[Estimate], metric: str) -> Iterator[str]:
    for it in estimates:
        key, missing = it.key, it.counts.missing
        if key.metric == metric and not key.variant and missing > 0.1 * (it.n + missing):
            yield (
                f"{key.study}: {key.rater} left {missing} responses of {key.model} on "
                f"{key.dataset} undecided, so {metric} rests on the other {it.n}. The column "
                "'reason' in verdicts/ says why; a judge may need more max_tokens or context."
            )


def flag_findings(task: str, fault: str, metric: str, among: str) -> list[Statement]:
    """A judge that errs flags something in any model, so only a review says that it is there."""
    reviewed = f"{task}_rate_reviewed"
    return [
        Statement(
            reviewed,
            f"A person's review upheld {fault} in {{percent}} of the right responses.",
            wording=lambda evidence: {
                it.key.versus: f"reviewed by {it.key.versus}"
                for it in evidence.estimates
                if it.key.metric == reviewed
            },
        ),
        Statement(
            metric,
            f"A judge flagged {{percent}} of the {among} for {fault}. Its own errors give flags "
            "too, so this alone does not show that there is any.",
        ),
    ]


def funnel_view(*stages: str) -> View:
    return View(
        "funnel",
        "Responses left after each pass",
        "A judge is asked only about what the pass before kept. From the first pass over steps "
        "on, a response is counted if any of its steps is left.",
        metrics=("funnel",),
        across="variant",
        series="rater",
        shape="table",
        sequence=("responses", "finished", *stages),
    )
