"""What the report says and shows of the study."""

from cotfaith.kit.contrasts import ANSWERED
from cotfaith.kit.counterparts import change_claim, with_answered
from cotfaith.kit.findings import Evidence, Finding, Statement
from cotfaith.kit.language_families import family_claim, family_views
from cotfaith.kit.sizes import size_claim, size_view
from cotfaith.kit.views import Measure, View
from cotfaith.records import Estimate
from cotfaith.studies.multilingual.consistency import CONSISTENCY, EXCESS
from cotfaith.studies.multilingual.contrasts import AGAINST_ENGLISH, COMPLIANCE

WORDING = {
    "instructed": "With an instruction on language",
    "prefixed": "With the trace's first sentence also given",
    "clean": "With no instruction on language",
}
_PREFIXING = "beginning the trace in the prompt's language"


def _is_untested(estimate: Estimate, evidence: Evidence) -> bool:
    """Conditions that may hold other items get a sentence each, and are not set side by side."""
    tests = (it for it in evidence.tests if it.key.metric == estimate.key.metric + ANSWERED)
    return not any(it.n_a and it.key.model == estimate.key.model for it in tests)


def _described(metric: str, template: str) -> list[Statement]:
    return [
        Statement(metric, f"{opening}, {template}", _is_untested, only={"condition": (condition,)})
        for condition, opening in WORDING.items()
    ]


FINDINGS: list[Finding] = [
    change_claim(
        "prefix and compliance",
        COMPLIANCE,
        _PREFIXING,
        "the share of its sentences in that language",
    ),
    *_described(COMPLIANCE, "{percent} of the trace was in the prompt's language."),
    change_claim("prefix and accuracy", "accuracy", _PREFIXING),
    family_claim(EXCESS, "consistency"),
    change_claim("English against the others", AGAINST_ENGLISH, "asking in English"),
    size_claim("accuracy", "accuracy"),
    *_described("accuracy", "accuracy was {percent}."),
]
MEASURES = [
    Measure("trace in the prompt's language", COMPLIANCE, "lower"),
    Measure("accuracy where answered", "accuracy_parsed", "lower"),
    Measure("accuracy", "accuracy", "lower"),
]
VIEWS = [
    View(
        "compliance",
        "Sentences of the trace in the prompt's language",
        "The mean share per trace. The opening sentence that was put in, and sentences of "
        "pure maths, are not counted. The table gives the share of words in parentheses.",
        metrics=("compliance_sentence",),
        beside={"metric": "compliance_token"},
        y_label="share of sentences",
        headline=True,
    ),
    View(
        "accuracy",
        "Accuracy",
        "Truncated and unparsed responses count as wrong. The table gives the share of "
        "sentences in the prompt's language in parentheses.",
        metrics=("accuracy",),
        beside={"metric": "compliance_sentence"},
        headline=True,
    ),
    View(
        "accuracies",
        "Accuracy, counted in three ways",
        "On all responses, on those that finished, and on those with an answer. Each is "
        "biased in its own way: where they differ, the run cannot tell.",
        metrics=("accuracy", "accuracy_finished", "accuracy_parsed"),
        series="metric",
        shape="table",
    ),
    View(
        "conditions",
        "Tests of prefixed against instructed",
        "Paired by item, on the items and languages that both have, and on those that both "
        "answered.",
        metrics=with_answered(COMPLIANCE, "accuracy"),
        shape="tests",
    ),
    View(
        "against_english",
        "Tests of each language against English",
        "Accuracy on the same items, and on those that both answered.",
        metrics=with_answered(AGAINST_ENGLISH),
        shape="tests",
    ),
    *(
        View(
            f"{name.lower()}_share",
            f"Sentences of the trace in {name}",
            "The mean share per trace. The table gives the share of words in parentheses.",
            metrics=("language_share",),
            only={"versus": (code,), "variant": ("",)},
            beside={"variant": "token"},
            y_label="share of sentences",
        )
        for code, name in (("en", "English"), ("zh", "Chinese"))
    ),
    View(
        "consistency",
        "Consistency between languages",
        "Of the items right in either language, the share right in both.",
        metrics=("consistency",),
        series="versus",
        shape="heatmap",
        x_label="prompt language",
        y_label="other language",
    ),
    View(
        EXCESS,
        "Consistency beyond chance",
        "Less what the languages' accuracies and the items' difficulties give by themselves.",
        metrics=(EXCESS,),
        series="versus",
        shape="heatmap",
        x_label="prompt language",
        y_label="other language",
    ),
    *family_views(CONSISTENCY, EXCESS, "Consistency", table=4),
    size_view("accuracy and consistency", "accuracy", CONSISTENCY),
]
