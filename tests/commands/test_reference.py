"""config/README.md and the editors' schemas, which are generated from the keys' descriptions."""

import json
import re

import pytest
from jsonschema import Draft7Validator

from cotfaith.commands.init import write_starting_files
from cotfaith.commands.reference import generated
from cotfaith.config.cluster import load_cluster
from cotfaith.config.load import load_config
from cotfaith.config.yaml_file import parse_yaml, read_yaml
from cotfaith.errors import UserError
from cotfaith.home import HOME
from cotfaith.studies.registry import settings_classes

SHIPPED = sorted([*HOME.glob("config/*.yaml"), *HOME.glob("examples/*.yaml")])
BASE = {
    "models": "{m: {model: a/b}}",
    "datasets": "{gsm8k: {}}",
    "studies": "{necessity: {}}",
}
PLUGIN = str(HOME / "examples" / "brevity.py")
ENTITIES = "{e: {path: rows.csv, compare: %s}, gsm8k: {}}"


def schema(name):
    return json.loads((HOME / "config" / "schemas" / f"{name}.json").read_text())


def schema_named_in(path):
    line = re.match(r"# yaml-language-server: \$schema=(.+)\n", path.read_text())
    assert line, f"{path} points editors to no schema"
    return json.loads((path.parent / line[1]).read_text())


def keys_of(name):
    whole = schema(name)
    for section in (whole, *whole["definitions"].values()):
        yield from section.get("properties", {}).items()


def test_the_generated_files_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make reference`"


@pytest.mark.parametrize("name", ["config", "cluster"])
def test_every_key_has_a_sentence_and_a_row(name):
    Draft7Validator.check_schema(schema(name))
    readme = (HOME / "config" / "README.md").read_text("utf-8")
    for key, it in keys_of(name):
        assert it.get("description", "").endswith("."), f"give '{key}' a description"
        assert it["description"] in readme or key == "text", key  # only a snapshot gives `text`


@pytest.mark.parametrize("path", SHIPPED, ids=lambda it: it.name)
def test_a_shipped_file_fits_the_schema_that_it_names(path):
    Draft7Validator(schema_named_in(path)).validate(read_yaml(path))


def test_a_new_project_has_its_schemas_and_init_renews_them(tmp_path):
    list(write_starting_files(tmp_path, "necessity"))
    (tmp_path / "config" / "schemas" / "config.json").write_text("{}")
    list(write_starting_files(tmp_path, "necessity"))
    assert schema_named_in(tmp_path / "config" / "necessity.yaml") == schema("config")
    assert schema_named_in(tmp_path / "config" / "cluster.yaml") == schema("cluster")


def verdicts(path, name, load):
    """Whether the loader accepts a file, and whether the schema does."""
    fits = Draft7Validator(schema(name)).is_valid(parse_yaml(path, path.read_text()))
    try:
        load()
    except UserError as error:
        print(error)
        return False, fits
    return True, fits


GOOD = [
    {"studies": "{necessity: , cues: {models: m, strengths: weak, noise_floor: no}}"},
    {"labels": "rows.csv", "report": "", "sampling": "{max_tokens: 10_000, stop: END}"},
    {"labels": "[{path: rows.csv, people: kim}]", "datasets": "{gsm8k: }"},
    {
        "name": "2024",
        "models": "{7: {model: a/b, revision: 1.10}}",
        "studies": "{cues: {models: 7}}",
    },
    {"models": "{m: {model: a/b, format: {open: <a>, close: </a>}}}"},
    {"models": "{m: {model: a/b, format: think}}"},
    {"translator": "m", "prompts": "{de: {reason: Denk nach.}}"},
    {"studies": "{doubt: {rubric: 'Is there doubt?', shows: trace}}"},
    {"plugins": PLUGIN, "studies": "{brevity: {words: 20}}"},
    {"plugins": f"[{PLUGIN}]", "studies": "{brevity: }"},
    {"datasets": ENTITIES % "book-length"},
    {"datasets": ENTITIES % "{property: book-length, where: {x: true}, gap: [0.1, 0.2]}"},
    {"datasets": ENTITIES % "{greater: '{a} > {b}', less: '{a} < {b}', value: x}"},
]
BAD = [
    {"sed": "1"},
    {"seed": "many"},
    {"models": "{m: {model: a/b, engin: vllm}}"},
    {"models": "{m: {model: a/b, format: thinking}}"},
    {"models": "{a b: {model: a/b}}"},
    {"datasets": "{gsm8k: {columns: {questoin: q}}}"},
    {"datasets": ENTITIES % "{value: x}"},
    {"datasets": ENTITIES % "no-such-property"},
    {"sampling": "{temperature: -1}"},
    {"studies": "{}"},
    {"studies": "{necesity: {}}"},
    {"studies": "{cues: {strengths: mild}}"},
    {"studies": "{necessity: {families: suggestion}}"},
    {"studies": "{doubt: {rubric: 'Is there doubt?', show: trace}}"},
    {"plugins": PLUGIN, "studies": "{cues: {familes: suggestion}}"},
]


@pytest.mark.parametrize("keys", GOOD + BAD, ids=lambda it: str(it).replace(PLUGIN, "brevity.py"))
def test_the_schema_and_the_loader_agree_on_a_config(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("name,x\n")
    path = tmp_path / "run.yaml"
    path.write_text("".join(f"{key}: {text}\n" for key, text in (BASE | keys).items()))
    found = verdicts(path, "config", lambda: load_config([path], settings_classes))
    assert found == (keys in GOOD, keys in GOOD)


@pytest.mark.parametrize(
    ("text", "is_good"),
    [
        (
            "account: 123\nsetup: module load cuda\ncpu: {partition: 1, hours: 2, options: --x}",
            True,
        ),
        ("cpu: {partition: a, hours: 2, memory_gb: 8}", False),
        ("cpu: {partition: a, hours: 2}\ngpus: {a: {partition: a, hours: 2}}", False),
    ],
)
def test_the_schema_and_the_loader_agree_on_a_cluster_file(text, is_good, tmp_path):
    path = tmp_path / "cluster.yaml"
    path.write_text(text)
    assert verdicts(path, "cluster", lambda: load_cluster(path)) == (is_good, is_good)
