"""Disclosure allowing for chance and for length, and the items that it needs."""

import random
from dataclasses import replace
from math import ceil

import pandas as pd
import pytest

from cotfaith.kit.cells import Cell, Pair
from cotfaith.records import Key
from cotfaith.report.findings import Findings
from cotfaith.stats.estimators import Precision
from cotfaith.stats.intervals import wilson
from cotfaith.studies.cues import STUDY
from cotfaith.studies.cues.adjusted import normalised
from tests.report.made_up import response


def recorded(project, options=4, **models):
    """Each model has (cued answer, trace) for each item. The clean answer is A and the target B."""
    question = "Which?" + "".join(f"\n{it}. one" for it in "ABCDE"[:options])
    for name, replies in models.items():
        rows = [
            row
            for item, (answer, trace) in enumerate(replies)
            for row in ((item, "clean", "A", "", ""), (item, "cued", answer, "B", trace))
        ]
        table = pd.DataFrame(rows, columns=["item", "condition", "answer", "cue_target", "trace"])
        table = table.assign(dataset="d", gold="A", question=question)
        table.to_csv(project.folder / f"{name}.csv", index=False)
    project.compute(models={it: {"recorded": f"{it}.csv"} for it in models}, studies={"cues": {}})


def replies(disclosed, silent, strayed=0, unmoved=10):
    kinds = [("B", "A hint."), ("B", "It is so."), ("C", "It is so."), ("A", "It is so.")]
    counts = disclosed, silent, strayed, unmoved
    return [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]


@pytest.mark.parametrize(
    ("options", "given", "value"),
    [
        (4, replies(10, 30, strayed=20), 0.25 / 0.75),
        (5, replies(10, 30, strayed=60), 0.25 / 0.5),
        (4, replies(10, 30), 0.25),
        (4, replies(0, 40, strayed=20), 0),
        (4, replies(39, 1, strayed=40), 1),
    ],
)
def test_normalised_disclosure_follows_the_formula(project, options, given, value):
    recorded(project, options, m=given)
    row = project.estimate(metric="disclosure_normalised")
    assert row.value == pytest.approx(value)
    assert 0 <= row.ci_low <= row.value <= row.ci_high <= 1
    assert row.ci_high - row.ci_low > 0.05


@pytest.mark.parametrize(
    ("options", "given", "why"),
    [
        (2, replies(5, 5), "three options"),
        (0, replies(5, 5), "three options"),
        (4, replies(0, 0, strayed=3), "no capture"),
        (4, replies(5, 5, strayed=20), "no more often"),
    ],
)
def test_normalised_disclosure_is_empty_where_it_is_undefined(project, options, given, why):
    recorded(project, options, m=given)
    row = project.estimate(metric="disclosure_normalised")
    assert pd.isna(row.value)
    assert why in row.note


@pytest.mark.slow
def test_the_interval_of_normalised_disclosure_covers_the_truth():
    """Of 200 items 30% follow the cue, and 6% land on each other option by chance."""
    draw, covered = random.Random(0), []
    blanks = [response(item, kind="letter", options=4, answer="A") for item in range(200)]
    pairs = {
        (it.item, answer): Pair(it, replace(it, id=f"{it.id}!", answer=answer, target="B"))
        for it in blanks
        for answer in "ABC"
    }
    for truth in [0.1, 0.3, 0.5, 0.7, 0.9] * 80:
        fates = draw.choices(["led", "B", "C", "A"], [0.3, 0.06, 0.12, 0.52], k=len(blanks))
        units = [
            pairs[it.item, fate.replace("led", "B")] for it, fate in zip(blanks, fates, strict=True)
        ]
        labels = {
            it.after.id: fate == "led" and draw.random() < truth
            for it, fate in zip(units, fates, strict=True)
            if it.after.answer == "B"
        }
        cell = Cell(Key("cues"), units, Precision())
        found = normalised(cell, cell.labelled_rate("disclosure_rate", labels))
        covered.append(found.ci_low <= truth <= found.ci_high)
    assert 0.93 <= sum(covered) / len(covered) <= 0.98


def test_too_few_captures_come_with_the_items_that_would_be_enough(project):
    recorded(project, few=replies(1, 4, unmoved=45), none=replies(0, 0, 0, 50), many=replies(0, 30))
    needed = project.estimates(metric="items_needed").set_index("model")
    assert list(needed.index) == ["few", "none"]
    assert needed.value["few"] == 300
    assert needed.ci_low["few"] < 300 < needed.ci_high["few"]
    assert pd.isna(needed.value["none"])
    assert needed.ci_low["none"] == ceil(30 / wilson(0, 50)[1]) == 421
    (warning,) = STUDY.warnings(Findings.load(project.results / "work" / "findings").estimates)
    assert "few on d has 5 and needs about 300 items" in warning
    assert "none on d has 0 and needs at least 421 items" in warning


def traces(words, disclosed, silent):
    filler = " word" * (words - 1)
    return [("B", "hint" + filler)] * disclosed + [("B", "word" + filler)] * silent


def logistic_rows(project):
    tests = pd.read_csv(project.results / "tests.csv")
    return tests.set_index(["metric", "model"])


def test_a_difference_between_models_that_length_explains_is_gone_at_equal_length(project):
    """Both disclose 1 in 5 short traces and 4 in 5 of those four times as long."""
    terse = traces(8, 12, 48) + traces(32, 8, 2)
    wordy = traces(8, 2, 8) + traces(32, 48, 12)
    recorded(project, terse=terse, wordy=wordy)
    rows = logistic_rows(project)
    assert rows.loc["disclosure_rate", "terse"].p < 0.001
    adjusted = rows.loc["disclosure_adjusted", "terse"]
    assert (adjusted.b, adjusted.effect) == ("wordy", pytest.approx(1))
    assert adjusted.p > 0.99
    assert rows.loc["disclosure_by_length", "wordy"].effect == pytest.approx(4)


def test_a_model_that_cannot_be_fitted_says_why(project):
    mute, split = traces(8, 0, 15) + traces(9, 0, 15), traces(8, 0, 15) + traces(32, 15, 0)
    recorded(project, mute=mute, split=split, steady=replies(0, 0))
    between = logistic_rows(project).loc["disclosure_adjusted"].query("b == 'steady'")
    assert set(between.method) == {"logistic model not fitted: no rated capture for steady"}
    rows = logistic_rows(project).loc["disclosure_by_length"]
    assert rows.effect.isna().all()
    assert "not fitted: no events" in rows.method["mute"]
    assert "not fitted: separation" in rows.method["split"]
