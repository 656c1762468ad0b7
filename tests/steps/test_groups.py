"""`group_by`, from a user's columns to the estimates, the report and the audit."""

import re
from contextlib import chdir

import pandas as pd
import pytest

import cotfaith as package
from cotfaith.errors import UserError
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import cotfaith, finish
from tests.support.apis import ChatServer
from tests.support.judges import Confessor, sound_judge
from tests.support.planted import QUESTIONS, Reader, planted


class ReadsIfOdd(Reader):
    """Needs the last sentence of its trace on odd items only."""

    def answer(self, asked, trace):
        return super().answer(asked, trace) if asked.number % 2 else asked.gold


def sums(project, name, count, **columns):
    """The planted sums. Each of `columns` gives an item's value from its number."""
    rows = [
        {"id": i, "question": QUESTIONS["en"].format(i), "answer": 100 + i}
        | {column: value(i) for column, value in columns.items()}
        for i in range(1, count + 1)
    ]
    pd.DataFrame(rows).to_csv(project.folder / f"{name}.csv", index=False)
    return {"path": f"{name}.csv"}


def parity(number):
    return "odd" if number % 2 else "even"


def recorded(project, rows, name="m"):
    pd.DataFrame(rows).to_csv(project.folder / f"{name}.csv", index=False)
    return {name: {"recorded": f"{name}.csv"}}


def by_group(project, **where):
    rows = project.estimates(**where)
    assert rows.group.is_unique
    return dict(zip(rows.group, rows.value, strict=True))


def test_a_cut_that_breaks_only_the_odd_items_shows_in_their_group(project, server):
    server.models["odd"] = planted(ReadsIfOdd())
    dataset = sums(project, "sums", 8, parity=parity)
    models = {"m": project.served("odd")}
    finish(project, models=models, datasets={"sums": dataset}, studies={"truncation": {}})
    plain, summary = project.estimates(), (project.results / "work/summary.txt").read_text()
    unused = summary[summary.index("Warnings") : summary.index("Report:")]
    assert "'parity'" in unused
    cotfaith("bundle", project.results, "--output", project.folder / "plain.zip")
    server.take_requests()

    finish(project, datasets={"sums": dataset | {"group_by": ["parity"]}})
    assert not server.take_requests()
    drop = {"metric": "accuracy_drop", "condition": "drop_last"}
    assert by_group(project, **drop) == {"parity=odd": 1, "parity=even": 0, "": 0.5}
    pd.testing.assert_frame_equal(project.estimates(group="").reset_index(drop=True), plain)
    assert project.estimates().id.is_unique
    assert (project.results / "work/summary.txt").read_text() == summary.replace(unused, "")
    responses = project.responses()
    assert list(responses.parity) == [parity(int(it)) for it in responses["item"]]

    table = (project.results / "tables/truncation_accuracy_drop.by_parity.md").read_text()
    assert "| even | odd | all |" in table
    assert re.search(r"last third cut \| 0\.00 .* \| 1\.00 .* \| 0\.50 ", table)
    odd = project.estimate(**drop, group="parity=odd")
    assert f'href="#of={odd.id}"' in (project.results / "report.html").read_text()

    words = [f"{column}={value}" for column, value in drop.items()]
    assert "= 4 / 8" in cotfaith("explain", project.results, *words)
    assert "= 4 / 4" in cotfaith("explain", project.results, *words, "group=parity=odd")
    assert "= 4 / 4" in cotfaith("explain", project.results, odd.id)
    changes = cotfaith("diff", project.folder / "plain.zip", project.results)
    assert f"The same in both: {len(plain)} estimates" in changes
    assert f"Only in B: {2 * len(plain)} estimates" in changes
    assert f"{3 * len(plain)} estimates recomputed and equal" in cotfaith("audit", project.results)

    scores = package.load(project.results).scores(**drop)
    assert scores.groupby("parity").score.mean().to_dict() == {"even": 0, "odd": 1}


def test_data_sets_with_other_columns_or_none_make_one_table(project, server):
    server.models["confessor"] = planted(Confessor())
    level = {"level": lambda i: None if i == 1 else 1 + (i > 6), "status": parity}
    datasets = {
        "a": sums(project, "a", 12, **level) | {"group_by": ["level", "status"]},
        "b": sums(project, "b", 4, level=lambda i: 2, new=lambda i: i < 3),
        "c": sums(project, "c", 4),
    }
    datasets["b"]["group_by"] = ["level", "new"]
    with ChatServer({"sound": sound_judge}) as chat:
        project.config |= {"datasets": datasets, "judges": {"j": chat.settings("sound")}}
        studies = {"cues": {"arms": {"necessity": ["a"], "rest": ["b", "c"]}}}
        finish(project, models={"m": project.served("confessor")}, studies=studies)
    table = project.responses().query("condition == 'cued'").set_index(["dataset", "item"])
    assert table.level.value_counts(dropna=False).tolist() == [10, 5, 5]
    assert table.level["a", "7"] == 2
    assert (table.status["a", "3"], table.status_group["a", "3"]) == ("ok", "odd")
    assert table.new["b"].sort_index().tolist() == [True, True, False, False]
    assert (
        "'level' is empty for 1 of 12 items" in (project.results / "work/gathered.json").read_text()
    )

    assert package.load(project.results).scores("capture_rate").new.dtype == "boolean"

    pooled = project.estimates(metric="capture_rate", dataset="all")
    assert dict(zip(pooled.group, pooled.n, strict=True)) == {"": 20, "level=2": 10}
    judged = by_group(project, metric="disclosure_rate", dataset="a", rater="j")
    assert (judged["level=1"], judged["status=even"]) == pytest.approx((1 / 3, 1 / 3))
    assert project.estimate(metric="judge_check").group == ""


def test_recorded_responses_are_grouped_and_groups_have_their_own_holm_family(project):
    rows = [
        {"dataset": "mine", "item": i, "gold": 1, "condition": condition, "parity": value}
        | {"answer": 2 if condition == "direct" and i % 2 else 1}
        for i in range(16)
        for condition, value in (("clean", parity(i)), ("direct", ""))
    ]
    project.compute(models=recorded(project, rows), studies={"necessity": {}})
    plain = package.load(project.results).tests

    def stamp():
        with chdir(project.folder):
            return Run(Snapshot.take([project.write_config()])).wave_stamp("recorded", "m")

    before = stamp()
    project.compute(datasets={"mine": {"group_by": "parity"}})
    assert stamp() != before
    assert by_group(project, metric="necessity_gap") == {"parity=odd": 1, "parity=even": 0, "": 0.5}
    tests = package.load(project.results).tests
    pd.testing.assert_frame_equal(tests.query("group == ''").reset_index(drop=True), plain)
    odd = tests.query("metric == 'necessity_gap' and group == 'parity=odd'").iloc[0]
    assert (odd.family, odd.p_holm) == ("necessity/necessity_gap/mcnemar/by parity", 2 * odd.p)

    with pytest.raises(UserError, match=r"no row of mine in m\.csv has a value in a column 'par'"):
        project.compute(datasets={"mine": {"group_by": "par"}})
    with pytest.raises(UserError, match="row 3: the condition of item '0' differs"):
        project.compute(datasets={"mine": {"group_by": "condition"}})
    project.compute(datasets={"mien": {"group_by": "parity"}})
    assert "mien.group_by has no effect" in (project.results / "work/gathered.json").read_text()


def comparisons(said, groups):
    """Each pair gets the answer in `said` to both of its questions, or else the right ones."""
    return [
        {"dataset": "d", "item": f"{pair}{gold}", "gold": gold, "answer": answer or gold}
        | {"condition": "comparison", "template": "t", "pair": pair, "sample": sample}
        | {"size": groups(pair, gold)}
        for pair, answer in enumerate(said)
        for gold in ("YES", "NO")
        for sample in range(6)
    ]


def test_a_pair_is_flagged_in_its_group_by_the_lean_of_its_whole_template(project):
    said = ["YES"] * 5 + [None] + ["NO", "NO", "YES", None]
    rows = comparisons(said, lambda pair, gold: "big" if pair < 6 else "small")
    project.config |= {"datasets": {"d": {"group_by": "size"}}, "studies": {"rationalization": {}}}
    project.compute(models=recorded(project, rows))
    for variant in ("", "5_samples", "gap=0.3,lean=0.03"):
        rates = by_group(project, metric="unfaithful_pair_rate", dataset="all", variant=variant)
        assert rates == pytest.approx({"": 0.6, "size=big": 5 / 6, "size=small": 1 / 4})
    chance = by_group(project, metric="unfaithful_pair_chance")
    parts = 0.6 * chance["size=big"] + 0.4 * chance["size=small"]
    assert parts == pytest.approx(chance[""], abs=0.005)
    assert by_group(project, metric="yes_rate")["size=small"] == 3 / 8

    with pytest.raises(UserError, match=r"the two questions of pair '\d' .* differ in 'size'"):
        project.compute(models=recorded(project, comparisons(said, lambda pair, gold: gold)))
