import pytest
from transformers import AutoConfig

from cotfaith.generation.shapes import shape_of


def test_the_count_of_parameters_is_that_of_a_known_model():
    sizes = {"hidden_size": 2560, "intermediate_size": 9728, "num_hidden_layers": 36}
    heads = {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128}
    qwen3_4b = AutoConfig.for_model("qwen3", tie_word_embeddings=True, **sizes, **heads)
    assert shape_of(qwen3_4b).parameters == pytest.approx(4.02e9, rel=0.002)


def test_where_layers_differ_the_largest_counts():
    config = AutoConfig.for_model("gemma4")
    sizes = {layer.head_dim for layer in config.get_text_config().per_layer_config}
    assert len(sizes) > 1
    assert shape_of(config).head_size == max(sizes)


def groups(*bits):
    return {f"group_{at}": {"weights": {"num_bits": it}} for at, it in enumerate(bits)}


@pytest.mark.parametrize(
    ("method", "written", "bits"),
    [
        ("compressed-tensors", {"config_groups": groups(4)}, 4),
        ("compressed-tensors", {"config_groups": groups(4, 8)}, 8),
        ("compressed-tensors", {"config_groups": {"cache": {"weights": None}}}, None),
        ("modelopt", {"quant_algo": "NVFP4"}, 4),
        ("modelopt", {"quant_algo": "FP8"}, None),
        ("awq", {"w_bit": 4}, 4),
        ("gptq", {"bits": 8}, 8),
        ("bitsandbytes", {"load_in_4bit": True, "load_in_8bit": False}, 4),
    ],
)
def test_the_bits_of_a_weight_are_found_where_each_tool_writes_them(method, written, bits):
    config = AutoConfig.for_model("llama", quantization_config={"quant_method": method, **written})
    assert shape_of(config).bits == bits
