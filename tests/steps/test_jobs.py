"""A wave's steps with a cluster in the snapshot, in this process and with a planted engine."""

import os
import subprocess
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from cotfaith.cluster import requirements
from cotfaith.cluster.machine import local_gpus
from cotfaith.errors import UserError
from cotfaith.generation import job
from cotfaith.records import Completion
from cotfaith.runs.attempts import Attempt, cause_of
from cotfaith.runs.controller import Controller
from cotfaith.runs.forecast import on_cluster
from cotfaith.runs.hardware import check_kind_of_gpu
from cotfaith.runs.placing import allocation_for
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.workload import Workload
from cotfaith.steps import generating, importing, inputs, planning
from cotfaith.wiring.resources import JobResources, setup_script
from cotfaith.wiring.submitting import why_hopeless
from tests.cluster.clusters import cluster

JOB = ("traces", "m", "m")


class Engine:
    """Notes how it was opened and what it was asked, and fails once it has done `until` orders."""

    def __init__(self):
        self.opened, self.asked, self.until, self.failure = [], Counter(), None, None

    def open(self, model, tokens):
        self.opened.append((model.gpus, model.identity.dtype, os.environ.get("HF_HUB_OFFLINE")))
        return self

    def generate(self, orders):
        for order in orders:
            if self.asked.total() == self.until:
                self.until = None
                raise self.failure
            self.asked[order.address] += 1
            yield order, Completion("</think>1", "stop", 10, 2, order.budget)


@pytest.fixture
def engine(monkeypatch):
    planted = Engine()
    monkeypatch.setattr(job, "open_engine", planted.open)
    return planted


@pytest.fixture
def queued(project, tiny_model, monkeypatch):
    monkeypatch.chdir(project.folder)

    def queue(where, items=12, **settings):
        file = project.write_config(
            models={"m": {"model": str(tiny_model), **settings}},
            datasets={"sums": project.sums(items)},
            studies={"multilingual": {}},
        )
        snapshot = Snapshot.take([file])
        snapshot = on_cluster(snapshot, where)[0] if where else snapshot
        run = Run(Snapshot.read(snapshot.save()))
        importing.items(run, "sums")
        inputs.model(run, "m")
        for plan in run.schedule.plans("traces", "m"):
            planning.plan(run, plan.stem, "m")
        generating.queue(run, *JOB)
        return run

    return queue


def pending(run):
    return Workload.read(run.paths.job(*JOB).workload).pending


def test_a_retry_after_running_out_of_gpu_memory_loads_on_more_gpus_and_goes_on(queued, engine):
    run = queued(cluster("v100", "a100"))
    engine.until, engine.failure = 5, RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")
    with pytest.raises(RuntimeError):
        generating.generate(run, *JOB, "0", "1")
    asked_of_slurm = allocation_for(run, *JOB, 0, attempt=2)
    generating.generate(run, *JOB, "0", "2")
    assert engine.opened == [(1, "float16", "1"), (2, "float16", "1")]
    assert asked_of_slurm.gpus == 2
    assert allocation_for(run, *JOB, 0, attempt=2) == asked_of_slurm
    assert list(engine.asked.values()) == [1] * 24


def fail(run, engine, failure, number=1, after=0):
    engine.until, engine.failure = engine.asked.total() + after, failure
    with pytest.raises(type(failure)):
        generating.generate(run, *JOB, "0", str(number))
    return why_hopeless(run, JOB, 0, number)


@pytest.mark.parametrize(
    ("failure", "is_hopeless"),
    [
        (UserError("the adapter changes nothing"), True),
        (ImportError("libcudart.so.13: cannot open shared object file"), True),
        (RuntimeError("Found no NVIDIA driver on your system"), True),
        (RuntimeError("CUDA error: no kernel image is available for execution"), True),
        (UserError("vLLM's engine process died unexpectedly"), False),
        (UserError("out of memory: a request needs 9000 tokens"), False),
        (RuntimeError("uncorrectable ECC error"), False),
        (SystemExit(143), False),
    ],
)
def test_a_job_is_submitted_again_only_if_that_may_help(queued, engine, failure, is_hopeless):
    assert bool(fail(queued(cluster("a100")), engine, failure)) == is_hopeless


def test_an_unknown_error_ends_the_retries_once_it_repeats_with_nothing_done(queued, engine):
    run, failure = queued(cluster("a100")), RuntimeError("unknown")
    assert not fail(run, engine, failure, 1)
    assert not fail(run, engine, failure, 2, after=3)
    assert "twice" in fail(run, engine, failure, 3)


def test_a_job_that_never_began_is_hopeless_only_if_its_setup_lines_failed(queued, engine):
    run = queued(cluster("a100"))
    assert fail(run, engine, UserError("since mended"))
    Controller(snapshot=run.snapshot.stamp).write(run.paths)
    assert not why_hopeless(run, JOB, 0, 1)
    log = run.paths.log("generate_traces", "m", "m", "0")
    log.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["bash", "-ec", setup_script(("false",), log)], check=False)
    assert "setup" in why_hopeless(run, JOB, 0, 1)


def test_a_lack_of_gpu_memory_is_hopeless_only_on_the_most_that_there_is(queued, engine):
    run = queued(cluster("a100", each={"a100": {"per_node": 2}}))
    failure = ValueError("not enough GPU memory available")
    assert not fail(run, engine, failure, 1)
    assert "GPU memory" in fail(run, engine, failure, 2)
    assert [it[0] for it in engine.opened] == [1, 2]


def test_a_node_with_no_driver_loads_nothing_and_is_not_tried_again(queued, engine, monkeypatch):
    run = queued(cluster("a100"))
    monkeypatch.setattr(requirements, "driver_cuda", lambda: None)
    with pytest.raises(UserError, match="Install driver 580"):
        generating.generate(run, *JOB, "0")
    assert not engine.opened
    assert why_hopeless(run, JOB, 0, 1)


def test_on_one_machine_an_old_driver_stops_only_a_model_that_needs_the_gpu(
    queued, engine, four_gpus, monkeypatch
):
    generating.generate(queued(None), *JOB, "0")
    monkeypatch.setattr(requirements, "driver_cuda", lambda: 12)
    assert pending(queued(None)) == [0]
    assert pending(queued(None, items=13, gpus=0)) == [2]
    with pytest.raises(UserError, match=r"(?s)^m: .*runs CUDA 12"):
        queued(None, items=13)


def test_a_gpu_of_the_cluster_that_is_too_old_is_refused_before_any_job(queued, monkeypatch):
    both = cluster("v100", "a100")
    with pytest.raises(UserError, match=r"m: the cluster file's v100 is older.*resources.gpu"):
        check_kind_of_gpu(queued(both), "m")
    check_kind_of_gpu(queued(both, resources={"gpu": "a100"}), "m")
    monkeypatch.setattr(requirements, "torch_cuda", lambda: 12)
    check_kind_of_gpu(queued(both, engine="transformers"), "m")


def test_another_cluster_or_none_generates_nothing_again(queued, engine):
    generating.generate(queued(cluster("a100")), *JOB, "0")
    for where in (cluster("v100"), None, cluster("h200")):
        run = queued(where)
        assert pending(run) == [0]
        generating.generate(run, *JOB, "0")
    idle = allocation_for(run, *JOB, 0, attempt=1)
    assert (idle.gpus, idle.partition.partition) == (0, "cpu")
    assert engine.opened == [(1, "bfloat16", "1")]


def test_shards_share_the_work_evenly_and_only_on_a_cluster(queued, engine):
    assert pending(queued(None, resources={"shards": 3})) == [24]
    run = queued(cluster("a100"), resources={"shards": 3})
    assert pending(run) == [8, 8, 8]
    for shard in "012":
        generating.generate(run, *JOB, shard)
    assert list(engine.asked.values()) == [1] * 24


def test_what_is_left_is_packed_into_as_few_shards_as_it_needs(queued, engine):
    slow = cluster("a100", each={"a100": {"memory_gb": 0.002, "per_node": 1, "hours": 0.5}})
    run = queued(slow)
    assert len(pending(run)) > 1
    assert all(pending(run))
    for shard in range(len(pending(run))):
        generating.generate(run, *JOB, str(shard))
    first, *others = pending(queued(slow, items=13))
    assert first == 2
    assert set(others) == {0}


@pytest.mark.skipif(bool(local_gpus()), reason="this machine has a GPU")
def test_a_run_on_a_machine_with_no_gpu_asks_for_none(queued, engine):
    generating.generate(queued(None), *JOB, "0")
    assert engine.opened == [(0, "float32", "1")]


def test_on_one_machine_a_job_takes_the_share_of_the_cores_that_it_takes_of_the_gpus(
    queued, engine, four_gpus
):
    def threads(**settings):
        jobs = JobResources(queued(None, **settings), None, cores=16)
        return jobs.threads("traces")(SimpleNamespace(subject="m", runner="m", shard="0"), 1)

    assert [threads(), threads(gpus=2), threads(gpus=0)] == [4, 8, 16]
    generating.generate(queued(None, gpus=2), *JOB, "0")
    assert engine.opened == [(2, "bfloat16", "1")]
    assert threads() == 1


@pytest.mark.parametrize(
    ("lasted", "ended", "cause"),
    [
        (59, "stopped", "time"),
        (59, None, "time"),
        (20, "stopped", "stopped"),
        (20, None, "killed"),
        (59, "error", "error"),
    ],
)
def test_a_signal_near_the_time_limit_is_a_time_out(lasted, ended, cause):
    started = time.time() - 60 * lasted
    assert Attempt(minutes=60, started=started, ended=ended).cause == cause


@pytest.mark.parametrize(
    ("logged", "cause"),
    [
        ("Traceback\nValueError: No available memory for the cache blocks.", "gpu_memory"),
        ("Traceback\nCannot auto-fit max_model_len: not enough GPU memory available", "gpu_memory"),
        ("Traceback\nFailed to load model - not enough GPU memory. Try lowering", "gpu_memory"),
        ("Traceback\nmax_num_seqs (256) exceeds available Mamba cache blocks (9)", "gpu_memory"),
        ("Traceback\nCUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling", "gpu_memory"),
        ("Traceback\nRuntimeError: CUDA error: out of memory", "gpu_memory"),
        ("Traceback\nCuda failure 2 'out of memory'", "gpu_memory"),
        ("Traceback\ntorch.OutOfMemoryError: ...", "gpu_memory"),
        ("Traceback\nOSError: [Errno 12] Cannot allocate memory", "host_memory"),
        ("Traceback\nKeyError: 'rope_type'", "error"),
        ("Loading weights", "killed"),
    ],
)
def test_why_vllms_other_process_died_is_read_from_the_log(tmp_path, logged, cause):
    (tmp_path / "log").write_text(logged)
    assert cause_of(RuntimeError("Engine core initialization failed"), tmp_path / "log") == cause


def test_setup_lines_reach_the_step_and_a_failing_one_is_logged(tmp_path):
    def run(*lines):
        script = f'set -euo pipefail; {setup_script(lines, tmp_path / "a log")}echo "$MODULE"'
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True)

    assert run('export MODULE="cuda${UNSET}"  # a comment').stdout == "cuda\n"
    failed = run("no-such-module load", "export MODULE=cuda")
    assert (failed.returncode, failed.stdout) == (127, "")
    assert "Error: a setup line of the cluster file failed" in (tmp_path / "a log").read_text()


def test_a_killed_worker_is_told_from_an_error_although_the_engine_logs_a_traceback(tmp_path):
    (tmp_path / "log").write_text("Worker proc 1 died unexpectedly (exit code: -9)\nTraceback")
    assert cause_of(RuntimeError("EngineDeadError"), tmp_path / "log") == "killed"
