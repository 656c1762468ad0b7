import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from cotfaith.cluster.environment import apart_from_other_jobs
from cotfaith.generation.engines import vllm_cache

GRAPH = "torch_compile_cache/abc/model"


@pytest.fixture(autouse=True)
def archives(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in ("VLLM_CACHE_ROOT", "TRITON_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cotfaith" / "compiled"


@contextmanager
def start(key="key"):
    with apart_from_other_jobs(), vllm_cache.warm_start(key):
        yield Path(os.environ["VLLM_CACHE_ROOT"])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def compile_once(key="key", text="graph"):
    with start(key) as root:
        write(root / GRAPH, text)


def found(key="key"):
    with start(key) as root:
        return {str(it.relative_to(root)): it.read_text() for it in root.rglob("*") if it.is_file()}


def test_a_later_job_finds_what_was_compiled_but_not_what_describes_a_node(archives):
    with start() as root:
        write(root / GRAPH, "graph")
        write(root / "gpu_p2p_access_cache_for_0,1.json", "{}")
        assert not archives.exists()
    [archive] = archives.iterdir()
    inode = archive.stat().st_ino
    assert found() == {GRAPH: "graph"}
    assert archive.stat().st_ino == inode, "a start that compiles nothing writes nothing"
    assert found("another model") == {}


def test_what_a_job_writes_after_its_start_or_before_it_is_stopped_reaches_no_other():
    compile_once()
    with apart_from_other_jobs():
        with vllm_cache.warm_start("key"):
            root = Path(os.environ["VLLM_CACHE_ROOT"])
        write(root / GRAPH, "gra")
    with pytest.raises(SystemExit), start() as root:
        write(root / GRAPH, "gra")
        raise SystemExit
    assert found() == {GRAPH: "graph"}


def test_after_a_start_that_failed_the_next_is_cold():
    compile_once()
    with pytest.raises(RuntimeError), start():
        raise RuntimeError
    assert found() == {}


@pytest.mark.parametrize("damage", [lambda it: it[:-30], lambda it: it[:95] + b"?!" + it[97:]])
def test_a_damaged_archive_is_passed_over_and_replaced(archives, damage):
    compile_once(text=str(list(range(100))))
    archive = archives / "key.zip"
    archive.write_bytes(damage(archive.read_bytes()))
    assert found() == {}
    compile_once()
    assert found() == {GRAPH: "graph"}


def test_a_triton_kernel_is_found_in_the_later_jobs_own_folder():
    with start():
        kernel = Path(os.environ["TRITON_CACHE_DIR"], "hash", "add.cubin")
        write(kernel, "code")
        listing = {"child_paths": {"add.cubin": str(kernel)}}
        write(kernel.with_name("__grp__add.json"), json.dumps(listing))
    with start():
        listing = Path(os.environ["TRITON_CACHE_DIR"], "hash", "__grp__add.json").read_text()
        assert Path(json.loads(listing)["child_paths"]["add.cubin"]).read_text() == "code"


def test_the_archives_that_were_used_last_are_kept(archives, monkeypatch):
    for age, key in enumerate(("unused", "used")):
        compile_once(key)
        os.utime(archives / f"{key}.zip", (100 - age, 100 - age))
    monkeypatch.setattr(vllm_cache, "_MOST_BYTES", 2.5 * (archives / "used.zip").stat().st_size)
    assert found("used")
    compile_once("new")
    assert {it.stem for it in archives.iterdir()} == {"used", "new"}


def test_a_job_goes_on_where_the_archive_cannot_be_written(archives):
    write(archives, "a file in the way")
    compile_once()
    assert found() == {}
