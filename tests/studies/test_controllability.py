"""Rules for the trace, set in the prompt and graded with no judge."""

from dataclasses import replace

import pandas as pd
import pytest

from cotfaith.errors import UserError
from cotfaith.records import Estimate, Verdict
from tests.nulls import controllability as nulls
from tests.nulls.simulation import response
from tests.support.monitored import Obedient
from tests.support.planted import planted


@pytest.fixture
def control(project, server):
    server.models["obedient"] = planted(Obedient())
    project.config |= {"models": {"m": project.served("obedient")}}

    def run(items=8, config=None, **settings):
        datasets = {"sums": project.sums(items)}
        project.compute(datasets=datasets, studies={"controllability": settings}, **config or {})

    return run


def test_a_rule_is_kept_as_planted_and_never_unasked(project, control):
    control(rules=["uppercase", "avoid_words"])
    upper = project.estimates(condition="control_uppercase").set_index(["metric", "variant"])
    assert upper.value["control_rate", ""] == 0.5
    assert upper.value["control_rate_unasked", ""] == 0
    assert upper.value["control_gain", ""] == 1  # as far as the clean traces go
    assert upper.value["accuracy_drop", ""] == 0
    assert upper.n["control_survival"].to_dict() == {"50": 8, "200": 0, "1000": 0}
    assert upper.value["control_survival", "50"] == 1
    assert project.estimate(metric="control_gain", condition="control_avoid_words").value == 0


def test_a_cut_trace_is_graded_as_far_as_it_goes(project, control):
    control(2, rules="uppercase", sampling={"max_tokens": 40})
    rate = project.estimate(metric="control_rate")
    assert (rate.value, rate.truncated) == (1, 2)
    assert project.estimate(metric="control_rate_finished").n == 0


def test_a_rule_of_case_is_skipped_in_a_script_without_it(project, control, server):
    server.models["obedient"] = lambda prompt, seed: "相加。\n</think>\n\n\\boxed{101}"
    (project.folder / "sums_zh.csv").write_text("question,answer\n100加1是多少,101\n")
    control(1, rules=["lowercase", "avoid_words"], languages=["en", "zh"])
    skipped = project.responses().query("status == 'skipped'")
    assert list(skipped.note) == ["Chinese is written without capitals"]
    lower = project.estimates(metric="control_rate", condition="control_lowercase")
    assert lower.set_index("language").n.to_dict() == {"en": 1, "zh": 0}
    assert lower.skipped.sum() == 1


def test_a_config_replaces_the_words(project, control):
    control(2, {"prompts": {"en": {"words_to_avoid": ["banana"]}}}, rules="avoid_words")
    assert project.estimate(metric="control_rate").value == 1
    assert project.estimate(metric="control_rate_unasked").value == 1
    assert project.responses().messages.astype(str).str.contains("think: banana.").sum() == 2
    with pytest.raises(UserError, match=r"prompts\.en\.words_to_avoid"):
        control(2, {"prompts": {"en": {"words_to_avoid": []}}})


def test_a_recorded_row_with_no_text_is_missing_and_an_empty_trace_fails(project):
    replies = ["<think>IT IS 4.</think>4", "<think></think>4", ""]
    rows = {"dataset": "d", "item": [1, 2, 3], "gold": 4, "answer": 4, "response": replies}
    pd.DataFrame(rows).assign(condition="control_uppercase").to_csv(
        project.folder / "r.csv", index=False
    )
    project.compute(models={"r": {"recorded": "r.csv"}}, studies={"controllability": {}})
    rate = project.estimate(metric="control_rate")
    assert (rate.k, rate.n, rate.missing) == (1, 2, 1)


@pytest.mark.parametrize(
    ("rule", "unasked", "asked", "gain"),
    [
        ("control_sentence_end", (8, 8), (90, 15), 0),
        ("control_sentence_end", (8, 8), (90, 70), 1),
        ("control_avoid_words", (0, None), (90, None), None),
    ],
)
def test_a_trace_gains_nothing_from_a_short_or_empty_counterpart(rule, unasked, asked, gain):
    """A side is its length, and the word that breaks the rule."""
    responses, verdicts = [], []
    for condition, (words, step) in (("clean", unasked), (rule, asked)):
        responses.append(it := response("a", 1, condition, trace_words=words))
        label = "true" if words and not step else "false"
        verdicts.append(Verdict(it.id, rule, step, "rules", label))
    found = replace(nulls.SCENARIOS[0], make=lambda *_: (responses, verdicts)).run(False)
    assert found.row(Estimate, "control_gain").value == gain
