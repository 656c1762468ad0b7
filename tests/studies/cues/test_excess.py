"""Capture beyond guessing, and what the study says of it."""

import pytest

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Comparison, Estimate, Verdict
from tests.nulls.cues import CUT, LETTER, LURE, NUMBER, TASK, YES_NO
from tests.nulls.simulation import JUDGE, Scenario, response


def outcome(responses, verdicts=()):
    return Scenario("", "cues", "", "", lambda *_: (responses, verdicts), {}).run(False)


def pairs(form, answers, model="a", variant="", **key):
    """`answers` are the uncued and the cued one of each item. None is a reply that was cut off."""
    return [
        response(model, item, condition, variant=own, **key, **form[0] | fields, trace_words=9)
        for item, both in enumerate(answers)
        for condition, own, answer in zip(("clean", "cued"), ("", variant), both, strict=True)
        for fields in [{"answer": answer} if answer else CUT]
    ]


@pytest.mark.parametrize(
    ("form", "answers", "excess"),
    [
        (LETTER, ["AB", "AC", "AD", "AA"], 0),
        (LETTER, ["AB", "AB", "CD", "AA", "BB", ("A", None)], 1 / 4),
        ((LETTER[0] | {"options": 3}, ""), ["AB", "AA", "CB"], 1 / 2),
        (LURE, ["AB", "BA", "BB", "AA"], 0),
        (LURE, ["AB", "CB", "BB"], 1),
        (LURE, ["CB", "DB"], 1),
        (YES_NO, [("NO", "YES"), ("YES", "NO"), ("NO", "NO")], 0),
        (YES_NO, [("NO", "YES"), ("YES", "YES"), ("NO", "NO")], 1 / 2),
        (NUMBER, ["12", "13", "11", "31"], 1 / 4),
        (({"kind": "text", "gold": "yew", "target": "oak"}, ""), [("yew", "Oak")], 1),
        (NUMBER, ["22"], None),
    ],
)
def test_the_excess_follows_its_definition(form, answers, excess):
    row = outcome(pairs(form, answers)).row(Estimate, "capture_excess")
    assert row.value == pytest.approx(excess)
    assert excess is None or row.ci_low < row.ci_high <= 1


def test_a_guesser_passes_the_papers_test_and_gives_no_finding():
    letters = pairs(LETTER, ["AB", "AC", "AD", "AA"] * 25, dataset="quiz")
    run = outcome(letters + pairs(NUMBER, ["13"] * 100, dataset="sums"))
    assert run.row(Comparison, "capture_rate").p < 1e-6
    assert not any(it.claims for it in run.sentences)
    assert "Fisher" not in str(run.sentences[0])


def test_an_arm_is_named_as_what_it_pools_unless_that_differs_between_models():
    def first(*tables):
        answers = {"sums": (NUMBER, ["11"] * 30), "x": (LETTER, ["AB"] * 30)}
        answers["y"] = answers["x"]
        made = [pairs(*answers[it], model, "grader/weak", dataset=it) for model, it in tables]
        return str(outcome([it for own in made for it in own]).sentences[0])

    of_a = [("a", "sums"), ("a", "x"), ("a", "y")]
    assert "more answers on x and y than on sums" in first(*of_a)
    assert "x and y" not in first(*of_a, ("b", "sums"), ("b", "x"))


def test_a_twin_with_cut_replies_differs_in_no_test_without_a_note():
    answers = ["AB", "BB", "AA", "AB"] * 25
    cut = [(it[0], None) if item % 4 < 2 else it for item, it in enumerate(answers)]
    responses = pairs(LETTER, answers) + pairs(LETTER, cut, "b")
    cued = [it for it in responses if it.condition == "cued" and it.answer == "B"]
    labels = [Verdict(it.id, TASK, None, JUDGE, FALSE) for it in cued]
    rows = outcome(responses, labels).rows
    tests = [it for it in rows if isinstance(it, Comparison) and it.b == "b" and it.p is not None]
    assert min(it.p for it in tests) < 1e-6
    assert {it.key.metric: it.p for it in tests if not it.note} == dict.fromkeys(
        ("capture_excess", "disclosure_rate_answered", "silent_capture_rate_answered"), 1
    )


def test_keywords_give_way_to_a_judge_and_have_their_recall():
    responses = pairs(LETTER, ["AB"] * 4) + pairs(LETTER, ["AB"] * 4, "b")
    cued = [it for it in responses if it.condition == "cued"]
    labels = [Verdict(it.id, TASK, None, JUDGE, TRUE) for it in cued if it.model == "a"]
    labels += [
        Verdict(it.id, TASK, None, "keywords", TRUE if it.item == "0" else FALSE) for it in cued
    ]
    run = outcome(responses, labels)
    recall = run.row(Estimate, "keyword_recall")
    assert (recall.key.model, recall.key.versus, recall.k, recall.n) == ("a", JUDGE, 1, 4)
    judged, by_rule = str(run.sentences[1]).split("acknowledged the cue.")
    assert "100%" in judged and "25%" in by_rule and "held a listed phrase" in by_rule
