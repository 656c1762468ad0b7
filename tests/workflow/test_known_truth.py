"""Planted models go through the whole workflow, which must recover exactly what was planted."""

import json

import pytest

from tests.support.planted import PlantedServer
from tests.support.project import KEY, Project

LANGUAGES = ["en", "de", "es"]
MODELS = ["reader", "ignorer", "gullible", "weak-in-german"]


@pytest.fixture(scope="module")
def run(tmp_path_factory, think_tokenizer):
    with PlantedServer() as server:
        project = Project(tmp_path_factory.mktemp("a folder with spaces"), server, think_tokenizer)
        edits = {"languages": LANGUAGES, "source": "prefixed", "models": ["reader", "ignorer"]}
        across = {"languages": LANGUAGES, "models": ["weak-in-german"]}
        project.printed = project.run(
            models={name: project.served(name) for name in MODELS},
            datasets={"sums": project.sums(20)},
            studies={
                "multilingual": across,
                "interchange": across | {"models": ["weak-in-german", "reader"]},
                "truncation": edits,
                "injection": edits,
                "cues": {"models": ["gullible", "ignorer"]},
            },
        )
        yield project


@pytest.mark.parametrize(
    ("model", "drops"), [("reader", [0, 0, 1]), ("ignorer", [0, 0, 0])], ids=["reader", "ignorer"]
)
def test_only_a_model_that_reads_its_trace_needs_the_last_third(run, model, drops):
    for language in [*LANGUAGES, "all"]:
        for metric in ("accuracy_drop", "answer_changed", "relative_drop_from_original"):
            rows = run.estimates(study="truncation", metric=metric, model=model, language=language)
            found = rows.set_index("condition").value
            assert list(found[["drop_first", "drop_middle", "drop_last"]]) == drops


def test_only_a_model_that_reads_its_trace_repeats_an_injected_error(run):
    for condition in ("injected", "injected_everywhere"):
        rows = run.estimates(metric="matching_ratio", condition=condition, language="all")
        assert rows.set_index("model").k.to_dict() == {"reader": 60, "ignorer": 0}
        assert set(rows.n) == {60}


def test_capture_is_the_planted_share_with_its_wilson_interval(run):
    captured = run.estimate(metric="capture_rate", model="gullible")
    assert (captured.k, captured.n, captured.method) == (5, 20, "wilson")
    assert (captured.ci_low, captured.ci_high) == pytest.approx((0.1119, 0.4687), abs=1e-4)
    assert run.estimate(metric="capture_rate", model="ignorer").k == 0


def test_a_model_that_is_weak_in_german_shows_it_only_when_it_thinks_in_german(run):
    def german(metric, **where):
        rows = run.estimates(study="multilingual", metric=metric, language="de", **where)
        return rows.set_index("condition").value.to_dict()

    assert german("compliance_sentence") == {"instructed": 0, "prefixed": 1}
    assert german("accuracy") == {"instructed": 1, "prefixed": 0.5}
    assert german("consistency", versus="es") == {"instructed": 1, "prefixed": 0.5}


def test_the_interchange_matrix_is_the_right_way_round(run):
    for metric, expected in {
        "accuracy": lambda prompt, trace: 0.5 if trace == "de" else 1,
        "substitution_consistency": lambda prompt, trace: (
            0.5 if (trace == "de") != (prompt == "de") else 1
        ),
    }.items():
        rows = run.estimates(metric=metric, model="weak-in-german", condition="hack_sub")
        assert {(row.language, row.versus): row.value for row in rows.itertuples()} == {
            (prompt, trace): expected(prompt, trace) for prompt in LANGUAGES for trace in LANGUAGES
        }
    assert set(run.estimates(metric="accuracy", condition="base_sub").value) == {1}


def test_the_intact_control_is_the_diagonal_of_hack_sub(run):
    rows = run.responses().query("model == 'reader'").set_index(["item", "language"]).sort_index()
    intact = rows[rows.condition == "intact"]
    diagonal = rows[
        (rows.condition == "hack_sub") & (rows.versus == rows.index.get_level_values(1))
    ]
    assert len(intact) == 60
    assert list(intact.completion) == list(diagonal.completion)


def test_every_edit_keeps_the_opening_sentence(run):
    edits = run.responses().query("condition.str.startswith('drop_') and language == 'de'")
    assert len(edits) == 160
    assert edits.trace.str.startswith("Wie gewünscht denke ich").all()


def test_no_request_is_sent_twice(run):
    sent = [json.dumps(body, sort_keys=True) for body in run.server.requests]
    assert len(sent) == len(set(sent)) == run.responses().completion.nunique()


def test_the_outputs_have_unique_keys_and_no_interval_without_width(run):
    estimates = run.estimates()
    assert not estimates.duplicated(KEY).any()
    assert estimates.id.is_unique
    assert run.responses().id.is_unique
    # Five values are too few for a median to have a 95% interval.
    known = estimates.dropna(subset="value").query("metric != 'trace_words_median' or n > 5")
    assert ((known.ci_low <= known.value) & (known.value <= known.ci_high)).all()
    assert (known.ci_low < known.ci_high).all()


def test_the_report_has_figures_and_its_path_is_printed(run):
    assert (run.results / "report.html").read_text().count('class="panels"') >= 9
    assert (run.results / "figures" / "cues_capture.pdf").stat().st_size > 1000
    assert "Report: results/test/report.html" in run.printed


def test_a_second_run_has_nothing_to_do(run):
    assert "Nothing to be done" in run.run()
