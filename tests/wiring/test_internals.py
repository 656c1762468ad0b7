"""A Snakemake that has renamed what we use of it is refused before any job."""

import tomllib
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest
import snakemake.api  # first, or its import and that of snakemake.workflow go in a circle
from snakemake.workflow import DAG

from cotfaith.errors import UserError
from cotfaith.home import HOME
from cotfaith.wiring.internals import TESTED, Snakemake
from tests.support.inline import Inline
from tests.wiring.loading import loaded, submitted


@pytest.fixture
def config(project):
    (project.folder / "m.csv").write_text("dataset,item,gold,condition,answer\nd,1,4,direct,4\n")
    return project.write_config(models={"m": {"recorded": "m.csv"}}, studies={"necessity": {}})


def test_only_the_tested_minor_version_can_be_installed():
    major, minor = map(int, TESTED.split("."))
    needed = tomllib.loads((HOME / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"snakemake>={TESTED},<{major}.{minor + 1}" in needed
    assert snakemake.__version__.startswith(f"{TESTED}.")


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        ("snakemake.settings.types:DAGSettings", "max_checksum_file_size"),
        ("snakemake.workflow:Workflow", "_build_dag"),
        ("snakemake.scheduling.job_scheduler:JobScheduler", "_handle_error"),
        ("snakemake.scheduling.job_scheduler", "JobScheduler"),
    ],
)
def test_a_renamed_attribute_is_refused_as_the_snakefile_is_read(
    project, config, monkeypatch, owner, name
):
    monkeypatch.delattr(resolve_name(owner), name)
    with (
        pytest.raises(SystemExit, match=rf"has no \S*{name},.*snakemake==9"),
        loaded(project.folder, HOME / "Snakefile", config),
    ):
        pass


def test_a_renamed_attribute_of_the_dag_is_refused_before_any_job(project, config, monkeypatch):
    build = DAG.__init__

    def renamed(dag, *arguments, **options):
        build(dag, *arguments, **options)
        dag.forced_files = vars(dag).pop("forcefiles")

    monkeypatch.setattr(DAG, "__init__", renamed)
    inline = Inline(project)
    assert "has no DAG.forcefiles" in inline.run(fails=True)
    assert inline.steps == []


def test_the_slurm_executor_is_checked_too(project, config):
    with loaded(project.folder, HOME / "Snakefile", config) as workflow:
        workflow.included_stack.append(next(workflow.included))  # as while it is read
        submitted(workflow)
        ours = Snakemake(workflow)
        workflow.executor_settings = SimpleNamespace(status_command="sacct")
        workflow.scheduler = SimpleNamespace(_executor=SimpleNamespace(run_uuid="a1"))
        ours.avoid_sacct_unless(lambda: False)
        assert (ours.job_name(), workflow.executor_settings.status_command) == ("a1", "squeue")
        del workflow.scheduler._executor.run_uuid
        with pytest.raises(UserError, match="run_uuid"):
            ours.job_name()
