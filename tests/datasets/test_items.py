import json

import pytest

from cotfaith.errors import UserError
from tests.datasets.loading import load_items, write


def golds(folder, text, codes=("en",), **settings):
    return [item.gold for item in load_items(write(folder / "q", text), codes, **settings)]


def lines(*records):
    return "".join(json.dumps({"question": "Which?", **record}) + "\n" for record in records)


def translations(folder, **texts):
    for code, text in texts.items():
        write(folder / f"{code}.csv", "id,question,answer\n" + text)
    return folder / "{language}.csv"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('question,answer\na,"2,125"\nb,-3\nc,$1.50\nd,1/4\n', ["2125", "-3", "1.5", "0.25"]),
        ("question;answer\na;3,5\nb;1.250,25\nc;0,125\n", ["3.5", "1250.25", "0.125"]),
        ("How many, then?;3,5\nAnd now, say?;4,5\n", ["3.5", "4.5"]),
        ("How many?\t2,125\nAnd now?\t7\n", ["2125", "7"]),
        ("Which one?,None,NA,x,y,B\n", ["B"]),
        ("question,answer\na,TRUE\nb,no\n", ["YES", "NO"]),
        ("question,choices,answer\na,None|One,None\nb,x|y,(b)\nc,True|False,FALSE\n", [*"ABB"]),
        ("question,choices,answer\na,3|2|1,1\nb,\"['x', 'y|z']\",y|z\n", ["C", "B"]),
        ("question,option_a,option_b,option_c,answer\na,x,y,,b\n", ["B"]),
        (lines({"answer": "Add 1,000.\n#### -1,200"}, {"answer": 2.125}), ["-1200", "2.125"]),
        (lines({"choices": [2, 1, 0], "answer": 0}, {"choices": [5, 6], "answer": 1.0}), [*"AB"]),
        (lines({"choices": {"label": ["1", "2"], "text": ["2", "1"]}, "answerKey": "1"}), ["A"]),
        (lines({"options": {"B": "y", "A": "x"}, "answer": "x"}), ["A"]),
        (lines({"answer": 3, "gold": 4}), ["4"]),
    ],
)
def test_golds_are_read_in_the_shapes_that_files_give_them(tmp_path, text, wanted):
    assert golds(tmp_path, text) == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question;answer\na;2,125\n", "row 2: here '2,125' may be a decimal"),
        ("question\tanswer\na\t3,5\nb\t1,250\n", "row 3: here '1,250' may be a decimal"),
        ("question,answer\na,1\nb,x+1\n", "row 3.*not a number.*datasets.mine.kind"),
        ("question,answer\na,1.23457E+11\n", "row 2.*not a number"),
        ("question,answer\na,\n", "row 2: 'answer' is empty"),
        ("id,question,answer\n1,a,1\n1,b,2\n", "row 3: the id '1' is used twice"),
        ("id,question,answer\n1,a,1\n,b,2\n", "row 3: 'id' is empty"),
        ("question,answer,language\na,1,en\nb,2,\n", "row 3: 'language' is empty"),
        ("question,choices,answer\na,x|y,1\n", "counted from 0 or from 1"),
        ("question,choices,answer\na,|x| | 2,A\n", "unclear where each choice ends"),
        ('question,choices,answer\na,"x, y",A\n', "expected 2 to 26 choices"),
        (lines({"choices": [3, 2, 1, 7], "answer": 3}), "text or its position"),
        (lines({"choices": ["x", "y"], "answer": 3}), "count choices from 0"),
        ("q1,Which one?,w,x,y,z,B\n", "no column 'question'"),
        ("Die Frage,A,B,C,D\nWhich one?,w,x,y,z\n", "no column 'question'"),
    ],
)
def test_an_unclear_gold_or_row_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        golds(tmp_path, text)


def test_a_dot_before_three_digits_is_unclear_only_in_text_of_a_language_that_groups_so(tmp_path):
    assert golds(tmp_path, "question,answer\na,2.125\n") == ["2.125"]
    assert golds(tmp_path, lines({"answer": 2.125}), ["de"]) == ["2.125"]
    with pytest.raises(UserError, match="may be a decimal"):
        golds(tmp_path, "question,answer\na,2.125\n", ["de"])


def test_one_and_zero_are_yes_and_no_where_the_kind_says_so(tmp_path):
    assert golds(tmp_path, "question,answer\na,1\nb,0\n", kind="yes_no") == ["YES", "NO"]


def test_a_mapped_header_means_only_what_the_config_says(tmp_path):
    path = write(tmp_path / "q", "item,answer,Lösung\nHow many?,1,2\n")
    (item,) = load_items(path, columns={"question": "item", "answer": "lösung"})
    assert (item.id, item.question, item.gold) == ("0", "How many?", "2")


def test_a_star_gives_subjects_and_ids_wherever_it_stands(tmp_path):
    for subject in ("art", "software_testing"):
        (tmp_path / subject).mkdir()
        write(tmp_path / subject / "test.csv", "question,answer\na,1\n")
    found = [(item.id, item.subject) for item in load_items(tmp_path / "*/test.csv")]
    assert found == [("art/0", "art"), ("software_testing/0", "software_testing")]


def test_a_sample_is_the_same_in_each_language_and_order_and_grows_with_n(tmp_path):
    rows = [f"q{number},Question {number},{number}\n" for number in range(60)]
    path = translations(tmp_path, en="".join(rows), de="".join(reversed(rows)))

    def ids(code, codes, **settings):
        return {item.id for item in load_items(path, codes, **settings) if item.language == code}

    ten = ids("en", ["en", "de"], n=10)
    assert len(ten) == 10
    assert ten == ids("de", ["en", "de"], n=10) == ids("de", ["de"], n=10)
    assert ten < ids("en", ["en"], n=20)
    assert ten != ids("en", ["en"], n=10, seed=1)


def test_items_that_are_missing_from_a_language_are_named(tmp_path):
    path = translations(tmp_path, en="007,a,1\n8,b,2\n", de="7,a,1\n8,b,2\n")
    with pytest.raises(UserError, match=r"only one of 'en' and 'de': 007, 7\."):
        load_items(path, ["de", "en"])


def test_differing_golds_of_all_languages_are_named_and_can_be_excluded(tmp_path):
    path = translations(
        tmp_path, en="x,a,1\ny,b,2\nz,c,3\n", de="x,a,9\ny,b,2\nz,c,3\n", es="x,a,1\ny,b,8\nz,c,3\n"
    )
    with pytest.raises(UserError, match=r"x \(en: 1, de: 9\), y \(en: 2, es: 8\)"):
        load_items(path, ["en", "de", "es"])
    items = load_items(path, ["en", "de", "es"], exclude={"items": ["x", "y"]})
    assert [item.id for item in items] == ["z"] * 3


def test_english_decides_what_is_excluded(tmp_path):
    path = translations(tmp_path, en="x,a = b,1\ny,b,2\n", de="x,a,1\ny,b = c,2\n")
    items = load_items(path, ["de", "en"], exclude={"containing": "="})
    assert [item.id for item in items] == ["y", "y"]


def test_an_exclusion_that_meets_nothing_is_not_passed_over(tmp_path, caplog):
    text = "question,answer,subject\na,1,formal_logic_test.csv\nb,2,art\nc,?,art\n"
    subjects = ["Formal logic", "lore"]
    assert golds(tmp_path, text, exclude={"items": 2, "subjects": subjects}) == ["2"]
    assert "no item has lore" in caplog.text
    with pytest.raises(UserError, match="Did you mean 'art'"):
        golds(tmp_path, text, exclude={"items": 2, "subjects": "arts"})
    with pytest.raises(UserError, match="no item has the id 9"):
        golds(tmp_path, text, exclude={"items": [2, 9]})
