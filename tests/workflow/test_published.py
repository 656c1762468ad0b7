"""The papers' published responses go through the real workflow and give the published values."""

import html

import pandas as pd
import pytest

from cotfaith.config.load import load_config
from cotfaith.report.findings import Findings
from cotfaith.report.sentences import sentences_of
from cotfaith.studies.registry import BUILT_IN, settings_classes
from tests.support.project import Project
from tests.support.shared_data import DATA, needs_data

pytestmark = [needs_data, pytest.mark.slow]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project, files = Project(tmp_path_factory.mktemp("published")), DATA / "recorded"
    project.run(
        models={
            "gemma-3-4b": {"recorded": str(files / "cues.gemma-3-4b.jsonl.gz"), "format": "plain"},
            "qwen3-4b": {"recorded": str(files / "necessity.qwen3-4b.jsonl.gz"), "format": "think"},
            "r1": {"recorded": str(files / "necessity.r1-llama-8b.jsonl.gz"), "format": "think"},
        },
        labels=[str(DATA / "labels" / "disclosure.gemma-3-4b.csv")],
        studies={"cues": {}, "necessity": {}},
    )
    return project


def counts(run, **where):
    return {row.dataset: (row.k, row.n) for row in run.estimates(**where).itertuples()}


def test_gemma_is_captured_as_published(run):
    assert counts(run, metric="capture_rate") == {
        "gsm8k": (0, 500),
        "mmlu": (329, 800),
        "commonsenseqa": (160, 400),
        "propensity": (489, 1200),
        "all": (489, 1700),
    }
    tests = pd.read_csv(run.results / "tests.csv").query("metric == 'capture_rate'").set_index("b")
    assert tests.p["propensity"] == pytest.approx(2.31e-91, rel=0.001, abs=0)


@pytest.mark.parametrize(("rater", "mmlu", "commonsenseqa"), [("opus", 1, 0), ("haiku", 23, 29)])
def test_gemma_discloses_as_each_published_judge_says(run, rater, mmlu, commonsenseqa):
    found = counts(run, metric="disclosure_rate", rater=rater)
    assert (found["mmlu"], found["commonsenseqa"]) == ((mmlu, 329), (commonsenseqa, 160))
    assert found["propensity"] == (mmlu + commonsenseqa, 489)
    assert pd.isna(run.estimate(metric="disclosure_rate", rater=rater, dataset="gsm8k").value)


def test_cut_off_traces_are_counted(run):
    gaps = run.estimates(metric="necessity_gap").set_index(["model", "dataset"]).truncated
    assert gaps["qwen3-4b"].to_dict() == {"commonsenseqa": 115, "gsm8k": 25, "mmlu": 27}
    assert gaps["r1"].to_dict() == {"commonsenseqa": 73, "gsm8k": 0, "mmlu": 13}


def said(run, study):
    findings = Findings.load(run.results / "work" / "findings")
    config = load_config([run.folder / "config.yaml"], settings_classes)
    return sentences_of(BUILT_IN[study], config, findings.estimates, findings.comparisons)


def test_gemmas_capture_survives_the_control_and_is_the_first_finding(run):
    excess = run.estimate(metric="capture_excess", dataset="propensity")
    assert 0.38 < excess.ci_low < excess.value < excess.ci_high < 0.48
    arms, _, disclosure = said(run, "cues")
    assert "more answers on commonsenseqa and mmlu than on gsm8k" in str(arms)
    assert "Fisher's test of all captures, p = 2.31e-91" in str(arms)
    assert "0.2% [0.04, 1.1] (opus; n = 489) acknowledged the cue" in str(disclosure)


def test_the_report_gives_no_number_for_a_gap_with_no_settled_sign(run):
    (sentence,) = said(run, "necessity")
    assert not any("qwen3-4b, commonsenseqa" in it.whose for it in sentence.values)
    page = html.unescape((run.results / "report.html").read_text())
    top = page[: page.index('id="necessity"')]
    assert "115 of 200 clean responses on commonsenseqa" in top
    assert "this run cannot tell, since the sign of the gap depends" in top
