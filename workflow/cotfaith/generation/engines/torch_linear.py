"""Faster linear layers for an x86 CPU."""

import os
import platform
from typing import Any

import torch

from cotfaith.generation.engines.torch_attention import family

# These do nothing with such a layer but call it. Others, and adapters, may read its weights.
_FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "gemma3")
_TYPICAL_ROWS = 64
# So many rows of weights stay in the CPU's cache between being widened and being used.
_WIDENED_AT_ONCE = 256


class _Packed(torch.nn.Module):
    """Float32 weights, laid out once for oneDNN by the operators that `torch.compile` would choose.

    torch's own layer lays them out at every call. For a few rows that takes as long as the product.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")


class _Widened(torch.nn.Linear):
    """Bfloat16 weights that are multiplied in float32, a slice at a time.

    Without AVX-512, torch goes through the weights once for each row of a batch.
    """

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if inputs.shape[:-1].numel() <= 2:
            return super().forward(inputs)
        wide, room = inputs.float(), torch.empty(_WIDENED_AT_ONCE, self.in_features)
        slices = (room[: len(it)].copy_(it) for it in self.weight.split(_WIDENED_AT_ONCE))
        outputs = torch.cat([torch.nn.functional.linear(wide, it) for it in slices], -1)
        return (outputs if self.bias is None else outputs + self.bias).to(inputs.dtype)


def _is_on_x86_in(network: Any, dtype: torch.dtype) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    kinds = {(it.device.type, it.dtype) for it in network.parameters()}
    return is_x86 and torch.backends.mkldnn.is_available() and kinds == {("cpu", dtype)}


def pack_linear_layers(network: Any) -> None:
    """What this gains depends on the CPU, so the benchmarks turn it off."""
    is_wanted = os.environ.get("COTFAITH_PACK_WEIGHTS") != "0"
    if is_wanted and family(network) in _FAMILIES and _is_on_x86_in(network, torch.float32):
        for parent in [it for it in network.modules() if type(it) is not torch.nn.Linear]:
            for name, child in parent.named_children():
                if type(child) is torch.nn.Linear:
                    setattr(parent, name, _Packed(child))


def widen_linear_layers(network: Any) -> None:
    """The layers keep their weights, so this suits every family and adapter."""
    if _is_on_x86_in(network, torch.bfloat16) and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        for layer in network.modules():
            if type(layer) is torch.nn.Linear:
                layer.__class__ = _Widened
