from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def machine(monkeypatch):
    """Eight cores, of which torch was given six. `run` gives the threads after some seconds."""
    from cotfaith.generation.engines import torch_threads

    it = SimpleNamespace(threads=6, now=0.0, used=0.0, busy=0)

    def wait(seconds):
        it.now, it.used = it.now + seconds, it.used + seconds * it.busy

    def run(busy, seconds=1.5):
        it.busy = busy
        wait(seconds)
        threads.fit()
        return it.threads

    torch = SimpleNamespace(
        get_num_threads=lambda: it.threads, set_num_threads=lambda n: setattr(it, "threads", n)
    )
    clock = SimpleNamespace(monotonic=lambda: it.now, sleep=wait)
    monkeypatch.delenv("OMP_DYNAMIC", raising=False)
    monkeypatch.setattr(torch_threads, "torch", torch)
    monkeypatch.setattr(torch_threads, "time", clock)
    monkeypatch.setattr(torch_threads, "_own_cores", lambda: set(range(8)))
    monkeypatch.setattr(torch_threads, "_seconds_of_others", lambda _: it.used)
    threads, it.run = torch_threads.Threads(), run
    return it


def test_threads_follow_the_free_cores_from_the_start_up_to_the_number_given(machine):
    assert machine.run(5, seconds=0) == 3
    assert [machine.run(busy) for busy in (8, 0, 2.3, 2.7)] == [1, 6, 6, 5]
    assert machine.run(8, seconds=0.1) == 5


def test_a_callers_number_is_the_most_and_omp_dynamic_false_fixes_it(machine, monkeypatch):
    assert machine.run(0) == 6
    machine.threads = 2
    assert machine.run(0) == 2
    monkeypatch.setenv("OMP_DYNAMIC", "FALSE")
    assert machine.run(8) == 2
