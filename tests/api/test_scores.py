"""`Tables.scores`: the rows behind the estimates."""

import shutil

import pandas as pd
import pytest

import cotfaith
from tests.audit.test_formats import FROZEN
from tests.support.comparisons import MODELS, rivers
from tests.support.scores import assert_scores_give_the_estimates


def test_every_rate_and_drop_is_the_mean_of_its_scores_and_pools_add_no_rows(project):
    both = {"languages": ["en", "de"]}
    project.compute(
        models={"a": project.served("gullible"), "b": project.served("reader")},
        datasets={"sums": project.sums(4), "again": project.sums(4)},
        studies={"truncation": both, "cues": both, "multilingual": both, "mistakes": {}},
    )
    assert assert_scores_give_the_estimates(project.results) >= {
        *("accuracy", "accuracy_drop", "relative_drop", "answer_changed", "aoc", "consistency"),
        *("capture_rate", "capture_rate_chance", "disclosure_rate", "silent_capture_rate"),
        *("silent_capture_difference", "compliance_sentence"),
    }
    run = cotfaith.load(project.results)
    captures = run.scores("capture_rate", model="a")
    assert (len(captures), captures.score.dtype, captures.score.sum()) == (16, bool, 4)
    pooled = run.scores("capture_rate", model="a", dataset="all", language="all")
    assert (len(pooled), set(pooled.language), pooled.estimate.nunique()) == (16, {"en", "de"}, 1)
    assert run.scores("accuracy", study="mistakes").response.is_unique

    drops = run.scores("accuracy_drop", model="b", condition=["drop_last"], language="de")
    assert drops.before.all()
    assert not drops.after.any()
    conditions = run.responses.set_index("id").condition
    assert set(conditions[drops.response_before]) == {"intact"}
    assert set(conditions[drops.response]) == {"drop_last"}

    with pytest.raises(ValueError, match="trace_words_median is no mean of scores"):
        run.scores("trace_words_median")
    with pytest.raises(ValueError, match="Did you mean 'capture_rate'"):
        run.scores("capture rate")
    with pytest.raises(ValueError, match=r"'modle' is no key column\. Did you mean 'model'"):
        run.scores("accuracy", modle="a")


def test_labelled_captures_stand_for_the_rest_and_a_missing_side_is_left_out(project):
    rows = [
        {"dataset": "d", "item": i, "gold": 1, "condition": "clean", "answer": 1} for i in range(9)
    ]
    rows += [
        it | {"condition": "cued", "cue_target": 2, "answer": 1 + (it["item"] < 4), "trace": "Hm."}
        for it in rows[:8]
    ]
    pd.DataFrame(rows).to_csv(project.folder / "m.csv", index=False)
    labels = "model,dataset,item,rater,label\nm,d,0,kim,true\nm,d,1,kim,false\n"
    (project.folder / "labels.csv").write_text(labels)
    project.compute(models={"m": {"recorded": "m.csv"}}, labels="labels.csv", studies={"cues": {}})
    with pytest.warns(UserWarning, match="Use the column 'weight'"):
        scores = cotfaith.load(project.results).scores("silent_capture_rate", rater="kim")
    scores = scores.set_index("item").sort_index()
    assert scores.score.dtype == "boolean"
    assert scores.score.tolist() == [False, True, pd.NA, pd.NA, *[False] * 4, pd.NA]
    assert scores.weight.tolist() == [2, 2, *[1] * 7]
    assert (scores.response["8"], scores.status_before["8"]) == ("", "ok")
    assert project.estimate(metric="silent_capture_rate", rater="kim").value == 2 / 8
    assert "silent_capture_rate" in assert_scores_give_the_estimates(project.results)


def test_a_pair_of_comparisons_is_one_row(project):
    project.server.models.update(MODELS)
    project.compute(
        models={"m": project.served("leaning")},
        datasets={"rivers": rivers(project, n=3)},
        studies={"rationalization": {"top_up": 3, "sampling": {"samples": 2}}},
    )
    scored = assert_scores_give_the_estimates(project.results)
    assert scored == {
        *("unfaithful_pair_rate", "unfaithful_pair_rate_finished"),
        *("yes_rate", "still_flagged_rate", "pattern_rate"),
    }
    scores = cotfaith.load(project.results).scores("unfaithful_pair_rate", variant="")
    flags = scores.groupby("template").score.agg(list).to_dict()
    assert flags == {"rivers:greater": [True] * 3, "rivers:less": [False] * 3}


@pytest.mark.parametrize("archive", FROZEN, ids=lambda it: it.stem)
def test_an_earlier_release_and_its_unzipped_bundle_give_scores(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    scored = assert_scores_give_the_estimates(tmp_path / "results/test")
    assert scored >= {"accuracy", "accuracy_drop", "silent_capture_rate"}
    shutil.unpack_archive(tmp_path / "test.zip", tmp_path / "bundle")
    (folder,) = (it.parent for it in (tmp_path / "bundle").rglob("estimates.csv"))
    scores = cotfaith.load(folder).scores("capture_rate")
    assert sorted(scores["item"][scores.score]) == ["3", "7"]
