"""Which GPUs a model needs: its weights, and a KV cache for enough full-length sequences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from cotfaith.config.cluster import Cluster
from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError, suggestion
from cotfaith.generation.models import Shape
from cotfaith.generation.quantized import UNPACKED

GB = 2**30  # as GPU makers and Slurm count
# vLLM takes 90% of a GPU, and some of that goes to activations and CUDA graphs.
USABLE = 0.85
# With fewer, a GPU spends its time reading the weights for a handful of tokens.
USEFUL_SEQUENCES = 12

# Below this many parameters, float32 is faster on most CPUs and its memory is of no account.
_LARGE_FOR_A_CPU = 1e9
_OVERFLOW_IN_FLOAT16 = ("gemma2", "gemma3", "gemma4", "glm4")
_FOUR_BIT = ("awq", "gptq", "bitsandbytes", "fp4")


class Card(Protocol):
    @property
    def memory_gb(self) -> float: ...

    @property
    def per_node(self) -> int: ...

    @property
    def bf16(self) -> bool: ...

    @property
    def price(self) -> float: ...


@dataclass(frozen=True)
class Need:
    """`length` is the longest sequence, in tokens. `dtype` is empty until it is settled."""

    settings: ModelSettings
    shape: Shape
    length: int
    dtype: str = ""

    def dtype_on(self, card: Card | None) -> str:
        if settled := self.settings.dtype or self.dtype:
            return settled
        if card is None:
            return "float32" if self.shape.parameters < _LARGE_FOR_A_CPU else "bfloat16"
        if self.shape.family.startswith(_OVERFLOW_IN_FLOAT16):
            return "bfloat16" if card.bf16 else "float32"
        return "bfloat16" if card.bf16 and self.shape.dtype != "float16" else "float16"

    def weight_bytes(self, dtype: str) -> float:
        method = self.shape.quantization or self.settings.quantization
        if not method or (self.settings.engine == "transformers" and method in UNPACKED):
            return self.shape.parameters * _width(dtype)
        bits = self.shape.bits or (4 if any(name in method for name in _FOUR_BIT) else 8)
        # One bit more pays for the scales, and for the embeddings, which stay as they are.
        return self.shape.parameters * (bits + 1) / 8

    def cache_bytes_per_token(self, dtype: str, count: int) -> int:
        """Over all GPUs. With more GPUs than KV heads, vLLM keeps a copy of a head on each."""
        shape = self.shape
        heads = max(shape.kv_heads, count if self.settings.engine == "vllm" else 1)
        return 2 * shape.layers * heads * shape.head_size * _width(dtype)

    def splits_over(self, count: int) -> bool:
        """vLLM shares out each layer's heads. transformers shares out whole layers."""
        heads, kv_heads = self.shape.heads, self.shape.kv_heads
        evenly = heads % count == 0 and (kv_heads % count == 0 or count % kv_heads == 0)
        return evenly or self.settings.engine != "vllm"


def _width(dtype: str) -> int:
    return 4 if dtype == "float32" else 2


@dataclass(frozen=True)
class Placement:
    """A model on `count` GPUs of the kind named `gpu`, or with no card on the CPU."""

    need: Need
    gpu: str = ""
    card: Card | None = None
    count: int = 0

    @property
    def dtype(self) -> str:
        return self.need.dtype_on(self.card)

    @property
    def weight_bytes(self) -> float:
        return self.need.weight_bytes(self.dtype)

    @property
    def memory_gb(self) -> float:
        return self.card.memory_gb * self.count if self.card else 0

    @property
    def price(self) -> float:
        return self.card.price * self.count if self.card else 0

    @property
    def bytes_per_token(self) -> int:
        return self.need.cache_bytes_per_token(self.dtype, self.count)

    @property
    def cache_tokens(self) -> float:
        return (self.memory_gb * GB * USABLE - self.weight_bytes) / self.bytes_per_token

    @property
    def sequences(self) -> float:
        return self.cache_tokens / self.need.length

    def __str__(self) -> str:
        return f"{self.count} x {self.gpu}" if self.card else "CPU"

    def arithmetic(self) -> str:
        sequence = self.bytes_per_token * self.need.length
        return (
            f"{self} has {self.memory_gb * USABLE:.1f} GB to use ({USABLE:.0%} of "
            f"{self.memory_gb:g}); the weights take {self.weight_bytes / GB:.1f} GB in "
            f"{self.dtype}, and each sequence of {self.need.length:,} tokens {sequence / GB:.1f} GB"
        )


def candidates(need: Need, cards: Mapping[str, Card]) -> Iterator[Placement]:
    """Every way to run the model on one node, whether or not the memory is enough."""
    for name, card in cards.items():
        if card.bf16 or need.dtype_on(card) != "bfloat16":
            for count in range(1, card.per_node + 1):
                if need.settings.gpus in (None, count) and need.splits_over(count):
                    yield Placement(need, name, card, count)


def _by_price(placement: Placement) -> tuple[float, int]:
    return placement.price, placement.count


def best(options: list[Placement]) -> Placement:
    """The cheapest that holds a useful batch, or failing that the roomiest."""
    useful = [it for it in options if it.sequences >= USEFUL_SEQUENCES]
    return min(useful, key=_by_price) if useful else max(options, key=lambda it: it.sequences)


def _allowed(need: Need, cluster: Cluster) -> Mapping[str, Card]:
    wanted = need.settings.resources.gpu
    if wanted and wanted not in cluster.gpus:
        hint = suggestion(wanted, cluster.gpus)
        raise UserError(f"resources.gpu: the cluster file has no GPU '{wanted}'. {hint}")
    if wanted:
        return {wanted: cluster.gpus[wanted]}
    if need.settings.engine == "vllm" and (need.shape.quantization or need.settings.quantization):
        # vLLM's quantized kernels need newer GPUs, and bf16 is the only sign of age that we have.
        return {name: card for name, card in cluster.gpus.items() if card.bf16} or cluster.gpus
    return cluster.gpus


def _why_no_candidate(need: Need, cards: Mapping[str, Card]) -> str:
    count, shape = need.settings.gpus, need.shape
    if not cards:
        return "the cluster file lists no GPUs. Add them, or set 'gpus: 0' to run on the CPU"
    if count and not need.splits_over(count):
        return (
            f"{count} GPUs cannot share its {shape.heads} heads and {shape.kv_heads} KV heads "
            "evenly. Change 'gpus', or remove it"
        )
    if count and count > max(card.per_node for card in cards.values()):
        return f"'gpus' is {count}, and no node of {', '.join(cards)} has that many"
    source = "set to" if need.settings.dtype else "pinned by its stored completions to"
    return (
        f"its dtype is {source} bfloat16, which the GPUs that it may use lack. "
        "Set another 'dtype'; completions stored in bfloat16 are then not used"
    )


def place(need: Need, cluster: Cluster) -> Placement:
    settings, cards = need.settings, _allowed(need, cluster)
    if settings.gpus == 0 or not (cards or settings.gpus or settings.engine == "vllm"):
        return Placement(need)
    options = list(candidates(need, cards))
    if not options:
        raise UserError(_why_no_candidate(need, cards))
    chosen = best(options)
    # A user who names both kind and count may know of a saving that this arithmetic does not.
    if chosen.sequences < 1 and not (settings.gpus and settings.resources.gpu):
        largest = {it.gpu: it for it in options}.values()
        lines = "".join(f"\n  {it.arithmetic()}" for it in largest)
        raise UserError(
            f"it fits on no node of the cluster:{lines}\n"
            "Use a quantized checkpoint or fewer 'max_tokens', or serve it and use engine openai"
        )
    return chosen


def larger(placement: Placement, cluster: Cluster) -> Placement:
    """The next step up in GPU memory, in the same dtype. At the top, the same again."""
    old = placement.need
    need = Need(old.settings, old.shape, old.length, placement.dtype)
    options = candidates(need, _allowed(need, cluster)) if placement.card else ()
    roomier = [it for it in options if it.memory_gb > placement.memory_gb]
    return min(roomier, key=_by_price, default=placement)
