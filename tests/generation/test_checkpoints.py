import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from cotfaith.errors import UserError
from cotfaith.generation.checkpoints import check_unchanged, fetch_weights, locate
from cotfaith.generation.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def checkpoint(folder, weights=b"one"):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_bytes(weights)
    return str(folder)


def test_a_folder_is_known_by_its_weights_wherever_it_lies(tmp_path, store):
    first = locate(store, checkpoint(tmp_path / "a"))
    moved = shutil.copytree(tmp_path / "a", tmp_path / "b")
    (moved / "optimizer.pt").write_text("a trainer's state")
    assert locate(store, str(moved)).identity == first.identity
    assert locate(store, checkpoint(moved, b"other")).identity != first.identity


def test_two_folders_with_equal_sizes_and_times_are_told_apart(tmp_path, store, monkeypatch):
    folders = checkpoint(tmp_path / "a", b"one"), checkpoint(tmp_path / "b", b"two")
    one_second, real = (tmp_path / "a/config.json").stat(), Path.stat
    monkeypatch.setattr(
        Path,
        "stat",
        lambda path, **it: one_second if str(path.parent) in folders else real(path, **it),
    )
    assert len({locate(store, folder).identity for folder in folders}) == 2


def test_a_job_accepts_a_touched_folder_but_no_changed_or_missing_one(tmp_path, store):
    model = SimpleNamespace(weights=locate(store, checkpoint(tmp_path / "a")), adapter=None)
    os.utime(tmp_path / "a/model.safetensors", (0, 0))
    check_unchanged(model)
    checkpoint(tmp_path / "a", b"other")
    with pytest.raises(UserError, match="has changed"):
        check_unchanged(model)
    shutil.rmtree(tmp_path / "a")
    with pytest.raises(UserError, match="is missing"):
        check_unchanged(model)


def test_a_folder_without_weights_is_refused(tmp_path, store):
    Path(checkpoint(tmp_path / "a"), "model.safetensors").unlink()
    with pytest.raises(UserError, match="holds no weights"):
        fetch_weights(locate(store, str(tmp_path / "a")))


def test_offline_a_new_store_takes_the_commit_that_the_cache_has_for_the_revision(
    tmp_path, store, monkeypatch
):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    repository, early, late = tmp_path / "hub/models--org--m", "a" * 40, "b" * 40
    with pytest.raises(UserError, match=r"does not have org/m at 'main'.*that variable$"):
        locate(store, "org/m")
    for name in ("snapshots", "refs"):
        (repository / name).mkdir(parents=True)
    checkpoint(repository / "snapshots" / early)
    (repository / "refs/step-1").write_text(early)
    with pytest.raises(UserError, match=f"as 'revision': {early}"):
        locate(store, "org/m")
    checkpoint(repository / "snapshots" / late)
    (repository / "refs/main").write_text(late)
    assert locate(store, "org/m", "step-1").version == early
    found = locate(store, "org/m")
    fetch_weights(found)
    assert found.version == late
