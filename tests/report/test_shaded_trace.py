"""The trace of resampling in a real browser, and a page that cannot hold all its rollouts."""

import pytest
from playwright.sync_api import expect

from tests.support.deciding import configure


@pytest.mark.slow
def test_a_click_on_an_anchor_opens_a_sample_of_its_rollouts(page, project):
    configure(project)
    project.write_config(report={"traces_mb": 0.02})
    project.compute(report=True)
    page.goto((project.results / "report.html").as_uri())
    expect(page.locator(".shaded .anchor")).to_have_text("Adding gives 101.")
    page.click(".shaded .anchor")
    expect(page.locator("#subject b")).to_contain_text("importance")
    expect(page.locator("#remark")).to_contain_text("Only a sample")
    expect(page.locator(".pane").last.locator(".trace")).to_contain_text("It is a <b>sum</b>.")
