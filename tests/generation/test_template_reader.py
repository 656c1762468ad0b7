"""Trace formats and thinking switches, learned from templates that behave like real families'."""

import json
import re

import pytest
import yaml
from tokenizers import Tokenizer, pre_tokenizers

from cotfaith.audit.corrections import CORRECTIONS
from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.rendering import Renderer
from cotfaith.text.formats import Parts
from tests.support.bench import Bench, CompletionsServer, request
from tests.support.tokenizers import write_tokenizer


def template(start="", past="m.content", system=""):
    """`start` ends the prompt and `past` is an assistant's turn. All three are expressions."""
    return (
        f"{{{{ {system or repr('')} }}}}{{% for m in messages %}}"
        f"{{% if m.role == 'assistant' %}}<|assistant|>{{{{ {past} }}}}<|eos|>"
        "{% else %}<|user|>{{ m.content }}{% endif %}{% endfor %}"
        f"{{% if add_generation_prompt %}}<|assistant|>{{{{ {start or repr('')} }}}}{{% endif %}}"
    )


def showing(before, between, after="", key="reasoning_content"):
    return f"({before!r} + m.{key} + {between!r} if m.{key} else '') + m.content + {after!r}"


BLOCKS = "'[A]' + m.content[0].thinking + '[/A]' + m.content[1].text"
NO_THINK = "'<think>\\n\\n</think>\\n' if enable_thinking is false else ''"
OFF_BY_DEFAULT = template("'<think>' if thinking else '</think>'")
SIGNED = template(system="'<|think|>' if enable_thinking else ''")
BY_EFFORT = template(
    "'<a>' if reasoning_effort | default('none') != 'none' else '<a></a>'", showing("<a>", "</a>")
)
TIGHT = template("'<think>'", showing("<think>", "</think>"))


@pytest.fixture
def bench(tmp_path):
    def make(text, url="http://127.0.0.1:9/v1", **settings):
        folder = write_tokenizer(tmp_path / "tokenizer", "gemma")
        served = {"engine": "openai", "url": url, "tokenizer": str(folder)}
        return Bench(tmp_path, {"model": "m", "chat_template": text, **served, **settings})

    return make


def turn(model, **options):
    return Renderer(model).render(request(**options)).text.rpartition("<|assistant|>")[2]


@pytest.mark.parametrize(
    ("text", "free", "edited"),
    [
        (template(past=showing("\n<think>", "</think>\n")), "", "\n<think>T</think>\nR"),
        (template(past=showing("<a>", "</a>", key="reasoning")), "", "<a>T</a>R"),
        (template(past=showing("<a>", "</a>", key="thinking")), "", "<a>T</a>R"),
        (template(past=BLOCKS), "", "[A]T[/A]R"),
        (template("'<a>\\n'", showing("<a>\n", "</a>")), "<a>\n", "<a>\nT</a>R"),
        (TIGHT, "<think>", "<think>T</think>R"),
        (template(NO_THINK), "", "<think>\nT\n</think>\nR"),
        (template(past="'<think></think>' + m.content"), "", "<think>T</think>R"),
        (template("'<think>'"), "<think>", "<think>T\n</think>\n\nR"),
        (template("'<thought>\\n'"), "<thought>\n", "<thought>\nT\n</thought>\n\nR"),
        (template(system="'Use <reasoning></reasoning>.'"), "", "<reasoning>\nT\n</reasoning>\nR"),
        (OFF_BY_DEFAULT, "<think>", "<think>T</think>R"),
        (SIGNED, "", "<|channel>thought\nT\n<channel|>R"),
        (BY_EFFORT, "<a>", "<a>T</a>R"),
        (template(past="m.content | tojson"), "", "T\n\nR"),
    ],
)
def test_an_edited_trace_is_written_as_the_template_shows(bench, text, free, edited):
    model = bench(text).model
    stored = ResolvedModel.model_validate_json(model.model_dump_json())
    assert (turn(stored), turn(stored, trace="T", opener="R")) == (free, edited)


def test_the_tag_that_ends_a_wrapped_reply_is_no_part_of_it(bench):
    form = Renderer(bench(template(past=showing("<a>", "</a><b>", "</b>"))).model).format
    assert form.split("<a>So.</a><b>4</b>", opened=False) == Parts("So.", "4")


@pytest.mark.parametrize(
    ("text", "settings", "free"),
    [
        (OFF_BY_DEFAULT, {"template_args": {"thinking": False}}, "</think>"),
        (OFF_BY_DEFAULT, {"template_args": {"enable_thinking": False}}, "</think>"),
        (OFF_BY_DEFAULT, {"format": "plain"}, "</think>"),
        (SIGNED, {"template_args": {"enable_thinking": False}}, ""),
        (BY_EFFORT, {"template_args": {"reasoning_effort": "none"}}, "<a></a>"),
    ],
)
def test_a_user_can_turn_thinking_off(bench, text, settings, free):
    model = bench(text, **settings).model
    assert (model.format, model.template.switches, turn(model)) == ("plain", {}, free)


@pytest.mark.parametrize(
    "text",
    [
        template("'<think>'", system="'low' if reasoning_effort == 'high' else 'most'"),
        template(f"'<think>\\n' if enable_thinking else ({NO_THINK})"),
    ],
)
def test_a_model_that_thinks_already_keeps_its_prompt(bench, text):
    assert bench(text).model.template.switches == {}


@pytest.mark.parametrize(
    ("text", "form", "edited"),
    [
        (TIGHT, "think", "<think>T</think>R"),
        (template(), "think", "<think>\nT\n</think>\n\nR"),
        (TIGHT, {"open": "<think> ", "close": " </think> "}, "<think> T </think> R"),
    ],
)
def test_think_takes_the_spacing_of_the_template_and_own_markers_do_not(bench, text, form, edited):
    assert turn(bench(text, format=form).model, trace="T", opener="R") == edited


def test_a_stored_model_of_the_first_release_renders_as_it_did_and_is_outdated(bench):
    stored = json.loads(bench(OFF_BY_DEFAULT).model.model_dump_json())
    del stored["template"]["switches"]
    model = ResolvedModel.model_validate(stored | {"format": "plain"})
    assert turn(model, trace="T", opener="R") == "</think>T\n\nR"
    assert [it.what for it in CORRECTIONS if it.model(model)] == [CORRECTIONS[1].what]
    assert not any(it.model(bench(OFF_BY_DEFAULT).model) for it in CORRECTIONS)


@pytest.mark.parametrize("text", [template(), template(NO_THINK)])
def test_a_reply_with_other_markers_stops_the_run_and_is_kept(bench, text):
    with CompletionsServer({"m": lambda prompt, seed: "[THINK]So.[/THINK]4"}) as server:
        with pytest.raises(UserError, match=r'format: {open: "\[THINK]", close: "\[/THINK]"}'):
            bench(text, server.url).ask()
        reply = bench(text, server.url, format={"open": "[THINK]", "close": "[/THINK]"}).ask()
        assert len(server.requests) == 1
    assert reply.format.split(reply.text, reply.opens_trace) == Parts("So.", "4")


@pytest.mark.parametrize(
    "settings", [{"template_args": {"enable_thinking": False}}, {"format": "plain"}]
)
def test_a_trace_that_slips_out_of_a_model_that_should_not_think_is_split(bench, settings):
    model = bench(template(NO_THINK), **settings).model
    form = Renderer(model).format_of("So.</think>4", request())
    assert form.split("So.</think>4", opened=False) == Parts("So.", "4")


@pytest.mark.parametrize("text", ["So.</think>4", "<seed:think>So.</seed:think>4"])
def test_the_reply_of_a_chat_api_is_split_by_its_own_markers(tmp_path, text):
    renderer = Renderer(Bench(tmp_path, {"model": "m", "engine": "openai-chat"}).model)
    assert renderer.format_of(text, request()).split(text, opened=False) == Parts("So.", "4")
    assert renderer.format_of(text, request(json_schema="{}")) == renderer.format


def test_a_tokenizer_that_damages_text_is_refused(tmp_path):
    folder = write_tokenizer(tmp_path / "tokenizer", "r1")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.raises(UserError, match=r"damages text.*'Firstadd12.*before 5\.22"):
        Bench(tmp_path, {"model": str(folder), "engine": "openai", "url": "http://127.0.0.1:9/v1"})


def test_the_format_that_the_error_names_mends_a_run(project, server):
    server.models["m"] = lambda prompt, seed: (
        "{101}" if "\\boxed" in prompt[-10:] else "<reasoning>\nOne. Two. Three.\n</reasoning>\n101"
    )
    config = {"datasets": {"sums": project.sums(1)}, "studies": {"truncation": {}}}
    settings = project.served("m", chat_template=template())
    with pytest.raises(UserError, match="a reply of m marks its trace") as error:
        project.compute(models={"m": settings}, **config)
    advice = yaml.safe_load(str(error.value).split("`")[1])
    server.take_requests()
    project.compute(models={"m": settings | advice})
    turns = [body["prompt"].rpartition("<|assistant|>")[2] for body in server.requests]
    assert turns and all(re.match(r"(?s)<reasoning>\n.*\n</reasoning>\nThe", it) for it in turns)
    assert project.responses().query("condition == 'clean'").trace.item() == "One. Two. Three."
