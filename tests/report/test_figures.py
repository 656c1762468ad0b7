"""Only the figures whose shapes have changed are painted again."""

import shutil
from dataclasses import replace
from zipfile import ZipFile

import matplotlib
import pytest

from cotfaith.report import figures, painting
from cotfaith.report.drawing import Chart, Drawing, Line, Mark, Text, Tile
from tests.report.made_up import estimate

NUMBER = estimate("s", "rate", 0.5)


def chart(text="a", number=NUMBER, **shapes):
    usual = {"texts": [Text(9, 9, text)], "marks": [Mark(20, 9, 0, number)]}
    return Chart([Drawing(30, 20, **usual | shapes)])


@pytest.fixture
def painted(monkeypatch):
    charts, paint = [], painting.paint
    monkeypatch.setattr(painting, "paint", lambda it: charts.append(it) or paint(it))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return charts


@pytest.fixture
def write(tmp_path, painted):
    def files(**charts):
        folder = tmp_path / "figures"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        painted.clear()
        figures.write_figures(charts, folder, tmp_path / "kept.zip")
        return {it.name: it.read_bytes() for it in folder.iterdir()}

    return files


def test_only_a_changed_figure_is_painted_and_its_old_copy_goes(tmp_path, write, painted):
    first = write(same=chart(), other=chart("b"))
    (tmp_path / "figures" / "same.png").write_bytes(b"edited by hand")
    second = write(same=chart(number=replace(NUMBER, responses=("x",))), other=chart("c"))
    assert painted == [chart("c")]
    assert {it for it in first if first[it] != second[it]} == {"other.png", "other.pdf"}
    with ZipFile(tmp_path / "kept.zip") as kept:
        assert sorted(map(kept.read, kept.namelist())) == sorted(second.values())


@pytest.mark.parametrize(
    "changed",
    [
        chart(number=replace(NUMBER, note="hollow")),
        chart(marks=[Mark(20.001, 9, 0, NUMBER)]),
        chart(lines=[Line([(0, 0), (9, 9)])]),
        chart(tiles=[Tile(0, 0, 9, 9, "#ff0000")]),
        replace(chart(), key=Drawing(9, 9)),
    ],
)
def test_any_change_of_shape_counts(write, painted, changed):
    write(it=chart())
    write(it=changed)
    assert painted == [changed]


@pytest.mark.parametrize(
    "change", [(figures, "code_digest", lambda: "edited"), (matplotlib, "__version__", "99")]
)
def test_so_does_other_code(write, painted, monkeypatch, change):
    write(it=chart())
    monkeypatch.setattr(*change)
    write(it=chart())
    assert painted == [chart()]


@pytest.mark.parametrize(
    "damage", [lambda it: it[:-40], lambda it: it[:200] + b"decay" + it[205:], lambda it: b""]
)
def test_a_damaged_copy_is_not_used(tmp_path, write, painted, damage):
    first, archive = write(it=chart()), tmp_path / "kept.zip"
    archive.write_bytes(damage(archive.read_bytes()))
    assert write(it=chart()) == first
    assert painted == [chart()]


def test_neither_cores_nor_a_users_style_change_a_figure(tmp_path, write, painted, monkeypatch):
    charts = {it: chart(it) for it in "abcd"}
    first = write(**charts)
    (tmp_path / "kept.zip").unlink()
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with matplotlib.rc_context({"figure.facecolor": "black", "text.usetex": True}):
        assert write(**charts) == first
    assert not painted  # in this process
