"""The stand-in has what the watch needs of vLLM's SyncMPClient."""

import queue
from types import SimpleNamespace

import pytest

from cotfaith.errors import UserError
from cotfaith.generation.engines import vllm_watch
from cotfaith.runs.attempts import cause_of


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(vllm_watch, "_LOOK_SECONDS", 0.01)
    resources = SimpleNamespace(engine_dead=False)
    return SimpleNamespace(outputs_queue=queue.Queue(), resources=resources)


def test_a_killed_core_ends_the_wait_and_counts_as_killed(client, tmp_path):
    with pytest.raises(UserError, match="died") as failure, vllm_watch.watching_core(client):
        client.resources.engine_dead = True
        raise client.outputs_queue.get(timeout=60)
    assert isinstance(failure.value.__context__, RuntimeError)
    assert cause_of(failure.value, tmp_path / "no.log") == "killed"


def test_an_error_beside_a_living_core_stays_what_it_is(client):
    with pytest.raises(KeyError), vllm_watch.watching_core(client):
        raise KeyError
