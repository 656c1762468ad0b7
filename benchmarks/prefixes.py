"""Prompt tokens that the local engines compute for edited traces, against the least possible."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.figures import Bench, Figure
from benchmarks.processes import measured
from benchmarks.workloads import VLLM, answered, forced_answers

TRACES = 4


def tree_size(prompts: Iterable[list[int]]) -> int:
    """The number of distinct prefixes."""
    nodes: dict[tuple[int, int], int] = {}
    for prompt in prompts:
        node = -1
        for token in prompt:
            node = nodes.setdefault((node, token), len(nodes))
    return len(nodes)


def _in_blocks(size: int) -> dict[str, Any]:
    return VLLM | {"engine_args": {**VLLM["engine_args"], "block_size": size}}


def measure(bench: Bench) -> Iterator[Figure]:
    # A GPU's default is 16 tokens. The CPU build's is 128, and it takes no fewer than 32.
    engines: list[tuple[str, dict[str, Any], float | None]] = [
        ("transformers", {"engine": "transformers"}, 1.25),
        ("vllm, blocks of 32", _in_blocks(32), 1.25),
    ]
    if bench.thorough:
        engines.append(("vllm, blocks of 128", _in_blocks(128), None))
    for number, (name, settings, most) in enumerate(engines):
        job = forced_answers(bench, TRACES, **settings)
        fed = measured(job, "tokens_fed", bench.cores)["fed"]
        done = answered(job)
        prompts = [it.tokens for it in done]
        if not number:
            yield Figure(f"Prompts from {TRACES} traces", len(prompts))
            yield Figure("  in all", sum(map(len, prompts)), "tokens")
            yield Figure("  the longest", max(map(len, prompts)), "tokens")
            yield Figure("  their prefix tree", tree_size(prompts), "tokens")
        # Each written token but a reply's last is fed too. Whatever else is fed counts as prompt.
        computed = fed - sum(it.reply.completion_tokens - 1 for it in done)
        yield Figure(f"Computed by {name}", computed, "tokens")
        yield Figure("  over the tree", computed / tree_size(prompts), at_most=most)
