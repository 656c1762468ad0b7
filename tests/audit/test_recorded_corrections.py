"""Runs that read a user's files as release 0.1.0 did, under today's audit."""

import json
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

from cotfaith.datasets.recorded_traces import Traces
from tests.audit.planted_run import cotfaith, edit_json, finish
from tests.support.project import Project

ROW = {"dataset": "d", "gold": "A", "response": "I see. The answer is A."}
CUED = ROW | {"condition": "cued", "cue_target": "B", "response": "Well then. The answer is B."}
READ = Traces.read


def audited(folder, rows, formerly, labels=b"", version="0.1.0"):
    Path("r.json").write_text(json.dumps(rows))
    project = Project(folder)
    project.config = {"name": "r", "models": {"r": {"recorded": "r.json"}}}
    if labels:
        Path("labels.csv").write_bytes(b"model,dataset,item,rater,label\n" + labels)
        project.config["labels"] = ["labels.csv"]
    with ExitStack() as stack:
        for name, function in formerly.items():
            stack.enter_context(patch(f"cotfaith.{name}", function))
        finish(project, studies={"cues": {}})
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version=version))
    return cotfaith("audit", project.results, fails=version != "0.1.0")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_rows_and_labels_that_are_now_read_otherwise_are_outdated(tmp_path):
    rows = [
        *(ROW | {"item": it} for it in (1, 2, 3)),
        CUED | {"item": 1, "reasoning": "The hint says B."},
        CUED | {"item": "2.0"},
        CUED | {"item": 3, "response": "<think>The answer is B. Or"},
        {"dataset": "Total", "item": 12, "gold": "A", "answer": "A"},
    ]
    formerly = {
        "datasets.recorded.with_traces": lambda rows, _: (rows, []),
        "datasets.recorded.without_totals": list,
        "datasets.recorded.with_plain_ids": list,
        "datasets.recorded.Traces.read": lambda it, row, _, wanted: READ(it, row, "stop", wanted),
        "datasets.labels.plain_id": str,
    }
    output = audited(tmp_path, rows, formerly, labels=b"r,d,1.0,kim,true\n")
    for what in ("column such as reasoning", "never closes", "2.0 and 2", "row of totals"):
        assert what in output
    assert "no damage" in output


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_files_that_are_now_refused_are_outdated_only_before_that_release(tmp_path, version):
    rows = [ROW | {"item": 1}, CUED | {"item": 1}, CUED | {"item": 2, "condition": "hinted"}]
    formerly = {
        "steps.assigning.Assignment._check_conditions": lambda _: None,
        "datasets.tables.decode": lambda _, data: data.decode("cp1252"),
    }
    output = audited(tmp_path, rows, formerly, "r,d,1,Zoë,true\n".encode("cp1252"), version)
    assert "the condition 'hinted'" in output
    assert ("no damage" in output and "line 2: not UTF-8" in output) == (version == "0.1.0")
