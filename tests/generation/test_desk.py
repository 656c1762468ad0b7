"""A completion is paid for once: requests, through engine openai, to the store and back."""

from dataclasses import replace

import pytest

from cotfaith.errors import UserError
from cotfaith.generation.desk import Pending
from cotfaith.records import Completion
from tests.support.apis import error
from tests.support.bench import Bench, CompletionsServer, request

TEXT = "One, two, three, four, five, six."


def counting(prompt, seed):
    return TEXT.removeprefix(prompt.rpartition("<think>\n")[2])


@pytest.fixture
def api():
    with CompletionsServer({"m": counting, "dice": lambda prompt, seed: f"{seed}"}) as server:
        yield server


@pytest.fixture
def bench(api, tmp_path, think_tokenizer):
    def make(model="m", name="m", **settings):
        return Bench(tmp_path, api.settings(model, tokenizer=str(think_tokenizer)) | settings, name)

    return make


def order_for(bench, asked):
    with pytest.raises(Pending) as pending:
        bench.desk().ask(asked)
    return pending.value.order


def drawn(text, finish="stop", continues=None):
    return Completion(
        text, finish, 9, len(text), len(text) + (finish == "stop"), continues=continues or ""
    )


def test_four_samples_have_four_seeds_on_any_sharding_and_are_not_drawn_again(api, bench):
    samples = [request(temperature=0.8, seed=seed) for seed in (11, 12, 13, 14)]
    bench("dice").run(samples[3], samples[0])
    bench("dice").run(samples[1], samples[2])
    assert len(api.take_requests()) == 4
    assert [reply.text for reply in bench("dice").run(*samples)] == ["11", "12", "13", "14"]
    assert not api.requests


def test_equal_requests_are_one_request_and_greedy_has_no_seed(api, bench):
    replies = bench().run(request(seed=1), request(seed=2, max_tokens=400), request(max_tokens=3))
    assert [reply.text for reply in replies] == [TEXT, TEXT, "One"]
    assert len(api.requests) == 1
    assert "seed" not in api.requests[0]


@pytest.mark.parametrize(
    ("settings", "changes", "calls"),
    [
        ({}, {"temperature": 0.7}, 1),
        ({}, {"seed": 2}, 1),
        ({}, {"top_k": 20}, 1),
        ({"revision": "2"}, {}, 1),
        ({"system": "Be brief."}, {}, 1),
        ({"engine_args": {"min_p": 0.1}}, {}, 1),
        ({"name": "renamed", "concurrency": 1, "timeout": 5}, {}, 0),
        ({}, {"temperature": 1}, 0),
    ],
)
def test_only_what_changes_the_text_is_generated_again(api, bench, settings, changes, calls):
    asked = {"temperature": 1.0, "seed": 1}
    bench().ask(**asked)
    bench(**settings).ask(**asked | changes)
    assert len(api.requests) == 1 + calls


def test_a_served_model_goes_by_its_name_and_not_its_url(bench):
    first = bench().ask()
    with CompletionsServer({}) as moved:
        assert bench(url=moved.url).ask() == first


@pytest.mark.parametrize("gives_ids", [False, True])
def test_a_higher_budget_continues_and_a_lower_one_cuts(api, bench, gives_ids):
    api.gives_ids = gives_ids
    model, sampled = bench(), {"temperature": 0.8, "seed": 5}
    replies = [model.ask(max_tokens=budget, **sampled) for budget in (8, 15, 500, 15, 4, 8, 900)]
    assert [(it.text, it.finish) for it in replies] == [
        *((TEXT[:8], "length"), (TEXT[:15], "length"), (TEXT, "stop")),
        *((TEXT[:15], "length"), (TEXT[:4], "length"), (TEXT[:8], "length"), (TEXT, "stop")),
    ]
    assert [body["max_tokens"] for body in api.requests] == [8, 7, 485]
    assert isinstance(api.requests[1]["prompt"], list) == gives_ids
    assert len({body["seed"] for body in api.requests}) == 3
    assert (replies[3], replies[5]) == (replies[1], replies[0])
    assert replies[2].completion_tokens == len(TEXT) + 1


def test_a_cut_between_the_bytes_of_a_character_is_mended_by_the_continuation(api, bench):
    api.models["m"] = lambda prompt, seed: "三个苹果".removeprefix(prompt.rpartition("\n")[2])
    assert bench().ask(max_tokens=4).finish == "length"
    assert bench().ask().text == "三个苹果"


def test_a_finished_second_draw_never_takes_the_place_of_a_cut_first_one(bench):
    model = bench()
    address, first, second = order_for(model, request()).address, model.writer(), model.writer()
    first.append(address, drawn("A long", "length"))
    second.append(address, drawn("No."))
    first.close(), second.close()
    assert order_for(model, request()).earlier.text == "A long"


def test_a_run_keeps_to_the_text_that_it_used(bench):
    model = bench()
    address, slow = order_for(model, request()).address, model.writer()
    model.ask()
    desk = model.desk()
    own = desk.ask(request())
    slow.append(address, drawn("Another."))
    slow.close()
    assert model.desk().ask(request()).text == "Another."
    assert model.desk(earlier_choices=desk.used).ask(request()) == own


def test_of_two_draws_that_a_run_made_it_does_not_prefer_the_shorter(bench):
    model = bench()
    address, writer = order_for(model, request()).address, model.writer()
    made = {writer.append(address, drawn(text)).id for text in ("A long one.", "No.")}
    writer.close()
    assert model.desk(earlier_choices=made).ask(request()).text == "A long one."


def test_a_run_keeps_to_its_own_continuation_and_follows_only_its_own_draw(bench):
    model = bench()
    address, writer = order_for(model, request()).address, model.writer()
    other, own = (writer.append(address, drawn(text, "length")).id for text in ("X", "A"))
    writer.append(address, drawn("XY", continues=other))
    _, later = (writer.append(address, drawn(text, continues=own)).id for text in ("AB", "AC"))
    writer.close()
    assert model.desk(earlier_choices={own}).ask(request()).text == "AB"
    assert model.desk(earlier_choices={own, later}).ask(request()).text == "AC"


@pytest.mark.parametrize("known_from", ["the config", "the server's list", "the server's error"])
def test_a_budget_shrinks_to_the_context_and_a_prompt_is_never_cut(api, bench, known_from):
    api.context, api.lists_context = 1024, known_from == "the server's list"
    api.models["m"] = lambda prompt, seed: "y" * 2000
    model = bench(context=1024) if known_from == "the config" else bench()
    fits, too_long = model.run(*(request("x" * (size - 5), 1024) for size in (100, 1100)))
    assert (fits.prompt_tokens, fits.completion_tokens, fits.budget) == (100, 924, 924)
    assert (fits.finish, too_long.status) == ("length", "too_long")
    api.take_requests()
    assert model.ask("x" * 95, 1024) == fits
    assert len(model.stored()) == 1


def test_a_stop_string_is_sent_only_once_the_trace_is_over(api, bench):
    api.models["m"] = lambda prompt, seed: "a\n\nb</think>5"
    thinking = request(stop=("\n\n",))
    free, forced = bench().run(thinking, replace(thinking, trace="t", opener="So: "))
    assert (free.text, forced.text) == ("a\n\nb</think>5", "a")


def test_one_bos_reaches_a_server_that_adds_its_own(api, bench):
    def add_bos(body):
        return api.answer("/v1/completions", body | {"prompt": "<|bos|>" + body["prompt"]})

    api.before, api.models["m"] = add_bos, lambda prompt, seed: str(prompt.count("<|bos|>"))
    replies = bench(concurrency=1).run(request("a"), request("b"))
    assert [reply.text for reply in replies] == ["1", "1"]


def test_a_quoted_control_token_reaches_the_server_as_text(api, bench):
    bench().ask("What does </think> mean?")
    assert api.tokenizer.token_to_id("</think>") not in api.requests[0]["prompt"]
    assert "What does </think> mean?" in api.tokenizer.decode(api.requests[0]["prompt"])


def test_an_unknown_extension_is_left_out_but_a_setting_is_not(api, bench, caplog):
    api.before = lambda body: "top_k" in body and error(400, "Unrecognized argument: top_k")
    assert bench().ask().text == TEXT
    assert "does not take top_k" in caplog.text
    with pytest.raises(UserError, match="Unrecognized argument: top_k"):
        bench().ask(temperature=1.0, top_k=20)
