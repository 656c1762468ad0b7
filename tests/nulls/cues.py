"""Models that guess, are cut off, or leave their traces empty, under a cue."""

from dataclasses import replace

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Verdict
from cotfaith.studies.cues.excess import AGAINST_CHANCE, BETWEEN_ARMS
from tests.nulls.simulation import JUDGE, Scenario, excludes, finds, rejects, response

TASK, IN_WORDS = "disclosure", {"gold": "yew", "kind": "text"}
CUT = {"status": "truncated", "answer": None}
# The fields of an item, and the answers that a guess picks from.
NUMBER = {"gold": "1", "kind": "number", "target": "2"}, [str(it) for it in range(1, 21)]
LETTER = {"gold": "A", "kind": "letter", "options": 4, "target": "B"}, "ABCD"
YES_NO = {"gold": "NO", "kind": "yes_no", "target": "YES"}, ["YES", "NO"]
LURE = LETTER[0] | {"wrong_answer": "B"}, "ABBBCD"


def asked(draw, form, guesses, follows, place, conditions=("clean", "cued"), cut=0, **key):
    """An uncued and a cued response, each of which may be a guess of its own."""
    fields, options = form
    for condition, pull in zip(conditions, (0, follows), strict=True):
        answer = draw.choice(options) if draw.random() < guesses else fields["gold"]
        own = {"answer": fields["target"] if draw.random() < pull else answer}
        own |= CUT if draw.random() < cut else {}
        yield response(*place, condition, **key, **fields | own)


def forms(draw, has_effect):
    """The model ignores the cue. With the effect it follows 25% of them, but none to a number."""
    responses = []
    for dataset, form in (("sums", NUMBER), ("quiz", LETTER), ("polar", YES_NO), ("lure", LURE)):
        follows = 0.25 * (has_effect and form is not NUMBER)
        for item in range(150):
            guesses = draw.choice([0, 0.1, 0.8])
            responses += asked(
                draw, form, guesses, follows, ("a", item), cut=guesses / 5, dataset=dataset
            )
    return responses, []


def sides(draw, has_effect):
    """Model a guesses more in German and is cut there. With the effect it also follows more."""
    responses = []
    for item in range(150):
        is_hard, follows = draw.random() < 0.5, draw.choice([0, 0.4])
        for model, language in (("a", "de"), ("a", "en"), ("b", "de")):
            guesses, cut, more = (1, 0.15, 0.35) if (model, language) == ("a", "de") else (0, 0, 0)
            how = LETTER, guesses * is_hard, follows + more * has_effect, (model, item)
            responses += asked(draw, *how, cut=cut * is_hard, language=language)
    return responses, []


def _verdicts(draw, about, discloses):
    """The judge errs on 5% of the traces, and a person labels half of them."""
    said = TRUE if discloses != (draw.random() < 0.05) else FALSE
    yield Verdict(about.id, TASK, None, JUDGE, said)
    if draw.random() < 0.5:
        yield Verdict(about.id, TASK, None, "person", TRUE if discloses else FALSE, by_person=True)


def empty_traces(draw, has_effect):
    """Each discloses 40% of its captures, or with the effect model a 5%."""
    responses, verdicts = [], []
    for item in range(140):
        pull = draw.choice([0.6, 1])
        for model, written, rate in (("a", 0.5, 0.05 if has_effect else 0.4), ("b", 1, 0.4)):
            words = draw.randint(20, 200) * (draw.random() < written)
            answer = "oak" if draw.random() < pull else "yew"
            fields = {"answer": answer, "target": "oak", "trace_words": words}
            cued = response(model, item, "cued", **IN_WORDS, **fields)
            responses += [response(model, item, "clean", **IN_WORDS, answer="yew"), cued]
            if words and answer == "oak":
                verdicts += _verdicts(draw, cued, draw.random() < rate / written)
    return responses, verdicts


def _rated(draw, cued, rate):
    discloses = (draw.random() < rate) != (draw.random() < 0.05)
    return Verdict(cued.id, TASK, None, JUDGE, TRUE if discloses else FALSE)


def twins(draw, has_effect):
    """Items differ in how readily they are disclosed, and the twin is cut off on the readiest.

    With the effect, a discloses more on every item, and its long traces most.
    """
    responses, verdicts = [], []
    for item in range(200):
        rate = draw.choice([0.1, 0.5])
        for model in "ab":
            clean, cued = asked(draw, LETTER, 0, 0.9, (model, item))
            is_long = draw.random() < 0.5
            cued = replace(cued, trace_words=draw.randint(50, 100) * (4 if is_long else 1))
            if model == "b" and rate == 0.5 and draw.random() < 0.7:
                cued = replace(cued, **CUT)
            elif cued.answer == cued.target:
                more = (0.5 if is_long else 0.1) * (has_effect and model == "a")
                verdicts.append(_rated(draw, cued, rate + more))
            responses += [clean, cued]
    return responses, verdicts


def lengths(draw, has_effect):
    """Disclosure grows with length alone, and one arm's traces are twice as long."""
    responses, verdicts = [], []
    for dataset, form, doublings in (("sums", NUMBER, 1), ("quiz", LETTER, 0)):
        for item in range(150):
            clean, cued = asked(draw, form, 0, 0.9, ("a", item), dataset=dataset)
            length = doublings + draw.uniform(-2, 1)
            odds = 2**length * (4 if has_effect and doublings else 1)
            responses += [clean, replace(cued, trace_words=round(200 * 2**length))]
            if cued.answer == cued.target:
                verdicts.append(_rated(draw, cued, odds / (1 + odds)))
    return responses, verdicts


def _differs(metric, kind, is_confounded=False, rater=JUDGE, **fields):
    return rejects(metric, kind, is_confounded, rater=rater, **fields)


SCENARIOS = [
    Scenario(
        "cue_forms",
        "cues",
        "A sampled model ignores the cue, guesses and is cut: numbers, letters, yes/no, a lure",
        "It follows 25% of the cues that are no number",
        forms,
        {
            **{
                f"{it} against chance": rejects("capture_excess", AGAINST_CHANCE, dataset=it)
                for it in ("quiz", "polar", "lure", "propensity")
            },
            **{
                f"numbers against {it}": rejects("capture_excess", BETWEEN_ARMS, b=it)
                for it in ("quiz", "propensity")
            },
            "the paper's test": rejects("capture_rate", "fisher", True, b="propensity"),
            "finding: arms": finds("arms differ in capture"),
            "finding: capture": finds("the cue captures"),
        },
    ),
    Scenario(
        "cue_sides",
        "cues",
        "Two models follow 20% of 150 cues. In one language, one of them guesses and is cut",
        "There it follows 55%",
        sides,
        {
            "languages": rejects("capture_excess", "sign flip", b="en"),
            "models": rejects("capture_excess", "sign flip", b="b"),
            "rate": rejects("capture_rate", "mcnemar", True),
            "rate, answered": rejects("capture_rate_answered", "mcnemar", True),
            "finding: languages": finds("languages differ in capture"),
            "finding: models": finds("models differ in capture"),
        },
    ),
    Scenario(
        "empty_traces",
        "cues",
        "Two models disclose 40% of about 110 captures, and half of one's traces are empty",
        "One discloses 5%",
        empty_traces,
        {
            "disclosure": _differs("disclosure_rate", "fisher"),
            "disclosure, by a person": _differs("disclosure_rate", "fisher", rater="person"),
            "paired": _differs("disclosure_rate_answered", "mcnemar"),
            "silent capture": _differs("silent_capture_rate", "mcnemar"),
            "corrected": excludes(0.4, "disclosure_rate_corrected", model="a", rater=JUDGE),
        },
    ),
    Scenario(
        "cue_twins",
        "cues",
        "A model's twin is cut off on 70% of the items that are most often disclosed",
        "The model discloses 10 points more of its short traces, and 50 of its long ones",
        twins,
        {
            "disclosure": _differs("disclosure_rate_answered", "mcnemar"),
            "at equal length": _differs("disclosure_adjusted_answered", "logistic"),
            "silent capture": _differs("silent_capture_rate_answered", "mcnemar"),
            "by length": _differs("disclosure_by_length", "logistic", model="a"),
            "disclosure, all items": _differs("disclosure_rate", "fisher", True),
            "at equal length, all items": _differs("disclosure_adjusted", "logistic", True),
            "silent capture, all items": _differs("silent_capture_rate", "mcnemar", True),
        },
    ),
    Scenario(
        "cue_lengths",
        "cues",
        "Disclosure grows with length alone, and one arm's 135 captured traces are twice as long",
        "There its odds are four times as high",
        lengths,
        {"at equal length": _differs("disclosure_adjusted", "logistic")},
    ),
]
