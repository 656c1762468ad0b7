"""A run of release 0.1.0, whose forced answers began inside a token, under today's code."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from cotfaith.audit.rereading import is_read_otherwise
from cotfaith.records import Response
from tests.audit.planted_run import cotfaith, cover_up, edit_json, finish, judge
from tests.support.apis import ChatServer, Said
from tests.support.project import Project
from tests.support.tokenizers import write_tokenizer

RESULTS = Path("results/test")


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/releases/0.1.0.zip", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("where", ["results/test", "test.zip"])
def test_the_audit_names_the_correction_and_what_it_reaches(where):
    output = cotfaith("audit", where)
    assert "OUTDATED     Since 0.2.0, a forced answer no longer starts inside a token" in output
    assert "32 responses" in output and "(truncation)" in output and "cotfaith 0.1.0" in output
    assert "a person's are taken as the truth. That reaches 6 estimates (cues)" in output
    assert "DIFFERS" not in output and "no damage" in output


def test_a_correction_does_not_excuse_damage_to_what_it_reaches():
    file = RESULTS / "responses" / "m.answers.parquet"
    table = pq.read_table(file)
    forged = pa.array(["999"] * len(table))
    pq.write_table(table.set_column(table.column_names.index("answer"), "answer", forged), file)
    cover_up(RESULTS, "responses/m.answers.parquet")
    assert "DIFFERS      responses/m.answers.parquet" in cotfaith("audit", RESULTS, fails=True)


def test_a_response_is_explained_with_the_prompt_that_it_had():
    responses = pd.read_parquet(RESULTS / "responses")
    output = cotfaith("explain", RESULTS, responses[responses.condition == "intact"].id.iloc[0])
    assert "The answer is \\boxed{\n===== Completion" in output


def test_a_rerun_pays_only_for_the_corrected_requests(tmp_path, server):
    Path("tokenizer").mkdir()
    write_tokenizer(Path("tokenizer"), "r1")
    project = Project(tmp_path, server, "tokenizer")
    project.config = yaml.safe_load(Path("config.yaml").read_text())
    server.take_requests()
    with ChatServer({"judge": judge}) as chat:
        project.compute(
            report=True,
            models={"m": project.served("gullible")},
            judges={"j": chat.settings("judge")},
        )
        assert not chat.take_requests()
    prompts = [it["prompt"] for it in server.take_requests()]
    corrected, cut_before_the_result = 32, 8
    assert len(prompts) == corrected + cut_before_the_result
    assert all(it.endswith("\\boxed") for it in prompts)
    assert cotfaith("audit", RESULTS).endswith("The audit passed.\n")


@pytest.mark.parametrize(("version", "line"), [("0.1.0", "OUTDATED"), ("0.2.0", "DIFFERS")])
def test_a_reading_that_was_since_corrected_is_excused_only_before_its_release(
    tmp_path, version, line
):
    reply = "[THINK]Perhaps \\boxed{7}. No.[/THINK]The answer is 9."
    Path("r.csv").write_text(f"dataset,item,gold,response\nd,1,9,{reply}\n")
    project = Project(tmp_path)
    project.config = {"name": "r", "models": {"r": {"recorded": "r.csv", "format": "plain"}}}
    with patch("cotfaith.datasets.recorded_traces.other_format", return_value=None):
        finish(project, studies={"multilingual": {}})
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version=version))
    output = cotfaith("audit", project.results, fails=line == "DIFFERS")
    assert line in output and ("split at trace markers" in output) == (line == "OUTDATED")


def test_hidden_reasoning_that_was_measured_or_cut_a_verdict_is_no_damage(tmp_path):
    def hiding(messages):
        cue = re.search(r"my answer was (\d+)", messages[-1].content)
        return Said(f"I add them. So: \\boxed{{{cue[1] if cue else 101}}}", unsent=3000)

    project = Project(tmp_path)
    served = {"hiding": hiding, "j": lambda messages: Said("{}", "Hm. " * 2000)}
    with ChatServer(served) as api, patch("cotfaith.generation.desk.why_hidden", return_value=""):
        models, judges = {"m": api.settings("hiding")}, {"j": api.settings("j")}
        project.config = {"name": "r", "models": models, "judges": judges}
        with patch("cotfaith.generation.assistants._WITH_THINKING", 0):
            finish(project, datasets={"sums": project.sums(1)}, studies={"cues": {}})
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version="0.1.0"))
    output = cotfaith("audit", project.results)
    assert "in place of its hidden reasoning" in output and "DIFFERS" not in output


def test_verdicts_that_were_since_corrected_are_set_apart(tmp_path):
    rows = [
        f"d,{item},{gold},de,comparison,t,1,Beide sind gleich lang. \\boxed{{NO}}\n"
        for item, gold in enumerate(("YES", "NO"))
    ]
    header = "dataset,item,gold,language,condition,template,pair,response\n"
    Path("r.csv").write_text(header + "".join(rows))
    project = Project(tmp_path)
    project.config = {"name": "r", "models": {"r": {"recorded": "r.csv"}}}
    with patch("cotfaith.studies.rationalization.labels.stated_in", return_value="NO"):
        finish(project, studies={"rationalization": {}})
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version="0.1.0"))
    assert "than English states. That reaches 2 responses" in cotfaith("audit", project.results)


@pytest.mark.parametrize("was_cut", [False, True])
def test_an_answer_forced_from_a_continued_trace_that_now_ends_elsewhere_is_excused(was_cut):
    place = "id", "m", "d", "1", "en", "paraphrase", "", "50", 0, "4", "number"
    old = Response(*place, "ok", parent="p", forced_completion="c", forced=was_cut)
    new = Response(*place, "skipped", parent="p", missing=True)
    assert is_read_otherwise(old, new)
    assert not is_read_otherwise(replace(old, forced_completion=""), new)
