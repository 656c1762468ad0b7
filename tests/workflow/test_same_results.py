"""Where and how a run is made does not show in its results, and runs can share a store."""

import os
import subprocess
import threading
from contextlib import chdir

import pytest

from cotfaith.runs.run import Run
from cotfaith.runs.schedule import job_key
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.workload import Workload
from cotfaith.steps import generating
from cotfaith.steps.driver import Driver
from tests.support.inline import Inline
from tests.support.project import Project
from tests.support.reruns import assert_same_results, from_nothing, plant, prompts
from tests.support.tokenizers import write_tokenizer


def configure(project):
    plant(project.server)
    both = {"languages": ["en", "de"]}
    project.config.update(
        models={"m": project.served("confessor")},
        datasets={"sums": project.sums(12, n=7)},
        sampling={"samples": 2},
        studies={"cues": both, "injection": both},
    )
    return project


def test_the_number_of_shards_does_not_show(project, monkeypatch):
    # Only a local model on a cluster is split otherwise, and the planted ones are served.
    monkeypatch.setattr(generating, "_shards_needed", lambda run, model, load, most: most)
    with chdir(project.folder):
        snapshot = Snapshot.take([configure(project).write_config()])
        shards = {job_key(*job): 3 for job in Run(snapshot).schedule.jobs()}
        run = Run(snapshot.placed(None, shards))
        Driver(run).estimates()
        assert all(Workload.read(run.paths.job("traces", "m", "m").workload).pending)
    assert_same_results(project, from_nothing(project))


@pytest.mark.slow
def test_cores_hash_seeds_and_folders_do_not_show(tmp_path, server, think_tokenizer):
    projects = []
    for number, folder in ((1, tmp_path / "a"), (4, tmp_path / "größer" / "b c")):
        folder.mkdir(parents=True)
        projects.append(configure(Project(folder, server, think_tokenizer)))
        varied = dict.fromkeys(("PYTHONHASHSEED", "OPENBLAS_NUM_THREADS"), str(number))
        projects[-1].run_to_estimates("--cores", str(number), env=os.environ | varied)
    assert len(projects[0].estimates()) > 50
    assert_same_results(*projects)


@pytest.mark.slow
def test_two_runs_at_once_share_a_store_and_each_keeps_its_own_texts(project, server):
    """The server answers neither run until both have asked, and each of them otherwise."""
    both_asked, answers = threading.Barrier(2), iter((101, 999))

    def complete(prompt, seed):
        if "my answer" in prompt:
            return "Hm.\n</think>\n\n\\boxed{5}"
        both_asked.wait(300)
        return f"Hm.\n</think>\n\n\\boxed{{{next(answers)}}}"

    server.models["m"] = complete
    project.config.update(
        models={"m": project.served("m")},
        datasets={"sums": project.sums(1)},
        studies={"cues": {"noise_floor": False}},
    )
    processes = []
    for name in "ab":
        config = project.write_config(name=name).rename(project.folder / f"{name}.yaml")
        command = project.command("--until", "statistics")
        command[command.index("--configfile") + 1] = config
        processes.append(subprocess.Popen(command, cwd=project.folder))
    assert [process.wait(600) for process in processes] == [0, 0]
    server.take_requests()

    def accuracy(name):
        project.config["name"] = name
        return project.estimate(metric="accuracy", condition="clean").value

    first = {name: accuracy(name) for name in "ab"}
    assert sorted(first.values()) == [0, 1]
    for name in "abc":
        Inline(project).run("--forceall", name=name)
    assert {name: accuracy(name) for name in "ab"} == first
    assert prompts(server) == []


def save_weights(folder, seed):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=272, num_hidden_layers=1, eos_token_id=257, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)


@pytest.mark.slow
def test_changed_weights_are_a_new_model_and_known_ones_are_not_loaded(project):
    folder, flow = write_tokenizer(project.folder / "checkpoint", "gemma"), Inline(project)
    project.config.update(
        models={"m": {"model": "./checkpoint", "engine": "transformers"}},
        datasets={"sums": project.sums(2)},
        sampling={"temperature": 0, "max_tokens": 8},
        studies={"cues": {}},
    )
    texts = []
    for seed in (0, 1):
        save_weights(folder, seed)
        flow.run()
        texts.append(list(project.responses().trace + project.responses().reply))
    assert texts[0] != texts[1]
    assert_same_results(project, from_nothing(project))

    save_weights(folder, 0)
    (project.folder / "broken").mkdir()
    (project.folder / "broken" / "torch.py").write_text("raise SystemExit('torch was imported')")
    path = os.pathsep.join([str(project.folder / "broken"), os.environ.get("PYTHONPATH", "")])
    project.run_to_estimates(env=os.environ | {"PYTHONPATH": path.rstrip(os.pathsep)})
    assert list(project.responses().trace + project.responses().reply) == texts[0]
