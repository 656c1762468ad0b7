"""The models under study, the judges and the translator."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from cotfaith.config.models import MESSAGE_APIS, ModelSettings
from cotfaith.config.run import TRANSLATOR, judge_runner
from cotfaith.config.tasks import RULE_RATERS
from cotfaith.generation.assistants import sampling_of
from cotfaith.kit.raters import PASS_MARK
from cotfaith.kit.rows import ordered
from cotfaith.report.markup import markdown
from cotfaith.report.methods.facts import (
    SHORT,
    Facts,
    how_drawn,
    listed,
    paragraph,
    unrooted,
    values_of,
)

_ENGINES = {
    "vllm": "run with vLLM",
    "transformers": "run with Transformers",
    "openai": "served through an OpenAI-compatible completions API",
    "openai-chat": "served through an OpenAI-compatible chat API",
    "anthropic": "served through Anthropic's Messages API",
    "google-translate": "served through Google's translation API",
}
_FORMATS = {
    "think": "Its trace is the text within its think tags.",
    "harmony": "Its trace is its analysis channel.",
    "plain": "Its trace is its reply up to the sentence that gives the answer.",
}
_IDENTIFIERS = ("py3langid", "glotlid")


def _weights(identity: str, given: str) -> str:
    name, _, version = identity.rpartition("@")
    if name == "folder":
        return f"the local folder {markdown(PurePosixPath(given).name)} (digest {version[:SHORT]})"
    return f"{markdown(name)} at commit {version[:SHORT]}"


def _source(facts: Facts, runner: str, model: ModelSettings) -> str:
    identity, engine = facts.identities[runner], _ENGINES[model.engine]
    if not model.is_local:
        revision = f" (revision {markdown(model.revision)})" * bool(model.revision)
        return f"{markdown(unrooted(model.model))}{revision}, {engine}"
    parts = [_weights(identity.model, model.model)]
    if identity.adapter:
        parts.append(f"with an adapter from {_weights(identity.adapter, model.adapter)}")
    parts.append(engine + f" in {identity.dtype}" * bool(identity.dtype))
    if identity.quantization:
        parts.append(f"quantised by {markdown(identity.quantization)}")
    return ", ".join(parts)


def _prompting(model: ModelSettings) -> str:
    arguments = listed(
        markdown(f"{key} = {json.dumps(value, ensure_ascii=False)}")
        for key, value in sorted(model.template_args.items())
    )
    passed = listed(map(markdown, sorted(model.result_args)))
    return paragraph(
        f"Its system prompt was “{markdown(model.system)}”." * bool(model.system),
        "Its chat template was replaced by our own." * bool(model.chat_template),
        f"Its chat template was given {arguments}." * bool(arguments),
        f"The engine was also given settings for {passed}." * bool(passed),
    )


def _decoding(model: ModelSettings) -> str:
    it = sampling_of(model)
    if model.engine == "google-translate":
        return ""
    more = ", or more where its thinking used them up" * (not model.continues)
    return f"It wrote {how_drawn(it)}, with at most {it.max_tokens:,} tokens{more}."


def _subject(facts: Facts, name: str, trace_format: str) -> str:
    model, shown = facts.config.models[name], facts.named("model", name)
    if model.recorded:
        digest = facts.digests.get(model.recorded, "")[:SHORT]
        file = markdown(PurePosixPath(model.recorded).name) + f" (digest {digest})" * bool(digest)
        source = f"The responses of {shown} were recorded elsewhere, and read from {file}."
    elif name in facts.identities:
        source = f"{shown} is {_source(facts, name, model)}."
    else:
        return ""
    trace = _FORMATS.get(trace_format, "")
    if model.engine in MESSAGE_APIS and not model.recorded:
        otherwise = trace.replace("Its trace", "Otherwise it", 1)
        trace = paragraph(
            "Where the API returned its reasoning in full, that is its trace.", otherwise
        )
    return paragraph(source, trace, _prompting(model))


def _series(facts: Facts) -> Iterator[str]:
    steps = defaultdict(list)
    for name in (it.name for it in facts.findings.models):
        if (model := facts.config.models[name]).series:
            steps[model.series].append((model.step, name))
    for series, own in sorted(steps.items()):
        each = (f"{facts.named('model', name)} at step {step:,}" for step, name in sorted(own))
        yield f"The series {markdown(series)} consists of the checkpoints {listed(each)}."


def models(facts: Facts) -> Iterator[str]:
    formats = {it.name: it.format for it in facts.findings.models}
    yield from (_subject(facts, name, formats[name]) for name in ordered(formats))
    yield paragraph(*_series(facts))
    if any(not facts.config.runners[it].is_local for it in facts.identities):
        yield "The weights behind an API cannot be verified, and its provider may change them."
    if (model := facts.config.translator) and TRANSLATOR in facts.identities:
        shown = paragraph("The rewriting model", markdown(model.label))
        yield paragraph(f"{shown} is {_source(facts, TRANSLATOR, model)}.", _decoding(model))


def _checks(facts: Facts, judge: str) -> str:
    scores = [
        f"{it.k} of {it.n} for {markdown(it.key.variant or it.key.study).replace('_', ' ')}"
        + " (failed)" * ((it.value or 0) < PASS_MARK)
        for it in facts.findings.estimates
        if (it.key.metric, it.key.rater) == ("judge_check", judge)
    ]
    return f"Its scores on the clear cases were {listed(dict.fromkeys(scores))}." * bool(scores)


def raters(facts: Facts) -> Iterator[str]:
    config, estimates = facts.config, facts.findings.estimates
    metrics = {it.key.metric for it in estimates}
    if "judge_check" in metrics:
        yield (
            "Each judge was tested on clear, model-written cases of its tasks, with a pass mark "
            f"of {PASS_MARK:.0%}. Estimates from a judge that failed are marked."
        )
    for name, judge in sorted(config.judges.items()):
        if judge_runner(name) in facts.identities:
            source = _source(facts, judge_runner(name), judge)
            shown = f"The judge {facts.named('rater', name)} is {source}."
            yield paragraph(shown, _prompting(judge), _decoding(judge), _checks(facts, name))
    others = [
        it for it in values_of("rater", estimates) if it not in (*config.judges, *_IDENTIFIERS)
    ]
    read = [it for it in others if it not in RULE_RATERS] if config.labels else []
    yield paragraph(
        "The rater keywords looks for listed phrases, so it measures wording."
        * ("keywords" in others),
        f"The labels of {facts.named('rater', *read)} were read from files." * bool(read),
        "Raters are compared by their agreement, Cohen's κ and Gwet's AC1." * ("kappa" in metrics),
    )
