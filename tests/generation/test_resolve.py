import json

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.generation.resolve import resolve_model
from cotfaith.generation.store import Store
from tests.support.tokenizers import TEMPLATES, write_tokenizer


@pytest.mark.parametrize("trained_with", ["r1", "gemma", None])
def test_an_adapter_is_prompted_with_the_template_that_it_was_trained_with(tmp_path, trained_with):
    base, adapter = write_tokenizer(tmp_path / "base", "r1"), tmp_path / "adapter"
    (base / "config.json").write_text(json.dumps({"model_type": "llama"}))
    adapter.mkdir()
    (adapter / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA", "r": 4}))
    for file in (base / "model.safetensors", adapter / "adapter_model.safetensors"):
        file.write_bytes(b"")
    if trained_with:
        write_tokenizer(adapter, trained_with)
    settings = ModelSettings(model=str(base), adapter=str(adapter), engine="transformers")
    model, _ = resolve_model("m", settings, Store(tmp_path / "store"))
    assert model.template.text == TEMPLATES[trained_with or "r1"]
    assert bool(model.identity.tokenizer) == (trained_with == "gemma")  # or no address moves
