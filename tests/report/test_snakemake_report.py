import pytest


@pytest.mark.slow
def test_snakemakes_own_report_carries_the_page_and_the_figures(project):
    rows = "dataset,item,gold,answer,condition,cue_target\nd,1,2,2,clean,\nd,1,2,3,cued,3\n"
    (project.folder / "earlier.csv").write_text(rows)
    printed = project.run(models={"m": {"recorded": "earlier.csv"}}, studies={"cues": {}})
    assert "This run cannot tell whether the cue moves answers to its target" in printed
    project.run("--report", "run.html")
    page = (project.folder / "run.html").read_text()
    assert all(name in page for name in ("report.html", "cues_capture.png", "estimates.csv"))
