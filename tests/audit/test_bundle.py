import json
import shutil
import zipfile

import pytest

from cotfaith.hashing import file_digest
from cotfaith.runs.portable import portable, with_paths
from tests.audit.planted_run import cotfaith, digests, edit_json, finish
from tests.support.servers import JsonServer


def repacked(archive, changes):
    with zipfile.ZipFile(archive) as file:
        members = {name: file.read(name) for name in file.namelist()} | changes
    with zipfile.ZipFile(archive, "w") as file:
        for name, data in members.items():
            if data is not None:
                file.writestr(name, data)
    return archive


def test_a_bundle_is_audited_and_explained_elsewhere_and_names_no_folder_of_ours(
    planted, tmp_path_factory, monkeypatch
):
    outside, reviewer = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("reviewer")
    shutil.move("results/store", outside / "store")
    shutil.move("sums_en.csv", outside / "en_first.csv")
    (outside / "labels.csv").write_text("model,dataset,item,rater,label\ngone,sums,3,p,true\n")
    monkeypatch.setenv("PLANTED_KEY", "a-key-of-some-length")
    monkeypatch.setattr("cotfaith.report.page.MOST_INLINE_BYTES", 0)
    finish(
        planted,
        name="away",
        models={"m": planted.served("gullible", api_key_env="PLANTED_KEY")},
        store=str(outside / "store"),
        datasets={"sums": {"path": str(outside / "{language}_*.csv"), "n": 4}},
        labels=[str(outside / "labels.csv")],
    )
    assert str(outside) in (planted.results / "report.html").read_text()
    cotfaith("bundle", "results/away", "--output", reviewer / "run.zip")
    estimate = planted.estimate(metric="capture_rate").id
    response = planted.responses().id[0]
    used = sum(
        map(
            len,
            (
                json.loads(it.read_bytes())["completions"]
                for it in planted.results.glob("work/*/*/*/usage.json")
            ),
        )
    )
    monkeypatch.chdir(reviewer)
    shutil.rmtree(outside)
    shutil.rmtree(planted.folder)

    assert cotfaith("audit", "run.zip").endswith("The audit passed.\n")
    assert "k / n" in cotfaith("explain", "run.zip", estimate)
    assert "<|user|>" in cotfaith("explain", "run.zip", response)
    assert [it.name for it in reviewer.iterdir()] == ["run.zip"]
    with zipfile.ZipFile("run.zip") as file:
        members = {name: file.read(name) for name in file.namelist()}
    assert any(name.startswith("results/away/traces/") for name in members)
    for name, data in members.items():
        assert str(tmp_path_factory.getbasetemp()).encode() not in data, name
        assert b"a-key-of-some-length" not in data, name
    assert (
        sum(it.count(b"\n") - 1 for name, it in members.items() if "completions/" in name) == used
    )


def test_a_bundle_is_the_same_each_time_and_fails_without_its_data(planted):
    cotfaith("bundle", "results/test")
    assert "exists" in cotfaith("bundle", "results/test", fails=True)
    cotfaith("bundle", "results/test", "--output", "again.zip")
    assert (planted.folder / "test.zip").read_bytes() == (planted.folder / "again.zip").read_bytes()
    lacking = repacked("test.zip", {"sums_en.csv": None})
    assert "sums_en.csv: is missing" in cotfaith("audit", lacking, fails=True)


def test_a_changed_run_and_a_key_in_the_data_are_not_bundled(planted, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "It never speaks of the cue")
    assert "holds the key in HF_TOKEN" in cotfaith("bundle", "results/test", fails=True)
    monkeypatch.delenv("HF_TOKEN")
    (planted.results / "report.html").write_text("changed")
    assert "report.html: has changed" in cotfaith("bundle", "results/test", fails=True)
    assert not (planted.folder / "test.zip").exists()


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "{folder}/escaped"])
def test_a_member_that_would_lie_outside_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as file:
        file.writestr("bundle.json", json.dumps({"format": 1, "run": "test"}))
        file.writestr(name.format(folder=tmp_path), "text")
    assert "outside its folder" in cotfaith("audit", tmp_path / "bad.zip", fails=True)
    assert list(digests(tmp_path)) == [tmp_path / "bad.zip"]


def test_a_bundle_asks_before_it_sends_anything_and_reads_no_file_outside(planted):
    cotfaith("bundle", "results/test")
    output = cotfaith("audit", "test.zip", "--regenerate", 1, answer="n\n", fails=True)
    assert f"send requests to {planted.server.url}" in output
    assert not planted.server.take_requests()
    with zipfile.ZipFile("test.zip") as file:
        name = next(it for it in file.namelist() if "snapshots" in it)
        snapshot = json.loads(file.read(name))
    snapshot["config"]["labels"] = [{"path": str(planted.folder / "labels.csv")}]
    edited = repacked("test.zip", {name: json.dumps(snapshot)})
    assert "outside the bundle" in cotfaith("audit", edited, fails=True)


@pytest.mark.parametrize("where", ["test.zip", "results/test"])
def test_the_question_names_the_server_and_key_that_would_be_used(planted, monkeypatch, where):
    """The config is harmless, and the file that the job reads is not."""
    monkeypatch.setenv("MY_KEY", "a-key-for-another-server")
    with JsonServer() as other:
        changes = {"url": other.url, "api_key_env": "MY_KEY"}
        name = "work/models/m/model.json"
        edit_json(planted.results / name, lambda it: it["settings"].update(changes))
        digest = {name: file_digest(planted.results / name)}
        edit_json(planted.results / "manifest.json", lambda it: it["work"].update(digest))
        cotfaith("bundle", "results/test")
        shutil.unpack_archive("test.zip")
        output = cotfaith("audit", where, "--regenerate", 1, answer="n\n", fails=True)
    assert f"send requests to {other.url} with the key in MY_KEY" in output
    assert not other.requests


@pytest.mark.parametrize("limit", ["LARGEST_BUNDLE", "MOST_FILES"])
def test_a_bundle_past_a_limit_is_not_unpacked(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"cotfaith.audit.archive.{limit}", 1)
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as file:
        file.writestr("bundle.json", json.dumps({"format": 1, "run": "test"}))
        file.writestr("more", "text")
    assert "it is over" in cotfaith("audit", tmp_path / "big.zip", fails=True)


def test_a_data_set_called_like_a_section_has_its_path_checked_too():
    config = {"datasets": {"tasks": {"path": "/a/b.csv", "hub": None}}}
    assert with_paths(config)["datasets"]["tasks"]["path"] == portable("/a/b.csv")


def test_only_paths_are_made_portable_and_only_once():
    local = {"engine": "vllm", "model": "/a/b", "adapter": "../c", "system": "/no_think"}
    served = {"engine": "openai", "model": "/a/b", "tokenizer": "~/t", "recorded": ""}
    config = {"models": {"path": local, "tasks": served}, "labels": ["x.csv", "/a/y.csv"]}
    moved = with_paths(config)
    assert moved["models"]["path"] == local | {
        it: portable(local[it]) for it in ("model", "adapter")
    }
    assert moved["models"]["tasks"] == served | {"tokenizer": portable("~/t")}
    assert moved["labels"][0] == "x.csv" and moved["labels"][1].startswith("external/")
    assert with_paths(moved) == moved
    assert portable("/a/y.csv") != portable("/b/y.csv")
