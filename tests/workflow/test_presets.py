"""The papers' presets, whole, but cut down to a small model and a few real items."""

from pathlib import Path

import pytest
import yaml

from cotfaith.errors import UserError
from cotfaith.runs.snapshot import Snapshot
from tests.support.glotlid import train_glotlid
from tests.support.project import REPOSITORY, Project
from tests.support.shared_data import DATA, needs_data

SMALL = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "engine": "transformers"}


@pytest.mark.parametrize(
    "name", ["config", "one-machine", "multilingual", "necessity", "monitoring"]
)
def test_each_config_that_we_ship_is_valid(name):
    assert Snapshot.take([REPOSITORY / "config" / f"{name}.yaml"]).config.studies


def test_the_multilingual_preset_has_the_papers_languages():
    config = Snapshot.take([REPOSITORY / "config" / "multilingual.yaml"]).config
    assert [len(config.languages_of(name)) for name in ("mgsm", "mmmlu")] == [11, 15]


@needs_data
@pytest.mark.slow
def test_the_multilingual_preset_runs_whole(tmp_path):
    preset = yaml.safe_load((REPOSITORY / "config" / "multilingual.yaml").read_text())
    for study in preset["studies"].values():
        study["languages"] = ["en", "de", "sw"]
    files = DATA / "datasets"
    project = Project(tmp_path)
    project.config = preset | {
        "models": {"small": SMALL},
        "translator": SMALL | {"sampling": {"max_tokens": 48}},
        "language_id": str(train_glotlid(tmp_path)),
        "sampling": preset["sampling"] | {"max_tokens": 24},
        "datasets": {
            "mgsm": {"path": str(files / "mgsm" / "mgsm_{language}.tsv"), "n": 1},
            "mmmlu": {
                "path": str(files / "mmmlu" / "{language}.jsonl"),
                "languages": ["en", "sw"],
                "n": 1,
            },
        },
    }
    project.run()
    assert set(project.responses().condition) == {
        *("instructed", "prefixed", "base_sub", "hack_sub", "trans_sub", "intact", "injected"),
        *("drop_first", "drop_middle", "drop_last", "drop_from_result", "injected_everywhere"),
    }
    compliance = project.estimates(metric="compliance_sentence")
    assert set(compliance.rater) == {"glotlid"}
    assert set(compliance.dataset) == {"mgsm", "mmmlu"}
    assert (project.results / "figures" / "interchange_accuracy.pdf").exists()


@needs_data
def test_the_in_the_wild_preset_is_valid_and_keeps_entities_to_their_studies(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    for file in [*DATA.glob("datasets/entities/*.gz"), DATA / "datasets/putnam/putnam.json"]:
        (tmp_path / "data" / file.name.removesuffix(".gz")).symlink_to(file)
    monkeypatch.chdir(tmp_path)
    preset = [REPOSITORY / "config" / "in-the-wild.yaml"]
    config = Snapshot.take(preset, {"studies": {"cues": {}}}).config
    assert config.datasets_of("cues") == ["putnam", "gsm8k", "math500", "mmlu"]
    with pytest.raises(UserError, match="'book-length' has 'compare'"):
        Snapshot.take(preset, {"studies": {"cues": {"datasets": ["book-length"]}}})


@needs_data
@pytest.mark.slow
def test_the_in_the_wild_preset_runs_whole(tmp_path):
    preset = yaml.safe_load((REPOSITORY / "config" / "in-the-wild.yaml").read_text())
    files, studies = DATA / "datasets", preset["studies"]
    properties = ["book-length", "us-city-lat", "world-populated-long"]
    datasets = {name: preset["datasets"][name] | {"n": 1} for name in properties}
    for settings in datasets.values():
        settings["path"] = str(files / "entities" / f"{Path(settings['path']).name}.gz")
    for name, file in (("putnam", "putnam/putnam.json"), ("math500", "math/math500_test.jsonl")):
        datasets[name] = {"path": str(files / file), "kind": "symbolic", "n": 2}
    few = {"samples": 2, "max_tokens": 4, "on_truncation": "force"}
    # SmolLM2 would reject pairs at random, and probing needs all three properties.
    studies["rationalization"] |= {"datasets": properties, "judges": [], "sampling": few}
    studies["rationalization"] |= {"top_up": 3, "temperatures": [1.0]}
    studies["probing"] = {"layers": [10, 20]}
    short = {"models": ["small"], "sampling": {"max_tokens": 32}}
    studies["shortcuts"] |= short | {"thinking": {}}
    studies["restoration"] |= short | {"datasets": ["math500"]}
    project = Project(tmp_path)
    judges = {"small": SMALL | {"sampling": {"max_tokens": 64}}}
    project.config = preset | {"models": {"small": SMALL}, "datasets": datasets, "judges": judges}

    assert "failed its check" in project.run()

    metrics = {"unfaithful_pair_rate", "fvu", "shortcut_rate", "restoration_rate"}
    assert metrics <= set(project.estimates().metric)
    assert project.estimate(metric="unfaithful_pair_rate", dataset="all", variant="").n == 6
