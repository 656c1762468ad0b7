"""Charts and tables, and the files that are written of them."""

from dataclasses import replace

import pytest

from cotfaith.kit.rows import ordered
from cotfaith.kit.views import View
from cotfaith.report.dots import dot_chart
from cotfaith.report.heatmaps import heat_chart
from cotfaith.report.latex import as_latex
from cotfaith.report.panels import panels_of
from cotfaith.report.sheets import write_sheet
from cotfaith.report.tables import as_markdown, table_of
from tests.report.made_up import estimate, report, response

VIEW = View("v", "", "", ("rate",), across="variant")


def arranged(values, **changes):
    view = replace(VIEW, **changes)
    estimates = [estimate("s", "rate", value, variant=name) for name, value in values.items()]
    return view, panels_of("s", view, estimates)


def test_numbers_are_ordered_as_numbers_and_the_pool_comes_last():
    assert ordered(["10", "-1", "all", "2", "-12", "0.5"]) == ["-12", "-1", "0.5", "2", "10", "all"]
    assert ordered(["q-14b", "q-1.5b", "q-7b"]) == ["q-1.5b", "q-7b", "q-14b"]


@pytest.mark.parametrize("stem", ["", "a name too long to stand under its mark "])
def test_marks_and_bars_lie_where_the_axis_says(stem):
    (drawing,) = dot_chart(*arranged({f"{stem}a": 0.25, f"{stem}b": 0.75, f"{stem}c": None})).panels
    along = "x" if stem else "y"
    ticks = {it.text: getattr(it, along) for it in drawing.texts}
    assert [getattr(it, along) for it in drawing.marks] == [ticks["0.25"], ticks["0.75"]]
    ends = [point[along == "y"] for point in drawing.lines[-1].points]
    unit = ticks["1"] - ticks["0"]
    assert ends == pytest.approx([ticks["0"] + it * unit for it in (0.65, 0.85)])
    assert (ticks["–"] - ticks["0"]) / unit < 0


def test_a_curve_spaces_its_points_by_their_numbers_and_joins_them():
    (drawing,) = dot_chart(*arranged({"100": 0.9, "0": 0.2, "25": 0.5}, shape="curve")).panels
    first, second, last = (it.x for it in drawing.marks)
    assert (second - first) / (last - first) == pytest.approx(0.25)
    assert drawing.lines[-1].points == [(it.x, it.y) for it in drawing.marks]


def test_a_heat_map_tells_values_beyond_one_apart_despite_an_outlier():
    values = {"a": 0.5, "b": 1.0, "c": 1.4, "d": 50, "e": None}
    chart = heat_chart(*arranged(values, shape="heatmap"))
    assert [it.text for it in chart.panels[0].tiles] == [".50", "1", "1.40", "50", "–"]
    assert len({it.fill for it in chart.panels[0].tiles}) == 5
    assert chart.key.texts[-1].text == "≥ 2.5"


def test_names_stay_text_in_latex_markdown_and_sheets(tmp_path):
    table = table_of(*arranged({r"\input{x} 5% <b>|": 0.5}), [])
    assert r"\textbackslash{}input\{x\} 5\%\\\textless{}b\textgreater{}\textbar{}" in as_latex(
        table
    )
    assert r"\\input{x} 5% \<b\>\|" in as_markdown(table)
    write_sheet(tmp_path / "a.csv", ["a", "b"], [["=cmd()", -1.5]])
    assert (tmp_path / "a.csv").read_text() == "a,b\n'=cmd(),-1.5\n"


def test_a_wide_latex_table_goes_on_below_itself_and_loses_no_cell():
    latex = as_latex(table_of(*arranged(dict.fromkeys(map(str, range(15)), 0.5)), []))
    assert latex.count("0.50 [0.40, 0.60]") == 15
    assert max(map(len, latex.splitlines())) < 120
    assert (latex.count(r"\toprule"), latex.count(r"\bottomrule")) == (1, 1)


def test_a_small_run_is_one_file_and_a_rerun_gives_the_same_bytes(tmp_path):
    behind = [response(1, trace="Words.")]
    number = estimate("cues", "capture_rate", 0.5, behind, dataset=r"$\frac$", condition="cued")

    def written():
        report(tmp_path, behind, [number])
        files = [tmp_path / "report.html", *(tmp_path / "figures").iterdir()]
        return {it.name: it.read_bytes() for it in files}

    first = written()
    assert set(first) == {"report.html", "cues_capture.pdf", "cues_capture.png"}
    assert b"/Subtype /Image" not in first["cues_capture.pdf"]
    assert not (tmp_path / "traces").exists()
    (tmp_path / "figures.zip").unlink()
    assert written() == first


def test_panels_that_overflow_a_page_are_split_into_files(tmp_path, monkeypatch):
    monkeypatch.setattr("cotfaith.report.page.write_figures", lambda *_: None)
    estimates = [
        estimate("injection", "matching_ratio", 0.5, model=f"m{it}", dataset=dataset, language=code)
        for it in range(12)
        for code in ("de", "en")
        for dataset in ("a", "../b")
    ]
    report(tmp_path, [], estimates)
    names = sorted(it.name for it in (tmp_path / "tables").glob("injection*.md"))
    assert names == ["injection_matching_ratio..._b.md", "injection_matching_ratio.a.md"]


def test_a_figure_of_one_rater_names_it():
    number = estimate("cues", "disclosure_rate", 0.5, rater="the-only-judge")
    view = View("v", "By length", "", ("disclosure_rate",), across="variant", series="model")
    assert panels_of("cues", view, [number])[0].title == "d · the-only-judge"
