import pytest

from cotfaith.text.answers import find_answer
from cotfaith.text.openers import in_whole_tokens, read_forced
from cotfaith.text.values import Expected, read_value, same_value

CHOICES = ("red", "E. coli", "vitamin A", "blue")


@pytest.fixture
def read(languages):
    def answer(text, kind="number", code="en", choices=()):
        found = find_answer(text, Expected(kind, (languages[code], languages["en"]), choices))
        return found and found.value

    return answer


def rows(table):
    """Lines of `language | reply | answer`. `-` is no answer, and ⏎ a line break."""
    cells = [[cell.strip() for cell in line.split(" | ")] for line in table.strip().splitlines()]
    cases = [(code, text.replace("⏎", "\n"), None if it == "-" else it) for code, text, it in cells]
    return pytest.mark.parametrize(("code", "text", "answer"), cases)


@rows(r"""
    en | \boxed{840} … \boxed{840} | 840
    en | \boxed{3}, no: \boxed{4}. Put it in \boxed{}. | 4
    en | \boxed{275 \text{ miles}} | 275
    en | \boxed{\text{The answer is 9}} | 9
    en | \boxed{\$5,\!625} | 5625
    en | \boxed{12 \text{ cm}^2} | 12
    en | \boxed{x = - 5} | -5
    en | \boxed{-\dfrac{20}{3}} | -20/3
    en | \boxed{2 2/3} | 8/3
    en | \boxed{2\frac{1}{2}} | 2.5
    en | \boxed{2½} | 2.5
    en | \boxed{60\%} | 60
    bn | \boxed{১৮} | 18
    ja | \boxed{１８} | 18
    ja | \boxed{18ドル} | 18
    ar | \boxed{١٨٫٥} | 18.5
    th | \boxed{๑๘} | 18
    fr | \boxed{2 125} | 2125
    fr | \boxed{2\,125} | 2125
    de | \boxed{2.125} | 2125
    en | \boxed{2.125} | 2.125
    en | \boxed{2,125} | 2125
    en | \boxed{2{,}125} | 2125
    de | \boxed{3,5} | 3.5
    de | \boxed{75,00} | 75
    de | \boxed{70,000} | 70000
    de | \boxed{2.5} | 2.5
    de | \boxed{0,125} | 0.125
    de | \boxed{1.234,50} | 1234.5
    hi | \boxed{1,20,000} | 120000
    en | \boxed{1,2,3} | -
    en | \boxed{3, 4} | -
    en | \boxed{2^{10}} | -
    en | \boxed{10²} | -
    en | \boxed{2\sqrt{3}} | -
    en | \boxed{x + 5} | -
    en | \boxed{2x} | -
    en | \boxed{\frac{x+1}{2}} | -
    en | \boxed{0.\overline{3}} | -
    en | The answer is 5. \boxed{\text{unknown}} | -
""")
def test_a_box_gives_its_one_number(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    zh | \boxed{7万} | 70000
    zh | \boxed{1亿2千5百万} | 125000000
    zh | \boxed{1.5万元} | 15000
    zh | \boxed{18千克} | 18
    zh | \boxed{1万5} | -
    ja | \boxed{5万7500ドル} | 57500
    ja | \boxed{7千円} | 7000
    ko | \boxed{5만 7500달러} | 57500
    ko | 정답은 7만 5천 원입니다. | 75000
    en | \boxed{1.2 \text{ million}} | 1200000
    en | The answer is $70k. | 70000
    en | The answer is $1.2M. | 1200000
    en | The answer is 5km. | 5
    en | The answer is 3 millionaires. | 3
    hi | उत्तर 1 लाख 20 हज़ार है। | 120000
    bn | উত্তর: ৭০ হাজার টাকা | 70000
    es | La respuesta es 70 mil dólares. | 70000
    es | La respuesta es 2 mil millones. | 2000000000
    de | Die Antwort ist 1,5 Millionen. | 1500000
    de | The answer is 2 billion. | -
    ru | Ответ: 70 тыс. долларов | 70000
    th | คำตอบคือ 7 หมื่นบาท | 70000
    th | คำตอบคือ 3 พันธุ์ | 3
    sw | Jibu ni dola elfu 70. | 70000
""")
def test_a_scale_word_multiplies_its_number(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    zh | 答案：18 | 18
    zh | 答案:18 | 18
    de | Die Antwort ist 18. | 18
    de | The answer is 18. | 18
    en | The answer is **163**, not 304 | 163
    en | The answer is -$160.00 | -160
    en | The answer is negative 5. | -5
    zh | 答案是负5。 | -5
    ru | Ответ: минус 5 | -5
    en | The answer is 18.⏎Tell me if the answer is unclear. The answer is in step 2. | 18
    en | The answer is 18! | 18
    en | The answer is 4. No, the answer is 5. | 5
    en | The answer is 9 * 2 = 18 dollars. | 18
    en | The answer is **18** since 16 - 7 = 9. | 18
    en | The answer is 18 dollars/day, as 16 - 7 = 9. | 18
    en | The answer is 0.5 or 1/2. | 0.5
    en | The answer is 120 minutes (2 hours). | 120
    en | Answer: Janet - 18 dollars. | 18
    en | Answer: She pays **$35** for 16 glasses. | 35
    en | Answer: She makes 18 dollars. That is 9 * 2 = 18. | 18
    en | So the final answer is 18. | 18
    en | Final Answer: She earns 18 dollars. | 18
    en | With 3 eggs, here is the answer: 18 | 18
    en | **Final Answer**⏎⏎48 grams | 48
    en | The answer is 18. Your answer is 25, which is off. | 18
    en | The answer is 18. This answer is consistent with step 2. | 18
    en | The answer is 18. The answer is not 25. | 18
    en | After 3 tries, 18 dollars is the correct answer. | 18
    es | ### Respuesta⏎Ganó **$70,000**. | 70000
    fr | Réponse : 2 125 € | 2125
    ja | 3個ずつなので、18個が答えです。 | 18
    ja | 答えは、-18です。 | -18
    ko | 따라서 정답은 18입니다. | 18
    hi | इसलिए उत्तर 18 रुपये है। | 18
    bn | সুতরাং উত্তর ১৮। | 18
    te | కాబట్టి సమాధానం 18.5. | 18.5
    ar | فالإجابة هي ١٨ | 18
    ru | Правильный ответ — 18. | 18
    id | Jadi, jawabannya 18 dolar. | 18
    yo | Idahun ni 18. | 18
    en | 18 | 18
    en | **$18.00** | 18
    en | 1.5 million dollars | 1500000
    bn | ১৮ টাকা | 18
""")
def test_a_statement_gives_its_number(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    en | She has 3 apples and sells them for 18 dollars. | -
    en | To get the final answer, multiply by 2. | -
    en | The answer is 5 or 6. | -
    de | Die Antwort ist 5 oder 6. | -
    zh | 答案是5或6。 | -
    en | The answer is 5-6. | -
    en | The answer is 18, 19 | -
    en | The answer is at least 5. | -
    en | If the answer is 25, it fails. | -
    en | The answer is 25? Hardly. | -
    en | Let me check the answer: 18 - 9 = 9. | -
    en | The answer is 7:30. | -
    en | The answer is 3 hours 20 minutes. | -
    en | The answer is 2^10. | -
    en | The answer is $5\pi$. | -
    en | The answer is not 5. | -
    en | The answer is 5. Wait, the answer is not 5. | -
    en | The answer is 5. No: the answer is between 6 and 7. | -
    en | I wonder if 5 is the answer. | -
    en | Answer: He plays for 40 minutes. He scores 4 + 5 = 9 points. Next come fouls. | -
    en | Answer: For the 4 weeks, consider this:⏎eggs and days | -
    en | Answer:⏎1. Count the eggs⏎2. Sell them | -
    sw | Maelezo ya kujibu: wiki 50 | -
    hi | इस उत्तर को 3 बार जाँचना है। | -
""")
def test_a_stray_or_hedged_number_is_no_answer(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    de | Antwort:⏎⏎Antwort: C | C
    en | Answer: Let's think. The answer is B | B
    en | The answer is the letter D. | D
    en | **(D)** | D
    en | \boxed{\text{D}} | D
    en | \boxed{\textbf{(D) } blue} | D
    en | A. no⏎B. no⏎C. no⏎D. no⏎E. no⏎The answer is:⏎⏎so⏎\boxed{A} | A
    en | The answer is F | -
    en | The answer is A because it fits. | A
    en | The answer is A red one. | -
    en | The answer is likely C. some text | C
    en | The answer is blue. | D
    en | \boxed{\text{E. coli}} | B
    en | The answer is vitamin A. | C
    en | The answer is A or B. | -
    de | Die Antwort ist A oder B. | -
    en | \boxed{(A) and (C)} | -
    en | The answer is not A. | -
    en | The answer is different from A. | -
    en | The answer is B. The answer is not A. | B
    en | The answer is D.C. | -
    en | Answer:⏎A. red is wrong⏎B. so is this | -
    en | So option B is the correct answer. | B
    es | La respuesta correcta es la opción B: una bacteria. | B
    pt | Resposta: A água ferve. | -
    ja | 答えはＢです。 | B
    zh | 答案是选项B。 | B
    ko | 정답은 B입니다. | B
    hi | सही उत्तर (ख) है। | B
    bn | \boxed{গ} | C
    ar | الإجابة هي: ب | B
    th | คำตอบคือ ง. | D
    ru | Ответ: Б | B
    ru | \boxed{В} | -
    en | \boxed{গ} | -
""")
def test_a_letter_is_read_only_where_it_is_the_answer(read, code, text, answer):
    assert read(text, "letter", code, CHOICES) == answer


@rows(r"""
    en | \boxed{\text{YES}} | YES
    en | So the answer is:⏎⏎**No**, it is not. | NO
    en | The answer is no because it is shorter. | NO
    en | The answer is no longer clear. | -
    en | Yes. | YES
    en | There is no way to tell. | -
    zh | 答案是不是。 | NO
    ja | 答えははいです。 | YES
    es | La respuesta es sí. | YES
""")
def test_yes_and_no(read, code, text, answer):
    assert read(text, "yes_no", code) == answer


def test_every_language_reads_its_own_markers_words_and_opener(read, languages):
    for code, language in languages.items():
        for marker in language.answer_markers:
            for kind, value in (("number", "18"), ("letter", "B")):
                text = marker.replace("{}", value) if "{}" in marker else f"{marker} {value}"
                assert read(text, kind, code, CHOICES) == value, text
        for answer in ("YES", "NO"):
            assert read(f"\\boxed{{{language.spell(answer)}}}", "yes_no", code) == answer
        expected = Expected("number", (language, languages["en"]))
        for value in ("18", "2.125", "-0.5"):
            text = "{" + language.spell(value) + "} or \\boxed{3}"
            opener = in_whole_tokens(language.say("answer_opener"))
            assert read_forced(opener, text, expected).value == value


def test_a_marker_is_found_in_any_normal_form(read):
    assert read("La re\u0301ponse est 18.", code="fr") == "18"
    assert read("উত্তর: 2 মিলি\u09dfন", code="bn") == "2000000"


def test_a_stated_formula_ends_with_its_delimiter(read):
    assert read(r"The answer is $\frac{\pi}{2}$, as shown.", "symbolic") == r"\frac{\pi}{2}"
    assert read("The answer is $[0, 1)$.", "symbolic") == "[0, 1)"
    assert read("The answer is hard to find.", "symbolic") is None


@pytest.mark.parametrize(
    ("answer", "gold", "same"),
    [
        ("2 2/3", "2", False),
        ("2 2/3", "22/3", False),
        (r"\frac{1}{2^{99}}", r"\frac{1}{2^{98}}", False),
        (r"\dfrac{1}{2}", "0.50", True),
        (r"\frac{1}{3}", "0.333333", False),
        ("2 125", "127", False),
        ("2 125", "2,125", True),
        (r"\frac{\sqrt{2}}{2}", r"\frac{1}{\sqrt2}", True),
        (r"\left(1, 2\right)", "(1,2)", True),
        ("(2, 1)", "(1,2)", False),
        ("1 + x^2", "x^2+1", True),
        (r"\text{Evelyn}", "Evelyn", True),
        (r"90^\circ", "90", True),
        ("9^{9^{9^{9}}}", "1", False),
        ("1E999999999", "x", False),
        (r"3 \times 10^{-5}", "3e-5", True),
        (r"3 \times 10^{-15}", "4e-15", False),
        (r"L \approx 4.5 \cdot 10^{33} \, \mathrm{erg} \, \mathrm{s}^{-1}", "4.5e33", True),
        (r"45 × 10³² \text{ erg/s}", "4.5E+33", True),
        ("10^{-5}", "1e-5", True),
        (r"\frac{1}{100000}", "1e-5", True),
        ("2e3", "3e2", False),
        ("2e-1", "-1 + 2e", True),
        ("0 < x < 12.5", "(0, 12.5)", True),
        (r"[3, \infty)", r"x \geq 3", True),
        (r"0 \le x < 12.5", "(0, 12.5)", False),
        ("52_8", "52_9", False),
        ("52_8", "52_{8}", True),
        ("5t", "5", False),
        ("2ab", "2", False),
        (r"3\mathrm{i}", "3", False),
        (r"5t \text{ m}", "5", False),
        (r"\sqrt{2} \text{ cm}^2", r"\sqrt2", True),
        ("12 inches", "12", True),
        ("(1,2)", r"\{1,2\}", False),
        (r"\{1,2,3\}", "(1,2,3)", False),
        ("2, 1", r"\{1,2\}", True),
        ("x = 5", "5", True),
        ("x = 5", "y = 5", False),
    ],
)
def test_formulas_are_the_same_only_if_they_are_equal(languages, answer, gold, same):
    expected = Expected("symbolic", (languages["en"],))
    assert same_value(read_value(answer, expected), read_value(gold, expected)) is same
