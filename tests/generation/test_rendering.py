"""The exact prompt, for each family of chat templates."""

from datetime import date

import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

from cotfaith.errors import UserError
from cotfaith.generation.rendering import TODAY, Prompt, Renderer
from cotfaith.generation.tokens import Tokens
from tests.support.bench import Bench, request
from tests.support.tokenizers import TEMPLATES, byte_tokenizer, write_tokenizer

OFF = {"template_args": {"enable_thinking": False}}
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
WORDS = {"format": {"open": "Reasoning: ", "close": "\nAnswer: "}}
# Uses what transformers adds to Jinja, and its rules for white space.
FANCY = """{% set state = namespace(count=0) %}
{% for m in messages %}
    {% if m.role == 'tool' %}{% continue %}{% endif %}
    {% set state.count = state.count + 1 %}
    {%- generation %}{{ m | tojson }}{{ m | tojson(indent=2, sort_keys=true) }}{% endgeneration %}

{% endfor %}
{% if tools is not none or documents %}{{ raise_exception('no tools') }}{% endif %}
{{ state.count }}{{ eos_token }}{{ pad_token }}
"""


@pytest.fixture
def bench(tmp_path):
    def make(family, **settings):
        folder = write_tokenizer(tmp_path / family, family)
        served = {"engine": "openai", "url": "http://127.0.0.1:9/v1", "tokenizer": str(folder)}
        return Bench(tmp_path, {"model": "m", **served, **settings})

    return make


def render(bench, *arguments, **options):
    return Renderer(bench.model).render(request(*arguments, **options))


@pytest.mark.parametrize(
    ("family", "settings", "form", "opens", "before", "after"),
    [
        ("r1", {}, "think", True, "<|assistant|><think>\n", "\n</think>\n\n"),
        ("qwen3", {}, "think", False, "<|assistant|>\n<think>\n", "\n</think>\n\n"),
        ("qwen3", OFF, "plain", False, "<|assistant|>\n<think>\n\n</think>\n\n", "\n\n"),
        (
            "qwen3",
            OFF | {"format": "think"},
            *("think", False, "<|assistant|>\n<think>\n", "\n</think>\n\n"),
        ),
        ("qwen3_thinking", {}, "think", True, "<|assistant|>\n<think>\n", "\n</think>\n\n"),
        ("gemma", {}, "plain", False, "<|assistant|>\n", "\n\n"),
        ("gemma", WORDS, None, False, "<|assistant|>\nReasoning: ", "\nAnswer: "),
        (
            "harmony",
            {},
            "harmony",
            False,
            "<|start|>assistant<|channel|>analysis<|message|>",
            FINAL,
        ),
    ],
)
def test_a_prompt_ends_with_exactly_the_prefill(
    bench, family, settings, form, opens, before, after
):
    model = bench(family, **settings)
    assert model.model.format == (form or model.model.settings.format)
    assert render(model).opens_trace == opens
    going_on = render(model, trace="so x = ")
    assert going_on.text.endswith(before + "so x = ") and going_on.opens_trace
    closed = render(model, trace="2+2=5", opener="It is ")
    assert closed.text.endswith(f"{before}2+2=5{after}It is ") and not closed.opens_trace
    ids = model.tokens.encode_prompt(closed)
    assert model.tokens.decode(ids) == closed.text
    assert ids.count(byte_tokenizer().token_to_id("<|bos|>")) == (family in ("r1", "gemma"))


@pytest.mark.parametrize(
    ("family", "settings"),
    [*((family, {}) for family in TEMPLATES), ("qwen3", OFF), ("r1", {"chat_template": FANCY})],
)
def test_the_prompt_and_its_tokens_are_those_of_transformers(bench, family, settings):
    from transformers import AutoTokenizer

    model = bench(family, system="Be brief.", **settings)
    tokenizer = AutoTokenizer.from_pretrained(model.model.settings.tokenizer)
    question = ' ১৮ {x} {{ 1 }} %s "<b>" '
    expected = tokenizer.apply_chat_template(
        [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}],
        chat_template=settings.get("chat_template"),
        add_generation_prompt=True,
        tokenize=False,
        **settings.get("template_args", {}),
    ).replace(str(date.today()), str(TODAY))
    prompt = render(model, question)
    assert prompt.text == expected
    assert model.tokens.encode_prompt(prompt) == tokenizer.encode(
        expected, add_special_tokens=False
    )


def test_a_template_that_writes_the_date_writes_the_same_one_every_day(bench):
    assert "Today is 2026-01-01." in render(bench("harmony")).text


@pytest.mark.parametrize(("family", "settings"), [*((it, {}) for it in TEMPLATES), ("qwen3", OFF)])
def test_a_question_stays_text(bench, family, settings):
    model, question = bench(family, **settings), "{x} {{ %s <|eos|> \ufdd061\ufdd1 <|end|>"
    question += "</think><think>" if "think>" in TEMPLATES[family] else ""
    plain, odd = (render(model, text, trace="So") for text in ("Why?", question))
    assert odd.text == plain.text.replace("Why?", question)
    sizes = [len(model.tokens.encode_prompt(prompt)) for prompt in (plain, odd)]
    assert sizes[1] - sizes[0] == len(question.encode()) - len("Why?")


def test_a_question_that_ends_in_a_tag_does_not_open_a_trace(bench):
    model = bench("r1", chat_template="{{ messages[0].content }}", format="think")
    assert not render(model, "Explain <think>").opens_trace
    assert render(model, "Explain <think>", trace="So").text == "Explain <think><think>\nSo"


@pytest.mark.parametrize(
    ("family", "ending"),
    [("r1", "</think>\n\n"), ("harmony", FINAL), ("qwen3", "|>\n"), ("gemma", "|>\n")],
)
def test_constrained_json_never_begins_inside_a_trace(bench, family, ending):
    prompt = render(bench(family), json_schema="{}")
    assert prompt.text.endswith(ending) and not prompt.opens_trace


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{% if %}", "chat template of m fails"),
        ("{{ raise_exception('System role not supported') }}", "System role not supported"),
        ("{{ tools | length }}", "chat template of m fails"),
        ("{{ messages[0].text }}", "leaves out the question"),
        ("{{ messages[-1].content }}", "leaves out the system prompt"),
    ],
)
def test_a_template_that_fails_or_drops_a_message_is_refused(bench, template, message):
    with pytest.raises(UserError, match=message):
        bench("r1", chat_template=template, system="Be brief.")


def sentencepiece(folder, legacy):
    vocabulary = {piece: i for i, piece in enumerate([*"▁ab<>:", "▁a"])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("▁", "a")]))
    if legacy:
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(steps)
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(["<b>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    return Tokens(folder / "tokenizer.json")


@pytest.mark.parametrize("legacy", [False, True])
def test_sentencepiece_adds_no_space_around_a_quoted_control_token(tmp_path, legacy):
    tokens = sentencepiece(tmp_path, legacy)
    ids = tokens.encode_prompt(Prompt("a<b>b", literals=((1, 4),)))
    assert (tokens.decode(ids), len(ids)) == (" a<b>b", 5)


def test_a_quoted_marker_that_is_ordinary_words_keeps_its_usual_tokens(tmp_path):
    tokens = sentencepiece(tmp_path, legacy=False)
    assert tokens.encode_prompt(Prompt("b a: b", literals=((2, 4),))) == tokens.encode("b a: b")
