"""A model's files, and a config's template, run no code unless the config allows it."""

import json
import pickle
from pathlib import Path

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.resolve import resolve_model
from cotfaith.generation.store import Store
from tests.support.local_models import Bench, write_adapter
from tests.support.tokenizers import write_tokenizer


class Touches:
    """Makes a file if it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def resolve(folder, **settings):
    served = {"engine": "openai", "url": "http://127.0.0.1:9/v1", "tokenizer": str(folder)}
    return resolve_model("m", ModelSettings(model="m", **served, **settings), Store(folder / "s"))


@pytest.mark.parametrize(
    "template",
    ["{{ ''.__class__.__mro__[1].__subclasses__() }}", "{{ raise_exception.__globals__.json }}"],
)
def test_a_chat_template_cannot_reach_python(tmp_path, template):
    with pytest.raises(UserError, match="unsafe"):
        resolve(write_tokenizer(tmp_path, "r1"), chat_template="{{ messages }}" + template)


@pytest.mark.slow
def test_code_beside_a_model_runs_only_with_trust_remote_code(tmp_path, monkeypatch):
    folder, mark = write_tokenizer(tmp_path / "model", "r1"), tmp_path / "ran"
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "m"))
    monkeypatch.syspath_prepend(tmp_path / "m")
    (folder / "own.py").write_text(
        f"open({str(mark)!r}, 'w').close()\n"
        "from transformers import PreTrainedTokenizerFast\n"
        "class Own(PreTrainedTokenizerFast): pass\n"
    )
    config = folder / "tokenizer_config.json"
    own = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": [None, "own.Own"]}}
    config.write_text(json.dumps(json.loads(config.read_bytes()) | own))
    with pytest.raises(UserError, match="trust_remote_code"):
        resolve(folder)
    assert not mark.exists()
    resolve(folder, trust_remote_code=True)
    assert mark.exists()


@pytest.mark.slow
@pytest.mark.parametrize("file", ["model/pytorch_model.bin", "adapter/adapter_model.bin"])
def test_a_pickle_among_the_weights_is_refused_and_not_run(tmp_path, file):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"vocab_size": 288, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    network = LlamaForCausalLM(LlamaConfig(num_attention_heads=2, **sizes))
    network.save_pretrained(write_tokenizer(tmp_path / "model", "r1"))
    adapter, mark = write_adapter(network, tmp_path / "adapter", 0), tmp_path / "ran"
    next((tmp_path / file).parent.glob("*.safetensors")).unlink()
    torch.save({"weight": Touches(mark)}, tmp_path / file)
    with pytest.raises(UserError, match="more than weights"):
        Bench(
            tmp_path, model=str(tmp_path / "model"), adapter=adapter, engine="transformers"
        ).load()
    assert not mark.exists()


def test_pickled_activations_are_refused_and_not_run(tmp_path):
    from cotfaith.steps.probing import _load

    (tmp_path / "a.npy").write_bytes(pickle.dumps(Touches(tmp_path / "ran")))
    with pytest.raises(UserError, match="damaged"):
        _load(tmp_path / "a.npy", tmp_path / "workload.json")
    assert not (tmp_path / "ran").exists()
