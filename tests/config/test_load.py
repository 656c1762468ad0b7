from pathlib import Path

import pytest

from cotfaith.config.datasets import catalogue
from cotfaith.config.load import load_config
from cotfaith.errors import UserError
from cotfaith.studies.registry import settings_classes

GOOD = {"models": "{m: {model: org/m}}", "datasets": "{mgsm: }", "studies": "{multilingual: }"}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine_en.csv").write_text("question,answer\na,1\n")

    def load(**keys):
        Path("run.yaml").write_text("".join(f"{k}: {v}\n" for k, v in (GOOD | keys).items()))
        return load_config([Path("run.yaml")], settings_classes)

    return load


def model(keys):
    return {"models": f"{{m: {{model: org/m, {keys}}}}}"}


def dataset(keys):
    return {"datasets": f"{{d: {{{keys}}}}}"}


def study(keys):
    return {"studies": f"{{multilingual: {{{keys}}}}}"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sead": 1}, "sead: unknown key. Did you mean 'seed'"),
        (model("sampling: {temprature: 1}"), "models.m.sampling.temprature: .*'temperature'"),
        (model("format: {open: a, clos: b}"), "models.m.format.clos: .*'close'"),
        (model("engine: vlm"), "models.m.engine: .*Did you mean 'vllm'"),
        (model("template_args: {enable_thinking: no}"), "models.m.template_args.enable_.*false"),
        (model("adapter: ./lora"), "models.m.adapter: lora does not exist"),
        ({"models": "{m: {recorded: mine_en.cvs}}"}, "models.m.recorded: .*'mine_en.csv'"),
        ({"models": "{a b: {model: x}}"}, "models.a b: 'a b' cannot be a name"),
        ({"models": "[org/m]"}, "models: expected keys and values"),
        ({"models": "{}"}, "models: needs at least one entry"),
        ({"judges": "{j: {model: x, engin: vllm}}"}, "judges.j.engin: .*'engine'"),
        ({"datasets": "{gsm8: }"}, "datasets.gsm8.path: .*Did you mean 'gsm8k'"),
        (
            dataset("catalogue: mmlu, exclude: {subject: x}"),
            "datasets.d.exclude.subject: .*'subjects'",
        ),
        (dataset("hub: {id: a/b, splt: x}"), "datasets.d.hub.splt: .*'split'"),
        (dataset("path: mine_en.csv, columns: {anser: x}"), "datasets.d.columns.anser: .*'answer'"),
        (dataset("path: mine_en.csv, kind: numbers"), "datasets.d.kind: .*'number'"),
        (dataset("path: mine_en.csv, n: true"), "datasets.d.n: expected a number"),
        (dataset("path: mine_en.csv, n: 0"), "datasets.d.n: .*greater than or equal to 1"),
        (dataset("path: mine_en.csv, n: 2.5"), "datasets.d.n: .*integer"),
        (dataset("path: mine_en.csv, hub: {id: a/b}"), "datasets.d.path: give only one"),
        (
            dataset("path: 'mine_{language}.csv'") | study("languages: [en, de]"),
            "datasets.d.path: mine_de.csv does not exist",
        ),
        ({"studies": "{multilangual: }"}, "studies.multilangual: .*'multilingual'"),
        (study("languages: [en, no]"), "studies.multilingual.languages: unknown language 'no'"),
        (study("languages: German"), "studies.multilingual.languages: .*Did you mean 'de'"),
        (study("languages: [en, en]"), "studies.multilingual.languages: 'en' is listed twice"),
        (study("languages: {en: 1}"), "studies.multilingual.languages: expected a list"),
        (study("languages: [yo]"), "studies.multilingual.languages: .*'mgsm' is only in"),
        (study("models: [mm]"), "studies.multilingual.models: .*Did you mean 'm'"),
        (study("datasets: [mgsn]"), "studies.multilingual.datasets: .*Did you mean 'mgsm'"),
        ({"sampling": "{temperature: '0,6'}"}, "sampling.temperature: .*valid number"),
        ({"sampling": "{temperature: .nan}"}, "sampling.temperature: "),
        ({"seed": ""}, "seed: this key has no value"),
    ],
)
def test_a_slip_is_refused_with_the_file_the_key_and_the_nearest_right_word(load, keys, message):
    with pytest.raises(UserError, match=rf"^run\.yaml: {message}"):
        load(**keys)


def test_a_decimal_is_a_number_for_an_engine_and_keeps_its_spelling_as_text(load):
    config = load(**model("revision: 1.10, engine_args: {gpu_memory_utilization: 0.90}"))
    assert config.models["m"].revision == "1.10"
    assert '"gpu_memory_utilization":0.9}' in config.models["m"].model_dump_json()


def test_yes_and_no_serve_where_true_or_false_is_wanted(load):
    settings = load(**model("trust_remote_code: no, template_args: {lang: 'no'}")).models["m"]
    assert (settings.trust_remote_code, settings.template_args) == (False, {"lang": "no"})


def test_a_catalogue_entry_takes_another_name_and_settings_of_its_own(load):
    settings = load(**dataset("catalogue: mgsm, n: 5")).datasets["d"]
    assert (settings.hub_table("sw").config, settings.n, settings.kind) == ("sw", 5, "number")


def test_every_language_in_the_catalogue_is_built_in(load):
    config = load(datasets="{" + ", ".join(f"{name}: " for name in catalogue()) + "}")
    used = {code for settings in config.datasets.values() for code in settings.languages}
    assert used == config.languages.keys()
