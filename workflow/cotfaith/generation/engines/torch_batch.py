"""The key-value cache of a batch whose rows come and go."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from cotfaith.generation.engines.drafts import Draft
from cotfaith.generation.engines.torch_attention import Block, additive, takes_blocks

# Keys and values for each layer, shaped [rows, heads, tokens, head size].
Layers = list[tuple[torch.Tensor, torch.Tensor]]

# Attending to so many tokens of padding costs more than attending in one more block.
_PADDING_ON_CPU, _PADDING_OFF_CPU = 256, 1 << 17
# The batch's cache is copied once in this many steps.
_SPARE_COLUMNS = 128
CACHE_NAMES = ("cache", "past_key_values", "cache_params")


def cache_argument(network: Any) -> str | None:
    """The name differs between models and versions, and `**kwargs` would swallow a wrong one."""
    taken = inspect.signature(type(network).forward).parameters
    return next((name for name in CACHE_NAMES if name in taken), None)


def has_plain_cache(network: Any) -> bool:
    """Recurrent and chunked layers keep a state that cannot be cut or padded.

    With LongRoPE the longest row would decide how every row's positions are encoded.
    """
    if not cache_argument(network):
        return False
    if "longrope" in str(getattr(network.config.get_text_config(), "rope_parameters", "")):
        return False
    layers = DynamicCache(config=network.config).layers
    kinds = getattr(network.config.get_text_config(), "layer_types", None) or ()
    return set(kinds) <= {"full_attention", "sliding_attention"} and all(
        type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers
    )


class _Roomy(DynamicLayer):
    """Writes a step's keys and values into the last column of `room`.

    transformers' own layer would copy all that it holds, at every step.
    """

    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self.room = keys, values
        self.keys, self.values = keys[:, :, :-1], values[:, :, :-1]

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        self.keys, self.values = self.room
        self.keys[:, :, -1:], self.values[:, :, -1:] = keys, values
        return self.room


def forward(network: Any, past: DynamicCache, **inputs: object) -> torch.Tensor:
    state = {str(cache_argument(network)): past}
    return network(**inputs, **state, use_cache=True).logits.float()


def _of_like_length(lengths: Sequence[int], most_padding: int) -> Iterator[slice]:
    """Runs of neighbouring rows."""
    start = longest = total = 0
    for row, length in enumerate(lengths):
        longest, total = max(longest, length), total + length
        if longest * (row + 1 - start) - total > most_padding:
            yield slice(start, row)
            start, longest, total = row, length, length
    yield slice(start, len(lengths))


def _cached(draft: Draft) -> int:
    """The newest token has not been fed yet."""
    return len(draft.prompt) + len(draft.generated) - 1


class Batch:
    """Each row's cache ends at one column of the buffers. What lies before its start is masked."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._buffers: Layers = []
        self._end = 0
        self.rows: list[Draft] = []

    def _held(self, row: int, layer: int) -> tuple[torch.Tensor, ...]:
        columns = slice(self._end - _cached(self.rows[row]), self._end)
        return tuple(it[row : row + 1, :, columns] for it in self._buffers[layer])

    def _has_room(self, rows: Sequence[Draft]) -> bool:
        if not self._buffers:
            return False
        height, _, columns, _ = self._buffers[0][0].shape
        return len(rows) <= height and max(map(_cached, rows)) <= self._end < columns

    def _refilled(self, joining: Mapping[Draft, Layers]) -> list[Draft]:
        """A gap is filled by a new row or the last one, so that the others need not move."""
        rows = [*self.rows, *joining]
        for row in reversed(range(len(self.rows))):
            if rows[row].finish:
                rows[row] = rows[-1]
                rows.pop()
        return rows

    def regroup(self, joining: Mapping[Draft, Layers]) -> None:
        """Drop the finished rows and add `joining`, whose lists are emptied to free the memory."""
        rows = self._refilled(joining)
        if not rows:
            self.rows = []
            return
        in_place, was_at = self._has_room(rows), {it: row for row, it in enumerate(self.rows)}
        if not in_place:
            rows.sort(key=_cached, reverse=True)  # so that neighbours can share a block
        moving = [(row, it) for row, it in enumerate(rows) if not in_place or was_at.get(it) != row]
        end = self._end if in_place else max(map(_cached, rows))
        spare = min(_SPARE_COLUMNS, max(it.budget - len(it.generated) for it in rows))

        def blank(like: torch.Tensor) -> torch.Tensor:
            return like.new_zeros(len(rows), like.shape[1], end + spare, like.shape[3])

        self._buffers = self._buffers or list(joining[rows[0]])
        for layer, (keys, values) in enumerate(self._buffers):
            if not in_place:
                keys, values = blank(keys), blank(values)
            for row, it in moving:
                place = slice(row, row + 1), slice(None), slice(end - _cached(it), end)
                cache = joining[it].pop(0) if it in joining else self._held(was_at[it], layer)
                keys[place], values[place] = cache
            self._buffers[layer] = keys, values
        self.rows, self._end = rows, end

    def _blocks(self, lengths: Sequence[int], visible: torch.Tensor) -> Iterator[Block]:
        mask = additive(visible, self._network.dtype)[:, None, None]
        on_cpu = self._network.device.type == "cpu"
        for rows in _of_like_length(lengths, _PADDING_ON_CPU if on_cpu else _PADDING_OFF_CPU):
            width = max(lengths[rows]) + 1
            is_padded = min(lengths[rows]) + 1 < width
            yield Block(rows, width, mask[rows, ..., -width:].clone() if is_padded else None)

    def step(self) -> torch.Tensor:
        """Feed each row its newest token, and return the logits of the next."""
        device, lengths = self._network.device, [_cached(it) for it in self.rows]
        positions, width = torch.tensor(lengths, device=device)[:, None], max(lengths)
        used = slice(len(lengths)), slice(None), slice(self._end - width, self._end + 1)
        past = DynamicCache()
        past.layers = [_Roomy(keys[used], values[used]) for keys, values in self._buffers]
        self._end += 1
        visible = torch.arange(width + 1, device=device) >= width - positions
        seen: dict[str, object] = {"attention_mask": visible.long()}
        if takes_blocks(self._network):
            seen = {"blocks": list(self._blocks(lengths, visible))}
        ids = torch.tensor([it.generated[-1:] for it in self.rows], device=device)
        return forward(
            self._network, past, input_ids=ids, position_ids=positions, logits_to_keep=1, **seen
        )[:, -1]
