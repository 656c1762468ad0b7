"""The package, installed outside the checkout and used from an empty folder."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY
from tests.support.shared_data import require

pytestmark = pytest.mark.slow

UV = shutil.which("uv") or shutil.which("uv", path=REPOSITORY / ".venv-uv" / "bin")
ALONE = {
    key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "VIRTUAL_ENV")
}
RECORDED = "dataset,item,gold,condition,answer\nd,1,4,clean,4\nd,1,4,direct,5\n"


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ALONE, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, folder):
    """A new environment with the package and none of its extras, at the locked versions."""
    require(UV, "uv")
    locked = folder / "locked.txt"
    export = ["export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "-o", locked]
    call(UV, *export, cwd=REPOSITORY)
    call(UV, "venv", "--python", sys.executable, "env", cwd=folder)
    call(UV, "pip", "install", "--python", "env", "--overrides", locked, source, cwd=folder)
    return folder / "env" / "bin"


def test_the_wheel_runs_the_main_job_with_no_torch(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    require(UV, "uv")
    call(UV, "build", "--out-dir", folder, cwd=REPOSITORY)
    programs = install(next(folder.glob("*.whl")), folder)
    assert not list(folder.glob("env/lib/*/site-packages/torch"))

    call(programs / "cotfaith", "init", cwd=project.folder)
    planned = call(programs / "cotfaith", "run", "config/config.yaml", "-n", cwd=project.folder)
    assert "generate_traces" in planned
    options = ["-n", "--profile", "slurm"]
    call(programs / "cotfaith", "run", "config/config.yaml", *options, cwd=project.folder)

    project.write_config(
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(4)},
        studies={"injection": {}},
    )
    assert "Report:" in call(programs / "cotfaith", "run", "config.yaml", cwd=project.folder)
    assert project.estimate(metric="matching_ratio", condition="injected").value == 1


def test_installed_from_git_it_runs_alone_and_as_a_module(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("git")
    call("git", "clone", "--quiet", REPOSITORY, "clone", cwd=folder)
    programs = install(f"cotfaith @ git+{(folder / 'clone').as_uri()}", folder)
    shutil.rmtree(folder / "clone")

    (project.folder / "m.csv").write_text(RECORDED)
    project.write_config(models={"m": {"recorded": "m.csv"}}, studies={"necessity": {}})
    call(programs / "cotfaith", "run", "config.yaml", "--until", "statistics", cwd=project.folder)
    assert project.estimate(metric="necessity_gap").value == 1

    settings = project.config | {"name": "inner"}
    (project.folder / "Snakefile").write_text(
        "import cotfaith\n"
        f"module faith:\n    snakefile: cotfaith.SNAKEFILE\n    config: {settings!r}\n"
        "use rule * from faith as faith_*\n"
        "rule mine:\n    input: 'results/inner/estimates.csv'\n    output: 'copy.csv'\n"
        "    shell: 'cp {input} {output}'\n"
    )
    call(programs / "snakemake", "--cores", "1", "copy.csv", cwd=project.folder)
    copy = (project.folder / "copy.csv").read_text()
    assert copy == (project.results / "estimates.csv").read_text()
