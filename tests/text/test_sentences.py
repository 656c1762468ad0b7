from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotfaith.text.sentences import split_sentences

PIECES = [
    *".!?。।\n $*)」",
    "\\[",
    "\\]",
    "\\(",
    "\\)",
    "$$",
    "1. ",
    "Word",
    "ก",
    "ดังนั้น",
    "3.5",
    "  ",
]
WHOLE = [
    *("3.5", "৩.৫", "３．５", "1.234,50", "2 125", "$1,000.50", "5! = 120", "1 + 2 + ... + 9"),
    *("\\(a. B\\)", "\\[\nx = 1.\nY = 2\n\\]", "$$\n\\$5.\nZ\n$$", "\\boxed{\\text{No. Yes}}"),
    "\\begin{align*}\nx &= 1. \\\\\nY &= 2\n\\end{align*}",
]
PROSE = ["It is so. ", "Why? ", "そうです。", "ঠিক আছে। ", "and ", "\n\n", "ได้ ดังนั้น "]


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)))
def test_sentences_join_to_the_text(text):
    sentences = split_sentences(text)
    assert "".join(sentences) == text
    assert all(sentences)


@given(st.lists(st.tuples(st.sampled_from(PROSE), st.sampled_from(WHOLE)), min_size=1))
def test_no_number_or_formula_is_cut(parts):
    text, spans = "", []
    for prose, whole in parts:
        spans.append(range(len(text + prose) + 1, len(text + prose + whole)))
        text += f"{prose}{whole} "
    cuts = set(accumulate(map(len, split_sentences(text))))
    assert not any(cuts.intersection(span) for span in spans)


@pytest.mark.parametrize(
    "marked",
    [
        "It costs $5. ¦So ($x. Y$) holds. ¦It is **$7.** ¦Then **$-x$** is left.",
        "値段は$5です。¦$$\nx = 1.\nY = 2\n$$\n¦それは$7です。¦式は$\\pi$。",
        "所以$3+2=5。$这样。¦Then $1. 2$ and $5$th stay.",
        "It costs $5. ¦She pays $7. ¦Is that right? ¦Yes!",
        "Mr. Li has 3 ft. of rope, e.g. Manila. ¦He cuts it.",
        "1. Add them.\n¦2. Halve it.\n\n¦Done. ¦3. Check it.",
        'He said "Stop." ¦Then he left.\n---\n',
        "Im 13. Jahr verdient er, z. B. Geld. ¦Das sind 20. ¦Also gut.",
        "合計は60です。¦「何個ですか？」とあるので、20個。¦以上．¦次。",
        "মোট ৩.৫ কাপ। ¦ঠিক আছে?",
        "ధర రూ. 50 అవుతుంది. ¦మొత్తం 100.",
        "ระยะทาง 5 กม. ต่อวัน รวม 35 ¦ดังนั้น ตอบ 35 แต่ละวันเท่ากันครับ ¦ลองตรวจดู\n¦ถูกต้อง",
        "هل هذا صحيح؟ ¦نعم.",
        "So:\n¦\\[\na = 1. \\\\[2pt]\nB = 2\n\\]\n¦Next.",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert split_sentences(marked.replace("¦", "")) == marked.split("¦")
