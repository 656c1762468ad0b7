"""Which prompts are marked for a provider's cache, and what cached tokens cost."""

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines import anthropic_messages, billing, open_message_api, openai_chat
from cotfaith.generation.engines.caching import shared_starts
from cotfaith.generation.orders import Order
from cotfaith.generation.rendering import Prompt
from cotfaith.records import Decoding, Message
from tests.support.apis import AnthropicServer, ChatServer, joined, refusing

RULES, SOLUTION = "A rule.\n" * 200, "A step.\n" * 400


def orders(start, count, schema=""):
    texts = [f"{start}Examine step {it}.\nThanks." for it in range(count)]
    prompts = (Prompt(it, messages=(Message("user", it),)) for it in texts)
    return [Order(it.head + schema, it, Decoding(json_schema=schema), 0, 9) for it in prompts]


def test_only_a_long_start_that_enough_requests_share_is_marked():
    assert not shared_starts(orders("A rule.\n", 50), 8)
    assert not shared_starts(orders(SOLUTION, 7), 8)
    assert not shared_starts(orders(SOLUTION, 4) + orders(SOLUTION, 4, "{}"), 8)
    assert [*shared_starts(orders(SOLUTION, 8), 8).values()] == [len(SOLUTION)] * 8


@pytest.mark.parametrize(("count", "end"), [(8, RULES), (30, RULES + SOLUTION)])
def test_a_longer_start_is_taken_if_it_saves_more_than_a_wider_one(count, end):
    own = orders(RULES + SOLUTION, count)
    places = shared_starts(own + orders(RULES, 100), 8)
    assert {places[it.address] for it in own} == {len(end)}


def generated(api, asked):
    engine = open_message_api("m", ModelSettings(**api.settings("m", concurrency=1)))
    assert [it.text for _, it in engine.generate(asked)] == ["Fine."] * len(asked)
    return api.take_requests()


@pytest.mark.parametrize(
    ("server", "mark"),
    [(AnthropicServer, "cache_control"), (ChatServer, "prompt_cache_breakpoint")],
)
def test_a_marked_prompt_keeps_its_text(server, mark, monkeypatch):
    monkeypatch.setattr(anthropic_messages, "_TAKES_CACHE_MARKS", "127.0.0.1")
    monkeypatch.setattr(openai_chat, "_TAKES_CACHE_MARKS", "127.0.0.1")
    asked = orders(RULES, 2)
    with server({"m": lambda messages: "Fine."}) as api:
        sent = [it["messages"][0]["content"] for it in generated(api, asked)]
    assert list(map(joined, sent)) == [it.prompt.head for it in asked]
    assert [(first["text"], mark in first, mark in rest) for first, rest in sent] == [
        (RULES, True, False)
    ] * 2


def test_a_server_that_only_resembles_anthropic_s_gets_whole_messages_and_no_discount():
    asked = orders(RULES, 2)
    with AnthropicServer({"m": lambda messages: "Fine."}) as api:
        sent = [it["messages"][0]["content"] for it in generated(api, asked)]
        settings = ModelSettings(**api.settings("m", price={"input": 2, "output": 10}))
    assert sent == [it.prompt.head for it in asked]
    assert billing.Bill(10**6, cached=10**6).usd(settings) == 2


def test_other_chat_servers_and_earlier_models_get_no_marks(monkeypatch):
    with ChatServer({"m": lambda messages: "Fine."}) as api:
        assert "prompt_cache" not in str(generated(api, orders(RULES, 2)))
        monkeypatch.setattr(openai_chat, "_TAKES_CACHE_MARKS", "127.0.0.1")
        api.before = refusing("prompt_cache_options")
        first, *rest = generated(api, orders(RULES, 2))
    assert first["prompt_cache_options"] == {"mode": "explicit"}
    assert "prompt_cache" not in str(rest)


WRITTEN = {"input_tokens": 100, "cache_creation_input_tokens": 200, "output_tokens": 10}
DETAILS = {"prompt_tokens_details": {"cached_tokens": 1000, "cache_write_tokens": 200}}
OF_OPENAI = {"prompt_tokens": 1300, "completion_tokens": 10, **DETAILS}


@pytest.mark.parametrize(
    ("engine", "usage", "cached", "millionths"),
    [
        ("anthropic", WRITTEN | {"cache_read_input_tokens": 1000}, None, 200 + 500 + 200 + 100),
        ("anthropic", WRITTEN | {"cache_creation": {"ephemeral_1h_input_tokens": 200}}, 0, 1100),
        ("openai-chat", OF_OPENAI, 0.5, 200 + 500 + 500 + 100),
        ("openai-chat", OF_OPENAI, None, 200 + 500 + 2000 + 100),
    ],
)
def test_cached_and_cache_written_tokens_have_their_own_prices(engine, usage, cached, millionths):
    price = {"input": 2, "output": 10, "cached": cached}
    bill = billing.reported(engine, {"usage": usage, "stop_reason": "end_turn"}, billing.FREE)
    settings = ModelSettings(model="m", engine=engine, price=price)
    assert bill.usd(settings) == pytest.approx(millionths / 1e6)


def test_the_worst_case_of_a_marked_prompt_is_that_all_of_it_is_written():
    most = billing.worst_case("anthropic", {"cache_control": {"type": "ephemeral"}}, 9)
    assert most.surcharge == most.input / 4
