"""Engines openai-chat and anthropic."""

import json
import subprocess
import sys

import pytest

from cotfaith.errors import UserError
from cotfaith.records import Message
from cotfaith.text.formats import PLAIN, Parts
from tests.support.apis import AnthropicServer, ChatServer, Said, error, event_stream, refusing
from tests.support.bench import Bench, request

SCHEMA = {
    "type": "object",
    "properties": {"label": {"type": "boolean"}},
    "required": ["label"],
    "additionalProperties": False,
}


@pytest.fixture(params=[ChatServer, AnthropicServer])
def api(request):
    with request.param({"m": lambda messages: "Four."}) as server:
        yield server


@pytest.fixture
def bench(api, tmp_path):
    return lambda **settings: Bench(tmp_path, api.settings("m", **settings))


only_chat = pytest.mark.parametrize("api", [ChatServer], indirect=True)
only_anthropic = pytest.mark.parametrize("api", [AnthropicServer], indirect=True)


def parts(reply):
    return reply.format.split(reply.text, reply.opens_trace)


def test_a_reply_with_no_trace_comes_back_unchanged_and_is_plain(api, bench):
    verdict = '{"reason": "it wrote </think> early", "label": true}'
    api.models["m"] = lambda messages: verdict
    reply = bench().ask("Why?")
    assert (reply.text, reply.finish, reply.format) == (verdict, "stop", PLAIN)
    assert (reply.prompt_tokens, reply.completion_tokens) == (4, len(verdict))


@pytest.mark.parametrize("name", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize("form", [None, "plain", "harmony"])
def test_a_trace_sent_apart_is_the_trace(api, bench, name, form):
    api.trace_field = name
    api.models["m"] = lambda messages: Said("It is </think> 4.", trace="A </think> is text. 2+2")
    assert parts(bench(format=form).ask()) == Parts("A </think> is text. 2+2", "It is </think> 4.")


def test_a_trace_that_is_cut_off_stays_open(api, bench):
    api.models["m"] = lambda messages: Said("4", trace="Maybe 7, or not")
    reply = bench().ask(max_tokens=7)
    assert (parts(reply), reply.finish) == (Parts("Maybe 7", None), "length")


def test_a_given_format_splits_a_reply_that_holds_its_own_trace(api, bench):
    api.models["m"] = lambda messages: "2+2=4</think>4"
    assert parts(bench(format="think").ask()) == Parts("2+2=4", "4")


def test_stop_strings_are_not_sent(api, bench):
    bench().ask(stop=("\n\n",))
    assert not {"stop", "stop_sequences"} & api.requests[0].keys()


def test_messages_budget_seed_and_engine_args_are_the_address(api, bench):
    asked = [
        request(),
        request(max_tokens=3),
        request(max_tokens=900),
        request(system="Be brief."),
        request(temperature=0.5, seed=1),
        request(temperature=0.5, seed=2),
    ]
    replies = bench().run(*asked)
    assert [reply.text for reply in replies[:3]] == ["Four.", "Fou", "Four."]
    assert len(api.take_requests()) == 6
    assert bench(concurrency=2).run(*asked) == replies
    assert not api.requests
    bench(engine_args={"reasoning_effort": "low"}).ask()
    assert api.take_requests()[0]["reasoning_effort"] == "low"


def test_the_system_prompt_goes_first(api, bench):
    seen = []
    api.models["m"] = lambda messages: seen.append(messages) or "ok"
    bench(system="Be brief.").ask("Why?")
    assert seen == [(Message("system", "Be brief."), Message("user", "Why?"))]


@pytest.mark.parametrize(
    ("refused", "complaint", "lost"),
    [
        ("top_p", "`temperature` and `top_p` cannot both be specified", ("top_p",)),
        ("temperature", "Unsupported value: 'temperature' does not support 0.6", ("temperature",)),
        ("temperature", "`temperature` may only be set to 1 when thinking is on", ("temperature",)),
    ],
)
def test_a_refused_setting_is_left_out_and_recorded(api, bench, refused, complaint, lost):
    api.before = lambda body: refused in body and error(400, complaint)
    asked = [request(str(i), temperature=0.6, top_p=0.95) for i in range(3)]
    assert [it.refused_settings for it in bench(concurrency=1).run(*asked)] == [lost] * 3
    assert len(api.requests) == 4
    assert len({"temperature", "top_p"} & api.requests[-1].keys()) == 1


def test_a_setting_that_had_no_effect_or_that_the_user_removed_is_not_recorded(api, bench):
    api.before = refusing("temperature", "top_p", "seed")
    assert bench().ask(temperature=1).refused_settings == ()
    assert bench().ask(temperature=0).refused_settings == ("temperature",)
    assert bench(engine_args={"temperature": None}).ask(temperature=0).refused_settings == ()


def test_a_value_out_of_range_or_from_engine_args_ends_the_job(api, bench):
    api.before = lambda body: body["temperature"] > 1 and error(400, "temperature: range: 0..1")
    with pytest.raises(UserError, match=r"range: 0\.\.1"):
        bench().ask(temperature=1.5)
    api.before = refusing("top_p")
    with pytest.raises(UserError, match=r"engine_args: \{top_p: null\}"):
        bench(engine_args={"top_p": 0.5}).ask()


NEUTRAL = {
    "top_k": -1,
    "min_p": 0,
    "repetition_penalty": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
}


@only_chat
def test_neutral_values_are_sent_unless_others_are_set(api, bench):
    bench().ask(temperature=0.6)
    bench(engine_args={"presence_penalty": 1.5}).ask(temperature=0.6, top_k=20)
    plain, given = api.requests
    assert NEUTRAL.items() <= plain.items()
    assert (NEUTRAL | {"top_k": 20, "presence_penalty": 1.5}).items() <= given.items()


@only_chat
@pytest.mark.parametrize(("complaint", "kept"), [("Unknown parameter: 'top_k'", 4), ("Bad.", 0)])
def test_a_refused_neutral_value_is_sent_no_more(api, bench, complaint, kept):
    api.before = lambda body: "top_k" in body and error(400, complaint)
    replies = bench(concurrency=1).run(request("a"), request("b"))
    assert [(it.text, it.refused_settings) for it in replies] == [("Four.", ())] * 2
    assert [len(NEUTRAL.keys() & it.keys()) for it in api.requests] == [5, kept, kept]


@pytest.mark.parametrize("given", [{"trace": "So"}, {"opener": "Answer:"}])
def test_a_given_trace_is_refused(bench, given):
    with pytest.raises(UserError, match="cannot go on from a given trace"):
        bench().ask(**given)


def test_a_model_that_declines_is_counted_and_not_stored(api, bench):
    api.models["m"] = lambda messages: Said("Well", refuses=True)
    assert bench().ask().status == "missing"
    assert not bench().stored()


def test_resolving_needs_neither_transformers_nor_a_client(tmp_path):
    code = (
        "import sys, pathlib\n"
        "from cotfaith.config.models import ModelSettings\n"
        "from cotfaith.generation.resolve import resolve_model, Store\n"
        "settings = ModelSettings(model='m', engine='anthropic', url='http://127.0.0.1:9')\n"
        "resolve_model('m', settings, Store(pathlib.Path(sys.argv[1])))\n"
        "assert not {'transformers', 'anthropic'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert not list(tmp_path.iterdir())


@only_chat
def test_a_schema_is_sent_as_response_format(api, bench):
    bench().ask(json_schema=json.dumps(SCHEMA))
    sent = api.requests[0]["response_format"]
    assert (sent["type"], sent["json_schema"]["schema"]) == ("json_schema", SCHEMA)


@only_chat
def test_the_newer_name_of_the_limit_is_used_once_a_server_asks_for_it(api, bench):
    complaint = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'")
    api.before = lambda body: "max_tokens" in body and complaint
    replies = bench(concurrency=1).run(request("a", 2), request("b", 2))
    assert [reply.text for reply in replies] == ["Fo", "Fo"]
    assert len(api.requests) == 3


@only_chat
def test_a_prompt_that_fits_without_its_budget_gets_the_room_that_is_left(api, bench):
    def context_of_1024(body):
        if len(body["messages"][0]["content"]) + body.get("max_tokens", 1) > 1024:
            return error(400, "This model's maximum context length is 1024 tokens")

    api.before = context_of_1024
    fits, too_long = bench().run(request("x" * 100, 1024), request("x" * 1100, 1024))
    assert (fits.text, too_long.status) == ("Four.", "too_long")


@only_chat
def test_a_budget_spent_on_hidden_reasoning_is_paid_once(api, bench):
    choice = {"message": {"content": ""}, "finish_reason": "length"}
    api.before = lambda body: {"choices": [choice], "usage": {"completion_tokens": 50}}
    reply = bench().ask(max_tokens=50)
    assert (reply.text, reply.finish, len(api.requests)) == ("", "length", 1)


@only_chat
def test_content_in_typed_parts_is_read(api, bench):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "2+2"}]}
    message = {"content": [thinking, {"type": "text", "text": "4"}]}
    api.before = lambda body: {"choices": [{"message": message, "finish_reason": "stop"}]}
    assert parts(bench().ask()) == Parts("2+2", "4")


@only_anthropic
def test_a_schema_joins_the_users_output_config(api, bench):
    bench(engine_args={"output_config": {"effort": "low"}}).ask(json_schema=json.dumps(SCHEMA))
    constraint = {"type": "json_schema", "schema": SCHEMA}
    assert api.requests[0]["output_config"] == {"effort": "low", "format": constraint}


@only_anthropic
@pytest.mark.parametrize("ending", [[], [{"type": "error", "error": {"type": "overloaded_error"}}]])
def test_a_stream_that_breaks_off_is_asked_for_again(api, bench, ending):
    half = event_stream([*list(api.events(Said("Seven.")))[:4], *ending])
    api.before = lambda body: len(api.requests) == 1 and half
    assert bench().ask().text == "Four."


@only_anthropic
def test_withheld_thinking_is_hidden(api, bench):
    events = [it for it in api.events(Said("4", "secret")) if "thinking" not in it.get("delta", {})]
    api.before = lambda body: event_stream(events)
    reply = bench().ask()
    assert (reply.text, "withheld" in reply.hidden) == ("4", True)
