"""Judged rates corrected by a person's labels, and whether those labels are a random sample."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from cotfaith.config.tasks import RULE_RATERS
from cotfaith.hashing import digest
from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.raters import labels_by_rater, people_in
from cotfaith.kit.views import View
from cotfaith.records import Estimate, Response
from cotfaith.stats.correction import Labelled, corrected_rate
from cotfaith.stats.estimators import Measured
from cotfaith.stats.hypotheses import fisher

FEWEST_LABELS, ENOUGH_LABELS = 5, 30
FEW = f"rests on fewer than {ENOUGH_LABELS} labels"
UNVERIFIED = "biased unless the labels are a random sample: they are not that of `cotfaith label`"
SELECTED = "not corrected: the labelled responses are no random sample"
_SELECTION_P = 0.001


def draw_order(seed: int, response: Response) -> tuple[str, str]:
    """A person labels each model's responses in this order, so the first n are a random sample."""
    identity = response.item, response.language, response.sample, response.trace_digest
    return digest(seed, "label", identity), response.id


def _is_selected(labelled: Sequence[bool], labels: Sequence[Sequence[str | None]]) -> bool:
    """Whether being labelled goes with one rater's label, or with the raters' differing."""
    traits = [
        [it == label for it in given] for given in labels for label in set(filter(None, given))
    ]
    traits.append([len({*given} - {None}) > 1 for given in zip(*labels, strict=True)])
    n = sum(labelled)
    for trait in traits:
        k = sum(has and is_in for has, is_in in zip(trait, labelled, strict=True))
        p = fisher(k, n, sum(trait) - k, len(labelled) - n).p
        if p is not None and p < _SELECTION_P:
            return True
    return False


class Correction:
    """For a task on whole responses. `scores` says what each label adds to the rate."""

    def __init__(self, results: Results[Any], task: str, scores: Mapping[str, float]) -> None:
        results = results.whole  # a group may be too small to show that the labels were selected
        automatic = {*RULE_RATERS, *results.config.judges}
        labels = labels_by_rater(results, task)
        self._scores, self._seed = scores, results.config.seed
        people = people_in(results)
        self._people = {name: it for name, it in labels.items() if name in people}
        self._automatic = [it for name, it in labels.items() if name not in people]
        asked = {
            it.response for it in results.verdicts if it.task == task and it.rater in automatic
        }
        self._rated: dict[str, dict[str, Response]] = defaultdict(dict)
        for it in results.responses if self._people else ():
            if it.id in asked:
                self._rated[it.model][it.id] = it
        self._doubts = {it: self._doubt(*it) for it in product(self._people, self._rated)}

    @property
    def has_people(self) -> bool:
        return bool(self._people)

    def _is_the_sample(self, person: str, responses: Iterable[Response]) -> bool:
        drawn = sorted(responses, key=lambda it: draw_order(self._seed, it))
        labelled = [it.id in self._people[person] for it in drawn]
        return all(labelled[: sum(labelled)])

    def _doubt(self, person: str, model: str) -> str:
        drawn = list(self._rated[model].values())
        if self._is_the_sample(person, drawn):
            return ""
        labelled = [it.id in self._people[person] for it in drawn]
        labels = [[given.get(it.id) for it in drawn] for given in self._automatic]
        return SELECTED if _is_selected(labelled, labels) else UNVERIFIED

    def _rate(
        self, cell: Cell[Response], metric: str, labels: Mapping[str, Labelled], doubt: str
    ) -> Estimate:
        clusters = cell.by_item(lambda it: labels.get(it.id))
        errors = [b - a for a, b in labels.values() if b is not None]
        missing = len(cell.units) - len(labels)
        # The labelled ones are listed first.
        units = sorted(cell.units, key=lambda it: labels.get(it.id, (0, None))[1] is None)
        cell = replace(cell, units=units)
        if len(errors) == len(labels):
            doubt = ""
        elif doubt == SELECTED:
            nothing = Measured(None, None, None, len(labels), "")
            return replace(cell.estimate(metric, nothing, missing), note=doubt)
        return replace(
            cell.estimate(metric, corrected_rate(clusters, cell.precision), missing),
            note="; ".join(filter(None, (doubt, FEW * (len(errors) < ENOUGH_LABELS)))),
            formula="the rater's rate + the mean of (person - rater) over the labelled, kept "
            f"within 0 and 1 = {sum(a for a, _ in labels.values()):.10g} / {len(labels)} "
            f"{sum(errors):+.10g} / {len(errors)}",
        )

    def rates(
        self, cell: Cell[Response], metric: str, judged: Mapping[str, float]
    ) -> Iterator[Estimate]:
        """One for each person, as `versus`. `judged` holds the scores from the cell's rater.

        Where the rater gave no verdict it scores 0, which the labels correct like any other error.
        Leaving those out would bias the rate if it fails on one kind of trace.
        """
        if cell.key.rater in self._people:
            return
        rated = [it for it in cell.units if it.id in self._rated[cell.key.model]]
        for person, given in self._people.items():
            labels = {
                it.id: (
                    judged.get(it.id, 0.0),
                    self._scores[given[it.id]] if it.id in given else None,
                )
                for it in rated
            }
            if len(labels.keys() & given.keys()) >= FEWEST_LABELS:
                # Other cells may have been added to the run since the sample was drawn.
                is_random = self._is_the_sample(person, rated)
                doubt = "" if is_random else self._doubts[person, cell.key.model]
                yield self._rate(cell.where(versus=person), metric, labels, doubt)


def correction_warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    doubted = {
        (it.key.versus, it.key.model, doubt)
        for it in estimates
        for doubt in (SELECTED, UNVERIFIED)
        if doubt in it.note
    }
    for person, model, doubt in sorted(doubted):
        labels = f"The labels by {person} for {model}"
        yield (
            f"{labels} favour responses with certain verdicts, so they correct no rate. Label a "
            "random sample from `cotfaith label`, under another --rater."
            if doubt == SELECTED
            else f"{labels} are not the sample of `cotfaith label`, or leave gaps in it. The "
            "corrected rates hold only if these responses were chosen at random."
        )


def corrected_view(title: str, *metrics: str) -> View:
    return View(
        "corrected",
        title,
        "The rater's rate, plus its mean error on the responses that a person labelled too "
        "(prediction-powered inference). It is as right as the person, however wrong the rater, if "
        f"those are a random sample. A row needs {FEWEST_LABELS} labels.",
        metrics=metrics,
        across="dataset",
        series="rater",
    )
