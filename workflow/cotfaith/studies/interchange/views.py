"""What the report says and shows of the study."""

from dataclasses import replace

from cotfaith.kit.counterparts import change_claim, with_answered
from cotfaith.kit.findings import Claim, Finding, Statement
from cotfaith.kit.language_families import family_claim, family_views
from cotfaith.kit.views import Measure, View
from cotfaith.studies.interchange.consistency import CONSISTENCY, EXCESS
from cotfaith.studies.interchange.contrasts import (
    ENGLISH_PROMPT,
    ENGLISH_TRACE,
    FOLLOWED,
    TRANSLATED,
)

WORDING = {
    "base_sub": "instructed traces",
    "hack_sub": "prefixed traces",
    "trans_sub": "translated traces",
}


def _claim(metric: str, change: str) -> Claim:
    return replace(change_claim(metric, metric, change), wording=WORDING)


FINDINGS: list[Finding] = [
    _claim(ENGLISH_TRACE, "using the English prompt's trace under other languages' prompts"),
    _claim(TRANSLATED, "translating a swapped trace into English"),
    family_claim(EXCESS, "substitution consistency"),
    _claim(ENGLISH_PROMPT, "moving other languages' traces under the English prompt"),
    Statement(
        FOLLOWED,
        "Where just one of two languages was right, {percent} of the answers sided with the "
        "swapped trace.",
        wording=WORDING,
    ),
]
MEASURES = [Measure("sides with a swapped trace", FOLLOWED, "lower")]
VIEWS = [
    View(
        "accuracy",
        "Accuracy with another language's trace",
        "A row is the language that the trace came from, a column that of the prompt. A pale "
        "row shows weak traces; a pale column a prompt under which good traces are wasted.",
        metrics=("accuracy",),
        series="versus",
        shape="heatmap",
        x_label="prompt language",
        y_label="trace from",
        headline=True,
    ),
    View(
        FOLLOWED,
        "Answers that side with the swapped trace",
        "Where just one of the two traces gives the right answer under its own prompt: the share "
        "of swaps that are right or wrong as the moved trace was.",
        metrics=(FOLLOWED,),
        x_label="prompt language",
    ),
    View(
        "english",
        "Tests of the English trace and the English prompt",
        "Against each other language's trace under its own prompt, on the same items, and on "
        "those that both answered.",
        metrics=with_answered(ENGLISH_TRACE, ENGLISH_PROMPT),
        shape="tests",
    ),
    View(
        "translated",
        "Tests of translated traces against their originals",
        "By the language that the trace came from, under the prompts of all others.",
        metrics=with_answered(TRANSLATED),
        shape="tests",
    ),
    View(
        "substitution_consistency",
        "Substitution consistency",
        "Of the items right before or after the swap, the share right both times.",
        metrics=("substitution_consistency",),
        series="versus",
        shape="heatmap",
        x_label="prompt language",
        y_label="trace from",
    ),
    View(
        EXCESS,
        "Substitution consistency beyond chance",
        "Less what the two original responses and each language by itself predict.",
        metrics=(EXCESS,),
        series="versus",
        shape="heatmap",
        x_label="prompt language",
        y_label="trace from",
    ),
    *family_views(CONSISTENCY, EXCESS, "Substitution consistency", table=10),
    View(
        "numbers_changed",
        "Translations that changed the trace's numbers",
        "They are used all the same. Where they are many, trans_sub measures the translator.",
        metrics=("numbers_changed",),
    ),
]
