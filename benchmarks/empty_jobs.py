"""The jobs that a real Slurm is sent when the store holds every completion."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Bench, Figure
from benchmarks.scale_runs import run_workflow
from cotfaith.errors import UserError
from tests.cluster.clusters import write_cluster
from tests.support.local_models import SMOL
from tests.support.project import Project
from tests.support.slurm import Slurm, can_start


def measure(bench: Bench) -> Iterator[Figure]:
    if not can_start():
        raise UserError("this benchmark starts Slurm, as root. Run .ci/slurm")
    project = Project(bench.scratch)
    write_cluster(project, "a100", each={"a100": {"partition": "a100"}})
    config = project.write_config(
        models={"m": {"model": SMOL, "engine": "transformers", "dtype": "float32"}},
        datasets={"quickstart": {"n": 1}},
        sampling={"temperature": 0, "max_tokens": 8, "on_truncation": "force"},
        studies={"cues": {}, "truncation": {}, "filler": {"every": 50}},
    )
    run_workflow(project.folder, bench.cores, "--configfile", str(config), "--until", "statistics")
    shutil.rmtree(project.results)
    with Slurm() as slurm:
        command = Path(sys.executable).with_name("cotfaith"), "run", config, "--profile", "slurm"
        done = subprocess.run(
            slurm.inside(*command),
            cwd=project.folder,
            env=slurm.env | {"HF_HUB_OFFLINE": "1"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise UserError(f"the workflow failed:\n{done.stderr[-2000:]}")
        shards = project.results.glob("work/*/*/*/receipt-*.json")
        yield Figure("jobs with nothing to generate", len(list(shards)))
        yield Figure("  sent to Slurm", len(slurm.jobs(project.folder)), at_most=0)
