"""A lock is removed only if its owner is known to be dead."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cotfaith.runs.controller import Controller
from cotfaith.runs.paths import Paths
from cotfaith.runs.processes import Process
from tests.support.inline import Inline

OWN = "from cotfaith.runs.processes import Process; print(Process.own().word, flush=True); input()"
needs_proc = pytest.mark.skipif(not Process.own().birth, reason="this system has no /proc")


@pytest.fixture
def child():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWN], **pipes) as process:
        process.named = Process.from_word(process.stdout.readline().strip())
        yield process
        process.kill()


@pytest.fixture
def inline(project):
    (project.folder / "m.csv").write_text("dataset,item,gold,condition,answer\nd,1,4,direct,4\n")
    project.config.update(models={"m": {"recorded": "m.csv"}}, studies={"necessity": {}})
    return Inline(project)


def lock(project, number, name, owner):
    file = project.folder / ".snakemake" / "locks" / f"{number}.output.lock"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"cotfaith:{name}:{owner.word}\nresults/{name}/estimates.csv\n")
    return file


@needs_proc
def test_a_process_is_known_by_more_than_its_number(child):
    named = child.named
    boot, space, tick = named.birth.split("/")
    assert named.lives() is True
    assert replace(named, birth=f"{boot}/{space}/1").lives() is False
    assert replace(named, birth=f"earlier/{space}/{tick}").lives() is False
    assert replace(named, birth=f"{boot}/1/{tick}").lives() is None
    assert replace(named, host="login-2").lives() is None


@needs_proc
def test_only_the_lock_of_this_runs_dead_controller_is_removed(project, inline, child):
    own, other = lock(project, 0, "test", child.named), lock(project, 1, "other", child.named)
    assert f"is running already, as process {child.pid}" in inline.run(fails=True)
    child.kill()
    child.wait()
    lock(project, 0, "test", replace(child.named, host="login-2"))
    assert "on login-2, which cannot be seen from here" in inline.run(fails=True)
    lock(project, 0, "test", child.named)
    inline.run("--dry-run")
    assert own.exists()
    inline.run()
    assert "statistics" in inline.steps
    assert list(own.parent.iterdir()) == [other]


def test_a_run_is_not_started_twice_though_its_lock_was_removed(project, inline, child):
    named = child.named
    Controller(snapshot="0", pid=named.pid, birth=named.birth).write(Paths(Path(project.results)))
    assert "is running already" in inline.run(fails=True)
    assert inline.steps == []
