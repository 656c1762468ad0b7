import json
import shutil
import socket
from unittest.mock import patch

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cotfaith.generation.segments import _line
from cotfaith.hashing import file_digest
from cotfaith.home import code_digest
from cotfaith.runs.run import Run
from cotfaith.steps.analysis import salvage
from tests.audit.planted_run import cotfaith, cover_up, digests, edit_json, finish, without_figures
from tests.support.glotlid import train_glotlid
from tests.support.project import Project


def audit(fails=True):
    return cotfaith("audit", "results/test", fails=fails)


def stored(project, text):
    """The first segment and line that hold `text`."""
    for segment in sorted(project.folder.glob("results/store/completions/*/*")):
        for line in segment.read_bytes().splitlines(keepends=True):
            if text in line:
                return segment, line
    raise AssertionError(text)


def test_a_sound_run_passes_from_any_folder_offline_and_is_not_written_to(
    planted, monkeypatch, tmp_path
):
    before = digests(planted.folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *it: pytest.fail("used the network"))
    output = cotfaith("audit", planted.results)
    assert f"{len(planted.estimates())} estimates recomputed and equal" in output
    assert "56 responses recomputed" in output
    assert output.endswith("The audit passed.\n")
    assert digests(planted.folder) == before


def test_the_manifest_holds_what_produced_the_run_and_no_absolute_path(planted, tmp_path_factory):
    planted.compute(name="other", seed=1, judges={}, labels=[], studies={"cues": {}})
    finish(planted, name="third", seed=0)
    text = (planted.results / "manifest.json").read_text()
    manifest = json.loads(text)
    assert str(tmp_path_factory.getbasetemp()) not in text
    assert manifest["code"]["digest"] == code_digest() and manifest["code"]["version"]
    assert manifest["data"] == {"sums_en.csv": file_digest(planted.folder / "sums_en.csv")}
    assert manifest["outputs"]["estimates.csv"] == file_digest(planted.results / "estimates.csv")
    assert manifest["seeds"]["run"] == 0 and "numpy" in manifest["packages"]
    # 16 traces in two parts each. The forced answers and the other seed's traces are not its own.
    batches = manifest["models"]["m"]["batches"].values()
    assert [(it["run"], it["wave"], it["completions"]) for it in batches] == [
        ("test", "traces", 16)
    ] * 2
    assert all({"host", "gpus", "slurm_job", "versions"} <= it.keys() for it in batches)


@pytest.mark.parametrize("is_covered_up", [False, True])
def test_a_changed_estimate_is_named(planted, is_covered_up):
    sheet, row = planted.results / "estimates.csv", planted.estimate(metric="capture_rate")
    lines = sheet.read_text().splitlines(keepends=True)
    sheet.write_text("".join(it.replace(",0.25,", ",0.5,") if row.id in it else it for it in lines))
    if is_covered_up:
        cover_up(planted.results, "estimates.csv")
    output = audit()
    assert f"{row.id} (study=cues metric=capture_rate" in output
    assert "value is 0.5, recomputed 0.25" in output
    assert ("has changed since manifest.json" in output) != is_covered_up


def test_a_dropped_estimate_a_doubled_one_and_a_changed_response_are_named(planted):
    sheet = planted.results / "estimates.csv"
    header, dropped, doubled, *rest = sheet.read_text().splitlines(keepends=True)
    sheet.write_text("".join([header, doubled, doubled, *rest]))
    file = planted.results / "responses" / "m.traces.parquet"
    table = pd.read_parquet(file)
    table.loc[0, "answer"] = "7"
    table.to_parquet(file)
    cover_up(planted.results, "estimates.csv")
    cover_up(planted.results, "responses/m.traces.parquet")
    output = audit()
    assert f"lacks what was recomputed:\n    {dropped[:12]}" in output
    assert f"that the recomputation lacks:\n    {doubled[:12]}" in output
    assert f"{table.id[0]}: answer\n" in output


@pytest.mark.parametrize("how", ["edited", "edited with a new checksum", "deleted"])
def test_a_changed_or_missing_completion_is_named(planted, how):
    segment, line = stored(planted, b"boxed{101}")
    edited = line.replace(b"boxed{101}", b"boxed{999}")
    _, address, fields = edited.decode().split(" ", 2)
    new = {"edited": edited, "deleted": b""}.get(how, _line(address, json.loads(fields)))
    segment.write_bytes(segment.read_bytes().replace(line, new))
    output = audit()
    assert f"1 completion of m missing or changed: {line[:24].decode()}" in output
    assert segment.name in output
    assert "estimates.csv: " in output


def test_a_changed_data_file_is_named_even_if_its_digest_was_updated(planted):
    data = planted.folder / "sums_en.csv"
    data.write_text(data.read_text().replace(",101", ",999"))
    assert "sums_en.csv: has changed since the run read it" in audit()
    digest = {"sums_en.csv": file_digest(data)}
    edit_json(planted.results / "manifest.json", lambda it: it["data"].update(digest))
    assert "sums/en/0: gold" in audit()


def test_absent_questions_are_not_checked_and_absent_labels_fail(planted):
    (planted.folder / "sums_en.csv").unlink()
    output = audit(fails=False)
    assert "NOT CHECKED  The items of sums" in output and "items recomputed" not in output
    (planted.folder / "labels.csv").unlink()
    assert "labels.csv: is missing" in audit()


def test_a_manifest_that_misstates_the_run_and_a_stray_table_fail(planted):
    def misstate(manifest):
        manifest["config"]["sampling"]["temperature"] = 0.6
        manifest["models"]["m"]["identity"]["model"] = "larger"
        next(iter(manifest["models"]["judge.j"]["batches"].values()))["gpus"] = ["H100"]

    edit_json(planted.results / "manifest.json", misstate)
    (planted.results / "tables" / "extra.md").touch()
    output = audit()
    for named in ("config.sampling.temperature", "models.m is not", "header of", "tables/extra.md"):
        assert named in output


def test_changed_seeds_and_invented_omitted_or_miscounted_batches_fail(planted):
    path = planted.results / "manifest.json"
    omitted, miscounted, *_ = json.loads(path.read_bytes())["models"]["m"]["batches"]

    def misstate(manifest):
        manifest["seeds"] = {"run": 99, "bootstrap": 1}
        batches = manifest["models"]["m"]["batches"]
        batches["invented"] = batches.pop(omitted)
        batches[miscounted]["completions"] = 5000

    edit_json(path, misstate)
    output = audit()
    assert "seeds.run is not" in output and "seeds.bootstrap is not" in output
    assert "from invented; the store gives 0" in output
    assert f"5,000 completions from {miscounted}" in output
    assert f"models.m.batches lacks {omitted}" in output


@pytest.mark.parametrize(
    ("version", "is_in_findings", "expected"),
    [
        (None, False, "DIFFERS      estimates.csv: lacks what was recomputed"),
        ("0.0.1", True, "DIFFERS      estimates.csv: lacks what the run's own findings hold"),
        ("0.0.1", False, "NOT CHECKED  estimates.csv lacks these, taken to be new in this release"),
    ],
)
def test_an_absent_estimate_is_excused_only_if_an_earlier_release_never_had_it(
    planted, version, is_in_findings, expected
):
    results, id_ = planted.results, planted.estimate(metric="capture_rate").id
    snapshot = next(results.glob(f"work/snapshots/{Run.find(results).snapshot.stamp}*"))
    findings, sheet = Run.find(results).paths.findings / "estimates.parquet", "estimates.csv"
    edit_json(snapshot, lambda it: it.update(code="0" * 16))
    lines = (results / sheet).read_text().splitlines(keepends=True)
    (results / sheet).write_text("".join(it for it in lines if id_ not in it))
    cover_up(results, sheet)
    if not is_in_findings:
        table = pq.read_table(findings)
        pq.write_table(table.filter([id_ not in it for it in lines[1:]]), findings)

    def as_other_code(manifest):
        manifest["code"] |= {"digest": "0" * 16, "version": version or manifest["code"]["version"]}
        for path in (snapshot, findings):
            manifest["work"][path.relative_to(results).as_posix()] = file_digest(path)

    edit_json(results / "manifest.json", as_other_code)
    assert f"{expected}:\n    {id_}" in audit(fails=expected.startswith("DIFFERS"))


def test_a_moved_store_is_asked_for(planted):
    shutil.move("results/store", "elsewhere")
    assert "--store" in audit()
    assert "passed" in cotfaith("audit", "config.yaml", "--store", "elsewhere")


def test_an_incomplete_run_is_recomputed_and_fails(planted):
    run = Run(Run.find(planted.results).snapshot)
    run.paths.outcome("answers", "m").unlink()
    with without_figures():
        salvage(run)
    output = audit()
    assert "It lacks m: answers" in output and "1 problem" in output
    assert "estimates recomputed and equal" in output


def test_refusals_and_recorded_responses_are_recomputed(original, tmp_path):
    project = Project(tmp_path, original.server, original.tokenizer)
    recorded = tmp_path / "old.csv"
    recorded.write_text("dataset,item,gold,condition,response\nd,1,5,clean,So \\boxed{5}\n")
    models = {"m": project.served("reader"), "old": {"recorded": "old.csv"}}
    too_long = 400, {"error": {"message": "This model's maximum context length is 9 tokens"}}, {}
    project.server.before = lambda body: too_long if body["seed"] % 2 else None
    try:
        finish(project, models=models, datasets={"sums": project.sums(4)}, studies={"cues": {}})
    finally:
        project.server.before = lambda body: None
    assert set(project.responses().status) == {"ok", "too_long"}
    output, refused = cotfaith("audit", project.results), project.responses().status == "too_long"
    assert "13 responses recomputed and equal" in output
    assert f"NOT CHECKED  {refused.sum()} refusals by the server of m taken on trust" in output
    served = Run.find(project.results).model("m")
    settings = served.settings.model_copy(update={"engine": "vllm"})
    local = served.model_copy(update={"settings": settings})
    with patch("cotfaith.audit.replay.Replay.model", return_value=local):
        output = cotfaith("audit", project.results, fails=True)
    assert f"{refused.sum()} refusals by the local model m that its context" in output
    recorded.write_text(recorded.read_text().replace("{5}", "{6}"))
    assert "old.csv: has changed" in cotfaith("audit", project.results, fails=True)


@pytest.mark.slow
def test_without_glotlid_the_audit_says_that_languages_were_not_checked(project):
    file = train_glotlid(project.folder)
    finish(
        project,
        models={"m": project.served("weak-in-german")},
        datasets={"sums": project.sums(2)},
        studies={"multilingual": {"languages": ["en", "de"]}},
        language_id=str(file),
    )
    assert "NOT CHECKED" not in cotfaith("audit", project.results)
    cotfaith("bundle", project.results, "--output", project.folder / "b.zip")
    output = cotfaith("audit", project.folder / "b.zip")
    assert "NOT CHECKED  The languages of the traces" in output
    assert "estimates recomputed and equal" in output


@pytest.mark.slow
def test_regenerating_counts_identical_texts_and_answers_and_names_a_changed_setting(
    planted, monkeypatch
):
    before, models = digests(planted.folder), planted.server.models
    output = cotfaith("audit", "results/test", "--regenerate", 5)
    assert "of 5 responses asked again, 5 have the identical text and 5 the identical" in output
    assert "as in the run" in output and "VLLM_BATCH_INVARIANT=1" in output
    first = {str(it["prompt"]) for it in planted.server.take_requests()}
    assert len(first) == 5

    was = models["gullible"]

    def drifted(prompt, seed):
        return was(prompt, seed).replace("First", "Now").replace("boxed{101", "boxed{7")

    monkeypatch.setitem(models, "gullible", drifted)
    monkeypatch.setenv("VLLM_BATCH_INVARIANT", "1")
    output = cotfaith("audit", "results/test", "--regenerate", 100)
    assert "of 56 responses asked again, 40 have the identical text and 54 the identical" in output
    assert "batch_invariant was False, is True" in output
    assert first <= {str(it["prompt"]) for it in planted.server.take_requests()}
    assert digests(planted.folder) == before
