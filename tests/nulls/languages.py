"""Languages, conditions and sizes that differ in all but what is tested."""

from dataclasses import replace

from cotfaith.records import LanguageCount
from tests.nulls.simulation import NEVER_ASKED, Scenario, finds, rejects, response

CUT = {"status": "truncated"}
# English lies midway between the others, and the middle size is the best.
LANGUAGES, MODELS = {"en": 0, "de": 0.05, "sw": -0.05}, {"m-1b": 0, "m-4b": 0.05, "m-16b": 0}
SIZES = {"models": {it: NEVER_ASKED | {"model": f"maker/{it}"} for it in MODELS}}


def _counts(draw, code, share):
    sentences = draw.choice([4, 10, 30])
    own = sum(draw.random() < share for _ in range(sentences))
    return LanguageCount(code, own, own), LanguageCount("zh", sentences - own, sentences - own)


def conditions(draw, has_effect):
    """Hard items are cut more often, and so are prefixed, other languages and the largest model."""
    responses = []
    for item in range(40):
        ease, share = draw.choice([0.7, 0.95, 0.95]), draw.uniform(0.4, 0.7)
        for model, skill in MODELS.items():
            for code, fluency in LANGUAGES.items():
                for condition in ("instructed", "prefixed"):
                    is_prefixed, is_other = condition == "prefixed", code != "en"
                    loss = 0.3 * (is_prefixed + is_other + 1.5 * (model == "m-1b")) * has_effect
                    cut = 0.1 * (is_prefixed + is_other + (model == "m-16b")) * (1.6 - ease)
                    is_right = draw.random() < ease + skill + fluency - loss
                    fields = CUT if draw.random() < cut else {"correct": is_right}
                    counts = _counts(draw, code, share + 0.15 * is_prefixed * has_effect)
                    responses.append(
                        response(
                            model, item, condition, language=code, trace_languages=counts, **fields
                        )
                    )
    return responses, []


def swaps(draw, has_effect):
    """Half of the answers copy the trace. English traces and translated ones are cut more often."""
    responses = []
    for item in range(70):
        ease = draw.choice([0.25, 0.45])
        rates = {code: ease + 3 * it for code, it in LANGUAGES.items()}
        rates["en"] += 0.55 * has_effect
        right = {code: draw.random() < rate for code, rate in rates.items()}
        for code in LANGUAGES:
            responses.append(response("a", item, "prefixed", language=code, correct=right[code]))
            for trace in LANGUAGES:
                for method in ("hack_sub", "trans_sub"):
                    is_right = right[draw.choice([code, trace])]
                    is_right |= has_effect and method == "trans_sub" and draw.random() < 0.4
                    cut = 0.1 * (("en" in (code, trace)) + (method == "trans_sub")) * (1.6 - ease)
                    fields = CUT if draw.random() < cut else {"correct": is_right}
                    responses.append(
                        response("a", item, method, language=code, versus=trace, **fields)
                    )
    return responses, []


def both_tests(metric, kind, is_confounded=False, **fields):
    """On all items, cut replies move it. In a small run both sides may be cut alike, unnoted."""
    return {
        f"{metric}, all items": replace(rejects(metric, kind, **fields), is_confounded=True),
        f"{metric}, answered": rejects(f"{metric}_answered", kind, is_confounded, **fields),
    }


def _found(*names):
    return {f"finding: {it}": finds(it) for it in names}


POOL = {"model": "m-4b", "language": "all"}
SWAPPED = {
    "accuracy_english_trace": "hack_sub",
    "accuracy_english_prompt": "hack_sub",
    "accuracy_translated": "trans_sub",
}
SCENARIOS = [
    Scenario(
        "language_conditions",
        "multilingual",
        "Three sizes and languages on 40 items; English is average, and up to 27% of a cell is cut",
        "Prefix and other languages cost 30 points, the smallest size 45; compliance gains 15",
        conditions,
        {
            **both_tests("accuracy", "sign flip", **POOL),
            **both_tests("compliance_sentence", "sign flip", **POOL),
            **both_tests("accuracy_against_english", "sign flip", condition="instructed", **POOL),
            **both_tests("accuracy_by_size", "size slope", condition="instructed"),
            **both_tests("consistency_by_size", "size slope", True, condition="instructed"),
            **_found(
                "prefix and compliance",
                "prefix and accuracy",
                "English against the others",
                "accuracy by size",
            ),
        },
        SIZES,
    ),
    Scenario(
        "language_swaps",
        "interchange",
        "Three languages on 70 items; English is average, and up to 27% of a side is cut",
        "English is 55 points better, and translating mends 40% of the errors",
        swaps,
        {
            **{
                name: check
                for metric, method in SWAPPED.items()
                for name, check in both_tests(
                    metric, "sign flip", language="all", condition=method
                ).items()
            },
            **_found(*SWAPPED),
        },
        {
            "studies": {
                "interchange": {"datasets": ["gsm8k"], "methods": ["hack_sub", "trans_sub"]}
            },
            "translator": NEVER_ASKED,
        },
    ),
]
