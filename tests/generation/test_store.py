"""The store survives anything, and its addresses never move."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from cotfaith.errors import UserError
from cotfaith.generation import segments
from cotfaith.generation.models import Identity
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.store import Store, address_of
from cotfaith.records import Completion, Decoding

MODEL = Identity(engine="vllm", model="org/model@" + "0" * 40, dtype="bfloat16")
TEXTS = ["plain", "two\nlines\r\u2028 and \x00", "১৮ 三 🙂"]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def completion(text):
    return Completion(text, "stop", 3, 2, 10, tokens=(7, 200_000))


def write(store, texts=TEXTS):
    with closing(store.writer(MODEL, {"run": "test"})) as writer:
        return [writer.append(f"a{i}", completion(text)) for i, text in enumerate(texts)]


def texts_in(store):
    return [entry.load().text for entries in store.index(MODEL).values() for entry in entries]


def test_a_completion_comes_back_as_it_was_written(store):
    for entry, text in zip(write(store), TEXTS, strict=True):
        assert store.index(MODEL)[entry.address] == [entry]
        assert entry.load() == replace(completion(text), id=entry.id)


def test_a_job_with_nothing_to_store_leaves_no_file(store):
    write(store, [])
    assert not store.root.exists()


def test_a_file_torn_at_any_byte_gives_exactly_its_whole_records(store, caplog):
    entries = write(store)
    path = entries[0].segment
    for size in reversed(range(path.stat().st_size + 1)):
        os.truncate(path, size)
        assert texts_in(store) == TEXTS[: sum(it.offset + it.size <= size for it in entries)]
    assert not caplog.text


def test_a_record_damaged_at_any_byte_is_reported_and_the_others_are_read(store, caplog):
    middle = write(store)[1]
    sound = middle.segment.read_bytes()
    for at in range(middle.offset, middle.offset + middle.size - 1):
        middle.segment.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        assert texts_in(store) == [TEXTS[0], TEXTS[2]]
    assert f"{middle.segment}: damaged at line 3, now set aside" in caplog.text


def test_damage_under_a_live_writer_is_set_aside_once_and_costs_only_its_line(store, caplog):
    with closing(store.writer(MODEL, {})) as writer:
        first, second = (writer.append(it, completion(it)) for it in ("first", "second"))
        with writer.path.open("r+b") as file:
            file.seek(first.offset + 50)
            file.write(b"DAMAGE")
        assert texts_in(store) == ["second"]
        third = writer.append("third", completion("third"))
    assert texts_in(store) == [second.load().text, third.load().text] == ["second", "third"]
    [aside] = store.lines_set_aside()
    assert aside.read_bytes() == writer.path.read_bytes()[first.offset :][: first.size]
    assert caplog.text.count("damaged at line 2") == 1
    with pytest.raises(UserError, match="damaged or removed while in use"):
        first.load()


def test_a_newer_format_is_refused(store, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(segments, "FORMAT", 2)
        write(store)
    with pytest.raises(UserError, match="Upgrade cotfaith"):
        store.index(MODEL)


def test_records_are_synced_on_a_timer(store, monkeypatch):
    synced = threading.Event()
    assert segments.SYNC_SECONDS <= 30
    monkeypatch.setattr(segments, "SYNC_SECONDS", 0.01)
    with closing(store.writer(MODEL, {})) as writer:

        def note(descriptor):
            if os.path.samestat(os.fstat(descriptor), writer.path.stat()):
                synced.set()

        monkeypatch.setattr(os, "fsync", note)
        writer.append("a", completion("kept"))
        assert synced.wait(10)
        assert texts_in(store) == ["kept"]


def test_a_full_disk_is_explained_and_spoils_nothing(store, monkeypatch):
    real_write = os.write

    def fill_up(descriptor, data):
        real_write(descriptor, data[:30])
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(store.writer(MODEL, {})) as writer, monkeypatch.context() as full:
        writer.append("a", completion("kept"))
        full.setattr(os, "write", fill_up)
        with pytest.raises(UserError, match=r"No space left.*'store'"):
            writer.append("b", completion("lost"))
    assert texts_in(store) == ["kept"]


PRELUDE = f"""
import os, pathlib, signal, sys
from cotfaith.generation.store import Identity, Store
from cotfaith.records import Completion
store, model = Store(pathlib.Path(sys.argv[1])), Identity(**{MODEL.model_dump()})
"""
MANY_WRITERS = """
start, go = os.pipe()
for number in range(12):
    if os.fork() == 0:
        os.close(go)
        os.read(start, 1)
        pinned = store.pin("model", "m", lambda: str(number))
        writer = store.writer(model, {})
        for i in range(50):
            writer.append(f"a{i}", Completion(f"{pinned} {number} " + "x" * 9000, "stop", 1, 1, 1))
        os.kill(os.getpid(), signal.SIGKILL)
os.close(go)
for number in range(12):
    os.wait()
"""
TERMINATED = """
import time, types
from cotfaith.generation import job
from cotfaith.generation.desk import Pending
from cotfaith.generation.orders import Order
from cotfaith.records import Decoding
from cotfaith.steps import main

order = Order("a", None, Decoding(), 0, 1)
def generate(orders):
    yield order, Completion("kept", "stop", 1, 1, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(60)
def settle(piece):
    raise Pending(order)
class Idle:
    def __getattr__(self, name):
        return lambda *arguments: [order]

writer, real_sync = store.writer(model, {}), os.fsync
def sync(descriptor):
    if os.path.samestat(os.fstat(descriptor), writer.path.stat()):
        os.kill(os.getpid(), signal.SIGTERM)
        real_sync(descriptor)
        print("synced")
os.fsync = sync
job.open_engine = lambda *arguments: types.SimpleNamespace(generate=generate)
signal.signal(signal.SIGTERM, main._terminate)
job.run_job([1], settle, Idle(), writer, Idle())
"""


def python(code, store):
    command = [sys.executable, "-c", PRELUDE + code, store.root]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_many_killed_writers_lose_nothing_and_agree_on_one_pin(store):
    assert python(MANY_WRITERS, store).returncode == 0
    pins, writers, _ = zip(*map(str.split, texts_in(store)), strict=True)
    assert sorted(map(int, writers)) == sorted(list(range(12)) * 50)
    assert set(pins) == {store.pinned("model", "m")}
    assert sum(path.is_file() for path in store.root.rglob("*")) == 12 + 1


def test_sigterm_syncs_the_store_also_when_it_comes_twice(store):
    done = python(TERMINATED, store)
    assert (done.returncode, done.stdout) == (128 + signal.SIGTERM, "synced\n"), done.stderr
    assert texts_in(store) == ["kept"]


def test_a_pin_keeps_its_first_value_and_asks_no_more(store):
    assert store.pin("model", "m@main", lambda: "first") == "first"
    assert store.pin("model", "m@main", lambda: pytest.fail("asked again")) == "first"
    assert store.pin("dataset", "m@main", lambda: "other") == "other"


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "damaged"), ("[]", "damaged"), (json.dumps({"format": 2, "value": "x"}), "Upgrade")],
)
def test_a_pin_that_cannot_be_trusted_is_refused(store, text, message):
    store.pin("model", "m", lambda: "first")
    next(store.root.glob("pins/*")).write_text(text)
    with pytest.raises(UserError, match=message):
        store.pin("model", "m", lambda: "second")


def test_three_adapters_on_one_base_share_nothing(store):
    write(store)
    tuned = [MODEL.model_copy(update={"adapter": f"folder@{i}"}) for i in range(3)]
    assert len({store.folder(model) for model in (MODEL, *tuned)}) == 4
    assert not any(store.index(model) for model in tuned)


def test_addresses_never_move():
    """If this fails, every user would pay for their completions again."""
    prompt = Prompt("<|user|>২+২?<|assistant|>", "<think>\nSo", " 4")
    sampled = Decoding(0.6, 0.95, 20, ("\n\n",), True, '{"type": "object"}')
    served = Identity(engine="anthropic", model="m", revision="r", engine_args={"top_p": None})
    assert [
        MODEL.key,
        served.key,
        address_of(MODEL.key, prompt, Decoding(), 1),
        address_of(MODEL.key, prompt, sampled, 1),
        address_of(MODEL.key, replace(prompt, literals=((8, 11),)), Decoding(), 1),
        address_of(served.key, Prompt('[["user", "২+২?"]]'), Decoding(), 1, budget=100),
    ] == [
        "537de5e04585fecead22cfae",
        "1adc9b19b7d7dbbfd07758c8",
        "ca31b16c34702a08e5baee1ed6262fa2",
        "72fde78277bdcd59f62323cccb3db618",
        "93eb62157970c2670edfe1cb5353b055",
        "23d20d1fbfb195b3d1df1bd564ad23db",
    ]


def test_a_record_of_format_1_is_read_for_ever(store):
    store.folder(MODEL).mkdir(parents=True)
    line = (
        'a28942a4c147873d1e71506b a0 {"text":"三","finish":"stop","prompt_tokens":3,"compl'
        'etion_tokens":2,"budget":10,"continues":"","tokens":"eJxjZ2BgcOBlZgAAAW0AWA=="}\n'
    )
    (store.folder(MODEL) / "old.completions").write_text(line, encoding="utf-8")
    (entry,) = store.index(MODEL)["a0"]
    assert entry.load() == replace(completion("三"), id=entry.id)
