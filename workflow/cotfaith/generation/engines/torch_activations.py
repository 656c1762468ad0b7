"""The residual stream over prompts, at chosen layers and tokens."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch

from cotfaith.errors import UserError
from cotfaith.generation.engines.torch_models import load_model
from cotfaith.generation.models import ResolvedModel

_BATCH_TOKENS = 4096


class _DeepEnough(Exception):
    """Ends a forward pass after the last layer that is wanted."""


def _blocks(network: Any, depth: int) -> Any:
    for module in network.get_decoder().modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
            return module
    raise UserError(f"the {depth} layers of {type(network).__name__} cannot be found")


def _batches(prompts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Prompts of one length need no padding, which some architectures cannot mask."""
    by_length = defaultdict(list)
    for index, prompt in enumerate(prompts):
        by_length[len(prompt)].append(index)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


@torch.inference_mode()
def residuals(
    model: ResolvedModel,
    prompts: Sequence[Sequence[int]],
    places: Sequence[Sequence[int]],
    layers: Collection[int],
) -> Iterator[tuple[list[int], dict[int, np.ndarray]]]:
    """Batches of prompts' indices, each with an array of prompt, place and feature for a layer.

    Hooks take them, since transformers' own last hidden state has been through the final norm.
    """
    assert model.shape
    depth = model.shape.layers
    # Another engine's arguments mean nothing to transformers.
    arguments = model.settings.engine_args if model.settings.engine == "transformers" else {}
    settings = model.settings.model_copy(update={"engine_args": arguments})
    network = load_model(model.model_copy(update={"settings": settings}))
    taken: dict[int, np.ndarray] = {}
    wanted: list[Sequence[int]] = []

    def keep(layer: int, block: Any, inputs: Any, output: Any) -> None:
        stream = output[0] if isinstance(output, tuple) else output
        if stream.ndim != 3:
            raise UserError(f"{type(network).__name__} has no single residual stream")
        rows = torch.arange(len(wanted), device=stream.device)[:, None]
        kept = stream[rows, torch.tensor(wanted, device=stream.device)].float()
        if not torch.isfinite(kept).all():
            raise UserError("the activations are not finite. Set 'dtype' to bfloat16 or float32")
        taken[layer] = kept.cpu().numpy()
        if layer == max(layers):
            raise _DeepEnough

    for layer in layers:
        _blocks(network, depth)[layer - 1].register_forward_hook(partial(keep, layer))
    for batch in _batches(prompts):
        wanted[:] = [places[it] for it in batch]
        ids = torch.tensor([prompts[it] for it in batch], device=network.device)
        with suppress(_DeepEnough):
            network(input_ids=ids, use_cache=False)
        yield batch, {layer: taken.pop(layer) for layer in layers}
