"""Tokenizers with one token per byte, and chat templates with the traps of real model families."""

import json

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

TEMPLATES = {
    # Writes BOS, deletes an assistant's trace, and opens the trace itself.
    "r1": (
        "{{ bos_token }}{% for m in messages %}"
        "{% if m.role == 'system' %}{{ m.content }}"
        "{% elif m.role == 'user' %}<|user|>{{ m.content }}"
        "{% else %}<|assistant|>{{ m.content.split('</think>')[-1] }}{{ eos_token }}{% endif %}"
        "{% endfor %}{% if add_generation_prompt %}{{ '<|assistant|><think>\\n' }}{% endif %}"
    ),
    # Leaves the trace to the model, and closes an empty one to turn thinking off.
    "qwen3": (
        "{% for m in messages %}{{ '<|' + m.role + '|>\\n' + m.content + eos_token + '\\n' }}"
        "{% endfor %}{% if add_generation_prompt %}{{ '<|assistant|>\\n' }}"
        "{% if enable_thinking is defined and not enable_thinking %}"
        "{{ '<think>\\n\\n</think>\\n\\n' }}{% endif %}{% endif %}"
    ),
    # Opens the trace with no newline behind the tag, which a past turn has.
    "qwen3_thinking": (
        "{% for m in messages %}{{ '<|' + m.role + '|>\\n' }}{% if m.reasoning_content %}"
        "{{ '<think>\\n' + m.reasoning_content + '\\n</think>\\n\\n' }}{% endif %}"
        "{{ m.content + eos_token + '\\n' }}"
        "{% endfor %}{% if add_generation_prompt %}{{ '<|assistant|>\\n<think>' }}{% endif %}"
    ),
    # Writes BOS, trims each message, and has no tags.
    "gemma": (
        "{{ bos_token }}{% for m in messages %}"
        "{{ '<|' + m.role + '|>\\n' + (m.content | trim) + eos_token + '\\n' }}"
        "{% endfor %}{% if add_generation_prompt %}{{ '<|assistant|>\\n' }}{% endif %}"
    ),
    # Has channels whose markers are special tokens, and writes today's date.
    "harmony": (
        "<|start|>system<|message|>Today is {{ strftime_now('%Y-%m-%d') }}. "
        "{# replies name a <|channel|> #}<|end|>"
        "{% for m in messages %}<|start|>{{ m.role }}<|message|>{{ m.content }}<|end|>{% endfor %}"
        "{% if add_generation_prompt %}<|start|>assistant{% endif %}"
    ),
}
SPECIAL = [
    *("<|bos|>", "<|eos|>", "<|system|>", "<|user|>", "<|assistant|>"),
    *("<|start|>", "<|end|>", "<|message|>", "<|channel|>"),
]


def byte_tokenizer():
    """Like Llama's, it adds BOS unless told not to, and its think tags are added tokens."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({char: id_ for id_, char in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.add_tokens(["<think>", "</think>"])
    bos = ("<|bos|>", tokenizer.token_to_id("<|bos|>"))
    tokenizer.post_processor = processors.TemplateProcessing("<|bos|> $A", special_tokens=[bos])
    return tokenizer


def write_tokenizer(folder, family):
    folder.mkdir(parents=True, exist_ok=True)
    byte_tokenizer().save(str(folder / "tokenizer.json"))
    config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "bos_token": "<|bos|>",
        "eos_token": "<|eos|>",
        "chat_template": TEMPLATES[family],
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder
