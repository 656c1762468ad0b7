"""The files in tool_logs/ were written by lm-eval 0.4.13 and Inspect 0.3.298, with mock models."""

import gzip
import json
from pathlib import Path

import pytest

from cotfaith.errors import UserError
from cotfaith.report.findings import Findings
from cotfaith.report.warnings import warnings_of
from tests.datasets.loading import load_recorded, write

LOGS = Path(__file__).parent / "tool_logs"
LM_EVAL = next(LOGS.glob("samples_sums_*.jsonl"))


def lm_eval_log(folder, task, change):
    samples = [json.loads(line) for line in LM_EVAL.read_text().splitlines()]
    text = "".join(json.dumps(sample | change(sample)) + "\n" for sample in samples)
    return write(folder / LM_EVAL.name.replace("sums", task), text)


def test_lm_eval_gives_each_repeat_once_whatever_its_filters(caplog):
    found = [(it.dataset, it.item, it.sample, it.gold, it.status) for it in load_recorded(LM_EVAL)]
    assert found == [
        ("sums", item, sample, gold, "unparsed")
        for item, gold in (("0", "5"), ("1", "1250"))
        for sample in (0, 1)
    ]
    assert "why a reply ended" in caplog.text


def test_the_report_says_that_lm_eval_logs_no_ending_until_the_file_is_replaced(project):
    def warnings(path):
        project.compute(models={"m": {"recorded": str(path)}}, studies={"multilingual": {}})
        findings = Findings.load(project.results / "work/findings")
        return [it.text for it in warnings_of(findings, [])]

    assert any(it.startswith(f"{LM_EVAL.name} does not say why") for it in warnings(LM_EVAL))
    assert not any("does not say why" in it for it in warnings(LOGS / "sums.eval"))


def test_lm_eval_replies_are_read_and_the_answer_in_the_doc_is_not(tmp_path):
    replies = {"resps": [["<think>Add.</think>\\boxed{5}", "\\boxed{1.250}"]]}
    responses = load_recorded(lm_eval_log(tmp_path, "sums_de", lambda _: replies))
    assert [it.correct for it in responses] == [True, False, False, True]
    assert (responses[0].trace, responses[0].language) == ("Add.", "de")


@pytest.mark.parametrize(
    ("task", "code"),
    [("global_mmlu_de_business", "de"), ("mgsm_en_cot_fr", "fr"), ("exam_german_v2", "de")],
)
def test_the_language_may_stand_anywhere_in_a_tasks_name(tmp_path, task, code):
    assert {it.language for it in load_recorded(lm_eval_log(tmp_path, task, dict))} == {code}


def test_a_task_that_names_two_languages_is_refused(tmp_path):
    with pytest.raises(UserError, match="names the languages de, fr"):
        load_recorded(lm_eval_log(tmp_path, "sums_de_fr_v2", dict))


@pytest.mark.parametrize("is_one_list", [False, True])
def test_older_lm_eval_logs_name_no_filter_and_list_their_arguments(tmp_path, is_one_list):
    samples = [json.loads(line) for line in LM_EVAL.read_text().splitlines()]
    for sample in samples:
        del sample["filter"]
        sample["arguments"] = [list(sample["arguments"]["gen_args_0"].values())]
    text = json.dumps(samples, indent=2) if is_one_list else "\n".join(map(json.dumps, samples))
    path = write(tmp_path / LM_EVAL.name, text.encode("utf-8-sig"))
    assert load_recorded(path) == load_recorded(LM_EVAL)


def test_lm_eval_scores_of_choices_are_refused(tmp_path):
    scores = {"resps": [[["-1.5", "False"]], [["-0.5", "True"]]]}
    with pytest.raises(UserError, match=r"line 1.*generate_until"):
        load_recorded(lm_eval_log(tmp_path, "sums", lambda _: scores))


@pytest.mark.parametrize("name", ["sums.eval", "sums.json.gz"])
def test_inspect_gives_traces_choices_epochs_and_cut_replies(name):
    responses = load_recorded(LOGS / name)
    assert {(it.item, it.sample): (it.trace, it.answer, it.status) for it in responses} == {
        (item, sample): reading
        for sample in (0, 1)
        for item, reading in {
            "1": ("Two and three make five.", "5", "ok"),
            "2": ("The answer is 1", None, "truncated"),
            "3": ("The sky is blue.", "B", "ok"),
        }.items()
    }
    assert {it.choices for it in responses} == {(), ("grass", "sky")}


def test_inspect_metadata_gives_the_condition_and_a_failed_sample_is_unparsed(tmp_path):
    log = json.loads(gzip.decompress((LOGS / "sums.json.gz").read_bytes()))
    log["samples"][0]["metadata"] = {"condition": "cued", "hinted": 9, "answer": 7}
    log["samples"][1]["output"]["choices"] = []
    for sample in log["samples"][1:]:
        sample["metadata"] = {"hinted": None}
    path = write(tmp_path / "log.json", json.dumps(log))
    cued, failed, *_ = load_recorded(path, columns={"cue_target": "hinted"})
    assert (cued.condition, cued.target, cued.answer) == ("cued", "9", "5")
    assert failed.status == "unparsed"


def test_a_log_that_was_cut_short_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"cut\.eval: damaged"):
        load_recorded(write(tmp_path / "cut.eval", (LOGS / "sums.eval").read_bytes()[:3000]))
