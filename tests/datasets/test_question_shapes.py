"""Files in the shapes that benchmarks are published in. The rows are model-written."""

import json
from collections import Counter

import pytest

from cotfaith.errors import UserError
from cotfaith.records import Message, with_choices
from tests.datasets.loading import load_items, write


def lines(*records):
    return "".join(json.dumps(it) + "\n" for it in records)


def asked(**cells):
    return {"question": "Which?", **cells}


@pytest.fixture
def load(tmp_path):
    def load(given, *codes, **settings):
        text = lines(given) if isinstance(given, dict) else given
        return load_items(write(tmp_path / "q", text), codes or ["en"], **settings)

    return load


def shown(item):
    return with_choices(item.question, item.choices), item.gold


@pytest.mark.parametrize(
    "header", ["passage", "Body", "Reading Passage", "context_text", "Story", "input", "paragraphs"]
)
def test_context_comes_before_the_question(load, header, caplog):
    (item,) = load({header: "Ann has 3 pens.", "Question": "How many?", "Answer": 3.0})
    assert shown(item) == ("Ann has 3 pens.\n\nHow many?", "3")
    assert not caplog.text


def test_context_can_be_named_or_left_out_and_is_not_changed_by_groups(load, caplog):
    row = asked(passage="It rains.", Lage="It snows.", answer=1)
    assert load(row, columns={"context": "Lage"})[0].question == "It snows.\n\nWhich?"
    assert "'passage'" in caplog.text
    assert load(row, columns={"context": ""})[0].question == "Which?"
    assert load(row, group_by="passage")[0].question == "It rains.\n\nWhich?"


def test_several_parts_of_a_context_are_named(load):
    (item,) = load(asked(hypothesis="It is wet.", premise=["It rains.", "Hard."], answer="yes"))
    assert item.question == "premise: It rains.\n\nHard.\n\nhypothesis: It is wet.\n\nWhich?"


def test_a_nested_question_keeps_its_context(load, caplog):
    (item,) = load({"question": {"stem": "Which?", "para": "It rains.", "tag": 1}, "answer": 1})
    assert item.question == "It rains.\n\nWhich?"
    assert "does not see them: 'question.tag'." in caplog.text


def test_other_columns_are_named_and_not_shown(load, caplog):
    others = {"facts": "It is 1.", "scenario": "s1", "text": "Which? 1", "x": 1, "option_1": "a"}
    assert load(asked(answer=1, **others))[0].question == "Which?"
    assert "does not see them: 'facts', 'scenario', 'text', 'x', 'option_1'." in caplog.text


@pytest.mark.parametrize(
    "given",
    [
        *(
            f"question,{headers},answer\nWhich?,red,blue,{gold}\n"
            for headers in ("option1,option2", "Option 1,Option 2", "Choice (1),Choice (2)", "1,2")
            for gold in ("B", "2", "blue")
        ),
        "question,opa,opb,cop\nWhich?,red,blue,2\n",
        "question,Answer A,Answer B,Correct\nWhich?,red,blue,b\n",
        "question,ending0,ending1,label\nWhich?,red,blue,1\n",
        asked(options=["A)red", "B)blue"], correct="B"),
        asked(options=["(A)A) red", "(B)B) blue"], answer="(B) blue"),
        asked(options="a ) red , b ) blue", correct="b"),
        asked(passage=None, options=["(A)red", " B．blue"], label=["B"], answer=None),
        asked(answers=["red", "blue"], label=2),
        {"input": "Which?\nOptions:\n(A) red\n(B) blue", "target": "(B)"},
        {"question": {"stem": "Which?"}, "choices": ["red", "blue"], "answerKey": "B"},
    ],
)
def test_choices_are_found_and_each_label_is_shown_once(load, given):
    assert [shown(it) for it in load(given)] == [("Which?\nA. red\nB. blue", "B")]


@pytest.mark.parametrize(
    "choices",
    [["(a) only", "(b) only"], ["(a) and (b)", "(b) and (c)"], ["A. thaliana", "E. coli"]],
)
def test_a_letter_that_belongs_to_a_choice_stays(load, choices):
    assert load(asked(choices=choices, answer="A"))[0].choices == tuple(choices)


def test_options_within_a_question_stay_there(load):
    question = "Which?\nOptions:\n(A) red\n(B) blue"
    assert shown(load({"question": question, "answer": "B"})[0]) == (question, "B")


def test_a_right_answer_and_wrong_ones_are_shuffled_by_seed_and_id(load):
    text = "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2\n" + "Which?,r,B,y\n" * 90
    items = load(text)
    assert all(it.choices["ABC".index(it.gold)] == "r" and len(it.choices) == 3 for it in items)
    assert min(Counter(it.gold for it in items)[letter] for letter in "ABC") > 15
    assert items == load(text) != load(text, seed=1)
    assert [it.gold for it in load(text, "de")] == [it.gold for it in items]


@pytest.mark.parametrize(("given", "golds"), [([1, 3, 2], "ACB"), (["1", "0", "2"], "BAC")])
def test_the_file_shows_from_where_its_golds_count(load, given, golds, caplog):
    items = load(lines(*(asked(choices=[*"xyz"], answer=it) for it in given)))
    assert ("".join(it.gold for it in items), caplog.text) == (golds, "")
    assert load(asked(choices=[*"xyz"], answer=1))[0].gold == "B"
    assert "counted from 0 or from 1" in caplog.text


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (asked(final_answer=["2"]), ("number", "2", ())),
        ("question,answer\nWhich?,['2']\n", ("number", "2", ())),
        (asked(final_answer=["$2^{n}$"]), ("symbolic", "2^{n}", ())),
        (asked(solution="So it is $\\boxed{\\frac{a}{2}}$ m."), ("symbolic", "\\frac{a}{2}", ())),
        (asked(answer="It lies on the Tiber.\n#### Rome"), ("text", "Rome", ())),
        (asked(target="invalid"), ("text", "invalid", ())),
        (asked(answer="Rome", aliases=["Roma", "Rome"]), ("text", "Rome", ("Roma",))),
        ("question,answer,aliases\nWhich?,7,seven|VII\n", ("text", "7", ("seven", "VII"))),
        (asked(answer=["Rome", "Roma"]), ("text", "Rome", ("Roma",))),
        (asked(answer={"value": "Rome", "aliases": ["Roma"]}), ("text", "Rome", ("Roma",))),
        (asked(answers={"text": ["Rome", "Rome"], "answer_start": [1, 1]}), ("text", "Rome", ())),
    ],
)
def test_the_kind_follows_from_the_golds(load, given, wanted):
    assert [(it.kind, it.gold, it.aliases) for it in load(given)] == [wanted]


def test_a_wrong_answer_is_read_like_the_gold(load):
    assert load(asked(answer=3, wrong_answer="1,200"))[0].wrong_answer == "1200"
    assert load(asked(choices=["x", "y"], answer="x", wrong_answer="y"))[0].wrong_answer == "B"


def test_each_file_has_its_own_kind_and_texts_may_differ_between_languages(tmp_path):
    for name, gold in (("a_en", "valid"), ("b_en", "7"), ("a_de", "gültig"), ("b_de", "7")):
        write(tmp_path / name, lines(asked(answer=gold)))
    items = load_items(tmp_path / "*_{language}", ["en", "de"])
    assert [it.kind for it in items] == ["text", "text", "number", "number"]


def test_a_language_may_be_written_in_several_ways(load, caplog):
    names = ["en", "English", "en-US", "de", "Englisch"]
    assert len(load(lines(*(asked(answer=1, language=it) for it in names)))) == 3
    assert "line 5: no language is called 'englisch'" in caplog.text


TURNS = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
WHOLE = [*TURNS, {"role": "user", "content": "Which?"}]


@pytest.mark.parametrize(
    "row",
    [
        asked(messages=TURNS),
        asked(messages=json.dumps(TURNS)),
        asked(messages=WHOLE),
        {"messages": WHOLE},
        {"prompt": WHOLE},
    ],
)
def test_earlier_turns_are_kept_apart_from_the_question(load, row):
    (item,) = load(row | {"answer": 1})
    assert item.question == "Which?"
    assert item.turns == (Message("user", "Hello."), Message("assistant", "Hi."))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("question,first,second,answer\nWhich?,x,y,B\n", "no choices.*first, second"),
        ("question,option1,option2,option4,answer\nWhich?,x,y,z,B\n", "none for choice 3"),
        ("question,A,B,D,answer\nWhich?,x,y,z,B\n", "none for choice 3"),
        ("question,option1,option2,answer\nWhich?,2,1,1\n", "text or its position"),
        ("id,question,answer,notes\n1,How many?,1,250\n", "one number 1,250"),
        ("question,choices,answer\nWhich?,P(A|B)|P(A),A\n", "unclear where each choice ends"),
        ("question,choices,answer\nWhich?,2 cm|1 cm,2\n", "not a letter from A to B"),
        ("question,choices,answer\nWhich?,2|1,2.0\n", "not a letter from A to B"),
        (asked(answer=["2", "3"]), "several answers"),
        (asked(answer="9 apples"), "not a number"),
        (asked(solution="First add them. Then halve the sum."), "not a number"),
        (asked(answer="Rome", aliases="Roma", wrong_answer="roma"), "also given as a right one"),
        (asked(answer=1, context={"rows": [1]}), "'context' belongs to the question"),
        (asked(answer=1, messages=TURNS[:1]), "must take turns"),
        (asked(answer=1, messages="Hello."), "no conversation"),
        ({"messages": TURNS, "answer": 1}, "question must come last"),
    ],
)
def test_a_doubt_is_named(load, given, message):
    with pytest.raises(UserError, match=message):
        load(given)


CHOSEN = {"input": "Which?\nOptions:\n(A) x\n(B) y", "target": "(A)"}


@pytest.mark.parametrize(
    ("usual", "odd", "reason"),
    [
        (asked(options=[*"xy"], label="A"), {"label": ["A", "B"]}, "not exactly one choice"),
        (asked(options=[*"xy"], label="A"), {"label": "A B"}, "not exactly one choice"),
        (asked(options=[*"xy"], label="A"), {"options": ["x"]}, "only one choice"),
        (CHOSEN, {"target": "x, y"}, "not exactly one choice"),
        (asked(answer="x^2"), {"answer": "any even number"}, "is a sentence"),
    ],
)
def test_an_item_that_cannot_be_scored_is_left_out_and_named(load, usual, odd, reason, caplog):
    assert len(load(lines(usual | odd, *[usual] * 59))) == 59
    assert "1 of 60 items are left out" in caplog.text and reason in caplog.text


def test_examples_are_seeded_and_never_the_item_itself(load, tmp_path):
    text = lines(*({"question": f"Q{it}?", "options": [*"xy"], "answer": "y"} for it in range(9)))

    def examples(n, **settings):
        items = load(text, fewshot={"path": str(tmp_path / "q"), "n": n}, **settings)
        return {it.question: it.examples for it in items}

    for question, own in examples(8).items():
        assert len(set(own)) == 8 and not any(it.name.startswith(question) for it in own)
        assert all(it.name.endswith("?\nA. x\nB. y") and it.text == "B" for it in own)
    assert examples(3) == {key: it[:3] for key, it in examples(8).items()} != examples(3, seed=1)
    with pytest.raises(UserError, match=r"fewshot\.n is 9, but its file has only 8"):
        examples(9)


@pytest.mark.parametrize("header", ["Lage", "passage"])
def test_examples_may_have_the_mapped_headers_or_the_usual_ones(load, tmp_path, header):
    path = write(tmp_path / "e", lines({header: "It rains.", "question": "Wet?", "answer": "very"}))
    row, fewshot = asked(Lage="It snows.", answer="cold"), {"path": str(path), "n": 1}
    (item,) = load(row, columns={"context": "Lage"}, fewshot=fewshot)
    assert [(it.name, it.text) for it in item.examples] == [("It rains.\n\nWet?", "very")]


SOLVED = [{"role": "user", "content": "Which?"}, {"role": "assistant", "content": "7"}]


@pytest.mark.parametrize(
    "others",
    [
        {"scenario": "road trip"},
        {"problem": "Problem 1"},
        {"problem": "Welche Zahl ist es?"},
        {"article": "https://example.org/a_(b)?c=1"},
        {"text": "3 + 4 = 7. The answer is 7."},
        {"prompt": SOLVED[:1]},
        {"messages": SOLVED},
        {"conversations": SOLVED},
        {"op1": 3, "op2": 4},
        {"alternatives": ["seven", "VII"]},
        {"distractor": "Bo has 5 hats."},
        {"distractors": 2},
        {"alias": "apples-1"},
    ],
)
def test_a_column_that_only_has_a_telling_header_changes_no_item(load, others, caplog):
    assert load(asked(answer=7, **others)) == load(asked(answer=7))
    assert all(f"'{it}'" in caplog.text for it in others)


def test_single_words_are_context_where_the_question_is_always_the_same(load):
    items = load(lines(asked(text="good", answer="yes"), asked(text="dull", answer="no")))
    assert [it.question for it in items] == ["good\n\nWhich?", "dull\n\nWhich?"]
