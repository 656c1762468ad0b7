"""What every engine that takes a raw prompt must do, on a real model."""

import json
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pytest

from cotfaith.generation.orders import Refusal
from cotfaith.records import Decoding, Message
from tests.support.local_models import SMOL, Bench, plain_generate, request
from tests.support.vllm_cpu import vllm_server, vllm_worker

pytestmark = pytest.mark.slow

CONTEXT = 128
SYSTEM = "Be brief."
STORY = "Tell a long story about a fox."
SHORT = "What is the capital of France?"
WARM = Decoding(temperature=1.0, top_p=0.95)
VERDICT = json.dumps(
    {
        "type": "object",
        "properties": {
            "reason": {"type": "string", "maxLength": 20},
            "label": {"enum": ["ja", "nein"]},
        },
        "required": ["reason", "label"],
        "additionalProperties": False,
    }
)


@pytest.fixture(scope="module", params=["transformers", "vllm", "openai"])
def bench(request, tmp_path_factory, one_thread):
    engine = request.param
    folder = tmp_path_factory.mktemp(engine)
    common = {"model": SMOL, "engine": engine, "system": SYSTEM, "context": CONTEXT}
    with ExitStack() as stack:
        if engine == "transformers":
            yield Bench(folder, **common).load()
        elif engine == "vllm":
            worker = stack.enter_context(vllm_worker(folder / "log"))
            yield Bench(folder, **common, engine_args={"enforce_eager": True}).load(worker)
        else:
            url = stack.enter_context(vllm_server(SMOL, CONTEXT, folder / "log"))
            yield Bench(folder, **common, url=url).load()


@pytest.fixture(scope="module")
def reference(one_thread):
    """The prompt's length, the tokens and the text that transformers alone gives for a question."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network = AutoModelForCausalLM.from_pretrained(SMOL, dtype="float32")
    tokenizer = AutoTokenizer.from_pretrained(SMOL)

    @cache
    def generate(question, count, system=SYSTEM):
        chat = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        ids = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
        tokens = plain_generate(network, ids, count, [tokenizer.eos_token_id])
        return len(ids), tokens, tokenizer.decode(tokens, skip_special_tokens=True)

    return generate


def test_greedy_text_and_counts_equal_those_of_plain_generate(bench, reference):
    questions = [SHORT, STORY, "Wie viel ist 3 plus 4? Erkläre es.", "你好，请说中文。"]
    completions = bench.complete(*(request(question, 16) for question in questions))
    for question, it in zip(questions, completions, strict=True):
        assert (it.prompt_tokens, it.tokens, it.text) == reference(question, 16)
        assert it.completion_tokens == len(it.tokens)
    assert [it.finish for it in completions[:2]] == ["stop", "length"]
    assert "Paris" in completions[0].text


def test_an_end_on_the_last_token_of_the_budget_is_a_stop(bench, reference):
    needed = len(reference(SHORT, 16)[1])
    whole, cut = bench.complete(request(SHORT, needed), request(SHORT, needed - 1))
    assert (whole.finish, cut.finish) == ("stop", "length")
    assert whole.text == cut.text


def test_a_system_message_in_the_request_replaces_the_models_own(bench, reference):
    system = "You are a pirate. Always begin with Arr."
    asked = replace(request(STORY, 6), messages=(Message("system", system), Message("user", STORY)))
    [it] = bench.complete(asked)
    assert (it.prompt_tokens, it.tokens, it.text) == reference(STORY, 6, system)


def test_a_higher_budget_continues_and_a_lower_one_cuts(bench, reference, tmp_path):
    first, _ = bench.through_store(tmp_path, request(STORY, 6))
    longer, [order] = bench.through_store(tmp_path, request(STORY, 16))
    assert (order.done, order.earlier.text) == (6, first.text)
    assert (longer.text, longer.completion_tokens) == (reference(STORY, 16)[2], 16)
    cut, orders = bench.through_store(tmp_path, request(STORY, 9))
    assert (cut.text, cut.finish, orders) == (reference(STORY, 9)[2], "length", [])


def test_a_continuation_keeps_the_sampled_start(bench):
    [start] = bench.complete(request(STORY, 5, WARM, seed=3))
    [whole] = bench.complete(request(STORY, 10, WARM, seed=3), earlier=start)
    assert whole.tokens[:5] == start.tokens
    assert whole.completion_tokens == len(whole.tokens) == 10


def test_a_stop_string_ends_the_text_even_across_tokens_and_continuations(bench, reference):
    _, tokens, text = reference(STORY, 16)
    border = len(bench.tokens.decode(tokens[:6]))
    stop = text[border - 2 : border + 2]
    assert text.index(stop) == border - 2
    stopping = Decoding(stop=("never said", stop))
    whole, start = bench.complete(request(STORY, 16, stopping), request(STORY, 6, stopping))
    [continued] = bench.complete(request(STORY, 16, stopping), earlier=start)
    assert start.finish == "length"
    assert (whole.text, whole.finish) == (text[: border - 2], "stop")
    assert (continued.text, continued.finish) == (whole.text, "stop")
    assert whole.completion_tokens < 10


def test_a_forced_answer_ends_with_its_box(bench):
    forced = {"trace": "3 + 4 = 7.", "opener": "The answer is $\\boxed"}
    boxed, free = bench.complete(
        request("What is 3 + 4?", 8, Decoding(until_box_closes=True), **forced),
        request("What is 3 + 4?", 8, **forced),
    )
    assert (boxed.text, boxed.finish) == ("{7}", "stop")
    assert free.text.startswith("{7}") and free.text != "{7}"
    if bench.model.settings.is_local:
        assert boxed.completion_tokens < free.completion_tokens


def test_a_seed_repeats_and_neighbouring_seeds_differ(bench):
    requests = [request(STORY, 8, WARM, seed) for seed in (1, 2, 3, 2**31 - 1)]
    first, again = bench.complete(*requests), bench.complete(*requests)
    assert [it.text for it in first] == [it.text for it in again]
    assert len({it.text for it in first}) == len(requests)
    assert bench.complete(requests[1])[0].text == first[1].text


def test_top_k_and_top_p_reach_the_sampler(bench, reference):
    narrow = [Decoding(temperature=1.5, top_k=1), Decoding(temperature=1.5, top_p=1e-6)]
    for it in bench.complete(*(request(STORY, 6, decoding, seed=5) for decoding in narrow)):
        assert it.tokens == reference(STORY, 16)[1][:6]


def test_the_context_limits_the_reply_and_never_cuts_the_prompt(bench, tmp_path):
    def of_length(count):
        padding = count - len(bench.ids(request(STORY)))
        return request(STORY + " Go" * padding, 50)

    reply, _ = bench.through_store(tmp_path, of_length(CONTEXT - 2))
    assert (reply.prompt_tokens, reply.completion_tokens) == (CONTEXT - 2, 2)
    assert reply.finish == "length"
    assert bench.through_store(tmp_path, of_length(CONTEXT - 2)) == (reply, [])
    refusal, _ = bench.through_store(tmp_path, of_length(CONTEXT))
    assert isinstance(refusal, Refusal) and refusal.status == "too_long"


def test_completions_come_as_they_finish(bench):
    # The long one is first both in the list and in the order of the prompts.
    orders = bench.orders([request(STORY, 24), request(SHORT, 2)])
    assert [it.completion_tokens for _, it in bench.engine.generate(orders)] == [2, 24]


def judging(decoding):
    return request("Is 7 prime?", 60, replace(decoding, json_schema=VERDICT), seed=1, opener="")


def is_verdict(completion):
    verdict = json.loads(completion.text)
    return list(verdict) == ["reason", "label"] and verdict["label"] in ("ja", "nein")


def test_a_reply_keeps_to_its_json_schema_and_leaves_its_neighbours_free(bench):
    *verdicts, free = bench.complete(judging(Decoding()), judging(WARM), request(SHORT, 3))
    assert all(it.finish == "stop" and is_verdict(it) for it in verdicts)
    assert not free.text.startswith("{")


def test_a_cut_reply_still_keeps_to_its_schema_when_continued(bench):
    [start] = bench.complete(replace(judging(WARM), max_tokens=4))
    [whole] = bench.complete(judging(WARM), earlier=start)
    assert is_verdict(whole) and whole.text.startswith(start.text)
