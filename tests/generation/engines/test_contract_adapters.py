"""Folders, adapters and quantization, on a real model's tokenizer and small random weights."""

import json
import shutil
from pathlib import Path

import pytest

from cotfaith.errors import UserError
from cotfaith.records import Decoding
from tests.support.local_models import SMOL, Bench, plain_generate, request, write_adapter
from tests.support.vllm_cpu import vllm_worker

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

ASKED = request("Tell a long story about a fox.", 10)
VLLM = {"engine": "vllm", "engine_args": {"enforce_eager": True}, "context": 128}


@pytest.fixture(scope="module")
def network():
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    layers = {"num_hidden_layers": 2, "hidden_size": 128, "intermediate_size": 128}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    config = AutoConfig.from_pretrained(SMOL, **layers, **heads, initializer_range=0.3)
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()


@pytest.fixture(scope="module")
def base(network, tmp_path_factory):
    from transformers import AutoTokenizer

    folder = tmp_path_factory.mktemp("base")
    for part in (network, AutoTokenizer.from_pretrained(SMOL)):
        part.save_pretrained(folder / "model")
    return Bench(folder, model=str(folder / "model"), engine="transformers")


@pytest.fixture(scope="module")
def expected(base, network):
    """The tokens that peft and transformers alone give, with an adapter or without."""
    from peft import PeftModel

    def generate(adapter=None):
        used = PeftModel.from_pretrained(network, adapter) if adapter else network
        tokens = plain_generate(used, base.ids(ASKED), ASKED.max_tokens, base.model.end_tokens)
        if adapter:
            used.unload()
        return tokens

    return generate


@pytest.fixture(scope="module")
def adapters(network, tmp_path_factory):
    return [write_adapter(network, tmp_path_factory.mktemp("lora"), seed) for seed in range(3)]


@pytest.fixture(scope="module")
def weights_alone(base, tmp_path_factory):
    """A trainer's checkpoint: a folder with no tokenizer."""
    folder = tmp_path_factory.mktemp("checkpoint")
    for name in ("config.json", "model.safetensors"):
        (folder / name).symlink_to(Path(base.model.weights.folder, name))
    return str(folder)


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with vllm_worker(tmp_path_factory.mktemp("vllm") / "log") as running:
        yield running


@pytest.fixture
def misnamed(adapters, tmp_path):
    """An adapter that was trained with the model inside a wrapper."""
    from safetensors.torch import load_file, save_file

    file = shutil.copytree(adapters[0], tmp_path / "misnamed") / "adapter_model.safetensors"
    weights = {k.replace(".layers.", ".wrapped.layers."): v for k, v in load_file(file).items()}
    save_file({name: weight.clone() for name, weight in weights.items()}, file)
    return str(file.parent)


def like(base, **settings):
    return Bench(base.folder, model=base.model.settings.model, **settings)


def test_three_adapters_are_three_models(base, adapters, expected):
    keys, texts = {base.model.identity.key}, {expected()}
    for adapter in adapters:
        bench = like(base, engine="transformers", adapter=adapter).load()
        [completion] = bench.complete(ASKED)
        assert completion.tokens == expected(adapter)
        keys.add(bench.model.identity.key)
        texts.add(completion.tokens)
    assert len(keys) == len(texts) == 4


def test_transformers_runs_a_folder_with_a_tokenizer_from_elsewhere(base, weights_alone, expected):
    bench = Bench(base.folder, model=weights_alone, tokenizer=SMOL, engine="transformers").load()
    assert bench.complete(ASKED)[0].tokens == expected()


def test_vllm_runs_such_a_folder_with_an_adapter(base, weights_alone, adapters, expected, worker):
    settings = {"model": weights_alone, "tokenizer": SMOL, "adapter": adapters[1], **VLLM}
    bench = Bench(base.folder, **settings).load(worker)
    choice = Decoding(json_schema=json.dumps({"enum": ["ja", "nein"]}))
    story, chosen = bench.complete(ASKED, request("Is 7 prime?", 10, choice))
    assert story.tokens == expected(adapters[1]) != expected()
    assert chosen.finish == "stop" and json.loads(chosen.text) in ("ja", "nein")


@pytest.mark.filterwarnings("ignore:Found missing adapter keys")
def test_transformers_refuses_an_adapter_that_would_change_nothing(base, misnamed):
    with pytest.raises(UserError, match="misnamed changes nothing"):
        like(base, engine="transformers", adapter=misnamed).load()


def test_vllm_refuses_an_adapter_that_would_change_nothing(base, misnamed, tmp_path):
    with vllm_worker(tmp_path / "log") as own, pytest.raises(UserError, match="changes nothing"):
        like(base, adapter=misnamed, **VLLM).load(own)


@pytest.mark.parametrize(
    ("quantization", "cure"), [("bitsandbytes", "vllm-bnb-plugin"), ("fp-8", "'fp8'")]
)
def test_vllm_names_the_cure_for_a_quantization_that_it_lacks(base, worker, quantization, cure):
    with pytest.raises(UserError, match=cure):
        like(base, quantization=quantization, **VLLM).load(worker)


def test_bitsandbytes_gives_the_text_of_a_model_in_nf4(base):
    from transformers import AutoModelForCausalLM, BitsAndBytesConfig

    nf4 = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    small = AutoModelForCausalLM.from_pretrained(
        base.model.weights.folder, dtype="float32", device_map="cpu", quantization_config=nf4
    )
    bench = like(base, engine="transformers", quantization="bitsandbytes")
    [completion] = bench.load().complete(request("Tell a long story about a fox.", 4))
    assert completion.tokens == plain_generate(small, base.ids(ASKED), 4, base.model.end_tokens)
    assert bench.engine._network.is_loaded_in_4bit
    assert bench.model.identity.key != base.model.identity.key
