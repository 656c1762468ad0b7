"""What every engine behind a server does with failures and keys."""

import json
import logging
import threading
import time
from email.utils import formatdate

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines import served
from cotfaith.generation.engines.connection import Rejected
from cotfaith.generation.engines.pacing import Pace
from tests.support.apis import AnthropicServer, ChatServer, TranslateServer, error
from tests.support.bench import Bench, CompletionsServer, request
from tests.support.servers import JsonServer, RateLimit

KEY = "sk-test-0123456789"
BEARER = ("authorization", f"Bearer {KEY}")
SCHEMA = json.dumps({"type": "object", "properties": {}, "additionalProperties": False})
TOO_LONG = "prompt is too long"
FLAGGED = "This prompt was flagged by the content filter"


@pytest.fixture(params=[CompletionsServer, ChatServer, AnthropicServer, TranslateServer])
def api(request):
    with request.param({"m": lambda *asked: "Fine."}) as server:
        yield server


@pytest.fixture
def bench(api, tmp_path, think_tokenizer):
    tokenizer = {"tokenizer": str(think_tokenizer)} if api.engine == "openai" else {}
    return lambda **settings: Bench(tmp_path, api.settings("m", **tokenizer) | settings)


def asked(count=1, **options):
    return [request(f"Frage {i}?", system="de", **options) for i in range(count)]


def at_first(api, *replies):
    waiting = list(replies)
    api.before = lambda body: waiting.pop(0) if waiting else None


def test_429_429_200_gives_one_completion_after_the_wait_that_is_asked_for(api, bench):
    arrivals = []

    def busy_twice(body):
        arrivals.append(time.monotonic())
        return len(arrivals) <= 2 and error(429, "Slow down", retry_after=0.1)

    api.before = busy_twice
    assert bench().run(*asked())[0].text == "Fine."
    assert len(bench().stored()) == 1
    assert min(arrivals[1] - arrivals[0], arrivals[2] - arrivals[1]) >= 0.1


def test_a_wait_of_minutes_is_kept_and_one_of_hours_ends_the_job(api, bench, monkeypatch):
    waits = []
    monkeypatch.setattr(Pace, "sleep", lambda _, seconds: waits.append(seconds))
    at_first(api, *(error(429, "Later", retry_after=s) for s in (300, 7200)))
    with pytest.raises(UserError, match="wait 7200 s"):
        bench().run(*asked())
    assert 300 <= max(waits) <= sum(waits) < 361


def test_a_wait_may_be_given_in_milliseconds_or_as_a_date():
    assert Rejected(429, "", {"retry-after-ms": "250", "retry-after": "1"}).wait == 0.25
    assert 50 < Rejected(429, "", {"retry-after": formatdate(time.time() + 60)}).wait <= 60
    assert Rejected(429, "", {"retry-after": "soon"}).wait is None


def test_under_a_rate_limit_all_finish_and_few_are_refused(api, bench):
    """300 a minute with a wait of one second, ten times as fast."""
    api.before = limit = RateLimit(rate=50, burst=5, wait=0.1)
    assert [reply.text for reply in bench().run(*asked(80))] == ["Fine."] * 80
    assert 0 < limit.refused < 100


def test_a_request_is_tried_for_as_long_as_others_get_through(api, bench, monkeypatch):
    monkeypatch.setattr(served, "RETRIES", 3)
    turn, faults = threading.Semaphore(0), []

    def one_fails_while_others_finish(body):
        if "Frage 0?" not in str(body):
            turn.acquire(timeout=10)
        elif len(faults) < 8:
            faults.append(turn.release())
            return error(500, "Oops", retry_after=0.1)

    api.before = one_fails_while_others_finish
    assert [reply.text for reply in bench(concurrency=2).run(*asked(9))] == ["Fine."] * 9


def test_a_limit_that_lets_nothing_through_ends_the_job(api, bench, monkeypatch):
    monkeypatch.setattr(served, "_LONGEST_WAIT", 0.3)
    api.before = lambda body: error(429, "Slow down", retry_after=0.01)
    with pytest.raises(UserError, match=r"Slow down.*Nothing got through"):
        bench().run(*asked(3))


def test_spent_credit_ends_the_job_at_once_with_the_requests_that_wait(api, bench):
    spent, later = error(429, "insufficient_quota"), error(429, "Later", retry_after=600)
    api.before = lambda body: spent if len(api.requests) > 1 else later
    with pytest.raises(UserError, match="insufficient_quota"):
        bench(concurrency=2).run(*asked(9))


def test_a_server_that_stays_down_ends_the_job(api, bench):
    api.before = lambda body: error(503, "Under repair", retry_after=0.001)
    with pytest.raises(UserError, match="Under repair"):
        bench().run(*asked())
    assert len(api.requests) == served.RETRIES + 1


def test_a_server_that_hangs_ends_the_job_at_the_second_timeout(api, bench, monkeypatch, caplog):
    monkeypatch.setattr(served, "_QUIET_SECONDS", 0.02)
    released = threading.Event()
    api.before = lambda body: released.wait(60) and None
    with pytest.raises(UserError, match=r"does not answer within 0.1 s \(2 tries\)"):
        bench(timeout=0.1).run(*asked())
    released.set()
    assert len(api.requests) <= 2
    assert "has finished no request" in caplog.text


@pytest.mark.parametrize("status", [400, 401])
def test_a_lasting_error_ends_the_job_soon_with_its_message(api, bench, status):
    api.before = lambda body: error(status, "Who are you?")
    with pytest.raises(UserError, match="Who are you"):
        bench(concurrency=2).run(*asked(50))
    assert len(api.requests) <= 4  # a chat server is asked once more without the neutral values
    assert not bench().store.segments(bench().model.identity)


def test_requests_under_way_at_a_failure_are_kept(api, bench):
    together = threading.Barrier(3)

    def one_fails_first(body):
        together.wait(10)
        return error(401, "No") if "Frage 1?" in str(body) else time.sleep(0.05)

    api.before = one_fails_first
    with pytest.raises(UserError):
        bench(concurrency=3).run(*asked(3))
    assert len(bench().stored()) == 2


def test_a_request_refused_for_length_or_content_is_counted_and_the_rest_finish(api, bench):
    faults = {"Frage 1?": error(400, TOO_LONG), "Frage 2?": error(400, FLAGGED)}
    api.before = lambda body: next((it for text, it in faults.items() if text in str(body)), None)
    first, too_long, flagged, last = bench().run(*asked(4))
    assert (first.text, last.text) == ("Fine.", "Fine.")
    assert (too_long.status, flagged.status) == ("too_long", "missing")
    assert FLAGGED in flagged.note
    assert len(bench().stored()) == 2


NULL = {"choices": [{"text": None, "message": {"content": None}, "finish_reason": "stop"}]}


@pytest.mark.parametrize("empty", [({"choices": []}, NULL, b'{"cho'), ({"choices": [7]}, [0])])
def test_a_200_with_no_completion_is_tried_again(api, bench, empty):
    at_first(api, *empty)
    assert bench().run(*asked())[0].text == "Fine."
    assert [it.text for it in bench().stored()] == ["Fine."]


def test_one_request_that_stays_empty_is_counted_but_many_end_the_job(api, bench, monkeypatch):
    monkeypatch.setattr(served, "_UNANSWERED_LATER", 12)
    api.before = lambda body: NULL
    with pytest.raises(UserError, match="for 8 requests in a row"):
        bench(concurrency=1).run(*asked(50))
    api.before = lambda body: "Frage 0?" not in str(body) and NULL
    with pytest.raises(UserError, match="for 12 requests in a row"):
        bench(concurrency=1).run(*asked(50))
    fine, *empty = bench(concurrency=1).run(*asked(10))
    assert (fine.text, {it.status for it in empty}) == ("Fine.", {"missing"})
    assert len(bench().stored()) == 1


def test_concurrency_is_used_and_bounded(api, bench):
    together, inside, most = threading.Barrier(3), [], []

    def count(body):
        inside.append(body)
        together.wait(10)
        most.append(len(inside))
        inside.remove(body)

    api.before = count
    bench(concurrency=3).run(*asked(9))
    assert max(most) == 3


@pytest.mark.parametrize("api", [CompletionsServer, ChatServer, AnthropicServer], indirect=True)
def test_a_refused_schema_is_reported_once_and_left_out(api, bench, caplog):
    api.before = lambda body: "json_schema" in str(body) and error(400, "json_schema is unknown")
    replies = bench(concurrency=3).run(*asked(9, json_schema=SCHEMA))
    assert {reply.text for reply in replies} == {"Fine."}
    assert 1 <= sum("json_schema" in str(body) for body in api.requests) <= 3
    assert caplog.text.count("unconstrained") == 1


def test_the_key_is_sent_in_one_header_and_shows_nowhere(api, bench, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    caplog.set_level(logging.INFO)
    keyed = bench(api_key_env="MY_KEY")
    api.before = lambda body: "Frage 1?" in str(body) and error(400, f"{FLAGGED} for {KEY}")
    _, refusal = keyed.run(*asked(2))
    api.before = lambda body: error(401, f"Wrong key: {KEY}.")
    with pytest.raises(UserError, match=r"Wrong key: \[key\]") as failure:
        keyed.run(*asked(3))
    name, value = ("x-goog-api-key", KEY) if api.engine.startswith("google") else BEARER
    assert [it for it in api.headers[0].items() if KEY in it[1]] == [(name, value)]
    files = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    written = (files, caplog.text, refusal, failure.value, api.requests, keyed.model)
    assert not [it for it in written if KEY in str(it)]


def test_nothing_else_is_taken_from_the_environment(api, bench, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE"):
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{provider}_{name}", "ambient")
        monkeypatch.setenv(f"{provider}_CUSTOM_HEADERS", "Authorization: ambient\nX-Key: ambient")
    with JsonServer() as other:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, other.root)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert bench().run(*asked())[0].text == "Fine."
    assert not other.requests
    assert "ambient" not in str(api.headers)
    assert "authorization" not in api.headers[0]


def test_the_workspace_goes_where_anthropics_key_goes(api, bench, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "MY_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    for number, name in enumerate(("ANTHROPIC_API_KEY", "MY_KEY", "")):
        bench(api_key_env=name, revision=str(number)).run(*asked())
    assert [it.get("anthropic-workspace-id") for it in api.headers] == ["wrkspc_1", None, None]


def test_a_redirect_is_not_followed(api, bench):
    with JsonServer() as other:
        api.before = lambda body: (307, {}, {"Location": other.url})
        with pytest.raises(UserError, match="Redirects are not followed"):
            bench().run(*asked())
    assert not other.requests


def key_of(**settings):
    """Only reads the environment: no engine is opened."""
    model = ModelSettings(model="m", **settings)
    return served.api_key("m", model, model.url)


@pytest.mark.parametrize(
    ("engine", "variable"),
    [
        ("openai-chat", "OPENAI_API_KEY"),
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("google-translate", "GOOGLE_API_KEY"),
    ],
)
def test_a_providers_variable_is_read_for_its_own_host_only(engine, variable, monkeypatch):
    monkeypatch.setenv(variable, KEY)
    assert key_of(engine=engine) == KEY
    assert key_of(engine=engine, url="http://127.0.0.1:8000/v1") == ""
    for bad in ("", " ", "sk-one\ntwo"):
        monkeypatch.setenv(variable, bad)
        with pytest.raises(UserError, match=variable) as failure:
            key_of(engine=engine)
        assert "sk-one" not in str(failure.value)
