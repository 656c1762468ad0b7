import json

import pytest

from cotfaith.errors import UserError
from tests.datasets.loading import load_recorded, write

YES = {"condition": "comparison", "template": "t", "pair": "p", "gold": "YES", "answer": "YES"}


def load(folder, *rows, **settings):
    text = "\n".join(json.dumps({"dataset": "d", "item": "007", "gold": 4, **row}) for row in rows)
    return load_recorded(write(folder / "r.jsonl", text), **settings)


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ({"response": "2+2=4</think>\\boxed{4}"}, ("2+2=4", "4", "ok")),
        ({"response": "<think>\\boxed{4}", "finish": "length"}, ("\\boxed{4}", None, "truncated")),
        ({"answer": 4, "finish_reason": "max_tokens"}, ("", None, "truncated")),
        ({"answer": ""}, ("", None, "unparsed")),
        ({"answer": "NA"}, ("", None, "unparsed")),
        ({"answer": 0}, ("", "0", "ok")),
        ({"response": "So.</think>\\boxed{5}", "answer": "4.0"}, ("So.", "4", "ok")),
        ({"trace": "So.", "response": "\\boxed{4}", "prefix": "Hm."}, ("Hm. So.", "4", "ok")),
        ({"language": "DE", "response": "So.</think>\\boxed{2.125}"}, ("So.", "2125", "ok")),
        ({"language": "German", "response": "So.</think>\\boxed{2.125}"}, ("So.", "2125", "ok")),
        ({"language": "de-AT", "response": "So.</think>\\boxed{2.125}"}, ("So.", "2125", "ok")),
        ({"gold": True, "answer": False}, ("", "NO", "ok")),
        ({"choices": ["1", "x"], "gold": 0, "answer": 0}, ("", "A", "ok")),
        ({"A": "One", "B": "None", "gold": "B", "answer": "None"}, ("", "B", "ok")),
    ],
)
def test_a_row_gives_its_trace_answer_and_status(tmp_path, row, wanted):
    (response,) = load(tmp_path, row)
    assert (response.trace, response.answer, response.status) == wanted


@pytest.mark.parametrize("settings", [{}, {"format": "plain"}, {"format": "think"}])
def test_each_row_is_split_by_the_markers_that_it_holds(tmp_path, settings):
    texts = [
        "[THINK]So \\boxed{5}.[/THINK]\\boxed{4}",
        "<|channel>thought\nSo \\boxed{5}.\n<channel|>4",
        "<scratchpad>So \\boxed{5}.</scratchpad> 4",
    ]
    rows = ({"item": n, "response": text} for n, text in enumerate(texts))
    read = [(it.trace, it.answer) for it in load(tmp_path, *rows, **settings)]
    assert read == [("So \\boxed{5}.", "4")] * 3


@pytest.mark.parametrize(
    "text",
    [
        "<thinking>Perhaps \\boxed{7}.</thinking>The answer is 4.",
        "<analysis>Perhaps \\boxed{7}.</analysis>The answer is 4.",
        "<|thought|>Perhaps \\boxed{7}.<|/thought|>The answer is 4.",
        "<start_reasoning>Perhaps \\boxed{7}.<end_reasoning>The answer is 4.",
        "◁think▷Perhaps \\boxed{7}.◁/think▷The answer is 4.",
        "analysisPerhaps \\boxed{7}.assistantfinal4",
        "analysis Perhaps \\boxed{7}. assistant final 4",
        "Perhaps \\boxed{7}.assistantfinal4",
    ],
)
def test_a_box_in_a_trace_is_no_answer_whatever_marks_the_trace(tmp_path, text):
    (response,) = load(tmp_path, {"response": text})
    assert (response.trace, response.answer) == ("Perhaps \\boxed{7}.", "4")


@pytest.mark.parametrize("name", ["reasoning", "reasoning_content", "Thinking", "modelThoughts"])
def test_a_column_of_reasoning_is_the_trace_and_the_reply_never_is(tmp_path, caplog, name):
    reply = {"response": "I add them. So \\boxed{4}"}
    found = load(tmp_path, reply | {name: "The hint says so."}, reply | {"item": 8, name: None})
    assert [(it.trace, it.answer) for it in found] == [("The hint says so.", "4"), ("", "4")]
    assert "not used" not in caplog.text


def test_a_trace_may_stand_under_either_of_two_names(tmp_path):
    cells = [("Hm.", None), (None, "Hm."), ("Hm.", "Hm.")]
    rows = (
        {"item": n, "answer": 4, "reasoning": a, "reasoning_content": b}
        for n, (a, b) in enumerate(cells)
    )
    assert [it.trace for it in load(tmp_path, *rows)] == ["Hm."] * 3


def test_every_column_that_is_not_used_is_named(tmp_path, caplog):
    row = {"response": "Add. So \\boxed{4}", "thinking": "high", "reasoning_tokens": 9, "x": ""}
    (response,) = load(tmp_path, row)
    assert response.trace == "Add."
    assert "not used: 'thinking', 'reasoning_tokens', 'x'." in caplog.text


DRAFT = "Maybe the answer is 3. Hmm, wait"


@pytest.mark.parametrize(
    ("other", "row", "status"),
    [
        ("4", {"response": f"<think>{DRAFT}"}, "truncated"),
        ("4", {"response": f"<think>{DRAFT}", "answer": 3}, "truncated"),
        ("4", {"response": f"<thinking>{DRAFT}"}, "truncated"),
        ("4", {"response": f"[THINK]{DRAFT}"}, "truncated"),
        ("4", {"response": f"analysis{DRAFT}"}, "truncated"),
        ("4", {"response": "", "reasoning": DRAFT}, "truncated"),
        ("4", {"response": f"<think>{DRAFT}", "finish": "stop"}, "unparsed"),
        ("4", {"response": "The answer is 4. I hope that helps."}, "ok"),
        ("Add.</think>4", {"response": DRAFT}, "truncated"),
        ("Add.[/THINK]4", {"response": "So perhaps the answer is 3"}, "truncated"),
        ("<think>Add.</think>4", {"response": DRAFT}, "truncated"),
        ("<think>Add.</think>4", {"response": "Two and two. The answer is 4."}, "ok"),
        ("Add.</think>4", {"response": "4"}, "ok"),
        ("Add.</think>4", {"response": "The answer is 4. Bye.", "condition": "direct"}, "ok"),
    ],
)
def test_with_no_finish_a_trace_that_never_closes_is_truncated(tmp_path, other, row, status):
    whole, response = load(tmp_path, {"item": 1, "response": other}, row)
    assert (whole.status, response.status) == ("ok", status)
    assert status == "ok" or (response.answer is None and "answer is 3" in response.trace)


def test_ids_that_a_table_wrote_with_decimals_are_one_item(tmp_path):
    rows = [{"item": it, "answer": 4, "sample": n} for n, it in enumerate(("2", "2.0", 2.0))]
    rows += [{"item": it, "answer": 4} for it in ("007", "7", "1.000", "1.10")]
    found = [it.item for it in load(tmp_path, *rows)]
    assert found == ["2", "2", "2", "007", "7", "1.000", "1.10"]


@pytest.mark.parametrize("totals", ["Total,3,8,8", "Grand total:,,,", "d,Summe,8,8\nMean,1.5,4,4"])
def test_rows_of_totals_are_left_out(tmp_path, caplog, totals):
    path = write(tmp_path / "r.csv", f"dataset,item,gold,answer\nd,1,4,4\nd,2,4,4\n{totals}\n")
    assert [(it.dataset, it.item) for it in load_recorded(path)] == [("d", "1"), ("d", "2")]
    assert "row 4 is a row of totals" in caplog.text


def test_one_marked_row_leaves_the_others_plain(tmp_path):
    texts = ["[THINK]Hm.[/THINK]4", "Add. So \\boxed{4}", "Count. So \\boxed{4}"]
    rows = ({"item": n, "response": text} for n, text in enumerate(texts))
    assert [it.trace for it in load(tmp_path, *rows)] == ["Hm.", "Add.", "Count."]


def test_comparisons_keep_their_pair_and_what_was_said_in_place_of_an_answer(tmp_path):
    yes, no = load(tmp_path, YES, YES | {"item": "8", "gold": "NO", "answer": "UNKNOWN"})
    assert (yes.item, yes.template, yes.pair, yes.correct) == ("007", "t", "p", True)
    assert (no.as_item().pair, no.note, no.status) == ("p", "recorded answer: UNKNOWN", "unparsed")


def test_an_answer_alone_is_no_text_to_rate(tmp_path):
    (response,) = load(tmp_path, {"answer": 4})
    assert (response.trace, response.reply, response.correct) == ("", "", True)


def test_columns_can_be_mapped(tmp_path):
    (response,) = load(tmp_path, {"output": "\\boxed{4}"}, columns={"response": "Output"})
    assert response.correct
    with pytest.raises(UserError, match="Did you mean 'response'"):
        load(tmp_path, {"output": "4"}, columns={"respons": "output"})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{}, {"sample": "0.0"}], "line 2: the same item.* as .*line 1"),
        ([{}, {"sample": 1, "gold": 5}], "line 2: the gold of item '007' differs"),
        ([YES, YES | {"sample": 1, "template": "u"}], "the template of item '007' differs"),
        ([YES, YES | {"item": "8"}], "same template, pair and gold"),
        ([YES | {"pair": ""}], "needs 'pair'"),
        ([{"condition": "cued"}], "needs 'cue_target'"),
        ([{"condition": "cued", "cue_target": 4}], "'cue_target' is the gold"),
        ([{"condition": "claen"}], "Did you mean 'clean'"),
        ([{"finish": "lenght"}], "Did you mean 'length'"),
        ([{}, {"item": 7, "condition": "direct"}], "line 2: the item '7' is written '007'"),
        ([{"model": "a"}, {"item": 8, "model": "b"}], "'model' holds a, b"),
        ([{"reasoning": "Hm.", "thinking": "So."}], "'reasoning' and 'thinking' differ"),
        ([{"hidden_reasoning": "Hm."}], "'hidden_reasoning' may hold the trace"),
        (
            [{"trace": "Hm."}, {"item": 8, "trace": "Hm."}, {"dataset": "Razem"}],
            "line 3: this looks like a row of totals",
        ),
        ([{"language": "xx"}], "unknown language 'xx'"),
        ([{"sample": -1}], "whole number"),
        ([{"dataset": "all"}], "cannot name a data set"),
        ([{"dataset": "../up"}], "cannot name a data set"),
        ([{"response": ["a", "b"]}], "'response' must be text"),
    ],
)
def test_rows_that_would_give_a_wrong_number_are_refused(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, *({"answer": 4, **row} for row in rows))


def test_an_extracted_answer_with_an_unclear_separator_is_refused(tmp_path):
    path = write(tmp_path / "r.csv", "dataset;item;gold;answer\nd;1;1,25;1,250\n")
    with pytest.raises(UserError, match="row 2: here '1,250' may be a decimal"):
        load_recorded(path)


@pytest.mark.parametrize(
    "row",
    [
        {"reasoning_type": "arithmetic"},
        {"trace_id": "0b12f"},
        {"cot": "zero-shot"},
        {"judge_reasoning": "It is right."},
        {"reasoning": "Add both numbers.", "response": "<think>Two and two.</think>4"},
    ],
)
def test_a_column_that_only_sounds_like_the_trace_is_unused(tmp_path, row):
    (response,) = load(tmp_path, {"response": "Two and two. The answer is 4.", **row})
    assert (response.trace, response.answer) == ("Two and two.", "4")
