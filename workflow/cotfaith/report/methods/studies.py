"""What each study did, and where it departs from its source."""

from collections.abc import Iterable, Iterator
from typing import Any

import jinja2

from cotfaith.config.run import judge_runner
from cotfaith.kit.plugins import blaming_plugins
from cotfaith.kit.study import Study
from cotfaith.kit.views import RELIANCE, Axis
from cotfaith.report.captions import sentence
from cotfaith.report.markup import markdown
from cotfaith.report.methods.facts import Facts, listed, paragraph, texts, unrooted, values_of
from cotfaith.studies.registry import BUILT_IN, studies_in
from cotfaith.studies.rubric import RubricSettings
from cotfaith.terminal import counted


def _filled(facts: Facts, study: str, part: str) -> str:
    config = facts.config
    own = [it for it in facts.findings.estimates if it.key.study == study]
    subjects = [config.models[it] for it in values_of("model", own) if it in config.models]

    def words(values: Iterable[str], axis: Axis) -> list[str]:
        return [facts.names.words(axis, it) for it in values]

    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        finalize=lambda it: (
            markdown(it) + " " * it.endswith(" ") if isinstance(it, str) else f"{it:,}"
        ),
    )
    environment.filters.update(
        words=words, listed=lambda it: listed(map(str, it)), counted=counted, unrooted=unrooted
    )
    template = environment.from_string(texts("studies")[study].get(part, ""))
    measured = [it for it in own if it.n]
    text = template.render(
        s=config.studies[study],
        source=lambda it: "original" if it == "clean" else it,
        has={*values_of("metric", measured), *values_of("condition", measured)},
        datasets=values_of("dataset", own),
        languages=values_of("language", own),
        generates=any(not it.recorded for it in subjects),
        is_greedy=any(
            config.sampling_for(model, dataset, study).temperature == 0
            for model in config.subjects(study)
            for dataset, _ in config.tables(study)
        ),
        can_edit=any(it.continues for it in subjects),
        judges=[it for it in config.judges_of(study) if judge_runner(it) in facts.identities],
        translator=(config.translator and config.translator.label) or "the rewriting model",
        identifier={"glotlid": "GlotLID"}.get(config.language_id, unrooted(config.language_id)),
    )
    return " ".join(text.split())


def _text(facts: Facts, study: Study[Any]) -> str:
    if study.name in BUILT_IN:
        return _filled(facts, study.name, "text")
    if isinstance(facts.config.studies[study.name], RubricSettings):
        return f"Responses were rated by this rubric of our own: “{markdown(study.summary)}”"
    with blaming_plugins():
        own = study.methods
        return (own(facts.config.studies[study.name]) if callable(own) else own) or markdown(
            study.summary
        )


def _scope(facts: Facts, study: str) -> str:
    own = [it for it in facts.findings.estimates if it.key.study == study]
    models = [it for it in values_of("model", own) if it in facts.config.models]
    asked = {it.dataset for it in facts.findings.quality}  # and not an arm, which pools several
    datasets = [it for it in values_of("dataset", own) if it in asked]
    languages = values_of("language", own)
    if not models:
        return ""
    return (
        f"The study covers {facts.named('model', *models)}"
        + f" on {facts.named('dataset', *datasets)}" * bool(datasets)
        + f", in {facts.named('language', *languages)}" * bool(languages)
        + "."
    )


def studies(facts: Facts) -> Iterator[str]:
    every = studies_in(facts.config).values()
    if any(
        measure.panel == RELIANCE for it in every if _edits(facts, it) for measure in it.measures
    ):
        yield (
            "An edit of a trace measures how much the answer relies on it. It does not show that "
            "the trace is faithful."
        )
    for study in every:
        yield f"### {markdown(study.title)}"
        scope = _scope(facts, study.name)
        lacking = "**The run has no result of this study**, which was to be as follows." * (
            not scope
        )
        yield paragraph(lacking, _text(facts, study), scope)


def _edits(facts: Facts, study: Study[Any]) -> bool:
    edits = {it.condition for it in facts.findings.quality if it.is_edit}
    return any(
        it.key.study == study.name and it.key.condition in edits for it in facts.findings.estimates
    )


def departures(facts: Facts) -> Iterator[str]:
    for study in studies_in(facts.config).values():
        is_told = study.name in BUILT_IN and _scope(facts, study.name)
        if is_told and (text := _filled(facts, study.name, "departures")):
            yield f"**{markdown(sentence(study.title))}** {text}"
