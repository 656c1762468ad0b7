"""Labels and captions in figures, tables and findings."""

import pytest

from cotfaith.errors import UserError
from cotfaith.kit.findings import Claim, Evidence, Statement
from cotfaith.kit.names import DisplayNames
from cotfaith.kit.views import View
from cotfaith.records import Comparison, Key
from cotfaith.report.exhibits import exhibit_of, write_tables
from cotfaith.report.panels import panels_of
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from tests.report.made_up import config_of, estimate

VIEW = View("v", "Title", "Under hack_sub.", ("accuracy_drop_answered",))
MODELS = {"m": {"label": "gpt-oss 20B"}, "a": {"label": "通义"}}


def exhibit(config, languages, models=("m",)):
    rows = [
        estimate("s", VIEW.metrics[0], 0.5, model=model, language=it, condition="hack_sub")
        for it in languages
        for model in models
    ]
    return exhibit_of(VIEW, "s_v", panels_of("s", VIEW, rows), rows, config)


def texts(chart):
    return {it.text for drawing in (chart.key, *chart.panels) for it in drawing.texts}


def test_a_figure_and_its_table_show_labels_and_their_files_keep_identifiers(tmp_path):
    config = config_of(tmp_path, MODELS, datasets={"d": {"label": "My sums"}})
    shown = exhibit(config, ["en", "de", "all"], MODELS)
    assert texts(shown.chart) >= {
        *("gpt-oss 20B · My sums", "a · My sums"),  # the figures' font has no Chinese
        *("German", "prefixed traces", "drop in accuracy (both answered)"),
    }
    write_tables(shown, tmp_path)
    lines = (tmp_path / "s_v.md").read_text().splitlines()
    assert lines[0] == "| model | data set | condition | German | English | all |"
    assert lines[2].startswith("| 通义 | My sums | prefixed traces | 0.50 [0.40, 0.60] |")
    caption = "Each estimate has n = 10. Intervals are 95% confidence intervals."
    assert lines[-1] == f"Title. Under “prefixed traces”. {caption}"
    captioned = (tmp_path / "s_v.captioned.tex").read_text()
    assert "n = 10" in captioned
    assert "In every row, data set: My sums; condition: prefixed traces." in captioned
    assert "model & German & English & all" in captioned
    bare = (tmp_path / "s_v.tex").read_text()
    assert bare.startswith(r"\begin{tabular}")
    assert bare.endswith("\\end{tabular}\n")


def test_many_languages_keep_their_codes_and_the_caption_names_them(tmp_path):
    shown = exhibit(config_of(tmp_path), ["bn", "de", "en", "es", "fr", "ja", "ru"])
    assert "bn" in texts(shown.chart)
    assert "Languages: bn Bengali, de German," in shown.caption


def test_findings_use_display_names_and_keep_their_case(tmp_path):
    config = config_of(tmp_path, MODELS)
    test = Comparison(Key("s", "x", "m"), "m", "a", 0.6, 0.2, 50, 50, "difference", 0.4, 1e-4, "z")
    evidence = Evidence([estimate("s", "x", 0.5)], [test], config)
    assert "(gpt-oss 20B, d, en)" in str(Statement("x", "{percent}.").say(evidence))
    said = Claim("c", "x", "they differ", "{a} beats {b} by {points}").say(evidence)
    assert str(said).startswith("gpt-oss 20B beats 通义 by 40 points")


def test_a_judge_and_a_model_of_one_name_keep_their_own_labels():
    names = DisplayNames({"model": {"x": "Subject"}, "rater": {"x": "Judge"}})
    assert [names.words(it, "x") for it in ("model", "rater", "dataset")] == [
        "Subject",
        "Judge",
        "x",
    ]


@pytest.mark.parametrize("label", ["m", "all", "x" * 81])
def test_a_label_that_would_mislead_or_not_fit_is_refused(tmp_path, label):
    with pytest.raises(UserError, match=r"models\.b\.label"):
        config_of(tmp_path, {"m": {}, "b": {"label": label}})


def test_a_label_changes_no_stamp(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    sums = project.sums(2)

    def stamps(**label):
        file = project.write_config(
            models={"m": project.served("gullible", **label)},
            judges={"j": project.served("judge", **label)},
            datasets={"sums": sums | label},
            studies={"cues": {}},
        )
        it = Snapshot.take([file])
        own = (
            Run(it).wave_stamp("verdicts", "m"),
            it.dataset_stamp("sums"),
            it.assistant_stamp("judge.j"),
        )
        return (*own, it.labels_stamp), it.stamp

    (before, whole), (after, labelled) = stamps(), stamps(label="New")
    assert before == after
    assert whole != labelled
