"""The report and the labelling page in a real browser, opened from disk."""

import csv
import shutil
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cotfaith.commands.label import write_sample
from cotfaith.config.languages import load_languages
from cotfaith.records import Case, NamedText, Verdict
from cotfaith.report import page as report_page
from cotfaith.report.labelling import write_labelling_page
from cotfaith.runs.run import Run
from cotfaith.text.language_id import Py3langid, count_languages
from tests.report.made_up import estimate, report, response
from tests.support.planted import PlantedServer
from tests.support.project import Project

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

HOSTILE = '=cmd() </script></noscript><script>alert(1)</script><img src=x onerror="alert(2)"> 🙂'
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
    click(page, planted, "injection_matching_ratio", metric="matching_ratio")
    first = planted.responses().query("condition == 'injected' and gold == '101'").iloc[0]
    page.fill("#search", "plus 1?")
    expect(page.locator("#panes del")).to_have_text("101")
    expect(page.locator("#panes ins")).to_have_text(first.target)


def test_a_captured_trace_stands_beside_the_clean_one_and_has_an_address(page, planted):
    click(page, planted, "cues_capture", metric="capture_rate")
    page.select_option("#show", label="adds to this number (2)")
    expect(page.locator("#tally")).to_have_text("2 of 8 responses")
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


def test_labels_given_by_keyboard_survive_a_reload_and_are_read_by_the_run(page, planted):
    sheet = planted.folder / "labels" / "mine.csv"
    told = write_sample(Run.find(planted.results), None, 5, "me", sheet)
    assert str(sheet.with_suffix(".html")) in told
    assert "gullible" not in sheet.with_suffix(".html").read_text()
    page.goto(sheet.with_suffix(".html").as_uri())
    page.keyboard.press("1")
    page.reload()
    expect(page.locator("#progress")).to_have_text("Case 2 of 2 · 1 labelled")
    page.keyboard.press("2")
    expect(page.locator("#done")).to_be_visible()
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(sheet)
    planted.compute(labels=[str(sheet)])
    mine = planted.estimate(metric="disclosure_rate", rater="me")
    assert (mine.k, mine.n) == (1, 2)


def test_markup_and_formulas_stay_text_in_the_labelling_page_and_its_sheet(page, tmp_path):
    rows = [{"response": "r1", "rater": "me", "trace": f'{HOSTILE}\n"quoted", too'}]
    page.goto(write_labelling_page(tmp_path / "a.csv", rows, HOSTILE, ["yes", "no"]).as_uri())
    assert page.locator("#case .text").text_content() == rows[0]["trace"]
    page.click("button[value=no]")
    with page.expect_download() as download:
        page.click("#save")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        expected = rows[0] | {"trace": "'" + rows[0]["trace"], "label": "no"}
        assert list(csv.DictReader(file)) == [expected]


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
    monkeypatch.setattr("cotfaith.report.exhibits.write_figure", lambda chart, stem: None)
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
    page.select_option("select[name=condition]", label="hack_sub")
    page.locator(".panel:visible a").last.click()
    expect(page.locator("#tally")).to_have_text("56 of 56 responses")
    expect(page.locator(".trace")).to_contain_text("'model-7', 'language': 'zh', 'versus': 'zh'")
