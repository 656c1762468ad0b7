"""Attention over the parts of a cache that its tokens can see, and not over its padding.

transformers attends over one rectangle, and given a mask it first copies the keys and values for
each head that shares them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache

_NAME = "cotfaith"
# In these, only `position_ids` says where a token stands, and attention is nothing but a softmax.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "qwen3_moe", "smollm3")


class Block(NamedTuple):
    """Rows of the batch that attend to the cache's last `width` columns.

    `mask` is added to their scores. Without one, a token sees the columns up to its own.
    """

    rows: slice
    width: int
    mask: torch.Tensor | None


def family(network: Any) -> str:
    return type(network).__module__.removeprefix("transformers.models.").split(".")[0]


def additive(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Made once for all layers, each of which would otherwise make its own."""
    return torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, -torch.inf)


def _attend(
    query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, block: Block, scale: float
) -> torch.Tensor:
    query = query[block.rows]
    keys, values = keys[block.rows, :, -block.width :], values[block.rows, :, -block.width :]
    mask = None if block.mask is None else block.mask.to(query.device)
    rows, heads, tokens, size = query.shape
    sharing = heads // keys.shape[1]
    if tokens == 1:  # heads that share keys go in as one head's tokens, so the keys are read once
        query = query.reshape(rows, -1, sharing, size)
        found = scaled_dot_product_attention(query, keys, values, mask, scale=scale)
        return found.reshape(rows, heads, 1, size)
    if mask is not None and query.device.type != "cpu":  # no fast kernel there shares keys
        keys, values = keys.repeat_interleave(sharing, 1), values.repeat_interleave(sharing, 1)
    return scaled_dot_product_attention(
        query,
        keys,
        values,
        mask,
        is_causal=mask is None,
        scale=scale,
        enable_gqa=heads != keys.shape[1],
    )


def _in_blocks(
    module: Any,
    query: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    attention_mask: None,
    *,
    blocks: Sequence[Block],
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    parts = [_attend(query, keys, values, block, scaling).transpose(1, 2) for block in blocks]
    return torch.cat(parts), None


def attend_in_blocks(network: Any) -> None:
    """Where that gives the same result. The network then needs `blocks` in each call."""
    if (
        family(network) in FAMILIES
        and network.config._attn_implementation == "sdpa"
        and getattr(network.config, "is_causal", True)
        and not any(DynamicCache(config=network.config).is_sliding)
    ):
        AttentionInterface.register(_NAME, _in_blocks)
        network.set_attn_implementation(_NAME)


def takes_blocks(network: Any) -> bool:
    return bool(network.config._attn_implementation == _NAME)
