import shutil
from pathlib import Path

import pytest

from cotfaith.commands import store as store_commands
from cotfaith.generation import upkeep
from cotfaith.generation.claims import Claimant, read_claims
from cotfaith.generation.models import Identity
from cotfaith.generation.store import Store
from cotfaith.records import Completion
from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import cotfaith, finish

MODEL = Identity(engine="openai", model="lonely")
COMPLETION = Completion("text", "stop", 1, 1, 9)


def files(folder):
    return set(folder.glob("completions/*/*"))


@pytest.fixture
def store(tmp_path):
    """With one file, which the one run that is known to it does not use."""
    store = Store(tmp_path / "store")
    writer = store.writer(MODEL, {})
    writer.append("address", COMPLETION)
    writer.close()
    run = Claimant(store, tmp_path / "first" / "run")
    run.begin(MODEL.key)
    run.finish([])
    return store


def prune(store, *options, **how):
    return cotfaith("store", "prune", "--store", store.root, *options, **how)


def test_prune_asks_and_deletes_only_what_the_last_configs_do_not_use(planted):
    folder = planted.folder / "results" / "store"
    kept = files(folder)
    finish(
        planted,
        name="two",
        models={"r": planted.served("reader")},
        judges={},
        labels=[],
        studies={"cues": {}},
    )
    (unused,) = files(folder) - kept
    assert "Nothing to prune" in cotfaith("store", "prune")
    finish(planted, models={"m": planted.served("gullible")})
    assert "reader (openai, as r)" in cotfaith("store")
    assert "Nothing was deleted" in cotfaith("store", "prune", answer="n\n")
    cotfaith("store", "prune", answer="", fails=True)
    assert unused.exists()
    assert "Deleted 1 file" in cotfaith("store", "prune", answer="y\n")
    assert files(folder) == kept
    assert "is sound" in cotfaith("store", "check")


def test_a_renamed_run_keeps_its_completions(planted):
    before = files(Path("results/store"))
    shutil.move("results/test", "results/kept")
    (claim,) = read_claims(Store(Path("results/store")))
    assert "Deleted 0 files" in cotfaith("store", "prune", "--yes", "--forget", claim.folder.name)
    assert files(Path("results/store")) == before


def test_a_run_that_cannot_be_seen_keeps_its_files_until_it_is_forgotten(store, tmp_path):
    (file,) = files(store.root)
    far = Claimant(store, tmp_path / "far" / "run")
    far.finish([f"{MODEL.key}/{file.name}"])
    (claim,) = (it for it in read_claims(store) if it.uses)
    assert "still exists" in prune(store, "--yes", "--forget", claim.folder.name, fails=True)
    shutil.rmtree(tmp_path / "far")
    # Another machine's run at the same path must not take its place.
    far.begin("other")
    far.finish([])
    assert claim.folder.name in prune(store, "--yes") and file.exists()
    assert "Deleted 1 file" in prune(store, "--yes", "--forget", claim.folder.name)


def test_a_run_that_has_not_finished_keeps_all_of_its_models_files(project):
    models = {"m": project.served("reader")}
    project.compute(models=models, datasets={"sums": project.sums(1)}, studies={"cues": {}})
    store = Store(project.folder / "results" / "store")
    assert files(store.root) and "Nothing to prune" in prune(store, "--yes")
    assert "running, or stopped early" in cotfaith("store", "--store", store.root)


def test_a_run_that_begins_while_the_user_is_asked_keeps_its_files(store, tmp_path):
    def ask(plan):
        Claimant(store, tmp_path / "late").begin(MODEL.key)
        return True

    assert "Deleted 0 files" in store_commands.prune(store, (), ask)
    assert len(store.index(MODEL)) == 1


def test_a_claim_made_at_the_last_moment_puts_the_file_back(store, tmp_path, monkeypatch):
    looks = iter([set(), {MODEL.key}])
    monkeypatch.setattr(upkeep, "claimed", lambda store: next(looks))
    assert upkeep.delete_unclaimed(store, upkeep.segments_of(store)) == []
    assert len(store.index(MODEL)) == 1


def test_a_file_that_is_still_growing_stays(store):
    writer = store.writer(MODEL, {})
    writer.append("first", COMPLETION)
    store_commands.prune(store, (), lambda plan: bool(writer.append("second", COMPLETION)))
    writer.close()
    assert set(store.index(MODEL)) == {"first", "second"}


def test_nothing_is_pruned_when_the_claims_are_damaged_or_absent(store):
    next(store.root.glob("runs/*/*.json")).write_text("{")
    assert "is not known" in prune(store, "--yes", fails=True)
    shutil.rmtree(store.root / "runs")
    assert "nothing is pruned" in prune(store, "--yes", fails=True)
    assert files(store.root)


def test_check_names_a_damaged_line_and_a_missing_file_but_not_a_torn_tail(planted):
    first, second, *_ = sorted(files(Path("results/store")))
    first.write_bytes(first.read_bytes() + b"half a li")
    assert "is sound" in cotfaith("store", "check")
    first.write_bytes(first.read_bytes().replace(b'"finish"', b'"Finish"', 1))
    second.unlink()
    output = cotfaith("store", "check", fails=True)
    assert f"{first}: damaged at line 2" in output and f"{second}: missing" in output


def test_a_pin_moves_when_asked_and_only_then_changes_a_stamp(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    models = {"a": {"model": "org/a"}, "b": {"model": "org/b"}}
    config = project.write_config(models=models, datasets={"gsm8k": {}}, studies={"cues": {}})

    def stamps():
        snapshot = Snapshot.take([config])
        return snapshot.model_stamp("a"), snapshot.model_stamp("b"), snapshot.dataset_stamp("gsm8k")

    store, before = Store(Path("results/store")), stamps()
    store.pin("model", "org/a@main", lambda: "old")
    store.pin("dataset", "openai/gsm8k@main", lambda: "old")
    monkeypatch.setattr(store_commands, "newest_commit", lambda kind, name, branch: f"new-{kind}")
    assert "Did you mean 'org/a'" in cotfaith("store", "update", "org/aa", fails=True)
    assert "old becomes new-model" in cotfaith("store", "update", "org/a", answer="n\n")
    assert store.pinned("model", "org/a@main") == "old" and stamps() == before
    cotfaith("store", "update", "org/a", "--yes")
    assert store.pinned("model", "org/a@main") == "new-model"
    assert [a == b for a, b in zip(stamps(), before, strict=True)] == [False, True, True]
    assert "newest commit" in cotfaith("store", "update", "org/a")
    cotfaith("store", "update", "openai/gsm8k", "--yes")
    assert stamps()[2] != before[2]
