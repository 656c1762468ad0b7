"""Kills at random moments, and many writers, cost no stored completion and move no estimate.

COTFAITH_TEST_KILLS sets the number of kills. Every other one is of the controller alone. With `-s`
each is printed.
"""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import pytest

from cotfaith.generation.engines.connection import Connection
from cotfaith.generation.segments import scan
from tests.support.apis import ChatServer
from tests.support.faults import segments, stored, with_fault
from tests.support.inline import Inline
from tests.support.judges import Confessor, sound_judge
from tests.support.planted import planted
from tests.support.project import Project
from tests.support.reruns import assert_same_results, from_nothing

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("COTFAITH_TEST_KILLS", "3"))
KILLS_IN_A_RUN = 10
FIRST = [
    "items",
    "model m",
    "plan clean",
    "plan cued",
    "queue traces",
    "generate traces",
    "read tr",
]
# These two branches run side by side, so one run is killed in only one of them.
ANSWERS = ["plan truncate", "queue answers", "generate answers", "read answers"]
VERDICTS = ["plan judge", "queue verdicts m", "generate verdicts m", "read verdicts m"]
LAST = ["responses", "statistics", "report"]


@contextmanager
def started(project, *options, env=None):
    """The workflow in a process group of its own, all of which is killed after the block."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = project.command(*options)
    with subprocess.Popen(
        command, cwd=project.folder, env=env, start_new_session=True, **pipes
    ) as process:
        try:
            yield process
        finally:
            if not process.stdout.closed:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.stdout.read()  # it ends when the last of the group has gone


def moment(stage, rng):
    """A fault that tells when to kill, and a delay. If the stage is over, it comes at the end."""
    steps = [stage, "statistics"] if stage not in LAST else LAST[LAST.index(stage) :]
    if stage.startswith("generate"):
        is_torn = rng.random() < 0.5
        return ("torn", steps, rng.randint(1, 8), rng.random() if is_torn else 1), 0
    how = rng.choice(["at_work", "at_work", "before_renaming", "before_exit"])
    return (how, steps), rng.uniform(0, 0.2)


def kill_at(project, fault, delay, is_alone):
    """The step in which the kill came, or None if the run finished first."""
    printed = []
    with started(project, env=with_fault(*fault)) as process:
        for line in process.stdout:
            if line.startswith("PLANTED now"):
                time.sleep(delay)
                if is_alone:
                    process.kill()
                    process.communicate(timeout=60)  # it returns once its jobs have gone too
                return line.removeprefix("PLANTED now").strip()
            printed.append(line)
        assert process.wait() == 0, "".join(printed)[-6000:]
    return None


class Ledger:
    """Checks, after each start of a run, what it asked for and what it left in the store."""

    def __init__(self, project, servers, addresses):
        self.project, self.servers, self.addresses = project, servers, addresses
        self.files, self.held, self.asked = {}, set(), 0

    def check(self):
        bodies = [body for server in self.servers for body in server.take_requests()]
        asked = {self.addresses[json.dumps(body, sort_keys=True)] for body in bodies}
        assert not asked & self.held
        files = {path: path.read_bytes() for path in segments(self.project)}
        assert all(files[path] == earlier for path, earlier in self.files.items())
        assert not any(scan(path)[1] for path in files)
        held = [entry.address for entry in stored(self.project) if entry.load()]
        assert len(held) == len(set(held))
        self.files, self.held, self.asked = files, set(held), self.asked + len(bodies)


@pytest.fixture
def judge():
    with ChatServer({"j": sound_judge}) as api:
        yield api


def test_kills_at_random_moments_lose_nothing(project, server, judge, monkeypatch):
    server.models["confessor"] = planted(Confessor())
    project.config.update(
        models={"m": project.served("confessor", concurrency=4)},
        judges={"j": judge.settings("j") | {"concurrency": 4}},
        datasets={"sums": project.sums(36)},
        sampling={"temperature": 0.6},
        studies={"cues": {}, "truncation": {}},
    )
    addresses, exchange = {}, Connection.exchange

    def noting(self, order, build, send, *rest):
        def sending(body):
            addresses[json.dumps(body, sort_keys=True)] = order.address
            return send(body)

        return exchange(self, order, build, sending, *rest)

    monkeypatch.setattr(Connection, "exchange", noting)
    undisturbed = from_nothing(project)
    server.take_requests(), judge.take_requests()

    rng, kills, branches = random.Random(KILLS), Counter(), itertools.cycle([ANSWERS, VERDICTS])
    while kills.total() < KILLS:
        for folder in ("results", ".snakemake"):
            shutil.rmtree(project.folder / folder, ignore_errors=True)
        ledger = Ledger(project, [server, judge], addresses)
        order = [*FIRST, *next(branches), *LAST]
        weights = [3 if it.startswith("generate") else 1 for it in order]
        stages = rng.choices(order, weights, k=min(KILLS_IN_A_RUN, KILLS - kills.total()))
        for stage in sorted(stages, key=order.index):
            fault, delay = moment(stage, rng)
            step = kill_at(project, fault, delay, is_alone=kills.total() % 2 == 0)
            ledger.check()
            if step is None:
                break
            kills[step.split()[0]] += 1
            torn = sum(not it.endswith(b"\n") for it in ledger.files.values())
            print(f"{step}: {fault[0]}; {len(ledger.held)} stored, {torn} torn files", flush=True)
        project.run()
        ledger.check()
        assert ledger.held == set(addresses.values()) - {""}  # a greeting has no address
        assert_same_results(project, undisturbed)
        assert "Incomplete" not in (project.results / "report.html").read_text()
        print(f"finished: {ledger.asked} requests for {len(addresses)}; kills {dict(kills)}")


def test_eight_runs_write_one_store_at_once_and_each_keeps_to_its_texts(project, server):
    draws, reply = itertools.count(), server.models["gullible"]

    def never_twice_the_same(prompt, seed):
        word = "".join("abcdefghij"[int(it)] for it in str(next(draws)))
        return reply(prompt, seed).replace("whole", word)

    server.models["gullible"] = never_twice_the_same
    project.config.update(
        models={"m": project.served("gullible", concurrency=1)},
        datasets={"sums": project.sums(12)},
        studies={"cues": {"noise_floor": False}},
    )
    undisturbed = from_nothing(project)
    runs = [Project(project.folder / f"run {number}") for number in range(8)]
    for run in runs:
        run.folder.mkdir()
        shutil.copy(project.folder / "sums_en.csv", run.folder)
        run.config = project.config | {"store": str(project.folder / "results" / "store")}
    server.take_requests()
    in_step = threading.Barrier(len(runs))
    server.before = lambda body: in_step.wait(900) and None

    with ExitStack() as stack:
        stack.callback(in_step.abort)
        until = ("--until", "read_traces")
        for process in [stack.enter_context(started(run, *until)) for run in runs]:
            printed = process.communicate(timeout=1200)[0]
            assert process.returncode == 0, printed[-6000:]

    texts = {entry.id: entry.load().text for entry in stored(project)}
    assert len(texts) == len(server.take_requests()) == 8 * 24
    assert len(segments(project)) == 8
    used = []
    for run in runs:
        Inline(run).run()
        assert run.estimates().equals(undisturbed.estimates())
        used += list(run.responses().completion)
    assert sorted(used) == sorted(texts)
    assert not server.requests
