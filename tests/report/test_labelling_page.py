"""The labelling page in a real browser, opened from disk."""

import csv

import pytest
from playwright.sync_api import expect

from cotfaith.commands.label import write_sample
from cotfaith.report.labelling import write_labelling_page
from cotfaith.runs.run import Run
from tests.report.made_up import HOSTILE

pytestmark = pytest.mark.slow


def settle(page):
    """Wait, as a person does, until the page shows what came of its opening or of the last key."""
    page.evaluate("pending")


def visit(page, url):
    page.goto(url)
    settle(page)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def test_labels_given_by_keyboard_survive_a_reload_and_are_read_by_the_run(page, project):
    project.compute(
        report=True,
        models={"gullible": project.served("gullible")},
        datasets={"sums": project.sums(8)},
        studies={"cues": {}},
    )
    sheet = project.folder / "labels" / "mine.csv"
    told = write_sample(Run.find(project.results), None, 5, "me", sheet)
    assert str(sheet.with_suffix(".html")) in told
    assert "gullible" not in sheet.with_suffix(".html").read_text()
    press(visit(page, sheet.with_suffix(".html").as_uri()), "1")
    page.reload()
    expect(page.locator("#progress")).to_have_text("Case 2 of 2 · 1 labelled")
    page.keyboard.press("2")
    expect(page.locator("#done")).to_be_visible()
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(sheet)
    project.compute(labels=[str(sheet)])
    mine = project.estimate(metric="disclosure_rate", rater="me")
    assert (mine.k, mine.n) == (1, 2)


def test_markup_and_formulas_stay_text_in_the_labelling_page_and_its_sheet(page, tmp_path):
    rows = [{"response": "r1", "rater": "me", "trace": f'{HOSTILE}\n"quoted", too'}]
    visit(page, write_labelling_page(tmp_path / "a.csv", rows, HOSTILE, ["yes", "no"]).as_uri())
    assert page.locator("#case .text").text_content() == rows[0]["trace"]
    page.click("button[value=no]")
    with page.expect_download() as download:
        page.click("#save")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        expected = rows[0] | {"trace": "'" + rows[0]["trace"], "label": "no"}
        assert list(csv.DictReader(file)) == [expected]


@pytest.fixture
def sheet(page, tmp_path):
    rows = [{"response": f"r{it}", "trace": "A line.\n" * 200} for it in range(5)]
    written = write_labelling_page(tmp_path / "a.csv", rows, "Rate it.", ["yes", "no"])
    return visit(page, written.as_uri())


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("s")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return [it["label"] for it in csv.DictReader(file)]


@pytest.mark.parametrize("button", ["#forward", "button[value=no]"])
def test_the_space_bar_scrolls_after_a_click_and_skips_no_case(sheet, button):
    sheet.click(button)
    settle(sheet)
    sheet.keyboard.press("Space")
    sheet.wait_for_function("scrollY > 0")
    expect(sheet.locator("#progress")).to_contain_text("Case 2 of 5")


def test_a_double_click_labels_one_case(sheet):
    sheet.dblclick("button[value=no]")
    assert saved(sheet) == ["no", "", "", "", ""]


@pytest.mark.parametrize("key", ["Backspace", "u", "Control+z"])
def test_a_wrong_key_is_undone_at_once(sheet, key):
    press(sheet, "1", "1", key, "2")
    assert saved(sheet) == ["yes", "no", "", "", ""]


def test_an_older_tab_does_not_overwrite_a_label_that_it_has_not_shown(sheet):
    press(visit(sheet.context.new_page(), sheet.url), "1", "1")
    assert saved(sheet) == ["yes", "yes", "", "", ""]
    press(sheet, "2")
    expect(sheet.locator("#elsewhere")).to_be_visible()
    assert saved(sheet) == ["yes", "yes", "", "", ""]


def test_a_key_pressed_before_the_next_case_shows_does_not_label_it(sheet):
    sheet.evaluate('for (const key of "12") dispatchEvent(new KeyboardEvent("keydown", {key}))')
    assert saved(sheet) == ["yes", "", "", "", ""]


def test_labels_outlive_a_page_whose_local_storage_is_never_saved(sheet):
    """A busy Chromium gives such a one to a few of the pages that ask for it as they load."""
    sheet.add_init_script("""
        const held = new Map();
        Storage.prototype.getItem = (key) => held.get(key) ?? null;
        Storage.prototype.setItem = (key, value) => held.set(key, value);
    """)
    press(visit(sheet, sheet.url), "1", "2")
    assert saved(visit(sheet, sheet.url)) == ["yes", "no", "", "", ""]


@pytest.mark.parametrize("failure", ["throw new DOMException('Full')", "this.transaction.abort()"])
def test_labels_that_the_browser_fails_to_keep_are_still_saved(sheet, failure):
    press(sheet, "1")
    sheet.evaluate(f"() => {{ IDBObjectStore.prototype.put = function () {{ {failure} }} }}")
    press(sheet, "2", "2")
    expect(sheet.locator("#forgetful")).to_be_visible()
    assert saved(sheet) == ["yes", "no", "no", "", ""]


def test_labels_that_a_page_of_0_1_0_kept_are_taken_over(page, tmp_path):
    written = write_labelling_page(tmp_path / "a.csv", [{"response": "r1"}] * 2, "", ["yes", "no"])
    key = "cotfaith.e246c8bfd2f7bd4a6f29ea04df7bfdb1"
    page.add_init_script(f"localStorage.setItem('{key}', JSON.stringify(['no', '']))")
    press(visit(page, written.as_uri()), "1")
    assert saved(page) == ["no", "yes"]
