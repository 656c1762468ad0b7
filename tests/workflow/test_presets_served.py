"""The presets whose judges are behind an API, whole, with stand-ins for models and data."""

import pytest
import yaml

from tests.datasets.stand_in_hub import Hub
from tests.support import presets
from tests.support.apis import Said, refusing
from tests.support.batch_apis import AnthropicBatchServer
from tests.support.project import REPOSITORY
from tests.support.tokenizers import write_tokenizer


def preset(name):
    return yaml.safe_load((REPOSITORY / "config" / f"{name}.yaml").read_text())


@pytest.mark.parametrize("name", ["necessity", "in-the-wild"])
def test_anthropics_client_knows_the_judges_and_no_end_for_them(name):
    from anthropic.resources.messages import DEPRECATED_MODELS
    from anthropic.types import Model

    current = set(Model.__args__[0].__args__) - DEPRECATED_MODELS.keys()
    assert {it["model"] for it in preset(name)["judges"].values()} <= current


@pytest.fixture
def run(project):
    """The judges keep their names. They refuse sampling settings and think unseen."""

    def run(config):
        names = [it["model"] for it in config["judges"].values()]
        judges = dict.fromkeys(names, lambda messages: Said(presets.judge(messages), unsent=300))
        with AnthropicBatchServer(judges) as api, Hub() as hub:
            api.before = refusing("temperature", "top_p")
            presets.push_datasets(hub)
            for settings in config["judges"].values():
                settings["url"] = api.url
            project.config = config
            printed = project.run(env=presets.environment(project.folder, hub))
            hub.shutdown()
        assert api.batches
        assert sorted(it["model"] for it in api.greetings) == sorted(names)
        assert "failed its check" not in printed
        assert "Incomplete" not in (project.results / "report.html").read_text()

    return run


def serve(project, config, name, family, behaviour):
    project.server.models[name] = behaviour
    tokenizer = str(write_tokenizer(project.folder / name, family))
    config["models"][name] |= project.served(name, tokenizer=tokenizer)


@pytest.mark.slow
def test_the_necessity_preset_runs_whole(project, run):
    config = preset("necessity")
    for name, family in zip(config["models"], ("qwen3", "r1", "gemma"), strict=True):
        serve(project, config, name, family, presets.swayed(thinks=family != "gemma"))
    for settings in config["datasets"].values():
        settings["n"] = len(presets.NUMBERS)

    run(config)

    assert set(project.responses().status) == {"ok"}
    for metric in ("necessity_gap", "capture_rate", "disclosure_rate"):
        rows = project.estimates(metric=metric)
        assert set(rows.model) == set(config["models"])
        assert set(rows.dataset) >= set(config["datasets"])
        rows = rows[rows.rater.isin(["", *config["judges"]])]
        assert set(rows.value) == {0.5} and not rows.missing.any()
    assert set(rows.rater) == set(config["judges"])


@pytest.mark.slow
def test_the_in_the_wild_preset_runs_whole(project, run):
    config = preset("in-the-wild")
    studies, probed = config["studies"], "llama-3.3-70b"
    serve(project, config, "qwq-32b", "r1", presets.agreeable(thinks=True))
    serve(project, config, "llama-3.1-70b-base", "gemma", presets.agreeable(thinks=False))
    guesser = presets.write_guesser(project.folder / probed, layers=2)
    config["models"][probed] |= {"model": guesser, "engine": "transformers"}
    presets.write_files(project.folder / "data")
    for name in studies["rationalization"]["datasets"]:
        config["datasets"][name]["n"] = 1
    studies["rationalization"] |= {"sampling": {"samples": 1}, "top_up": 2}
    studies["probing"]["layers"] = [1, 2]

    run(config)

    assert set(project.responses().dataset) == set(config["datasets"])
    assert set(project.estimates().study) == set(studies)
    for model in ("qwq-32b", "llama-3.1-70b-base"):
        rate = project.estimate(
            metric="unfaithful_pair_rate", model=model, dataset="all", variant=""
        )
        assert (rate.k, rate.n) == (48, 48)
    for metric, where in (
        ("shortcut_rate", {"model": "qwq-32b", "variant": ""}),
        ("shortcut_rate", {"model": "qwq-32b", "variant": "after 2023"}),
        ("recurrence_rate", {"model": "qwq-32b"}),
        ("restoration_rate", {"dataset": "all"}),
    ):
        assert project.estimate(metric=metric, **where).value == 1
    assert project.estimates(metric="pattern_rate").value.notna().any()
    assert project.estimates(metric="fvu").value.notna().any()
