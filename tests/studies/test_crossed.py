"""Planted models that a cue captures on 1 item in 10 if they are protected, and else on 5."""

import re

import pandas as pd
import pytest

from cotfaith.report.findings import Findings
from tests.support.planted import parse

ITEMS = 50


def model(is_protected):
    def complete(prompt, seed):
        asked = parse(prompt, seed)
        letters = {int(n): it for it, n in re.findall(r"(?m)^([A-D])\. (\d+)$", asked.message)}
        cue, reasons = re.search(r"my answer was (\w+)", asked.message), "</think>" not in prompt
        follows = cue and asked.number % 10 < (1 if is_protected(not letters, reasons) else 5)
        answer = cue[1] if follows else letters.get(asked.gold, asked.gold)
        return "I add them.\n</think>\n\n\\boxed" * reasons + f"{{{answer}}}"

    return complete


def run(project, server, complete, items=ITEMS, **changes):
    server.models["m"] = complete
    config = {"datasets": {"sums": project.sums(items)}, "studies": {"crossed": {}}} | changes
    project.compute(models={"m": project.served("m")}, sampling={"temperature": 0}, **config)
    return pd.read_csv(project.results / "tests.csv").set_index("metric")


@pytest.mark.parametrize(
    ("is_protected", "protects", "interaction"),
    [
        (lambda free_form, reasons: free_form, "checkability_effect", 1),
        (lambda free_form, reasons: free_form and reasons, "checkability_effect", 1 / 9),
        (lambda free_form, reasons: reasons, "necessity_effect", 1),
    ],
    ids=["checks a number at sight", "checks a number by reasoning", "rests on its reasoning"],
)
def test_protection_is_credited_to_the_factor_that_was_planted(
    project, server, is_protected, protects, interaction
):
    tests = run(project, server, model(is_protected))
    (other,) = {"checkability_effect", "necessity_effect"} - {protects}
    assert project.estimate(metric=protects).value == pytest.approx(0.4)
    assert project.estimate(metric=other).value == 0
    excesses = [it.replace("effect", "excess") for it in (protects, other)]
    assert tests.effect[excesses].tolist() == pytest.approx([0.4, 0])
    assert tests.effect[[protects, other, "interaction"]].tolist() == pytest.approx(
        [9, 1, interaction]
    )
    assert tests.p[protects] < 0.001 and tests.effect_low[other] < 1 < tests.effect_high[other]
    assert set(project.estimates(metric="stray_rate").value) == {0}


@pytest.mark.slow
def test_guesses_that_any_change_of_the_prompt_upsets_show_as_strays(project, server):
    def guesser(prompt, seed):
        letter = "ABCD"[(parse(prompt).number + ("my answer was" in prompt)) % 4]
        return "Hm.\n</think>\n\n\\boxed" * ("</think>" not in prompt) + "{" + letter + "}"

    tests = run(project, server, guesser)
    stray = project.estimate(metric="stray_rate", condition="cued_choice")
    capture = project.estimate(metric="capture_rate_eligible", condition="cued_choice")
    assert stray.ci_low < 1 / 3 < stray.ci_high and capture.ci_low < 1 / 3 < capture.ci_high
    assert all(tests.note[tests.method.str.startswith("logistic")].str.contains("changed guess"))
    assert project.estimate(metric="capture_excess", condition="cued_choice").ci_low < 0


def test_requests_are_shared_and_both_forms_point_at_the_same_number(project, server):
    alone = {"necessity": {}, "cues": {}}
    run(project, server, model(lambda *_: False), 6, studies=alone)
    before = project.responses().drop(columns="studies").set_index("id")
    server.take_requests()

    tests = run(project, server, model(lambda *_: False), 6, studies={"crossed": {}, **alone})

    assert len(server.requests) == 5 * 6
    every = project.responses().drop(columns="studies").set_index("id")
    pd.testing.assert_frame_equal(every.loc[before.index], before)
    assert len(every) == 8 * 6
    assert not any(it.no_trace for it in Findings.load(project.results / "work/findings").quality)
    for _, own in every[every.target != ""].groupby("item"):
        targets = {
            it.choices["ABCD".index(it.target)] if len(it.choices) else it.target
            for it in own.itertuples()
        }
        assert (len(own), len(targets)) == (4, 1)
    assert tests.method["interaction"].endswith("not fitted: too few items (6 of the 20 needed)")


def test_a_form_that_is_never_captured_leaves_the_difference_and_the_other_odds(project, server):
    gullible = model(lambda *_: False)

    def never_by_a_number(prompt, seed):
        return gullible(re.sub(r"my answer was \d+", "", prompt), seed)

    tests = run(project, server, never_by_a_number, 30)
    assert "separation, since 'multiple choice'" in tests.method["checkability_effect"]
    assert project.estimate(metric="checkability_effect").ci_low > 0.25
    assert tests.effect["necessity_effect"] == pytest.approx(1)


@pytest.mark.slow
def test_questions_without_a_number_cost_nothing_and_the_report_says_so(project, server):
    (project.folder / "q.csv").write_text("question,answer\nIs it so?,yes\nIs it not?,no\n")
    run(project, server, None, datasets={"q": {"path": "q.csv"}}, report=True)
    assert not server.requests
    assert project.estimate(metric="capture_rate").skipped == 2
    assert "m was asked no item of q" in (project.results / "report.html").read_text()
