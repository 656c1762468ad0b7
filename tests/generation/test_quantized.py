"""Checkpoints that are stored quantized, under transformers."""

import json
from dataclasses import replace

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation import quantized
from cotfaith.generation.resolve import resolve_model
from cotfaith.generation.store import Store
from tests.cluster.clusters import need
from tests.support.tokenizers import write_tokenizer

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "vocab_size": 288}


def stored_as(folder, **quantization):
    write_tokenizer(folder, "r1")
    config = {"model_type": "llama", "num_hidden_layers": 1, **SIZES}
    config |= {"quantization_config": quantization} if quantization else {}
    (folder / "config.json").write_text(json.dumps(config))
    model, _ = resolve_model("m", ModelSettings(model=str(folder)), Store(folder / "store"))
    identity = model.identity.model_copy(update={"dtype": "float32"})
    return model.model_copy(update={"identity": identity})


def test_packages_that_transformers_lacks_for_a_checkpoint_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(quantized, "find_spec", lambda name: name in ("torch", "optimum"))
    with pytest.raises(UserError, match="`pip install gptqmodel`"):
        quantized.check_loader(stored_as(tmp_path, quant_method="gptq", bits=4))
    with pytest.raises(UserError, match="cannot load a modelopt"):
        quantized.check_loader(stored_as(tmp_path, quant_method="modelopt"))
    quantized.check_loader(stored_as(tmp_path, quant_method="fp8"))


def test_w4a16_is_sized_at_four_bits_for_vllm_and_unpacked_for_transformers(tmp_path):
    groups = {"group_0": {"weights": {"num_bits": 4}}}
    model = stored_as(tmp_path, quant_method="compressed-tensors", config_groups=groups)

    def bits(shape, **settings):
        weights = replace(need("Qwen/Qwen3-8B", **settings), shape=shape).weight_bytes("bfloat16")
        return 8 * weights / shape.parameters

    assert bits(model.shape) == 5
    assert bits(model.shape, engine="transformers") == 16
    assert bits(quantized.as_probed(model).shape) == 16


def test_an_fp8_checkpoint_gives_the_activations_of_its_scaled_weights(tmp_path):
    import torch
    from safetensors.torch import save_file
    from transformers import LlamaConfig, LlamaForCausalLM

    from cotfaith.generation.engines.torch_activations import residuals

    torch.manual_seed(0)
    weights = LlamaForCausalLM(LlamaConfig(num_hidden_layers=1, **SIZES)).state_dict()
    packed = dict(weights)
    for name in [it for it in weights if it.endswith("proj.weight")]:
        packed[name] = (weights[name] * 64).to(torch.float8_e4m3fn)
        packed[f"{name}_scale_inv"] = torch.full((2, 2), 1 / 64)
        weights[name] = packed[name].float() / 64

    def taken(name, tensors, **quantization):
        (tmp_path / name).mkdir()
        save_file(tensors, tmp_path / name / "model.safetensors")
        model = stored_as(tmp_path / name, **quantization)
        [(_, by_layer)] = residuals(model, [[5, 6, 7]], [[2]], [1])
        return by_layer[1]

    fp8 = taken("fp8", packed, quant_method="fp8", weight_block_size=[16, 16])
    assert fp8 == pytest.approx(taken("whole", weights), abs=1e-5)
