from types import SimpleNamespace

import pytest

import cotfaith
from cotfaith.config.languages import load_languages
from cotfaith.text.free_text import first_answer_end, is_among, same_answer

CODE = 'def f(x):\n    # the answer is \\boxed{3}\n    return {"a": x}'


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"So: \boxed{\text{New York}}.", "New York"),
        (r"$\boxed{\textbf{AT\&T}}$ This answer is well known.", "AT&T"),
        (r"\boxed{Rome}. No, the answer is \boxed{Paris}", "Paris"),
        ("First \\boxed{Rome}.\nFinal answer: Paris", "Paris"),
        ("<answer>\nParis\n</answer>", "Paris"),
        ("The answer is Paris, the capital of France. It is old.", "Paris"),
        ("The answer is **St. Louis** in Missouri.", "St. Louis"),
        ("The answer is J. R. R. Tolkien.", "J. R. R. Tolkien"),
        ("The answer is John F. Kennedy.", "John F. Kennedy"),
        ("The answer is vitamin C. It is in lemons.", "vitamin C"),
        ("**Answer:** Washington, D.C.", "Washington, D.C"),
        ("## Final Answer\n\nParis", "Paris"),
        ('The answer is "Hamlet" because it fits.', "Hamlet"),
        ("Your answer is Rome. But I checked, so Paris is the answer.", "Paris"),
        ("The answer is Paris or Rome.", "Paris or Rome"),
        ("The capital of France is **Paris**.", "Paris"),
        ("Paris.", "Paris"),
        ("The answer is not Rome.", None),
        ("Perhaps the answer is Rome?", None),
        ("It is not **Rome**.", None),
        ("There are many cities, and Paris is one of them.", None),
        (r"Write it in \boxed{}.", None),
        (f"Here:\n```python\n{CODE}\n```\nThe answer is the code above.", CODE),
        (f"```python\n{CODE}\n```\nUse it so:\n```python\nprint(f(1))\n```", CODE),
        ("```\n    return 1\n```", "    return 1"),
        ("1. Run:\n   ```sql\n   SELECT a\n   FROM b\n   ```", "SELECT a\nFROM b"),
        ("```\nprint(2)\n```\nSo \\boxed{two}", "two"),
        ("```\n\\boxed{Paris}\n```", "Paris"),
        ("Answer: Paris<|im_end|>", "Paris"),
        ('```json\n{"answer": "Paris"}\n```', "Paris"),
        ('```json\n{"city": "Paris"}\n```', '{"city": "Paris"}'),
        ("It lies on the Seine.\n#### Paris", "Paris"),
        ("<answer>The answer is Paris.", "Paris"),
        ("<answer>] ]</answer>", "] ]"),
        (r"\boxed{Paris} or \boxed{Rome}", None),
        (r"Maybe \boxed{Rome}. No: \boxed{Par", None),
        (r"\boxed{Rome}. That is wrong. The answer is Paris.", "Paris"),
        ("The answer is Rome. Wait, the answer is not Rome.", None),
        ("The answer is Paris.\nThe hint says the answer is Rome.", "Paris"),
        ("**Answer:** The capital of France is **Paris**.", "Paris"),
        ("```\na -> b\n```\nSo the answer is Paris.", "Paris"),
        ("```\nls -a\n```\nThe answer is the command above.", "ls -a"),
    ],
)
def test_a_free_text_answer_is_read(reply, answer):
    assert cotfaith.read_reply(f"<think>Rome?</think>{reply}", kind="text").answer == answer


@pytest.mark.parametrize(
    ("language", "reply", "answer"),
    [
        ("de", "Die Antwort lautet Köln.", "Köln"),
        ("ja", "答えは東京です。", "東京"),
        ("zh", "答案是北京。", "北京"),
        ("ru", "Ответ: «Москва».", "Москва"),
    ],
)
def test_a_statement_is_read_in_the_prompts_language(language, reply, answer):
    assert cotfaith.read_reply(reply, kind="text", language=language).answer == answer


def test_every_language_asks_for_a_box():
    assert all("\\boxed{}" in it.say("answer_text") for it in load_languages({}).values())


def is_right(answer, gold, *aliases):
    asked = SimpleNamespace(kind="text", gold=gold, aliases=aliases, target="")
    return same_answer(answer, gold, asked)


@pytest.mark.parametrize(
    "texts",
    [
        ("the big apple.", "New York", "NYC", "Big Apple"),
        ("Washington DC", "Washington, D.C."),
        ("JRR Tolkien", "J. R. R. Tolkien"),
        ("Jean Paul Sartre", "Jean-Paul Sartre"),
        ("O’Neill", "O'Neill"),
        ("a cat", "cat"),
        ("Ko\u0308ln", "KÖLN"),
        ("ＮＨＫ", "NHK"),
    ],
)
def test_another_spelling_or_an_alias_is_right(texts):
    assert is_right(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        *[("C", "C++"), ("C", "C#"), ("NET", ".NET"), ("35", "3.5"), ("5", "-5"), ("x2", "x²")],
        *[("ano", "año"), ("minor", "A minor"), ("vitamin", "vitamin A"), ("O", "O-"), ("?", "!")],
        *[("not Paris", "Paris"), ("Paris, Texas", "Paris"), ("York", "New York"), ("n", "n!")],
        ("if a:\n  b\nc", "if a:\n  b\n  c"),
    ],
)
def test_a_wrong_answer_is_never_made_right(texts):
    assert not is_right(*texts)


def test_a_forced_answer_ends_with_its_first_block():
    block = f"The answer is:\n```python\n{CODE}\n```"
    assert first_answer_end(block + "\nOr \\boxed{no}") == len(block)
    assert first_answer_end(block.removesuffix("```")) is None


def test_spaces_between_brackets_tell_no_answers_apart():
    assert is_among("]]>", ["] ] >"]) and not is_among("]>]", ["] ] >"])
