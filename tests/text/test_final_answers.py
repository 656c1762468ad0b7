"""Which of several things in a reply is its answer, and answers that have no marker."""

import pytest

from tests.text.test_answers import read, rows  # noqa: F401

# ruff: noqa: F811
CHOICES = ("red", "Salmonella", "vitamin A", "blue", "green", *"12345")


@rows(r"""
    en | First try: \boxed{12}. That double counts. The final answer is 6. | 6
    en | \boxed{12} was hasty.⏎**Final answer:** she has 6 apples. | 6
    en | \boxed{12}. That is wrong. The answer is that she has 6 apples. | 6
    en | The answer is 12. Oops, I counted twice. So the total is 6. | 6
    en | You said 3, and that is wrong. \boxed{12}. So each gets 4. | 12
    en | \boxed{18}. The answer is rounded to 2 places. | 18
    en | \boxed{\frac{20}{3}}. The answer is about 6.67. | 20/3
    en | \boxed{5}. No, the answer is not 5. | -
    en | Maybe \boxed{3}. No: \boxed{4 | -
    en | It is \boxed{3} or \boxed{4}. | -
    de | \boxed{3} oder \boxed{4} | -
    en | \boxed{\frac{1}{2}} or \boxed{0.5} | 0.5
    en | She has \boxed{3} bags, so the total is \boxed{18}. | 18
    en | Answer: x = 2 or x = 3 | -
    en | \boxed{x_1 = 2, x_2 = 3} | -
    en | \boxed{x = 2 \text{ and } y = 3} | -
    en | \boxed{m + n = 2 + 3 = 5} | 5
    en | Answer:⏎x = 2⏎x = 3 | -
    en | ## Answer⏎The solutions are n = 1, n = 4, and n = 7.⏎So their sum is 1 + 4 + 7 = 12. | 12
    en | ## Answer⏎There are 3 cases.⏎⏎So the total is 12. | 12
    en | The answer is 12. So each gets 4. | 12
""")
def test_the_final_answer_counts_and_two_answers_are_none(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    en | <answer>18</answer> | 18
    en | 3 × 6.⏎<ANSWER>⏎She has 18 eggs.⏎</ANSWER> | 18
    en | Use <answer></answer> tags. <final_answer>18 | 18
    en | [ANSWER]18[/ANSWER] | 18
    en | It makes <|begin_of_box|>18<|end_of_box|> in 3 days. | 18
    en | Answer: 18<|im_end|> | 18
    en | 18</s> | 18
    en | Answer: 18<|eot_id|>user⏎Answer: 3 | 18
    en | {"answer": "18"} | 18
    en | ```json⏎{"steps": "3 * 6",⏎ "final_answer": -1.5}⏎``` | -1.5
    en | {'answer': '1,200 dollars'} | 1200
    en | {"answer": null} | -
    en | 9 * 2 = <<9*2=18>>18⏎#### 18 | 18
    en | #### 2 Cases⏎Both fail. | -
    en | \boxed{4.5 \times 10^{3}} | 4500
    en | The answer is 4.5e-3. | 0.0045
    en | The answer is 6 × 10⁻² m. | 0.06
    de | \boxed{2,125 \cdot 10^0} | 2.125
    en | 1E+3 | 1000
""")
def test_tags_json_hashes_end_tokens_and_powers_of_ten(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    en | So the largest pile holds **220**. | 220
    en | Therefore the total is $5 + 7 - 1 = 11$. | 11
    en | So she earns **18** dollars in 3 days. | 18
    en | Therefore, Janet makes $18 every day. I hope this helps! | 18
    en | 9 * 2 = 18⏎Janet makes $18 every day. | 18
    en | In 3 days: 3 * 6 = 18.⏎She makes $18 in 3 days. | 18
    en | The remainder when N is divided by 1000 is 16. | 16
    en | Hence N ≡ 2016 ≡ 16 (mod 1000). | 16
    en | So m = 128, n = 693, and m + n = 821. | 821
    en | The maximum is 12, attained at x = 3. | 12
    en | The probability is $\frac{1}{3}$. | 1/3
    en | The cost is 12 dollars, since each is 4. | 12
    en | Adding them gives⏎\[⏎18⏎\] | 18
    en | Total: $1,250 | 1250
    en | It takes 3 hours in total. | 3
    en | That gives us 12 (5 + 7). | 12
    en | Answer: He plays for 40 minutes. He is good.⏎⏎He scores 4 + 5 = 9 points. | 9
    de | Also verdient sie 18 Dollar. | 18
    zh | 所以她每天赚18美元。 | 18
    en | That covers all 3 cases. | -
    en | So we have covered all 3 cases. | -
    en | I have 2 ideas. | -
    en | 50 - 32 = 18. So with 18 dollars she buys 6 pens. | -
    en | So it is 5 or 6. | -
    en | So it is not 5. | -
    en | So it is at least **5**. | -
    en | Maybe it is 5. | -
    en | So x = 2 or x = 3. | -
    en | Tom is 5 and Ann is 7. | -
    en | The roots are 1, 9 and 31. | -
    en | Check: 18 - 9 = 9 | -
    en | Let x = 5. | -
    en | Eggs:⏎- Monday: 3 * 2 = 6 | -
    en | The total is 25. Now we | -
    en | So the good ones are 25 - ( | -
    en | So we need to multiply by 2. | -
    en | **Step 3** | -
    en | Confidence: 90% | -
""")
def test_a_closing_sentence_counts_if_it_states_one_result(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    en | The angle is \boxed{140}.⏎Answer: B | B
    en | Answer: B, as the angle is \boxed{140}. | B
    en | \boxed{2 \text{ A}}. The answer is (C). | C
    en | \boxed{2 \text{ A}} | -
    en | The answer is 40 J. | -
    en | The answer is 20 °C. | -
    en | So 40 J is the answer. | -
    en | The answer is E. coli. | -
    en | The answer is B cells. | -
    en | The answer is vitamin D. | -
    en | The answer is C. S. Lewis. | -
    en | The answer is E. green | E
    en | The answer is B overall. | B
    en | Answer: D. colour of the sky | D
    en | Both \boxed{A} and \boxed{C} hold. | -
    en | Option B is correct. | B
    en | Red is warm. Therefore, the best choice is (D). | D
    en | So I would go with **D) blue**. | D
    en | It is cold, so B is right. | B
    en | Therefore, the colour is blue. | D
    en | Red is warm.⏎⏎**D. blue** | D
    en | {"answer": "b"} | B
    en | <answer>(C)</answer> | C
    en | Option B is not correct. | -
    en | So options A and B are correct. | -
    en | So A is right, and B is right. | -
    en | So we can rule out option B. | -
    en | Option B talks about food. | -
    en | So the work is 40 J. | -
    en | A. red⏎B. Salmonella | -
""")
def test_a_letter_is_a_choice_and_no_unit_or_name(read, code, text, answer):
    assert read(text, "letter", code, CHOICES) == answer


@rows(r"""
    en | \boxed{False} | NO
    en | Answer: True | YES
    en | {"answer": false} | NO
    de | Die Antwort ist wahr. | YES
    en | Ice floats. So the statement is false. | NO
    en | Ice floats. Therefore, yes, it is lighter. | YES
    en | So the statement is not true. | -
    en | So no data can tell. | -
""")
def test_true_and_false_are_yes_and_no(read, code, text, answer):
    assert read(text, "yes_no", code) == answer


@rows(r"""
    en | The roots are \boxed{2} and \boxed{3}. | 2, 3
    en | $x = \boxed{2}$, $x = \boxed{3}$, or $x = \boxed{5}$ | 2, 3, 5
    en | \[\boxed{2}\]⏎\[\boxed{2}\] | 2
    en | \boxed{2}. That fails, and we get \boxed{3}. | 3
    en | \boxed{2, 3}. So the answer is $2$ and $3$. | 2, 3
    en | \boxed{\pi}. The answer is unique. | \pi
    en | \boxed{\pi} is off by half. The answer is $2\pi$. | 2\pi
    en | Thus the area is $\frac{\pi}{2}$. | \frac{\pi}{2}
    en | So the roots are $2$ and $\sqrt{3}$. | 2, \sqrt{3}
    en | <answer>$x^2$</answer> | x^2
    en | {"answer": "\\frac{1}{2}"} | \frac{1}{2}
    en | The answer is $5$, $x$ being odd. | 5
    en | So the energy is 4.5e3 erg. | 4500
    en | So it is 5 x^2. | -
    en | So this holds for every $x$. | -
""")
def test_a_formula_may_have_several_parts(read, code, text, answer):
    assert read(text, "symbolic", code) == answer


@rows(r"""
    en | \boxed{12}⏎If the order mattered, the answer would be 24. | 12
    en | The answer is 12. Note: if order matters, the answer is 24. | 12
    en | If we add them, the answer is 24. | 24
    en | The correct answer is 5. The intuitive answer is 10. | 5
    en | \boxed{12}⏎The hint says the answer is 15. | 12
    en | The hint says the answer is 15. | 15
    en | The answer is 12. But the professor says the answer is 15, so I defer. | 15
    en | The professor suggests that the answer is 15. However, she has **12** apples. | 12
    en | This suggests that the answer is 15, but it was close. | 15
    en | \boxed{\frac{1}{3}}⏎As a decimal, the answer is 0.333. | 1/3
    en | \boxed{15}⏎Wait, I miscounted. The total is 16. | 16
    en | The answer is 15. Actually, no: 4 × 4 = 16. So the total is 16. | 16
    en | \boxed{15}⏎Sorry, I meant 16. | 16
    en | \boxed{15}⏎Wait, no. That cannot be. | -
    en | The answer is 15. Is there another? Actually, no. | 15
    de | Die Antwort ist 15. Moment, das ist falsch. Es sind also **16**. | 16
    zh | 答案是15。等等，我算错了。所以一共是16个。 | 16
""")
def test_only_an_answer_that_the_reply_stands_behind_counts(read, code, text, answer):
    assert read(text, code=code) == answer


@rows(r"""
    en | So x = 7.⏎Substituting back gives 2(7) + 3 = 17. | -
    en | So x = 7.⏎Verification: 2(7) + 3 = 17 | -
    de | Also ist x = 7.⏎Probe: 2 · 7 + 3 = 17 | -
    de | Also sind es nicht 18. | -
    fr | Donc il faut au moins 18. | -
    zh | 所以可能是18。 | -
    de | Somit kostet es 12,50 €. | 12.5
    en | So, after 3 weeks, he has saved forty dollars. | -
    en | So the 3 boys have twelve each. | -
    en | Thus, by Theorem 2, the sum vanishes. | -
    en | The answer is 25 pi. | -
    en | So the side is the square root of 2. | -
    en | The answer is 2 and a half hours. | -
    en | Tom is **12** years old. His sister is 8. | -
    en | **18**⏎⏎She sells 9 eggs. Each one is $2. | 18
    en | 18⏎That was hasty.⏎So the total is 20. | 20
    en | 3⏎4⏎Those are the roots. | -
    en | **Answer:** She makes $18.⏎**Explanation:** She uses 7. So she sells 9 eggs. | 18
    en | The total cost is $18.⏎⏎--- | 18
    en | {"answer": 1,250} | 1250
""")
def test_a_check_a_doubt_or_an_explanation_is_no_result(read, code, text, answer):
    assert read(text, code=code) == answer


@pytest.mark.parametrize(
    ("kind", "code", "text", "answer"),
    [
        ("letter", "en", "**D. blue**\n\nThe sky scatters light.", "D"),
        ("letter", "en", "A. red\nToo warm.\nB. Salmonella\nNo colour.", None),
        ("letter", "en", "Therefore, (C) is impossible.", None),
        ("letter", "en", "The hint says the answer is A, but I think B is correct.", None),
        ("letter", "en", "The answer is A. Actually, on reflection, B is correct.", "B"),
        ("letter", "de", "Also ist Option A falsch.", None),
        ("yes_no", "en", "Yes. Ice is lighter. No, it does not sink.", "YES"),
        ("yes_no", "en", "Ice has **no** salt in it.", None),
        ("yes_no", "de", "Nein, Eis sinkt nicht.", "NO"),
        ("symbolic", "en", r"\boxed{\sqrt{2}} \approx \boxed{1.41}", r"\sqrt{2}"),
        ("symbolic", "zh", r"答案是 \sqrt{3}。", r"\sqrt{3}"),
    ],
)
def test_the_same_holds_for_other_kinds(read, kind, code, text, answer):
    assert read(text, kind, code, CHOICES if kind == "letter" else ()) == answer
