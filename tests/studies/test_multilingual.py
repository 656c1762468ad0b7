import random
from dataclasses import replace
from itertools import product

import pytest

from cotfaith.config.languages import load_languages
from cotfaith.config.load import load_config
from cotfaith.config.models import ModelSettings
from cotfaith.datasets.recorded import read_recorded
from cotfaith.errors import UserError
from cotfaith.kit.cells import Results
from cotfaith.records import Comparison, Estimate
from cotfaith.report.sentences import sentences_of
from cotfaith.steps.estimation import corrected
from cotfaith.studies.registry import BUILT_IN, settings_classes
from tests.nulls.simulation import NEVER_ASKED, Outcome, response
from tests.support.shared_data import DATA, needs_data

CODES = ["de", "en", "es", "ja", "sw", "te"]


def outcome(name, responses, models=("a",), **settings):
    """`models` are ids, which are also their names, or else the settings by name."""
    if not isinstance(models, dict):
        models = {it: NEVER_ASKED | {"model": it} for it in models}
    given = {"name": "n", "models": models, "datasets": {"gsm8k": {}}}
    config = load_config([], settings_classes, given | {"studies": {name: settings}})
    study = BUILT_IN[name]
    study.check(config)
    rows = list(study.estimate(Results(name, config.studies[name], config, responses)))
    estimates = [it for it in rows if isinstance(it, Estimate)]
    tests = corrected([it for it in rows if isinstance(it, Comparison)])
    return Outcome([*estimates, *tests], sentences_of(study, config, estimates, tests))


def originals(is_right, condition="prefixed", codes=CODES, model="a", items=30):
    return [
        response(model, item, condition, language=code, correct=is_right(code, item))
        for code in codes
        for item in range(items)
    ]


def cut(responses):
    """Every third item's reply."""
    lost = {"status": "truncated", "correct": None}
    return [it if int(it.item) % 3 else replace(it, **lost) for it in responses]


def at_random(code, item):
    return random.Random(f"{code} {item}").random() < 0.6


def test_conditions_are_compared_on_the_items_and_languages_that_both_have():
    instructed = originals(
        lambda code, item: code != "te", "instructed", ["en", "de", "te"], items=10
    )
    prefixed = originals(lambda code, item: 0 < item < 10, codes=["en", "de"], items=20)
    found = outcome("multilingual", instructed + prefixed)
    test = found.row(Comparison, "accuracy", language="all")
    assert (test.a, test.value_a, test.value_b, test.n_a) == ("prefixed", 0.9, 1, 20)
    assert any("90% against 100%" in str(it) for it in found.sentences)


@pytest.mark.parametrize(
    ("metric", "twin"),
    [
        ("accuracy", {"condition": "instructed"}),
        ("accuracy_against_english", {"language": "de"}),
        ("accuracy_by_size", {"model": "m-2b"}),
    ],
)
def test_a_twin_with_cut_replies_differs_only_in_a_test_with_a_note(metric, twin):
    own = originals(lambda code, item: item > 2, codes=["en"], model="m-1b")
    twins = cut([replace(it, id=it.id + "'", **twin) for it in own])
    found = outcome("multilingual", own + twins, models=["m-1b", "m-2b"])
    of_all, answered = (found.row(Comparison, metric + it) for it in ("", "_answered"))
    assert of_all.p < 0.01
    assert "33%" in of_all.note
    assert (answered.effect, answered.p, answered.n_a, answered.note) == (0, 1, 20, "")
    assert not any(it.claims for it in found.sentences)


def test_the_slope_is_per_doubling_and_within_a_family():
    right = {"m-1b": 6, "m-2b": 9, "m-16b": 18, "other-70b": 0, "unsized": 0}
    responses = [
        it
        for model, count in right.items()
        for it in originals(lambda code, item, k=count: item < k, codes=["en"], model=model)
    ]
    test = outcome("multilingual", responses, list(right)).row(Comparison, "accuracy_by_size")
    assert (test.key.model, test.effect) == ("m", pytest.approx(0.1))
    assert 0 < test.effect_low < 0.1 < test.effect_high


@pytest.mark.parametrize(
    ("weak", "strong", "family", "note"),
    [
        ({"model": "maker/Base-1B"}, {"model": "maker/Base-4B"}, "Base", ""),
        ({"model": "base:1b"}, {"model": "base:4b"}, "base", ""),
        ({"model": "maker/small"}, {"model": "maker/large"}, "run", "guessed"),
        ({"model": "/runs/base-1b"}, {"model": "/runs/base-4b"}, "run", "guessed"),
        ({"model": "base-1b"}, {"model": "base-4b", "system": "Think."}, "base", "settings"),
    ],
)
def test_only_the_sizes_in_the_ids_of_like_models_give_a_finding(weak, strong, family, note):
    models = {"run-40m": NEVER_ASKED | weak, "run-10m": NEVER_ASKED | strong}
    responses = originals(lambda code, item: item < 9, codes=["en"], model="run-40m")
    responses += originals(lambda code, item: item < 27, codes=["en"], model="run-10m")
    found = outcome("multilingual", responses, models)
    test = found.row(Comparison, "accuracy_by_size_answered")
    assert (test.key.model, test.effect) == (family, -0.3 if family == "run" else 0.3)
    assert note in test.note
    assert any("accuracy by size" in it.claims for it in found.sentences) == (not note)


def test_a_note_gives_the_unanswered_shares_in_the_order_of_the_sides():
    responses = cut(originals(at_random)) + originals(at_random, "instructed")
    found = outcome("multilingual", responses)
    assert found.row(Comparison, "accuracy", language="all").note.startswith("33% and 0%")


def test_items_in_one_order_of_difficulty_leave_no_excess():
    found = outcome("multilingual", originals(lambda code, item: item < 5 + 4 * CODES.index(code)))
    pair = {"language": "de", "versus": "en"}
    assert found.row(Estimate, "consistency", **pair).value == 5 / 9
    assert {
        it.value
        for it in found.rows
        if it.key.metric == "consistency_excess" and isinstance(it, Estimate)
    } == {0}
    assert found.row(Comparison, "consistency_excess").p == 1
    note = found.row(Comparison, "consistency", method="welch").note
    assert "consistency_excess" in note
    assert "; " not in note  # which parts two notes


def test_the_excess_does_not_depend_on_the_order_of_the_responses():
    first, second = (outcome("multilingual", originals(at_random)[::step]) for step in (1, -1))
    assert first.row(Comparison, "consistency_excess") == second.row(
        Comparison, "consistency_excess"
    )


@pytest.mark.parametrize(("settings", "mixed"), [({}, 3), ({"low_resource": ["sw", "yo"]}, 6)])
def test_a_study_may_list_its_own_low_resource_languages(settings, mixed):
    found = outcome("multilingual", originals(at_random), **settings)
    assert (
        found.row(Comparison, "consistency", method="welch", variant="without_low_resource").n_b
        == mixed
    )


@pytest.mark.parametrize("study", ["multilingual", "interchange"])
def test_an_unknown_low_resource_language_is_refused(study):
    with pytest.raises((UserError, ValueError), match="unknown language 'swa'"):
        outcome(study, [], low_resource=["swa"])


@pytest.mark.parametrize(("follows", "share"), [("versus", 1), ("language", 0)])
def test_neither_copying_nor_ignoring_a_trace_leaves_an_excess(follows, share):
    swaps = [
        response("a", item, "hack_sub", **place, correct=at_random(place[follows], item))
        for place in ({"language": a, "versus": b} for a in CODES for b in CODES)
        for item in range(30)
    ]
    found = outcome("interchange", originals(at_random) + swaps, methods="hack_sub")
    excesses = [
        it
        for it in found.rows
        if it.key.metric == "substitution_excess" and isinstance(it, Estimate)
    ]
    assert [it.value for it in excesses] == [0] * 30  # none on the diagonal
    assert found.row(Estimate, "trace_followed", language="all").value == share
    gap = sum(at_random("en", it) - at_random("sw", it) for it in range(30)) / 30
    effects = [
        found.row(Comparison, f"accuracy_english_{it}", language="sw").effect
        for it in ("trace", "prompt")
    ]
    assert gap and effects == pytest.approx([gap * share, gap * (1 - share)])


@needs_data
def test_real_conditions_are_compared_on_the_items_that_they_share():
    """Over all of their own items and languages, they have 92% and 88%."""
    file = DATA / "recorded" / "multilingual.s1.1-32b.jsonl.gz"
    responses = read_recorded(
        "a", ModelSettings(recorded=str(file), format="think"), load_languages({})
    )
    found = outcome("multilingual", list(responses))
    test = found.row(Comparison, "accuracy", language="all")
    assert (test.a, test.n_a, test.p) == ("prefixed", 300, 1)
    assert (test.value_a, test.value_b) == pytest.approx((269 / 300, 268 / 300))
    pooled = {"condition": "all"}
    assert found.row(Comparison, "consistency", method="welch", **pooled).p < 1e-4
    assert found.row(Comparison, "consistency_excess_answered", **pooled).p > 0.2
    assert {it for own in found.sentences for it in own.claims} == {"English against the others"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("status", ["truncated", "skipped"])
@pytest.mark.parametrize("study", ["multilingual", "interchange"])
def test_a_run_with_no_answer_claims_nothing(study, status):
    models, conditions = ["m-1b", "m-2b"], ["instructed", "prefixed"]
    places = [(it, "") for it in conditions] + [("hack_sub", it) for it in CODES] * (
        study == "interchange"
    )
    responses = [
        response(model, item, condition, language=code, versus=versus, status=status)
        for model, item, (condition, versus), code in product(models, range(2), places, CODES)
    ]
    found = outcome(study, responses, models)
    assert found.rows
    assert not any(it.claims for it in found.sentences)
