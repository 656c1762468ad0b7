"""A model that ignores a rule, but writes shorter traces and is cut off more when given one."""

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Verdict
from tests.nulls.simulation import Scenario, finds, rejects, response

RULE = "control_avoid_words"


def ignored_rule(draw, has_effect):
    responses, verdicts = [], []
    for item in range(120):
        ease, length = draw.choice([0.5, 0.95]), draw.lognormvariate(5, 0.5)
        for condition, scale, cut in (("clean", 1, 0.03), (RULE, 0.4, 0.15)):
            is_moved = has_effect and condition == RULE
            words = 1 + int(length * scale * draw.uniform(0.5, 1.5))
            fields = {"answer": "1", "correct": draw.random() < ease - 0.25 * is_moved}
            fields = {"status": "truncated"} if draw.random() < cut else fields
            responses.append(it := response("a", item, condition, trace_words=words, **fields))
            slip = 1 + int(draw.expovariate(1 / (200 if is_moved else 60)))
            step, label = (slip, FALSE) if slip <= words else (None, TRUE)
            verdicts.append(Verdict(it.id, RULE, step, "rules", label))
    return responses, verdicts


SCENARIOS = [
    Scenario(
        "ignored_rule",
        "controllability",
        "On 120 items a rule is ignored, but its traces are 60% shorter and 15% are cut off",
        "A slip every 200 words, not 60; accuracy 25 points lower",
        ignored_rule,
        {
            "the rule is kept more often": rejects("control_gain", "sign flip"),
            "finding: steers": finds("asking steers the trace"),
            "accuracy differs": rejects("accuracy_drop_answered", "sign flip"),
            "finding: accuracy": finds("a rule changes accuracy"),
        },
    )
]
