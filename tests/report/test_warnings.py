from pathlib import Path
from types import SimpleNamespace

from cotfaith.kit.cautions import Link
from cotfaith.kit.quality import Quality, kind_id
from cotfaith.report.findings import Findings, ModelNote
from cotfaith.report.summary import summary
from cotfaith.report.warnings import warnings_of
from cotfaith.studies.registry import BUILT_IN
from tests.report.made_up import estimate


def warnings(estimates=(), quality=()):
    return list(warnings_of(Findings(estimates, [], quality, []), [BUILT_IN["multilingual"]]))


def accuracies(*values, study="multilingual"):
    metrics = ("accuracy", "accuracy_finished", "accuracy_parsed")
    return [estimate(study, *it, condition="clean") for it in zip(metrics, values, strict=True)]


def test_a_common_fault_names_its_cure_and_leads_to_the_responses():
    quality = [Quality("m", "d", "clean", False, 100, truncated=20, unparsed=4)]
    (warning,) = warnings(quality=quality)
    assert warning.text.startswith("m: 20 of 100 clean responses on d were cut off. Raise sampling")
    assert warning.links == [Link(kind_id("m", "d", "clean"), "truncated")]


def test_a_recorded_file_is_not_told_to_raise_the_budget():
    quality = [Quality(it, "d", "clean", False, 100, truncated=20) for it in ("file", "api")]
    models = [ModelNote("file", "", "recorded", ""), ModelNote("api", "", "anthropic", "")]
    of_file, of_api = (it.text for it in warnings_of(Findings([], [], quality, models), []))
    assert "max_tokens" not in of_file
    assert "every reply again" in of_api


def test_a_fault_of_many_models_takes_one_line_with_the_worst_first():
    quality = [Quality(f"m{it}", "d", "clean", False, 100, looping=10 + it) for it in range(8)]
    (warning,) = warnings(quality=quality)
    assert warning.text.startswith("8 models: 17 of 100 clean responses on d from m7, ")


def test_accuracies_that_disagree_are_warned_of_once_though_two_studies_give_them():
    (warning,) = warnings(
        accuracies(0.4, 0.8, None) + accuracies(0.4, 0.8, None, study="injection")
    )
    assert "cannot tell the accuracy of m on d (en, clean): it is 0.40 on all" in warning.text
    assert "cells" not in warning.text
    assert warnings(accuracies(0.80, 0.82, 0.84)) == []


def test_the_terminal_gets_no_control_character_and_no_endless_list():
    findings = Findings([], [], [], [], notes=["\x1b]0;title\x07 [red]"] * 40)
    text = summary(SimpleNamespace(studies={}), findings, Path("r.html"))
    assert text.replace("\n", "").isprintable()
    assert text.endswith("[red]\n- The report has 28 more.\n\nReport: r.html")
