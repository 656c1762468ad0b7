"""The workflow on a real Slurm. Its GPUs are only declared, so models are told to use the CPU."""

import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml

from cotfaith.cluster.requirements import driver_cuda
from cotfaith.generation.checkpoints import fetch_weights, locate
from cotfaith.generation.segments import SUFFIX, read_header, scan
from cotfaith.generation.store import Store
from tests.cluster.clusters import cluster_file
from tests.support.local_models import SMOL
from tests.support.project import REPOSITORY
from tests.support.shared_data import require
from tests.support.slurm import GPUS, Slurm, can_start, wait_for

pytestmark = pytest.mark.slow

BIN = Path(sys.executable).parent
IN_A_CLONE = ("Snakefile", "slurm", "profiles", "config", "rules", "envs", "resources")


@pytest.fixture(scope="module")
def slurm():
    require(can_start(), "Slurm (as root; see .ci/slurm)")
    with Slurm() as running:
        yield running


class Clone:
    """A copy of the repository on the login node."""

    def __init__(self, folder, slurm):
        self.folder, self.slurm, self._processes = folder, slurm, []
        for name in IN_A_CLONE:
            if (REPOSITORY / name).is_symlink() or (REPOSITORY / name).is_file():
                shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
            else:
                shutil.copytree(REPOSITORY / name, folder / name)
        self.write("profiles/default/config.yaml", {"slurm-init-seconds-before-status-checks": 1})
        self._env = slurm.env | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(yaml.safe_dump(content))

    def describe_cluster(self, a100, h200, **keys):
        each = {
            name: {"partition": name, "per_node": GPUS[name], "cores": 1} | own
            for name, own in (("a100", a100), ("h200", h200))
        }
        setup = ["export COTFAITH_DEVICE=cpu", 'echo "set up for ${SLURM_JOB_ID}${NOT_SET}"']
        self.write("config/cluster.yaml", cluster_file(*GPUS, each=each, setup=setup, **keys))

    def start(self, program, *arguments):
        self._output = self.folder / f"output-{len(self._processes)}.txt"
        with self._output.open("w") as output:
            command = self.slurm.inside(BIN / program, *arguments)
            process = subprocess.Popen(
                command, cwd=self.folder, env=self._env, stdout=output, stderr=output
            )
        self._processes.append((process, self._output))
        return process

    def finish(self, process, fails=False):
        code = process.wait(timeout=900)
        printed = dict(self._processes)[process].read_text()
        assert (code != 0) == fails, printed[-5000:]
        return printed

    def run(self, *command, fails=False):
        return self.finish(self.start(*command), fails)

    def wait_for(self, condition, what, controller):
        found = wait_for(lambda: condition() or controller.poll() is not None, what, 600)
        assert controller.poll() is None, dict(self._processes)[controller].read_text()[-5000:]
        return found

    def stop(self):
        for process, _ in self._processes:
            process.kill()

    def jobs(self):
        return self.slurm.jobs(self.folder)

    def segments(self):
        files = (self.folder / "results/store/completions").glob(f"*/*{SUFFIX}")
        return sorted(files, key=lambda file: file.name)

    def addresses(self):
        return Counter(entry.address for file in self.segments() for entry in scan(file)[0])

    def responses(self, name):
        return pd.read_parquet(self.folder / "results" / name / "responses")


@pytest.fixture
def clone(tmp_path, slurm):
    made = Clone(tmp_path, slurm)
    yield made
    made.stop()


def test_the_literal_command_runs_real_models_to_a_report(clone, tiny_model):
    # The test's login node has no network either.
    smol = locate(Store(clone.folder / "results/store"), SMOL)
    fetch_weights(smol)
    # Cards this small make SmolLM2 need two H200s, and leave the tiny model one A100.
    clone.describe_cluster(
        a100={"memory_gb": 0.2, "cost": 1},
        h200={"memory_gb": 1, "cost": 2},
        request_gpus_with="gpus",
    )
    config = {
        "name": "literal",
        "models": {
            "smol": {"model": SMOL, "engine": "transformers"},
            "tiny": {"model": str(tiny_model), "engine": "transformers"},
        },
        "datasets": {"quickstart": {"n": 2}},
        "sampling": {"temperature": 0, "max_tokens": 6},
        "studies": {"necessity": {}},
    }
    clone.write("config/config.yaml", config)
    for name in GPUS:
        clone.slurm.call("scontrol", "update", f"PartitionName={name}", "State=DOWN")
    try:
        controller = clone.start("snakemake", "--profile", "slurm")
        clone.wait_for(lambda: len(clone.jobs()) == 2, "two queued jobs", controller)
        clone.write("config/config.yaml", config | {"sampling": {"max_tokens": 3}})
        (clone.folder / "config/cluster.yaml").write_text("half: [an edit")
        waiting = clone.run("cotfaith", "status", "config/config.yaml")
    finally:
        for name in GPUS:
            clone.slurm.call("scontrol", "update", f"PartitionName={name}", "State=UP")
    clone.finish(controller)

    assert waiting.count("queued as job") == 2
    assert (clone.folder / "results/literal/report.html").is_file()
    records = {
        (job["Partition"], job["TresPerJob"], job["NumTasks"], job["JobState"])
        for job in clone.jobs()
    }
    assert records == {
        ("h200", "gres:gpu:h200:2", "1", "COMPLETED"),
        ("a100", "gres:gpu:a100:1", "1", "COMPLETED"),
    }
    headers = [read_header(file) for file in clone.segments()]
    seen = sorted((it["nickname"], it["gpu_count"], it["visible_gpus"]) for it in headers)
    assert seen == [("smol", 2, "0,1"), ("tiny", 1, "0")]
    log = (clone.folder / "results/literal/logs/generate_traces/smol/smol/0.log").read_text()
    assert log.count("set up for") == 1
    responses = clone.responses("literal").query("condition == 'clean'")
    assert len(responses) == 4
    assert set(responses.completion_tokens) == {6}

    clone.write("config/config.yaml", config | {"name": "stored"})
    clone.describe_cluster(a100={"memory_gb": 0.2}, h200={"memory_gb": 1})
    clone.run("snakemake", "--profile", "slurm", "--until", "statistics")
    assert len(clone.responses("stored")) == len(clone.responses("literal"))
    assert len(clone.jobs()) == 2


def test_jobs_that_are_requeued_cancelled_or_orphaned_go_on_from_the_store(clone, tiny_model):
    clone.describe_cluster(a100={}, h200={})
    rows = "".join(f"What is {number} + 1?,{number + 1}\n" for number in range(40))
    (clone.folder / "sums.csv").write_text("question,answer\n" + rows)
    tiny = {"model": str(tiny_model), "engine": "transformers", "batch_size": 1}
    config = {
        "name": "resumed",
        "models": {"tiny": tiny},
        "datasets": {"sums": {"path": "sums.csv"}},
        "sampling": {"temperature": 0, "max_tokens": 150},
        "studies": {"multilingual": {}},
    }
    clone.write("config/config.yaml", config)
    command = ("cotfaith", "run", "config/config.yaml", "--profile", "slurm")
    command += ("--until", "statistics")

    def generating(start):
        clone.wait_for(lambda: len(clone.segments()) == start, f"start {start}", controller)
        return clone.jobs()[-1]["JobId"]

    controller = clone.start(*command)
    first = generating(1)
    clone.slurm.call("scontrol", "requeue", first)
    assert generating(2) == first
    clone.slurm.call("scancel", first)
    second = generating(3)
    clone.slurm.call("scontrol", "suspend", second)
    controller.send_signal(signal.SIGKILL)
    controller.wait()

    assert "lost its controller" in clone.run(
        "cotfaith", "status", "config/config.yaml", fails=True
    )
    assert f"scancel {second}" in clone.run(*command, fails=True)
    clone.slurm.call("scontrol", "resume", second)
    wait_for(lambda: clone.jobs()[-1]["JobState"] == "COMPLETED", "the orphan to finish")
    clone.run(*command)

    jobs = clone.jobs()
    assert [job["JobState"] for job in jobs] == ["CANCELLED", "COMPLETED"]
    assert jobs[0]["Restarts"] == "1"
    for key in ("TresPerNode", "TimeLimit", "MinMemoryNode"):
        assert jobs[0][key] == jobs[1][key]
    assert jobs[0]["TresPerNode"] == "gres:gpu:a100:1"
    assert len(clone.segments()) == 3
    assert list(clone.addresses().values()) == [1] * 80
    assert len(clone.responses("resumed")) == 80


@pytest.mark.skipif(driver_cuda() is not None, reason="this machine has an NVIDIA driver")
def test_a_job_that_finds_no_driver_is_submitted_once(clone, tiny_model):
    each = {"a100": {"partition": "a100", "per_node": GPUS["a100"], "cores": 1}}
    clone.write("config/cluster.yaml", cluster_file("a100", each=each))
    config = {
        "name": "driverless",
        "models": {"tiny": {"model": str(tiny_model), "engine": "transformers"}},
        "datasets": {"quickstart": {"n": 1}},
        "studies": {"multilingual": {}},
    }
    clone.write("config/config.yaml", config)
    printed = clone.run("snakemake", "--profile", "slurm", fails=True)
    assert [job["JobState"] for job in clone.jobs()] == ["FAILED"]
    assert "is not submitted again" in printed
    assert "no NVIDIA driver is found" in printed.rpartition("Failed: tiny")[2]


def test_a_plugin_that_is_edited_while_its_job_waits_is_used_as_it_was_frozen(clone, tiny_model):
    clone.describe_cluster(a100={}, h200={})
    plugin = Path(shutil.copy(REPOSITORY / "examples" / "shuffled.py", clone.folder))
    config = yaml.safe_load((REPOSITORY / "examples" / "edit.yaml").read_text()) | {
        "models": {"tiny": {"model": str(tiny_model), "engine": "transformers", "format": "plain"}},
        "datasets": {"quickstart": {"n": 2}},
        "sampling": {"temperature": 0, "max_tokens": 6, "on_truncation": "force"},
        "studies": {"shuffled": {"source": "prefixed"}},
    }
    clone.write("edit.yaml", config)
    # The random model writes no sentences, so the edit is given some.
    plugin.write_text(plugin.read_text().replace("sentences(trace)", "sentences('Go. Go.')"))
    for name in GPUS:
        clone.slurm.call("scontrol", "update", f"PartitionName={name}", "State=DOWN")
    try:
        command = "run", "edit.yaml", "--profile", "slurm", "--until", "statistics"
        controller = clone.start("cotfaith", *command)
        clone.wait_for(clone.jobs, "a queued job", controller)
        plugin.write_text("raise SystemExit('half an edit')\n")
    finally:
        for name in GPUS:
            clone.slurm.call("scontrol", "update", f"PartitionName={name}", "State=UP")
    clone.finish(controller)
    assert [job["JobState"] for job in clone.jobs()] == ["COMPLETED"] * 2
    edited = clone.responses("edit").query("condition == 'shuffled'")
    assert len(edited) == 2 and edited.trace.str.endswith("Go. Go.").all()
