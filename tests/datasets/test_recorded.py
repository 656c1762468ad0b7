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
