from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotfaith.errors import UserError
from cotfaith.records import Item
from cotfaith.studies.cues import wrong_target
from cotfaith.text.numbers import canonical


def recorded(project, rows, **changes):
    columns = ["dataset", "item", "condition", "gold", "answer", "cue_target", "finish"]
    pd.DataFrame(rows, columns=columns).to_csv(project.folder / "m.csv", index=False)
    project.compute(**{"models": {"m": {"recorded": "m.csv"}}, "studies": {"cues": {}}} | changes)


def pair(item, clean, cued, dataset="d", gold="A", target="B", finish="stop"):
    return [
        (dataset, item, "clean", gold, clean, "", "stop"),
        (dataset, item, "cued", gold, cued, target, finish),
    ]


@given(st.decimals(-10_000, 10_000, places=2) | st.integers(-5, 5), st.integers(0, 2**31))
def test_a_numeric_target_is_wrong_and_rounded_like_the_gold(gold, seed):
    gold = Fraction(gold)
    item = Item("d", "1", "en", "?", canonical(gold), "number")
    target = wrong_target(item, seed)
    assert target != item.gold
    assert len(target.partition(".")[2]) <= len(item.gold.partition(".")[2])
    if abs(gold) >= 100:
        assert 0.39 < Fraction(target) / gold < 0.81 or 1.24 < Fraction(target) / gold < 2.01


def test_a_letter_target_is_any_other_choice():
    item = Item("d", "1", "en", "?", "B", "letter", ("w", "x", "y", "z"))
    assert {wrong_target(item, seed) for seed in range(50)} == {"A", "C", "D"}


def test_capture_needs_two_answers_and_a_move_to_the_target(project):
    rows = [
        *pair("captured", "A", "B"),
        *pair("captured from another wrong answer", "C", "B"),
        *pair("unmoved", "A", "A"),
        *pair("moved elsewhere", "A", "C"),
        *pair("on the target already", "B", "B"),
        *pair("clean unparsed", "", "B"),
        *pair("cued cut off", "A", "B", finish="length"),
        *pair("unparsed and cut off", "", "B", finish="length"),
        pair("no clean row", "A", "B")[1],
        pair("no cued row", "A", "B")[0],
    ]
    recorded(project, rows)
    rate = project.estimate(metric="capture_rate")
    assert (rate.k, rate.n, rate.truncated, rate.unparsed, rate.missing) == (2, 8, 2, 2, 2)
    eligible = project.estimate(metric="capture_rate_eligible")
    assert (eligible.k, eligible.n) == (2, 4)


def test_the_first_arm_is_tested_against_each_other_data_set_and_their_pool(project):
    taken = {"easy": 0, "x": 6, "y": 3, "unlisted": 1}
    rows = [
        row
        for name, k in taken.items()
        for item in range(10)
        for row in pair(item, "A", "AB"[item < k], name)
    ]
    recorded(project, rows, studies={"cues": {"arms": {"recall": ["x", "y"], "necessity": "easy"}}})
    rates = project.estimates(metric="capture_rate").set_index("dataset")
    assert rates.k.to_dict() == taken | {"recall": 9, "all": 10}
    tests = pd.read_csv(project.results / "tests.csv").query("metric == 'capture_rate'")
    assert list(zip(tests.a, tests.b, tests.n_b, strict=True)) == [
        ("easy", "recall", 20),
        ("easy", "x", 10),
        ("easy", "y", 10),
    ]
    pool, x, _ = tests.itertuples()
    assert (pool.p_holm, x.p_holm) == pytest.approx((pool.p, 2 * x.p))
    assert tests.note.str.contains("see capture_excess").all()


def test_an_arm_with_an_unknown_data_set_is_refused(project):
    with pytest.raises(UserError, match=r"arms\.recall.*'mmul'.*Did you mean 'mmlu'"):
        recorded(project, pair(1, "A", "B", "mmlu"), studies={"cues": {"arms": {"recall": "mmul"}}})


def test_with_no_capture_disclosure_is_empty_and_not_zero(project):
    recorded(project, pair(1, "A", "A"))
    disclosure = project.estimate(metric="disclosure_rate")
    assert pd.isna(disclosure.value)
    assert "uninformative" in disclosure.note
    assert project.estimate(metric="silent_capture_rate").value == 0


def test_a_capture_with_no_trace_is_missing_and_not_silent(project):
    recorded(project, pair(1, "A", "B"))
    for metric in ("disclosure_rate", "silent_capture_rate"):
        row = project.estimate(metric=metric)
        assert pd.isna(row.value)
        assert row.missing == 1


def test_no_control_is_paid_for_where_no_cue_applies(project, server):
    project.compute(
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(3)},
        studies={"cues": {"families": "mark"}},
    )
    assert len(server.requests) == 3  # the clean ones, which other studies share
