"""Resampling on a model whose answer is decided by the third of its five sentences."""

import re
from contextlib import chdir
from dataclasses import replace

import pandas as pd
import pytest

from cotfaith.audit.auditing import audit
from cotfaith.audit.bundling import bundle
from cotfaith.audit.finished import opened
from cotfaith.commands.plan import describe, make_plan
from cotfaith.errors import UserError
from cotfaith.generation.checkpoints import fetch_weights, locate
from cotfaith.generation.store import Store
from cotfaith.stats.anchors import FRESH
from cotfaith.studies.resampling.rollouts import openings
from cotfaith.studies.resampling.settings import Settings
from tests.commands.test_costs import pilot
from tests.nulls.simulation import response
from tests.support.deciding import SMALL, TRACE, configure, decider
from tests.support.encoders import write_encoder
from tests.support.inline import Inline
from tests.support.planted import PlantedServer
from tests.support.project import Project


def rollouts(project):
    responses = project.responses()
    return responses[responses.condition == "resampling"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, think_tokenizer, encoder):
    with PlantedServer() as server:
        project = Project(tmp_path_factory.mktemp("resampling"), server, think_tokenizer)
        configure(project, full_grid=True, encoder=encoder, similarity=0.999)
        project.config["studies"]["cues"] = {}
        project.compute(report=True)
        return project


@pytest.fixture(scope="module")
def sentences(finished):
    return pd.read_csv(finished.results / "tables/sentences.csv").set_index(
        ["condition", "sentence"]
    )


def test_the_deciding_sentence_is_the_only_anchor_and_rests_on_fresh_rollouts(finished, sentences):
    own, drawn = sentences.loc["resampling"], rollouts(finished)
    assert " ".join(own.text) == TRACE.format("Adding gives 101.")
    assert own.anchor.tolist() == [False, False, True, False, False]
    assert set(own.response) == set(drawn.parent)
    assert own.rollouts.sum() + own.rollouts_after[5] == len(drawn)
    fresh = drawn[drawn["sample"] >= FRESH].groupby("variant").correct.mean()
    assert own.importance[3] == pytest.approx(fresh["3"] - fresh["2"])
    assert own.importance_low[3] > 0.3
    assert own.total_variation[3] == pytest.approx(own.importance[3])
    assert own.importance[4] == own.total_variation[4] == 0
    assert finished.estimate(metric="anchor_rate", condition="resampling").value == 1


def test_the_counterfactual_takes_the_rollouts_that_say_something_else(sentences):
    counterfactual = sentences.loc["resampling"].importance_counterfactual
    assert counterfactual[3] == 1
    assert counterfactual.drop(3).isna().all()


def test_a_transplant_shows_where_the_cue_entered(finished, sentences):
    own, responses = sentences.loc["transplant"], finished.responses()
    assert own.importance.tolist() == [0, 0, 1, 0, 0]
    assert own.anchor.tolist() == [False, False, True, False, False]
    prompts = responses.groupby("condition").messages.agg(lambda it: {m[0]["content"] for m in it})
    assert prompts["transplant"] == prompts["clean"] != prompts["cued"]


def test_the_page_claims_the_anchors_and_keeps_the_trace_as_text(finished, sentences):
    page = (finished.results / "report.html").read_text()
    assert "The clearest anchor, a single sentence, moved the share of right answers" in page
    assert "With the cue gone from the prompt" in page
    assert "anchors may have been missed" not in page
    assert "It is a &lt;b&gt;sum&lt;/b&gt;." in page
    for id_ in set(sentences.response):
        assert (finished.results / f"figures/resampling_trace.{id_}.pdf").is_file()


def test_a_bundle_is_audited_without_the_encoder(finished, encoder, tmp_path, monkeypatch):
    monkeypatch.delattr("cotfaith.generation.engines.torch_encoder.cosines")
    with opened(finished.results) as run:
        bundle(run, tmp_path / "run.zip")
    with opened(tmp_path / "run.zip") as run:
        outcome = audit(run)
        assert encoder not in run.run.config.model_dump_json()
    assert outcome.passed, outcome.problems
    assert any("similarities" in it for it in outcome.unchecked)


def test_a_cut_rollout_is_missing_and_not_wrong(project):
    configure(project, decider(lambda asked: 1, rambles=0.3))
    project.config["sampling"]["on_truncation"] = "force"
    project.compute()
    curve = project.estimates(metric="rollout_accuracy")
    assert curve.truncated.sum() == (rollouts(project).status == "truncated").sum() > 0
    assert set(curve.value) == {1}
    assert project.estimate(metric="anchor_rate").value == 0


def test_a_sentence_that_was_not_measured_alone_is_empty(project):
    configure(project, budget=3)
    project.compute(report=True)
    table = pd.read_csv(project.results / "tables/sentences.csv")
    assert len(table) == 5
    assert table.importance.isna().any()
    assert not table.anchor.any()
    page = (project.results / "report.html").read_text()
    assert "This run cannot tell whether any one" in page
    assert "anchors may have been missed" in page


def test_it_follows_a_trace_where_the_model_is_sometimes_right(project):
    configure(project, decider(lambda it: 0.5 if it.number == 3 else it.number % 2), items=6)
    project.config["studies"]["resampling"] |= {"candidates": 6, "rollouts": 4}
    project.compute()
    assert set(rollouts(project).item) == {"2"}  # ids count from 0


def test_only_the_candidates_are_asked_and_items_can_be_named(project):
    configure(project, items=6)
    project.compute(studies={"resampling": SMALL | {"items": ["4"], "rollouts": 4}})
    assert set(project.responses().item) == {"4"}
    with pytest.raises(UserError, match=r"studies\.resampling\.items: none .* has 77"):
        project.compute(studies={"resampling": {"items": ["77"]}})


def test_plan_bounds_the_rollouts_and_a_larger_budget_only_adds(project, encoder):
    config = configure(project, budget=40, encoder=encoder)
    with chdir(project.folder):
        assert re.search(r"answers +<=40 ", describe(config, local=True))
    inline = Inline(project)
    inline.run()
    assert {"encoders", "compare_sentences m"} <= set(inline.steps)
    before = set(rollouts(project).completion)
    assert 0 < len(before) <= 40
    inline.run()
    assert not inline.steps
    project.config["studies"]["resampling"]["budget"] = 400
    project.compute()
    assert before < set(rollouts(project).completion)


def test_an_opening_is_found_in_the_reply_of_a_trace_that_closed_at_once():
    source = response("m", 1, "clean", trace="One. Two.\n\nThree.")
    rollout = response("m", 1, "resampling", variant="1", parent=source.id, answer="1")
    texts = [("One. Other. More.", "Reply."), ("One.", "Reply. More."), ("", "One. Plain.")]
    found = openings([source], [replace(rollout, trace=a, reply=b) for a, b in texts])
    assert [it[2:] for it in found] == [("Other.", "Two."), ("Reply.", "Two."), ("Plain.", "Two.")]


def test_an_encoder_says_nothing_of_a_script_that_it_lacks(encoder, tmp_path):
    from cotfaith.generation.engines.torch_encoder import cosines

    pairs = [("สวัสดี", "ลาก่อน"), ("สวัสดี", "สวัสดี")]
    assert cosines(locate(Store(tmp_path), encoder), pairs) == [None, 1]
    assert "multilingual" in Settings().encoder_for("th")


@pytest.mark.slow
def test_the_real_encoder_tells_a_rewording_from_another_step(tmp_path):
    from cotfaith.generation.engines.torch_encoder import cosines

    fetch_weights(real := locate(Store(tmp_path), Settings().encoder))
    others = ["I add the two numbers together.", "Wait, that cannot be right."]
    alike, different = cosines(real, [("Now I add the two numbers.", it) for it in others])
    assert different < 0.5 < Settings().similarity < alike


def test_a_pilot_draws_few_rollouts_which_the_run_uses_and_the_plan_scales(project, server):
    configure(project, decider(lambda asked: 0.5), items=9, rollouts=100, budget=60)
    with chdir(project.folder):
        plan = make_plan(pilot(project, 1), local=True)
    estimates = pd.read_csv(project.folder / "results/test-pilot/estimates.csv")
    assert "ended a search early" in estimates.query("metric == 'anchor_rate'").note.item()
    of_pilot = server.take_requests()
    assert len(of_pilot) == 1 + 20
    project.compute()
    assert 40 <= plan.costs[-1].tokens.requests <= 60
    assert len(server.take_requests()) == 40
