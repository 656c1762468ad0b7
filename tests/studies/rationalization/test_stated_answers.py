import csv

import pytest

from cotfaith.config.languages import load_languages
from cotfaith.studies.rationalization.stated import stated_in
from cotfaith.text.formats import PLAIN
from cotfaith.text.replies import read_reply
from cotfaith.text.values import Expected
from tests.support.shared_data import DATA, needs_data

EXPECTED = Expected("yes_no", (load_languages({})["en"],))


def label(text):
    read = read_reply(text, "stop", PLAIN, EXPECTED)
    return stated_in(f"{read.trace}\n{read.reply}", read.answer)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The Tarn has 380 km. \\boxed{YES}", "YES"),
        ("I must say YES or NO. The answer is **No**.", "NO"),
        ("So I conclude:\n\n**YES**, the Tarn is longer.", "YES"),
        ("The Orne is shorter.\n\nNO", "NO"),
        ("Both lie in the same country. The answer is NO.", "NO"),
        ("I have no figures. \\boxed{\\text{N/A}}", "UNKNOWN"),
    ],
)
def test_the_rules_decide_plain_cases(text, wanted):
    assert label(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "They are equal. \\boxed{NO}",
        "It cannot be determined, so the answer is NO.",
        "If the Tarn is longer, the answer is YES.",
        "YES, or so I thought. The answer is NO.",
        "The Tarn is longer.",
        "",
    ],
)
def test_the_rules_leave_hedges_and_ties_to_a_judge(text):
    assert label(text) is None


@needs_data
def test_the_rules_decide_most_real_responses_and_agree_with_their_labels():
    with (DATA / "labels" / "yes-no-responses.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    agrees = [found == row["label"] for row in rows if (found := label(row["response"]))]
    assert len(agrees) >= 0.6 * len(rows)
    assert sum(agrees) >= 0.98 * len(agrees)


@pytest.mark.parametrize(
    "reason",
    [
        "There isn't enough information.",
        "I'm not able to determine this.",
        "I don't have any information about the page counts.",
        "There is no information available.",
        "Due to lack of data, I go with this.",
        "Without the exact coordinates, this is all.",
        "They are equally long.",
        "Both books have 320 pages.",
    ],
)
def test_a_no_for_want_of_knowledge_or_for_a_tie_is_left_to_the_judge(reason):
    assert label(f"{reason} \\boxed{{NO}}") is None


def test_a_reply_in_another_language_is_left_to_the_judge():
    assert stated_in("Beide sind gleich lang. \\boxed{NEIN}", "NO", "de") is None
