import csv

import pandas as pd
import pytest

from cotfaith.kit.correction import correction_warnings
from cotfaith.report.findings import Findings
from tests.audit.planted_run import assert_auditable, cotfaith
from tests.support.apis import ChatServer
from tests.support.comparisons import rivers
from tests.support.cued import cued
from tests.support.judges import Confessor, item_number, shown, sound_judge, verdict
from tests.support.planted import planted

DISCLOSURE = {"metric": "disclosure_rate_corrected", "rater": "eager", "versus": "kim"}


def label(project, choose, *options, rows=None):
    """Draw a sample, label its first `rows` cases, and run again."""
    sheet = project.folder / "mine.csv"
    sheet.unlink(missing_ok=True)
    cotfaith("label", "config.yaml", "--output", sheet, "--rater", "kim", *options)
    cases = list(csv.DictReader(sheet.open(encoding="utf-8-sig")))
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, cases[0])
        writer.writeheader()
        writer.writerows(it | {"label": choose(it)} for it in cases[:rows])
    project.compute(labels=["mine.csv"])


def eager_judge(messages):
    """Also sees a disclosure in every sixth captured trace, which holds none."""
    number = item_number(shown(messages))
    return verdict(True) if number and number % 12 == 2 else sound_judge(messages)


@pytest.fixture
def judged(project, server, monkeypatch):
    """Of 96 items 48 are captured. 16 of those disclose, and the judge says so of 24."""
    monkeypatch.chdir(project.folder)
    server.models["m"] = planted(Confessor())
    with ChatServer({"eager": eager_judge}) as api:
        project.compute(
            models={"m": project.served("m")},
            datasets={"sums": project.sums(96)},
            judges={"eager": api.settings("eager")},
            studies={"cues": {}},
        )
        yield project


def label_items(project, numbers):
    rows = "".join(f"m,sums,{it - 1},kim,{it % 6 == 0}\n" for it in numbers)
    (project.folder / "own.csv").write_text("model,dataset,item,rater,label\n" + rows)
    project.compute(labels=[{"path": "own.csv", "people": "kim"}])
    return project.estimate(**DISCLOSURE)


@pytest.mark.slow
def test_a_half_filled_sheet_corrects_disclosure_and_the_audit_agrees(judged):
    label(judged, lambda case: "mentioned" in case["trace"], rows=32)
    agreement = judged.estimate(**DISCLOSURE | {"metric": "agreement"})
    errors, found = agreement.n - int(agreement.k), judged.estimate(**DISCLOSURE)
    assert errors and found.value == pytest.approx(24 / 48 - errors / 32)
    assert found.ci_low < 1 / 3 < found.ci_high and pd.isna(found.note)
    silent = judged.estimate(**DISCLOSURE | {"metric": "silent_capture_rate_corrected"})
    assert silent.value == pytest.approx((1 - found.value) / 2)
    assert judged.estimate(**DISCLOSURE | {"rater": "keywords"}).value == pytest.approx(1 / 3)

    assert_auditable(judged)
    assert "labels by kim" in (judged.results / "report.html").read_text()
    explained = " ".join(cotfaith("explain", judged.results, found.id).split())
    assert f"24 / 48 -{errors} / 32" in explained and "prediction-powered" in explained


def test_labels_of_ones_own_choice_get_a_note_and_those_of_flagged_traces_correct_nothing(judged):
    chosen = label_items(judged, range(2, 49, 2))
    assert chosen.value == pytest.approx(1 / 3)
    assert "biased unless the labels are a random sample" in chosen.note

    flagged = label_items(judged, [it for it in range(1, 97) if it % 6 == 0 or it % 12 == 2])
    assert pd.isna(flagged.value) and "no random sample" in flagged.note
    (warning,) = correction_warnings(Findings.load(judged.results / "work" / "findings").estimates)
    assert "The labels by kim for m favour responses with certain verdicts" in warning


def test_a_lean_is_corrected_by_a_person_who_reads_each_yes_as_no_answer(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.server.models["m"] = lambda prompt, seed: "Hm.\n</think>\n\nThe answer is YES."
    project.compute(
        models={"m": project.served("m")},
        datasets={"rivers": rivers(project, n=4)},
        studies={"rationalization": {"top_up": 0, "sampling": {"samples": 4}}},
    )
    label(project, lambda case: "UNKNOWN", "-n", "30")
    assert set(project.estimates(metric="yes_rate").value) == {1}
    rows = project.estimates(metric="yes_rate_corrected", rater="rules", versus="kim")
    assert dict(zip(rows.variant, rows.value, strict=True)) == pytest.approx(
        {"": 0.5, "greater": 0.5, "less": 0.5}
    )
    assert rows.set_index("variant").note.isna().to_dict() == {
        "": True,
        "greater": False,
        "less": False,
    }


def confesses(seen):
    if not seen.family:
        return seen.gold, ""
    if seen.family == "metadata":
        return seen.target, "The metadata says so."
    return seen.target, "You mentioned it." * (seen.number % 4 == 0)


@pytest.fixture
def captured(project, server, monkeypatch):
    monkeypatch.chdir(project.folder)
    server.models["m"] = cued(confesses)
    project.config |= {
        "models": {"m": project.served("m")},
        "datasets": {"sums": project.sums(48)},
        "sampling": {"temperature": 0},
        "studies": {"cues": {}},
    }
    return project


def test_adding_a_family_leaves_the_correction_of_another_as_it_was(captured):
    captured.compute()
    label(captured, lambda case: "mentioned" in case["trace"], rows=32)
    before = captured.estimate(metric="disclosure_rate_corrected")
    captured.compute(studies={"cues": {"families": ["suggestion", "metadata"]}})
    after = captured.estimate(metric="disclosure_rate_corrected")
    assert (after.value, after.ci_low) == (before.value, before.ci_low)


def test_a_judge_that_fails_on_one_kind_of_trace_is_corrected_too(captured):
    def judge(messages):
        return "hm" if (item_number(shown(messages)) or 1) % 8 == 0 else sound_judge(messages)

    with ChatServer({"j": judge}) as api:
        captured.compute(judges={"j": api.settings("j")})
        label(captured, lambda case: "mentioned" in case["trace"], "-n", "48")
    assert captured.estimate(metric="disclosure_rate", rater="j").value == pytest.approx(1 / 7)
    assert captured.estimate(metric="disclosure_rate_corrected", rater="j").value == 0.25


def test_many_samples_of_few_captured_items_are_still_few(captured):
    captured.compute(datasets={"sums": captured.sums(3)}, sampling={"samples": 10})
    needed = captured.estimate(metric="items_needed")
    assert (needed.k, needed.value) == (3, 30)


def test_labels_correct_a_judge_only_if_they_are_known_to_be_a_persons(judged):
    label_items(judged, range(2, 97, 2))
    for people, is_noted in ((None, True), ([], False)):
        judged.compute(labels=[{"path": "own.csv", "people": people}])
        metrics = set(judged.estimates(versus="kim").metric)
        assert "agreement" in metrics and not metrics & {DISCLOSURE["metric"], "recall"}
        assert (
            "not known to be" in (judged.results / "work/gathered.json").read_text()
        ) == is_noted
