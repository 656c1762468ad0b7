"""A forked step is to its job what a process of its own would be."""

import os
import signal
import subprocess
import sys
import time

import pytest

from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.wiring.starting import Starter

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its steps")

PLUGIN = """
import atexit, os, sys, time
if "STEP_NOTE" in os.environ:
    note = open(os.environ["STEP_NOTE"], "w")
    print(os.getpid(), os.getppid(), file=note, flush=True)
    atexit.register(print, "and left in order", file=note, flush=True)
    time.sleep(int(os.environ.get("STEP_WAITS", "0")))
"""


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starting")
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "sums.csv").write_text("question,answer\nWhat is 1 + 1?,2\n")
    (folder / "config.yaml").write_text(
        "name: test\nplugins: [mine.py]\ndatasets: {sums: {path: sums.csv}}\n"
        "models: {m: {model: m, engine: anthropic}}\nstudies: {necessity: {}}\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        snapshot = Snapshot.take([folder / "config.yaml"])
        snapshot.save()
        starter = Starter(Run(snapshot), is_controller=True, in_conda=False)
        starter.start(due=())
        yield starter
        starter.stop()


def job(starter, note, step="items sums", **variables):
    """Its process, and once the step has begun the numbers of the step and of its parent."""
    command = f"exec env {starter.command(is_light=True)} step.log {step}"
    environment = os.environ | {"STEP_NOTE": str(note), **variables}
    process = subprocess.Popen(["bash", "-c", command], env=environment, stderr=subprocess.PIPE)
    while process.poll() is None and not (note.exists() and note.read_text()):
        time.sleep(0.01)
    return process, *map(int, note.read_text().split()[:2])


def test_steps_are_forked_from_one_server_with_their_jobs_surroundings(starter, tmp_path):
    good, _, server = job(starter, tmp_path / "good")
    bad, _, same = job(starter, tmp_path / "bad", "read traces m")
    assert server == same != os.getpid()
    assert (good.communicate()[1].count(b"Error"), good.returncode) == (0, 0)
    assert (bad.communicate()[1].count(b"Error"), bad.returncode) == (1, 1)
    assert (tmp_path / "good").read_text().endswith("and left in order\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_step_stops_with_its_job(starter, tmp_path, number):
    process, _, _ = job(starter, tmp_path / "note", STEP_WAITS="60")
    process.send_signal(number)
    assert process.communicate(timeout=30)[1].startswith(b"Error: ")
    assert process.returncode
    assert (tmp_path / "note").read_text().endswith("and left in order\n")


def test_a_job_fails_if_its_step_is_killed(starter, tmp_path):
    process, step, _ = job(starter, tmp_path / "note", STEP_WAITS="60")
    os.kill(step, signal.SIGKILL)
    assert process.communicate(timeout=30)[1] == b"Error: the step 'items sums' was killed.\n"
    assert process.returncode == 137


def test_with_no_server_the_job_takes_the_step_itself(starter, tmp_path):
    starter.stop()
    process, step, _ = job(starter, tmp_path / "note")
    process.communicate()
    assert (step, process.returncode) == (process.pid, 0)
