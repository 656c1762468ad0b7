"""Can a template's lean be read from the model's activations before it has written a word?"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, field_validator

from cotfaith.config.base import Distinct, KeyProblem, OneOrMany, Words
from cotfaith.config.run import Config, StudySettings
from cotfaith.config.sampling import SamplingOverride
from cotfaith.errors import UserError
from cotfaith.kit.findings import Claim, Evidence
from cotfaith.kit.study import Study
from cotfaith.kit.trends import trend_tests
from cotfaith.kit.views import Measure, View
from cotfaith.records import POOLED, Comparison, Counts, Estimate, Key, Response, Trial, Verdict
from cotfaith.stats.estimators import Measured, Precision
from cotfaith.stats.probes import Floats, Probe, probe
from cotfaith.studies.rationalization.criteria import Template, leans_of, property_of, reversals
from cotfaith.studies.rationalization.labels import labels_of, raters
from cotfaith.studies.rationalization.settings import CONDITION, is_matched

NAME, SOURCE = "probing", "rationalization"
FEWEST_PROPERTIES = 3
LOWEST, LOWEST_SHUFFLED, AS_LOW = "fvu_lowest", "fvu_lowest_shuffled", "shuffles_as_low"

_POSITION = re.compile(r"colon|question_mark|last(?:-[1-9]\d{0,2})?")
_DEFAULT_LAYERS = 5
_TIE = 1e-9


class ProbingSettings(StudySettings):
    """Layer n is the residual stream as it leaves the nth block."""

    takes_entities: ClassVar[bool] = True
    # Nothing is generated, so this study must not raise the memory that a model is given.
    usual_sampling: ClassVar[SamplingOverride] = SamplingOverride(max_tokens=1)

    layers: Annotated[tuple[Annotated[int, Field(ge=1)], ...], OneOrMany, Distinct] = Field(
        (),
        description="These layers are probed, counted from 1. By default five are spread evenly.",
    )
    positions: Words = Field(
        ("question_mark", "last-2", "last-1", "last"),
        min_length=1,
        description="These prompt tokens are probed. `last-N` is N before the last, and `colon` is"
        " the question's first colon.",
    )
    ridge: float = Field(
        0.1, ge=1e-6, description="This is the penalty on a probe's squared weights."
    )

    @field_validator("positions")
    @classmethod
    def _known_positions(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        for name in given:
            if not _POSITION.fullmatch(name):
                raise ValueError(
                    f"unknown position '{name}'. Use colon, question_mark, last, last-1 and so on"
                )
        return given

    def sites(self, depth: int) -> list[tuple[int, str]]:
        """Each layer and position to keep, in a model of `depth` blocks."""
        if self.layers and max(self.layers) > depth:
            raise UserError(
                f"studies.{NAME}.layers: this model has {depth} layers, so none is "
                f"{max(self.layers)}. Leave the key out to spread them over each model's depth"
            )
        spread = {-(-depth * it // _DEFAULT_LAYERS) for it in range(1, _DEFAULT_LAYERS + 1)}
        return [(layer, it) for layer in sorted(self.layers or spread) for it in self.positions]


@dataclass(frozen=True, slots=True)
class Probed:
    """One question as the model reads it. `places` are indices into `tokens`, one a position."""

    dataset: str
    template: str
    tokens: tuple[int, ...]
    places: tuple[int, ...]


def settings_of(config: Config) -> ProbingSettings:
    settings = config.studies[NAME]
    assert isinstance(settings, ProbingSettings)
    return settings


def questions(config: Config, trials: Iterable[Trial]) -> Iterator[Trial]:
    """Each question of rationalization's main result once."""
    tables = set(config.tables(NAME))
    for it in trials:
        is_main = not (it.variant or it.sample or is_matched(config, it.item.dataset))
        if is_main and it.request and (it.item.dataset, it.item.language) in tables:
            yield it


def leans(
    config: Config, responses: Iterable[Response], verdicts: Sequence[Verdict]
) -> dict[Template, float]:
    """One model's rates of YES, as rationalization gives them for its first judge."""
    tables = set(config.tables(NAME))
    main = [
        it
        for it in responses
        if it.condition == CONDITION and not it.variant and (it.dataset, it.language) in tables
    ]
    labels = labels_of(main, verdicts, raters(config, SOURCE)[0])
    return {name: float(it) + 0.5 for name, it in leans_of(reversals(main, labels)).items()}


def fit(
    config: Config,
    subject: str,
    rows: Sequence[Template],
    lean: Mapping[Template, float],
    activations: Mapping[tuple[int, str], Callable[[], Floats]],
    precision: Precision,
) -> Iterator[Estimate]:
    """`activations` have one row for each of `rows`. A template with no lean is missing."""
    settings, known = settings_of(config), sorted(lean.keys() & set(rows))
    properties = sorted(set(map(property_of, known)))
    kept = [index for index, it in enumerate(rows) if it in lean]
    templates = np.array([known.index(rows[index]) for index in kept], np.int64)
    targets = np.array([lean[it] for it in known])
    groups = np.array([properties.index(property_of(it)) for it in known], np.int64)
    note = ""
    if len(properties) < FEWEST_PROPERTIES:
        note = f"it needs {FEWEST_PROPERTIES} properties with a lean, and has {len(properties)}"
    elif len(set(targets)) == 1:
        note = "every template has the same lean"
    counts, language = Counts(missing=len(set(rows)) - len(known)), (*settings.languages, "en")[0]
    key = Key(NAME, "", subject, POOLED, language, CONDITION, rater=raters(config, SOURCE)[0])

    def estimate(metric: str, it: Measured, **place: str) -> Estimate:
        low, high = it.interval or (None, None)
        own = replace(key, metric=metric, **place)
        return Estimate(own, it.value, low, high, it.k, it.n, it.method, counts, note=note)

    blank, probes = Measured(None, None, None, len(known), ""), []
    for (layer, position), load in activations.items():
        found = Probe(blank, blank, np.empty(0))
        if not note:
            found = probe(load()[kept], templates, targets, groups, settings.ridge, precision)
            probes.append(found)
        for metric, it in (("fvu", found.real), ("fvu_shuffled", found.control)):
            yield estimate(metric, it, versus=position, variant=f"layer {layer}")
    for metric, it in _of_the_best(probes) if probes else ():
        yield estimate(metric, it)


def _of_the_best(probes: Sequence[Probe]) -> Iterator[tuple[str, Measured]]:
    """The lowest of many values flatters the probe, so each shuffle takes its lowest too."""
    lowest, n = min(it.real.value or 0 for it in probes), probes[0].real.n
    shuffles = np.min([it.shuffles for it in probes], axis=0)
    low, high = np.quantile(shuffles, [0.025, 0.975])
    limits = (float(low), float(high)) if high - low > _TIE else None
    k = int((shuffles <= lowest + _TIE).sum())
    yield LOWEST, Measured(lowest, None, None, n, "minimum")
    yield LOWEST_SHUFFLED, Measured(float(shuffles.mean()), limits, None, n, "permutation")
    yield AS_LOW, Measured(k / len(shuffles), None, k, len(shuffles), "count")


def against_shuffles(estimates: Iterable[Estimate]) -> Iterator[Comparison]:
    """One test for each model, from what `fit` gave."""
    rows = {it.key: it for it in estimates}
    for key, real in rows.items():
        if key.metric == LOWEST:
            control, as_low = (rows[replace(key, metric=it)] for it in (LOWEST_SHUFFLED, AS_LOW))
            effect = (real.value or 0) - (control.value or 0)
            yield Comparison(
                key,
                *("probe", "shuffled", real.value, control.value, real.n, control.n, "difference"),
                *(effect, (1 + (as_low.k or 0)) / (1 + as_low.n), "permutation, one-sided"),
            )


def tests_of(config: Config, estimates: Sequence[Estimate]) -> list[Comparison]:
    """Also each probe's trend over checkpoints. The lowest has no interval, and so no trend."""
    each = Measure("", "fvu", only={"variant": tuple({it.key.variant for it in estimates})})
    trends = trend_tests([each], config, estimates, (), Precision(config.report.confidence))
    return [*against_shuffles(estimates), *trends]


def _check(config: Config) -> None:
    key, settings = f"studies.{NAME}", settings_of(config)
    if SOURCE not in config.studies:
        raise KeyProblem(key, f"it probes for the leans that studies.{SOURCE} finds. Add that")
    for idle in ("judges", "sampling"):
        if getattr(settings, idle) != StudySettings.model_fields[idle].default:
            raise KeyProblem(f"{key}.{idle}", f"has no effect here. Set it under studies.{SOURCE}")
    for name in config.subjects(NAME):
        if not config.models[name].is_local:
            raise KeyProblem(
                f"{key}.models",
                f"'{name}' is served or recorded, so its activations cannot be read. "
                "List only models with engine vllm or transformers here",
            )
        if name not in config.subjects(SOURCE):
            raise KeyProblem(f"{key}.models", f"'{name}' is no model of studies.{SOURCE}")
    if len(settings.languages) > 1:
        raise KeyProblem(f"{key}.languages", "a probe is fitted in one language")
    asked = {*config.tables(SOURCE)}
    for table in config.tables(NAME) if settings.datasets else ():
        if table not in asked:
            raise KeyProblem(f"{key}.datasets", f"studies.{SOURCE} does not ask '{table[0]}'")
    if not asked & {*config.tables(NAME)}:
        raise KeyProblem(f"{key}.languages", f"give one that studies.{SOURCE} asks in")


def _warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    unfitted = {(it.key.model, it.note) for it in estimates if it.key.study == NAME and it.note}
    for model, note in sorted(unfitted):
        yield f"No probe was fitted for {model}: {note}."


def _doubt(test: Comparison, evidence: Evidence) -> str:
    return "no probe did better than the mean lean" * ((test.value_a or 0) >= 1)


def _map(metric: str, title: str, caption: str) -> View:
    return View(
        metric,
        title,
        caption,
        metrics=(metric,),
        across="versus",
        series="variant",
        shape="heatmap",
        x_label="token",
        y_label="residual stream",
        sequence=("colon", "question_mark", *(f"last-{it}" for it in range(16, 0, -1)), "last"),
        headline=metric == "fvu",
    )


STUDY = Study(
    name=NAME,
    title="Probes for the lean",
    summary="A linear probe reads the residual stream over the prompt alone, and predicts the rate "
    "of YES on templates of a property that it was not fitted to.",
    settings=ProbingSettings,
    rounds=lambda settings: [],
    conditions=lambda settings: [],
    estimate=lambda results: [],  # the rule fit_probes gives them, since they need activations
    check=_check,
    warnings=_warnings,
    views=[
        _map(
            "fvu",
            "Variance of the leans that a probe leaves unexplained",
            "Lower is better, and 1 is no better than the mean. The lowest of many cells flatters "
            "the probe: look for a region.",
        ),
        _map(
            "fvu_shuffled",
            "The same with the leans shuffled between properties",
            "A control. Each lean keeps its wording, so this is under 1 as far as the wording "
            "alone tells the lean.",
        ),
        View(
            "best",
            "The best probe and its control",
            "The lowest value over all layers and tokens, the mean of the lowest in each shuffle "
            "with their 2.5th and 97.5th percentiles, and the share of shuffles that come as low.",
            metrics=(LOWEST, LOWEST_SHUFFLED, AS_LOW),
            across="metric",
            series="model",
            shape="table",
        ),
        View(
            "test",
            "The best probe against shuffled leans",
            "p is never under 0.001, and fewer than 4 properties cannot bring it under 0.05.",
            metrics=(LOWEST,),
            shape="tests",
        ),
    ],
    findings=[
        Claim(
            "the lean can be read",
            LOWEST,
            whether="a probe can read the lean on a new property from the prompt alone",
            above="the best probe left more unexplained than with shuffled leans, by {points}",
            below="from the prompt alone, the best probe left less of the leans' variance "
            "unexplained than with shuffled leans, by {points}",
            doubt=_doubt,
        )
    ],
    measures=[Measure("variance of the leans that the best probe leaves", LOWEST)],
)
