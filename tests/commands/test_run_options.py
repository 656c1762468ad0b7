"""Snakemake's --config, --configfile and --directory mean the same by every way in."""

import json
from pathlib import Path

import pytest

import cotfaith as package
from cotfaith.errors import UserError
from tests.audit.planted_run import cotfaith
from tests.cluster.clusters import rows
from tests.support.inline import Inline

pytestmark = pytest.mark.usefixtures("in_project")
PILOT = ("--config", "name=pilot", "datasets={sums: {n: 2}}")


@pytest.fixture
def inline(project, monkeypatch):
    """The Snakemake that `cotfaith run` and `cotfaith.run` start is run in this process."""
    project.write_config(
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(6)},
        studies={"necessity": {}},
    )
    runner = Inline(project)
    monkeypatch.setattr("os.execve", lambda _, command, env: runner.run_host(*command[3:]))
    monkeypatch.setattr("cotfaith.api.running._follow", lambda it, env: runner.run_host(*it[3:]))
    return runner


def items(folder):
    return set(package.load(folder).estimates.query("metric == 'necessity_gap'").n)


def test_a_pilot_generates_only_its_items(inline, server):
    assert rows(cotfaith("plan", "config.yaml", *PILOT))["m", "traces"][0] == "4"
    cotfaith("run", "config.yaml", *PILOT)
    assert items("results/pilot") == {2}
    assert len(server.take_requests()) == 4
    assert not Path("results/test").exists()
    assert "pilot finished" in cotfaith("status", "config.yaml", *PILOT)


def test_python_loads_the_folder_that_the_options_lead_to(project, inline):
    Path("there").mkdir()
    Path("sums_en.csv").rename("there/sums_en.csv")
    Path("small.yaml").write_text("datasets: {sums: {n: 3}}")
    options = ("--configfile", "small.yaml", "--directory", "there", "-C", "name=pilot")
    for config in ("config.yaml", project.config):
        run = package.run(config, *options)
        assert run.folder == Path("there/results/pilot")
        assert items(run.folder) == {3}
        run.folder.rename(f"there/results/{type(config).__name__}")
    assert not Path("results").exists()


def test_plain_snakemake_reads_nested_values_as_a_file_would(inline):
    inline.run("-n", "--config", "models={m: {template_args: {enable_thinking: false, k: 2}}}")
    (snapshot,) = Path("results/test/work/snapshots").iterdir()
    model = json.loads(snapshot.read_text())["config"]["models"]["m"]
    assert model["template_args"] == {"enable_thinking": False, "k": 2}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sampling={temprature: 1}", "with --config: sampling.temprature: unknown key"),
        ("sampling={samples: true}", "expected a number, not true"),
        ("sampling={top_k: 1, top_k: 2}", "--config sampling, line 1: the key 'top_k' is given"),
        ("sampling.top_k=1", "nest keys as in"),
        ("pilot", "expected KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_before_anything_is_written(inline, entry, message):
    assert message in cotfaith("run", "config.yaml", "--config", entry, fails=True)
    with pytest.raises(UserError, match=message):
        package.run("config.yaml", "--config", entry)
    assert not Path("results").exists()


@pytest.mark.parametrize("line", ["config: [seed=1]", "directory: elsewhere"])
def test_a_profiles_settings_are_not_ignored(inline, monkeypatch, line):
    Path("mine").mkdir()
    Path("mine/config.yaml").write_text(line)
    monkeypatch.setattr("os.execve", lambda _, it, env: inline.run_host(*it[3:], fails=None))
    cotfaith("run", "config.yaml", "--profile", "./mine")
    assert inline.failed
    assert inline.steps == []
