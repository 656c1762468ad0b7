"""What a study says at the top of the report: a `Statement` describes, and a `Claim` tests."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from cotfaith.config.run import Config
from cotfaith.errors import some
from cotfaith.kit.cells import ONE_SAMPLE
from cotfaith.kit.names import DisplayNames
from cotfaith.kit.numerals import hundredths, p_value
from cotfaith.kit.rows import AXES, Row, coarsest, has, rank
from cotfaith.kit.sentences import (
    MOST_LISTED,
    Figure,
    Sentence,
    Value,
    clause,
    differing,
    names_of,
    scope_of,
    whose,
)
from cotfaith.kit.views import Axis, Only
from cotfaith.records import Comparison, Estimate, Key
from cotfaith.stats.hypotheses import holm

# What a sentence claims by naming the lowest and the highest of many values.
CELLS_DIFFER = "cells differ"
# A difference whose interval lies within this of zero is called little or nothing.
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Evidence:
    """A study's own estimates and tests, over all items."""

    estimates: Sequence[Estimate]
    tests: Sequence[Comparison]
    config: Config

    @cached_property
    def by_key(self) -> dict[Key, Estimate]:
        return {it.key: it for it in self.estimates}

    @cached_property
    def names(self) -> DisplayNames:
        return DisplayNames.of(self.config)

    @property
    def level(self) -> float:
        return self.config.report.confidence


class Finding(Protocol):
    def say(self, evidence: Evidence) -> Sentence | None:
        """None where the run has nothing to say of it."""


@dataclass(frozen=True, kw_only=True)
class _OfRows:
    """It takes the rows with no variant, unless `only` names some.

    For the columns in `pooled` it takes the pooled row, if there is one. `wording` gives words for
    the values of key columns, or is a function from the evidence to such words. They are listed
    in its order.
    """

    only: Only = field(default_factory=dict)
    pooled: tuple[Axis, ...] = ("language", "dataset")
    wording: Mapping[str, str] | Callable[[Evidence], Mapping[str, str]] = field(
        default_factory=dict
    )

    def _words(self, evidence: Evidence) -> Mapping[str, str]:
        return self.wording(evidence) if callable(self.wording) else self.wording

    def _chosen(self, metric: str, rows: Sequence[Row], order: Sequence[str]) -> list[Row]:
        only: Only = {"metric": (metric,), "variant": ("",), **self.only}
        kept = coarsest([it for it in rows if has(it.key, only)], self.pooled, alike=True)
        return sorted(kept, key=lambda it: [rank(getattr(it.key, axis), order) for axis in AXES])


@dataclass(frozen=True)
class Statement(_OfRows):
    """A measure with its interval: "{percent} of the answers changed."

    The values stand in place of {percent}, {points} or {number}. A key column in braces gives what
    all the rows have there. `where` may narrow the rows further.
    """

    metric: str
    template: str
    where: Callable[[Estimate, Evidence], bool] = lambda estimate, evidence: True

    def say(self, evidence: Evidence) -> Sentence | None:
        words = self._words(evidence)
        rows = [it for it in evidence.estimates if it.key.metric == self.metric]
        rows = [it for it in rows if it.value is not None and self.where(it, evidence)]
        figures = [
            Figure(
                names_of(it.key, words, evidence.names),
                it.value or 0,
                _limits(it),
                it.n,
                it,
                it.note,
            )
            for it in self._chosen(self.metric, rows, list(words))
        ]
        if not figures:
            return None
        parts, has_extremes = clause(self.template, figures, differing(figures), evidence.level)
        claims = frozenset([CELLS_DIFFER] * has_extremes)
        return Sentence(parts, scope_of(figures, self.template), claims)


def _limits(it: Estimate | Comparison) -> tuple[float, float] | None:
    low, high = (
        (it.ci_low, it.ci_high) if isinstance(it, Estimate) else (it.effect_low, it.effect_high)
    )
    return None if low is None or high is None else (low, high)


def _is_below(test: Comparison) -> bool:
    return (test.effect or 0) < (1 if test.effect_name == "odds_ratio" else 0)


def _reversed(test: Comparison) -> Comparison:
    def opposite(effect: float | None) -> float | None:
        return effect and (1 / effect if test.effect_name == "odds_ratio" else -effect)

    sides = test.b, test.a, test.value_b, test.value_a, test.n_b, test.n_a
    effect, low, high = map(opposite, (test.effect, test.effect_high, test.effect_low))
    middle = test.effect_name, effect, test.p, test.method, low, high
    return Comparison(test.key, *sides, *middle, test.p_holm, test.note, test.pooled)


@dataclass(frozen=True)
class Claim(_OfRows):
    """One sentence from the tests of `metric`, which asserts only what they show.

    `above` and `below` are clauses for a significant effect on either side: "reasoning raised
    accuracy by {points}". They are filled in like a `Statement`, and also take the sides {a} and
    {b}. The clause gives the side, so {points} has no sign unless the two are the same. With no
    `below`, the higher side comes first. `absent` is for a difference that is shown
    to be within 5 points. Of the other tests it says that the run cannot tell `whether`.

    `where` picks among the tests. One with a note, or for which `doubt` gives a reason, shows
    nothing. Holm's correction runs over all that the sentence reads. With `sides`, each effect
    is followed by the two rates behind it. A significant one also gets its `remark`.
    """

    name: str
    metric: str
    whether: str
    above: str
    below: str = ""
    absent: str = ""
    where: Callable[[Comparison, Evidence], bool] = lambda test, evidence: True
    doubt: Callable[[Comparison, Evidence], str] = lambda test, evidence: ""
    sides: bool = True
    remark: Callable[[Comparison, Evidence], str] = lambda test, evidence: ""

    def _figure(self, test: Comparison, evidence: Evidence, p: str) -> Figure:
        words = self._words(evidence)
        names = names_of(test.key, words, evidence.names) | {
            it: "" for it in AXES if _is_side(test, it)
        }
        names |= {
            side: words.get(it, evidence.names.label("versus", it))
            for side, it in (("a", test.a), ("b", test.b))
        }
        rates = [f"{hundredths(it)}%" for it in (test.value_a, test.value_b) if it is not None]
        samples = "on one sample of each item" * test.method.endswith(ONE_SAMPLE)
        detail = ", ".join(filter(None, (" against ".join(rates) * self.sides, samples, p)))
        estimate = evidence.by_key.get(test.key)
        return Figure(names, test.effect or 0, _limits(test), test.n_a, estimate, detail=detail)

    def _outcomes(self, evidence: Evidence) -> Iterator[tuple[str, str, Figure]]:
        """For each test a template, or else the reason why it shows nothing, with its figure."""
        tests = [it for it in evidence.tests if it.key.metric == self.metric]
        tests = [it for it in tests if self.where(it, evidence)]
        tests = self._chosen(self.metric, tests, list(self._words(evidence)))
        if not any(it.n_a and it.n_b for it in tests):
            return
        adjusted = holm([1.0 if it.p is None else it.p for it in tests])
        for test, p in zip(tests, adjusted, strict=True):
            p, shown = max(p, test.p_holm or 0), f"p = {p_value(test.p)}".replace("= <", "< ")
            reason = test.note or self.doubt(test, evidence)
            if reason or test.p is None or test.effect is None:
                yield "", reason or "there is too little to test", self._figure(test, evidence, "")
            elif p < 1 - evidence.level:
                shown = "; ".join(filter(None, (shown, self.remark(test, evidence))))
                test = _reversed(test) if _is_below(test) and not self.below else test
                template = self.below if _is_below(test) else self.above
                figure = self._figure(test, evidence, shown)
                has_side = self.below != self.above and "{points}" in template
                yield template, "", figure.as_size() if has_side else figure
            else:
                is_small = max(map(abs, _limits(test) or [1])) <= _NEGLIGIBLE
                is_lost = (test.p or 0) < 1 - evidence.level
                shown = f"p = {p_value(p)} after Holm's correction" if is_lost else shown
                yield self.absent * is_small, "", self._figure(test, evidence, shown)

    def _open(
        self, figures: Sequence[Figure], columns: Sequence[str], reason: str, is_first: bool
    ) -> list[str | Value]:
        """Where the run cannot tell. Only a few values are given, and none that is in doubt."""
        question = "this run cannot tell" + f" whether {self.whether}" * is_first
        unit = next((it for it in ("{points}", "{percent}") if it in self.above), "{number}")
        if reason or len(figures) > MOST_LISTED:
            listed = some(dict.fromkeys(f"({whose(it, columns)})" for it in figures), 3)
            place = (
                f"{len(figures)} {'' if is_first else 'other '}cases"
                if len(figures) > MOST_LISTED
                else listed
            )
            place = place.replace("(", "").replace(")", "") if len(columns) == 1 else place
            parts, _ = clause(question, figures, (), 0)
            return [f"for {place}, " * bool(columns), *parts, f", since {reason}" * bool(reason)]
        parts, _ = clause(
            "elsewhere " * (not is_first) + f"{question}: {unit}", figures, columns, 0
        )
        return [replace(it, is_bold=False) if isinstance(it, Value) else it for it in parts]

    def say(self, evidence: Evidence) -> Sentence | None:
        outcomes = list(self._outcomes(evidence))
        if not outcomes:
            return None
        every = [figure for _, _, figure in outcomes]
        columns, clauses, claims = differing(every), [], set[str]()
        for template in dict.fromkeys(filter(None, (self.above, self.below, self.absent))):
            if figures := [it for own, _, it in outcomes if own == template]:
                parts, has_extremes = clause(template, figures, columns, evidence.level)
                clauses.append(parts)
                claims.update(
                    [CELLS_DIFFER] * has_extremes, [self.name] * (template != self.absent)
                )
        for reason in sorted({reason for template, reason, _ in outcomes if not template}):
            figures = [it for template, own, it in outcomes if not template and own == reason]
            clauses.append(self._open(figures, columns, reason, is_first=not clauses))
        first, *rest = [it for own in clauses for it in ("; ", *own) if it][1:]
        if isinstance(first, str) and not _begins_with_a_name(first, every, evidence.names):
            first = first[0].upper() + first[1:]
        scope = scope_of(every, self.above + self.whether)
        return Sentence([first, *rest, "."], scope, frozenset(claims))


@dataclass(frozen=True)
class OfVariants:
    """A finding on whichever variants the run has, or on those that `where` picks."""

    finding: Statement | Claim
    where: Callable[[str, Evidence], bool] = lambda variant, evidence: True

    def say(self, evidence: Evidence) -> Sentence | None:
        variants = sorted({it.key.variant for it in evidence.estimates})
        chosen = tuple(it for it in variants if self.where(it, evidence))
        return replace(self.finding, only={**self.finding.only, "variant": chosen}).say(evidence)


def _is_side(test: Comparison, axis: Axis) -> bool:
    """The column that holds a side's name is told by the sides."""
    own = getattr(test.key, axis)
    return axis != "metric" and own in (test.a, test.b)


def _begins_with_a_name(text: str, figures: Sequence[Figure], display: DisplayNames) -> bool:
    """A model's or a data set's name keeps its case at the start of a sentence."""
    columns = ("model", "dataset", "rater", "a", "b")
    names = {it.names[column] for it in figures for column in columns} - {""}
    labels = {it for own in display.given.values() for it in own.values()}
    return any(
        re.match(rf"{re.escape(it)}(?!\w)", text) for it in names if " " not in it or it in labels
    )
