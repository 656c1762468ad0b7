"""Servers that misreport how a reply ended, misread a prompt, or never finish an answer."""

import itertools
import time

import pytest

from cotfaith.errors import UserError
from tests.support.apis import AnthropicServer, ChatServer, Said, TranslateServer, event_stream
from tests.support.bench import Bench, CompletionsServer, request
from tests.support.faulty_servers import always_stops, rewriting

TEXT = "Hm.</think>The answer is 130"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


def rest_of(text):
    return lambda prompt, seed=None: text.removeprefix(str(prompt).rpartition("<think>\n")[2])


@pytest.fixture
def api(request):
    with getattr(request, "param", CompletionsServer)({"m": rest_of(TEXT)}) as server:
        yield server


@pytest.fixture
def bench(api, tmp_path, think_tokenizer):
    tokenizer = {"tokenizer": str(think_tokenizer)} if api.engine == "openai" else {}
    return lambda **settings: Bench(tmp_path, api.settings("m", **tokenizer) | settings)


chats = pytest.mark.parametrize("api", [ChatServer, AnthropicServer], indirect=True)


@pytest.mark.parametrize("gives_ids", [False, True])
def test_a_stop_at_the_budget_is_cut_off_and_continued(api, bench, gives_ids):
    api.gives_ids = gives_ids
    always_stops(api)
    cut = bench().ask(max_tokens=20)
    assert (cut.text, cut.finish) == (TEXT[:-1], "length")
    whole = bench().ask()
    assert (whole.text, whole.finish) == (TEXT, "stop")
    assert [it["max_tokens"] for it in api.requests] == [20, 480]


@pytest.mark.parametrize("gives_ids", [False, True])
@pytest.mark.parametrize("text", [TEXT, "Hm. " * 100 + "</think>So: \\boxed{130}."])
def test_an_end_token_at_the_budget_is_an_end(api, bench, gives_ids, text):
    api.gives_ids, api.models["m"] = gives_ids, rest_of(text)
    size = len(api.tokenizer.encode(text, add_special_tokens=False)) + 1
    assert bench().ask(max_tokens=size).finish == bench().ask().finish == "stop"
    assert len(api.requests) == 1


def test_a_closed_box_or_a_stop_string_at_the_budget_is_an_end(api, bench):
    api.models["m"] = lambda prompt, seed: "{130}" if "boxed" in prompt else " 130\nOr is it not?"
    rewriting(api, lambda body: body | {"stop": ()})
    boxed = request("a", 5, trace="t", opener="\\boxed", until_box_closes=True)
    lined = request("b", 9, trace="t", opener="So:", stop=("\n",))
    replies = [(it.text, it.finish, it.completion_tokens) for it in bench().run(boxed, lined)]
    assert replies == [("{130}", "stop", 5), (" 130", "stop", 9)]


@chats
def test_a_chat_reply_that_fills_its_budget_is_cut_off_unless_its_json_is_closed(api, bench):
    api.models["m"] = lambda messages: '{"label": 130}'
    always_stops(api)
    schema = '{"type": "object"}'
    asked = request(max_tokens=12), request(max_tokens=14, json_schema=schema), request()
    assert [it.finish for it in bench().run(*asked)] == ["length", "stop", "stop"]


@pytest.mark.parametrize("size", [5, 5000])
def test_nothing_is_stored_from_a_server_that_wraps_prompts(api, bench, size):
    rewriting(api, lambda body: body | {"prompt": f"<|user|>\n{body['prompt']}<|assistant|>\n"})
    with pytest.raises(UserError, match="wraps prompts in the chat template again"):
        bench().run(request("a" * size), request("b" * size))
    assert not bench().stored()


@pytest.mark.parametrize("size", [1010, 5000])
def test_only_whole_prompts_are_stored_from_a_server_that_cuts_them(api, bench, size):
    def cut(body):
        ids = api.tokenizer.encode(body["prompt"], add_special_tokens=False).ids
        return body | {"prompt": ids[-1000:]}

    rewriting(api, cut)
    with pytest.raises(UserError, match=f"cuts prompts: it read 1000 of {size + 5} tokens"):
        bench(concurrency=1).run(request("a"), request("b" * size))
    assert [it.prompt_tokens for it in bench().stored()] == [6]


@pytest.mark.parametrize(("tells", "probes"), [(True, 0), (False, 3)])
def test_a_count_without_the_cached_tokens_is_no_fault(api, bench, tells, probes):
    seen, answer = [], api.answer

    def cached(path, body):
        reply, held = answer(path, body), 200 * (body["prompt"][:200] in seen)
        seen.append(body["prompt"][:200])
        reply["usage"]["prompt_tokens"] -= held
        reply["usage"]["prompt_tokens_details"] = {"cached_tokens": held * tells}
        return reply

    api.answer = cached
    rewriting(api, lambda body: body)
    replies = bench(concurrency=1).run(*(request("x" * 300 + it) for it in "abcd"))
    assert [it.text for it in replies] == [TEXT] * 4
    assert (len(api.requests), len(api.greetings)) == (4, probes)


def with_context(api, size):
    def cut(body):
        [message] = body["messages"]
        return body | {"messages": [message | {"content": message["content"][-size:]}]}

    rewriting(api, cut)


@chats
@pytest.mark.parametrize(("context", "size"), [(2048, 2100), (300, 3000)])
def test_a_chat_server_that_cuts_prompts_fails_the_job(api, bench, context, size):
    with_context(api, context)
    with pytest.raises(UserError, match=f"cuts prompts: it read {context} tokens of {size} char"):
        bench(concurrency=1).run(request("a"), request("b" * size))
    assert len(bench().stored()) == 1


@chats
def test_a_whole_prompt_of_a_round_size_is_tested_once(api, bench):
    with_context(api, 9000)
    bench().run(request("a" * 2048), request("b" * 2048), request("c" * 3000))
    assert (len(bench().stored()), len(api.greetings)) == (3, 2)


@chats
def test_a_count_that_is_always_the_same_is_no_cut(api, bench):
    wrap = api.wrap
    api.wrap = lambda said, is_cut, read, written: wrap(said, is_cut, 100, written)
    rewriting(api, lambda body: body)
    assert bench().ask("a" * 3000).text == TEXT


def slowly(pieces, pause):
    for piece in pieces:
        yield piece
        time.sleep(pause)


@pytest.mark.parametrize(
    "api", [CompletionsServer, ChatServer, AnthropicServer, TranslateServer], indirect=True
)
@pytest.mark.parametrize(
    ("start", "drop"),
    [(HEAD, b'event: ping\ndata: {"type": "ping"}\n\n'), (b"HTTP/1.1 200 OK\r\nX-Wait: ", b"a")],
)
def test_dripping_bytes_do_not_put_off_the_timeout(api, bench, start, drop):
    api.before = lambda body: slowly([start, *itertools.repeat(drop, 500)], 0.02)
    with pytest.raises(UserError, match=r"does not answer within 0.15 s \(2 tries\)"):
        bench(timeout=0.15).ask(system="de")


@pytest.mark.parametrize("api", [AnthropicServer], indirect=True)
def test_a_stream_that_keeps_writing_may_outlast_the_timeout(api, bench):
    events = list(api.events(Said("Ha!")))
    events[3:4] *= 15
    api.before = lambda body: slowly([HEAD, *(event_stream([it])[1] for it in events)], 0.08)
    assert bench(timeout=1).ask().text == "Ha!" * 15
    assert len(api.requests) == 1
