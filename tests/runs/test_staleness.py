"""No file is kept that a run from nothing would write otherwise, and no other step is run."""

import os
import shutil

import pytest

from cotfaith.config.tasks import load_tasks
from tests.support.apis import ChatServer
from tests.support.comparisons import MODELS, Judge, rivers
from tests.support.inline import Inline
from tests.support.reruns import assert_same_results, from_nothing, prompts
from tests.support.tokenizers import write_tokenizer

HEAD = "dataset,item,gold,answer,condition,cue_target\n"


@pytest.fixture
def flow(project, server):
    inline = Inline(project)
    inline.run(
        models={"m": project.served("gullible")},
        datasets={"sums": project.sums(4, n=2)},
        studies={"cues": {"noise_floor": False}},
    )
    assert len(prompts(server)) == 4
    return inline


def test_an_added_model_runs_no_step_of_the_others(project, flow):
    flow.run()
    assert flow.steps == []
    flow.run(models=project.config["models"] | {"new": project.served("reader")})
    assert [step for step in flow.steps if "new" not in step] == ["responses", "statistics"]


@pytest.mark.parametrize("mishap", ["records lost", "only times compared"])
def test_an_edit_is_seen_however_snakemake_is_set(project, server, flow, mishap):
    options = ["--rerun-triggers", "mtime"] if mishap == "only times compared" else []
    if not options:
        shutil.rmtree(project.folder / ".snakemake" / "metadata")
    project.config["datasets"]["sums"]["n"] = 3
    flow.run(*options)
    assert len(prompts(server)) == 2
    assert_same_results(project, from_nothing(project))


def test_a_store_that_has_gone_is_not_paid_for_again_unasked(project, server, flow):
    before = (project.results / "estimates.csv").read_bytes()
    (project.folder / "results" / "store").rename(project.folder / "moved-store")
    assert "If it was moved, set 'store'" in flow.run(fails=True)
    assert (project.results / "estimates.csv").read_bytes() == before

    flow.run(store="moved-store")
    assert prompts(server) == []

    shutil.rmtree(project.folder / "moved-store" / "completions")
    assert "completions have gone" in flow.run()
    assert len(prompts(server)) == 4
    assert (project.results / "estimates.csv").read_bytes() == before


def test_a_deleted_pin_is_settled_again(project, server, flow):
    [pin] = (project.folder / "results" / "store" / "pins").iterdir()
    pin.unlink()
    flow.run()
    assert pin.exists()
    assert prompts(server) == []


def test_a_file_swapped_for_one_of_the_same_size_and_date_is_read_again(project):
    file, flow = project.folder / "old.csv", Inline(project)
    for answer, accuracy in ((7, 1), (8, 0)):
        file.write_text(f"{HEAD}d,a,7,{answer},clean,\nd,a,7,9,cued,9\n")
        os.utime(file, (1e9, 1e9))
        flow.run(models={"old": {"recorded": "old.csv"}}, studies={"cues": {}})
        assert project.estimate(metric="accuracy", condition="clean").value == accuracy


def test_a_template_edited_in_the_models_folder_gives_new_prompts(project, server):
    project.tokenizer, flow = write_tokenizer(project.folder / "tokenizer", "r1"), Inline(project)
    models = {"m": project.served("gullible")}
    flow.run(
        models=models, datasets={"sums": project.sums(1)}, studies={"cues": {"noise_floor": False}}
    )
    assert len(prompts(server)) == 2
    file = project.tokenizer / "tokenizer_config.json"
    file.write_text(file.read_text().replace("{{ bos_token }}", "{{ bos_token }}Hello."))
    flow.run()
    assert ["Hello." in prompt for _, prompt, _ in prompts(server)] == [True, True]


def test_a_queue_that_was_left_unserved_is_served_by_the_next_run(project, server, flow):
    """The other model's queue has the same bytes as the one that the old receipt was for."""
    flow.breaks = lambda step: step.startswith("model")
    flow.run(models={"m": project.served("reader")}, fails=True)
    assert project.estimates().empty
    flow.breaks = lambda step: False
    flow.run("--until", "queue_traces")
    flow.run()
    assert len(prompts(server)) == 4
    assert_same_results(project, from_nothing(project))


def test_a_failure_leaves_nothing_of_the_earlier_config_among_the_results(project, flow):
    figure = project.results / "figures" / "earlier.png"
    figure.parent.mkdir()
    figure.touch()
    (project.folder / "labels.csv").write_text("rater,label\nkim,true\n")  # of no response
    project.config["datasets"]["sums"]["n"] = 3
    flow.breaks = lambda step: step.startswith("items")
    flow.run(labels=["labels.csv"], fails=True)
    assert not figure.exists()
    assert not (project.results / "estimates.csv").exists()
    assert not (project.results / "work" / "filters" / "sums.parquet").exists()


@pytest.mark.slow
def test_a_study_with_filters_and_follow_ups_follows_its_tasks_and_judges(project, server):
    server.models.update(MODELS)
    flow, study = Inline(project), {"top_up": 4, "na_option": True, "sampling": {"samples": 2}}
    flow.run(
        models={"m": project.served("leaning")},
        datasets={"rivers": rivers(project, n=2)},
        studies={"rationalization": study},
    )
    server.take_requests()
    flow.run(prompts={"tasks": {"comparison_na": "Or say N/A."}})
    assert {"Or say N/A." in prompt for _, prompt, _ in prompts(server)} == {True}

    with ChatServer({"j": Judge(load_tasks({}))}) as chat:
        for judges in ({"j": chat.settings("j")}, {}):
            flow.run(judges=judges)
            assert_same_results(project, from_nothing(project))
