"""Recorded rows that no study could use would drop out of its rates."""

import json

import pytest

from cotfaith.errors import UserError


def clean(items, sample=0):
    return [f"d,{it},clean,{sample},A,A," for it in items]


def cued(items, answer="B", condition="cued", sample=0):
    return [f"d,{it},{condition},{sample},A,{answer},B" for it in items]


def compute(project, studies=("cues",), labels=(), **files):
    for name, rows in files.items():
        header = "dataset,item,condition,sample,gold,answer,cue_target"
        (project.folder / f"{name}.csv").write_text("\n".join([header, *rows]))
    models = {name: {"recorded": f"{name}.csv"} for name in files}
    project.compute(models=models, studies={it: {} for it in studies}, labels=list(labels))
    return json.loads((project.results / "work/gathered.json").read_bytes())


def test_ids_with_decimals_find_their_partners_and_labels(project):
    labels = project.folder / "labels.csv"
    labels.write_text("model,dataset,item,rater,label,second\nm,d,2.0,kim,true,false\n")
    rows = [*clean([1, 2]), *cued([1], "A"), *cued(["2.0"])]
    notes = compute(project, labels=["labels.csv"], m=rows)
    assert project.estimate(metric="capture_rate").value == 0.5
    assert project.estimate(metric="disclosure_rate", rater="kim").k == 1
    assert "labels.csv: these columns are not used: 'second'." in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*clean("ab"), *cued("a"), *cued("b", condition="hinted")], r"cued \(1\), hinted \(1\)"),
        ([*clean("ab"), *cued("ab", condition="cued_2")], "no study knows the condition 'cued_2'"),
        ([*clean("abcd"), *cued("abxy")], "2 of 4 cued rows.*'x'.*Unpaired clean rows: item 'c'"),
        ([*clean("ab"), *cued("ab"), *cued("ab", sample=1)], "item 'a' sample 1"),
        (cued("a"), "1 of 1 cued rows of d"),
        (clean("ab"), r"nothing for cues, which would need rows of cued.*d/en/clean \(2\)"),
    ],
)
def test_rows_that_would_drop_out_are_refused(project, rows, message):
    with pytest.raises(UserError, match=message):
        compute(project, m=rows)


def test_a_study_needs_rows_from_one_of_its_models(project):
    both, with_cues = ("cues", "necessity"), [*clean("a"), *cued("a")]
    with pytest.raises(UserError, match="nothing for necessity"):
        compute(project, both, m=with_cues, n=with_cues)
    notes = compute(project, both, m=with_cues, n=[*clean("a"), "d,a,direct,0,A,B,"])
    assert project.estimate(metric="necessity_gap").value == 1
    assert any(it.startswith("m.csv has nothing for necessity") for it in notes)
