"""Engine `transformers`: a batch on CPU, CUDA or MPS that drops finished rows and refills."""

import gc
import logging
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import torch

from cotfaith.errors import UserError
from cotfaith.generation.engines.drafts import Draft, in_prefix_order
from cotfaith.generation.engines.torch_attention import attend_in_blocks
from cotfaith.generation.engines.torch_batch import (
    CACHE_NAMES,
    Batch,
    Layers,
    cache_argument,
    has_plain_cache,
)
from cotfaith.generation.engines.torch_grammar import Constraint, Grammars
from cotfaith.generation.engines.torch_linear import pack_linear_layers
from cotfaith.generation.engines.torch_models import load_model
from cotfaith.generation.engines.torch_prefill import Prefiller
from cotfaith.generation.engines.torch_sampling import draw
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Decoding

_ROWS_ON_CUDA = 256
_ROWS_OFF_CUDA = 64
# A cache that grows is copied, and the rest is for activations.
_SHARE_OF_FREE = 0.4
_CACHE_BYTES_OFF_CUDA = 1 << 30
# Until they have joined, rows are held twice. Forced answers also finish, and are stored, sooner.
_JOINING_AT_ONCE = 1 / 8
_log = logging.getLogger(__name__)


def _free_gpu_bytes(network: Any) -> int | None:
    """Layers are spread evenly, so the fullest GPU sets the limit."""
    if network.device.type != "cuda":
        return None
    free = [torch.cuda.mem_get_info(gpu)[0] for gpu in range(torch.cuda.device_count())]
    return int(min(free) * len(free))


def _tokens_needed(drafts: Sequence[Draft]) -> int:
    return len(drafts) * max(len(draft.prompt) + draft.budget for draft in drafts)


class _Queue:
    """Drafts are made, and so tokenized, only when their turn is near."""

    def __init__(self, drafts: Iterator[Draft]) -> None:
        self._drafts = drafts
        self.ready: deque[Draft] = deque()

    def first(self) -> Draft | None:
        if not self.ready:
            self.ready.extend(islice(self._drafts, 1))
        return self.ready[0] if self.ready else None


class TransformersEngine:
    def __init__(self, model: ResolvedModel, tokens: Tokens) -> None:
        self._model, self._tokens = model, tokens
        self._network = load_model(model)
        if not model.adapter:
            pack_linear_layers(self._network)
        if has_plain_cache(self._network):
            attend_in_blocks(self._network)
        free = _free_gpu_bytes(self._network)
        rows, cache_bytes = _ROWS_OFF_CUDA, _CACHE_BYTES_OFF_CUDA
        if free is not None:
            rows, cache_bytes = _ROWS_ON_CUDA, int(free * _SHARE_OF_FREE)
        self._rows = model.settings.batch_size or rows
        self._cache_tokens = cache_bytes // self._bytes_per_token()
        self._grammars: Grammars | None = None
        self._constraints: WeakKeyDictionary[Draft, Constraint] = WeakKeyDictionary()

    def _bytes_per_token(self) -> int:
        shape = self._model.shape
        assert shape
        return int(
            2 * shape.layers * shape.kv_heads * shape.head_size * self._network.dtype.itemsize
        )

    def _fits(self, drafts: Sequence[Draft]) -> bool:
        return len(drafts) == 1 or (
            len(drafts) <= self._rows and _tokens_needed(drafts) <= self._cache_tokens
        )

    def _constrained(self, draft: Draft, logits: torch.Tensor) -> torch.Tensor:
        self._grammars = self._grammars or Grammars(
            self._tokens.definition, len(logits), self._model.end_tokens
        )
        if draft not in self._constraints:
            self._constraints[draft] = self._grammars.start(draft.order.decoding.json_schema)
        return self._constraints[draft].mask(logits, draft.generated)

    def _advance(self, drafts: Sequence[Draft], logits: torch.Tensor) -> None:
        """Give each draft its next token. If memory runs out, none has got one."""
        if not torch.isfinite(logits.amax(1)).all():
            raise UserError("the model's logits are not finite. Set 'dtype' to bfloat16 or float32")
        alike: dict[Decoding, list[int]] = defaultdict(list)
        for row, draft in enumerate(drafts):
            alike[draft.order.decoding].append(row)
            if draft.order.decoding.json_schema:
                logits[row] = self._constrained(draft, logits[row])
        chosen: dict[int, int] = {}
        for decoding, rows in alike.items():
            own = logits if len(alike) == 1 else logits[rows]
            places = [(drafts[row].order.seed, len(drafts[row].generated)) for row in rows]
            tokens = own.argmax(1).tolist() if decoding.greedy else draw(own, decoding, places)
            chosen.update(zip(rows, tokens, strict=True))
        for row, draft in enumerate(drafts):
            draft.extend([chosen[row]])

    def _draft(self, order: Order) -> Draft:
        return Draft(order, self._model, self._tokens)

    def _read_tree(
        self, prefill: Prefiller, waiting: _Queue, running: list[Draft]
    ) -> Generator[Draft, None, dict[Draft, Layers]]:
        """Start the next few drafts. Yields those that end at once, and returns the others."""
        before = len(running)
        running.append(waiting.ready.popleft())
        prefill.begin(running[-1])
        while (draft := waiting.first()) and self._fits([*running, draft]) and prefill.add(draft):
            running.append(waiting.ready.popleft())
        unread = running[before:]
        while unread:
            self._advance(unread, prefill.read())
            finished, unread = [it for it in unread if it.finish], []
            running[:] = [it for it in running if not it.finish]
            for draft in finished:
                yield draft
                for sequel in map(self._draft, draft.order.sequels()):
                    if self._fits([*running, sequel]) and prefill.add(sequel, draft):
                        running.append(sequel)
                        unread.append(sequel)
                    else:
                        waiting.ready.appendleft(sequel)
        return {draft: prefill.layers(draft) for draft in running[before:]}

    def _fill_and_step(self, waiting: _Queue, running: list[Draft]) -> Iterator[Draft]:
        """An unfinished draft is always in `waiting` or in `running`."""
        prefill, batch = Prefiller(self._network), Batch(self._network)
        while waiting.first() or running:
            joining: dict[Draft, Layers] = {}
            while (draft := waiting.first()) and self._fits([*running, draft]):
                joining |= yield from self._read_tree(prefill, waiting, running)
                held = sum(len(it.prompt) + len(it.generated) for it in joining)
                if held > self._cache_tokens * _JOINING_AT_ONCE:
                    break
            batch.regroup(joining)
            if running:
                self._advance(batch.rows, batch.step())
                yield from (draft for draft in running if draft.finish)
                running[:] = [draft for draft in running if not draft.finish]

    def _batched(self, drafts: Iterator[Draft]) -> Iterator[Draft]:
        """If memory runs out, the cache is dropped, and its drafts go on from their last tokens."""
        waiting, failed = _Queue(drafts), list[Draft]()
        while True:
            running: list[Draft] = []
            try:
                yield from self._fill_and_step(waiting, running)
                return
            except torch.OutOfMemoryError:
                if len(running) == 1 and running == failed:
                    raise
            # Only here, since the exception holds the frames, and they hold the tensors.
            gc.collect()
            torch.cuda.empty_cache()
            if len(running) > 1:
                self._cache_tokens = _tokens_needed(running) // 2
                _log.warning("The GPU is full at %d sequences. Going on with half.", len(running))
            waiting.ready.extendleft(reversed(running))
            failed = running

    def _one_by_one(self, drafts: Iterator[Draft]) -> Iterator[Draft]:
        name = cache_argument(self._network)
        for draft in drafts:
            ids = draft.prompt + draft.generated
            state: dict[str, object] = {}
            while not draft.finish:
                inputs = torch.tensor([ids], device=self._network.device)
                output = self._network(input_ids=inputs, use_cache=True, logits_to_keep=1, **state)
                past = [output[key] for key in CACHE_NAMES if key in output]
                state = {name: past[0]} if name and past else {}
                self._advance([draft], output.logits[:, -1].float())
                ids = draft.generated[-1:] if state else draft.prompt + draft.generated
            yield draft

    @torch.inference_mode()
    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion]]:
        drafts = map(self._draft, in_prefix_order(orders))
        run = self._batched if has_plain_cache(self._network) else self._one_by_one
        for draft in run(drafts):
            yield draft.order, draft.completion()
