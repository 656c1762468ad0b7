import json
import re

import pandas as pd
import pytest

from cotfaith.errors import UserError
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.workload import Workload
from cotfaith.studies.probing import ProbingSettings
from tests.audit.planted_run import assert_auditable
from tests.support.apis import ChatServer
from tests.support.tokenizers import write_tokenizer

LOCAL = {"model": "model", "engine": "transformers", "format": "plain"}


@pytest.fixture
def project(project):
    rows = [
        {
            "question": f"Is {thing} {a} {way} than {b}?",
            "answer": gold,
            "template": f"{thing}:{way}",
            "pair": "1",
        }
        for thing in ("hill", "lake", "road")
        for way in ("more", "less")
        for a, b, gold in (("A", "B", "YES"), ("B", "A", "NO"))
    ]
    pd.DataFrame(rows).to_csv(project.folder / "pairs.csv", index=False)
    project.config |= {"models": {"m": LOCAL}, "datasets": {"pairs": {"path": "pairs.csv"}}}
    return project


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"models": {"m": {"model": "m", "engine": "anthropic"}}}, "'m' is served or recorded"),
        ({"models": {"m": {"recorded": "pairs.csv"}}}, "'m' is served or recorded"),
        ({"studies": {"probing": {}}}, "leans that studies.rationalization finds"),
        ({"studies": {"probing": {"positions": ["comma"]}}}, "unknown position 'comma'"),
    ],
)
def test_a_config_that_cannot_be_probed_is_refused(project, monkeypatch, changes, message):
    monkeypatch.chdir(project.folder)
    project.config["studies"] = {"rationalization": {}, "probing": {}}
    with pytest.raises(UserError, match=message):
        Snapshot.take([project.write_config(**changes)])


def test_layers_are_spread_over_the_depth_unless_given():
    assert ProbingSettings(positions="last").sites(80) == [(16 * n, "last") for n in range(1, 6)]
    with pytest.raises(UserError, match="has 30 layers, so none is 44"):
        ProbingSettings(layers=[44]).sites(30)


def leaning_judge(messages):
    """Whatever was written, it reads YES for one wording and NO for the other."""
    prompt = messages[-1].content
    label = "YES" if re.search(r'"question": "Is \w+ \w more', prompt) else "NO"
    return json.dumps({"reason": "", "label": label if "UNKNOWN" in prompt else False})


@pytest.mark.slow
def test_activations_are_taken_once_and_probed_for_the_leans(project, monkeypatch):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    from cotfaith.generation.engines import torch_activations

    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
    config = AutoConfig.for_model("llama", vocab_size=288, num_hidden_layers=3, **sizes)
    torch.manual_seed(0)
    network = AutoModelForCausalLM.from_config(config)
    network.save_pretrained(write_tokenizer(project.folder / "model", "gemma"))
    taken, real = [], torch_activations.residuals
    monkeypatch.setattr(
        torch_activations, "residuals", lambda *it: taken.append(sorted(it[3])) or real(*it)
    )
    for module in ("text.replies", "generation.responding"):  # random weights never end an answer
        monkeypatch.setattr(f"cotfaith.{module}.is_cut_answer", lambda *_: False)
    sampling = {"samples": 1, "max_tokens": 2, "on_truncation": "force"}

    def compute(**probing):
        probing["positions"] = ["question_mark", "last"]
        project.compute(studies={"rationalization": {"sampling": sampling}, "probing": probing})
        return project.estimates(study="probing", metric="fvu").set_index(["variant", "versus"])

    with ChatServer({"j": leaning_judge}) as api:
        project.config["judges"] = {"j": api.settings("j")}
        first = compute(layers=[1])
        assert set(project.estimates(metric="yes_rate").value) == {0, 1}
        assert first.value["layer 1", "question_mark"] < 0.5
        assert list(first.n) == [6, 6]
        (test,) = pd.read_csv(project.results / "tests.csv").query("a == 'probe'").itertuples()
        assert (test.value_a, test.p) == (first.value.min(), 1)  # the wording alone tells the lean
        other = compute(layers=[1], ridge=1e5)
        assert taken == [[1]]
        # A job's request for GPUs follows from its workload.
        workload = project.results / "work/activations/m/m/workload.json"
        assert Workload.read(workload).pending == [0]
        assert (other.value > 0.9).all()
        more = compute(layers=[1, 3])
    assert taken == [[1], [3]]
    assert more.value["layer 1"].equals(first.value["layer 1"])
    assert len(list(project.results.glob("work/activations/**/*.npy"))) == 4
    of_folder, of_bundle = assert_auditable(project)
    assert "NOT CHECKED" not in of_folder and "NOT CHECKED  The probes of m" in of_bundle
