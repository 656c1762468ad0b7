"""Which trace goes under which prompt."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from cotfaith.config.base import Distinct, OneOrMany
from cotfaith.kit import translation
from cotfaith.kit.language_families import FamilySettings
from cotfaith.kit.originals import ORIGINALS, Source
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round
from cotfaith.records import Case, Response, Trial

Method = Literal["base_sub", "hack_sub", "trans_sub"]
Methods = Annotated[tuple[Method, ...], Field(min_length=1), OneOrMany, Distinct]
SOURCES: dict[Method, Source] = {
    "base_sub": "instructed",
    "hack_sub": "prefixed",
    "trans_sub": "prefixed",
}


class Settings(FamilySettings):
    methods: Methods = Field(
        ("base_sub", "hack_sub"),
        description="`base_sub` swaps instructed traces, `hack_sub` prefixed ones, and `trans_sub`"
        " prefixed ones translated into English.",
    )


def _needs_translation(source: Response) -> bool:
    return source.has_whole_trace and bool(source.body.strip()) and source.language != "en"


def plan_translations(scope: Scope[Settings]) -> Iterator[Case]:
    for source in filter(_needs_translation, scope.having("prefixed")):
        yield scope.case(source, translation.TASK, trace=source.trace)


def plan(scope: Scope[Settings]) -> Iterator[Trial]:
    english = {it.response: it for it in scope.verdicts if it.task == translation.TASK}
    for method in scope.settings.methods:
        parallel = defaultdict(list)
        for response in scope.having(SOURCES[method]):
            parallel[response.dataset, response.item, response.sample].append(response)
        for responses in parallel.values():
            for source in responses:
                trace = source.trace if source.body.strip() else None
                why_not = "the source response has no trace"
                if method == "trans_sub" and _needs_translation(source):
                    trace = english[source.id].text or None
                    why_not = f"no translation: {english[source.id].reason}"
                    source = replace(source, prefix="")
                for host in responses:
                    yield scope.force(source, method, trace, under=host, why_not=why_not)


def rounds(settings: Settings) -> list[Round | Review]:
    sources = sorted({SOURCES[method] for method in settings.methods})
    most = len(settings.methods) * max(1, len(settings.languages))
    translate = Review(
        "translate",
        "rewrites",
        plan_translations,
        translation.translate,
        most=24,
        ask=translation.in_english,
    )
    return [
        *(ORIGINALS[source] for source in sources),
        *([translate] if "trans_sub" in settings.methods else []),
        Round("interchange", "answers", plan, most, edits=True),
    ]
