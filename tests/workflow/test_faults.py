"""A fault of the disk, the server or the job ends in one message, and the next run finishes.

The run that meets the fault is Snakemake with its processes. Those around it have steps inline.
"""

import os
import threading
from contextlib import chdir
from pathlib import Path

import pytest

from cotfaith.audit.auditing import audit
from cotfaith.audit.finished import opened
from cotfaith.commands import store as store_commands
from cotfaith.errors import UserError
from cotfaith.generation.store import Store
from cotfaith.report.findings import Findings
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import analysis
from cotfaith.steps.manifest import write_manifest
from tests.support.faults import random_model, segments, store_of, stored, with_fault
from tests.support.inline import Inline
from tests.support.planted import PlantedServer
from tests.support.reruns import assert_same_results, from_nothing
from tests.support.tokenizers import write_tokenizer

REQUESTS = 24


@pytest.fixture
def project(project):
    project.config.update(
        models={"m": project.served("gullible", concurrency=1)},
        datasets={"sums": project.sums(REQUESTS // 2)},
        studies={"cues": {"noise_floor": False}},
    )
    return project


def failure(project, *fault):
    """What a run says last. It starts at the queue, and stops before the report."""
    Inline(project).run("--omit-from", "queue_traces")
    printed = project.run_to_estimates(fails=True, env=with_fault(*fault) if fault else None)
    assert "Traceback" not in printed
    assert printed.count("Failed: ") == 1
    return printed[printed.index("Failed: ") :]


def assert_next_run_finishes(project, server):
    server.before = lambda body: None
    server.take_requests()
    kept = len(stored(project))
    Inline(project).run()
    assert len(server.take_requests()) == REQUESTS - kept
    assert_same_results(project, from_nothing(project))


@pytest.mark.slow
def test_a_disk_that_fills_keeps_what_was_stored(project, server):
    said = failure(project, "no_room", "generate", 4096)
    assert f"{segments(project)[0].name} cannot be written: File too large. Make room" in said
    assert 0 < len(stored(project)) < REQUESTS
    assert_next_run_finishes(project, server)


@pytest.mark.slow
def test_a_disk_that_is_full_at_the_start_ends_in_one_line(project):
    printed = project.run(fails=True, env=with_fault("no_room", "", 1 << 17))
    assert "cannot be written: File too large. Make room" in printed.splitlines()[-1]
    assert "Traceback" not in printed


@pytest.mark.slow
def test_a_read_only_store_serves_what_it_has_and_refuses_more_before_paying(project, server):
    project.compute(name="first")
    server.take_requests()
    read_only = "read_only", str(store_of(project))
    project.config["name"] = "second"
    # A copy of the model's files has no pin yet.
    project.config["models"]["m"]["tokenizer"] = str(write_tokenizer(project.folder / "copy", "r1"))
    project.run_to_estimates(env=with_fault(*read_only))
    assert project.estimate(metric="capture_rate").k == 3

    project.config["models"] = {"m": project.served("reader")}
    said = failure(project, *read_only)
    assert "the store results/store cannot be written: Read-only file system" in said
    assert not server.take_requests()
    Inline(project).run()
    assert len(server.requests) == REQUESTS


@pytest.mark.slow
def test_a_server_that_hangs_ends_the_run(project, server):
    released = threading.Event()
    server.before = lambda body: len(server.requests) > 5 and released.wait(300) and None
    project.config["models"]["m"]["timeout"] = 2
    try:
        assert "does not answer within 2 s (2 tries)" in failure(project)
    finally:
        released.set()
    project.config["models"]["m"].pop("timeout")
    assert_next_run_finishes(project, server)


@pytest.mark.slow
def test_a_server_that_dies_fails_its_model_alone_and_the_report_says_what_is_missing(
    project, server
):
    with PlantedServer() as mortal:

        def die_at_the_sixth(body):
            if len(mortal.requests) == 6:
                mortal.__exit__()
                raise ConnectionAbortedError

        mortal.before = die_at_the_sixth
        project.config["models"]["bad"] = project.served("reader", url=mortal.url, concurrency=1)
        Inline(project).run("--omit-from", "queue_traces")
        printed = project.run("--keep-going", fails=True, env=with_fault("impatient"))
    assert "Traceback" not in printed
    assert f"Failed: bad, traces: {mortal.url} does not answer" in printed
    assert "Missing: bad: traces" in (project.results / "report.html").read_text()
    assert project.estimate(metric="capture_rate").model == "m"
    assert len(server.take_requests()) == REQUESTS

    project.config["models"]["bad"]["url"] = server.url
    Inline(project).run()
    assert len(server.requests) == REQUESTS - 5
    assert_same_results(project, from_nothing(project))


@pytest.fixture
def local(project):
    project.config["models"] = {"m": random_model(project)}
    project.config["sampling"] = {"temperature": 0, "max_tokens": 2}
    return project


@pytest.mark.slow
def test_a_local_job_that_is_killed_is_named_and_its_completions_are_kept(local):
    assert "killed, perhaps for its host memory" in failure(local, "job_killed", 6)
    assert len(stored(local)) == 5
    Inline(local).run()
    assert len(stored(local)) == len(local.responses()) == REQUESTS


@pytest.mark.slow
@pytest.mark.parametrize(("overtaken", "wasted"), [("in the queue", 0), ("while loading", 1)])
def test_a_run_that_loses_the_race_for_a_dtype_stops_and_then_follows(
    local, monkeypatch, overtaken, wasted
):
    from cotfaith.generation import job
    from cotfaith.generation.models import ResolvedModel

    def pin_another():
        model = ResolvedModel.model_validate_json(
            (local.results / "work/models/m/model.json").read_bytes()
        )
        name = model.identity.model_copy(update={"dtype": ""}).key
        return Store(store_of(local)).pin("dtype", name, lambda: "bfloat16")

    flow, open_engine = Inline(local), job.open_engine
    if overtaken == "in the queue":
        flow.breaks = lambda step: step.startswith("generate") and not pin_another()
    monkeypatch.setattr(job, "open_engine", lambda *it: pin_another() and open_engine(*it))
    assert "chose float32, but another has since begun it in bfloat16" in flow.run(fails=True)
    assert len(stored(local)) == wasted
    assert "pinned a model's dtype" in flow.run()
    assert "bfloat16" in (local.results / "work/models/m/model.json").read_text()
    assert len(stored(local)) == wasted + REQUESTS


def overwrite(path, at):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\0" * 8)


@pytest.mark.parametrize(("place", "lost"), [("header", 0), ("middle", 1), ("end", 3)])
def test_a_finished_run_redoes_only_what_a_damaged_file_has_lost(project, server, place, lost):
    flow = Inline(project)
    flow.run()
    [path], entries = segments(project), stored(project)
    if place == "end":
        os.truncate(path, entries[-3].offset + 40)
    else:
        overwrite(path, 40 + (entries[10].offset if place == "middle" else 0))
    server.take_requests()

    assert f"{path.name} were damaged or cut off" in flow.run()
    assert len(server.take_requests()) == lost
    assert len(Store(store_of(project)).lines_set_aside()) == (place != "end")
    flow.run()
    assert flow.steps == []
    assert_same_results(project, from_nothing(project))


def test_decay_that_leaves_a_files_date_is_found_by_check_and_mended_by_a_run(project, server):
    flow, store = Inline(project), Store(store_of(project))
    flow.run()
    [path] = segments(project)
    stat = path.stat()
    overwrite(path, stored(project)[10].offset + 40)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with pytest.raises(UserError, match=f"{path.name}: damaged at line 12, now set aside"):
        store_commands.check(store)
    assert_next_run_finishes(project, server)
    assert "is sound" in store_commands.check(store)


@pytest.mark.slow
def test_no_manifest_cites_a_lost_completion_and_the_mended_run_passes_its_audit(project, server):
    Inline(project).run()
    [path] = segments(project)
    overwrite(path, 40)
    overwrite(path, stored(project)[10].offset + 40)
    with chdir(project.folder):
        run = Run(Snapshot.take([Path("config.yaml")]))
        with pytest.raises(UserError, match="1 completion of m that the results rest on went"):
            write_manifest(run, Findings.load(run.paths.findings))
        server.take_requests()
        Inline(project).run()
        assert len(server.requests) == 1
        analysis.report(run)
        with opened(run.paths.root) as finished:
            assert not audit(finished).problems
