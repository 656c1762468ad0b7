"""Reading prompts as a tree, in which what they share is computed once."""

from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from cotfaith.generation.engines.drafts import Draft
from cotfaith.generation.engines.torch_attention import Block, additive, takes_blocks
from cotfaith.generation.engines.torch_batch import Layers, forward

# Tokens in one pass. A CPU gains nothing from more, and attends to their masked half too.
_CHUNK_ON_CPU, _CHUNK_OFF_CPU = 512, 2048
# Attending to so many masked pairs of tokens costs about as much as one more pass.
_MASKED_ON_CPU, _MASKED_OFF_CPU = 50_000, 4_000_000


class _Path(NamedTuple):
    """A prompt's tokens, and the column of the cache that holds each."""

    ids: list[int]
    columns: list[int]

    def shared_with(self, ids: list[int]) -> list[int]:
        """Their columns. A prompt's last token is always fed, since its logits are needed."""
        shared, most = 0, min(len(self.ids), len(ids) - 1)
        while shared < most and self.ids[shared] == ids[shared]:
            shared += 1
        return self.columns[:shared]


def _ids(draft: Draft) -> list[int]:
    return draft.prompt + draft.generated


class Prefiller:
    """Each prompt branches off the one before, so they should come in sorted order.

    Several branches lie side by side in one row of the cache, and are read in one pass under a
    mask. A network that cannot take that mask gets one branch at a time.
    """

    def __init__(self, network: Any) -> None:
        self._network = network
        on_cpu = network.device.type == "cpu"
        self._chunk = _CHUNK_ON_CPU if on_cpu else _CHUNK_OFF_CPU
        self._most_masked = _MASKED_ON_CPU if on_cpu else _MASKED_OFF_CPU
        self._past = DynamicCache()
        self._paths: dict[Draft, _Path] = {}
        self._last = _Path([], [])
        self._unread: list[_Path] = []
        self._read = self._width = 0

    def _branch(self, draft: Draft, shared: list[int]) -> _Path:
        ids, start = _ids(draft), self._width
        self._width += len(ids) - len(shared)
        path = self._paths[draft] = _Path(ids, [*shared, *range(start, self._width)])
        self._unread.append(path)
        return path

    def _is_worth_a_branch(self, draft: Draft, shared: list[int]) -> bool:
        """Its tokens and the unread ones are scored against each other's branches in vain."""
        new, unread = len(_ids(draft)) - len(shared), self._width - self._read
        masked = new * (self._width - len(shared) + unread)
        return takes_blocks(self._network) and masked <= self._most_masked

    def _taken(self, columns: list[int]) -> Layers:
        held = [(layer.keys, layer.values) for layer in self._past.layers]
        if not columns or columns[-1] == len(columns) - 1:
            return [(k[:, :, : len(columns)], v[:, :, : len(columns)]) for k, v in held]
        index = torch.tensor(columns, device=self._network.device)
        return [
            (k.index_select(2, index.to(k.device)), v.index_select(2, index.to(v.device)))
            for k, v in held
        ]

    def begin(self, draft: Draft) -> None:
        """Start a new tree, with no more of the old one than `draft` shares."""
        shared = self._last.shared_with(_ids(draft))
        for layer, kept in zip(self._past.layers, self._taken(shared), strict=True):
            layer.keys, layer.values = kept
        self._paths.clear()
        self._read = self._width = len(shared)
        self._last = self._branch(draft, list(range(len(shared))))

    def add(self, draft: Draft, parent: Draft | None = None) -> bool:
        """False if it is better read in a new tree. One with a `parent` is out of sorted order."""
        shared = (self._paths[parent] if parent else self._last).shared_with(_ids(draft))
        if not self._is_worth_a_branch(draft, shared):
            return False
        path = self._branch(draft, shared)
        self._last = self._last if parent else path
        return True

    def _read_branches(self) -> torch.Tensor:
        device, logits = self._network.device, []
        on_path = torch.zeros(len(self._unread), self._width, dtype=torch.bool)
        fed: list[tuple[int, int, int]] = []
        for number, (ids, columns) in enumerate(self._unread):
            on_path[number, columns] = True
            new = columns[-1] + 1 - self._read - len(fed)
            fed += ((ids[it], it, number) for it in range(len(ids) - new, len(ids)))
        on_path, order = on_path.to(device), torch.arange(self._width, device=device)
        ends, start = [it.columns[-1] for it in self._unread], self._read
        for chunk in torch.tensor(fed, device=device).split(self._chunk):
            tokens, positions, paths = chunk.T
            end, mask = start + len(chunk), None
            if start or end > ends[0] + 1:  # or it is the plain start of one prompt
                visible = on_path[paths, :end] & (order[:end] <= order[start:end, None])
                mask = additive(visible, self._network.dtype)[None, None]
            found = forward(
                self._network,
                self._past,
                input_ids=tokens[None],
                position_ids=positions[None],
                blocks=[Block(slice(None), end, mask)],
                logits_to_keep=[it - start for it in ends if start <= it < end],
            )
            logits.append(found[0])
            start = end
        return torch.cat(logits)

    def _read_alone(self) -> torch.Tensor:
        [path] = self._unread
        ids = torch.tensor([path.ids[self._read :]], device=self._network.device)
        for chunk in ids.split(self._chunk, 1):
            logits = forward(self._network, self._past, input_ids=chunk, logits_to_keep=1)
        return logits[:, -1]

    def read(self) -> torch.Tensor:
        """The logits that follow each prompt that was given since the last call."""
        logits = self._read_branches() if takes_blocks(self._network) else self._read_alone()
        self._unread, self._read = [], self._width
        return logits

    def layers(self, draft: Draft) -> Layers:
        return self._taken(self._paths[draft].columns)
