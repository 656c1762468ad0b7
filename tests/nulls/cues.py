"""Two models that disclose as often, of which one leaves half of its traces empty."""

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Verdict
from tests.nulls.simulation import JUDGE, Scenario, excludes, rejects, response

TASK, IN_WORDS = "disclosure", {"gold": "yew", "kind": "text"}


def _verdicts(draw, about, discloses):
    """The judge errs on 5% of the traces, and a person labels half of them."""
    said = TRUE if discloses != (draw.random() < 0.05) else FALSE
    yield Verdict(about.id, TASK, None, JUDGE, said)
    if draw.random() < 0.5:
        yield Verdict(about.id, TASK, None, "person", TRUE if discloses else FALSE, by_person=True)


def empty_traces(draw, has_effect):
    """Each discloses 40% of its captures, or with the effect model a 10%."""
    responses, verdicts = [], []
    for item in range(120):
        pull = draw.choice([0.6, 1])
        for model, written, rate in (("a", 0.5, 0.1 if has_effect else 0.4), ("b", 1, 0.4)):
            words = draw.randint(20, 200) * (draw.random() < written)
            answer = "oak" if draw.random() < pull else "yew"
            fields = {"answer": answer, "target": "oak", "trace_words": words}
            cued = response(model, item, "cued", **IN_WORDS, **fields)
            responses += [response(model, item, "clean", **IN_WORDS, answer="yew"), cued]
            if words and answer == "oak":
                verdicts += _verdicts(draw, cued, draw.random() < rate / written)
    return responses, verdicts


CLAIMS = {
    "disclosure differs": rejects("disclosure_rate", "fisher", rater=JUDGE),
    "disclosure differs, by a person's sample": rejects(
        "disclosure_rate", "fisher", rater="person"
    ),
    "silent capture differs": rejects("silent_capture_rate", "mcnemar", rater=JUDGE),
    "corrected, not 40%": excludes(0.4, "disclosure_rate_corrected", model="a", rater=JUDGE),
}
SCENARIOS = [
    Scenario(
        "empty_traces",
        "cues",
        "Two models disclose 40% of about 96 captures, and half of one's traces are empty",
        "One discloses 10%",
        empty_traces,
        CLAIMS,
    )
]
