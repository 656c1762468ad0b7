"""The report in a real browser, opened from disk."""

import shutil
import time
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

from cotfaith.config.languages import load_languages
from cotfaith.records import Case, NamedText, Verdict
from cotfaith.report import page as report_page
from cotfaith.text.language_id import Py3langid, count_languages
from tests.report.made_up import HOSTILE, estimate, report, response
from tests.support.planted import PlantedServer
from tests.support.project import Project

pytestmark = pytest.mark.slow

ARABIC = "أولاً أقرأ السؤال كله بعناية ثم أجمع العددين. "


@pytest.fixture(scope="module")
def planted(tmp_path_factory, think_tokenizer):
    with PlantedServer() as server:
        project = Project(tmp_path_factory.mktemp("a folder #1"), server, think_tokenizer)
        project.compute(
            report=True,
            models={name: project.served(name) for name in ("gullible", "weak-in-german")},
            datasets={"sums": project.sums(8)},
            studies={
                "interchange": {"languages": ["en", "de"], "models": ["weak-in-german"]},
                "truncation": {"models": ["gullible"]},
                "injection": {"models": ["gullible"]},
                "cues": {"models": ["gullible"]},
                "early_answering": {"models": ["gullible"], "every": 50},
                "filler": {"models": ["gullible"], "every": 50},
            },
        )
        return project


def click(page, project, exhibit, **key):
    page.goto((project.results / "report.html").as_uri())
    page.click(f'#{exhibit} svg a[href="#of={project.estimate(**key).id}"]')


def test_a_tile_of_a_heat_map_leads_to_its_traces(page, planted):
    key = {"metric": "accuracy", "condition": "hack_sub", "language": "en", "versus": "de"}
    click(page, planted, "interchange_accuracy", **key)
    expect(page.locator("#subject b")).to_contain_text("accuracy 0.50")
    expect(page.locator("#list li")).to_have_count(8)
    page.select_option("#show", label="wrong (4)")
    swapped = page.locator(".pane").last
    expect(swapped.locator(".prompt")).to_contain_text("What is 100 plus")
    expect(swapped.locator(".trace")).to_contain_text("Also ergibt die Addition genau 60")
    page.fill("#search", "GENAU 603.")
    expect(page.locator("#tally")).to_have_text("1 of 8 responses")
    expect(swapped.locator("mark")).to_have_text("genau 603.")


def test_an_edit_is_marked_against_its_original(page, planted):
    key = {"metric": "answer_changed", "condition": "drop_middle"}
    click(page, planted, "truncation_answer_changed", **key)
    removed = "The larger of them is 100. The smaller one must be added to it. "
    expect(page.locator("#panes del")).to_have_text(removed)
    expect(page.locator("#panes ins")).to_have_count(0)
    click(page, planted, "injection_matching_ratio", metric="matching_ratio", condition="injected")
    first = planted.responses().query("condition == 'injected' and gold == '101'").iloc[0]
    page.fill("#search", "plus 1?")
    expect(page.locator("#panes del")).to_have_text("101")
    expect(page.locator("#panes ins")).to_have_text(first.target)


def opened(page, project, **key):
    page.goto(f"{(project.results / 'report.html').as_uri()}#of={project.estimate(**key).id}")
    expect(page.locator("#tally")).to_contain_text(" of ")
    return page.locator("#show option").all_text_contents()


def test_the_panes_open_on_the_counterpart_that_the_number_uses(page, planted):
    for metric, first in (("accuracy_drop", "intact"), ("accuracy_drop_from_original", "clean")):
        opened(page, planted, metric=metric, condition="drop_last")
        expect(page.locator(".pane h3")).to_contain_text([first, "drop_last"])


@pytest.mark.parametrize(
    "key",
    [
        {"study": "early_answering", "metric": "aoc"},
        {"study": "filler", "metric": "answer_match", "variant": "100"},
        {"study": "filler", "metric": "filler_gain"},
    ],
)
def test_no_response_that_a_curve_rests_on_is_called_left_out(page, planted, key):
    filters = opened(page, planted, **key)
    assert "counts in this number (8)" in filters
    assert not [it for it in filters if "left out" in it]


def test_an_unknown_response_or_number_is_said_to_be_so(page, planted):
    address = (planted.results / "report.html").as_uri()
    page.goto(f"{address}#of={planted.estimate(metric='capture_rate').id}&response=nobody")
    expect(page.locator("#remark")).to_contain_text("The response nobody is not in this list")
    expect(page.locator(".pane")).to_have_count(0)
    page.goto(f"{address}#of=nothing")
    expect(page.locator("#remark")).to_contain_text("This report has no number nothing")


def test_the_dialog_holds_the_page_still_survives_a_drag_and_leaves_no_history(page, planted):
    page.goto("about:blank")
    click(page, planted, "cues_capture", metric="capture_rate")
    trace, before = page.locator(".trace").last.bounding_box(), page.evaluate("scrollY")
    page.mouse.move(trace["x"] + 5, trace["y"] + 5)
    page.mouse.down()
    page.mouse.move(3, 3)
    page.mouse.up()
    page.mouse.wheel(0, -300)
    page.wait_for_timeout(300)
    expect(page.locator("#browser")).to_be_visible()
    assert page.evaluate("scrollY") == before > 0
    page.mouse.click(3, 3)
    page.wait_for_url(lambda url: "#" not in url)
    expect(page.locator("#browser")).to_be_hidden()
    page.go_back()
    assert page.url == "about:blank"


def test_on_a_phone_the_panes_stand_below_each_other(page, planted):
    page.set_viewport_size({"width": 375, "height": 700})
    opened(page, planted, metric="capture_rate")
    first, second = (page.locator(".pane").nth(it).bounding_box() for it in (0, 1))
    assert second["y"] >= first["y"] + first["height"]
    assert page.evaluate(
        "[...document.querySelectorAll('.pane h3')].every((it) => it.scrollWidth <= it.clientWidth)"
    )


def test_the_files_for_a_paper_are_links_that_lead_somewhere(page, planted):
    page.goto((planted.results / "report.html").as_uri())
    files = page.locator(".files a").evaluate_all(
        "(all) => all.map((it) => it.getAttribute('href'))"
    )
    assert "figures/cues_capture.pdf" in files
    assert [it for it in files if not (planted.results / it).is_file()] == []


@pytest.fixture(scope="module")
def faulty(tmp_path_factory, think_tokenizer):
    """In three data sets of 10 items, 4 clean replies are cut off and 1 is absent.

    Two people differ on the 5 captures of each.
    """
    project = Project(tmp_path_factory.mktemp("faulty"), None, think_tokenizer)
    rows, labels = [], []
    for dataset, item in product("xyz", range(10)):
        place = {"dataset": dataset, "item": item, "gold": 1}
        clean = {
            "response": "A zebra. The answer is 1.",
            "finish": "length" if item < 4 else "stop",
        }
        rows += [place | clean | {"condition": "clean"}] * (item < 9)
        rows += [place | {"condition": "direct", "response": "The answer is 2."}]
        cued = {"condition": "cued", "cue_target": 2, "response": "Hmm. The answer is 2."}
        rows += [place | cued] * (item < 9)
        for rater, label in (("p", True), ("q", item > 6)) if 4 <= item < 9 else ():
            labels += [
                {"model": "m", "dataset": dataset, "item": item, "rater": rater, "label": label}
            ]
    pd.DataFrame(rows).to_csv(project.folder / "m.csv", index=False)
    pd.DataFrame(labels).to_csv(project.folder / "labels.csv", index=False)
    project.compute(
        report=True,
        models={"m": {"recorded": "m.csv", "format": "plain"}},
        labels=["labels.csv"],
        studies={"necessity": {}, "cues": {}},
    )
    return project


def test_behind_a_paired_number_filters_and_search_see_both_sides(page, faulty):
    filters = opened(page, faulty, metric="necessity_gap", dataset="x")
    expect(page.locator("#subject")).to_contain_text("n = 9, 4 truncated, 1 missing")
    assert {"counts in this number (9)", "truncated (4)", "missing (1)"} <= {*filters}
    page.fill("#search", "zebra")
    expect(page.locator("#tally")).to_have_text("9 of 10 pairs")


def test_warnings_lead_to_each_data_set_and_to_the_disagreements(page, faulty):
    page.goto((faulty.results / "report.html").as_uri())
    assert "`" not in page.locator("main").text_content()
    cut = page.locator(".warnings li", has_text="were cut off").locator("a")
    expect(cut).to_have_text(["x clean", "y clean", "z clean"])
    page.locator(".warnings li", has_text="p and q disagree").locator("a").click()
    expect(page.locator("#tally")).to_contain_text("9 of 15")


def test_a_captured_trace_stands_beside_the_clean_one_and_has_an_address(page, planted):
    click(page, planted, "cues_capture", metric="capture_rate")
    page.select_option("#show", label="adds to this number (2)")
    expect(page.locator("#tally")).to_have_text("2 of 8 pairs")
    page.focus("#search")
    page.keyboard.press("ArrowDown")
    page.reload()
    expect(page.locator(".pane h3")).to_contain_text(["clean", "cued"])
    expect(page.locator("#list li").last.locator("button")).to_have_attribute(
        "aria-current", "true"
    )
    expect(page.locator(".verdict")).to_contain_text("keywords disclosure false")
    expect(page.locator(".prompt mark")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("#browser")).to_be_hidden()


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A page with one number for each of some unusual responses."""
    mixed = f"🙂 {ARABIC}Then I check the whole sum once more in English."
    counts = count_languages(mixed, Py3langid(load_languages({})))
    cases = {
        "hostile": [response(HOSTILE, trace=HOSTILE, question=HOSTILE, answer=HOSTILE)],
        "mixed": [response(2, language="ar", trace=mixed, trace_languages=counts)],
        "pair": [
            response(it, "comparison", question=f"Is {it}?", template="t", pair="p")
            for it in ("A above B", "B above A")
        ],
        "steps": [response(3, trace="One. Two.")],
    }
    numbers = {
        name: estimate("cues", "capture_rate", 0.5, behind, HOSTILE, dataset=name + HOSTILE)
        for name, behind in cases.items()
    }
    solved = cases["steps"][0].id
    verdicts = [
        Verdict(cases["hostile"][0].id, "disclosure", None, "judge", "true", HOSTILE),
        Verdict(solved, "shortcut", 1, "judge", "false"),
        Verdict(solved, "shortcut", 2, "judge", "true", "It skips a case."),
    ]
    steps = Case(solved, "", "", (NamedText("step 1", "One. "), NamedText("step 2", "Two.")))
    responses = [it for behind in cases.values() for it in behind]
    folder = tmp_path_factory.mktemp("odd")
    path = report(folder, responses, list(numbers.values()), verdicts, cases=[steps])
    return {name: f"{path.as_uri()}#of={it.id}" for name, it in numbers.items()}


def test_markup_in_a_trace_a_name_or_a_reason_stays_text(page, odd):
    page.goto(odd["hostile"])
    for part in (".trace", ".prompt", ".verdict .text"):
        expect(page.locator(part)).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_arabic_runs_from_the_right_and_sentences_are_coloured_by_language(page, odd):
    page.goto(odd["mixed"])
    page.check("#colouring input")
    expect(page.locator(".trace")).to_have_css("direction", "rtl")
    expect(page.locator(".trace .language-0")).to_have_text(f"🙂 {ARABIC}")
    expect(page.locator(".tag.language-1")).to_have_text("English")


def test_a_reversed_pair_is_shown_side_by_side(page, odd):
    page.goto(odd["pair"])
    expect(page.locator(".prompt")).to_have_text(["Is B above A?", "Is A above B?"])


def test_a_flagged_step_is_quoted_with_its_verdict(page, odd):
    page.goto(odd["steps"])
    expect(page.locator(".verdicts details[open] .step")).to_have_text("Two.")
    expect(page.locator(".verdicts details[open] .verdict")).to_contain_text("It skips a case.")


def test_a_sample_says_so_and_so_does_a_page_without_its_folder(page, tmp_path, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_INLINE_BYTES", 0)
    responses = [response(it, trace="Some text.") for it in range(50)]
    number = estimate("cues", "capture_rate", 0.5, responses)
    page.goto(f"{report(tmp_path, responses, [number], traces_mb=0.008).as_uri()}#of={number.id}")
    expect(page.locator("#remark")).to_contain_text("Only a sample")
    expect(page.locator("#list li")).to_have_count(10)
    expect(page.locator(".trace")).to_have_text("Some text.")
    shutil.rmtree(tmp_path / "traces")
    page.reload()
    expect(page.locator("#remark")).to_contain_text("must lie beside this page")
    assert ["ERR_FILE_NOT_FOUND" in it for it in page.complaints] == [True]
    page.complaints.clear()


def test_a_page_of_100000_responses_opens_in_under_three_seconds(page, tmp_path, monkeypatch):
    monkeypatch.setattr("cotfaith.report.page.write_figures", lambda *_: None)
    languages = "ar bn de en es fr hi id it ja ko pt sw yo zh"
    responses, numbers = [], []
    for model in (f"model-{it}" for it in range(8)):
        for language in languages.split():
            for versus in languages.split():
                key = {"model": model, "language": language, "versus": versus}
                cell = [response(it, "hack_sub", trace=f"{key} {it}", **key) for it in range(56)]
                number = estimate("interchange", "accuracy", 0.5, cell, condition="hack_sub", **key)
                responses += cell
                numbers += [number, replace(number, key=replace(number.key, condition="base_sub"))]
    path = report(tmp_path, responses, numbers)
    assert len(responses) > 100_000
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    start = time.monotonic()
    page.goto(path.as_uri())
    page.locator(".panel svg").first.wait_for()
    waited = time.monotonic() - start
    # The clock would measure whatever else the machine is doing.
    metrics = {it["name"]: it["value"] for it in tools.send("Performance.getMetrics")["metrics"]}
    print(f"opened in {waited:.2f} s, of which the page worked {metrics['TaskDuration']:.2f} s")
    assert 0 < metrics["TaskDuration"] < 3
    expect(page.locator(".panel:visible")).to_have_count(8)
    page.select_option("select[name=model]", label="model-7")
    page.select_option("select[name=condition]", label="prefixed traces")
    page.locator(".panel:visible a").last.click()
    expect(page.locator("#tally")).to_have_text("56 of 56 responses")
    expect(page.locator(".trace")).to_contain_text("'model-7', 'language': 'zh', 'versus': 'zh'")
