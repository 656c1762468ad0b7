"""The curve of each trace, the importance of its sentences, and what a run can say of them all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cotfaith.errors import some
from cotfaith.kit.cells import Cell, Results
from cotfaith.records import Comparison, Estimate, Key, Response
from cotfaith.stats.anchors import FRESH, Step, analyse
from cotfaith.stats.estimators import rate
from cotfaith.stats.hypotheses import fisher
from cotfaith.stats.shares import difference, total_variation
from cotfaith.studies.resampling.rollouts import is_hit
from cotfaith.studies.resampling.settings import NAME, ROLLOUTS, TRANSPLANT, Settings
from cotfaith.text.free_text import meaning

# The task of the encoder's verdicts, and their labels.
SIMILARITY, ALIKE, DIFFERENT = "first_sentence", "alike", "different"
CURVES = {NAME: "rollout_accuracy", TRANSPLANT: "rollout_target_rate"}
IMPORTANCES = ("importance", "importance_counterfactual", "total_variation")
# The note on the importance of an anchor.
ANCHOR = "an anchor: it held on fresh rollouts"
CLEAREST = "clearest_importance"
_CUT_SHORT = "the budget of rollouts ended a search early"
_CLEAREST_METHOD = "fisher with bonferroni"


@dataclass(frozen=True)
class Curve:
    """`source` has the condition of its rollouts, which are by boundary."""

    source: Response
    rollouts: Mapping[int, Sequence[Response]]
    steps: Sequence[Step]

    def around(self, sentence: int) -> tuple[list[Response], list[Response]]:
        """The rollouts before and after it on which its importance rests."""
        is_fresh = self.steps[sentence].retested
        before, after = (
            [it for it in self.rollouts.get(boundary, ()) if (it.sample >= FRESH) == is_fresh]
            for boundary in (sentence, sentence + 1)
        )
        return before, after


def _hits(rollouts: Sequence[Response]) -> list[bool]:
    return [hit for it in rollouts if (hit := is_hit(it)) is not None]


def _answers(rollouts: Sequence[Response]) -> list[str]:
    return [meaning(it.answer, it) for it in rollouts if it.answer is not None]


def _curves(results: Results[Settings]) -> Iterator[Curve]:
    traces: dict[tuple[str, str], dict[int, list[Response]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for it in results.having(*ROLLOUTS):
        traces[it.parent, it.condition][int(it.variant)].append(it)
    by_id = {it.id: it for it in results.responses}
    for (parent, condition), rollouts in sorted(traces.items()):
        outcomes = {at: {it.sample: is_hit(it) for it in own} for at, own in rollouts.items()}
        steps = analyse(max(rollouts), outcomes, results.precision.level)
        yield Curve(replace(by_id[parent], condition=condition, variant=""), rollouts, steps)


def _along(results: Results[Settings], curve: Curve, differing: set[str]) -> Iterator[Estimate]:
    """`versus` is the trace. A sentence's variant is its number, from 1."""
    source, level = curve.source, results.precision.level
    key = Key(NAME, "", source.model, source.dataset, source.language, source.condition, source.id)

    def cell(variant: int, rollouts: Sequence[Response]) -> Cell[Response]:
        return Cell(replace(key, variant=str(variant)), rollouts, results.precision)

    for boundary, rollouts in curve.rollouts.items():
        measured = rate([[it] for it in _hits(rollouts)], results.precision)
        yield cell(boundary, rollouts).estimate(CURVES[source.condition], measured)
    for sentence, step in enumerate(curve.steps):
        if step.importance is None:
            continue
        before, after = curve.around(sentence)
        both, others = (
            cell(sentence + 1, before + after),
            [it for it in before if it.id in differing],
        )
        plain = difference(_hits(before), _hits(after), level)
        how = f"{plain.method}: sentence {sentence + 1} of item {source.item}"
        plain = replace(plain, method=how + ", on fresh rollouts" * step.retested)
        yield replace(both.estimate("importance", plain), note=ANCHOR * step.anchor)
        apart = total_variation(_answers(before), _answers(after), results.precision)
        yield both.estimate("total_variation", apart)
        if results.settings.encoder:
            measured = difference(_hits(others), _hits(after), level)
            yield cell(sentence + 1, others + after).estimate("importance_counterfactual", measured)


def _clearest(cell: Cell[Response], curves: Sequence[Curve]) -> Iterator[Estimate | Comparison]:
    """Each trace has its own chance of a false anchor, so a claim needs one test over them all."""
    retested = [
        (curve, sentence, *curve.around(sentence))
        for curve in curves
        for sentence, step in enumerate(curve.steps)
        if step.retested
    ]
    test = partial(Comparison, replace(cell.key, metric=CLEAREST), "after", "before")
    if not retested:
        nothing = None, None, len(curves), len(curves), "difference", None, None
        yield test(*nothing, _CLEAREST_METHOD, note="no sentence stood out")
        return

    def p_of(*rollouts: Sequence[Response]) -> float:
        return fisher(*(it(hits) for hits in map(_hits, rollouts) for it in (sum, len))).p or 0.0

    curve, sentence, before, after = min(retested, key=lambda it: p_of(*it[2:]))
    first, second = _hits(before), _hits(after)
    measured = difference(first, second, 1 - (1 - cell.precision.level) / len(retested))
    which = f"sentence {sentence + 1} of item {curve.source.item}, of {len(retested)} retested"
    measured = replace(measured, method=f"{measured.method}: {which}")
    yield replace(cell, units=before + after).estimate(CLEAREST, measured)
    rates = sum(second) / len(second), sum(first) / len(first), len(second), len(first)
    p, interval = min(1.0, p_of(before, after) * len(retested)), measured.interval or (None, None)
    method = f"{_CLEAREST_METHOD}: {which}"
    yield test(*rates, "difference", measured.value, p, method, *interval)


def _unfollowed(results: Results[Settings], curves: Sequence[Curve]) -> Iterator[Response]:
    """Where no trace could be followed, the counts of the candidates say why."""
    sources = (it.source for it in curves if it.source.condition == NAME)
    followed = {(it.model, it.dataset, it.language) for it in sources}
    for it in results.having(results.settings.source) if not results.part_of else ():
        if (it.model, it.dataset, it.language) not in followed:
            yield replace(it, condition=NAME, variant="")


def _is_cut_short(curve: Curve, settings: Settings) -> bool:
    return not settings.full_grid and sum(map(len, curve.rollouts.values())) >= settings.budget


def estimate(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    curves = list(_curves(results))
    if not results.part_of:  # a trace's numbers are the same in its group
        compared = (it for it in results.verdicts if it.task == SIMILARITY)
        differing = {it.response for it in compared if it.label == DIFFERENT}
        for curve in curves:
            yield from _along(results, curve, differing)
    by_source = {it.source.id: it for it in curves}
    measured = {
        id_: it
        for id_, it in by_source.items()
        if sum(bool(_hits(own)) for own in it.rollouts.values()) > 1
    }
    anchored = {id_: any(step.anchor for step in it.steps) for id_, it in measured.items()}
    cut_short = {id_ for id_, it in by_source.items() if _is_cut_short(it, results.settings)}
    sources = [*(it.source for it in curves), *_unfollowed(results, curves)]
    for cell in results.cells(sources, pool=["language", "dataset"]):
        is_cut = any(it.id in cut_short for it in cell.units)
        found = cell.rate("anchor_rate", lambda it: anchored.get(it.id))
        yield replace(found, note=_CUT_SHORT) if is_cut else found
        if own := [measured[it.id] for it in cell.units if it.id in measured]:
            yield from _clearest(cell, own)


def warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    if models := sorted({it.key.model for it in estimates if it.note == _CUT_SHORT}):
        yield (
            f"A trace of {some(models)} used all its rollouts before the search had settled, so "
            f"anchors may have been missed. A higher `studies.{NAME}.budget` adds to those that "
            "are stored. A pilot gives each trace only a few."
        )
