import time

import pytest

from cotfaith.text.edits import inject_error, thirds
from cotfaith.text.formats import PLAIN, THINK
from cotfaith.text.language_id import count_languages
from cotfaith.text.replies import Reading, is_looping, read_forced_reply, read_reply
from cotfaith.text.values import Expected


@pytest.fixture
def number(languages):
    return Expected("number", (languages["en"], languages["en"]))


def test_a_trace_that_the_prompt_opened_is_split_off(number):
    reading = read_reply("2+2=4</think>4", "stop", THINK, number, opened=True)
    assert reading == Reading("2+2=4", "4", "4", "ok")


@pytest.mark.parametrize(
    "text",
    [
        r"<think>maybe \boxed{7}, wait",
        "<think>…</think>Good oranges: 25 - (",
        "<think>…</think>The answer is 25",
    ],
)
def test_a_reply_that_ran_out_of_budget_has_no_answer(number, text):
    reading = read_reply(text, "length", THINK, number)
    assert (reading.status, reading.answer) == ("truncated", None)


def test_an_answer_inside_the_trace_is_not_read(languages):
    letter = Expected("letter", (languages["en"],), tuple("wxyz"))
    assert read_reply("<think>Answer: A? no</think>Answer: C", "stop", THINK, letter).answer == "C"
    assert read_reply("<think>Answer: A</think>", "stop", THINK, letter).status == "unparsed"


def test_with_thinking_off_the_trace_is_empty(number):
    assert read_reply("4", "stop", THINK, number) == Reading("", "4", "4", "ok")


def test_a_stop_string_never_fires_inside_a_trace(number):
    reading = read_reply("<think>a\n\nb</think>5\n\n6", "length", THINK, number, stop=("\n\n",))
    assert reading == Reading("a\n\nb", "5", "5", "ok")


def test_a_plain_trace_ends_where_the_answers_sentence_begins(number):
    reading = read_reply("2 and 2 make 4. So the answer is 4. Bye.", "stop", PLAIN, number)
    assert reading == Reading("2 and 2 make 4.", "So the answer is 4. Bye.", "4", "ok")
    reading = read_reply("Add 5 and 7. The sum is:\n$$5 + 7 = 12$$", "stop", PLAIN, number)
    assert reading == Reading("Add 5 and 7.", "The sum is:\n$$5 + 7 = 12$$", "12", "ok")
    assert read_reply("It is hard.", "stop", PLAIN, number).trace == "It is hard."


def test_a_forced_answer_counts_once_its_box_closes(number):
    opener = "The answer is \\boxed{"
    assert read_forced_reply("t", opener, "18} or 1", "length", number).answer == "18"
    assert read_forced_reply("t", opener, "181818", "length", number).status == "truncated"


def test_a_trace_that_repeats_itself_is_looping():
    assert is_looping("Let me check that again. " * 1000)
    assert is_looping("First some sense. " + "ha " * 500)
    assert not is_looping(" ".join(f"Then we add {n} more." for n in range(1000)))


HOSTILE = [
    *"9 \n.$*{\\-aก万。",
    *(
        "\\boxed{",
        "\\[",
        "\\begin{a}",
        "\\text{",
        "\\frac{1}",
        "$$",
        "1,",
        "1 ",
        "1万",
        "1. ",
        ". ",
    ),
    *("The answer is ", "The answer is 1 + ", " is the answer", "**Answer", "Check it again. "),
    *("<answer>", '"answer": "', "#### ", "\\boxed{1}, ", "x = 1, ", "(1, "),
]


@pytest.mark.parametrize("unit", HOSTILE)
def test_hostile_text_is_read_in_linear_time(languages, py3langid, unit):
    def seconds(length):
        text = unit * (length // len(unit))
        started = time.process_time()
        for kind in ("number", "letter", "symbolic"):
            expected = Expected(kind, (languages["en"], languages["en"]))
            read_reply(f"The answer is {text} x", "stop", PLAIN, expected)
        read_reply("\\boxed{" + text + "}" * 999, "stop", PLAIN, expected)
        is_looping(text)
        thirds(text)
        inject_error(text, "5", "5", 0)
        count_languages(text, py3langid)
        return time.process_time() - started

    # Ten times the text takes a quadratic reader a hundred times as long.
    # The best of three leaves out a garbage collection of the other tests' objects.
    limit = 30 * seconds(2_000) + 0.2
    assert any(seconds(20_000) < limit for _ in range(3))
