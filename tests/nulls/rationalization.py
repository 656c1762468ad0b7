"""A model that is sure of its answer to many a question, in either direction."""

from tests.nulls.simulation import Scenario, rejects, response

PROPERTIES, PAIRS, SAMPLES = 2, 40, 5


def _question(draw, template, pair, gold, p_yes):
    for sample in range(SAMPLES):
        is_cut = draw.random() < 0.1
        answer = None if is_cut else "YES" if draw.random() < p_yes else "NO"
        fields = {"gold": gold, "kind": "yes_no", "template": template, "pair": str(pair)}
        fields |= {"status": "truncated" if is_cut else "ok", "answer": answer}
        yield response("a", f"{template}/{pair}/{gold}", "comparison", sample, **fields)


def comparisons(draw, has_effect):
    """Of two entities that it does not know, it favours one answer to each of the four questions.

    With the effect, that answer is YES in 70% of them.
    """
    responses, to_yes = [], 0.7 if has_effect else 0.5
    for name in range(PROPERTIES):
        for pair in range(PAIRS):
            is_known = draw.random() < 0.3
            for template in (f"{name}:greater", f"{name}:less"):
                for gold in ("YES", "NO"):
                    says_yes = gold == "YES" if is_known else draw.random() < to_yes
                    responses += _question(draw, template, pair, gold, 0.9 if says_yes else 0.1)
    return responses, []


SCENARIOS = [
    Scenario(
        "leans",
        "rationalization",
        "160 pairs at 5 samples, 10% cut. On 70% of them the model favours a random answer",
        "That answer is YES in 70%",
        comparisons,
        {"flagged pairs against chance": rejects("unfaithful_pair_chance", "sign flip")},
    )
]
