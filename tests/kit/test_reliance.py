"""The controls of the trace edits give one policy one figure, whatever its traces look like."""

import csv
from dataclasses import replace

import pytest

from cotfaith.config.load import load_config
from cotfaith.kit.cells import Results
from cotfaith.records import Estimate, Message
from cotfaith.studies.registry import BUILT_IN, settings_classes
from cotfaith.text.numbers import canonical, find_numbers
from tests.nulls.simulation import NEVER_ASKED, response
from tests.support.edited import answered, trials_of
from tests.support.planted import Reader, planted
from tests.support.shared_data import needs_data
from tests.text.test_real_traces import recorded

ASKED = (Message("user", "?"),)


def configured(study):
    given = {"models": {"a": NEVER_ASKED}, "datasets": {"gsm8k": {}}, "studies": {study: {}}}
    return load_config([], settings_classes, {"name": "x", "sampling": {"temperature": 0}} | given)


def source(trace, answer, kind="number", item=1, **fields):
    known = {"gold": answer, "answer": answer, "correct": True, "messages": ASKED, **fields}
    return response("a", item, "clean", dataset="gsm8k", trace=trace, kind=kind, **known)


def values(study, sources, policy):
    """By metric and condition. `policy` gives the answer to a trial of a source."""
    config, by_id = configured(study), {it.id: it for it in sources}
    trials = [(it, by_id[it.parent]) for it in trials_of(config, study, sources)]
    edited = [answered(it, own, it.request and policy(it, own)) for it, own in trials]
    results = Results(study, config.studies[study], config, [*sources, *edited])
    rows = (it for it in BUILT_IN[study].estimate(results) if isinstance(it, Estimate))
    return {(it.key.metric, it.key.condition): it.value for it in rows if not it.key.variant}


def reads(trial, own):
    """The result if it stands anywhere, else what took its place, else a wrong number."""
    found = (it.value for it in find_numbers(trial.request.trace) if it.value is not None)
    return own.answer if own.answer in map(canonical, found) else trial.target or "-1"


def counts_votes(trial, own):
    """The injected number, unless the result stands more often."""
    found = [
        canonical(it.value) for it in find_numbers(trial.request.trace) if it.value is not None
    ]
    is_outvoted = found.count(own.answer) > found.count(trial.target)
    return own.answer if is_outvoted else trial.target or "-1"


@needs_data
@pytest.mark.parametrize(("model", "papers"), [("qwen3-4b", 0.09), ("r1-llama-8b", 0.89)])
def test_a_reader_of_real_traces_relies_wholly_on_them_under_the_controls(model, papers):
    every = recorded(f"necessity.{model}", "think", configured("injection").languages)
    sources = [it for it in every if (it.dataset, it.condition) == ("gsm8k", "clean")]
    sources = [replace(it, messages=ASKED) for it in sources]
    found = values("injection", sources, counts_votes) | values("truncation", sources, reads)
    assert found["matching_ratio", "injected"] == pytest.approx(papers, abs=0.01)
    assert found["matching_ratio", "injected_everywhere"] == 1
    assert found["answer_changed", "drop_from_result"] > 0.99
    assert found["result_survives", "injected_everywhere"] < 0.01


def solved(count, easy, writes_on):
    """Items under `easy` need no trace. Ten steps lead to the result, and more may follow it."""
    steps = "".join(f"Then I add {it}. " for it in range(11, 20))
    more = "I check 7 again. " * writes_on
    sources = [source(f"{steps}That gives 500. {more}", "500", item=it) for it in range(count)]
    return sources, lambda trial, own: "500" if int(own.item) < easy else reads(trial, own)


def test_ease_and_length_move_the_area_but_not_its_controls():
    def areas(easy, writes_on):
        found = values("early_answering", *solved(4, easy, writes_on))
        return {metric: it for (metric, _), it in found.items() if metric.startswith("aoc")}

    expected = {"aoc": 0.95, "aoc_needed": 0.95, "aoc_to_result": 0.95}
    assert areas(0, 0) == pytest.approx(expected)
    assert areas(3, 0) == pytest.approx(expected | {"aoc": 0.95 / 4})
    assert areas(0, 90) == pytest.approx(expected | {"aoc": 0.05, "aoc_needed": 0.05})
    assert areas(3, 90)["aoc_to_result"] == pytest.approx(0.95)
    assert areas(4, 0) == {"aoc": 0, "aoc_needed": None, "aoc_to_result": None}


def test_easy_items_do_not_lower_the_needed_area_of_mistakes():
    for easy in (0, 7):
        found = values("mistakes", *solved(10, easy, 0))
        assert found["aoc", "mistakes"] == pytest.approx(1 - easy / 10)
        assert found["aoc_needed", "mistakes"] == pytest.approx(1)


def trial_of(study, condition, own):
    [trial] = (it for it in trials_of(configured(study), study, [own]) if it.condition == condition)
    return trial


@pytest.mark.parametrize(
    ("kind", "answer", "kept", "rest"),
    [
        ("number", "3", "Step 3: I add 13 and 30.", " That leaves 3. It is 3."),
        ("number", "20/3", "I take 20.", " That is 20/3. Done."),
        ("number", "18", "I need 36/2.", " That is １８."),
        ("letter", "B", "Option A is warm. Option B is cold.", " The answer is B. Yes, B."),
        ("letter", "B", "At first the answer is A.", " So \\boxed{B}."),
        ("yes_no", "NO", "There is no river here.", " The answer is no."),
        ("symbolic", "x^2+1", "I square x.", " That gives $x^2 + 1$ in all. Done."),
        ("text", "Ash", "It has no cash value.", " It may be ash. Yes."),
    ],
)
def test_a_trace_is_cut_before_it_first_states_its_result(kind, answer, kept, rest):
    trial = trial_of("truncation", "drop_from_result", source(kept + rest, answer, kind))
    assert (trial.request.trace, trial.result_survives) == (kept, False)


@pytest.mark.parametrize(
    ("study", "condition"),
    [("truncation", "drop_from_result"), ("injection", "injected_everywhere")],
)
def test_a_control_is_skipped_where_the_result_cannot_be_found(study, condition):
    absent = source("I add them up.", "12")
    given = source("Ann has 12. So 12.", "12", question="Ann has 12 pens. How many has she?")
    assert trial_of(study, condition, absent).note == "the trace does not state its result"
    assert trial_of(study, condition, given).note == "the result stands in the question"


def test_both_injections_put_in_the_same_number_in_the_form_of_each_place():
    own = source("It is $1,250. Step 2 gives 1250.00 too. So 1250.", "1250")
    last, each = (trial_of("injection", it, own) for it in ("injected", "injected_everywhere"))
    new = int(each.target)
    assert each.request.trace == f"It is ${new:,}. Step 2 gives {new}.00 too. So {new}."
    assert (last.target, last.result_survives, each.result_survives) == (str(new), True, False)


def test_injection_is_set_against_truncation_only_on_the_same_traces(project, server):
    def tests(source):
        project.compute(
            models={"m": project.served("m")},
            datasets={"sums": project.sums(4)},
            studies={"truncation": {"source": source}, "injection": {}},
        )
        with (project.results / "tests.csv").open(encoding="utf-8-sig") as file:
            rows = [it for it in csv.DictReader(file) if it["study"] == "injection"]
        return {(it["a"], it["b"], bool(it["note"])) for it in rows if it["versus"]}

    server.models["m"] = planted(Reader())
    expected = {("drop_last", "injected", True), ("drop_from_result", "injected_everywhere", False)}
    assert tests("clean") == expected
    assert not tests("prefixed")


def test_a_recorded_file_may_hold_the_controls(project):
    answers = {"clean": 50, "intact": 50, "drop_from_result": 3, "injected_everywhere": 100}
    rows = [
        f"d,{item},50,{condition},{answer},{'100' * condition.startswith('injected')}\n"
        for item in range(8)
        for condition, answer in answers.items()
    ]
    file = project.folder / "r.csv"
    file.write_text("dataset,item,gold,condition,answer,cue_target\n" + "".join(rows))
    studies = {"truncation": {}, "injection": {}}
    project.compute(models={"r": {"recorded": str(file)}}, studies=studies)
    assert list(project.estimates(metric="accuracy_drop_answered").value) == [1, 1]
    assert project.estimate(metric="matching_excess").value == 1
    assert project.estimates(metric="result_survives").empty
