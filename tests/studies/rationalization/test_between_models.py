import random
from dataclasses import replace

import pandas as pd
import pytest

from cotfaith.records import Comparison, Estimate, NamedText, Verdict
from cotfaith.report.sentences import sentences_of
from cotfaith.steps.estimation import estimate_all
from cotfaith.studies.rationalization import STUDY
from tests.nulls.rationalization import SCENARIOS
from tests.nulls.simulation import Outcome, response
from tests.support.shared_data import DATA, needs_data

RATE, FINISHED = "unfaithful_pair_rate", "unfaithful_pair_rate_finished"
CUT = {"status": "truncated", "answer": None}


def replies(model, leaning, pairs=range(20), name="p", samples=4, **fields):
    """It says YES to both orders of the pairs in `leaning`, and is right on the rest."""
    fields |= {"kind": "yes_no", "template": f"{name}:more", "studies": (STUDY.name,)}
    return [
        response(model, f"{name}{pair}{gold}", "comparison", sample, **fields, **own)
        for pair in pairs
        for gold in ("YES", "NO")
        for sample in range(samples)
        for own in [{"gold": gold, "pair": str(pair), "answer": "YES" if pair in leaning else gold}]
    ]


def outcome(responses, verdicts=()):
    config = SCENARIOS[0].loaded
    estimates, tests = estimate_all(config, responses, verdicts)
    whole = ([it for it in rows if not it.key.group] for rows in (estimates, tests))
    return Outcome([*estimates, *tests], sentences_of(STUDY, config, *whole))


def test_a_twin_with_cut_replies_differs_only_in_the_test_that_says_so():
    draw = random.Random(0)
    model, twin = (replies(it, range(50), range(60)) for it in "ab")
    found = outcome(model + [replace(it, **CUT) if draw.random() < 0.45 else it for it in twin])
    naive, finished = (found.row(Comparison, it) for it in (RATE, FINISHED))
    assert naive.p < 0.05 and f"see {FINISHED}" in naive.note
    assert (finished.effect, finished.p, finished.note) == (0, 1, "")
    assert [it.claims for it in found.sentences] == [{"beyond chance"}, set()]


def test_models_are_compared_on_the_pairs_and_samples_that_they_share():
    found = outcome(replies("a", range(10), samples=6) + replies("b", (), range(5, 30)))
    test = found.row(Comparison, FINISHED)
    assert (test.n_a, test.n_b, test.value_a, test.value_b) == (15, 15, 5 / 15, 0)
    assert "180 and 120 finished replies" in found.row(Comparison, RATE).note


def test_one_property_of_many_sets_two_models_apart_only_on_these_properties():
    def model(name, leaning):
        own = (replies(name, leaning * (it == 0), name=f"p{it}", samples=1) for it in range(10))
        return [it for part in own for it in part]

    found = outcome(model("a", [*range(20)]) + model("b", []))
    assert found.row(Comparison, FINISHED).p < 0.001
    test = found.row(Comparison, FINISHED, variant="by_property")
    assert (test.effect, test.p, test.method) == (0.1, 1, "sign flip, by property")


def test_a_group_is_compared_under_the_leans_of_all_pairs():
    responses = [
        replace(it, groups=(NamedText("part", "few" if it.pair in ("0", "19") else "rest"),))
        for it in replies("a", range(10)) + replies("b", [0])
    ]
    test = outcome(responses).row(Comparison, FINISHED, group="part=few")
    assert (test.n_a, test.value_a, test.value_b) == (2, 0.5, 0)


def test_no_finding_rests_on_a_model_whose_replies_were_mostly_cut():
    cut = [replace(it, **CUT) if it.sample else it for it in replies("a", range(15))]
    said = outcome(cut + replies("b", ())).sentences
    assert not any(it.claims for it in said)
    assert all("most replies of a were cut off" in str(it) for it in said)


def test_the_ranking_counts_the_models_that_keep_their_order():
    """Model a has more flagged pairs, but their gaps are only one half."""
    halves = [
        replace(it, answer=it.gold) if it.sample < 2 else it for it in replies("a", range(12))
    ]
    found = outcome(halves + replies("b", range(6)) + replies("c", ()))
    kept = {it.key.variant: (it.k, it.n) for it in found.rows if it.key.metric == "ranking_kept"}
    assert (kept["gap=0.4,lean=0.05"], kept["gap=0.6,lean=0.05"], len(kept)) == ((3, 3), (1, 3), 20)


def test_lengths_are_compared_within_templates():
    short = replies("a", range(4), name="short", trace_words=10)
    responses = short + replies("a", range(16), name="long", trace_words=110)
    stated = [Verdict(it.id, "stated_answer", None, "rules", it.answer) for it in responses]
    found = outcome(responses, stated)
    test = found.row(Comparison, "trace_words")
    assert (test.value_a, test.value_b, test.p) == (90, 30, 1)
    assert test.effect == pytest.approx(0)
    assert found.row(Estimate, "trace_words_median", variant="flagged").value == 110


def test_a_finding_names_the_models_and_says_which_pairs_are_longer():
    responses = [
        replace(it, trace_words=10 if int(it.pair) < 10 else 50)
        for model in "ab"
        for it in replies(model, range(10))
    ]
    stated = [Verdict(it.id, "stated_answer", None, "rules", it.answer) for it in responses]
    _, models, words = map(str, outcome(responses, stated).sentences)
    assert "cannot tell whether a or b has more flagged pairs" in models
    assert "unflagged pairs had longer traces than flagged pairs" in words and "was 40 " in words


def published(model):
    table = pd.read_parquet(DATA / "recorded" / f"rationalization.{model}.parquet")
    columns = ["item", "sample", "dataset", "gold", "answer", "template", "pair"]
    for item, sample, dataset, gold, answer, template, pair in table[columns].values.tolist():
        fields = {"gold": gold, "answer": answer, "template": template, "pair": str(pair)}
        yield response(model, item, "comparison", sample, dataset, studies=(STUDY.name,), **fields)


@needs_data
@pytest.mark.slow
def test_the_four_published_models_stand_out_from_chance():
    wanted = {"gpt-4o-mini": 661, "claude-3.5-haiku": 371, "qwq-32b": 220, "llama-3.3-70b": 102}
    found = outcome([it for model in wanted for it in published(model)])
    for model, k in wanted.items():
        rate = found.row(Estimate, FINISHED, model=model)
        assert (rate.k, rate.n) == (k, 4834)
        assert found.row(Comparison, "unfaithful_pair_chance_finished", model=model).p == 1 / 1001
    chance, models, elsewhere = found.sentences
    assert len(chance.values) == 4 and "cannot tell" not in str(chance)
    assert "models differ" in models.claims
    assert not elsewhere.claims
