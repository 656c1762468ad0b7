import os
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

from cotfaith import parallel, record_files
from cotfaith.errors import UserError
from cotfaith.parallel import in_parallel
from cotfaith.report import traces
from cotfaith.runs import work
from cotfaith.steps import estimation
from tests.report.made_up import estimate, report, response
from tests.support.planted import Reader, planted

WAITS = """
import os, time
from cotfaith.parallel import in_parallel
list(in_parallel(lambda it: os.write(1, b"%d\\n" % os.getpid()) and time.sleep(60), range(2)))
"""


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


def test_results_come_in_order_from_workers_that_are_gone_afterwards():
    found = list(in_parallel(lambda it: (it, os.getpid()), range(100)))
    workers = {pid for _, pid in found}
    assert [it for it, _ in found] == list(range(100))
    assert len(workers) == 3
    assert not any(map(psutil.pid_exists, workers))


def test_little_work_or_one_core_starts_no_worker(monkeypatch):
    assert set(in_parallel(lambda _: os.getpid(), range(9), pays=False)) == {os.getpid()}
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert set(in_parallel(lambda _: os.getpid(), range(9))) == {os.getpid()}


def test_the_first_error_comes_with_its_frames_and_waits_for_no_other_task():
    def fails(number):
        time.sleep(60 * (number == 2))
        raise KeyError(number)

    started = time.monotonic()
    with pytest.raises(KeyError, match="0") as caught:
        list(in_parallel(fails, range(3)))
    assert caught.traceback[-1].name == "fails"
    assert time.monotonic() - started < 30


def test_a_killed_worker_is_an_error():
    parent = os.getpid()
    with pytest.raises(UserError, match="was killed"):
        list(in_parallel(lambda _: os.getpid() == parent or signal.raise_signal(9), range(4)))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent(ending):
    with subprocess.Popen([sys.executable, "-c", WAITS], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() != parent.stdout.readline()
        parent.send_signal(ending)
        # The pipe ends only when the workers have let go of it too.
        assert parent.communicate(timeout=30)[0] == b""


def test_a_run_gives_the_same_on_one_core_and_on_three(project, monkeypatch):
    monkeypatch.setattr(record_files, "_BATCH", 7)
    monkeypatch.setattr(work, "WORTH_WORKERS", 0)
    monkeypatch.setattr(estimation, "_WORTH_WORKERS", 0)
    started, start = [], parallel._start
    monkeypatch.setattr(parallel, "_start", lambda *it: started.append(1) or start(*it))
    project.server.models["reader"] = planted(Reader())
    found = []
    for cores in "31":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        project.compute(
            name=f"on{cores}",
            models={"reader": project.served("reader")},
            datasets={"sums": project.sums(10)},
            studies={"truncation": {}, "injection": {}},
        )
        files = sorted([*project.results.glob("*.csv"), *project.results.rglob("usage.json")])
        found.append((project.responses(), [it.read_text() for it in files]))
    assert started
    assert len(found[0][1]) == 4
    assert found[0][1] == found[1][1]
    pd.testing.assert_frame_equal(found[0][0], found[1][0])


def test_a_report_is_the_same_on_one_core_and_on_three(tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "_PIECE_CHARACTERS", 100)
    monkeypatch.setattr("cotfaith.report.page.write_figures", lambda *_: None)
    started, start = [], parallel._start
    monkeypatch.setattr(parallel, "_start", lambda *it: started.append(1) or start(*it))
    responses = [response(item, trace=f"Step {item}. " * 20) for item in range(12)]
    pages = []
    for cores in "31":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        shown = [estimate("necessity", "accuracy", 0.5, responses, condition="clean")]
        pages.append(report(tmp_path, responses, shown).read_text())
    assert len(started) == 3
    assert pages[0].count('pieces["') > len(responses)
    assert pages[0] == pages[1]
