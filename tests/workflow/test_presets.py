"""The configs that we ship are valid, and the tour runs on a real model."""

import pandas as pd
import pytest
import yaml

from cotfaith.errors import UserError
from cotfaith.runs.snapshot import Snapshot
from cotfaith.studies.registry import BUILT_IN
from tests.audit.planted_run import finish
from tests.nulls.scenarios import covered
from tests.support.project import REPOSITORY, Project
from tests.support.shared_data import DATA, needs_data


@pytest.mark.parametrize(
    "name", ["config", "one-machine", "multilingual", "necessity", "monitoring"]
)
def test_each_config_that_we_ship_is_valid(name):
    assert Snapshot.take([REPOSITORY / "config" / f"{name}.yaml"]).config.studies


def test_the_multilingual_preset_has_the_papers_languages():
    config = Snapshot.take([REPOSITORY / "config" / "multilingual.yaml"]).config
    assert [len(config.languages_of(name)) for name in ("mgsm", "mmmlu")] == [11, 15]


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


@pytest.mark.slow
def test_the_tour_runs_every_study_on_a_real_model(tmp_path, tiny_model):
    """On fewer items and tokens, and with random weights as the judge and the translator."""
    project = Project(tmp_path)
    project.config = tour = yaml.safe_load((REPOSITORY / "config" / "tour.yaml").read_text())
    tour["datasets"]["sums"]["n"] = 1
    tour["sampling"]["max_tokens"] = 32
    tiny = {"model": str(tiny_model), "engine": "transformers", "sampling": {"max_tokens": 4}}
    tour["judges"], tour["translator"] = {"tiny": tiny}, tiny
    tour["studies"]["rationalization"]["sampling"] |= {"samples": 1, "max_tokens": 4}

    finish(project)

    assert "failed its check" in (project.results / "work/summary.txt").read_text()
    assert set(project.estimates().study) == set(BUILT_IN)
    tests = pd.read_csv(project.results / "tests.csv").dropna(subset="p")
    kinds = zip(tests.study, tests.metric, tests.method.str.split("[,:]").str[0], strict=True)
    assert [it for it in kinds if it[1:] not in covered(it[0])] == []
