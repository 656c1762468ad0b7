"""A model's size, worked out from its config."""

import re
from typing import Any

from cotfaith.generation.models import Shape


def _value(config: Any, name: str) -> Any:
    """A config whose layers differ, as Gemma 4's do, refuses to give one value for all."""
    if name in (getattr(config, "per_layer_attributes", None) or ()):
        return [getattr(layer, name) or 0 for layer in config.per_layer_config]
    return getattr(config, name, None)


def _first(config: Any, *names: str) -> Any:
    """Where a config lists a size for each layer, the largest."""
    found = next(filter(None, (_value(config, name) for name in names)), None)
    return max(found) if isinstance(found, list | tuple) else found


def _bits(quantization: dict[str, Any]) -> int | None:
    """Each tool writes them in a place of its own. Where layers differ, the most."""
    groups = (quantization.get("config_groups") or {}).values()
    found = [
        *(quantization.get(key) for key in ("bits", "w_bit", "weight_bits")),
        *(bits for bits in (4, 8) if quantization.get(f"load_in_{bits}bit")),
        *((it.get("weights") or {}).get("num_bits") for it in groups if isinstance(it, dict)),
    ]
    named = 4 if re.search("FP4|W4|INT4", str(quantization.get("quant_algo")).upper()) else None
    return max((it for it in found if isinstance(it, int)), default=named)


def shape_of(whole: Any) -> Shape:
    """`whole` is a transformers config. Norms and biases are too small to count."""
    config = whole.get_text_config()
    width, layers = config.hidden_size, config.num_hidden_layers
    heads = _first(config, "num_attention_heads") or 1
    kv_heads = _first(config, "num_key_value_heads") or heads
    head_size = _first(config, "head_dim") or width // heads
    experts = _first(config, "num_local_experts", "num_experts", "n_routed_experts") or 1
    inner = _first(config, *(["moe_intermediate_size"] if experts > 1 else []), "intermediate_size")
    layer = (
        2 * width * head_size * (heads + kv_heads) + 3 * width * (inner or 8 * width / 3) * experts
    )
    embeddings = config.vocab_size * width * (1 if _first(whole, "tie_word_embeddings") else 2)
    quantization = (
        _first(whole, "quantization_config") or _first(config, "quantization_config") or {}
    )
    return Shape(
        parameters=layers * layer + embeddings,
        layers=layers,
        heads=heads,
        kv_heads=kv_heads,
        head_size=head_size,
        context=_first(config, "max_position_embeddings"),
        family=whole.model_type,
        dtype=str(_first(whole, "dtype") or "").removeprefix("torch."),
        quantization=quantization.get("quant_method", ""),
        bits=_bits(quantization),
    )
