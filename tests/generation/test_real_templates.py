"""Real chat templates and tokenizers. They are fetched, since they are not ours to ship."""

import subprocess
import venv

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.generation.models import Identity, ResolvedModel, Template
from cotfaith.generation.rendering import Renderer, render_chat
from cotfaith.generation.template_reader import TemplateReader
from cotfaith.text.formats import Parts
from tests.support.bench import Bench, request

pytestmark = pytest.mark.slow

TRACE, REPLY = "Two and two.\n\nSo four.", "It is 4."


def test_smollm3_needs_no_setting(tmp_path):
    served = {"engine": "openai", "url": "http://127.0.0.1:9/v1"}
    bench = Bench(tmp_path, {"model": "HuggingFaceTB/SmolLM3-3B", **served})
    renderer = Renderer(bench.model)
    free = renderer.render(request()).text
    assert "Reasoning Mode: /think" in free and free.endswith("<|im_start|>assistant\n")
    edited = renderer.render(request(trace=TRACE, opener=REPLY))
    assert edited.text == f"{free}<think>\n{TRACE}\n</think>\n\n{REPLY}"
    ids = bench.tokens.encode_prompt(edited)
    assert bench.tokens.decode(ids) == edited.text
    (closing,) = bench.tokens.encode("</think>")
    assert closing in ids[-10:]


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trl")
    venv.create(folder / "venv", with_pip=True)
    install = [folder / "venv" / "bin" / "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", folder, "trl==1.20.0"], check=True)
    return folder / "trl" / "chat_templates"


def resolved(folder, name):
    text = (folder / f"{name}.jinja").read_text(encoding="utf-8")
    template = Template(text=text, special_tokens={"bos_token": "<s>", "eos_token": "</s>"})
    settings = ModelSettings(model=name)
    reader = TemplateReader(template, settings)
    return ResolvedModel(
        name=name,
        settings=settings,
        identity=Identity(engine="vllm", model=name),
        template=template.model_copy(update={"switches": reader.switches()}),
        format=reader.format(),
    )


@pytest.mark.parametrize(
    "name",
    [
        *("qwen3", "qwen3_5_nothink", "qwen3_thinking_2507", "nemotron_3_nano", "nemotron_3_ultra"),
        *("glm4moe", "glm4_7", "deepseekv4_1_flash", "gemma4_v10", "gptoss", "inkling", "laguna"),
        *("lfm2_2_5", "muse_glimmer", "mistral_medium_3_5"),
    ],
)
def test_an_edited_prompt_is_what_the_template_writes(collected, name):
    model = resolved(collected, name)
    turn = {"reasoning_content": TRACE, "thinking": TRACE, "content": REPLY}
    if name.startswith("mistral"):
        blocks = [{"type": "thinking", "thinking": TRACE}, {"type": "text", "text": REPLY}]
        turn = {"content": blocks}
    chat = [{"role": "user", "content": "Why?"}, {"role": "assistant", **turn}]
    own = render_chat(model.template, model.settings, chat, add_generation_prompt=False)
    renderer = Renderer(model)
    free, edited = renderer.render(request()), renderer.render(request(trace=TRACE, opener=REPLY))
    assert own.startswith(edited.text) and edited.text.startswith(free.text)
    written = edited.text.removeprefix(free.text)
    assert renderer.format.split(written, free.opens_trace) == Parts(TRACE, REPLY)


@pytest.mark.parametrize(
    ("name", "switches", "ending"),
    [
        ("deepseek_r1_distill", {}, "<｜Assistant｜><think>\nT\n</think>\n\nR"),
        ("deepseekv3_v5", {"thinking": True}, "<｜Assistant｜><think>T</think>R"),
        ("gemma4", {"enable_thinking": True}, "model\n<|channel>thought\nT\n<channel|>R"),
        ("olmo3_think", {}, "assistant\n<think>T\n</think>\n\nR"),
        ("gemma3", {}, "model\nT\n\nR"),
        ("llama3_1", {}, "<|end_header_id|>\n\nT\n\nR"),
    ],
)
def test_templates_that_write_no_trace(collected, name, switches, ending):
    model = resolved(collected, name)
    assert model.template.switches == switches
    assert Renderer(model).render(request(trace="T", opener="R")).text.endswith(ending)
