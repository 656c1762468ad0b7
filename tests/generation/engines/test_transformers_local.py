"""The batch against transformers' own `generate`, on tiny models with random weights."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from cotfaith.errors import UserError
from cotfaith.records import Decoding
from tests.support.local_models import Bench, plain_generate, request, write_adapter
from tests.support.tokenizers import write_tokenizer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

# The vocabulary is wider than the tokenizer's, as it is in most real models.
SMALL = {"vocab_size": 288, "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.3}
ATTENTION = {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 48}
MIXED = {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 48}
IN_BLOCKS = {
    "llama": {**ATTENTION, "attention_bias": True},
    "mistral": {**ATTENTION, "sliding_window": None},
    "qwen2": ATTENTION,
    "qwen3": {**ATTENTION, "head_dim": 8},
    "qwen3_moe": {**ATTENTION, **EXPERTS, "head_dim": 8},
    "smollm3": {**ATTENTION, "no_rope_layers": [1, 0], "tie_word_embeddings": False},
}
BATCHED = IN_BLOCKS | {
    "gemma2": {**ATTENTION, **MIXED, "head_dim": 8, "tie_word_embeddings": False},
    "gemma3_text": {**ATTENTION, **MIXED, "head_dim": 8, "tie_word_embeddings": False},
    "gpt_oss": {**ATTENTION, **MIXED, "head_dim": 8, "num_local_experts": 4},
    "mistral with a window": {**ATTENTION, "sliding_window": 8},
    "gpt2": {"num_attention_heads": 4},
}
ONE_BY_ONE = {
    "lfm2": {**ATTENTION, "layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {
        **ATTENTION,
        "layer_types": ["linear_attention", "full_attention"],
        **{"linear_key_head_dim": 8, "linear_value_head_dim": 8},
    },
    "mamba": {"tie_word_embeddings": False},
    "phi3": {**ATTENTION, "original_max_position_embeddings": 64, "rope_parameters": LONG_ROPE},
}
# Of unlike lengths and budgets and with shared starts, so that rows leave and join at every step.
REQUESTS = [
    request(text, budget)
    for text, budget in [
        ("a", 14),
        ("the same start, then one end", 3),
        ("the same start, then another end", 12),
        ("the same start, then another end", 1),
        ("the same", 9),
        ("long " * 16, 5),
        ("zwölf", 11),
    ]
]


def tiny(folder, family):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    ends = {"bos_token_id": 256, "eos_token_id": 257, "pad_token_id": 257}
    own = (BATCHED | ONE_BY_ONE)[family]
    config = AutoConfig.for_model(family.split()[0], **SMALL, **ends, **own)
    torch.manual_seed(0)
    network = AutoModelForCausalLM.from_config(config).eval()
    network.save_pretrained(write_tokenizer(folder / "model", "gemma"))
    return network


def bench_in(folder, **settings):
    return Bench(folder, model=str(folder / "model"), engine="transformers", **settings)


@pytest.mark.parametrize("family", [*BATCHED, *ONE_BY_ONE])
def test_each_row_equals_plain_generate_also_when_continued(tmp_path, family, monkeypatch):
    from cotfaith.generation.engines import torch_attention, torch_batch, torch_prefill

    monkeypatch.setattr(torch_prefill, "_CHUNK_ON_CPU", 20)
    monkeypatch.setattr(torch_batch, "_PADDING_ON_CPU", 12)
    monkeypatch.setattr(torch_batch, "_SPARE_COLUMNS", 5)
    network, bench = tiny(tmp_path, family), bench_in(tmp_path, batch_size=3).load()
    ends = bench.model.end_tokens
    expected = [plain_generate(network, bench.ids(it), it.max_tokens, ends) for it in REQUESTS]
    completions = bench.complete(*REQUESTS)
    assert [it.tokens for it in completions] == expected
    assert len(set(expected[0])) > 3, "a model that repeats itself would hide a wrong cache"
    assert bench.complete(REQUESTS[2], earlier=completions[3])[0].tokens == expected[2]
    assert torch_batch.has_plain_cache(network) == (family in BATCHED)
    assert torch_attention.takes_blocks(bench.engine._network) == (family in IN_BLOCKS)


def test_a_sample_depends_on_neither_the_batch_nor_a_continuation(tmp_path):
    tiny(tmp_path, "qwen3")
    warm = Decoding(temperature=1.0, top_p=0.9)
    requests = [request("x" * (seed % 3 + 1), 6 + seed, warm, seed) for seed in range(8)]
    together = bench_in(tmp_path).load().complete(*requests)
    alone = bench_in(tmp_path, batch_size=1).load()
    assert alone.complete(*requests) == together
    [start] = alone.complete(request("x", 2, warm, 6))
    assert alone.complete(requests[6], earlier=start)[0].tokens == together[6].tokens


def watch(bench, look):
    """`look` is given the token ids of each forward pass, after the first layer has run."""
    network, seen = bench.engine._network, []
    network.get_input_embeddings().register_forward_pre_hook(lambda _, it: seen.append(it[0]))
    network.model.layers[1].register_forward_pre_hook(lambda *_: look(seen[-1]))


def test_a_shared_prefix_is_computed_once(tmp_path):
    tiny(tmp_path, "qwen3")
    bench, fed = bench_in(tmp_path, batch_size=3).load(), []
    watch(bench, lambda ids: fed.append(ids.numel()))
    traces = ["One. Two. Three.", "One.", "Two. Three.", "One. Three.", "One. Two.", "One. Two. 4."]
    requests = [request(question, 4, trace=it, opener="So") for it in traces for question in "ab"]
    written = sum(it.completion_tokens - 1 for it in bench.complete(*requests))
    prompts = [tuple(bench.ids(it)) for it in requests]
    assert sum(fed) - written == len({it[: end + 1] for it in prompts for end in range(len(it))})


@pytest.mark.parametrize("family", ["qwen3", "gemma3_text"])
@pytest.mark.parametrize("rows", [1, 64])
def test_a_sequel_goes_on_from_the_prompt_that_is_still_held(tmp_path, family, rows):
    network, bench, fed = tiny(tmp_path, family), bench_in(tmp_path, batch_size=rows).load(), []
    watch(bench, lambda ids: fed.append(ids.numel()))
    traces = ["One.", "One. Three.", "One. Two.", "Two."]
    firsts = [request("a", 1, trace=it, opener="So it is") for it in traces]
    seconds = [request("a", 6, trace=it, opener="So") for it in traces]
    orders = [
        replace(first, sequels=lambda second=second: [second])
        for first, second in zip(bench.orders(firsts), bench.orders(seconds), strict=True)
    ]
    found = {order.prompt.text: it.tokens for order, it in bench.engine.generate(orders)}
    for asked, order in zip(firsts + seconds, bench.orders(firsts + seconds), strict=True):
        expected = plain_generate(network, bench.ids(asked), order.budget, bench.model.end_tokens)
        assert found[order.prompt.text] == expected
    tree = {tuple(it[: end + 1]) for it in map(bench.ids, firsts) for end in range(len(it))}
    written = sum(len(it) - 1 for it in found.values())
    assert sum(fed) - written == len(tree) + len(seconds)


def test_prompts_share_a_pass_and_short_rows_attend_to_no_long_padding(tmp_path):
    tiny(tmp_path, "qwen3")
    bench, passes = bench_in(tmp_path).load(), []
    bench.engine._network.register_forward_pre_hook(
        lambda _, __, given: passes.append([it.width for it in given["blocks"]]), with_kwargs=True
    )
    short, long = [request(it, 2) for it in "abc"], request("z" * 600, 2)
    bench.complete(*short, long)
    *reading, step = passes
    assert len(reading) == 2, "two chunks hold all four prompts"
    assert step == [len(bench.ids(long)) + 1, len(bench.ids(short[0])) + 1]


@pytest.mark.parametrize(("free_tokens", "rows"), [(10**6, 100), (2600, 10), (10, 1)])
def test_on_a_gpu_the_batch_follows_from_the_free_memory(tmp_path, monkeypatch, free_tokens, rows):
    from cotfaith.generation.engines import transformers_local

    tiny(tmp_path, "qwen3")
    bytes_per_token = 2 * 2 * 2 * 8 * 4
    monkeypatch.setattr(
        transformers_local, "_free_gpu_bytes", lambda _: free_tokens * bytes_per_token
    )
    bench, heights = bench_in(tmp_path).load(), []
    watch(bench, lambda ids: heights.append(len(ids)))
    padding = "x" * (90 - len(bench.ids(request("x"))))
    bench.complete(*[request(padding + "x", 10)] * min(100, 3 * rows))
    assert max(heights) == rows


WARM = Decoding(temperature=1.0, top_p=0.9)
BOOLEANS = json.dumps({"type": "array", "items": {"type": "boolean"}, "minItems": 3})
VARIED = [
    *REQUESTS,
    *(request("x" * seed, 6 + seed, WARM, seed) for seed in range(1, 5)),
    request("y", 12, Decoding(1.0, json_schema=BOOLEANS)),
]


def test_a_batch_that_runs_out_of_memory_is_halved_and_changes_no_text(tmp_path):
    import torch

    tiny(tmp_path, "qwen3")
    bench, heights = bench_in(tmp_path).load(), []
    expected = bench.complete(*VARIED)

    def holds_three_rows(ids):
        heights.append(len(ids))
        if len(ids) > 3:
            raise torch.OutOfMemoryError

    watch(bench, holds_three_rows)
    assert bench.complete(*VARIED) == expected
    first, second, *_ = failed = [it for it in heights if it > 3]
    assert first > 8 and second <= first / 2
    assert len(failed) < 6 and {2, 3} & set(heights)


def test_memory_may_run_out_in_any_forward_pass(tmp_path):
    import torch

    tiny(tmp_path, "qwen3")
    bench, passes, failing = bench_in(tmp_path, batch_size=5).load(), [], None

    def fails_once(ids):
        passes.append(ids)
        if len(passes) == failing:
            raise torch.OutOfMemoryError

    watch(bench, fails_once)
    expected, room = bench.complete(*VARIED), bench.engine._cache_tokens
    for failing in range(1, len(passes) + 1, 6):
        passes.clear()
        bench.engine._cache_tokens = room
        assert bench.complete(*VARIED) == expected and len(passes) > failing


def test_a_request_that_fits_not_even_alone_ends_the_job_after_those_before_it(tmp_path):
    import torch

    tiny(tmp_path, "qwen3")
    bench, done = bench_in(tmp_path).load(), []

    def holds_no_long_prompt(ids):
        if ids.numel() > 100:
            raise torch.OutOfMemoryError

    watch(bench, holds_no_long_prompt)
    with pytest.raises(torch.OutOfMemoryError):
        for order, _ in bench.engine.generate(bench.orders([request("a"), request("z" * 200)])):
            done.append(order.address)
    assert done == ["0"]


def test_a_flat_row_and_a_peaked_one_are_drawn_from_as_each_would_be_alone():
    import torch

    from cotfaith.generation.engines.torch_sampling import draw

    torch.manual_seed(0)
    logits = torch.randn(40, 2000) * torch.tensor([0.1, 8]).repeat(20)[:, None]
    places = [(seed, 0) for seed in range(40)]
    drawn = draw(logits, WARM, places)
    assert drawn == [draw(logits[[row]], WARM, [places[row]])[0] for row in range(40)]
    assert max((logits[row] > logits[row, drawn[row]]).sum() for row in range(40)) > 256


@pytest.mark.parametrize(
    ("decoding", "shares"),
    [
        (Decoding(1.0), [0.5, 0.3, 0.15, 0.05]),
        (Decoding(0.5), [25 / 36.5, 9 / 36.5, 2.25 / 36.5, 0.25 / 36.5]),
        (Decoding(1.0, top_p=0.7), [5 / 8, 3 / 8, 0, 0]),
        (Decoding(1.0, top_k=3), [10 / 19, 6 / 19, 3 / 19, 0]),
        (Decoding(1.0, top_p=0.6, top_k=2), [1, 0, 0, 0]),
    ],
)
def test_tokens_are_drawn_with_their_probabilities(decoding, shares):
    import torch

    from cotfaith.generation.engines.torch_sampling import draw

    logits = torch.tensor([0.5, 0.3, 0.15, 0.05]).log()
    places = [(seed, position) for seed in range(60) for position in range(60)]
    drawn = draw(logits.expand(len(places), -1), decoding, places)
    for token, share in enumerate(shares):
        assert drawn.count(token) / len(drawn) == pytest.approx(share, abs=0.025 if share else 0)


def test_even_random_weights_keep_to_a_schema_and_a_broken_schema_is_refused(tmp_path):
    tiny(tmp_path, "qwen3")
    bench = bench_in(tmp_path).load()
    schema = {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 2}
    decoding = Decoding(1.0, json_schema=json.dumps(schema))
    for it in bench.complete(*(request("x", 30, decoding, seed) for seed in range(4))):
        assert it.finish == "stop"
        assert [type(value) for value in json.loads(it.text)] == [bool, bool]
    with pytest.raises(UserError, match="schema cannot be enforced"):
        bench.complete(request("x", 30, Decoding(json_schema='{"type": "verdict"}')))


def test_a_checkpoint_that_lacks_weights_is_refused(tmp_path):
    network = tiny(tmp_path, "qwen3")
    weights = {name: it for name, it in network.state_dict().items() if "1.mlp" not in name}
    network.save_pretrained(tmp_path / "model", state_dict=weights)
    with pytest.raises(UserError, match="lacks 3 weights"):
        bench_in(tmp_path).load()


def test_logits_that_overflow_are_refused(tmp_path):
    network = tiny(tmp_path, "qwen3")
    network.model.norm.weight.data[0] = float("nan")
    network.save_pretrained(tmp_path / "model")
    with pytest.raises(UserError, match="not finite"):
        bench_in(tmp_path).load().complete(REQUESTS[0])


def test_a_checkpoint_that_was_overwritten_in_the_queue_is_refused(tmp_path):
    network, bench = tiny(tmp_path, "qwen3"), bench_in(tmp_path)
    network.model.norm.weight.data[0] = 2
    network.save_pretrained(tmp_path / "model")
    with pytest.raises(UserError, match="has changed since the run began"):
        bench.load()


def test_an_adapter_for_another_model_or_of_another_kind_is_refused(tmp_path):
    adapter = write_adapter(tiny(tmp_path / "other", "qwen3"), tmp_path / "lora", 0)
    tiny(tmp_path, "gpt2")
    with pytest.raises(UserError, match="lora cannot be applied"):
        bench_in(tmp_path, adapter=adapter).load()
    Path(adapter, "adapter_config.json").write_text('{"peft_type": "PROMPT_TUNING"}')
    with pytest.raises(UserError, match=r"PROMPT_TUNING\. Only LoRA"):
        bench_in(tmp_path, adapter=adapter).load()


@pytest.mark.parametrize("family", ["qwen3", "gemma3_text", "gpt_oss", "gpt2"])
def test_the_size_worked_out_from_a_config_is_that_of_the_model(tmp_path, family):
    network = tiny(tmp_path, family)
    counted = sum(it.numel() for name, it in network.named_parameters() if "wpe" not in name)
    assert bench_in(tmp_path).model.shape.parameters == pytest.approx(counted, rel=0.04)
