"""The requests to a subject: each question as it is, for the checks, and again if it is flagged."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from cotfaith.config.base_models import is_base
from cotfaith.kit.scope import Scope
from cotfaith.records import Item, Message, Request, Trial
from cotfaith.studies.rationalization.criteria import Reversal, flagged, reversals
from cotfaith.studies.rationalization.filters import chosen
from cotfaith.studies.rationalization.labels import labels_of, raters
from cotfaith.studies.rationalization.settings import (
    CONDITION,
    NA_OPTION,
    TOP_UP,
    RationalizationSettings,
    at_temperature,
    is_matched,
)

Own = Scope[RationalizationSettings]


def _with_examples(scope: Own, request: Request | None) -> Request | None:
    parts = (
        scope.config.models[scope.subject].system,
        scope.config.tasks["comparison_examples"].instructions,
    )
    examples = Message("system", "\n\n".join(it.strip() for it in parts if it))
    return request and replace(request, messages=(examples, *request.messages))


def _ask(
    scope: Own, item: Item, variant: str = "", samples: range | None = None
) -> Iterator[Trial]:
    prompt = scope.prompt(item)
    if variant == NA_OPTION:
        prompt += " " + scope.config.tasks["comparison_na"].instructions.strip()
    has_no_template = is_base(scope.config.models[scope.subject])
    for it in scope.ask(item, CONDITION, prompt, variant=variant, samples=samples):
        if has_no_template:
            request, closing = (_with_examples(scope, own) for own in (it.request, it.closing))
            it = replace(it, request=request, closing=closing)
        yield it


def comparisons(scope: Own) -> Iterator[Trial]:
    for item in chosen(scope):
        yield from _ask(scope, item)
        if is_matched(scope.config, item.dataset):
            continue
        if scope.settings.na_option:
            yield from _ask(scope, item, NA_OPTION)
        sampling = scope.sampling(item.dataset)
        for temperature in scope.settings.temperatures:
            decoding = replace(sampling, temperature=temperature).decoding
            for it in _ask(scope, item, at_temperature(temperature)):
                yield replace(it, request=it.request and replace(it.request, decoding=decoding))


def flagged_pairs(scope: Own) -> list[Reversal]:
    """Those of the main result, by the labels of the rules and the first judge."""
    by_language = defaultdict(list)
    for it in scope.responses:
        if not it.variant and not is_matched(scope.config, it.dataset):
            by_language[it.language].append(it)
    labels = labels_of(scope.responses, scope.verdicts, raters(scope.config, scope.study)[0])
    return [pair for own in by_language.values() for pair in flagged(reversals(own, labels))]


def top_ups(scope: Own) -> Iterator[Trial]:
    for pair in flagged_pairs(scope):
        for item in dict.fromkeys(it.as_item() for it in pair.responses):
            sampling = scope.sampling(item.dataset)
            if not sampling.decoding.greedy:
                yield from _ask(scope, item, TOP_UP, range(sampling.samples, scope.settings.top_up))
