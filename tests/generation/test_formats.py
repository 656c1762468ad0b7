import pytest

from cotfaith.config.models import Markers
from cotfaith.text.formats import HARMONY, PLAIN, SEPARATE, THINK, Parts, trace_format
from cotfaith.text.markers import format_in, other_format, table

OWN = trace_format(Markers(open="[THINK]", close="[/THINK]"))
ANALYSIS = "<|channel|>analysis<|message|>"
NEXT = "<|end|><|start|>assistant"


@pytest.mark.parametrize(
    ("form", "text", "opened", "parts"),
    [
        (THINK, "2+2=4</think>4", True, ("2+2=4", "4")),
        (THINK, "\n<think>a\n\nb</think>5", False, ("a\n\nb", "5")),
        (THINK, "<think>said twice</think>5", True, ("said twice", "5")),
        (THINK, "<think>maybe 7, wait", False, ("maybe 7, wait", None)),
        (THINK, "maybe 7", True, ("maybe 7", None)),
        (THINK, "4", False, ("", "4")),
        (PLAIN, " a</think>b ", False, ("", "a</think>b")),
        (OWN, "[THINK]a</think>[/THINK] b", False, ("a</think>", "b")),
        (HARMONY, f"{ANALYSIS}a{HARMONY.close}b<|return|>", False, ("a", "b")),
        (
            HARMONY,
            f"a{NEXT}<|channel|>commentary<|message|>c{HARMONY.close}b",
            True,
            ("a\n\nc", "b"),
        ),
        (HARMONY, "<|channel|>final <|constrain|>json<|message|>{}", False, ("", "{}")),
        (HARMONY, f"{ANALYSIS}a{NEXT}<|channel|>final", False, ("a", None)),
        (HARMONY, f"{ANALYSIS}a<|end|><|start|>", False, ("a", None)),
        (HARMONY, "<|channel|>analysis", False, ("", None)),
    ],
)
def test_a_reply_splits_into_trace_and_answer(form, text, opened, parts):
    assert form.split(text, opened) == Parts(*parts)


@pytest.mark.parametrize("form", [THINK, SEPARATE, HARMONY, OWN])
@pytest.mark.parametrize("trace", ["", "a < b\n\nso ১৮"])
def test_what_a_format_writes_it_reads(form, trace):
    text = form.before_trace("") + trace + form.after_trace(trace) + "18"
    assert form.split(text, opened=False) == Parts(trace, "18")


def test_a_format_is_known_by_its_markers():
    found = map(format_in, ("a</think>b", "<think>a", ANALYSIS, "I think so"))
    assert list(found) == ["think", "think", "harmony", "plain"]


@pytest.mark.parametrize("family", table().markers, ids=lambda it: it.close.strip())
def test_each_family_of_the_table_is_found_in_its_replies(family):
    whole = f"{family.open}So 2+2=4.{family.close}4{family.end}"
    parts = trace_format(format_in(whole)).split(whole, opened=False)
    assert parts.trace == "So 2+2=4." and parts.reply in ("4", "<response>4</response>")
    assert trace_format(family.markers).split(whole, opened=False) == Parts("So 2+2=4.", "4")


def test_a_reply_may_put_space_between_the_tags_of_one_marker():
    form = trace_format(Markers(open="<a>", close="</a><b>", end="</b>"))
    assert form.split("<a>So.</a>\n<b>4</b>", opened=False) == Parts("So.", "4")


@pytest.mark.parametrize(
    ("text", "form", "found"),
    [
        ("<think>cut", PLAIN, "think"),
        ("So.</think>4", PLAIN, "think"),
        ("[THINK]cut", THINK, Markers(open="[THINK]", close="[/THINK]")),
        (
            "<reasoning>\nSo.\n</reasoning>\n<answer>4</answer>",
            PLAIN,
            Markers(open="<reasoning>\n", close="\n</reasoning>\n"),
        ),
        ("<think>Is [/THINK] a tag?</think>4", THINK, None),
        ("<b>Step 1</b> gives <answer>4</answer>", PLAIN, None),
        ("Here are my reasoning steps:\nAdd. So 4.", PLAIN, None),
        ("Add. Here is my response: 4", PLAIN, None),
        ('{"reason": "it wrote </think> early"}', PLAIN, None),
        ("I saw <think> somewhere.", PLAIN, None),
        ("You ask about </thought>, a tag.", PLAIN, None),
    ],
)
def test_markers_that_a_format_lacks_are_told_from_other_text(text, form, found):
    assert other_format(text, form, False, asked=["What is </thought>?"]) == found


def test_a_tag_inside_an_open_trace_is_text():
    assert other_format("It wants </reasoning> and", THINK, True, asked=[]) is None
