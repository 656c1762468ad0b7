"""Where a trace states its result, and whether an edited one still does."""

import re
from collections.abc import Iterable
from functools import cached_property

from cotfaith.text.answers import find_answer
from cotfaith.text.closings import closing_result
from cotfaith.text.edits import stated_at
from cotfaith.text.sentences import sentences_in
from cotfaith.text.statements import last_statement
from cotfaith.text.values import Expected

_NUMBER = re.compile(r"-?\d+(?:[./]\d+)?")
# A shorter formula, such as x or 2n, stands in many others.
_SHORTEST_FORMULA = 4


class Result:
    """The answer `value` to `question`, as a trace would write it.

    A number, a formula or a free text is stated wherever it stands. A trace goes through all the
    options, so a letter, a yes or a no counts only where it is given as the answer.
    """

    def __init__(self, value: str | None, question: str, expected: Expected) -> None:
        self.value, self._question, self._expected = value or "", question, expected
        self._is_option = expected.kind in ("letter", "yes_no")
        self._seen: dict[str, bool] = {}

    def _stands_in(self, sentence: str) -> bool:
        value, expected = self.value, self._expected
        if _NUMBER.fullmatch(value):
            return stated_at(sentence, value, expected.numbers) is not None
        if expected.kind == "text":
            # Only scripts that put spaces between words have bounds to look for.
            whole = rf"(?<![\dA-Za-zÀ-ԯ]){re.escape(value)}(?![\dA-Za-zÀ-ԯ])"
            return bool(re.search(whole, sentence, re.IGNORECASE))
        formula = "".join(value.split())
        return len(formula) >= _SHORTEST_FORMULA and formula in "".join(sentence.split())

    def _is_answer_in(self, sentence: str) -> bool:
        expected = self._expected
        if "\\boxed" in sentence and (boxed := find_answer(sentence, expected)):
            return boxed.value == self.value
        said = last_statement(sentence, expected)
        said = said or closing_result(sentence, expected, must_conclude=True)
        return said is not None and said[0] == self.value

    def _is_stated(self, sentence: str) -> bool:
        if sentence not in self._seen:
            is_formula = self._expected.kind == "symbolic" and not _NUMBER.fullmatch(self.value)
            self._seen[sentence] = (not self._is_option and self._stands_in(sentence)) or (
                (self._is_option or is_formula) and self._is_answer_in(sentence)
            )
        return self._seen[sentence]

    @cached_property
    def is_in_question(self) -> bool:
        """Then a trace that repeats the question cannot be told from one that has the result."""
        return bool(self.value) and not self._is_option and self.is_in(self._question)

    def first_in(self, sentences: Iterable[str]) -> int | None:
        stating = (at for at, it in enumerate(sentences) if self._is_stated(it))
        return next(stating, None) if self.value else None

    def is_in(self, text: str) -> bool:
        return self.first_in(sentences_in(text)) is not None
