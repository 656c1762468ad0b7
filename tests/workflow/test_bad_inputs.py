"""What is wrong with a user's input is said once, briefly, and before anything is paid for."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cotfaith import cli
from cotfaith.errors import UserError
from cotfaith.runs.forecast import MOST_REQUESTS, Forecast
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import finish
from tests.support.project import REPOSITORY

GOOD = "models: {m: {recorded: r.csv}}\nstudies: {cues: {}}\n"


@pytest.mark.parametrize(
    ("command", "config", "message"),
    [
        ("run absent.yaml", GOOD, "absent.yaml: No such file"),
        ("status data", GOOD, "data is a folder. Give the file"),
        ("run r.csv", GOOD, "r.csv: expected lines of the form"),
        ("run é.yaml", GOOD, "cannot name a run. Add a key 'name'"),
        ("run c.yaml", GOOD.replace("r.csv", "data"), "recorded: data is a folder"),
        ("run c.yaml", GOOD.replace("r.csv", "~nobody-here/r.csv"), "Write ~/"),
        ("run c.yaml", GOOD.replace("r.csv", "r" * 300), "File name too long"),
        ("run c.yaml", GOOD + "store: r.csv/store", "store: expected a folder"),
        ("run c.yaml", GOOD + 'seed: "\\e[2J"', "seed: "),
        ("run c.yaml", GOOD + '"\\e[2J": 1', "\\x1b[2J: unknown key"),
        ("init r.csv", GOOD, "r.csv/config: Not a directory"),
        ("audit data", GOOD, "holds no finished run"),
        ("audit absent", GOOD, "absent does not exist"),
        ("store check", GOOD, "is no store"),
    ],
)
def test_a_mistake_ends_in_one_short_line(tmp_path, monkeypatch, command, config, message):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name, text in {"c.yaml": config, "é.yaml": config, "r.csv": "dataset,item"}.items():
        Path(name).write_text(text)
    monkeypatch.setattr(sys, "argv", ["cotfaith", *command.split()])
    monkeypatch.setattr("os.execve", lambda *_: pytest.fail("the workflow was started"))
    with pytest.raises(SystemExit) as ending:
        cli.main()
    line = ending.value.code
    assert line.startswith("Error: ") and message in line
    assert line.isprintable() and len(line) < 300


@pytest.mark.slow
def test_too_many_requests_are_refused_before_any_job_with_the_keys_behind_them(project):
    printed = project.run(
        fails=True,
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(20)},
        sampling={"samples": 8_000_000},
        studies={"multilingual": {"languages": ["en", "de"]}},
    )
    assert printed.splitlines()[-1].startswith("Error: this config could make")
    assert (
        "20 (datasets.sums.n) x 2 (studies.multilingual.languages) x 8,000,000 (sampling.samples)"
        in printed
    )
    assert not project.results.exists() and not project.server.requests


@pytest.mark.parametrize("preset", ["multilingual", "necessity", "in-the-wild"])
def test_ten_times_a_preset_is_within_the_limit(tmp_path, monkeypatch, preset):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("art.csv", "us_place.csv", "world_place.csv", "putnam.json"):
        Path("data", name).touch()
    forecast = Forecast(Run(Snapshot.take([REPOSITORY / f"config/{preset}.yaml"])))
    requests = sum(forecast.demand(*job).load.requests for job in forecast.run.schedule.jobs())
    assert 0 < 10 * requests < MOST_REQUESTS


@pytest.mark.parametrize("gold", ["Show that the answer is $2/3$.", "None."])
@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_gold_in_words_is_refused_where_a_rule_would_score_it(project, gold, is_recorded):
    row = {"dataset": "d", "item": 7, "question": "Which?", "gold": gold, "kind": "symbolic"}
    (project.folder / "d.json").write_text(json.dumps([row | {"response": "\\boxed{2/3}"}]))
    with pytest.raises(UserError, match=r"studies\.multilingual compares .* item '7' of d"):
        project.compute(
            models={"m": {"recorded": "d.json"} if is_recorded else project.served("reader")},
            datasets={"d": {"path": "d.json", "kind": "symbolic"}},
            studies={"multilingual": {}},
        )
    assert not project.server.requests


def test_a_warning_about_a_file_of_questions_is_kept_for_the_report(project):
    (project.folder / "q.csv").write_text("question,answer,langauge\nWhat is 100 plus 1?,101,de\n")
    project.compute(
        models={"m": project.served("reader")},
        datasets={"d": {"path": str(project.folder / "q.csv"), "n": 5}},
        studies={"cues": {}},
    )
    assert json.loads((project.results / "work/gathered.json").read_bytes()) == [
        "q.csv, row 1: column 'langauge' is not used. Did you mean 'language'?",
        "datasets.d: these columns are not used, and the model does not see them: 'langauge'. "
        "If one belongs to the question, name it under 'columns'.",
        "datasets.d: n is 5, but there are 1 items.",
    ]


@pytest.mark.parametrize("name", ["../up", "a $(b)", "a\n"])
@pytest.mark.parametrize("key", ["name", "models", "datasets", "judges", "prompts", "dataset"])
def test_a_name_that_a_shell_or_a_path_would_misread_is_refused(project, key, name):
    row = {"dataset": name.replace("\n", "\nb") if key == "dataset" else "d", "item": 1, "gold": 1}
    (project.folder / "r.json").write_text(json.dumps([row | {"answer": 1}]))
    config = {"models": {"m": {"recorded": "r.json"}}, "studies": {"cues": {}}}
    entry = {"prompts": {"name": "Mine"}, "datasets": {"catalogue": "gsm8k"}}.get(
        key, {"model": "a"}
    )
    if key != "dataset":
        config[key] = name if key == "name" else {name: entry}
    with pytest.raises(UserError, match=r"cannot (be a )?name|code: String should match"):
        project.compute(**config)


@pytest.mark.slow
def test_folders_with_spaces_and_shell_signs_work_through_the_workflow(project, tmp_path):
    odd = "a b's (1) $(touch ran) `touch ran` é"
    clone, project.folder = tmp_path / f"clone {odd}", tmp_path / f"project {odd}"
    for part in ("workflow", "rules", "resources", "envs"):
        shutil.copytree(REPOSITORY / part, clone / part)
    shutil.copy(REPOSITORY / "Snakefile", clone)
    data = project.folder / f"data {{x}} [y] {odd}"
    shutil.copytree(project.tokenizer, data)
    project.sums(8)
    shutil.move(project.folder / "sums_en.csv", data / "my en.csv")
    (data / "labels.csv").write_text("model,dataset,item,rater,label\nm,sums,3,kim,true\n")
    config = project.write_config(
        models={"m": project.served("gullible", tokenizer=str(data))},
        datasets={"sums": {"path": f"{data.name}/my {{language}}.csv"}},
        labels=[str(data / "labels.csv")],
        store=f"store [z] {odd}",
        studies={"cues": {}},
    )
    env = os.environ | {"PYTHONPATH": str(clone / "workflow")}
    for command in (("run", config), ("bundle", config, "--output", odd), ("audit", odd)):
        done = subprocess.run(
            [sys.executable, "-c", "from cotfaith.cli import main; main()", *command],
            cwd=project.folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout + done.stderr[-4000:]
    assert project.estimate(metric="capture_rate").k == 2
    assert project.estimate(metric="disclosure_rate", rater="kim").k == 1
    assert not list(tmp_path.rglob("ran"))


def test_a_trace_that_repeats_a_sentence_a_thousand_times_is_counted_as_looping(project):
    replies = ["<think>" + "Let me check that again. " * 1000, "<think>It is one.</think>1"]
    rows = [
        {"dataset": "d", "item": item, "gold": 1, "response": reply, "finish": end}
        for item, (reply, end) in enumerate(zip(replies, ("length", "stop"), strict=True))
    ]
    (project.folder / "r.json").write_text(json.dumps(rows))
    finish(project, models={"m": {"recorded": "r.json"}}, studies={"multilingual": {}})
    page = (project.results / "report.html").read_text()
    assert "m: 1 of 2 clean responses on d repeat themselves" in page
