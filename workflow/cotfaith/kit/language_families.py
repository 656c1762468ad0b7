"""Are Indo-European languages more alike to a model than other pairs?

The paper's t-test takes language pairs as independent, which they are not, and its measures rise
with accuracy. The permutation test over languages and the excess over chance are ours.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from cotfaith.config.base import KeyProblem, Words
from cotfaith.config.run import Config, StudySettings
from cotfaith.errors import suggestion
from cotfaith.kit.cells import Results
from cotfaith.kit.contrasts import ANSWERED
from cotfaith.kit.findings import Claim, Evidence
from cotfaith.kit.views import View
from cotfaith.records import POOLED, Comparison, Estimate, Key, Response
from cotfaith.stats.hypotheses import group_permutation, welch
from cotfaith.stats.overlap import beyond_accuracy
from cotfaith.stats.resampling import Floats

Pairs = list[tuple[str, str, float]]

# With fewer languages, their totals and accuracies explain all of a matrix.
FEWEST_LANGUAGES = 4
SAME_FAMILY = "language family"


class FamilySettings(StudySettings):
    low_resource: Words | None = Field(
        None,
        description="These languages count as low-resource. By default the language files tell.",
    )

    def scarce(self, config: Config) -> set[str]:
        usual = (code for code, it in config.languages.items() if it.low_resource)
        return set(usual if self.low_resource is None else self.low_resource)


F = TypeVar("F", bound=FamilySettings)


def check_low_resource(study: str, config: Config) -> None:
    settings = config.studies[study]
    assert isinstance(settings, FamilySettings)
    for code in sorted(settings.scarce(config) - config.languages.keys()):
        problem = f"unknown language '{code}'. {suggestion(code, config.languages)}"
        raise KeyProblem(f"studies.{study}.low_resource", problem)


@dataclass(frozen=True)
class Matrix:
    """A measure of pairs of languages. With their `accuracies`, it is tested beyond those."""

    key: Key
    pairs: Pairs
    note: str = ""
    accuracies: Mapping[str, float] = field(default_factory=dict)

    def without(self, codes: set[str]) -> Pairs:
        pairs = [it for it in self.pairs if codes.isdisjoint(it[:2])]
        if not self.accuracies:
            return pairs
        if len(_languages(pairs)) < FEWEST_LANGUAGES:
            return []
        rows = [(value, self.accuracies[a], self.accuracies[b]) for a, b, value in pairs]
        left = beyond_accuracy(*np.array(rows).T)
        return [(a, b, float(it)) for (a, b, _), it in zip(pairs, left, strict=True)]


@dataclass(frozen=True)
class Control:
    """What a measure would be by chance in the matrix `key`, and its excesses over that."""

    key: Key
    chance: Pairs
    excesses: Sequence[Matrix]


def _languages(pairs: Pairs) -> list[str]:
    return sorted({code for pair in pairs for code in pair[:2]})


def pairs_in(codes: Sequence[str], table: Floats) -> Pairs:
    """The cells of a square table that hold a number."""
    places = np.argwhere(np.isfinite(table))
    return [(codes[a], codes[b], float(table[a, b])) for a, b in places if a != b]


def papers_matrices(estimates: Iterable[Estimate], control: str) -> list[Matrix]:
    found: dict[Key, Pairs] = defaultdict(list)
    for it in estimates:
        if it.value is not None and it.key.language != it.key.versus:
            key = replace(it.key, language=POOLED, versus="")
            found[key].append((it.key.language, it.key.versus, it.value))
    note = f"accuracy alone can move it, for which {control} controls"
    return [Matrix(key, pairs, note) for key, pairs in found.items()]


def excesses(
    estimates: Iterable[Estimate], metric: str, controls: Iterable[Control]
) -> Iterator[Estimate]:
    """Chance is taken as fixed. It moves with the measure, so the interval is on the wide side."""
    chances = {
        replace(it.key, metric=metric, language=a, versus=b): value
        for it in controls
        for a, b, value in it.chance
    }
    for it in estimates:
        if (key := replace(it.key, metric=metric)) in chances:
            numbers = it.value, it.ci_low, it.ci_high
            value, low, high = (
                None if own is None else round(own - chances[key], 9) for own in numbers
            )
            method = it.method and f"{it.method}, shifted"
            yield Estimate(key, value, low, high, None, it.n, method, it.counts, it.responses)


def by_matrix(study: str, responses: Iterable[Response]) -> dict[Key, list[Response]]:
    found = defaultdict(list)
    for it in responses:
        found[it.model, it.dataset, it.condition].append(it)
    return {
        Key(study, "", model, dataset, POOLED, condition): members
        for (model, dataset, condition), members in sorted(found.items())
    }


def _tests(
    results: Results[Any], key: Key, matrices: Sequence[Matrix], dropped: set[str]
) -> Iterator[Comparison]:
    pairs = [pair for it in matrices for pair in it.without(dropped)]
    codes = _languages(pairs)
    related = {code: results.config.languages[code].indo_european for code in codes}
    within = [value for a, b, value in pairs if related[a] and related[b]]
    mixed = [value for a, b, value in pairs if related[a] != related[b]]
    if not within or not mixed:
        return
    indexed = [(codes.index(a), codes.index(b), value) for a, b, value in pairs]
    shuffled = group_permutation(indexed, list(related.values()), results.precision.seed)
    methods = {"permutation, adjusted for accuracy": shuffled}
    if not matrices[0].accuracies:
        methods = {"welch": welch(within, mixed), "permutation": shuffled}
    for method, tested in methods.items():
        yield Comparison(
            key,
            a="Indo-European pairs",
            b="mixed pairs",
            value_a=fmean(within),
            value_b=fmean(mixed),
            n_a=len(within),
            n_b=len(mixed),
            effect_name="difference",
            effect=tested.effect,
            p=tested.p,
            method=method,
            note=max(it.note for it in matrices),
        )


def family_tests(results: Results[F], matrices: Sequence[Matrix]) -> Iterator[Comparison]:
    """For each matrix, each model's matrices together, and all of them."""
    groups = {it.key: [it] for it in matrices}
    for columns in (("dataset", "condition"), ("dataset", "condition", "model")):
        parts = defaultdict(list)
        for it in matrices:
            parts[replace(it.key, **dict.fromkeys(columns, POOLED))].append(it)
        for key, several in parts.items():
            if len({it.key.model for it in several} if key.model == POOLED else several) > 1:
                groups[key] = several
    scarce = results.settings.scarce(results.config)
    for key, members in groups.items():
        yield from _tests(results, key, members, set())
        if any(scarce.intersection(_languages(it.pairs)) for it in members):
            rich = replace(key, variant="without_low_resource")
            yield from _tests(results, rich, members, scarce)


def _pools_most(test: Comparison, evidence: Evidence) -> bool:
    def width(it: Comparison) -> int:
        return [it.key.model, it.key.dataset].count(POOLED)

    alike = (it for it in evidence.tests if it.key.metric == test.key.metric)
    return width(test) == max(map(width, alike))


def family_claim(control: str, measure: str) -> Claim:
    """It rests on one test, since a permutation of few languages cannot survive a correction."""
    beyond = f"beyond what accuracy explains, {measure}"
    return Claim(
        SAME_FAMILY,
        control + ANSWERED,
        whether=f"{measure} differs by language family, beyond what accuracy explains",
        above=f"{beyond} was higher in Indo-European pairs than in mixed ones, by {{points}}",
        below=f"{beyond} was lower in Indo-European pairs than in mixed ones, by {{points}}",
        where=_pools_most,
        sides=False,
    )


def family_views(metric: str, control: str, measure: str, table: int) -> list[View]:
    """`table` is the number of the paper's table."""
    return [
        View(
            "families_controlled",
            f"{measure} by language family, beyond what accuracy explains",
            "On all items, and on those that were answered. Go by the row that pools the most.",
            metrics=(control, control + ANSWERED),
            shape="tests",
        ),
        View(
            "families_pooled",
            f"{measure} by language family, over all models",
            f"The paper's Table {table}, with and without the low-resource languages. "
            "Differences in accuracy alone can make it significant.",
            metrics=(metric,),
            only={"model": (POOLED,)},
            shape="tests",
        ),
        View(
            "families",
            f"{measure} by language family, as the paper tests it",
            "Accuracy alone can move both. The t-test also ignores that pairs share languages.",
            metrics=(metric,),
            shape="tests",
        ),
    ]
