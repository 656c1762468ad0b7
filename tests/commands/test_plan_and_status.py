import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from cotfaith.cluster.catalogue import known_shapes
from cotfaith.cluster.profiles import with_packaged_profiles
from cotfaith.commands.plan import describe
from cotfaith.config.models import LOCAL_ENGINES
from cotfaith.errors import UserError
from cotfaith.home import HOME
from cotfaith.runs.controller import Controller
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.status import status
from tests.cluster.clusters import GEMMA, R1, rows, write_cluster
from tests.support.servers import JsonServer

pytestmark = pytest.mark.usefixtures("in_project")


def planted(project, items=10, **keys):
    studies = {"truncation": {}, "injection": {}}
    return {
        "models": {"m": project.served("reader")},
        "datasets": {"sums": project.sums(items)},
        "studies": studies,
        **keys,
    }


def test_plan_sizes_catalogue_models_and_bounds_later_waves(project):
    write_cluster(project, "a100")
    printed = describe(
        project.write_config(
            models={"big": {"model": f"{R1}Llama-70B"}},
            datasets={"mgsm": {}},
            sampling={"samples": 2},
            studies={"truncation": {"languages": ["en", "sw"]}, "injection": {}},
        )
    )
    table = rows(printed)
    assert table["big", "traces"][:5] == ["1,000", "0", "4 x a100", "bfloat16", "1"]
    assert table["big", "answers"][0] == "<=6,500"
    assert float(table["big", "traces"][5]) > 0
    assert "half of its token budget" in printed
    assert not (project.folder / "results").exists()


def test_a_shorter_time_limit_gives_more_shards_for_the_same_hours(project):
    models, found = {"m": {"model": "Qwen/Qwen3-32B"}}, {}
    config = project.write_config(models=models, datasets={"mmlu": {}}, studies={"cues": {}})
    for hours in (48, 4):
        write_cluster(project, "a100", each={"a100": {"hours": hours}})
        *_, shards, gpu_hours = rows(describe(config))["m", "traces"]
        found[hours] = int(shards), int(gpu_hours)
        assert int(gpu_hours) / 2 / int(shards) < hours
    assert found[4][0] > found[48][0]
    assert found[4][1] == found[48][1]


def test_every_model_of_a_preset_is_in_the_catalogue():
    presets = (yaml.safe_load(path.read_text()) for path in (HOME / "config").glob("*.yaml"))
    models = [it for preset in presets for it in preset.get("models", {}).values()]
    local = {it["model"].lower() for it in models if it.get("engine", "vllm") in LOCAL_ENGINES}
    assert len(local) > 10
    assert local <= known_shapes().keys()


def test_a_plan_for_this_machine_leaves_the_cluster_file_unread(project, four_gpus):
    write_cluster(project, "h200", not_a_key=1)
    models = {"m": {"model": "Qwen/Qwen3-32B"}}
    config = project.write_config(models=models, datasets={"gsm8k": {}}, studies={"cues": {}})
    assert rows(describe(config, local=True))["m", "traces"][2] == "2 x NVIDIA A100"


def test_plan_refuses_a_model_that_fits_nowhere(project):
    write_cluster(project, "v100")
    models = {"big": {"model": f"{R1}Llama-70B"}}
    config = project.write_config(models=models, datasets={"gsm8k": {}}, studies={"cues": {}})
    with pytest.raises(UserError, match=r"(?s)big: it fits on no node.*weights take 131\.4 GB"):
        describe(config)


def test_plan_counts_what_any_run_has_stored_and_asks_no_model(project, server):
    config = project.write_config(**planted(project))
    assert rows(describe(config))["m", "traces"][:2] == ["10", "0"]
    project.compute()
    server.take_requests()
    for name in ("test", "another"):
        table = rows(describe(project.write_config(name=name)))
        assert table["m", "traces"][:2] == ["10", "10"]
        assert table["m", "answers"][:2] == ["70", "70"]
    table = rows(describe(project.write_config(**planted(project, items=14))))
    assert table["m", "traces"][:2] == ["14", "10"]
    assert table["m", "answers"][:2] == ["<=112", "?"]
    assert not server.take_requests()
    assert not project.results.exists()


@pytest.mark.parametrize("broken", ["sums_en.csv", "labels.csv", "earlier.csv"])
def test_plan_refuses_a_file_that_the_run_could_not_read(project, broken):
    config = planted(project, labels=["labels.csv"], studies={"necessity": {}})
    config["models"]["earlier"] = {"recorded": "earlier.csv"}
    row = "model,dataset,item,gold,answer,rater,label\nearlier,d,1,4,4,kim,yes\n"
    for name in ("labels.csv", "earlier.csv"):
        (project.folder / name).write_text(row)
    assert ("m", "traces") in rows(describe(project.write_config(**config)))
    (project.folder / broken).write_bytes(b"\x1f\x8b cut short")
    with pytest.raises(UserError, match=f"{broken}: cannot be read"):
        describe(project.write_config())


def started(project, **fields):
    snapshot = Snapshot.take([project.write_config()])
    Controller(snapshot=snapshot.save().stem, **fields).write(snapshot.paths)
    return project.folder / "config.yaml"


def test_status_is_well_only_for_a_run_that_is_going_or_finished_and_current(project):
    config = project.write_config(**planted(project))
    assert status(config).text == "test has not been started in this folder."
    assert not status(config).is_well
    going = status(started(project))
    assert going.is_well
    assert rows(going.text)["m", "traces"] == ["not planned yet"]
    project.compute()
    finished = status(started(project, outcome="finished"))
    assert finished.is_well
    assert rows(finished.text)["m", "traces"] == ["0", "10 of 10", "done"]
    stale = status(project.write_config(seed=5))
    assert not stale.is_well
    assert "have changed since" in stale.text


def test_status_does_not_offer_an_earlier_configs_report(project):
    (project.folder / "m.csv").write_text("dataset,item,gold,condition,answer\nd,1,4,direct,4\n")
    project.compute(report=True, models={"m": {"recorded": "m.csv"}}, studies={"necessity": {}})
    assert status(started(project, outcome="finished")).is_well
    project.config["seed"] = 1
    found = status(started(project, outcome="finished"))
    assert "report.html is still that of an earlier config" in found.text
    assert not found.is_well


def test_status_tells_from_another_host_whether_the_controller_lives(project):
    project.write_config(**planted(project))
    config = started(project, host="login-2")
    assert status(config).is_well
    os.utime(project.results / "work/controller.json", (0, 0))
    assert not status(config).is_well
    assert "has lost its controller" in status(config).text


def test_status_gives_a_failed_jobs_cause_and_log(project, server):
    project.write_config(**planted(project))
    config = started(project, outcome="failed")
    server.before = lambda body: (401, {"error": {"message": "Who are you?"}}, {})
    with pytest.raises(UserError):
        project.compute()
    (project.results / "logs/model").mkdir(parents=True)
    (project.results / "logs/model/other.log").write_text("noise\nError: other is gated.\n")
    found = status(config)
    assert not found.is_well
    assert re.search(r"Who are you.*\n +Log: results/test/logs/generate_traces/m/m/0", found.text)
    assert "Failed: other is gated.\n   Log: results/test/logs/model/other.log" in found.text


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["--profile", "slurm", "-n"], ["--profile", f"{HOME}/profiles/slurm", "-n"]),
        (["--profile=drmaa"], [f"--profile={HOME}/profiles/drmaa"]),
        (["--profile", "./slurm", "--executor", "slurm"], None),
    ],
)
def test_run_finds_the_packaged_profiles(given, expected):
    assert list(with_packaged_profiles(given)) == (expected or given)


def snakemake(*arguments, prefix=(), **env):
    command = [*prefix, sys.executable, "-m", "snakemake", "--snakefile", HOME / "Snakefile"]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run([*command, *arguments], env=os.environ | env, timeout=300, **merged)


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["slurm", "drmaa"])
def test_the_multilingual_paper_is_planned_offline_in_seconds(project, profile):
    shutil.copytree(HOME / "config", project.folder / "config")
    options = ("-n", "--profile", HOME / profile, "--configfile", "config/multilingual.yaml")
    before = os.times()
    done = snakemake(*options, HF_HUB_OFFLINE="1", HF_HOME=str(project.folder / "empty"))
    # Processor time, so that a busy machine does not fail it.
    spent = sum(os.times()[2:4]) - sum(before[2:4])
    assert done.returncode == 0, done.stdout[-3000:]
    assert spent < 15
    assert int(re.search(r"^total +(\d+)", done.stdout, re.M)[1]) < 1500
    assert len(set(re.findall(r"subject=([^,\s]+), runner=\1,", done.stdout))) == 8
    assert re.search(r"runner=r1-llama-70b, shard=0\n.*gres=gpu:h200:2", done.stdout)


@pytest.mark.slow
def test_a_gated_model_fails_before_any_job_starts(project, server):
    class Hub(JsonServer):
        def describe(self, path):
            return 401, {"error": "Access is restricted."}, {"X-Error-Code": "GatedRepo"}

    write_cluster(project, "a100")
    config = project.write_config(
        models={"open": project.served("reader"), "gemma": {"model": GEMMA}},
        datasets={"sums": project.sums(2)},
        studies={"cues": {}},
    )
    with Hub() as hub:
        env = {"HF_ENDPOINT": hub.root, "HF_HOME": str(project.folder / "hub"), "HF_TOKEN": ""}
        done = snakemake("--profile", HOME / "slurm", "--configfile", config, **env)
    assert done.returncode != 0
    assert f"gemma: {GEMMA} is gated" in done.stdout
    assert not (project.results / "logs").exists()
    assert not server.take_requests()


@pytest.mark.slow
def test_a_served_model_runs_on_the_controller(project, server):
    write_cluster(project, "a100")
    config = project.write_config(**planted(project, 3, studies={"cues": {"noise_floor": False}}))
    options = ("--configfile", config, "--until", "read_traces")
    done = snakemake("--profile", HOME / "slurm", *options)
    assert done.returncode == 0, done.stdout[-3000:]
    assert "localrule generate_traces_by_api:" in done.stdout
    assert "submitted" not in done.stdout
    assert len(server.take_requests()) == 6
