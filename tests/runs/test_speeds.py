"""What a job measures reaches the plan's hours, and nothing else."""

import re

import pytest

from cotfaith.commands.plan import describe
from cotfaith.config.cluster import load_cluster
from cotfaith.generation.job import Effort
from cotfaith.generation.models import Identity, ResolvedModel, Template
from cotfaith.runs import speeds
from cotfaith.runs.forecast import on_cluster
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.workload import Receipt
from tests.cluster.clusters import rows, write_cluster

pytestmark = pytest.mark.usefixtures("in_project")


@pytest.fixture
def config(project):
    write_cluster(project, "a100", each={"a100": {"hours": 4}})
    models = {"m": {"model": "Qwen/Qwen3-32B"}}
    return project.write_config(models=models, datasets={"mmlu": {}}, studies={"truncation": {}})


def forecast_of(config):
    return on_cluster(Snapshot.take([config]), load_cluster(config.parent / "config/cluster.yaml"))


def measure(config, part, hours):
    """As if a job had done that part of the traces in that time."""
    forecast = forecast_of(config)[1]
    need, load = forecast.placements["m"].need, forecast.demand("traces", "m", "m").load.share(part)
    model = ResolvedModel(
        name="m",
        settings=need.settings,
        identity=Identity(engine="vllm", model=need.settings.model, dtype="bfloat16"),
        template=Template(text=""),
        format="think",
        shape=need.shape,
    )
    effort = Effort(load.requests, load.prompt_tokens, load.new_tokens, hours * 3600)
    speeds.note_speed(forecast.run, "traces", model, effort)


def gpu_hours(config):
    return rows(describe(config))["m", "traces"][-1]


def test_a_measured_job_sets_the_hours_of_its_wave_and_changes_no_job(config):
    before, (snapshot, _) = describe(config), forecast_of(config)
    measure(config, 1 / 10, hours=20)
    after = describe(config)
    *same, hours = rows(after)["m", "traces"]
    assert same == rows(before)["m", "traces"][:-1] and same[2] == "2 x a100"
    assert hours == "400" != rows(before)["m", "traces"][-1]
    assert rows(after)["m", "answers"] == rows(before)["m", "answers"]
    assert "m, traces: about 200 hours, scaled from a measured job of 1,405 requests at 80" in after
    assert "measured job" not in before and "are arithmetic" in after
    assert forecast_of(config)[0].save() == snapshot.save()


def test_a_speed_holds_only_for_its_own_model_and_gpus(project, config):
    measure(config, 1 / 10, hours=20)
    nicknamed = project.write_config(name="b", models={"other": {"model": "Qwen/Qwen3-32B"}})
    assert "measured job" in describe(nicknamed)
    for other in ({"model": "Qwen/Qwen3-14B"}, {"model": "Qwen/Qwen3-32B", "gpus": 4}):
        assert "measured job" not in describe(project.write_config(models={"m": other}))


def test_a_short_job_replaces_no_longer_one_and_a_damaged_file_counts_as_none(project, config):
    unmeasured = gpu_hours(config)
    measure(config, 1 / 10, hours=0.001)
    assert gpu_hours(config) == unmeasured
    measure(config, 1 / 10, hours=20)
    measure(config, 1 / 10, hours=0.1)
    assert gpu_hours(config) == "400"
    measure(config, 1 / 10, hours=10)
    assert gpu_hours(config) == "200"
    [file] = project.folder.glob("results/store/speeds/*")
    for text in ("{", '{"load": {}, "seconds": 40}', file.read_text().replace(":1,", ":2,", 1)):
        file.write_text(text)
        assert gpu_hours(config) == unmeasured


@pytest.mark.slow
def test_a_real_job_records_its_speed_for_the_next_plan(project, tiny_model, monkeypatch):
    monkeypatch.setattr(speeds, "_SHORTEST_SECONDS", 0)
    project.compute(
        models={"m": {"model": str(tiny_model), "engine": "transformers"}},
        datasets={"sums": project.sums(3)},
        sampling={"max_tokens": 8},
        studies={"truncation": {}},
    )
    file = project.results / "work/traces/m/m/receipt-0.json"
    rate = Receipt.model_validate_json(file.read_text()).tokens_per_second
    printed = describe(project.write_config(datasets={"sums": project.sums(9)}))
    said = re.search(r"m, traces: .* job of 3 requests at ([\d,]+) tokens a second on CPU", printed)
    assert rate > 0 and int(said[1].replace(",", "")) == pytest.approx(rate, abs=1)
