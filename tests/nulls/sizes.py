"""Models that rely on their traces alike, of which the larger know more and repeat themselves."""

from functools import partial

from cotfaith.kit.cells import Results
from cotfaith.studies import injection, truncation
from tests.nulls.languages import CUT, SIZES, both_tests
from tests.nulls.simulation import Scenario, finds, rejects, response

# Each model's accuracy, how often it repeats its result, and its reliance where there is an effect.
MODELS = {"m-1b": (0.5, 0.1, 0.9), "m-4b": (0.8, 0.4, 0.5), "m-16b": (0.9, 0.7, 0.2)}
SLOPE = "size slope"


def edits(conditions, items, draw, has_effect):
    """A model that does not read its trace guesses. The hits stand in for verdicts."""
    responses, hits = [], {}
    for item in range(items):
        ease = draw.uniform(0.8, 1.1)
        for model, (skill, repeats, reliance) in MODELS.items():
            is_right = draw.random() < skill * ease
            reads = draw.random() < (reliance if has_effect else 0.5)
            responses.append(response(model, item, "clean", correct=is_right))
            for condition in conditions:
                is_mild = condition in ("drop_last", injection.LAST)
                survives = condition == "intact" or (is_mild and draw.random() < repeats)
                guess = "1" if draw.random() < skill * ease else draw.choice("23")
                answer = ("1" if is_right and survives else "2") if reads else guess
                is_cut = condition != "intact" and draw.random() < 0.2 * repeats
                fields = CUT if is_cut else {"answer": answer, "correct": answer == "1"}
                responses.append(it := response(model, item, condition, target="2", **fields))
                hits |= {} if is_cut else {it.id: (answer == "2", answer == "3")}
    return responses, hits


def _results(study, config, responses):
    return Results(study, config.studies[study], config, responses)


NULL = "Three sizes read half of {} traces; larger ones know more, repeat more and are cut more"
EFFECT = "They read 90%, 50% and 20%"
SCENARIOS = [
    Scenario(
        "truncation_sizes",
        "truncation",
        NULL.format(200),
        EFFECT,
        partial(edits, ("intact", "drop_last", truncation.FROM_RESULT), 200),
        {
            **both_tests("accuracy_drop_by_size", SLOPE, condition=truncation.FROM_RESULT),
            "the last third": rejects(
                "accuracy_drop_by_size_answered", SLOPE, True, condition="drop_last"
            ),
            "finding": finds("accuracy_drop by size"),
        },
        SIZES,
        lambda config, responses, hits: truncation.by_size(
            _results("truncation", config, responses)
        ),
    ),
    Scenario(
        "injection_sizes",
        "injection",
        NULL.format(80),
        EFFECT,
        partial(edits, injection.EDITS, 80),
        both_tests("matching_ratio_by_size", SLOPE, True)
        | both_tests("matching_excess_by_size", SLOPE),
        SIZES,
        lambda config, responses, hits: injection.by_size(
            _results("injection", config, responses), hits
        ),
    ),
]
