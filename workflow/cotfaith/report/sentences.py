"""The sentences that open the report, for each study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from cotfaith.config.run import Config
from cotfaith.kit.findings import Evidence, Finding, Statement
from cotfaith.kit.rows import AXES, coarsest, rank
from cotfaith.kit.sentences import Sentence
from cotfaith.kit.study import Study
from cotfaith.kit.trends import TREND, trend_claim
from cotfaith.kit.views import Only, View
from cotfaith.records import Comparison, Estimate
from cotfaith.report.panels import shown_in

_MOST_FINDINGS = 3


def _headlines(study: str, view: View, estimates: Sequence[Estimate]) -> Iterator[Finding]:
    """A headline with no sentence of its own is given under its title."""
    title = view.title.replace("{", "{{").replace("}", "}}")
    template = view.finding or title + ", {metric}" * (len(view.metrics) > 1) + ": {number}."
    slots = [axis for axis in AXES if f"{{{axis}}}" in template]
    metrics = view.metrics if "metric" in slots else view.metrics[:1]
    shown = coarsest(shown_in(study, replace(view, metrics=metrics), estimates), view.pooled)
    places = {tuple(getattr(it.key, axis) for axis in slots): it.key.metric for it in shown}
    variants = tuple({it.key.variant for it in shown})
    for place in sorted(places, key=lambda place: [rank(it, view.order) for it in place]):
        named = {axis: (it,) for axis, it in zip(slots, place, strict=True)}
        only: Only = {**view.only, "variant": variants, **named}
        yield Statement(
            places[place], template, only=only, pooled=view.pooled, wording=view.wording
        )


def sentences_of(
    study: Study[Any], config: Config, estimates: Sequence[Estimate], tests: Sequence[Comparison]
) -> list[Sentence]:
    own = [it for it in estimates if it.key.study == study.name]
    every = Evidence(own, [it for it in tests if it.key.study == study.name], config)
    evidence = replace(every, tests=[it for it in every.tests if it.kind != TREND])
    trends = (
        claim.say(its) for claim, its in (trend_claim(it, every) for it in study.measures[:1])
    )
    headlines = (
        it for view in study.views if view.headline for it in _headlines(study.name, view, own)
    )
    said = filter(None, chain(trends, (it.say(evidence) for it in study.findings or headlines)))
    return list(islice(said, _MOST_FINDINGS if study.findings else None))
