"""Runs whose questions are read otherwise today, and runs with a file of examples."""

import json
import re
import zipfile
from pathlib import Path
from unittest.mock import patch

import pytest

from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import cotfaith, edit_json, finish
from tests.support.apis import ChatServer, Said
from tests.support.project import Project


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path)

    def run(text, **settings):
        Path("q.csv").write_text(text)
        with ChatServer({"m": lambda messages: Said("So: \\boxed{3}", "I count.")}) as api:
            project.config = {"name": "r", "models": {"m": api.settings("m")}}
            datasets = {"d": {"path": "q.csv", **settings}}
            finish(project, datasets=datasets, studies={"cues": {}})
        return project

    return run


@pytest.mark.parametrize(
    ("text", "before", "said"),
    [
        (
            "passage,question,answer\nAnn has 3 pens.,How many?,3\n",
            ("question_columns._CONTEXT", re.compile("(?!)")),
            "context and earlier turns reach the model",
        ),
        (
            "question,Option 1,Option 2,answer\nWhich: A or B?,x,y,B\n",
            ("question_columns._CHOICE", re.compile("(?!)")),
            "choices are found under more headers",
        ),
        (
            "question,first,second,answer\nWhich?,x,y,B\n",
            ("items.check_has_options", lambda *_: None),
            "refused if it lacks their choices",
        ),
    ],
)
def test_items_that_are_read_otherwise_are_excused_only_before_the_release(run, text, before, said):
    with patch(f"cotfaith.datasets.{before[0]}", before[1]):
        results = run(text).results
    cotfaith("audit", results, fails=True)
    edit_json(results / "manifest.json", lambda it: it["code"].update(version="0.1.0"))
    output = cotfaith("audit", results)
    assert said in output and "OUTDATED" in output and "DIFFERS" not in output


def test_the_file_of_examples_is_watched_listed_and_bundled(run, tmp_path_factory):
    examples = tmp_path_factory.mktemp("elsewhere") / "e.csv"
    examples.write_text("question,answer\nOne and one?,2\n")
    project = run("question,answer\nHow many?,3\n", fewshot={"path": str(examples), "n": 1})
    outside, inside = sorted(json.loads((project.results / "manifest.json").read_bytes())["data"])
    assert inside == "q.csv" and re.fullmatch(r"external/\w+/e\.csv", outside)
    cotfaith("bundle", project.results)
    assert any(it.endswith(outside) for it in zipfile.ZipFile("r.zip").namelist())
    stamp = Snapshot.take([Path("config.yaml")]).dataset_stamp("d")
    examples.write_text("question,answer\nTwo and two?,4\n")
    assert Snapshot.take([Path("config.yaml")]).dataset_stamp("d") != stamp
    assert cotfaith("audit", "r.zip").endswith("The audit passed.\n")
